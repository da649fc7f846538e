"""The daemon over a large cluster in ZooKeeper: how soon it corrects drift, and what it costs."""

import os
import re
import statistics
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench.large_cluster import (
    NAMES,
    STORED_CONFIG,
    empty_cluster,
    plant_topics,
    topic_names,
    write_manifest,
)
from bench.measure import Figure
from harness.daemon import daemon
from harness.topickeeper import BINARY, Topickeeper
from harness.znodes import PlantedCluster

DRIFTED = STORED_CONFIG | {"segment.ms": "5000"}
TIMED_CORRECTIONS = 300
IDLE_SECONDS = 90  # three full resyncs


def run(scratch: Path) -> Iterator[Figure]:
    with empty_cluster(scratch) as tree:
        plant_topics(tree, NAMES)
        write_manifest(scratch / "all.yaml", NAMES)
        keeper = Topickeeper(scratch, ["--zookeeper", tree.address])
        with daemon(keeper, "all.yaml") as running:
            running.wait_in_sync()
            pid = running.process.pid

            before = _cpu_seconds(pid)
            time.sleep(IDLE_SECONDS)
            share = 100 * (_cpu_seconds(pid) - before) / IDLE_SECONDS
            yield Figure("idle, share of a core", share, "%", at_most=1)

            waits = [_time_correction(tree, name) for name in NAMES[:TIMED_CORRECTIONS]]
            yield Figure("drift to correction, median", statistics.median(waits), "ms")
            p99 = statistics.quantiles(waits, n=100)[-1]
            yield Figure("drift to correction, p99", p99, "ms", at_most=250)

            warm = _memory_mib(pid, "VmRSS")
            for start in range(0, len(NAMES), 100):
                _correct_all(tree, NAMES[start : start + 100])
            growth = _memory_mib(pid, "VmRSS") / warm
            yield Figure("memory after 10,000 corrections / before", growth, "x", at_most=1.1)
            yield Figure("peak memory", _memory_mib(pid, "VmHWM"), "MiB", at_most=150)


def scale(scratch: Path) -> Iterator[Figure]:
    """Ten times the topics, and the binary that TOPICKEEPER_BENCH_OTHER names if that is set."""
    cases = {"10,000 topics": (BINARY, 10_000), "100,000 topics": (BINARY, 100_000)}
    if other := os.environ.get("TOPICKEEPER_BENCH_OTHER"):
        cases["the other binary"] = (Path(other), 10_000)
    with ExitStack() as stack:
        trees = {
            label: stack.enter_context(_followed_cluster(scratch / str(number), *case))
            for number, (label, case) in enumerate(cases.items())
        }
        waits: dict[str, list[float]] = {label: [] for label in cases}
        # They take turns, and each is given time to finish the pass after its correction.
        for name in NAMES[:TIMED_CORRECTIONS]:
            for label, tree in trees.items():
                waits[label].append(_time_correction(tree, name))
                time.sleep(0.05)

    medians = {label: statistics.median(times) for label, times in waits.items()}
    for label, median in medians.items():
        yield Figure(f"drift to correction, {label}, median", median, "ms")
        yield Figure(f"drift to correction, {label}, longest", max(waits[label]), "ms")
    small = medians["10,000 topics"]
    yield Figure("100,000 topics / 10,000", medians["100,000 topics"] / small, "x", at_most=3)
    if other:
        yield Figure("ours / the other binary", small / medians["the other binary"], "x", at_most=1)


@contextmanager
def _followed_cluster(scratch: Path, binary: Path, topics: int) -> Iterator[PlantedCluster]:
    with empty_cluster(scratch) as tree:
        names = topic_names(topics)
        plant_topics(tree, names)
        write_manifest(scratch / "all.yaml", names)
        keeper = Topickeeper(scratch, ["--zookeeper", tree.address])
        keeper.program = [str(binary)]
        with daemon(keeper, "all.yaml") as running:
            running.wait_in_sync()
            yield tree


def _time_correction(tree: PlantedCluster, name: str) -> float:
    """Milliseconds from sending a change until ZooKeeper shows it undone."""
    changed = threading.Event()
    started = time.perf_counter()
    tree.set_config(name, DRIFTED)
    data, _ = tree.client.get(f"/config/topics/{name}", watch=lambda _: changed.set())
    if b"segment.ms" in data and not changed.wait(30):
        raise TimeoutError(f"{name} was not corrected")
    return 1000 * (time.perf_counter() - started)


def _correct_all(tree: PlantedCluster, names: Sequence[str]) -> None:
    for name in names[:-1]:
        tree.set_config(name, DRIFTED)
    _time_correction(tree, names[-1])
    for name in names:
        if tree.config_of(name) != STORED_CONFIG:
            _time_correction(tree, name)


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _memory_mib(pid: int, field: str) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) / 1024
