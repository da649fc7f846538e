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
        kafka = ["java", "-Xmx256m", QUIET, "-cp", classpath, "org.apache.kafka.tools.TopicCommand"]
        describe = [*cluster.flags, "--describe"]
        one = [*describe, "--topic", NAMES[0]]
        commands: dict[str, Command] = {
            "kafka-topics --describe": [*kafka, *describe],
            "plan": [*PLAN, *cluster.flags, "topics"],
            "topics --describe": [BINARY, "topics", *describe],
            "kafka-topics --describe --topic": [*kafka, *one],
            "topics --describe --topic": [BINARY, "topics", *one],
        }
        seconds = {label: cost.seconds for label, cost in compare(commands, scratch).items()}

    yield from (Figure(label, 1000 * taken, "ms") for label, taken in seconds.items())
    for ours, theirs, most in (
        ("plan", "kafka-topics --describe", 10),
        ("topics --describe", "kafka-topics --describe", 5),
        ("topics --describe --topic", "kafka-topics --describe --topic", 5),
    ):
        yield Figure(f"{ours} / Kafka's", 100 * seconds[ours] / seconds[theirs], "%", at_most=most)
