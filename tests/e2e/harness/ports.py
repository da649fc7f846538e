"""Loopback ports with no server behind them."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def dead_port(*, accepts: bool = False) -> Iterator[int]:
    """Hold a port that refuses connections, or accepts them and never answers."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if accepts:
            held.listen()
        yield held.getsockname()[1]
