"""A ZooKeeper that holds 10,000 topics of 12 partitions, and manifests that match them."""

from collections.abc import Iterator, Sequence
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
    replicationFactor: {replicas}
    config:
      retention.ms: 7d
      min.insync.replicas: {in_sync}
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


def write_manifest(
    path: Path, names: Sequence[str], partitions: int = PARTITIONS, replicas: int = 3
) -> None:
    shape = {"partitions": partitions, "replicas": replicas, "in_sync": min(replicas, 2)}
    path.parent.mkdir(exist_ok=True)
    path.write_text("topics:\n" + "".join(MANIFEST_ENTRY.format(name=n, **shape) for n in names))


def _write_manifests(folder: Path) -> None:
    write_manifest(folder / "all.yaml", NAMES)
    for name in NAMES:
        write_manifest(folder / f"each/{name}.yaml", [name])
