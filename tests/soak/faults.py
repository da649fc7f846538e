"""Kills the daemon, a broker and the keeper of the cluster's metadata, one at a time."""

import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack

from harness.cluster import Cluster
from harness.daemon import Daemon
from harness.kafka import Kafka
from soak.commits import BUSY_TOPICS
from soak.moves import MoveWatch

CALM_SECONDS = 3
AIMING_SECONDS = 30
RECOVERY_SECONDS = 300
# The longer outages outlast the six seconds of a session.
OUTAGE_SECONDS = (1, 9)


class RestartingDaemon(ExitStack):
    """One daemon after another, for the length of a `with` block."""

    def __init__(self, start: Callable[[], Daemon]) -> None:
        super().__init__()
        self._start = start
        self.current = self.enter_context(start())

    def crash(self) -> None:
        process = self.current.process
        assert process.poll() is None, f"the daemon ended by itself with {process.returncode}"
        process.kill()
        self.close()
        self.current = self.enter_context(self._start())


class Faults:
    def __init__(
        self, cluster: Cluster, kafka: Kafka, daemon: RestartingDaemon, moves: MoveWatch, seed: int
    ) -> None:
        self._cluster = cluster
        self._kafka = kafka
        self._moves = moves
        self._random = random.Random(seed)
        metadata = "zookeeper" if cluster.backend == "zookeeper" else "controller"
        self._crashes: dict[str, Callable[[], None]] = {
            "daemon": daemon.crash,
            "broker": lambda: self._crash_node(self._random.choice(cluster.brokers)),
            metadata: lambda: self._crash_node(metadata),
        }
        self.kills = Counter(dict.fromkeys(self._crashes, 0))
        self.kills_in_mid_move: Counter[str] = Counter()

    def inflict_for(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while True:
            for victim in self._random.sample(list(self._crashes), len(self._crashes)):
                if time.monotonic() > deadline:
                    return
                self._inflict(victim)

    def _inflict(self, victim: str) -> None:
        moving = self._await_a_move()
        print(time.strftime("%T"), "killing", victim, file=sys.stderr)
        self._crashes[victim]()
        self.kills[victim] += 1
        self.kills_in_mid_move[victim] += moving
        self._await_recovery()

    def _await_a_move(self) -> bool:
        """Leave the daemon in peace for a while, then wait a little for a move to interrupt."""
        calm_ends = time.monotonic() + CALM_SECONDS
        while True:
            moving = self._moves.look()
            waited = time.monotonic() - calm_ends
            if waited > (0 if moving else AIMING_SECONDS):
                return moving
            time.sleep(1)

    def _crash_node(self, node: int | str) -> None:
        with self._cluster.stopped(node, crash=True):
            time.sleep(self._random.uniform(*OUTAGE_SECONDS))

    def _await_recovery(self) -> None:
        deadline = time.monotonic() + RECOVERY_SECONDS
        while lagging := self._lagging_partitions():
            assert time.monotonic() < deadline, f"still out of sync: {lagging}"
            self._moves.look()
            time.sleep(1)

    def _lagging_partitions(self) -> list[str]:
        """Replicas that a move is still filling do not count."""
        return [
            f"{topic}-{number}: {partition}"
            for topic in BUSY_TOPICS
            for number, partition in enumerate(self._kafka.describe(topic).partitions)
            if set(partition.replicas) - set(partition.adding) - set(partition.isr)
        ]
