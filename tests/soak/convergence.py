"""Compares the cluster with the manifests, through Kafka's own tools."""

from collections.abc import Iterator, Sequence

from harness.kafka import Kafka
from harness.moves import broker_throttles
from soak.commits import DeclaredTopic


def differences(
    kafka: Kafka, brokers: Sequence[int], declared: Sequence[DeclaredTopic]
) -> Iterator[str]:
    live = {name for name in kafka.topics() if not name.startswith("_")}
    for name in sorted(live - {each.name for each in declared}):
        yield f"{name} was not pruned"
    for each in declared:
        yield from _topic_differences(kafka, each)
    if throttles := broker_throttles(kafka, brokers):
        yield f"brokers are throttled: {throttles}"
    moves = kafka.tool("reassign-partitions", "--list")
    if "No partition reassignments found" not in moves:
        yield moves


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
