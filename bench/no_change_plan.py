"""A plan that finds nothing to do, against other ways to read the same topics."""

import os
from collections.abc import Iterator
from pathlib import Path

from bench.large_cluster import NAMES, planted_cluster
from bench.measure import Command, Figure, compare
from harness import ROOT
from harness.cluster import Cluster
from harness.topickeeper import BINARY, Topickeeper, topic

BASELINE = "bare read"
WARM_UP_PLANS = 80
QUIET = "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"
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


def over_admin_api(scratch: Path) -> Iterator[Figure]:
    # Most of the time is the brokers', so they are compiled and warmed up as in production.
    os.environ["TOPICKEEPER_CLUSTER_JIT"] = "4"
    with Cluster("kraft", scratch / "cluster") as cluster:
        keeper = Topickeeper(scratch, cluster.flags)
        keeper.declare(*(topic(name, config={"retention.ms": "7d"}) for name in NAMES[:2000]))
        keeper.apply("--timeout", "2m").expect(0)
        for _ in range(WARM_UP_PLANS):
            keeper.assert_nothing_to_do()
        classpath = cluster.script("classpath", "kraft").strip()
        describe = ["org.apache.kafka.tools.TopicCommand", *cluster.flags, "--describe"]
        commands: dict[str, Command] = {
            "kafka-topics --describe": ["java", "-Xmx256m", QUIET, "-cp", classpath, *describe],
            "plan of 2,000 topics": [*PLAN, *cluster.flags, "topics"],
        }
        costs = compare(commands, scratch)

    yield from (Figure(label, cost.seconds, "s") for label, cost in costs.items())
    theirs, ours = costs.values()
    yield Figure("plan / kafka-topics --describe", ours.seconds / theirs.seconds, "x", at_most=0.1)
