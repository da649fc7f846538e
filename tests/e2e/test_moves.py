"""Replication changes, drains and rebalances, with a producer writing throughout."""

import json
import signal
import subprocess
from collections import Counter

import pytest

from harness.moves import (
    FAST,
    SLOW,
    assert_no_throttles,
    broker_throttles,
    external_move,
    fill,
    is_moving,
)
from harness.topickeeper import RUN_SECONDS, assigned, topic
from harness.waiting import assert_becomes, eventually


def factors(kafka, name):
    return {len(replicas) for replicas in kafka.describe(name).assignment}


def test_raising_replication_survives_a_kill_and_loses_nothing(keeper, kafka, name):
    kafka.create(name, 3, 1)
    fill(kafka, name, partitions=3)
    leaders = [replicas[0] for replicas in kafka.describe(name).assignment]
    keeper.declare(topic(name, 3, 3))

    with kafka.producing(name) as acknowledged:
        with keeper.applying(*SLOW, "--max-moves", "2") as process:
            eventually(lambda: is_moving(kafka, name))
            process.kill()
        assert broker_throttles(kafka)
        resumed = keeper.apply(*FAST).expect(0)

    assert [action.get("resumed") for action in resumed.actions] == [True]
    assert_becomes(lambda: factors(kafka, name), {3})
    assert [replicas[0] for replicas in kafka.describe(name).assignment] == leaders
    assert acknowledged
    assert set(acknowledged) <= set(kafka.consume(name))
    assert_no_throttles(kafka, name)
    keeper.assert_nothing_to_do()


def test_raising_replication_keeps_the_topic_and_ends_only_with_the_copy(keeper, kafka, name):
    kafka.create(name, 1, 2)
    fill(kafka, name)
    identity, records = kafka.describe(name).id, kafka.consume(name)
    keeper.declare(topic(name, 1, 3))
    with keeper.applying(*SLOW) as process:
        eventually(lambda: is_moving(kafka, name))
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        keeper.run("reassign", *keeper.connection, *FAST).expect(0)
        process.communicate(timeout=RUN_SECONDS)
    assert process.returncode == 0
    assert not is_moving(kafka, name)
    assert_becomes(lambda: sorted(kafka.describe(name).partitions[0].isr), [1, 2, 3])
    assert (kafka.describe(name).id, kafka.consume(name)) == (identity, records)


def test_a_drain_survives_a_kill_and_loses_nothing(keeper, kafka, name):
    kafka.create(name, assignment="3:1,2:3,1:2,3:2")
    fill(kafka, name, partitions=4)
    keeper.declare(topic(f"{name}-other", None, None, state="absent"))
    only = ("--only", f"{name}*")

    with kafka.producing(name) as acknowledged:
        with keeper.applying("--drain", "3", *only, *SLOW, "--max-moves", "1") as process:
            eventually(lambda: is_moving(kafka, name))
            process.kill()
        keeper.apply(*only, *FAST).expect(0)

    assert_becomes(lambda: [set(r) for r in kafka.describe(name).assignment], [{1, 2}] * 4)
    assert acknowledged
    assert set(acknowledged) <= set(kafka.consume(name))
    assert_no_throttles(kafka, name)


def test_more_partitions_replicas_and_min_isr_converge_in_one_apply(keeper, kafka, name):
    kafka.create(name, 2, 1)
    keeper.declare(topic(name, 4, 3, {"min.insync.replicas": 2, "segment.ms": "1h"}))
    run = keeper.apply().expect(0)
    order = [action["type"] for action in run.actions]
    assert order == ["alter-config", "reassign", "add-partitions", "alter-config"]
    kafka.assert_partitions(name, 4)
    assert_becomes(lambda: factors(kafka, name), {3})
    kafka.assert_overrides(name, {"min.insync.replicas": "2", "segment.ms": "3600000"})
    keeper.assert_nothing_to_do()


def test_lowering_replication_needs_consent_and_lowers_min_isr_first(keeper, kafka, name):
    kafka.create(name, 2, 3, {"min.insync.replicas": "2"})
    keeper.declare(topic(name, 2, 1, {"min.insync.replicas": 1}))
    assert keeper.apply().expect(3).refused == {name: "reduce-replication"}
    run = keeper.apply("--allow", "reduce-replication").expect(0)
    assert [action["type"] for action in run.actions] == ["alter-config", "reassign"]
    assert_becomes(lambda: factors(kafka, name), {1})


def test_reordering_replicas_elects_the_new_preferred_leader(keeper, kafka, name):
    kafka.create(name, assignment="1:2,2:3")
    keeper.declare(assigned(name, [[2, 1], [3, 1]]))
    keeper.apply().expect(0)
    kafka.assert_assignment(name, [[2, 1], [3, 1]])
    assert_becomes(lambda: [p.leader for p in kafka.describe(name).partitions], [2, 3])


def test_throttles_that_were_there_are_put_back(keeper, kafka, name):
    theirs = {"leader.replication.throttled.replicas": "1:2"}
    kafka.create(name, assignment="1,2", config=theirs)
    broker = ("--alter", "--broker", "1")
    kafka.tool("configs", *broker, "--add-config", "leader.replication.throttled.rate=7")
    try:
        assert_becomes(lambda: broker_throttles(kafka), {1: ["leader=7"]})
        keeper.declare(assigned(name, [[3], [2]]))
        keeper.apply().expect(0)
        kafka.assert_assignment(name, [[3], [2]])
        kafka.assert_overrides(name, theirs)
        assert_becomes(lambda: broker_throttles(kafka), {1: ["leader=7"]})
    finally:
        kafka.tool("configs", *broker, "--delete-config", "leader.replication.throttled.rate")


def test_someone_elses_move_is_waited_for_and_keeps_its_throttles(keeper, kafka, name):
    kafka.create(name, assignment="1:2")
    fill(kafka, name)
    with external_move(kafka, name, [[3, 2]]):
        throttles = kafka.overrides(name)
        keeper.declare(topic(name, 1, 2))
        plan = keeper.plan().expect(0)
        assert plan.actions == []
        assert "in progress" in plan.stdout
        listed = keeper.run("reassign", *keeper.connection, "--list").expect(0).stdout
        assert f"{name}-0: replicas: " in listed
        assert "adding: 3. removing: 1." in listed

        keeper.declare(topic(name, 1, 3, {"segment.ms": "1h"}))
        assert keeper.apply().expect(3).refused == {name: "busy"}
        kafka.assert_overrides(name, throttles | {"segment.ms": "3600000"})
        assert is_moving(kafka, name)


def test_an_interrupt_says_what_is_moving_and_how_to_resume(keeper, kafka, name):
    kafka.create(name, assignment="1")
    fill(kafka, name)
    keeper.declare(assigned(name, [[2]]))
    with keeper.applying(*SLOW) as process:
        eventually(lambda: is_moving(kafka, name))
        process.send_signal(signal.SIGINT)
        printed, _ = process.communicate(timeout=30)
    assert process.returncode == 1
    assert "still moving: partition 0 to [2]" in printed
    assert "run apply again" in printed
    keeper.apply(*FAST).expect(0)
    kafka.assert_assignment(name, [[2]])
    assert_no_throttles(kafka, name)


def test_a_pause_stops_a_running_apply(keeper, kafka, name):
    kafka.create(name, assignment="1")
    fill(kafka, name)
    keeper.declare(assigned(name, [[2]]))
    with keeper.applying(*SLOW) as process:
        eventually(lambda: is_moving(kafka, name))
        keeper.run("pause", name, "--for", "1h", *keeper.connection).expect(0)
        assert "stopped by a pause" in process.communicate(timeout=30)[0]
    keeper.run("resume", name, *keeper.connection).expect(0)
    keeper.apply(*FAST).expect(0)
    assert_no_throttles(kafka, name)


def test_no_wait_starts_what_fits_and_the_next_run_carries_on(keeper, kafka, name):
    kafka.create(name, assignment="1,1,1")
    keeper.declare(assigned(name, [[2], [2], [2]]))
    [action] = keeper.apply("--no-wait", "--max-moves", "1").expect(0).actions
    assert action["confirmed"] is False
    kafka.assert_assignment(name, [[2], [1], [1]])
    keeper.apply().expect(0)
    kafka.assert_assignment(name, [[2], [2], [2]])
    assert_no_throttles(kafka, name)


def test_a_broker_that_stops_stalls_a_move_and_can_be_replaced(keeper, kafka, cluster, name):
    stranded = f"{name}-stranded"
    kafka.create(stranded, assignment="1:3")
    kafka.create(name, assignment="1")
    fill(kafka, name)
    keeper.declare(assigned(name, [[1, 3]]))
    keeper.apply("--no-wait", *SLOW).expect(0)
    with cluster.stopped(3):
        [action] = keeper.apply("--timeout", "3s").expect(1).actions
        assert "partition 0" in action["error"]
        assert "broker 3 is down" in action["error"]
        assert 1 in kafka.describe(name).assignment[0]
    keeper.apply(*FAST).expect(0)
    kafka.assert_assignment(name, [[1, 3]])
    assert_no_throttles(kafka, name)

    keeper.declare(topic(stranded, 1, 2))
    with cluster.stopped(3):
        keeper.assert_nothing_to_do()
        keeper.apply("--replace", "3=2", "--only", stranded).expect(0)
        kafka.assert_assignment(stranded, [[1, 2]])


def test_a_rebalance_evens_brokers_and_then_moves_nothing(own_keeper, own_kafka):
    own_kafka.create("lopsided", assignment="1:2,1:2,1:2,1:2,1:2,1:2")
    own_kafka.create("__internal", assignment="3")
    own_keeper.declare(topic("lopsided", 6, 2))
    own_keeper.assert_nothing_to_do()
    assert "replicas" in own_keeper.plan("--rebalance", output="text").expect(0).stdout

    own_keeper.apply("--rebalance").expect(0)
    assert own_keeper.plan("--rebalance").expect(0).actions == []
    eventually(
        lambda: Counter(b for r in own_kafka.describe("lopsided").assignment for b in r),
        lambda counts: counts[3] >= 3,
    )

    assert own_keeper.apply("--drain", "3").expect(3).refused["__internal"] == "internal-moves"
    own_keeper.apply("--drain", "3", "--allow", "internal-moves").expect(0)
    assert_becomes(lambda: "Replicas: 3" in own_kafka.tool("topics", "--describe"), False)


def test_kafkas_tool_runs_our_file_and_we_roll_it_back(keeper, kafka, name):
    kafka.create(name, assignment="1,1")
    keeper.declare(assigned(name, [[2], [3]]))
    keeper.plan("--reassignment-out", "ours.json").expect(0)
    ours = ("--reassignment-json-file", str(keeper.folder / "ours.json"))
    printed = kafka.tool("reassign-partitions", "--execute", *ours)
    kafka.assert_assignment(name, [[2], [3]])
    assert kafka.tool("reassign-partitions", "--verify", *ours).count("is completed") == 2

    keeper.write("back.json", next(line for line in printed.splitlines() if line.startswith("{")))
    back = ("reassign", *keeper.connection, "--reassignment-json-file", "back.json")
    assert "rather than 1" in keeper.run(*back, "--verify").expect(1).stdout
    rollback = keeper.run(*back, "--execute", "--throttle", "9000000").expect(0).stdout
    kafka.assert_assignment(name, [[1], [1]])
    assert keeper.run(*back, "--verify").expect(0).stdout.count("is completed") == 2
    saved = json.loads(next(line for line in rollback.splitlines() if line.startswith("{")))
    assert [entry["replicas"] for entry in saved["partitions"]] == [[2], [3]]


def test_generate_spreads_topics_over_the_listed_brokers(keeper, kafka, name):
    kafka.create(name, assignment="1,1,2,1")
    keeper.write("move.json", json.dumps({"version": 1, "topics": [{"topic": name}]}))
    flags = ("--generate", "--topics-to-move-json-file", "move.json", "--broker-list", "2,3")
    lines = keeper.run("reassign", *keeper.connection, *flags).expect(0).stdout.splitlines()
    proposed = json.loads(lines[lines.index("Proposed partition reassignment configuration") + 1])
    replicas = [entry["replicas"] for entry in proposed["partitions"]]
    assert replicas[2] == [2]
    assert sorted(replicas) == [[2], [2], [3], [3]]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"replicas": []}, "at least one replica"),
        ({"replicas": [2, 2]}, "twice"),
        ({"replicas": [99]}, "broker 99"),
        ({"partition": 7}, "does not exist"),
        ({"topic": "no-such-topic"}, "does not exist"),
        ({"log_dirs": ["/data"]}, "log dir"),
    ],
)
def test_a_bad_reassignment_file_moves_nothing(keeper, kafka, name, entry, words):
    kafka.create(name, assignment="1")
    move = {"topic": name, "partition": 0, "replicas": [2]} | entry
    keeper.write("bad.json", json.dumps({"version": 1, "partitions": [move]}))
    flags = ("--execute", "--reassignment-json-file", "bad.json")
    run = keeper.run("reassign", *keeper.connection, *flags)
    assert run.status in (1, 3)
    assert words in run.output
    assert "bad.json:1:" in run.output
    kafka.assert_assignment(name, [[1]])
