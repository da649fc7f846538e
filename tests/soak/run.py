"""One soak, from an empty cluster to the count of lost records."""

import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

from harness.cluster import Cluster
from harness.daemon import Daemon, daemon
from harness.kafka import Kafka
from harness.topickeeper import Topickeeper
from soak.commits import BUSY_TOPICS, FIRST_PARTITIONS, Commits
from soak.convergence import differences
from soak.faults import Faults, RestartingDaemon
from soak.moves import MoveMonitor
from soak.outcome import Outcome

# One more than the highest replication factor, so that a replica always has somewhere to go.
BROKERS = 4
BROKER_PROPERTIES = {
    "auto.create.topics.enable": "false",
    # A throttle applies between fetches, so a fetch must be much smaller than a partition.
    "replica.fetch.max.bytes": "65536",
}
DAEMON_FLAGS = ("--settings", "topickeeper.yaml", "--interval", "1s", "--throttle", "100KiB")
CONVERGENCE_SECONDS = 300


def soak(backend: str, seconds: float, seed: int, folder: Path) -> Outcome:
    with ExitStack() as stack:
        cluster = stack.enter_context(
            Cluster(backend, folder / "cluster", BROKERS, BROKER_PROPERTIES)
        )
        kafka = stack.enter_context(closing(Kafka(cluster)))
        keeper = Topickeeper(folder, cluster.flags)
        keeper.settings(owner="soak", prune=True, deleteAfter="1s")
        commits = Commits(keeper, cluster.brokers, seed)
        daemons = stack.enter_context(
            RestartingDaemon(lambda: daemon(keeper, *commits.repository.flags, *DAEMON_FLAGS))
        )
        daemons.current.wait_in_sync(commits.head)
        preloaded = {topic: _preload(kafka, topic) for topic in BUSY_TOPICS}
        moves = MoveMonitor(kafka)
        faults = Faults(cluster, kafka, daemons, moves, seed)

        with ExitStack() as producers:
            streamed = {t: producers.enter_context(kafka.producing(t)) for t in BUSY_TOPICS}
            with commits.committing():
                faults.inject_for(seconds)
            print(time.strftime("%T"), "waiting for convergence", file=sys.stderr)
            remaining = _await_convergence(cluster, kafka, daemons.current, commits, moves)

        return Outcome(
            commits=commits.counts,
            kills=faults.kills,
            kills_in_mid_move=faults.kills_in_mid_move,
            moves_completed=moves.completed,
            acknowledged=sum(len(preloaded[t] + streamed[t]) for t in BUSY_TOPICS),
            lost=sum(len(kafka.lost(t, preloaded[t] + streamed[t])) for t in BUSY_TOPICS),
            differences=remaining,
        )


def _preload(kafka: Kafka, topic: str) -> list[str]:
    """Write half a megabyte to each partition, so that even the first moves take seconds."""
    kafka.assert_in_sync(topic)
    written = []
    for partition in range(FIRST_PARTITIONS):
        values = [f"preloaded-{partition}-{number}".ljust(10_000, ".") for number in range(50)]
        kafka.produce(topic, values, partition)
        written += values
    return written


def _await_convergence(
    cluster: Cluster, kafka: Kafka, running: Daemon, commits: Commits, moves: MoveMonitor
) -> list[str]:
    """Return what still differs when the time is up."""
    deadline = time.monotonic() + CONVERGENCE_SECONDS
    while True:
        moves.poll()
        status = running.status()
        in_sync = (status["sync"], status["revision"]["id"]) == ("in-sync", commits.head)
        timed_out = time.monotonic() > deadline
        if in_sync or timed_out:
            remaining = list(differences(kafka, cluster.brokers, commits.declared))
            if not in_sync:
                remaining.append(f"the daemon is {status['sync']}: {status['drift']}")
            if timed_out or not remaining:
                return remaining
        time.sleep(1)
