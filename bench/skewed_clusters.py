"""Seeded clusters with heavy-tailed sizes and traffic, and their snapshots.

The distributions are assumptions, and not measured on a real cluster.
"""

import itertools
import json
import math
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

RACKS = 3
REPLICATION_FACTOR = 3
REPLICAS_PER_BROKER = 2000
MEAN_DISK_USE = 0.35  # low enough that the most skewed disk still fits its capacity

PARTITION_COUNTS = (1, 1, 2, 3, 4, 6, 6, 8, 12, 12, 16, 32, 64)
CONSUMER_GROUPS = (0, 1, 1, 1, 1, 2, 2, 3, 4, 8)
RETENTION_HOURS = (6, 24, 24, 48, 72, 168, 168, 168, 336, 720)
EMPTY_TOPIC_SHARE = 0.125
MEDIAN_PARTITION_BYTES = 128 << 20
MAX_PARTITION_BYTES = 192 << 30


@dataclass(frozen=True)
class Partition:
    topic: str
    index: int
    replicas: tuple[int, ...]  # the leader is first
    size: int
    produced: int  # bytes a second
    consumed: int  # bytes a second

    @property
    def sent_by_leader(self) -> int:
        return self.consumed + self.produced * (len(self.replicas) - 1)


@dataclass(frozen=True)
class Layout:
    capacities: dict[int, int]  # by broker
    partitions: list[Partition]

    def sum_on_replicas(self, figure: Callable[[Partition], int]) -> dict[int, int]:
        sums = dict.fromkeys(self.capacities, 0)
        for partition in self.partitions:
            for broker in partition.replicas:
                sums[broker] += figure(partition)
        return sums

    def disk_bytes(self) -> dict[int, int]:
        return self.sum_on_replicas(lambda partition: partition.size)

    def bytes_in(self) -> dict[int, int]:
        return self.sum_on_replicas(lambda partition: partition.produced)

    def bytes_out(self) -> dict[int, int]:
        sums = dict.fromkeys(self.capacities, 0)
        for partition in self.partitions:
            sums[partition.replicas[0]] += partition.sent_by_leader
        return sums


def rack_of(broker: int) -> int:
    return broker % RACKS


def by_rack(brokers: Sequence[int]) -> list[list[int]]:
    return [[broker for broker in brokers if rack_of(broker) == rack] for rack in range(RACKS)]


def skewed(brokers: int, seed: int) -> Layout:
    """Replica counts are even, but half of the topics that hold data use half of the brokers."""
    generator = random.Random(seed)
    ids = range(brokers)
    oldest = ids[: max(brokers // 2, RACKS)]
    topics = list(_topics(generator, brokers))
    # The smallest topics come last, and go to the brokers that have the fewest replicas.
    topics.sort(key=lambda topic: -max(partition.size for partition in topic))
    placer = _Placer(generator)
    partitions = []
    for rank, topic in enumerate(topics):
        if rank >= len(topics) // 2:
            partitions += placer.on_fewest(topic, ids)
        else:
            partitions += placer.round_robin(topic, oldest if generator.random() < 0.5 else ids)
    return _with_capacities(partitions, dict.fromkeys(ids, 1))


def two_brokers_added(brokers: int, seed: int) -> Layout:
    return _with_capacities(_spread_evenly(brokers, seed), dict.fromkeys(range(brokers + 2), 1))


def unequal_disks(brokers: int, seed: int) -> Layout:
    """The newer half of the brokers have disks of twice the size, and no more data."""
    weights = {broker: 1 if broker < brokers // 2 else 2 for broker in range(brokers)}
    return _with_capacities(_spread_evenly(brokers, seed), weights)


def write_snapshot(layout: Layout, path: Path) -> None:
    topics: defaultdict[str, list[Partition]] = defaultdict(list)
    for partition in layout.partitions:
        topics[partition.topic].append(partition)

    def by_topic(describe: Callable[[Partition], object]) -> dict[str, Any]:
        return {name: list(map(describe, partitions)) for name, partitions in topics.items()}

    state = {
        "cluster_id": "benchmark",
        "brokers": [[broker, {"rack": f"rack-{rack_of(broker)}"}] for broker in layout.capacities],
        "topics": {
            name: {"identity": {"id": name}, "assignment": assignment, "config": {}}
            for name, assignment in by_topic(lambda p: p.replicas).items()
        },
        "health": by_topic(lambda p: {"leader": p.replicas[0], "in_sync": p.replicas}),
        "sizes": by_topic(lambda p: [[broker, p.size] for broker in p.replicas]),
        "traffic": by_topic(lambda p: [p.index, {"in": p.produced, "out": p.consumed}]),
        "disks": [[broker, {"bytes": used}] for broker, used in layout.disk_bytes().items()],
        "capacities": list(layout.capacities.items()),
    }
    now_ms = round(1000 * time.time())
    snapshot = {"kind": "snapshot", "version": 1, "taken": now_ms, "state": state}
    path.write_text(json.dumps(snapshot, separators=(",", ":")))


def _topics(generator: random.Random, brokers: int) -> Iterator[list[Partition]]:
    """Their partitions have no replicas yet."""
    remaining = math.ceil(brokers * REPLICAS_PER_BROKER / REPLICATION_FACTOR)
    for number in itertools.count():
        if remaining == 0:
            return
        count = min(generator.choice(PARTITION_COUNTS), remaining)
        remaining -= count
        is_empty = generator.random() < EMPTY_TOPIC_SHARE
        median = 0 if is_empty else MEDIAN_PARTITION_BYTES * generator.lognormvariate(0, 2.25)
        has_hot_keys = generator.random() < 0.1
        seconds = 3600 * generator.choice(RETENTION_HOURS)
        groups = generator.choice(CONSUMER_GROUPS)
        partitions = []
        for index in range(count):
            variation = generator.lognormvariate(0, 1 if has_hot_keys else 0.2)
            size = min(round(median * variation), MAX_PARTITION_BYTES)
            rate = size // seconds
            partitions.append(Partition(f"events-{number}", index, (), size, rate, rate * groups))
        yield partitions


class _Placer:
    """Gives each partition one replica in every rack."""

    def __init__(self, generator: random.Random) -> None:
        self._generator = generator
        self._counts: Counter[int] = Counter()

    def round_robin(self, topic: list[Partition], brokers: Sequence[int]) -> list[Partition]:
        starts = [(rack, self._generator.randrange(len(rack))) for rack in by_rack(brokers)]
        return [
            self._place(
                partition, [rack[(at + partition.index) % len(rack)] for rack, at in starts]
            )
            for partition in topic
        ]

    def on_fewest(self, topic: list[Partition], brokers: Sequence[int]) -> list[Partition]:
        racks = by_rack(brokers)
        return [
            self._place(partition, [min(rack, key=self._counts.__getitem__) for rack in racks])
            for partition in topic
        ]

    def _place(self, partition: Partition, replicas: list[int]) -> Partition:
        self._generator.shuffle(replicas)
        self._counts.update(replicas)
        return replace(partition, replicas=tuple(replicas))


def _spread_evenly(brokers: int, seed: int) -> list[Partition]:
    generator = random.Random(seed)
    placer = _Placer(generator)
    return [
        partition
        for topic in _topics(generator, brokers)
        for partition in placer.round_robin(topic, range(brokers))
    ]


def _with_capacities(partitions: list[Partition], weights: dict[int, int]) -> Layout:
    used = REPLICATION_FACTOR * sum(partition.size for partition in partitions)
    unit = round(used / MEAN_DISK_USE / sum(weights.values()))
    return Layout({broker: weight * unit for broker, weight in weights.items()}, partitions)
