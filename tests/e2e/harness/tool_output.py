"""Reads what Kafka's tools print."""

import json
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Partition:
    leader: int | None
    replicas: list[int]
    isr: list[int]
    adding: list[int]


@dataclass(frozen=True)
class Topic:
    id: str
    partitions: list[Partition]

    @property
    def assignment(self) -> list[list[int]]:
        return [partition.replicas for partition in self.partitions]

    @property
    def in_sync(self) -> bool:
        return all(
            partition.leader is not None and set(partition.isr) == set(partition.replicas)
            for partition in self.partitions
        )


def parse_topic(printed: str) -> Topic:
    """Read `topics --describe` by label, since the columns differ between releases."""
    header, *rows = (_columns_by_label(line) for line in printed.splitlines() if "Topic:" in line)
    rows.sort(key=lambda row: int(row["Partition"]))
    return Topic(header["TopicId"], [_partition(row) for row in rows])


def parse_overrides(printed: str) -> dict[str, str]:
    """Read `configs --describe`."""
    return dict(re.findall(r"^  (\S+?)=(.*?) sensitive=", printed, re.MULTILINE))


def parse_log_dirs(printed: str) -> dict[int, dict[tuple[str, int], int]]:
    """Read `log-dirs --describe`, whose last line is JSON."""
    sizes: dict[int, dict[tuple[str, int], int]] = {}
    for broker in json.loads(printed.splitlines()[-1])["brokers"]:
        held = sizes[broker["broker"]] = {}
        for folder in broker["logDirs"]:
            for replica in folder["partitions"]:
                topic, _, partition = replica["partition"].rpartition("-")
                held[topic, int(partition)] = replica["size"]
    return sizes


def _columns_by_label(line: str) -> dict[str, str]:
    columns = (column.partition(":") for column in line.split("\t"))
    return {label.strip(): value.strip() for label, _, value in columns}


def _partition(row: dict[str, str]) -> Partition:
    return Partition(
        leader=int(row["Leader"]) if row["Leader"].isdigit() else None,
        replicas=_brokers(row["Replicas"]),
        isr=_brokers(row["Isr"]),
        adding=_brokers(row.get("Adding Replicas", "")),
    )


def _brokers(listed: str) -> list[int]:
    return [int(broker) for broker in listed.split(",") if broker]
