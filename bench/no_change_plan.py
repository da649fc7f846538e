"""A plan that finds nothing to do, against other ways to read the same topics."""

from collections.abc import Iterator
from pathlib import Path

from bench.large_cluster import NAMES, planted_cluster
from bench.measure import Command, Figure, compare
from harness import ROOT
from harness.topickeeper import BINARY

BASELINE = "bare read"
# With --detailed-exitcode, a plan that finds changes fails the benchmark.
PLAN: Command = [BINARY, "plan", "--detailed-exitcode"]


def over_zookeeper(scratch: Path) -> Iterator[Figure]:
    with planted_cluster(scratch) as tree:
        plan: Command = [*PLAN, "--zookeeper", tree.address]
        commands: dict[str, Command] = {
            BASELINE: [ROOT / "build/bench/bare_read", tree.address],
            "plan, one file": [*plan, "all.yaml"],
            "plan, a file per topic": [*plan, "each"],
        }
        costs = compare(commands, scratch)

    baseline = costs.pop(BASELINE)
    yield Figure(f"{BASELINE} of {2 * len(NAMES):,} znodes", baseline.seconds, "s")
    for label, cost in costs.items():
        yield Figure(label, cost.seconds, "s")
        yield Figure(f"{label} / {BASELINE}", cost.seconds / baseline.seconds, "x", at_most=2)
        yield Figure(f"{label}: peak memory", cost.peak_mib, "MiB", at_most=200)
