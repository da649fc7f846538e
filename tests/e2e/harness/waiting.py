"""Brokers learn of a change a moment after it is made, so checks of Kafka are retried."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

TIMEOUT_SECONDS = 60.0


def eventually(read: Callable[[], T], condition: Callable[[T], object] = bool) -> T:
    """Return the first value of `read()` that meets `condition`, or fail at the timeout."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition(seen := read()):
        assert time.monotonic() < deadline, f"still seeing {seen!r}"
        time.sleep(0.1)
    return seen


def assert_becomes(read: Callable[[], T], expected: T) -> None:
    eventually(read, lambda seen: seen == expected)
