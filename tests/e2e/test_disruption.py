"""Restarts, failovers, stopped brokers and rival writers."""

from concurrent.futures import ThreadPoolExecutor

from harness.moves import external_move
from harness.topickeeper import ALLOW_DELETE, Topickeeper, absent, assigned, topic
from harness.waiting import eventually


def write_every_kind_of_change(keeper, name):
    keeper.declare(topic(name, 2, 3, {"segment.ms": "1h"}), topic(f"{name}-doomed", 1, 3))
    keeper.apply().expect(0)
    keeper.declare(topic(name, 4, 3, {"min.insync.replicas": 2}), absent(f"{name}-doomed"))
    keeper.apply(*ALLOW_DELETE).expect(0)


def test_brokers_restart_after_our_writes_and_lose_nothing(cluster, keeper, kafka, name):
    write_every_kind_of_change(keeper, name)
    kafka.assert_partitions(name, 4)
    with kafka.producing(name) as acknowledged:
        for broker in cluster.brokers:
            cluster.restart(broker)
            kafka.assert_in_sync(name)
    assert set(acknowledged) <= set(kafka.consume(name))
    kafka.assert_overrides(name, {"min.insync.replicas": "2"})
    keeper.assert_nothing_to_do()


def test_the_controller_fails_over_after_our_writes(cluster, zookeeper, keeper, kafka, name):
    write_every_kind_of_change(keeper, name)
    identity = kafka.describe(name).id
    epoch = zookeeper.read("/controller_epoch")

    with cluster.stopped(zookeeper.read("/controller")["brokerid"]):
        eventually(lambda: zookeeper.exists("/controller"))
        keeper.declare(topic(f"{name}-after", 2, 2), file="after.yaml")
        keeper.apply().expect(0)
        kafka.produce(f"{name}-after", ["led"])

    # A controller that cannot read a znode resigns, so the epoch would keep climbing.
    assert zookeeper.read("/controller_epoch") == epoch + 1
    kafka.assert_in_sync(name)
    assert kafka.describe(name).id == identity


def test_only_work_that_needs_a_stopped_broker_waits_for_it(cluster, keeper, kafka, name):
    needy, free = f"{name}-needy", f"{name}-free"
    kafka.create(name, assignment="3:1")
    keeper.declare(assigned(needy, [[3]]), topic(free, 3, 2))
    with cluster.stopped(3):
        eventually(lambda: keeper.plan().refused)
        assert keeper.apply().expect(3).refused == {needy: "busy"}
        # Left to itself, a KRaft controller also places followers on a stopped broker.
        assert all(replicas[0] != 3 for replicas in kafka.describe(free).assignment)
        if cluster.backend == "zookeeper":
            assert all(3 not in replicas for replicas in kafka.describe(free).assignment)
    kafka.assert_in_sync(name)
    keeper.apply().expect(0)
    kafka.assert_assignment(needy, [[3]])


def test_a_hanging_broker_is_passed_over_and_caught_up_with(cluster, keeper, kafka, name):
    needy, free = f"{name}-needy", f"{name}-free"
    kafka.create(name, assignment="2:1")
    keeper.declare(assigned(needy, [[1]]), assigned(free, [[2, 3]]))
    with cluster.frozen(1):  # The first of the bootstrap servers.
        eventually(keeper.plan, lambda run: run.status == 3)
        run = keeper.apply().expect(3)
        assert run.refused == {needy: "busy"}
        assert [(each["topic"], each["result"]) for each in run.actions] == [(free, "done")]
    eventually(keeper.plan, lambda run: run.status == 0)
    kafka.assert_in_sync(name)
    keeper.apply().expect(0)
    kafka.assert_assignment(needy, [[1]])
    kafka.assert_assignment(free, [[2, 3]])


def test_two_racing_applies_leave_a_valid_cluster(cluster, kafka, name, tmp_path):
    names = [f"{name}-{number}" for number in range(6)]
    for existing in names[:3]:
        kafka.create(existing, 1, 2)
    rivals = [Topickeeper(tmp_path / side, cluster.flags) for side in ("left", "right")]
    for rival in rivals:
        rival.declare(*(topic(each, 3, 2, {"segment.ms": "1h"}) for each in names))

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(Topickeeper.apply, rivals))
    assert {run.status for run in runs} <= {0, 1}, runs

    rivals[0].apply().expect(0)
    rivals[1].assert_nothing_to_do()
    for each in names:
        kafka.assert_partitions(each, 3)
        kafka.assert_overrides(each, {"segment.ms": "3600000"})
        kafka.produce(each, ["led"], partition=2)


def test_someone_elses_move_is_neither_drift_nor_disturbed(keeper, kafka, name):
    kafka.create(name, assignment="1")
    kafka.produce(name, ["x" * 200_000] * 20)
    with external_move(kafka, name, [[2]]):
        keeper.declare(topic(name))
        keeper.assert_nothing_to_do()

        keeper.declare(topic(name, config={"segment.ms": "1h"}))
        assert keeper.apply().expect(0).action_types == [("alter-config", name)]

        keeper.declare(topic(name, 2, config={"segment.ms": "1h"}))
        assert keeper.apply().expect(3).refused == {name: "busy"}
        assert kafka.describe(name).partitions[0].adding == [2]


def test_a_second_apply_writes_nothing(zookeeper, keeper, name):
    keeper.declare(topic(name, 2, 2, {"retention.ms": "7d"}))
    keeper.apply().expect(0)
    nodes = (f"/brokers/topics/{name}", f"/config/topics/{name}")
    writes, notifications = zookeeper.last_writes(*nodes), zookeeper.children("/config/changes")

    assert keeper.apply().expect(0).actions == []
    assert zookeeper.last_writes(*nodes) == writes
    assert set(zookeeper.children("/config/changes")) <= set(notifications)
