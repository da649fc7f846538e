"""A ZooKeeper that holds 10,000 topics of 12 partitions, and manifests that match them."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from harness.cluster import Cluster
from harness.ports import dead_port
from harness.znodes import PlantedCluster, topic_node

NAMES = [f"team-{number % 100}.events-{number}" for number in range(10_000)]
PARTITIONS = 12

MANIFEST_ENTRY = """\
  - name: {name}
    partitions: {partitions}
    replicationFactor: 3
    config:
      retention.ms: 7d
      min.insync.replicas: 2
"""
STORED_CONFIG = {"retention.ms": "604800000", "min.insync.replicas": "2"}


@contextmanager
def planted_cluster(scratch: Path) -> Iterator[PlantedCluster]:
    """Also writes the manifests: all.yaml, and the folder each/ with a file per topic."""
    _write_manifests(scratch)
    assignment = [[1 + (first + next_) % 3 for next_ in range(3)] for first in range(PARTITIONS)]
    idle: dict[str, object] = {"version": 3, "adding_replicas": {}, "removing_replicas": {}}
    nodes = {
        name: topic_node(assignment, topic_id=f"{number:021}A", **idle)
        for number, name in enumerate(NAMES)
    }
    with (
        Cluster("zookeeper", scratch / "cluster", brokers=0) as cluster,
        dead_port() as broker_port,
        closing(PlantedCluster(cluster.zookeeper, broker_port)) as tree,
    ):
        tree.put_topics(nodes, STORED_CONFIG)
        yield tree


def _write_manifests(folder: Path) -> None:
    entries = {name: MANIFEST_ENTRY.format(name=name, partitions=PARTITIONS) for name in NAMES}
    (folder / "all.yaml").write_text("topics:\n" + "".join(entries.values()))
    (folder / "each").mkdir()
    for name, entry in entries.items():
        (folder / f"each/{name}.yaml").write_text("topics:\n" + entry)
