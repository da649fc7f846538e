"""The daemon against real Kafka, following a real git repository."""

import signal
from contextlib import ExitStack

import pytest

from harness.daemon import Repository, daemon
from harness.moves import FAST, SLOW, assert_no_throttles, external_move, fill, is_moving
from harness.topickeeper import absent, assigned, topic
from harness.waiting import eventually
from harness.znodes import topic_node

HOUR = {"segment.ms": "3600000"}
QUICK = ("--interval", "500ms")


def drift_states(status):
    return {entry["topic"]: entry["state"] for entry in status["drift"]}


def await_another_pass(running):
    last = running.wait_for(lambda seen: seen["lastSuccess"])["lastSuccess"]
    return running.wait_for(lambda seen: seen["lastSuccess"] != last)


@pytest.fixture
def repo(keeper, name):
    repository = Repository(keeper)
    keeper.declare(topic(name, config=HOUR))
    repository.commit()
    return repository


def test_it_applies_commits_and_undoes_drift(keeper, kafka, repo, name):
    with daemon(keeper, *repo.flags, *QUICK) as running:
        running.wait_in_sync()
        keeper.declare(topic(name, 2, config=HOUR))
        running.wait_in_sync(repo.commit())
        kafka.assert_partitions(name, 2)

        kafka.alter_config(name, {"segment.ms": "5000"})
        changes = running.wait_for(lambda seen: len(seen["changes"]) == 3)["changes"]
        kafka.assert_overrides(name, HOUR)
    causes = {change["type"]: change["cause"] for change in changes}
    assert causes == {"create-topic": "git", "add-partitions": "git", "alter-config": "drift"}


def test_a_bad_commit_leaves_the_last_good_one_in_force(keeper, kafka, repo, name):
    with daemon(keeper, *repo.flags, *QUICK) as running:
        good = running.wait_in_sync()["revision"]["id"]
        keeper.write("topics/topics.yaml", "topics: [{name: x, partitinos: 1}]")
        repo.commit()
        revision = running.wait_for(lambda seen: seen["revision"]["error"])["revision"]
        assert revision["id"] == good
        assert "partitinos" in revision["error"]
        kafka.alter_config(name, {"segment.ms": "5000"})
        running.wait_for(lambda seen: len(seen["changes"]) == 2)

        keeper.declare(topic(name, 3, config=HOUR))
        running.wait_in_sync(repo.commit("Rewrite history", "--amend"))
        kafka.assert_partitions(name, 3)


def test_a_commit_cannot_widen_the_daemons_rights(keeper, kafka, repo, name):
    kafka.create(name, config={"retention.ms": "-1"})
    keeper.write("topics/topickeeper.yaml", "allow: [data-loss]\n")
    repo.commit()
    with daemon(keeper, *repo.flags) as running:
        assert running.wait_for(lambda seen: seen["refusals"])["refusals"][0]["rule"] == "data-loss"
    kafka.assert_overrides(name, {"retention.ms": "-1"})


def test_a_pause_holds_the_daemon_and_apply_until_resumed(keeper, kafka, name):
    keeper.declare(topic(name, config=HOUR))
    with daemon(keeper, "topics") as running:
        running.wait_in_sync()
        keeper.run("pause", f"{name}*", "--for", "1h", *keeper.connection).expect(0)
        kafka.alter_config(name, {"segment.ms": "5000"})
        running.wait_for(lambda seen: drift_states(seen) == {name: "paused"})
        assert keeper.apply().expect(0).actions == []
        kafka.assert_overrides(name, {"segment.ms": "5000"})
        keeper.run("resume", f"{name}*", *keeper.connection).expect(0)
        kafka.assert_overrides(name, HOUR)


def test_with_no_paths_it_follows_the_settings_list_of_manifests(keeper, kafka, name):
    keeper.declare(topic(name))
    keeper.write("unlisted.yaml", f"topics: [{{name: {name}-b, replicaAssignment: [[1]]}}]")
    keeper.settings(manifests=["topics"])
    with daemon(keeper) as running:
        running.wait_in_sync()
        assert f"{name}-b" not in kafka.topics()
        keeper.settings(manifests=["topics", "unlisted.yaml"])
        kafka.assert_partitions(f"{name}-b", 1)


def test_a_dry_run_only_reports(keeper, kafka, name):
    keeper.declare(topic(name))
    with daemon(keeper, "topics", "--dry-run") as running:
        assert not running.wait_for(lambda seen: drift_states(seen) == {name: "waiting"})["leader"]
    assert name not in kafka.topics()


def test_a_delete_waits_for_delete_after(keeper, kafka, name):
    kafka.create(name)
    keeper.declare(absent(name))
    keeper.settings(deleteAfter="2s")
    with daemon(keeper, "topics") as running:
        running.wait_for(lambda seen: drift_states(seen) == {name: "delete-pending"})
        running.wait_in_sync()
    kafka.assert_absent(name)


def test_a_long_move_does_not_hold_up_other_topics(keeper, kafka, name):
    kafka.create(name, assignment="1")
    fill(kafka, name)
    keeper.declare(assigned(name, [[2]]))
    with daemon(keeper, "topics", *SLOW):
        eventually(lambda: is_moving(kafka, name))
        keeper.declare(topic(f"{name}-new"), file="more.yaml")
        kafka.assert_partitions(f"{name}-new", 1)
        assert is_moving(kafka, name)
    with daemon(keeper, "topics", *FAST) as running:
        running.wait_in_sync()
    kafka.assert_assignment(name, [[2]])
    assert_no_throttles(kafka, name)


def test_a_move_to_a_stopped_broker_does_not_hold_up_other_topics(keeper, kafka, cluster, name):
    kafka.create(name, assignment="1")
    fill(kafka, name)
    keeper.declare(assigned(name, [[3]]))
    keeper.apply("--no-wait", *SLOW).expect(0)
    with ExitStack() as outage:
        outage.enter_context(cluster.stopped(3))
        with daemon(keeper, "topics", "--timeout", "3s", *QUICK, *FAST) as running:
            running.wait_for(lambda seen: "broker 3 is down" in str(seen["drift"]))
            keeper.declare(assigned(f"{name}-new", [[2]]), file="more.yaml")
            kafka.assert_assignment(f"{name}-new", [[2]])
            assert kafka.describe(name).partitions[0].isr == [1]
            outage.close()
            running.wait_in_sync()
    kafka.assert_assignment(name, [[3]])
    assert_no_throttles(kafka, name)


def test_someone_elses_move_and_throttles_outlast_its_passes(keeper, kafka, name):
    kafka.create(name, assignment="1:2")
    fill(kafka, name)
    keeper.declare(topic(name, 1, 2, {"retention.ms": "infinite"}))
    with external_move(kafka, name, [[3, 2]]):
        throttles = eventually(lambda: kafka.overrides(name), lambda seen: len(seen) == 2)
        with daemon(keeper, "topics", *QUICK) as running:
            kafka.assert_overrides(name, throttles | {"retention.ms": "-1"})
            running.wait_for(lambda seen: seen["changes"])
            status = await_another_pass(running)
        assert status["drift"] == []
        assert "in progress" in str(status["warnings"])
        assert [change["type"] for change in status["changes"]] == ["alter-config"]
        kafka.assert_overrides(name, throttles | {"retention.ms": "-1"})
        [partition] = kafka.describe(name).partitions
        assert (sorted(partition.replicas), partition.adding) == ([1, 2, 3], [3])


def test_another_spelling_of_a_live_value_causes_no_write(keeper, kafka, name):
    kafka.create(name, config={"cleanup.policy": "compact,delete"})
    keeper.declare(topic(name, config={"cleanup.policy": "delete, compact"}))
    with daemon(keeper, "topics", *QUICK) as running:
        status = await_another_pass(running)
    assert (status["sync"], status["changes"]) == ("in-sync", [])
    kafka.assert_overrides(name, {"cleanup.policy": "compact,delete"})


def test_a_topic_that_the_broker_rejects_keeps_failing_alone(keeper, kafka, cluster, name):
    keeper.connection = ["--bootstrap-server", cluster.bootstrap]
    valid = {f"{name}-{number}" for number in range(100)}
    keeper.declare(topic(name, config={"acme.tiering": "on"}), *map(topic, valid))

    def failures(status):
        return [change for change in status["changes"] if change["result"] == "failed"]

    with daemon(keeper, "topics", *QUICK) as running:
        status = running.wait_for(
            lambda seen: len(failures(seen)) >= 2 and drift_states(seen) == {name: "failing"}
        )
    assert {change["topic"] for change in failures(status)} == {name}
    assert "acme.tiering" in status["drift"][0]["detail"]
    assert status["sync"] != "in-sync"
    eventually(lambda: valid <= kafka.topics())


@pytest.mark.zookeeper
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_second_replica_carries_on(keeper, kafka, repo, name, ending):
    with daemon(keeper, *repo.flags) as first:
        assert first.wait_in_sync()["leader"]
        with daemon(keeper, *repo.flags) as second:
            assert not second.wait_in_sync()["leader"]
            first.process.send_signal(ending)
            first.process.wait(10)
            kafka.alter_config(name, {"segment.ms": "5000"})
            assert second.wait_for(lambda seen: seen["changes"])["leader"]
            kafka.assert_overrides(name, HOUR)


@pytest.mark.zookeeper
def test_a_leader_that_was_frozen_cannot_write(keeper, kafka, repo, name):
    with daemon(keeper, *repo.flags) as old:
        old.wait_in_sync()
        old.process.send_signal(signal.SIGSTOP)
        try:
            keeper.declare(topic(name, config={"segment.ms": "2h"}))
            with daemon(keeper, "topics") as new:
                kafka.assert_overrides(name, {"segment.ms": "7200000"})
                old.process.send_signal(signal.SIGCONT)
                status = old.wait_for(lambda seen: drift_states(seen) == {name: "waiting"})
                assert not status["leader"]
                assert len(new.wait_in_sync()["changes"]) == 1
        finally:
            old.process.send_signal(signal.SIGCONT)


def test_it_rides_out_a_zookeeper_restart_with_10000_topics(planted_keeper, planted, cluster):
    names = [f"t{number}" for number in range(10_000)]
    planted.put_topics(dict.fromkeys(names, topic_node([[1]])), {})
    planted_keeper.declare(*(topic(name) for name in names))
    with daemon(planted_keeper, "topics", "--interval", "1h") as running:
        running.wait_in_sync()
        cluster.restart("zookeeper")
        eventually(lambda: planted.client.connected)
        running.wait_for(lambda seen: seen["leader"] and seen["sync"] == "in-sync")
        planted.set_config("t9999", {"segment.ms": "5000"})
        [change] = running.wait_for(lambda seen: seen["changes"])["changes"]
    assert (change["topic"], change["result"]) == ("t9999", "done")
