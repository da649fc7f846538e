"""Watching, slowing, cancelling, resuming and rolling back moves, and who may do so."""

import json
import os
import pty
import re
import select
import signal
import subprocess
from contextlib import contextmanager

import pytest

from harness.daemon import daemon
from harness.moves import SLOW, assert_no_throttles, broker_throttles, fill, is_moving
from harness.topickeeper import BINARY, RUN_SECONDS, Topickeeper, assigned, topic
from harness.waiting import assert_becomes, eventually

FAST = ("--throttle", "50MiB")
# A slow copy stands still for about eleven seconds at a time, and half of this is less than that.
NOTICES_SOON = ("--timeout", "16s")
WAITING = "to see whether the runner of a recorded move is alive"


@pytest.fixture(autouse=True)
def _leave_no_move(keeper, name):
    """A move that a failed test left behind would throttle the tests after it."""
    yield
    if f"\n{name}: " in listed(keeper):
        reassign(keeper, "--resume", "--topic", name, *FAST)


def reassign(keeper, *flags):
    return keeper.run("reassign", *keeper.connection, *flags)


def listed(keeper):
    return reassign(keeper, "--list").expect(0).stdout


def rates(kafka):
    found = broker_throttles(kafka).values()
    return {int(rate.partition("=")[2]) for sides in found for rate in sides}


def write_targets(keeper, name, assignment):
    moves = [{"topic": name, "partition": p, "replicas": r} for p, r in enumerate(assignment)]
    keeper.write("move.json", json.dumps({"version": 1, "partitions": moves}))
    return ("--reassignment-json-file", "move.json")


@contextmanager
def in_background(keeper, command, *flags, stderr=subprocess.DEVNULL):
    with subprocess.Popen(
        [BINARY, command, *keeper.connection, *flags],
        cwd=keeper.folder,
        env=keeper.env,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process, status):
    printed = process.communicate(timeout=RUN_SECONDS)[0]
    assert process.returncode == status, printed
    return printed


def test_a_drain_keeps_its_owner_and_rate_beside_another_owners_daemon(keeper, kafka, name):
    kafka.create(name, assignment="1:2")
    fill(kafka, name)
    other = Topickeeper(keeper.folder / "other", keeper.connection)
    other.declare(topic(f"{name}-other"))
    drain = ("apply", "--yes", "--drain", "1", "--only", name, "--owner", "ops")

    with daemon(other, "--owner", f"{name}-team", "--interval", "1s", "topics") as theirs:

        def wait_for_warning(words):
            theirs.wait_for(lambda seen: any(words in w["message"] for w in seen["warnings"]))

        with in_background(keeper, *drain, *SLOW) as process:
            eventually(lambda: is_moving(kafka, name))
            wait_for_warning("being moved by a run of the owner 'ops'")
            assert f"{name}: owner: ops. throttle: 20KiB/s. runner: alive." in listed(keeper)
            process.send_signal(signal.SIGINT)
            finish(process, 1)
        wait_for_warning("left partly moved by a run of the owner 'ops'; reassign --resume")
        assert rates(kafka) == {20 * 1024}

        keeper.settings(throttle="30MiB")
        with in_background(keeper, *drain) as process:
            eventually(lambda: "throttle: 20KiB/s. runner: alive." in listed(keeper))
            changed = reassign(keeper, "--throttle", "30KiB", "--topic", name).expect(0)
            assert "throttle = 20KiB/s -> 30KiB/s" in changed.stdout
            assert_becomes(lambda: rates(kafka), {30 * 1024})
            reassign(keeper, "--throttle", "unlimited", "--topic", name).expect(0)
            finish(process, 0)
        assert [c for c in theirs.status()["changes"] if c.get("topic") == name] == []

    assert_becomes(lambda: sorted(kafka.describe(name).assignment[0]), [2, 3])
    assert_no_throttles(kafka, name)


def test_a_move_that_never_started_is_not_made_by_another_owner(keeper, kafka, cluster, name):
    # The leader throttles too, because a broker that starts may fetch before it has its throttle.
    sides = {"leader": 1, "follower": 3}
    lagging = {f"{side}.replication.throttled.replicas": f"0:{b}" for side, b in sides.items()}
    kafka.create(name, assignment="1:2:3", config=lagging)
    execute = ("--execute", *write_targets(keeper, name, [[3]]))

    def alter_rates(action, value=""):
        for side, broker in sides.items():
            rate = f"{side}.replication.throttled.rate{value}"
            kafka.tool("configs", "--alter", "--broker", str(broker), action, rate)

    alter_rates("--add-config", "=1")
    try:
        with cluster.stopped(3):
            for _ in range(4):
                fill(kafka, name)
        assert "nothing was moved" in reassign(keeper, *execute, "--timeout", "3s").expect(1).stdout
        assert name not in listed(keeper)
        with in_background(keeper, "reassign", *execute):
            eventually(lambda: f"{name}-0: not started. from: 1,2,3. to: 3." in listed(keeper))
    finally:
        alter_rates("--delete-config")
    kafka.assert_in_sync(name)
    eventually(lambda: re.search(f"{name}: .* runner: stopped", listed(keeper)))

    keeper.declare(topic(f"{name}-other"))
    run = keeper.apply("--owner", f"{name}-team").expect(0)
    assert "reassign --resume" in json.dumps(run.json["warnings"])
    assert name not in {action.get("topic") for action in run.actions}
    reassign(keeper, "--cancel", "--topic", name).expect(0)
    assert f"{name}: " not in listed(keeper)
    kafka.assert_assignment(name, [[1, 2, 3]])


@pytest.mark.kraft
@pytest.mark.parametrize("with_file", [False, True])
def test_a_cancel_stops_the_run_and_restores_the_recorded_order(keeper, kafka, name, with_file):
    kafka.create(name, assignment="1:2,1:2")
    fill(kafka, name, partitions=2)
    file = write_targets(keeper, name, [[2, 3], [2, 3]])
    with in_background(keeper, "reassign", "--execute", *file, *SLOW, "--max-moves", "1") as run:
        eventually(lambda: is_moving(kafka, name))
        reassign(keeper, "--cancel", *(file if with_file else ("--topic", name))).expect(0)
        assert "was cancelled" in finish(run, 1)
    kafka.assert_assignment(name, [[1, 2], [1, 2]])
    assert_no_throttles(kafka, name)
    assert name not in listed(keeper)


@pytest.mark.zookeeper
def test_through_zookeeper_a_cancel_drops_only_what_has_not_started(keeper, kafka, name):
    kafka.create(name, assignment="1,1")
    fill(kafka, name, partitions=2)
    keeper.declare(assigned(name, [[2], [2]]))
    [action] = keeper.apply(*SLOW, "--max-moves", "1", "--no-wait").expect(0).actions
    assert sorted(p["result"] for p in action["partitions"]) == ["moving", "not-started"]
    refused = reassign(keeper, "--cancel", "--topic", name).expect(3)
    assert "cannot be cancelled through ZooKeeper" in refused.stdout
    assert rates(kafka) == {20 * 1024}
    reassign(keeper, "--resume", "--topic", name, *FAST).expect(0)
    assert_becomes(lambda: sorted(kafka.describe(name).assignment), [[1], [2]])
    assert_no_throttles(kafka, name)


def test_a_live_runner_is_left_alone_and_a_killed_one_is_waited_for(keeper, kafka, name):
    kafka.create(name, assignment="1")
    fill(kafka, name)
    file = write_targets(keeper, name, [[2]])
    resume = ("--resume", "--topic", name, *FAST)
    with in_background(keeper, "reassign", "--execute", *file, *SLOW):
        eventually(lambda: is_moving(kafka, name))
        refused = reassign(keeper, *resume).expect(3)
        assert "its runner is alive" in refused.stdout
        assert WAITING in reassign(keeper, "--verify", *file).expect(0).stderr
        assert WAITING in reassign(keeper, "--execute", *file, *FAST).expect(0).stderr
        assert rates(kafka) == {20 * 1024}
    assert WAITING in reassign(keeper, *resume).expect(0).stderr
    kafka.assert_assignment(name, [[2]])
    assert_no_throttles(kafka, name)
    assert f"no move of '{name}' is recorded" in reassign(keeper, *resume).expect(1).stderr


def test_a_daemon_shows_its_progress_and_lets_go_when_it_stops(keeper, kafka, name):
    kafka.create(name, assignment="1")
    fill(kafka, name)
    keeper.declare(assigned(name, [[2]]))
    with daemon(keeper, *SLOW, *NOTICES_SOON, "topics") as running:
        notice = eventually(lambda: running.status()["moves"]["notice"])
        assert notice in running.log
        moves = running.wait_for(lambda seen: seen["moves"]["bytesDone"])["moves"]
        assert moves["bytesDone"] < moves["bytes"]
        assert re.search(r"0 of 1 partition moved, [\d.]+ .?i?B/", running.request("/")[1])
    assert "throttle: 20KiB/s. runner: stopped." in listed(keeper)
    with daemon(keeper, "topics", env={"TOPICKEEPER_THROTTLE": "40KiB"}):
        assert_becomes(lambda: rates(kafka), {40 * 1024})
    assert WAITING not in keeper.apply(*FAST).expect(0).stderr
    assert_no_throttles(kafka, name)


@pytest.mark.kraft
def test_a_terminal_shows_bytes_rate_time_left_and_notices(keeper, kafka, name):
    kafka.create(name, assignment="1")
    fill(kafka, name)
    keeper.declare(assigned(name, [[2]]))
    ours, theirs = pty.openpty()
    screen = bytearray()

    def read_screen():
        while select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 65536))
        return screen.decode()

    try:
        with in_background(
            keeper, "apply", "--yes", *SLOW, *NOTICES_SOON, "topics", stderr=theirs
        ) as process:
            line = r"0/1 partitions, [\d.]+ MiB/4\.8 MiB, [\d.]+ .iB/s, \w+ left"
            eventually(read_screen, lambda seen: re.search(line, seen) and "note: " in seen)
            process.send_signal(signal.SIGINT)
            assert "1 changed" in finish(process, 1)
    finally:
        os.close(ours)
        os.close(theirs)


def test_a_drain_without_manifests_prunes_nothing_and_is_rolled_back(keeper, kafka, name):
    keeper.settings(owner=name, prune=True, allow=["delete-nonempty", "delete-in-use"])
    keeper.declare(assigned(name, [[1, 2], [2, 1], [2, 3]]))
    keeper.apply().expect(0)
    only = (*keeper.connection, "--output", "json", "--only", name)
    for flags in (("--rebalance",), ("--replace", "1=3")):
        keeper.run("plan", *only, *flags).expect(0)
    whole = keeper.run("plan", *keeper.connection, "--output", "json", "--drain", "99").expect(0)
    assert name not in whole.stdout

    drain = ("apply", "--yes", *only, "--drain", "1", "--rollback-out")
    assert "nothing was changed" in keeper.run(*drain, "missing/back.json").expect(1).stderr
    [action] = keeper.run(*drain, "back.json").expect(0).actions
    assert action["partitions"] == [{"partition": p, "result": "moved"} for p in (0, 1)]
    assert keeper.run(*drain, "back.json").expect(0).actions == []

    back = ("--reassignment-json-file", str(keeper.folder / "back.json"))
    kafka.tool("reassign-partitions", "--execute", *back)
    kafka.assert_assignment(name, [[1, 2], [2, 1], [2, 3]])
    eventually(lambda: not is_moving(kafka, name))
