"""Kills each owner's daemon, a broker, and ZooKeeper or the KRaft controller, one at a time."""

import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import ExitStack

from harness.cluster import Cluster
from harness.daemon import Daemon
from harness.kafka import Kafka
from soak.moves import MoveMonitor

PAUSE_SECONDS = 3
MOVE_WAIT_SECONDS = 30
RECOVERY_SECONDS = 300
# The range includes outages longer than the six-second session timeout.
OUTAGE_SECONDS = (1, 9)


class RestartingDaemon(ExitStack):
    """Keeps a daemon running inside a `with` block, and restarts it after each crash."""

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
        self,
        cluster: Cluster,
        kafka: Kafka,
        daemons: Mapping[str, RestartingDaemon],
        moves: MoveMonitor,
        seed: int,
    ) -> None:
        self._cluster = cluster
        self._kafka = kafka
        self._moves = moves
        self._random = random.Random(seed)
        metadata = "zookeeper" if cluster.backend == "zookeeper" else "controller"
        self._crashes: dict[str, Callable[[], None]] = {
            **{f"daemon of {owner}": daemon.crash for owner, daemon in daemons.items()},
            "broker": lambda: self._crash_node(self._random.choice(cluster.brokers)),
            metadata: lambda: self._crash_node(metadata),
        }
        self.kills = Counter(dict.fromkeys(self._crashes, 0))
        self.kills_in_mid_move: Counter[str] = Counter()

    def inject_for(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while True:
            for target in self._random.sample(list(self._crashes), len(self._crashes)):
                if time.monotonic() > deadline:
                    return
                self._inject(target)

    def _inject(self, target: str) -> None:
        moving = self._await_a_move()
        print(time.strftime("%T"), "killing", target, file=sys.stderr)
        self._crashes[target]()
        self.kills[target] += 1
        self.kills_in_mid_move[target] += moving
        self._await_recovery()

    def _await_a_move(self) -> bool:
        """Pause, then wait a limited time for a move to interrupt. Return whether one runs."""
        pause_ends = time.monotonic() + PAUSE_SECONDS
        while True:
            moving = self._moves.poll()
            waited = time.monotonic() - pause_ends
            if waited > (0 if moving else MOVE_WAIT_SECONDS):
                return moving
            time.sleep(1)

    def _crash_node(self, node: int | str) -> None:
        with self._cluster.stopped(node, crash=True):
            time.sleep(self._random.uniform(*OUTAGE_SECONDS))

    def _await_recovery(self) -> None:
        deadline = time.monotonic() + RECOVERY_SECONDS
        while lagging := self._lagging_partitions():
            assert time.monotonic() < deadline, f"still out of sync: {lagging}"
            self._moves.poll()
            time.sleep(1)

    def _lagging_partitions(self) -> list[str]:
        """Replicas that a move is still filling do not count."""
        return [
            f"{topic}-{number}: {partition}"
            for topic in self._moves.topics
            for number, partition in enumerate(self._kafka.describe(topic).partitions)
            if set(partition.replicas) - set(partition.adding) - set(partition.isr)
        ]
