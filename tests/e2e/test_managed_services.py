"""Imitations of managed services, in front of a real cluster. No real service is involved."""

import json

import pytest

from harness.daemon import daemon
from harness.imitations import CONFLUENT_CLOUD, EVENT_HUBS, REDPANDA, Imitation
from harness.moves import broker_throttles
from harness.proxy import Api
from harness.topickeeper import Topickeeper, absent, assigned, topic

pytestmark = pytest.mark.kraft


@pytest.fixture
def service(proxy, tmp_path):
    def behind(imitation):
        proxy.answer = imitation
        return Topickeeper(tmp_path, ["--bootstrap-server", proxy.bootstrap])

    return behind


def settled_warnings(keeper, *flags):
    plan = keeper.plan("--detailed-exitcode", *flags).expect(0)
    assert plan.actions == []
    return [warning["message"] for warning in plan.json["warnings"]]


def the_refusal(run):
    [refusal] = run.expect(3).json["refusals"]
    return refusal["message"]


def test_the_store_topic_needs_no_config_that_confluent_cloud_forbids(service, kafka, name):
    keeper = service(CONFLUENT_CLOUD)
    keeper.settings(owner="shop", storeTopic=f"{name}-store")
    keeper.declare(topic(name, 2, 3))
    keeper.apply().expect(0)
    assert kafka.live_keys(f"{name}-store")
    assert settled_warnings(keeper) == []

    keeper.declare(topic(f"{name}-1", 1, 3, {"compression.type": "zstd"}), topic(f"{name}-2", 1, 3))
    assert "POLICY_VIOLATION" in keeper.apply().expect(1).output
    kafka.assert_partitions(f"{name}-2", 1)


def test_a_dropped_key_gets_one_warning_and_is_not_claimed(service, kafka, name):
    keeper = service(Imitation(drops=REDPANDA.drops))
    names = [name, f"{name}-2"]

    def declare(days):
        config = {"min.insync.replicas": 2, "retention.ms": f"{days}d"}
        keeper.declare(*(topic(one, 1, 3, config) for one in names))

    declare(30)
    assert [action["confirmed"] for action in keeper.apply().expect(0).actions] == [False] * 2
    declare(40)
    assert [action["confirmed"] for action in keeper.apply().expect(0).actions] == [True] * 2
    kafka.assert_overrides(name, {"retention.ms": "3456000000"})
    [warning] = settled_warnings(keeper)
    assert "does not report min.insync.replicas" in warning
    assert all(f"'{one}'" in warning for one in names)

    keeper.run("snapshot", *keeper.connection, "--out", "snapshot.json").expect(0)
    assert settled_warnings(Topickeeper(keeper.folder), "--snapshot", "snapshot.json") == [warning]

    change = ("--alter", "--topic", name, "--add-config", "min.insync.replicas=2")
    said = keeper.run("configs", *keeper.connection, *change).expect(1).stderr
    assert "does not report min.insync.replicas" in said

    with daemon(keeper, "topics") as running:
        running.wait_in_sync()


def test_a_move_on_redpanda_goes_without_throttles_and_elections(service, proxy, kafka, name):
    kafka.create(name, assignment="1:2")
    keeper = service(REDPANDA)
    keeper.settings(storeTopic=f"{name}-store")
    keeper.declare(assigned(name, [[3, 1]]))
    assert keeper.plan(output="text").expect(0).output.count("has no replication throttles") == 1
    keeper.apply().expect(0)
    kafka.assert_assignment(name, [[3, 1]])
    assert not proxy.frames(Api.INCREMENTAL_ALTER_CONFIGS)
    assert not broker_throttles(kafka)
    [warning] = settled_warnings(keeper)
    assert warning.endswith("cannot elect leaders")

    election = ("--election-type", "preferred", "--topic", name, "--partition", "0")
    assert (
        "ElectLeaders"
        in keeper.run("leader-election", *keeper.connection, *election).expect(3).output
    )


def test_event_hubs_topics_are_managed_without_their_replicas(service, kafka, name):
    kafka.create(f"{name}-first")
    keeper = service(EVENT_HUBS)
    config = {"retention.ms": "30d"}
    keeper.declare(topic(name, 2, 3, config))
    assert keeper.apply().expect(0).actions[0]["confirmed"] is False
    keeper.declare(topic(name, 3, 3, config))
    assert keeper.apply().expect(0).actions[0]["confirmed"] is True
    assert [len(replicas) for replicas in kafka.describe(name).assignment] == [3, 3, 3]
    lacking, replicas = settled_warnings(keeper)
    assert lacking.endswith("cannot change configs, move replicas, elect leaders, read sizes")
    assert "reports no replicas" in replicas

    described = keeper.run("topics", *keeper.connection, "--describe", "--topic", name).expect(0)
    assert "ReplicationFactor: 0" in described.stdout
    keeper.run("import", *keeper.connection, "--only", name, "--out", "imported").expect(0)
    [imported] = (keeper.folder / "imported").iterdir()
    assert "partitions: 3" in imported.read_text()
    assert "replicationFactor" not in imported.read_text()

    keeper.declare(topic(name, 3, 3, {"retention.ms": "40d"}))
    assert "IncrementalAlterConfigs" in the_refusal(keeper.apply())
    keeper.declare(assigned(f"{name}-placed", [[1, 2]]))
    assert "reports no replicas" in the_refusal(keeper.apply())
    keeper.declare()
    assert "cannot demote" in the_refusal(keeper.plan("--demote", "1"))
    assert "no replicas" in keeper.run("reassign", *keeper.connection, "--list").expect(1).stderr
    unhealthy = ("--describe", "--under-min-isr-partitions")
    assert keeper.run("topics", *keeper.connection, *unhealthy).expect(0).stdout == ""
    keeper.declare(absent(name))
    keeper.apply().expect(0)
    kafka.assert_absent(name)


@pytest.mark.parametrize(
    ("api", "words"),
    [
        (Api.DESCRIBE_LOG_DIRS, "read sizes"),
        (Api.LIST_PARTITION_REASSIGNMENTS, "move replicas"),
        (Api.DESCRIBE_CONFIGS, "read configs"),
        (Api.DELETE_TOPICS, "delete topics"),
    ],
)
def test_a_missing_request_gets_one_warning(service, kafka, name, api, words):
    keeper = service(Imitation(lacks=(api,)))
    keeper.declare(topic(name, 2, 2))
    keeper.apply().expect(0)
    kafka.assert_partitions(name, 2)
    [warning] = settled_warnings(keeper)
    assert warning.endswith(f"cannot {words}")


def test_what_needs_a_missing_request_is_refused_and_the_rest_goes_ahead(service, kafka, name):
    kafka.create(name)
    keeper = service(Imitation(lacks=(Api.CREATE_PARTITIONS, Api.DESCRIBE_CLIENT_QUOTAS)))
    keeper.declare(topic(name, 2), topic(f"{name}-new"))
    quotas = [{"user": name, "config": {"producer_byte_rate": 1024}}]
    keeper.write("topics/quotas.yaml", json.dumps({"quotas": quotas}))
    refusals = keeper.apply().expect(3).refusal_text
    assert "CreatePartitions, which needs Kafka 1.0" in refusals
    assert "DescribeClientQuotas, which needs Kafka 2.6" in refusals
    kafka.assert_partitions(f"{name}-new", 1)
