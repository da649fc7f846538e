"""A real Kafka cluster on loopback, run by scripts/cluster."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from harness import ROOT


class Cluster:
    """Up for the length of a `with` block. Server logs stay in `folder` afterwards."""

    def __init__(
        self,
        backend: str,
        folder: Path,
        brokers: int = 3,
        properties: Mapping[str, str] | None = None,
    ) -> None:
        self.backend = backend
        self.folder = folder
        self.brokers = list(range(1, brokers + 1))
        self._properties = properties or {}
        self._addresses: dict[str, str] = {}

    def __enter__(self) -> "Cluster":
        self.folder.mkdir(parents=True, exist_ok=True)
        extra = self.folder / "extra.properties"
        extra.write_text("".join(f"{key}={value}\n" for key, value in self._properties.items()))
        count = str(len(self.brokers))
        printed = self.script("up", self.backend, "--brokers", count, "--properties", str(extra))
        self._addresses = dict(line.split("=", 1) for line in printed.splitlines())
        return self

    def __exit__(self, *_: object) -> None:
        self.script("down")

    @property
    def bootstrap(self) -> str:
        return self._addresses["BOOTSTRAP"]

    @property
    def zookeeper(self) -> str:
        """`host:port/chroot`; only in ZooKeeper mode."""
        return self._addresses["ZOOKEEPER"]

    @property
    def zookeeper_server(self) -> str:
        return self.zookeeper.partition("/")[0]

    @property
    def flags(self) -> list[str]:
        """How topickeeper reaches this cluster."""
        if self.backend == "zookeeper":
            return ["--zookeeper", self.zookeeper]
        return ["--bootstrap-server", self.bootstrap]

    @contextmanager
    def stopped(self, node: int | str, *, crash: bool = False) -> Iterator[None]:
        """Keep a node down for the length of a `with` block."""
        self.script("kill" if crash else "stop", str(node))
        try:
            yield
        finally:
            self.script("start", str(node))

    def restart(self, node: int | str) -> None:
        self.script("stop", str(node))
        self.script("start", str(node))

    def script(self, *args: str) -> str:
        done = subprocess.run(
            [ROOT / "scripts/cluster", *args],
            env={**os.environ, "TOPICKEEPER_CLUSTER_DIR": str(self.folder)},
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            raise RuntimeError(f"scripts/cluster {' '.join(args)} failed:\n{done.stderr}")
        return done.stdout
