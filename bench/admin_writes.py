"""`apply` over the Admin API on real brokers, against the bare requests and the brokers' delay."""

import itertools
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bench.measure import Figure, run_once
from harness.bare_admin import BareAdmin
from harness.cluster import Cluster
from harness.topickeeper import BINARY, Topickeeper, topic

TOPICS, PARTITIONS, REPLICAS = 100, 1, 3
CREATE_ROUNDS, CONFIG_ROUNDS, WARM_UP_CHANGES = 5, 11, 5
KEY = "segment.ms"
POLL_SECONDS = 0.005
RELEASES = {"zookeeper": "3.9", "kraft": "4.4"}

# The seconds until the write is answered, and until every broker shows it.
BareTimes = tuple[float, float]


class Writes:
    """Makes the same writes with `apply` and with bare requests, on topics of their own."""

    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self.cluster = cluster
        self.keeper = Topickeeper(folder)
        self.numbers = itertools.count(1)
        self.ours: list[str] = []
        self.bare: list[str] = []

    def apply_create(self) -> float:
        self.ours = self._new_names()
        seconds = self._apply({})
        self._await_logs()
        return seconds

    def apply_config(self) -> float:
        return self._apply({KEY: self._new_value()})

    def bare_create(self) -> BareTimes:
        self.bare = self._new_names()

        def is_shown(admin: BareAdmin) -> bool:
            topics = admin.leaders(self.cluster.brokers, self.bare)
            return all(len(leaders) == PARTITIONS and min(leaders) >= 0 for leaders in topics)

        times = self._time(
            lambda admin: admin.create(admin.controller(), self.bare, PARTITIONS, REPLICAS),
            is_shown,
        )
        self._await_logs()
        return times

    def bare_config(self) -> BareTimes:
        value = self._new_value()
        return self._time(
            lambda admin: admin.set_config(admin.controller(), self.bare, {KEY: value}),
            lambda admin: set(admin.values(self.cluster.brokers, self.bare, KEY)) == {value},
        )

    def _apply(self, config: dict[str, str]) -> float:
        self.keeper.declare(*(topic(name, PARTITIONS, REPLICAS, config) for name in self.ours))
        flags = ("--bootstrap-server", self.cluster.bootstrap, "--yes")
        return run_once([BINARY, "apply", *flags, "topics"], self.keeper.folder).seconds

    def _time(
        self, write: Callable[[BareAdmin], None], is_shown: Callable[[BareAdmin], bool]
    ) -> BareTimes:
        started = time.perf_counter()
        with BareAdmin(self.cluster.bootstrap) as admin:
            write(admin)
            answered = time.perf_counter() - started
            while not is_shown(admin):
                time.sleep(POLL_SECONDS)
        return answered, time.perf_counter() - started

    def _await_logs(self) -> None:
        """Brokers go on opening logs after they list a topic, which would slow the next turn."""
        last = f"after-{next(self.numbers)}"
        with BareAdmin(self.cluster.bootstrap) as admin:
            admin.create(admin.controller(), [last], 1, REPLICAS)
        for broker in self.cluster.brokers:
            while not (self.cluster.folder / f"nodes/{broker}/data/{last}-0").exists():
                time.sleep(0.02)
        time.sleep(0.5)

    def _new_names(self) -> list[str]:
        batch = next(self.numbers)
        return [f"batch-{batch}-topic-{number}" for number in range(TOPICS)]

    def _new_value(self) -> str:
        return str(3_600_000 + next(self.numbers))


def run(scratch: Path) -> Iterator[Figure]:
    for backend, release in RELEASES.items():
        with Cluster(backend, scratch / backend) as cluster:
            writes = Writes(cluster, scratch)
            writes.apply_create()
            writes.bare_create()
            for _ in range(WARM_UP_CHANGES):
                writes.apply_config()
                writes.bare_config()
            turns = [(writes.apply_config(), writes.bare_config()) for _ in range(CONFIG_ROUNDS)]
            yield from _figures(f"{release}, a config on {TOPICS}", turns)
            turns = [(writes.apply_create(), writes.bare_create()) for _ in range(CREATE_ROUNDS)]
            yield from _figures(f"{release}, create {TOPICS}", turns)


def _figures(job: str, turns: Sequence[tuple[float, BareTimes]]) -> Iterator[Figure]:
    ours = statistics.median(seconds for seconds, _ in turns)
    answered = statistics.median(times[0] for _, times in turns)
    shown = statistics.median(times[1] for _, times in turns)
    yield Figure(f"{job}: bare, until answered", 1000 * answered, "ms")
    yield Figure(f"{job}: bare, until all show it", 1000 * shown, "ms")
    yield Figure(f"{job}: apply", 1000 * ours, "ms")
    yield Figure(f"{job}: apply / bare", ours / shown, "x", at_most=1.3)
