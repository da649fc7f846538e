"""Kafka's own tools and Java clients, with which the tests check what topickeeper did."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from harness import ROOT
from harness.cluster import Cluster
from harness.driver import Driver
from harness.tool_output import Topic, parse_log_dirs, parse_overrides, parse_topic
from harness.waiting import assert_becomes, eventually


@dataclass(frozen=True)
class ToolRun:
    status: int
    stdout: str
    stderr: str


def _tool_classes(backend: str) -> dict[str, str]:
    table = (ROOT / "scripts/lib/kafka-tools.txt").read_text().splitlines()
    rows = (line.split() for line in table if not line.startswith("#"))
    listed = {name: old if backend == "zookeeper" else new for name, old, new, _ in rows}
    return {"log-dirs": "org.apache.kafka.tools.LogDirsCommand"} | listed


class Kafka:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._classes = _tool_classes(cluster.backend)
        self._driver = Driver(cluster.script("classpath", cluster.backend).strip())

    def close(self) -> None:
        self._driver.close()

    # Tools

    def try_tool(self, name: str, *args: str) -> ToolRun:
        arguments = ["--bootstrap-server", self._cluster.bootstrap, *args]
        return ToolRun(**self._driver.call("tool", main=self._classes[name], args=arguments))

    def tool(self, name: str, *args: str) -> str:
        run = self.try_tool(name, *args)
        assert run.status == 0, f"{name} {args}: {run.stdout}{run.stderr}"
        return run.stdout

    # Reading. Each call asks one broker, which may lag behind the others.

    def topics(self) -> set[str]:
        return set(self.tool("topics", "--list").split())

    def find(self, topic: str) -> Topic | None:
        run = self._try_describe(topic)
        if run.status != 0 and "not exist" in run.stdout + run.stderr:
            return None
        assert run.status == 0, run
        return parse_topic(run.stdout)

    def describe(self, topic: str) -> Topic:
        """Retry until the topic is listed and the controller is connected to ZooKeeper."""
        run = eventually(lambda: self._try_describe(topic), lambda run: run.status == 0)
        return parse_topic(run.stdout)

    def _try_describe(self, topic: str) -> ToolRun:
        return self.try_tool("topics", "--describe", "--topic", rf"\Q{topic}\E")

    def overrides(self, topic: str) -> dict[str, str]:
        """Wait for the topic to be listed."""
        run = eventually(
            lambda: self.try_tool("configs", "--describe", "--topic", topic),
            lambda run: run.status == 0 and "configs for topic" in run.stdout,
        )
        return parse_overrides(run.stdout)

    def replica_sizes(self) -> dict[int, dict[tuple[str, int], int]]:
        """The bytes of each (topic, partition) on each live broker, from `kafka-log-dirs`."""
        return parse_log_dirs(self.tool("log-dirs", "--describe"))

    # Asserting, with time for brokers to catch up

    def assert_overrides(self, topic: str, expected: Mapping[str, str]) -> None:
        assert_becomes(lambda: self.overrides(topic), dict(expected))

    def assert_assignment(self, topic: str, expected: list[list[int]]) -> None:
        assert_becomes(lambda: self.describe(topic).assignment, expected)

    def assert_partitions(self, topic: str, expected: int) -> None:
        assert_becomes(lambda: len(self.describe(topic).partitions), expected)

    def assert_in_sync(self, topic: str) -> None:
        eventually(lambda: self.describe(topic), lambda seen: seen.in_sync)

    def assert_absent(self, topic: str) -> None:
        assert_becomes(lambda: self.find(topic), None)

    # Changing the cluster without topickeeper

    def create(
        self,
        topic: str,
        partitions: int = 1,
        replication_factor: int = 1,
        config: Mapping[str, str] | None = None,
        assignment: str | None = None,
    ) -> None:
        """`assignment`, as in "1:2,2:3", replaces the two counts."""
        shape = ["--partitions", str(partitions), "--replication-factor", str(replication_factor)]
        if assignment:
            shape = ["--replica-assignment", assignment]
        configs = [f"--config={key}={value}" for key, value in (config or {}).items()]
        self.tool("topics", "--create", "--topic", topic, *shape, *configs)
        self.assert_in_sync(topic)

    def alter_config(self, topic: str, config: Mapping[str, str]) -> None:
        """Change configs without waiting to see them, since a daemon may undo them first."""
        pairs = ",".join(f"{key}=[{value}]" for key, value in config.items())
        eventually(
            lambda: self.try_tool("configs", "--alter", "--topic", topic, "--add-config", pairs),
            lambda run: run.status == 0,
        )

    def set_config(self, topic: str, config: Mapping[str, str]) -> None:
        self.alter_config(topic, config)
        eventually(lambda: self.overrides(topic), lambda seen: config.items() <= seen.items())

    def reassign(self, topic: str, assignment: Sequence[Sequence[int]], *args: str) -> str:
        """Run reassign-partitions on a target assignment; `args` start with its action."""
        moves = [
            {"topic": topic, "partition": partition, "replicas": replicas}
            for partition, replicas in enumerate(assignment)
        ]
        file = self._cluster.folder / "reassignment.json"
        file.write_text(json.dumps({"version": 1, "partitions": moves}))
        return self.tool("reassign-partitions", "--reassignment-json-file", str(file), *args)

    # Records

    def try_produce(
        self, topic: str, values: Sequence[str], partition: int = 0, timestamp: int | None = None
    ) -> list[str]:
        """Send with acks=all, and return the exception's name for each record that failed."""
        return self._client(
            "produce", topic=topic, values=values, partition=partition, timestamp=timestamp
        )

    def produce(
        self, topic: str, values: Sequence[str], partition: int = 0, timestamp: int | None = None
    ) -> None:
        errors = self.try_produce(topic, values, partition, timestamp)
        assert not errors, errors

    def consume(self, topic: str) -> list[str]:
        """Return every value in the topic, in order within each partition."""
        self.describe(topic)
        return self._client("consume", topic=topic)

    def live_keys(self, topic: str) -> set[str]:
        """The keys that compaction would keep."""
        return set(self._client("live-keys", topic=topic))

    def lost(self, topic: str, acknowledged: Sequence[str]) -> set[str]:
        """The acknowledged values that the topic does not hold."""
        return set(acknowledged) - set(self.consume(topic))

    def producing(self, topic: str, padding: int = 0) -> AbstractContextManager[list[str]]:
        """Keep producing during a `with` block. Afterwards the list holds what was acknowledged.

        `padding` is how many bytes to add to each key and each value.
        """
        return self._in_background("start-producer", topic=topic, padding=padding)

    def consuming(
        self, topic: str, group: str, protocol: str = "classic"
    ) -> AbstractContextManager[list[str]]:
        """Consume in a group during a `with` block. Afterwards the list holds what was received."""
        return self._in_background("start-consumer", topic=topic, group=group, protocol=protocol)

    def share_consuming(self, topic: str, group: str) -> AbstractContextManager[list[str]]:
        """Consume in a share group during a `with` block. Joining may take a moment."""
        return self._in_background("start-share-consumer", topic=topic, group=group)

    def streaming(self, topic: str, group: str) -> AbstractContextManager[list[str]]:
        """Consume in a streams group during a `with` block. Joining may take a moment."""
        folder = str(self._cluster.folder / "streams")
        return self._in_background("start-streams", topic=topic, group=group, folder=folder)

    def count_with_streams(
        self, source: str, sink: str, application: str, settings: Mapping[str, str]
    ) -> list[str]:
        """Count the values of `source` into `sink`, as "VALUE=COUNT", in a stateful application.

        It stops after its first count. Returns the chain of exceptions if it fails before.
        """
        folder = str(self._cluster.folder / "streams")
        settings = {"application.id": application, "state.dir": folder, **settings}
        return self._client("count", topic=source, sink=sink, settings=settings)

    def _client(self, op: str, **fields: object) -> list[str]:
        return list(self._driver.call(op, servers=self._cluster.bootstrap, **fields))

    @contextmanager
    def _in_background(self, op: str, **fields: object) -> Iterator[list[str]]:
        job = self._driver.call(op, servers=self._cluster.bootstrap, **fields)
        values: list[str] = []
        try:
            yield values
        finally:
            values.extend(self._driver.call("stop", job=job))
