"""Follows the moves of the busy topics through Kafka's own tools."""

import re
from collections import Counter
from collections.abc import Mapping

from harness.kafka import Kafka

LISTED_MOVE = re.compile(
    r"^(\S+)-(\d+): replicas: ([\d,]+)\. adding: [\d,]+\.(?: removing: ([\d,]+)\.)?", re.MULTILINE
)


class MoveMonitor:
    """`completed` counts by owner. It leaves out the moves that begin and end between two polls."""

    def __init__(self, kafka: Kafka, owners: Mapping[str, str]) -> None:
        """`owners` has the owner of each topic to follow."""
        self._owners = owners
        self.topics = list(owners)
        self._kafka = kafka
        self._targets: dict[tuple[str, int], set[int]] = {}
        self.completed = Counter(dict.fromkeys(owners.values(), 0))

    def poll(self) -> bool:
        """Update `completed`, and return whether a partition is being copied now."""
        listed = self._listed()
        for (topic, partition), target in list(self._targets.items()):
            if listed.get((topic, partition)) == target:
                continue
            known = self._kafka.describe(topic).partitions
            if partition < len(known) and target <= set(known[partition].isr):
                self.completed[self._owners[topic]] += 1
                del self._targets[topic, partition]
        self._targets |= listed
        return bool(listed)

    def _listed(self) -> dict[tuple[str, int], set[int]]:
        printed = self._kafka.try_tool("reassign-partitions", "--list").stdout
        return {
            (topic, int(partition)): _brokers(replicas) - _brokers(removing)
            for topic, partition, replicas, removing in LISTED_MOVE.findall(printed)
            if topic in self._owners
        }


def _brokers(listed: str) -> set[int]:
    return {int(broker) for broker in listed.split(",") if broker}
