"""Times commands against each other."""

import os
import resource
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from harness.topickeeper import BINARY

ROUNDS = 11

Command = Sequence[str | Path]
Work = Command | Callable[[], None]
Label = TypeVar("Label")

# With --detailed-exitcode, a plan that finds changes fails the benchmark.
PLAN: Command = [BINARY, "plan", "--detailed-exitcode"]


@dataclass(frozen=True)
class Figure:
    label: str
    value: float
    unit: str
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        return self.at_most is not None and self.value > self.at_most

    def __str__(self) -> str:
        line = f"{self.label:<52}{self.value:9.2f} {self.unit:<4}"
        if self.at_most is None:
            return line.rstrip()
        return f"{line} target {self.at_most:g}: {'MISSED' if self.missed else 'met'}"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: float


def compare(
    commands: Mapping[Label, Work],
    folder: Path,
    rounds: int = ROUNDS,
    after: Callable[[Label], None] | None = None,
) -> dict[Label, Cost]:
    """Return each command's median time and highest memory use.

    The commands take turns, so that a busy machine slows all alike. A first round warms the
    server and the page cache, and is not counted. Nor is `after`, which follows each run.
    """
    costs: dict[Label, list[Cost]] = {label: [] for label in commands}
    for _ in range(1 + rounds):
        for label, command in commands.items():
            costs[label].append(run_once(command, folder))
            if after:
                after(label)
    return {
        label: Cost(
            statistics.median(cost.seconds for cost in runs[1:]),
            statistics.median(cost.cpu_seconds for cost in runs[1:]),
            max(cost.peak_mib for cost in runs[1:]),
        )
        for label, runs in costs.items()
    }


def run_once(command: Work, folder: Path, output: Path = Path(os.devnull), status: int = 0) -> Cost:
    """A function is only timed: its CPU time and memory are given as 0.

    A command must exit with `status`.
    """
    started = time.perf_counter()
    if callable(command):
        command()
        return Cost(time.perf_counter() - started, 0, 0)
    # GNU time is the parent because a child's peak starts from its parent's, and Python's is high.
    report = folder / "resource-use"
    cpu_before = _children_cpu_seconds()
    with output.open("wb") as stdout:
        done = subprocess.run(
            ["/usr/bin/time", "--quiet", "--format=%M", f"--output={report}", *command],
            cwd=folder,
            stdout=stdout,
            stderr=subprocess.PIPE,
            check=False,
        )
    seconds = time.perf_counter() - started
    if done.returncode != status:
        raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr[-2000:]!r}")
    return Cost(seconds, _children_cpu_seconds() - cpu_before, int(report.read_text()) / 1024)


def _children_cpu_seconds() -> float:
    """GNU time rounds down to 10 ms, which is too coarse for a ratio of short runs."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
