"""Reading what any Kafka release, or an accident, may have left in ZooKeeper."""

import time

import pytest
from kazoo.security import make_digest_acl

from harness.topickeeper import Topickeeper, topic
from harness.znodes import CLUSTER_ID, TOPIC_ID, config_node, encode, topic_node

IDLE = {"adding_replicas": {}, "removing_replicas": {}}


@pytest.mark.parametrize(
    "fields",
    [{"version": 1}, {"version": 2, **IDLE}, {"version": 3, "topic_id": TOPIC_ID, **IDLE}],
    ids=["v1", "v2", "v3"],
)
def test_every_version_of_the_topic_node_is_read(planted, planted_keeper, fields):
    planted.put_topic("orders", [[1, 2]] * 12, **fields)
    planted_keeper.declare(topic("orders", 12, 2))
    planted_keeper.assert_nothing_to_do()


@pytest.mark.parametrize(
    "fields",
    [
        {"version": 3, "rack": None, "without": ["listener_security_protocol_map", "features"]},
        {"version": 4, "host": None, "port": -1, "without": ["features"]},
    ],
    ids=["v3-null-rack", "v4-null-host"],
)
def test_every_version_of_the_broker_node_is_read(planted, planted_keeper, fields):
    for broker in (1, 2, 3):
        planted.put_broker(broker, **fields)
    planted_keeper.declare(topic("orders", 1, 3))
    [action] = planted_keeper.plan().expect(0).actions
    assert sorted(action["assignment"][0]) == [1, 2, 3]


def test_brokers_older_than_we_support_are_read_but_not_written_to(planted, planted_keeper):
    for broker in (1, 2, 3):
        absent_then = ["endpoints", "listener_security_protocol_map", "features"]
        planted.put_broker(broker, version=1, without=absent_then)
    planted.put_topic("orders", [[1, 2, 3]])
    planted_keeper.declare(topic("orders", 1, 3), topic("new", 1, 3))
    run = planted_keeper.plan().expect(3)
    assert run.refused == {"new": "invalid-config"}
    assert "needs Kafka 0.10.1" in run.refusal_text


@pytest.mark.parametrize("state", ["missing", "null"])
def test_a_topic_without_config_data_has_no_overrides(planted, planted_keeper, state):
    planted.put_topic("orders")
    planted.client.delete("/config/topics/orders")
    if state == "null":
        planted.put("/config/topics/orders", None)
    planted_keeper.declare(topic("orders", config={"segment.ms": "1h"}))
    planted_keeper.apply("--no-wait").expect(0)
    assert planted.config_of("orders") == {"segment.ms": "3600000"}


@pytest.mark.parametrize(
    ("parent", "data"),
    [
        ("/config/topics", b"retention.ms=5"),
        ("/config/topics", b"\xff\xfe"),
        ("/config/topics", config_node({"retention.ms": 5})),
        ("/brokers/topics", b"{"),
        ("/brokers/topics", {"version": 1, "partitions": {"first": [1]}}),
        ("/brokers/topics", {"version": 1, "partitions": {"0": ["1"]}}),
        ("/brokers/topics", {"version": 1, "partitions": {"0": [1], "2": [1]}}),
    ],
)
def test_an_unreadable_znode_refuses_that_topic_alone(planted, planted_keeper, parent, data):
    planted.put_topic("broken")
    planted.client.set(f"{parent}/broken", encode(data))
    planted_keeper.declare(topic("broken", 4, config={"segment.ms": "1h"}), topic("fine"))
    assert planted_keeper.apply("--no-wait").expect(3).refused == {"broken": "unreadable"}
    assert planted.client.get(f"{parent}/broken")[0] == encode(data)
    assert planted.exists("/brokers/topics/fine")


@pytest.mark.parametrize("chroot", ["/kafak", "/kafka/brokers", ""])
def test_a_wrong_chroot_is_not_an_empty_cluster(cluster, zookeeper, tmp_path, chroot):
    keeper = Topickeeper(tmp_path, ["--zookeeper", cluster.zookeeper_server + chroot])
    keeper.declare(topic("orders"))
    assert "chroot" in keeper.plan(output="text").expect(1).stderr
    assert "chroot" in keeper.apply("--no-wait", output="text").expect(1).stderr
    assert not zookeeper.exists("/brokers/brokers")


def test_a_dead_host_in_the_list_is_passed_over(planted, tmp_path, closed_port):
    keeper = Topickeeper(tmp_path, ["--zookeeper", f"127.0.0.1:{closed_port},{planted.address}"])
    keeper.declare(topic("orders"))
    assert keeper.plan().expect(0).json["cluster"]["id"] == CLUSTER_ID


def test_another_cluster_than_the_pinned_one_is_an_error(planted, offline):
    offline.settings(clusters={"prod": {"zookeeper": planted.address, "clusterId": TOPIC_ID}})
    offline.declare(topic("orders"))
    assert CLUSTER_ID in offline.apply("--cluster", "prod", output="text").expect(1).stderr
    assert planted.children("/brokers/topics") == []


def test_a_bulk_read_gives_the_same_state_as_single_reads(planted, planted_keeper):
    planted.put_topic("plain", [[1, 2], [2, 3]], {"segment.ms": "5000"})
    planted.put("/brokers/topics/no-config", topic_node([[1]]))
    planted.put("/brokers/topics/empty")
    planted.put_topic("hidden")
    planted.client.set_acls("/config/topics/hidden", [make_digest_acl("a", "b", all=True)])

    def topics():
        run = planted_keeper.run("snapshot", *planted_keeper.connection).expect(0)
        return run.json["state"]["topics"]

    few = topics()
    planted.put_topics({f"more-{number}": topic_node([[1]]) for number in range(600)}, {})
    many = topics()
    assert len(many) == 604
    assert {name: many[name] for name in few} == few


def test_thousands_of_topics_are_planned_in_seconds(planted, planted_keeper):
    names = [f"topic-{number}" for number in range(8000)]
    planted.put_topics(dict.fromkeys(names, topic_node([[1]])), {})
    planted_keeper.declare(*map(topic, [*names, "missing"]))

    started = time.monotonic()
    assert planted_keeper.plan().expect(0).action_types == [("create-topic", "missing")]
    assert time.monotonic() - started < 30
    assert not planted.exists("/brokers/topics/missing")


def test_a_list_of_topics_past_the_packet_limit_is_read_and_added_to(planted, planted_keeper):
    names = [f"{number:0240}" for number in range(5000)]
    assert sum(map(len, names)) > 2**20
    planted.put_topics(dict.fromkeys(names, topic_node([[1]])), {})
    planted_keeper.declare(*map(topic, [*names, "new"]))
    assert planted_keeper.apply("--no-wait").expect(0).action_types == [("create-topic", "new")]
    assert planted.exists("/brokers/topics/new")
