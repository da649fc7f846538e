"""Helpers that make reassignments slow enough to observe, and that inspect throttles."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from harness.kafka import Kafka
from harness.waiting import eventually

SLOW = ("--throttle", "20KiB")
FAST = ("--throttle", "50MiB")


def fill(kafka: Kafka, topic: str, partitions: int = 1) -> None:
    """Write more data than a follower can fetch before a throttle takes effect."""
    for partition in range(partitions):
        kafka.produce(topic, ["x" * 100_000] * 25, partition)


def is_moving(kafka: Kafka, topic: str) -> bool:
    return f"{topic}-" in kafka.tool("reassign-partitions", "--list")


def broker_throttles(kafka: Kafka, brokers: Sequence[int] = (1, 2, 3)) -> dict[int, list[str]]:
    """For example {1: ["leader=7"]}."""
    found = {}
    for broker in brokers:
        printed = kafka.tool("configs", "--describe", "--broker", str(broker))
        rates = re.findall(r"(\w+)\.replication\.throttled\.rate=(\d+)", printed)
        if rates:
            found[broker] = sorted({f"{side}={rate}" for side, rate in rates})
    return found


def assert_no_throttles(kafka: Kafka, topic: str) -> None:
    eventually(lambda: broker_throttles(kafka), lambda seen: not seen)
    eventually(lambda: kafka.overrides(topic), lambda seen: "throttled" not in " ".join(seen))


def _set_throttles(kafka: Kafka, topic: str, brokers: Sequence[int]) -> None:
    """Throttle in advance: a small move can end before the tool's own throttle takes effect."""
    sides = ("leader", "follower")
    replicas = ",".join(f"{side}.replication.throttled.replicas=*" for side in sides)
    rates = ",".join(f"{side}.replication.throttled.rate=1000" for side in sides)
    kafka.tool("configs", "--alter", "--topic", topic, "--add-config", replicas)
    for broker in brokers:
        kafka.tool("configs", "--alter", "--broker", str(broker), "--add-config", rates)
    # A broker applies changes in order, so once it shows its rate it has the topic's throttle too.
    eventually(lambda: len(broker_throttles(kafka, brokers)) == len(brokers))


@contextmanager
def external_move(kafka: Kafka, topic: str, assignment: list[list[int]]) -> Iterator[None]:
    """Start a move with Kafka's own tool, and keep it running inside a `with` block."""
    _set_throttles(kafka, topic, sorted({*kafka.describe(topic).assignment[0], *assignment[0]}))
    kafka.reassign(topic, assignment, "--execute", "--throttle", "1000")
    try:
        eventually(lambda: len(kafka.describe(topic).assignment[0]) > len(assignment[0]))
        yield
    finally:
        kafka.reassign(topic, assignment, "--cancel")
        assert_no_throttles(kafka, topic)
