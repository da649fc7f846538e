"""`plan` and `apply` over ZooKeeper, against the bare C client and at ten times the size."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from bench.large_cluster import (
    NAMES,
    empty_cluster,
    plant_topics,
    remove_topics,
    topic_names,
    write_manifest,
    write_manifest_per_topic,
)
from bench.measure import PLAN, Command, Cost, Figure, compare
from harness import ROOT
from harness.topickeeper import BINARY
from harness.znodes import PlantedCluster

SMALL, LARGE = 10_000, 100_000


def plan(scratch: Path) -> Iterator[Figure]:
    with empty_cluster(scratch) as tree:
        bare: dict[str, Command] = {"bare read": [ROOT / "build/bench/bare_read", tree.address]}
        costs = compare(bare | _plans(tree, scratch, NAMES), scratch)

    baseline = costs.pop("bare read").seconds
    yield Figure(f"bare read of {2 * len(NAMES):,} znodes", baseline, "s")
    for label, cost in costs.items():
        yield Figure(label, cost.seconds, "s")
        yield Figure(f"{label} / bare read", cost.seconds / baseline, "x", at_most=0.5)
        yield Figure(f"{label}: peak memory", cost.peak_mib, "MiB", at_most=200)


def apply(scratch: Path) -> Iterator[Figure]:
    with empty_cluster(scratch) as tree:
        commands: dict[str, Command] = {
            "bare write": [ROOT / "build/bench/bare_write", tree.address, str(len(NAMES))],
            "apply --no-wait": _apply(tree, scratch, NAMES),
        }
        bare, ours = compare(
            commands, scratch, after=lambda _: remove_topics(tree, len(NAMES))
        ).values()

    yield Figure(f"bare write of {2 * len(NAMES):,} znodes", bare.seconds, "s")
    yield Figure("apply --no-wait", ours.seconds, "s")
    yield Figure("apply --no-wait / bare write", ours.seconds / bare.seconds, "x", at_most=3.5)


def scale(scratch: Path) -> Iterator[Figure]:
    with ExitStack() as running:
        folders = {size: scratch / str(size) for size in (SMALL, LARGE)}
        trees = {size: running.enter_context(empty_cluster(at)) for size, at in folders.items()}
        applies = {size: _apply(trees[size], folders[size], topic_names(size)) for size in trees}
        costs = compare(applies, scratch, 3, after=lambda size: remove_topics(trees[size], size))
        yield from _growth("apply --no-wait", costs)

        plans = {size: _plans(trees[size], folders[size], topic_names(size)) for size in trees}
        for label in plans[SMALL]:
            both = {size: plans[size][label] for size in plans}
            yield from _growth(label, compare(both, scratch, 5))


def _plans(tree: PlantedCluster, folder: Path, names: list[str]) -> dict[str, Command]:
    """Plants the topics, so that the plans find no change."""
    plant_topics(tree, names)
    command: Command = [*PLAN, "--zookeeper", tree.address]
    return {
        "plan, one file": [*command, write_manifest(folder / "all.yaml", names)],
        "plan, a file per topic": [*command, write_manifest_per_topic(folder / "each", names)],
    }


def _apply(tree: PlantedCluster, folder: Path, names: list[str]) -> Command:
    manifest = write_manifest(folder / "all.yaml", names)
    return [BINARY, "apply", "--yes", "--no-wait", "--zookeeper", tree.address, manifest]


def _growth(label: str, costs: dict[int, Cost]) -> Iterator[Figure]:
    small, large = costs[SMALL], costs[LARGE]
    yield Figure(f"{label}, {LARGE:,} topics", large.seconds, "s")
    yield Figure(f"  time, against {SMALL:,}", large.seconds / small.seconds, "x", at_most=12)
    yield Figure("  peak memory", large.peak_mib, "MiB")
    yield Figure(f"  memory, against {SMALL:,}", large.peak_mib / small.peak_mib, "x", at_most=12)
