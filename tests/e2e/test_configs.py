"""Setting, keeping and removing config overrides."""

import pytest

from harness.topickeeper import topic
from harness.waiting import assert_becomes

TWO_OVERRIDES = {"retention.ms": "86400000", "segment.ms": "3600000"}


def test_the_running_broker_enforces_a_changed_size_limit(keeper, kafka, name):
    large = ["x" * 5000]
    kafka.create(name)
    kafka.produce(name, large)
    keeper.declare(topic(name, config={"max.message.bytes": "1KiB"}))
    keeper.apply().expect(0)
    assert_becomes(lambda: kafka.try_produce(name, large), ["RecordTooLargeException"])


def test_drift_is_found_and_corrected(keeper, kafka, name):
    keeper.declare(topic(name, config={"segment.ms": "1h"}))
    keeper.apply().expect(0)
    kafka.set_config(name, {"segment.ms": "7200000"})

    [action] = keeper.plan("--detailed-exitcode").expect(2).actions
    assert action["changes"] == [{"key": "segment.ms", "from": "7200000", "to": "3600000"}]
    keeper.apply().expect(0)
    kafka.assert_overrides(name, {"segment.ms": "3600000"})


def test_dropping_one_key_removes_only_that_override(keeper, kafka, name):
    kafka.create(name, config=TWO_OVERRIDES)
    keeper.declare(topic(name, config={"retention.ms": "1d"}))
    [action] = keeper.apply().expect(0).actions
    assert action["changes"] == [{"key": "segment.ms", "from": "3600000", "to": None}]
    kafka.assert_overrides(name, {"retention.ms": "86400000"})


def test_dropping_one_key_is_a_single_write(zookeeper, keeper, kafka, name):
    kafka.create(name, config=TWO_OVERRIDES)
    node = f"/config/topics/{name}"
    version = zookeeper.client.exists(node).version
    keeper.declare(topic(name, config={"retention.ms": "1d"}))
    keeper.apply().expect(0)
    assert zookeeper.client.exists(node).version == version + 1
    assert zookeeper.read(node)["config"] == {"retention.ms": "86400000"}


def test_an_ignored_override_survives_and_is_not_drift(keeper, kafka, name):
    kafka.create(name, config={"segment.ms": "3600000"})
    keeper.declare(topic(name, config={"compression.type": "lz4"}))
    [action] = keeper.plan().expect(0).actions
    assert {"key": "segment.ms", "from": "3600000", "to": None} in action["changes"]

    keeper.settings(ignoreConfigs=["segment.ms"])
    keeper.apply().expect(0)
    kafka.assert_overrides(name, {"segment.ms": "3600000", "compression.type": "lz4"})
    keeper.assert_nothing_to_do()


def test_someone_elses_throttle_lists_stay_as_they_were(keeper, kafka, name):
    throttles = {
        "leader.replication.throttled.replicas": "0:1,0:2",
        "follower.replication.throttled.replicas": "0:3",
    }
    kafka.create(name, config={"retention.ms": "86400000", **throttles})
    keeper.declare(topic(name, config={"retention.ms": "2d"}))
    keeper.apply().expect(0)
    kafka.assert_overrides(name, {"retention.ms": "172800000", **throttles})
    keeper.assert_nothing_to_do()


@pytest.mark.parametrize(
    ("key", "written", "stored"),
    [
        ("min.insync.replicas", '" 2"', "2"),
        ("min.insync.replicas", r'"2\n"', "2"),
        ("retention.ms", "6.048e+08", "604800000"),
        ("retention.ms", '"6.048e+08"', "604800000"),
        ("retention.ms", "infinite", "-1"),
        ("retention.bytes", "10GiB", "10737418240"),
        ("preallocate", "False", "false"),
    ],
)
def test_a_value_is_stored_in_kafkas_spelling(keeper, kafka, name, key, written, stored):
    entry = f"name: {name}, partitions: 1, replicationFactor: 2, config: {{{key}: {written}}}"
    keeper.write("topics/topics.yaml", f"topics:\n- {{{entry}}}\n")
    [action] = keeper.apply().expect(0).actions
    assert action["config"] == {key: stored}
    kafka.assert_overrides(name, {key: stored})
    keeper.assert_nothing_to_do()


@pytest.mark.parametrize("spelling", [["delete", "compact"], "delete,compact", "compact, delete"])
def test_cleanup_policies_compare_as_a_set(keeper, kafka, name, spelling):
    kafka.create(name, config={"cleanup.policy": "compact,delete"})
    keeper.declare(topic(name, config={"cleanup.policy": spelling}))
    keeper.assert_nothing_to_do()


@pytest.mark.parametrize("brokers", [["--entity-default"], ["--entity-name", "1"]])
def test_inherited_broker_defaults_are_not_overrides(keeper, kafka, name, brokers):
    alter = ("configs", "--alter", "--entity-type", "brokers", *brokers)
    kafka.create(name, assignment="1")
    kafka.tool(*alter, "--add-config", "log.roll.jitter.ms=1000")
    try:
        keeper.declare(topic(name))
        keeper.assert_nothing_to_do()
    finally:
        kafka.tool(*alter, "--delete-config", "log.roll.jitter.ms")
