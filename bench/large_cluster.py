"""A ZooKeeper that holds thousands of topics of 12 partitions, and manifests that match them."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from harness.cluster import Cluster
from harness.ports import dead_port
from harness.znodes import PlantedCluster, topic_node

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


def topic_names(count: int) -> list[str]:
    return [f"team-{number % 100}.events-{number}" for number in range(count)]


NAMES = topic_names(10_000)


@contextmanager
def empty_cluster(scratch: Path) -> Iterator[PlantedCluster]:
    """A ZooKeeper of its own, with the znodes of three brokers that do not exist."""
    scratch.mkdir(exist_ok=True)
    with (
        Cluster("zookeeper", scratch / "cluster", brokers=0) as cluster,
        dead_port() as broker_port,
        closing(PlantedCluster(cluster.zookeeper, broker_port)) as tree,
    ):
        yield tree


def plant_topics(tree: PlantedCluster, names: Sequence[str]) -> None:
    assignment = [[1 + (first + next_) % 3 for next_ in range(3)] for first in range(PARTITIONS)]
    idle: dict[str, object] = {"version": 3, "adding_replicas": {}, "removing_replicas": {}}
    nodes = {
        name: topic_node(assignment, topic_id=f"{number:021}A", **idle)
        for number, name in enumerate(names)
    }
    tree.put_topics(nodes, STORED_CONFIG)


def remove_topics(tree: PlantedCluster, expected: int) -> None:
    """Also checks that whatever created them made them all."""
    for parent in ("/brokers/topics", "/config/topics"):
        names = tree.children(parent)
        if len(names) != expected:
            raise RuntimeError(f"{parent} has {len(names)} children, not {expected}")
        for start in range(0, len(names), 2000):
            batch = tree.client.transaction()
            for name in names[start : start + 2000]:
                batch.delete(f"{parent}/{name}")
            batch.commit()


def write_manifest(
    path: Path, names: Sequence[str], partitions: int = PARTITIONS, replicas: int = 3
) -> Path:
    shape = {"partitions": partitions, "replicas": replicas, "in_sync": min(replicas, 2)}
    path.parent.mkdir(exist_ok=True)
    path.write_text("topics:\n" + "".join(MANIFEST_ENTRY.format(name=n, **shape) for n in names))
    return path


def write_manifest_per_topic(folder: Path, names: Sequence[str]) -> Path:
    for name in names:
        write_manifest(folder / f"{name}.yaml", [name])
    return folder
