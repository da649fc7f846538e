"""A loopback relay in front of a server, which a test can cut as a network fault would."""

import select
import socket
from collections.abc import Callable
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Link(ThreadingTCPServer):
    """While `is_cut`, connections stay open and nothing passes."""

    daemon_threads = True

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target = ("127.0.0.1", port)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.is_cut = False
        self.alter_reply: Callable[[bytes], bytes] = lambda data: data


class _Relay(BaseRequestHandler):
    server: Link

    def handle(self) -> None:
        with suppress(ConnectionError), socket.create_connection(self.server.target) as server:
            other = {self.request: server, server: self.request}
            while True:
                sender = select.select(list(other), [], [])[0][0]
                if not (data := sender.recv(65536)):
                    return
                if sender is server:
                    data = self.server.alter_reply(data)
                if not self.server.is_cut:
                    other[sender].sendall(data)
