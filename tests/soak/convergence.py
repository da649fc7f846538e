"""Compares the cluster with the manifests, through Kafka's own tools."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from harness.cluster import Cluster
from harness.kafka import Kafka
from harness.moves import broker_throttles
from harness.znodes import Znodes
from soak.commits import DeclaredTopic

ENTRIES_OF_MOVES = ("moves/", "throttles/", "heartbeats/")


def differences(
    cluster: Cluster, kafka: Kafka, declared: Sequence[DeclaredTopic], orphans: set[str]
) -> Iterator[str]:
    live = {name for name in kafka.topics() if not name.startswith("_")}
    for name in sorted(live - {each.name for each in declared} - orphans):
        yield f"{name} was not pruned"
    for each in declared:
        yield from _topic_differences(kafka, each)
    if throttles := broker_throttles(kafka, cluster.brokers):
        yield f"brokers are throttled: {throttles}"
    moves = kafka.tool("reassign-partitions", "--list")
    if "No partition reassignments found" not in moves:
        yield moves
    for entry in sorted(_store_entries(cluster, kafka)):
        if entry.startswith(ENTRIES_OF_MOVES):
            yield f"the store entry {entry} is left"


def _store_entries(cluster: Cluster, kafka: Kafka) -> set[str]:
    if cluster.backend != "zookeeper":
        return kafka.live_keys("_topickeeper")
    with closing(Znodes(f"{cluster.zookeeper}/topickeeper")) as znodes:
        return {
            group + item
            for group in ENTRIES_OF_MOVES
            if znodes.exists(f"/{group}")
            for item in znodes.children(f"/{group}")
        }


def _topic_differences(kafka: Kafka, declared: DeclaredTopic) -> Iterator[str]:
    live = kafka.find(declared.name)
    if live is None:
        yield f"{declared.name} is missing"
        return
    factors = [len(replicas) for replicas in live.assignment]
    misplaced = declared.assignment not in (None, live.assignment)
    if misplaced or factors != [declared.factor] * declared.partitions:
        yield f"{declared.entry} is on {live.assignment}"
    if not live.in_sync:
        yield f"{declared.name} has replicas out of sync"
    # A topic's throttles are overrides too.
    if (overrides := kafka.overrides(declared.name)) != declared.config:
        yield f"{declared.entry} has the overrides {overrides}"
