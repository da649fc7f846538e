"""A loopback proxy in front of every broker, so a test can record and disrupt requests."""

import socket
import ssl
import struct
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from enum import IntEnum
from io import BufferedIOBase
from socketserver import StreamRequestHandler, ThreadingTCPServer

HOST = "127.0.0.1"


class Api(IntEnum):
    FETCH = 1
    LIST_OFFSETS = 2
    METADATA = 3
    API_VERSIONS = 18
    CREATE_TOPICS = 19
    DELETE_TOPICS = 20
    INIT_PRODUCER_ID = 22
    DESCRIBE_ACLS = 29
    CREATE_ACLS = 30
    DELETE_ACLS = 31
    DESCRIBE_CONFIGS = 32
    ALTER_CONFIGS = 33
    DESCRIBE_LOG_DIRS = 35
    CREATE_PARTITIONS = 37
    ELECT_LEADERS = 43
    INCREMENTAL_ALTER_CONFIGS = 44
    ALTER_PARTITION_REASSIGNMENTS = 45
    LIST_PARTITION_REASSIGNMENTS = 46
    DESCRIBE_CLIENT_QUOTAS = 48
    DESCRIBE_CLUSTER = 60


@dataclass(frozen=True)
class Request:
    frame: bytes
    # Sends a frame to the broker and returns its reply.
    send: Callable[[bytes], bytes]
    broker: int  # counting from 1, in the order of the bootstrap servers

    @property
    def api(self) -> int:
        return int.from_bytes(self.frame[:2])

    def forward(self) -> bytes:
        return self.send(self.frame)


class Proxy(ExitStack):
    """Listens inside a `with` block.

    `answer` gives the reply to each request, or None to close the connection instead.
    """

    def __init__(self, bootstrap: str, tls: ssl.SSLContext | None = None) -> None:
        super().__init__()
        self.answer: Callable[[Request], bytes | None] = Request.forward
        self.requests: list[Request] = []
        self._ports: dict[int, int] = {}
        for broker, address in enumerate(bootstrap.split(","), 1):
            server = self.enter_context(_Server(self, broker, int(address.rpartition(":")[2])))
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            self.callback(server.shutdown)
            self._ports[server.broker_port] = server.server_address[1]

    @property
    def bootstrap(self) -> str:
        return ",".join(f"{HOST}:{port}" for port in self._ports.values())

    def frames(self, api: Api) -> list[bytes]:
        return [request.frame for request in self.requests if request.api == api]

    def rewrite_addresses(self, reply: bytes) -> bytes:
        """Replace the brokers' advertised addresses, or the client would bypass the proxy."""
        for theirs, ours in self._ports.items():
            reply = reply.replace(_endpoint(theirs), _endpoint(ours))
        return reply


class _Server(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, proxy: Proxy, broker: int, broker_port: int) -> None:
        super().__init__((HOST, 0), _Connection)
        self.proxy = proxy
        self.broker = broker
        self.broker_port = broker_port


class _Connection(StreamRequestHandler):
    server: _Server

    def handle(self) -> None:
        proxy = self.server.proxy
        with (
            suppress(EOFError, ConnectionError, ssl.SSLError),
            socket.create_connection((HOST, self.server.broker_port)) as broker,
            broker.makefile("rb") as replies,
        ):

            def send(frame: bytes) -> bytes:
                broker.sendall(_with_size_prefix(frame))
                return _read_frame(replies)

            while True:
                request = Request(_read_frame(self.rfile), send, self.server.broker)
                proxy.requests.append(request)
                if (reply := proxy.answer(request)) is None:
                    return
                self.wfile.write(_with_size_prefix(proxy.rewrite_addresses(reply)))


def metadata_of(broker: str) -> bytes:
    """Return one broker's raw Metadata response for all topics, without starting a JVM."""
    host, _, port = broker.rpartition(":")
    # Version 4, no client id, a null list of topics, and no automatic topic creation.
    request = struct.pack(">hhihi?", Api.METADATA, 4, 1, -1, -1, False)
    with socket.create_connection((host, int(port))) as link, link.makefile("rb") as replies:
        link.sendall(_with_size_prefix(request))
        return _read_frame(replies)


def _endpoint(port: int) -> bytes:
    return HOST.encode() + port.to_bytes(4)


def _with_size_prefix(frame: bytes) -> bytes:
    return len(frame).to_bytes(4) + frame


def _read_frame(stream: BufferedIOBase) -> bytes:
    size = stream.read(4)
    if len(size) < 4:
        raise EOFError
    return stream.read(int.from_bytes(size))
