"""A seeded stream of commits to the repository that one owner's daemon follows."""

import random
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

from harness.daemon import Repository
from harness.topickeeper import Json, Topickeeper, topic

BUSY_TOPICS = 3
FIRST_PARTITIONS = 2
MAX_PARTITIONS = 4
MAX_FACTOR = 3
MAX_EMPTY_TOPICS = 8
SECONDS_BETWEEN_COMMITS = 3

# No value of these makes Kafka discard or reject a record.
SAFE_CONFIGS = ("segment.ms", "flush.ms", "max.message.bytes")


@dataclass
class DeclaredTopic:
    name: str
    partitions: int = FIRST_PARTITIONS
    factor: int = 2
    # With two copies of each acknowledged record, one broker may crash.
    config: dict[str, str] = field(default_factory=lambda: {"min.insync.replicas": "2"})
    assignment: list[list[int]] | None = None

    @property
    def entry(self) -> Json:
        if self.assignment:
            return topic(self.name, None, None, self.config, replicaAssignment=self.assignment)
        return topic(self.name, self.partitions, self.factor, self.config)


class Commits:
    """Busy topics receive records and are never deleted. Empty ones are created and pruned."""

    def __init__(self, keeper: Topickeeper, owner: str, brokers: Sequence[int], seed: int) -> None:
        self._owner = owner
        self._keeper = keeper
        self._brokers = brokers
        self._random = random.Random(f"{seed} {owner}")
        self.busy_topics = [f"{owner}.busy-{number}" for number in range(BUSY_TOPICS)]
        self._busy = [DeclaredTopic(name) for name in self.busy_topics]
        self._empty: list[DeclaredTopic] = []
        self.counts: Counter[str] = Counter()
        self.repository = Repository(keeper)
        self._commit("Declare the busy topics")

    @property
    def declared(self) -> list[DeclaredTopic]:
        return self._busy + self._empty

    @contextmanager
    def committing(self) -> Iterator[None]:
        """Keep committing inside a `with` block."""
        stopping = threading.Event()

        def keep_committing() -> None:
            while not stopping.wait(SECONDS_BETWEEN_COMMITS):
                self._commit_a_change()

        with ThreadPoolExecutor() as pool:
            future = pool.submit(keep_committing)
            try:
                yield
            finally:
                stopping.set()
            future.result()

    def _commit_a_change(self) -> None:
        changes = {
            "create": self._create,
            "grow": self._grow,
            "configure": self._configure,
            "replicate": self._raise_factor,
            "move": self._move,
            "prune": self._prune,
        }
        changed = None
        while not changed:
            [kind] = self._random.choices(list(changes), weights=[2, 1, 2, 1, 3, 1])
            changed = changes[kind]()
        self._commit(f"{kind} {changed.name}")
        self.counts[kind] += 1

    def _commit(self, subject: str) -> None:
        self._keeper.declare(*(each.entry for each in self.declared))
        self.head = self.repository.commit(subject)

    # Each change returns its topic, or None if it applies to no topic.

    def _create(self) -> DeclaredTopic | None:
        if len(self._empty) == MAX_EMPTY_TOPICS:
            return None
        self._empty.append(DeclaredTopic(f"{self._owner}.empty-{self.counts['create']}"))
        return self._empty[-1]

    def _grow(self) -> DeclaredTopic | None:
        if chosen := self._pick([t for t in self.declared if t.partitions < MAX_PARTITIONS]):
            chosen.partitions += 1
            if chosen.assignment:
                chosen.assignment.append(self._replicas(chosen))
        return chosen

    def _configure(self) -> DeclaredTopic:
        chosen = self._random.choice(self.declared)
        key = self._random.choice(SAFE_CONFIGS)
        if key in chosen.config and self._random.random() < 0.5:
            del chosen.config[key]
        else:
            chosen.config[key] = str(self._random.randrange(2_000_000, 9_000_000))
        return chosen

    def _raise_factor(self) -> DeclaredTopic | None:
        busy, empty = ([t for t in ts if t.factor < MAX_FACTOR] for ts in (self._busy, self._empty))
        if chosen := self._pick(busy or empty):
            chosen.factor += 1
            chosen.assignment = None
        return chosen

    def _move(self) -> DeclaredTopic:
        chosen = self._random.choice(self._busy)
        chosen.assignment = [self._replicas(chosen) for _ in range(chosen.partitions)]
        return chosen

    def _prune(self) -> DeclaredTopic | None:
        if chosen := self._pick(self._empty):
            self._empty.remove(chosen)
        return chosen

    def _pick(self, candidates: Sequence[DeclaredTopic]) -> DeclaredTopic | None:
        return self._random.choice(candidates) if candidates else None

    def _replicas(self, declared: DeclaredTopic) -> list[int]:
        return self._random.sample(self._brokers, declared.factor)
