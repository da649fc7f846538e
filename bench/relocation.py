"""How long moves take to plan and to run, and how much they copy beside Kafka's own proposal."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from bench.measure import ROUNDS, Figure
from harness import ROOT
from harness.cluster import Cluster
from harness.kafka import Kafka
from harness.topickeeper import Topickeeper, topic

BROKERS = [1, 2, 3, 4, 5, 6]
NAMES = [f"events-{number}" for number in range(10)]
PARTITIONS = 12
FACTOR = 2

UNIT = "repl"


def time_planning(_scratch: Path) -> Iterator[Figure]:
    """200,000 replicas on 100 brokers, without a cluster."""
    command = [str(ROOT / "build/bench/relocate"), str(ROUNDS)]
    for line in subprocess.check_output(command, text=True).splitlines():
        scenario, seconds, copied = line.split("\t")
        yield Figure(scenario, float(seconds), "s", at_most=2)
        yield Figure(f"{scenario}: copied", int(copied), UNIT)


def time_moving(_scratch: Path) -> Iterator[Figure]:
    """24,000 replicas of heavy-tailed sizes, on the cluster in memory and in simulated time."""
    for line in subprocess.check_output([ROOT / "build/bench/move_time"], text=True).splitlines():
        scenario, moves, hours, least = line.split("\t")
        yield Figure(f"{scenario}: {int(moves):,} moves", float(hours), "h")
        yield Figure("  against the busiest broker", float(hours) / float(least), "x", at_most=1.3)


def count_copies(scratch: Path) -> Iterator[Figure]:
    *others, last = BROKERS
    with _cluster(scratch / "add") as (cluster, kafka, ours):
        with cluster.stopped(last):
            _create_topics(kafka)
        theirs = _kafka_copies(kafka, scratch, BROKERS)
        yield Figure("add a broker: Kafka", theirs, UNIT)
        copied = _our_copies(ours, FACTOR, "--rebalance")
        yield Figure("add a broker: topickeeper", copied, UNIT, at_most=theirs)

    with _cluster(scratch / "drain") as (_, kafka, ours):
        _create_topics(kafka)
        held = sum(last in ids for name in NAMES for ids in kafka.describe(name).assignment)
        yield Figure("drain a broker: Kafka", _kafka_copies(kafka, scratch, others), UNIT)
        copied = _our_copies(ours, FACTOR, "--drain", str(last))
        yield Figure("drain a broker: topickeeper", copied, UNIT, at_most=held)

        least = len(NAMES) * PARTITIONS
        yield Figure("raise replication: least (Kafka cannot)", least, UNIT)
        copied = _our_copies(ours, FACTOR + 1)
        yield Figure("raise replication: topickeeper", copied, UNIT, at_most=least)


@contextmanager
def _cluster(folder: Path) -> Iterator[tuple[Cluster, Kafka, Topickeeper]]:
    with (
        Cluster("zookeeper", folder / "cluster", brokers=len(BROKERS)) as cluster,
        closing(Kafka(cluster)) as kafka,
    ):
        yield cluster, kafka, Topickeeper(folder / "repo", cluster.flags)


def _create_topics(kafka: Kafka) -> None:
    for name in NAMES:
        kafka.create(name, PARTITIONS, FACTOR)


def _kafka_copies(kafka: Kafka, folder: Path, brokers: list[int]) -> int:
    """Kafka starts each topic at a random broker, so this varies from run to run."""
    file = folder / "topics-to-move.json"
    file.write_text(json.dumps({"version": 1, "topics": [{"topic": name} for name in NAMES]}))
    printed = kafka.tool(
        "reassign-partitions",
        "--generate",
        f"--topics-to-move-json-file={file}",
        f"--broker-list={','.join(map(str, brokers))}",
    )
    current, proposed = (
        {
            (entry["topic"], entry["partition"], broker)
            for entry in json.loads(line)["partitions"]
            for broker in entry["replicas"]
        }
        for line in printed.splitlines()
        if line.startswith("{")
    )
    return len(proposed - current)


def _our_copies(ours: Topickeeper, factor: int, *flags: str) -> int:
    ours.declare(*(topic(name, PARTITIONS, factor) for name in NAMES))
    actions = ours.plan(*flags).expect(0).actions
    moves = [move for action in actions if action["type"] == "reassign" for move in action["moves"]]
    if not moves:
        raise RuntimeError(f"plan {' '.join(flags)} moves nothing")
    return sum(len(set(move["to"]) - set(move["from"])) for move in moves)
