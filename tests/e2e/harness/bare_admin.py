"""Admin requests to chosen brokers. Kafka's own clients pick a broker, even one that hangs."""

import socket
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from io import BytesIO
from typing import Any

from harness.imitations import (
    ALTER_CONFIGS,
    CREATE_TOPICS,
    CREATE_TOPICS_REPLY,
    DESCRIBE_CONFIGS_REPLY,
    HEADER,
    METADATA_REPLY,
    NEWEST,
    Layout,
    decode,
    encode,
)
from harness.proxy import Api

TOPIC, SET = 2, 0
TIMEOUT_MS = 60_000

# The layouts of each request and its reply.
LAYOUTS: dict[Api, tuple[Layout, Layout]] = {
    Api.METADATA: ((HEADER, ["s"], "?"), METADATA_REPLY),
    Api.CREATE_TOPICS: (CREATE_TOPICS, CREATE_TOPICS_REPLY),
    Api.DESCRIBE_CONFIGS: ((HEADER, [("b", "s", ["s"])], "?"), DESCRIBE_CONFIGS_REPLY),
    Api.INCREMENTAL_ALTER_CONFIGS: (ALTER_CONFIGS, ("i", "i", [("h", "s", "b", "s")])),
}


class BareAdmin(ExitStack):
    """Connected inside a `with` block. Brokers count from 1, in the order of `bootstrap`."""

    def __init__(self, bootstrap: str) -> None:
        super().__init__()
        addresses = (server.rpartition(":") for server in bootstrap.split(","))
        self._links = {
            broker: self.enter_context(socket.create_connection((host, int(port))))
            for broker, (host, _, port) in enumerate(addresses, 1)
        }

    def controller(self) -> int:
        return int(self._call([1], Api.METADATA, [], False)[0][4])

    def create(self, broker: int, topics: Sequence[str], partitions: int, replicas: int) -> None:
        wanted: list[Any] = [(topic, partitions, replicas, [], []) for topic in topics]
        [(*_, results)] = self._call([broker], Api.CREATE_TOPICS, wanted, TIMEOUT_MS, False)
        assert not any(code for _, code, _ in results), results

    def set_config(self, broker: int, topics: Sequence[str], config: Mapping[str, str]) -> None:
        changes = [(key, SET, value) for key, value in config.items()]
        wanted = [(TOPIC, topic, changes) for topic in topics]
        [(*_, results)] = self._call([broker], Api.INCREMENTAL_ALTER_CONFIGS, wanted, False)
        assert not any(code for code, *_ in results), results

    def leaders(self, brokers: Sequence[int], topics: Sequence[str]) -> list[list[int]]:
        """The leaders of each topic, as each broker has them. An unknown topic has none."""
        replies = self._call(brokers, Api.METADATA, topics, False)
        return [[leader for _, _, leader, *_ in t[-1]] for reply in replies for t in reply[-1]]

    def values(self, brokers: Sequence[int], topics: Sequence[str], key: str) -> list[str]:
        """The value of one config for each topic, as each broker has it."""
        wanted = [(TOPIC, topic, [key]) for topic in topics]
        replies = self._call(brokers, Api.DESCRIBE_CONFIGS, wanted, False)
        return [value for reply in replies for t in reply[-1] for _, value, *_ in t[-1]]

    def _call(self, brokers: Sequence[int], api: Api, *fields: object) -> list[Any]:
        request, reply = LAYOUTS[api]
        frame = encode(request, ((api, NEWEST[api], 1, "bare"), *fields))
        links = [self._links[broker] for broker in brokers]
        for link in links:
            link.sendall(len(frame).to_bytes(4) + frame)
        return [decode(reply, BytesIO(_receive(link))) for link in links]


def _receive(link: socket.socket) -> bytes:
    return link.recv(int.from_bytes(link.recv(4, socket.MSG_WAITALL)), socket.MSG_WAITALL)
