"""A plan that finds nothing to do, against a bare pipelined read of the same znodes."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bench.measure import Command, Figure, compare
from harness import ROOT
from harness.cluster import Cluster
from harness.ports import dead_port
from harness.topickeeper import BINARY
from harness.znodes import PlantedCluster, config_node, encode, topic_node

NAMES = [f"team-{number % 100}.events-{number}" for number in range(10_000)]
PARTITIONS = 12
TOPICS_PER_WRITE = 500

MANIFEST_ENTRY = """\
  - name: {name}
    partitions: {partitions}
    replicationFactor: 3
    config:
      retention.ms: 7d
      min.insync.replicas: 2
"""
STORED_CONFIG = {"retention.ms": "604800000", "min.insync.replicas": "2"}

BASELINE = "bare read"


def run(scratch: Path) -> Iterator[Figure]:
    _write_manifests(scratch)
    with (
        Cluster("zookeeper", scratch / "cluster", brokers=0) as cluster,
        dead_port() as broker_port,
        closing(PlantedCluster(cluster.zookeeper, broker_port)) as tree,
    ):
        _plant_topics(tree)
        # With --detailed-exitcode, a plan that finds changes fails the benchmark.
        plan: Command = [BINARY, "plan", "--detailed-exitcode", *cluster.flags]
        commands: dict[str, Command] = {
            BASELINE: [ROOT / "build/bench/bare_read", cluster.zookeeper],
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


def _write_manifests(folder: Path) -> None:
    entries = {name: MANIFEST_ENTRY.format(name=name, partitions=PARTITIONS) for name in NAMES}
    (folder / "all.yaml").write_text("topics:\n" + "".join(entries.values()))
    (folder / "each").mkdir()
    for name, entry in entries.items():
        (folder / f"each/{name}.yaml").write_text("topics:\n" + entry)


def _plant_topics(tree: PlantedCluster) -> None:
    assignment = [[1 + (first + next_) % 3 for next_ in range(3)] for first in range(PARTITIONS)]
    idle: dict[str, object] = {"version": 3, "adding_replicas": {}, "removing_replicas": {}}
    for start in range(0, len(NAMES), TOPICS_PER_WRITE):
        batch = tree.client.transaction()
        for number, name in enumerate(NAMES[start : start + TOPICS_PER_WRITE], start):
            node = topic_node(assignment, topic_id=f"{number:021}A", **idle)
            batch.create(f"/brokers/topics/{name}", encode(node))
            batch.create(f"/config/topics/{name}", encode(config_node(STORED_CONFIG)))
        batch.commit()
