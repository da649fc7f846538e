"""Runs benchmarks and prints their figures. Start it with bench/run."""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import admin_writes, balance, daemon, kafka_tools, owners, relocation, scaling, zookeeper
from bench.measure import Figure

# Each takes an empty scratch folder.
BENCHMARKS: dict[str, Callable[[Path], Iterator[Figure]]] = {
    "zookeeper-plan": zookeeper.plan,
    "zookeeper-apply": zookeeper.apply,
    "zookeeper-scale": zookeeper.scale,
    "owners": owners.plan,
    "scaling": scaling.run,
    "admin-api": kafka_tools.over_admin_api,
    "admin-writes": admin_writes.run,
    "zookeeper-describe": kafka_tools.over_zookeeper,
    "daemon": daemon.run,
    "daemon-scale": daemon.scale,
    "relocation-time": relocation.time_planning,
    "move-time": relocation.time_moving,
    "relocation-copies": relocation.count_copies,
    "balance": balance.run,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", epilog="Exits 1 if a target is missed.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"no such benchmark: {', '.join(unknown)}")

    # Much of the time is the servers', so they run as in production.
    os.environ["TOPICKEEPER_CLUSTER_JIT"] = "4"
    print(f"{os.cpu_count()} cores, {platform.machine()}")
    missed = False
    for name in names:
        print(f"\n{name}")
        with tempfile.TemporaryDirectory() as scratch:
            for figure in BENCHMARKS[name](Path(scratch)):
                print(f"  {figure}", flush=True)
                missed |= figure.missed
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
