"""Which brokers may take replicas: not cordoned ones, drained ones or those that are down."""

import json
from contextlib import closing

import pytest

from harness.cluster import Cluster
from harness.kafka import Kafka
from harness.topickeeper import ALLOW_DELETE, Topickeeper, absent, assigned, topic
from harness.waiting import eventually


@pytest.fixture(scope="module")
def cluster(backend, tmp_path_factory):
    """Brokers 1 to 4 in the racks a, b, c and a. These tests close brokers to the whole cluster."""
    with Cluster(backend, tmp_path_factory.mktemp(backend), brokers=4) as running:
        yield running


@pytest.fixture(scope="module")
def kafka(cluster):
    with closing(Kafka(cluster)) as tools:
        yield tools


def brokers_of(kafka, name):
    return {broker for replicas in kafka.describe(name).assignment for broker in replicas}


def create(keeper, name):
    shape = ("--partitions", "8", "--replication-factor", "2")
    keeper.run("topics", *keeper.connection, "--create", "--topic", name, *shape).expect(0)


def reassign(keeper, name, replicas):
    moves = {"partitions": [{"topic": name, "partition": 0, "replicas": replicas}]}
    keeper.write("moves.json", json.dumps(moves))
    flags = ("--execute", "--reassignment-json-file", "moves.json")
    return keeper.run("reassign", *keeper.connection, *flags)


def from_snapshot(keeper):
    keeper.run("snapshot", *keeper.connection, "--out", "snapshot.json").expect(0)
    return Topickeeper(keeper.folder, ["--snapshot", "snapshot.json"])


# This test comes first, so that it also creates the store topic beside cordoned brokers.
@pytest.mark.kraft
def test_a_cordoned_broker_keeps_its_replicas_and_gets_no_more(keeper, kafka, name):
    kept, new = f"{name}-kept", f"{name}-new"
    kafka.create(name, assignment="1,1,1")
    kafka.create(kept, assignment="1:4")
    for broker in ("3", "4"):
        kafka.tool("configs", "--alter", "--broker", broker, "--add-config", "cordoned.log.dirs=*")
    try:
        keeper.declare(assigned(new, [[3]]), assigned(name, [[4], [1], [1]]))
        run = eventually(keeper.plan, lambda run: len(run.refused) == 2)
        assert run.refused == {name: "placement", new: "placement"}
        assert "broker 3 is cordoned" in run.refusal_text
        assert from_snapshot(keeper).plan().refused == run.refused

        keeper.declare(topic(name, 3))
        run = keeper.apply("--drain", "1", "--only", f"{name}*").expect(3)
        assert run.refused == {kept: "busy"}
        assert "broker 4 is cordoned" in run.refusal_text
        kafka.assert_assignment(name, [[2], [2], [2]])
        assert brokers_of(kafka, "_topickeeper") == {2}

        keeper.declare(topic(name, 8), topic(new, 8, 2))
        keeper.apply().expect(0)
        kafka.assert_partitions(name, 8)
        assert brokers_of(kafka, name) | brokers_of(kafka, new) == {1, 2}

        # Kafka itself refuses the move that was held back.
        kafka.assert_assignment(kept, [[1, 4]])
        with pytest.raises(AssertionError, match="cordoned"):
            kafka.reassign(kept, [[2, 4]], "--execute")
    finally:
        for broker in ("3", "4"):
            flags = ("--alter", "--broker", broker, "--delete-config", "cordoned.log.dirs")
            kafka.tool("configs", *flags)
    probe = ("--create", "--topic", f"{name}-probe", "--replica-assignment", "3:4")
    eventually(lambda: kafka.try_tool("topics", *probe).status == 0)


def test_a_declared_drain_keeps_every_other_run_off_the_broker(
    cluster, keeper, kafka, name, tmp_path
):
    held, new, by_hand = f"{name}-held", f"{name}-new", f"{name}-by-hand"
    kafka.create(held, assignment="4")
    platform = Topickeeper(tmp_path / "platform", cluster.flags)
    platform.declare(topic(name))
    platform.settings(owner="platform", drain=[4])
    platform.apply("--only", name).expect(0)

    keeper.settings(owner="payments")
    keeper.declare(topic(new, 8, 2), topic(held))
    keeper.apply().expect(0)
    create(keeper, by_hand)
    assert brokers_of(kafka, new) == brokers_of(kafka, by_hand) == {1, 2, 3}
    assert brokers_of(kafka, held) == {4}
    assert keeper.plan().expect(0).json["warnings"] == []

    keeper.declare(assigned(f"{name}-pinned", [[4]]))
    reason = "broker 4 is being drained by the owner 'platform'"
    assert reason in from_snapshot(keeper).plan().expect(3).refusal_text
    assert reason in reassign(keeper, by_hand, [4, 2]).expect(3).output

    platform.settings(owner="platform")
    platform.apply("--only", name).expect(0)
    keeper.plan().expect(3)
    platform.apply().expect(0)
    keeper.apply().expect(0)
    kafka.assert_assignment(f"{name}-pinned", [[4]])


def test_a_move_by_hand_warns_only_if_the_owner_will_undo_it(keeper, kafka, name):
    pinned = f"{name}-pinned"
    kafka.create(name, assignment="1")
    keeper.declare(topic(name), assigned(pinned, [[1]]))
    keeper.apply("--owner", name).expect(0)
    assert "will undo" not in reassign(keeper, name, [2]).expect(0).output
    assert "will undo" in reassign(keeper, pinned, [2]).expect(0).output
    assert keeper.plan("--owner", name).action_types == [("reassign", pinned)]


@pytest.fixture(scope="module")
def broker_4_down(cluster, kafka):
    """The broker stays down, so the tests that use this come last."""
    topics = {"grown": "1:4", "shrunk": "1:2:4", "racks": "4:2", "replaced": "1:4", "lost": "4"}
    for name, assignment in topics.items():
        kafka.create(name, assignment=assignment)
    kafka.create("load", assignment=",".join(["3"] * 60))
    cluster.script("stop", "4")
    eventually(lambda: kafka.describe("grown"), lambda seen: not seen.in_sync)


@pytest.fixture
def admin(cluster, broker_4_down, tmp_path):
    """Uses the Admin API, also where the brokers use ZooKeeper."""
    keeper = Topickeeper(tmp_path, ["--bootstrap-server", cluster.bootstrap])
    keeper.declare(assigned("probe", [[4]]))
    eventually(lambda: keeper.plan().refused == {"probe": "busy"})
    return keeper


def test_a_move_is_busy_if_the_controller_would_wait_for_a_down_broker(cluster, admin, kafka):
    admin.declare(topic("grown", 1, 3), assigned("shrunk", [[1, 4]]))
    run = admin.apply("--allow", "reduce-replication").expect(3)
    waiting = ["shrunk", "grown"] if cluster.backend == "zookeeper" else ["shrunk"]
    assert run.refused == dict.fromkeys(waiting, "busy")
    assert all("broker 4 is down" in each["message"] for each in run.json["refusals"])
    eventually(lambda: len(brokers_of(kafka, "grown")) == (2 if "grown" in waiting else 3))


def test_a_down_broker_can_still_be_replaced(admin, kafka):
    admin.declare(topic("replaced", 1, 2))
    admin.apply("--replace", "4=2", "--only", "replaced").expect(0)
    kafka.assert_assignment("replaced", [[1, 2]])


def test_a_down_brokers_rack_counts_wherever_a_move_can_keep_it(cluster, admin, kafka):
    admin.declare(topic("racks", 1, 2))
    run = admin.apply("--drain", "2", "--only", "racks")
    if cluster.backend == "zookeeper":
        assert run.expect(3).refused == {"racks": "busy"}
        return
    assert "the rack of" not in run.expect(0).output
    # Broker 1 has fewer replicas than broker 3, but shares rack a with broker 4.
    eventually(lambda: brokers_of(kafka, "racks") == {3, 4})


def test_only_kraft_deletes_a_topic_that_is_on_a_down_broker(cluster, admin, kafka):
    admin.declare(absent("lost"))
    if cluster.backend == "zookeeper":
        for keeper in (admin, Topickeeper(admin.folder, cluster.flags)):
            assert keeper.apply(*ALLOW_DELETE).expect(3).refused == {"lost": "busy"}
        return
    assert "delete-nonempty" in admin.apply().expect(3).refusal_text
    admin.apply(*ALLOW_DELETE).expect(0)
    kafka.assert_absent("lost")
