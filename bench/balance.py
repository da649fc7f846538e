"""How level a rebalance leaves the disks and the traffic, and what it costs. It needs no Kafka.

Only the moves are taken from the plan. Every other figure is computed here.
TOPICKEEPER_BENCH_BROKERS and TOPICKEEPER_BENCH_SEED choose other layouts.
"""

import json
import math
import os
import statistics
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench import skewed_clusters
from bench.measure import Cost, Figure, run_once
from bench.skewed_clusters import RACKS, Layout, Partition, by_rack, rack_of, write_snapshot
from harness.topickeeper import BINARY

CASES = {
    "skewed": skewed_clusters.skewed,
    "two brokers added": skewed_clusters.two_brokers_added,
    "unequal disks": skewed_clusters.unequal_disks,
}
TOLERANCE_PERCENT = 2
MAX_COPY_RATIO = {"disk": 1.05, "load": 1.25}


def run(scratch: Path) -> Iterator[Figure]:
    brokers = int(os.environ.get("TOPICKEEPER_BENCH_BROKERS", 100))
    seed = int(os.environ.get("TOPICKEEPER_BENCH_SEED", 1))
    if brokers < RACKS:
        raise ValueError(f"TOPICKEEPER_BENCH_BROKERS must be at least {RACKS}")
    for case, generate in CASES.items():
        before = generate(brokers, seed)
        yield Figure(f"{case}, seed {seed}: brokers", len(before.capacities), "")
        yield Figure("  fullest disk above its target", _percent_above_target(before), "%")
        yield Figure("  most bytes in against the mean", _peak(before.bytes_in()), "x")
        yield Figure("  most bytes out against the mean", _peak(before.bytes_out()), "x")
        for objective in MAX_COPY_RATIO:
            yield from _score(case, before, objective, scratch)


def _score(case: str, before: Layout, objective: str, scratch: Path) -> Iterator[Figure]:
    after, cost = _rebalance(before, objective, scratch)
    copied = sum(partition.size for partition in _copies(before, after))
    yield Figure(f"{case}, by {objective}: copied", copied / 2**40, "TiB")
    yield Figure(
        "  against the least for that balance",
        copied / max(_least_bytes_to_copy(before, after), 1),
        "x",
        at_most=MAX_COPY_RATIO[objective],
    )
    yield Figure(
        "  fullest disk above its target", _percent_above_target(after), "%", TOLERANCE_PERCENT
    )
    if objective == "load":
        hottest_in = max(partition.produced for partition in after.partitions)
        hottest_out = max(partition.sent_by_leader for partition in after.partitions)
        yield _traffic_figure("in", after.bytes_in(), hottest_in, 1.15)
        yield _traffic_figure("out", after.bytes_out(), hottest_out, 1.3)
    yield Figure("  partitions on fewer racks", _count_on_fewer_racks(before, after), "", at_most=0)
    yield Figure("  CPU time of plan", cost.cpu_seconds, "s", at_most=3)
    yield Figure("  peak memory of plan", cost.peak_mib, "MiB", at_most=300)
    again, _ = _rebalance(after, objective, scratch)
    yield Figure("  copied by a second run", len(_copies(after, again)), "repl", at_most=0)


def _rebalance(layout: Layout, objective: str, scratch: Path) -> tuple[Layout, Cost]:
    """Return the layout after the plan's moves, and the cost of planning them."""
    snapshot, output = scratch / "snapshot.json", scratch / "plan.json"
    write_snapshot(layout, snapshot)
    goal = ["--rebalance-by", objective, "--tolerance", f"{TOLERANCE_PERCENT}%"]
    cost = run_once(
        [BINARY, "plan", "--snapshot", snapshot, *goal, "--output", "json"], scratch, output
    )
    partitions = {(partition.topic, partition.index): partition for partition in layout.partitions}
    for action in json.loads(output.read_text())["actions"]:
        for move in action.get("moves", []):
            key = action["topic"], move["partition"]
            current, target = partitions[key].replicas, tuple(move["to"])
            is_valid = len(target) == len(layout.capacities.keys() & target) == len(current)
            if tuple(move["from"]) != current or not is_valid:
                raise RuntimeError(f"{key} is on {current}, and the plan has the move {move}")
            partitions[key] = replace(partitions[key], replicas=target)
    return replace(layout, partitions=list(partitions.values())), cost


def _copies(before: Layout, after: Layout) -> list[Partition]:
    """A partition is listed once for each of its new replicas."""
    return [
        new
        for old, new in zip(before.partitions, after.partitions, strict=True)
        for broker in new.replicas
        if broker not in old.replicas
    ]


def _count_on_fewer_racks(before: Layout, after: Layout) -> int:
    return sum(
        len(set(map(rack_of, new.replicas))) < len(set(map(rack_of, old.replicas)))
        for old, new in zip(before.partitions, after.partitions, strict=True)
    )


def _disk_targets(layout: Layout) -> dict[int, float]:
    """Each rack holds one replica of everything, and its brokers share that by capacity."""
    rack_bytes = sum(partition.size for partition in layout.partitions)
    targets: dict[int, float] = {}
    for rack in by_rack(list(layout.capacities)):
        use = rack_bytes / sum(layout.capacities[broker] for broker in rack)
        targets |= {broker: use * layout.capacities[broker] for broker in rack}
    return targets


def _disk_ratios(layout: Layout) -> list[float]:
    targets = _disk_targets(layout)
    return [used / targets[broker] for broker, used in layout.disk_bytes().items()]


def _percent_above_target(layout: Layout) -> float:
    # Rounded, since the planner counts in whole bytes and may end exactly on the tolerance.
    return round(100 * (max(_disk_ratios(layout)) - 1), 6)


def _least_bytes_to_copy(before: Layout, after: Layout) -> float:
    """A lower bound for any plan that keeps the disks within the range that `after` has.

    It lets partitions be split. In a rack, each copied byte leaves one broker and reaches one, so
    the bound is the larger of what must leave and what must arrive.
    """
    ratios = _disk_ratios(after)
    lowest, highest = min(ratios), max(ratios)
    targets, used = _disk_targets(before), before.disk_bytes()
    least = 0.0
    for rack in by_rack(list(before.capacities)):
        must_leave = sum(max(used[broker] - highest * targets[broker], 0) for broker in rack)
        must_arrive = sum(max(lowest * targets[broker] - used[broker], 0) for broker in rack)
        least += max(must_leave, must_arrive)
    return least


def _peak(rates: dict[int, int]) -> float:
    return max(rates.values()) / statistics.fmean(rates.values())


def _traffic_figure(direction: str, rates: dict[int, int], hottest: int, target: float) -> Figure:
    """The broker that has the hottest partition carries at least that, whatever the plan."""
    forced = hottest / statistics.fmean(rates.values())
    label = f"  most bytes {direction} against the mean"
    return Figure(label, _peak(rates), "x", at_most=max(target, math.ceil(100 * forced) / 100))
