"""A real Kafka cluster on loopback, run by scripts/cluster."""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from harness import ROOT


def properties_text(properties: Mapping[str, object]) -> str:
    return "".join(f"{key}={value}\n" for key, value in properties.items())


class Cluster:
    """Runs inside a `with` block. Server logs stay in `folder` afterwards."""

    def __init__(
        self,
        backend: str,
        folder: Path,
        brokers: int = 3,
        properties: Mapping[str, str] | None = None,
        broker_properties: Mapping[str, str] | None = None,
        release: str | None = None,
    ) -> None:
        """`properties` also apply to a KRaft controller. `release` is like "0.10.2.2"."""
        self.release = release
        self.backend = backend
        self.folder = folder
        self.brokers = list(range(1, brokers + 1))
        self._properties = {"properties": properties, "broker-properties": broker_properties}
        self._addresses: dict[str, str] = {}

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        flags = ["--brokers", str(len(self.brokers))]
        if self.release:
            flags += ["--kafka", self.release]
        for kind, properties in self._properties.items():
            (self.folder / kind).write_text(properties_text(properties or {}))
            flags += [f"--{kind}", str(self.folder / kind)]
        printed = self.script("up", self.backend, *flags)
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
        """The flags that connect topickeeper to this cluster."""
        if self.backend == "zookeeper":
            return ["--zookeeper", self.zookeeper]
        return ["--bootstrap-server", self.bootstrap]

    @contextmanager
    def stopped(self, node: int | str, *, crash: bool = False) -> Iterator[None]:
        """Keep a node down inside a `with` block."""
        self.script("kill" if crash else "stop", str(node))
        try:
            yield
        finally:
            self.script("start", str(node))

    @contextmanager
    def frozen(self, broker: int) -> Iterator[None]:
        """Suspend a broker inside a `with` block. It accepts connections but never answers."""
        pid = int((self.folder / f"nodes/{broker}/pid").read_text())
        os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(pid, signal.SIGCONT)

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
