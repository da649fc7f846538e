"""The least that any `topics --describe` has to ask of the brokers. It decodes no reply."""

import socket
import struct
from collections.abc import Sequence
from contextlib import ExitStack

METADATA, DESCRIBE_CONFIGS = (3, 12), (32, 4)  # each request's key and version
TOPIC_RESOURCE = b"\x02"
NULL = NO = NO_TAGS = b"\x00"


class BareDescribe:
    """Lists the topics on one broker, then shares their configs among all, as topickeeper does."""

    def __init__(self, bootstrap: str, topics: Sequence[str]) -> None:
        self.addresses = [server.rpartition(":") for server in bootstrap.split(",")]
        brokers = len(self.addresses)
        self.listing = _frame(METADATA, NULL + NO + NO + NO_TAGS)
        self.shares = [_describe_configs(topics[first::brokers]) for first in range(brokers)]
        self.least_bytes = sum(map(len, topics))

    def __call__(self) -> None:
        with ExitStack() as stack:
            brokers = [
                stack.enter_context(socket.create_connection((host, int(port))))
                for host, _, port in self.addresses
            ]
            brokers[0].sendall(self.listing)
            listed = _receive(brokers[0])
            for broker, share in zip(brokers, self.shares, strict=True):
                broker.sendall(share)
            described = sum(map(_receive, brokers))
        if min(listed, described) < self.least_bytes:
            raise RuntimeError("the brokers' replies are too short to name every topic")


def _describe_configs(topics: Sequence[str]) -> bytes:
    resources = b"".join(
        TOPIC_RESOURCE + _length(len(name)) + name.encode() + NULL + NO_TAGS for name in topics
    )
    return _frame(DESCRIBE_CONFIGS, _length(len(topics)) + resources + NO + NO + NO_TAGS)


def _length(count: int) -> bytes:
    left, encoded = count + 1, b""
    while left >= 0x80:
        encoded += bytes([left & 0x7F | 0x80])
        left >>= 7
    return encoded + bytes([left])


def _frame(api: tuple[int, int], body: bytes) -> bytes:
    request = struct.pack(">hhih", *api, 1, 0) + NO_TAGS + body
    return struct.pack(">i", len(request)) + request


def _receive(broker: socket.socket) -> int:
    (size,) = struct.unpack(">i", broker.recv(4, socket.MSG_WAITALL))
    return len(broker.recv(size, socket.MSG_WAITALL))
