"""Balancing by bytes and traffic, by hand and by the daemon, judged by `kafka-log-dirs`."""

import json
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from statistics import mean

import pytest

from harness.daemon import daemon
from harness.moves import FAST, assert_no_throttles, fill
from harness.topickeeper import Topickeeper, topic
from harness.waiting import assert_becomes, eventually

TOLERANCE = 0.05  # the default
SAMPLE = ("--sample", "2s")


@pytest.fixture
def kafka(own_kafka, name):
    """Every byte in the cluster counts, so each test removes its topics."""
    yield own_kafka
    own_kafka.tool("topics", "--delete", "--if-exists", "--topic", f"{name}.*")
    eventually(own_kafka.replica_sizes, lambda seen: name not in str(seen))


@pytest.fixture
def keeper(own_keeper):
    return own_keeper


def disk_shares(kafka):
    """Each broker's bytes against the mean."""
    totals = {broker: sum(held.values()) for broker, held in kafka.replica_sizes().items()}
    return {broker: total / mean(totals.values()) for broker, total in totals.items()}


def assert_level(kafka):
    level = pytest.approx({1: 1, 2: 1, 3: 1}, abs=TOLERANCE)
    assert_becomes(lambda: disk_shares(kafka), level)


def moves(run):
    """The brokers of each (topic, partition), before and after."""
    return {
        (action["topic"], move["partition"]): (move["from"], move["to"])
        for action in run.actions
        for move in action.get("moves", [])
    }


def copies(run):
    return {partition for partition, (old, new) in moves(run).items() if set(new) - set(old)}


def create_skewed(kafka, name, pattern):
    """Repeat three partitions four times, and fill each first one. Return the records."""
    kafka.create(name, assignment=",".join([pattern] * 4))
    records = []
    for partition, count in {0: 2000, 3: 3000, 6: 4000, 9: 5000}.items():
        values = [f"{partition}-{number}".ljust(100, "x") for number in range(count)]
        kafka.produce(name, values, partition)
        records += values
    return records


def test_one_reviewed_plan_levels_a_skewed_cluster_while_producers_write(keeper, kafka, name):
    ledger, archive, clicks = f"{name}-ledger", f"{name}-archive", f"{name}-clicks"
    stored = {
        ledger: create_skewed(kafka, ledger, "1:2,2:3,3:1"),
        archive: create_skewed(kafka, archive, "1,2,3"),
        clicks: [],
    }
    # Most traffic reaches every broker alike, so a sample's noise is never a reason to copy.
    kafka.create(clicks, assignment="1:2:3,2:3:1,3:1:2")
    paddings = {ledger: 0, archive: 0, clicks: 1000}
    expected = {each: kafka.describe(each).assignment for each in stored}
    assert disk_shares(kafka)[1] > 1.9

    plan = ("plan", *keeper.connection, "--output", "json")
    by_load = (*plan, "--rebalance-by", "load", *SAMPLE)
    assert moves(keeper.run(*plan, "--rebalance").expect(0)) == {}
    with ExitStack() as producers:
        written = {
            each: producers.enter_context(kafka.producing(each, padding))
            for each, padding in paddings.items()
        }
        # Within less than the tolerance, so that what is written meanwhile cannot matter.
        flags = ("--tolerance", "2%", *FAST, "--out", "plan.json")
        reviewed = keeper.run(*by_load, *flags).expect(0)
        flags = ("--yes", "--output", "json", "--plan", "plan.json")
        applied = keeper.run("apply", *keeper.connection, *flags).expect(0)
        assert_level(kafka)
        assert copies(keeper.run(*by_load).expect(0)) == set()

    assert "is unknown" not in str(reviewed.json["warnings"])
    promised = [broker["bytes"]["to"] for broker in reviewed.json["brokers"]]
    assert promised == pytest.approx([mean(promised)] * 3, rel=TOLERANCE)
    assert moves(applied) == moves(reviewed)
    for (each, partition), (_, replicas) in moves(reviewed).items():
        expected[each][partition] = replicas
    for each, records in stored.items():
        kafka.assert_assignment(each, expected[each])
        assert kafka.lost(each, records + written[each]) == set()
        assert_no_throttles(kafka, each)


def test_the_measured_bytes_in_are_near_the_growth_of_the_log(keeper, kafka, name):
    kafka.create(name, assignment="1:2,2:3")

    def size():
        held = kafka.replica_sizes()[2]
        return held[name, 0] + held[name, 1], time.monotonic()

    def measured_against_true_rate():
        first, began = size()
        keeper.run("snapshot", *keeper.connection, *SAMPLE, "--out", "cluster.json").expect(0)
        last, ended = size()
        traffic = json.loads((keeper.folder / "cluster.json").read_text())["state"]["traffic"]
        measured = sum(figures["in"] for _, figures in traffic[name])
        return measured / ((last - first) / (ended - began))

    with kafka.producing(name, padding=1000):
        # The two periods differ a little, so a sample in which the producer stalled is taken again.
        assert_becomes(measured_against_true_rate, pytest.approx(1, abs=0.15))


def test_no_move_fills_a_disk_unless_that_is_allowed(keeper, kafka, name):
    kafka.create(name, assignment="1")
    fill(kafka, name)

    def small_disks(*brokers):
        capacities = [{"id": broker, "capacityBytes": 1_000_000} for broker in brokers]
        keeper.write("load.json", json.dumps({"version": 1, "brokers": capacities}))
        return ("--load-file", "load.json")

    for factor, flags in ((1, ("--drain", "1", "--only", name)), (2, ())):
        keeper.declare(topic(name, 1, factor))
        for small, roomy in ((2, 3), (3, 2)):
            [(_, replicas)] = moves(keeper.plan(*flags, *small_disks(small)).expect(0)).values()
            assert replicas[-1] == roomy
        refused = keeper.apply(*flags, *small_disks(2, 3)).expect(3)
        assert (refused.refused, moves(refused)) == ({name: "disk-full"}, {})
        assert "maxDiskUse is 85%" in refused.refusal_text
        allowed = (*flags, *small_disks(2, 3), "--allow", "disk-full")
        assert copies(keeper.plan(*allowed).expect(0)) == {(name, 0)}

    assert kafka.describe(name).assignment == [[1]]
    keeper.apply(*allowed, *FAST).expect(0)
    assert_becomes(lambda: len(kafka.describe(name).partitions[0].isr), 2)


def window(opens_in_hours):
    """Two hours of each day."""
    start = datetime.now(UTC) + timedelta(hours=opens_in_hours)
    return f"{start:%H:%M}-{start + timedelta(hours=2):%H:%M}"


def note(status):
    return status["rebalance"]["note"] or ""


def rebalanced(running):
    return [change for change in running.status()["changes"] if change["cause"] == "rebalance"]


def test_one_of_two_daemons_rebalances_and_only_inside_the_window(keeper, kafka, name):
    kafka.create(name, assignment="1,2,3,1,2,3,1,2,3")
    for partition in (0, 3, 6):
        kafka.produce(name, ["x" * 100_000] * 5, partition)
    skewed = kafka.describe(name).assignment
    owners = {owner: Topickeeper(keeper.folder / owner, keeper.connection) for owner in "ab"}

    def set_window(hours):
        for each in owners.values():
            each.settings(rebalance={"auto": True, "by": "load", "window": hours})

    set_window(window(opens_in_hours=6))
    with ExitStack() as stack:
        daemons = []
        for owner, each in owners.items():
            each.declare(topic(f"{name}-{owner}", 1, 3))
            flags = ("topics", "--owner", f"{name}-{owner}", "--interval", "1s", *FAST)
            daemons.append(stack.enter_context(daemon(each, *flags)))
            waits_for = "window" if len(daemons) == 1 else "another daemon"
            daemons[-1].wait_for(lambda seen, why=waits_for: why in note(seen))
        acting, other = daemons
        assert kafka.describe(name).assignment == skewed
        assert not any(map(rebalanced, daemons))

        set_window(window(opens_in_hours=-1))
        assert_level(kafka)
        assert_no_throttles(kafka, name)
        eventually(lambda: rebalanced(acting))
        acting.wait_in_sync()
        assert {change["result"] for change in rebalanced(acting)} <= {"started", "done"}
        assert rebalanced(other) == []
