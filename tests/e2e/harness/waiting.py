"""Brokers learn of a change a moment after it is made, so checks of Kafka are retried."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

PATIENCE_SECONDS = 60.0


def eventually(look: Callable[[], T], holds: Callable[[T], object] = bool) -> T:
    """Return the first value of `look()` for which `holds` is true; fail if none comes."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds(seen := look()):
        assert time.monotonic() < deadline, f"still seeing {seen!r}"
        time.sleep(0.1)
    return seen


def assert_becomes(look: Callable[[], T], expected: T) -> None:
    eventually(look, lambda seen: seen == expected)
