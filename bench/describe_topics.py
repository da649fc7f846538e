"""`topics --describe` against Kafka's own tool, with the same flags."""

from collections.abc import Iterator
from pathlib import Path

from bench.large_cluster import NAMES
from bench.measure import Command, Figure, compare
from harness.cluster import Cluster
from harness.topickeeper import BINARY, Topickeeper, topic

TOPICS = 2000


def run(scratch: Path) -> Iterator[Figure]:
    with Cluster("kraft", scratch / "cluster") as cluster:
        keeper = Topickeeper(scratch, cluster.flags)
        keeper.declare(*(topic(name, config={"retention.ms": "7d"}) for name in NAMES[:TOPICS]))
        keeper.apply("--timeout", "2m").expect(0)
        java = ["java", "-Xmx256m", "-cp", cluster.script("classpath", "kraft").strip()]
        flags = [*cluster.flags, "--describe"]
        commands: dict[str, Command] = {
            "kafka-topics --describe": [*java, "org.apache.kafka.tools.TopicCommand", *flags],
            f"topics --describe of {TOPICS:,} topics": [BINARY, "topics", *flags],
        }
        costs = compare(commands, scratch)

    yield from (Figure(label, cost.seconds, "s") for label, cost in costs.items())
    theirs, ours = costs.values()
    yield Figure("ours / Kafka's", 100 * ours.seconds / theirs.seconds, "%", at_most=5)
