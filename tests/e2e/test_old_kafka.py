"""Old releases, which die at their next start on a znode that they do not understand."""

import json
from contextlib import closing

import pytest

from harness.cluster import Cluster
from harness.kafka import Kafka
from harness.moves import FAST, SLOW, fill
from harness.topickeeper import ALLOW_DELETE, Topickeeper, absent, assigned, topic
from harness.znodes import Znodes

pytestmark = pytest.mark.extended

OLDEST = "0.10.2.2"
NEWER = "1.1.1"
HIDES_RATES = "2.4.1"
FORGETFUL = "2.8.2"  # has KAFKA-17584
AUTHORIZER = {
    "authorizer.class.name": "kafka.security.auth.SimpleAclAuthorizer",
    "super.users": "User:ANONYMOUS",
}


def acl(operation, **other):
    return {"acls": [{"principal": "User:a", "topic": "t", "operations": [operation], **other}]}


def broker_config(broker, config):
    return {"brokerConfigs": [{"broker": broker, "config": config}]}


# For each release: manifests that it cannot take, with the release that they need.
TOO_NEW = {
    OLDEST: [
        (broker_config("<default>", {"log.cleaner.threads": 2}), "1.1"),
        (acl("describeConfigs"), "0.11"),
        ({"quotas": [{"user": "a", "config": {"request_percentage": 50}}]}, "0.11"),
    ],
    NEWER: [
        (acl("createTokens"), "3.3"),
        (acl("read", pattern="prefixed"), "2.0"),
        ({"quotas": [{"user": "a", "config": {"controller_mutation_rate": 5}}]}, "2.7"),
    ],
}


@pytest.fixture(scope="module", params=[OLDEST, NEWER])
def old(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    with Cluster("zookeeper", folder, 1, AUTHORIZER, release=request.param) as running:
        yield running


@pytest.fixture
def keeper(old, tmp_path):
    opened = Topickeeper(tmp_path, old.flags)
    opened.settings(allow=["lockout"])
    return opened


def declare(keeper, manifest):
    keeper.write("topics/entities.yaml", json.dumps(manifest))


def test_what_the_release_knows_is_applied(old, keeper, name):
    keeper.declare(topic(name, config={"retention.ms": "30d"}))
    quotas = [{"user": "a", "clientId": "b", "config": {"producer_byte_rate": 1024}}]
    declare(keeper, acl("read") | {"quotas": quotas})
    keeper.apply().expect(0)
    keeper.declare(topic(name, 2, config={"retention.ms": "40d"}))
    keeper.apply().expect(0)
    keeper.assert_nothing_to_do()

    described = old.script("tool", "topics", *old.flags, "--describe", "--topic", name)
    assert "PartitionCount:2" in described
    assert "retention.ms=3456000000" in described
    properties = f"zookeeper.connect={old.zookeeper}"
    listed = old.script("tool", "acls", "--authorizer-properties", properties, "--list")
    assert "User:a has Allow permission for operations: Read" in listed
    entity = ["--entity-type", "users", "--entity-type", "clients"]
    assert "producer_byte_rate=1024" in old.script(
        "tool", "configs", *old.flags, "--describe", *entity
    )

    # The oldest brokers cannot be asked whether a topic is empty and unread.
    keeper.declare(absent(name))
    keeper.apply(*(ALLOW_DELETE if old.release == OLDEST else ())).expect(0)
    assert name not in old.script("tool", "topics", *old.flags, "--list")


def test_what_is_newer_is_refused_and_the_broker_starts_again(old, keeper):
    with closing(Znodes(old.zookeeper)) as znodes:
        before = znodes.last_writes()
        for manifest, needed in TOO_NEW[old.release]:
            declare(keeper, manifest)
            [refusal] = keeper.apply().expect(3).json["refusals"]
            assert refusal["rule"] == "invalid-config"
            assert f"Kafka {needed}" in refusal["message"]
        assert znodes.last_writes() == before
        old.restart(1)
        assert znodes.children("/brokers/ids") == ["1"]


def test_a_broker_is_not_made_to_forget_its_retention_in_hours(tmp_path):
    static = {"log.retention.hours": "8760"}
    with Cluster("zookeeper", tmp_path / "cluster", 1, static, release=FORGETFUL) as cluster:
        keeper = Topickeeper(tmp_path, cluster.flags)
        declare(keeper, broker_config("<default>", {"message.max.bytes": "2MiB"}))
        assert "declare log.retention.ms" in keeper.apply().expect(3).json["refusals"][0]["hint"]

        config = {"message.max.bytes": "2MiB", "log.retention.ms": "365d"}
        declare(keeper, broker_config("<default>", config))
        keeper.apply().expect(0)


def test_a_move_clears_up_hidden_rates_and_keeps_those_of_others(tmp_path):
    leader, follower = (f"{side}.replication.throttled.rate" for side in ("leader", "follower"))
    with (
        Cluster("zookeeper", tmp_path / "cluster", 2, release=HIDES_RATES) as cluster,
        closing(Znodes(cluster.zookeeper)) as znodes,
        closing(Kafka(cluster)) as kafka,
    ):

        def configs():
            paths = ("brokers/1", "brokers/2", "topics/t")
            return [znodes.read(f"/config/{path}")["config"] for path in paths]

        keeper = Topickeeper(tmp_path, ["--bootstrap-server", cluster.bootstrap])
        keeper.declare(assigned("t", [[1]]))
        keeper.apply().expect(0)
        fill(kafka, "t")
        theirs = ("--entity-type", "brokers", "--entity-name", "1", "--add-config", f"{follower}=7")
        cluster.script("tool", "configs", *cluster.flags, "--alter", *theirs)

        keeper.declare(assigned("t", [[2]]))
        said = keeper.apply("--no-wait", *SLOW).expect(0).stderr
        assert "broker 1 had a throttle rate already" in said
        assert configs()[:2] == [
            {leader: "20480", follower: "7"},
            {leader: "20480", follower: "20480"},
        ]
        keeper.apply("--no-wait", "--throttle", "30KiB").expect(0)
        assert configs()[0] == {leader: "30720", follower: "7"}

        keeper.apply(*FAST).expect(0)
        assert znodes.read("/brokers/topics/t")["partitions"] == {"0": [2]}
        assert configs() == [{follower: "7"}, {}, {}]
        keeper.assert_nothing_to_do()
