"""The daemon over 10,000 topics in ZooKeeper: how soon it corrects drift, and what it costs."""

import os
import re
import statistics
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.large_cluster import NAMES, STORED_CONFIG, empty_cluster, plant_topics, write_manifest
from bench.measure import Figure
from harness.daemon import daemon
from harness.topickeeper import Topickeeper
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
