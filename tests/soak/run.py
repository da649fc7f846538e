"""One soak, from an empty cluster to the count of lost records."""

import sys
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.cluster import Cluster
from harness.daemon import daemon
from harness.kafka import Kafka
from harness.topickeeper import Topickeeper
from soak.commits import FIRST_PARTITIONS, Commits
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
DAEMON_FLAGS = ("--settings", "topickeeper.yaml", "--interval", "1s")
THROTTLES = {"shop": "200KiB", "billing": "300KiB"}  # by owner
CONVERGENCE_SECONDS = 300


@dataclass(frozen=True)
class Owner:
    commits: Commits
    daemon: RestartingDaemon


def soak(backend: str, seconds: float, seed: int, folder: Path) -> Outcome:
    with ExitStack() as stack:
        cluster = stack.enter_context(
            Cluster(backend, folder / "cluster", BROKERS, BROKER_PROPERTIES)
        )
        kafka = stack.enter_context(closing(Kafka(cluster)))
        owners = {
            name: stack.enter_context(_running(name, cluster, seed, folder)) for name in THROTTLES
        }
        busy = {t: name for name, owner in owners.items() for t in owner.commits.busy_topics}
        preloaded = {topic: _preload(kafka, topic) for topic in busy}
        moves = MoveMonitor(kafka, busy)
        daemons = {name: owner.daemon for name, owner in owners.items()}
        faults = Faults(cluster, kafka, daemons, moves, seed)

        with ExitStack() as producers:
            streamed = {t: producers.enter_context(kafka.producing(t)) for t in busy}
            with ExitStack() as committers:
                for owner in owners.values():
                    committers.enter_context(owner.commits.committing())
                faults.inject_for(seconds)
            print(time.strftime("%T"), "waiting for convergence", file=sys.stderr)
            remaining = _await_convergence(cluster, kafka, owners, moves)

        return Outcome(
            commits=sum((owner.commits.counts for owner in owners.values()), Counter()),
            kills=faults.kills,
            kills_in_mid_move=faults.kills_in_mid_move,
            moves_completed=moves.completed,
            acknowledged=sum(len(preloaded[t] + streamed[t]) for t in busy),
            lost=sum(len(kafka.lost(t, preloaded[t] + streamed[t])) for t in busy),
            unverified_orphans=len(_unverified_orphans(owners)),
            differences=remaining,
        )


@contextmanager
def _running(name: str, cluster: Cluster, seed: int, folder: Path) -> Iterator[Owner]:
    keeper = Topickeeper(folder / name, cluster.flags)
    keeper.settings(owner=name, prune=True, deleteAfter="1s", throttle=THROTTLES[name])
    commits = Commits(keeper, name, cluster.brokers, seed)
    flags = (*commits.repository.flags, *DAEMON_FLAGS)
    with RestartingDaemon(lambda: daemon(keeper, *flags)) as restarting:
        restarting.current.wait_in_sync(commits.head)
        yield Owner(commits, restarting)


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
    cluster: Cluster, kafka: Kafka, owners: Mapping[str, Owner], moves: MoveMonitor
) -> list[str]:
    """Return what still differs when the time is up."""
    deadline = time.monotonic() + CONVERGENCE_SECONDS
    declared = [topic for owner in owners.values() for topic in owner.commits.declared]
    while True:
        moves.poll()
        remaining = list(_daemons_out_of_sync(owners))
        timed_out = time.monotonic() > deadline
        if not remaining or timed_out:
            remaining += differences(cluster, kafka, declared, _unverified_orphans(owners))
            if timed_out or not remaining:
                return remaining
        time.sleep(1)


def _unverified_orphans(owners: Mapping[str, Owner]) -> set[str]:
    """Topics that were undeclared before their identity was recorded. They are never pruned."""
    return {
        warning["topic"]
        for owner in owners.values()
        for warning in owner.daemon.current.status()["warnings"]
        if "cannot be told from a namesake" in warning["message"]
    }


def _daemons_out_of_sync(owners: Mapping[str, Owner]) -> Iterator[str]:
    for name, owner in owners.items():
        status = owner.daemon.current.status()
        if status["sync"] != "in-sync" or status["revision"]["id"] != owner.commits.head:
            yield f"the daemon of {name} is {status['sync']}: {status['drift']}"
