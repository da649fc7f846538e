"""Runs the binary under test as a user would, in a folder of its own."""

import json
import os
import pty
import select
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT
from harness.waiting import eventually

BINARY = Path(os.environ.get("TOPICKEEPER_BINARY", ROOT / "build/topickeeper")).resolve()
RUN_SECONDS = 180

ALLOW_DELETE = ("--allow", "delete-nonempty", "--allow", "delete-in-use")

Json = dict[str, Any]


def topic(
    name: str,
    partitions: int | None = 1,
    factor: int | None = 1,
    config: Mapping[str, object] | None = None,
    **other: object,
) -> Json:
    """One entry of a manifest's `topics`. None leaves a key out."""
    entry = {"name": name, "partitions": partitions, "replicationFactor": factor, "config": config}
    return {key: value for key, value in (entry | other).items() if value is not None}


def assigned(name: str, assignment: list[list[int]]) -> Json:
    return {"name": name, "replicaAssignment": assignment}


def absent(name: str) -> Json:
    return {"name": name, "state": "absent"}


@dataclass(frozen=True)
class Run:
    status: int
    stdout: str
    stderr: str

    def expect(self, status: int) -> "Run":
        assert self.status == status, f"exit {self.status}, not {status}:\n{self.output}"
        return self

    @property
    def output(self) -> str:
        return self.stdout + self.stderr

    @property
    def json(self) -> Json:
        return dict(json.loads(self.stdout))

    @property
    def actions(self) -> list[Json]:
        return list(self.json["actions"])

    @property
    def action_types(self) -> list[tuple[str, str]]:
        """(type, topic) for each action, sorted."""
        return sorted((action["type"], action["topic"]) for action in self.actions)

    @property
    def refused(self) -> dict[str, str]:
        """The rule that refused each topic."""
        return {refusal["topic"]: refusal["rule"] for refusal in self.json["refusals"]}

    @property
    def refusal_text(self) -> str:
        return json.dumps(self.json["refusals"])


class Topickeeper:
    """`validate`, `plan` and `apply` read the folder topics/ and ask for JSON."""

    def __init__(self, folder: Path, connection: Sequence[str] = ()) -> None:
        self.folder = folder
        self.program = [str(BINARY)]
        self.connection = list(connection)
        self._messages = folder / "apply.stderr"
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "xterm"}
        # No test may ask a cloud's metadata address for credentials.
        self.env["AWS_EC2_METADATA_DISABLED"] = "true"
        if "TSAN_OPTIONS" in os.environ:
            self.env["TSAN_OPTIONS"] = os.environ["TSAN_OPTIONS"]
        (folder / "topics").mkdir(parents=True, exist_ok=True)

    def write(self, path: str, text: str) -> None:
        (self.folder / path).write_text(text, encoding="utf-8")

    def declare(self, *topics: Json, file: str = "topics.yaml") -> None:
        """Replace one manifest file. Each topic takes one line, starting at line 2."""
        lines = "".join(f"\n- {json.dumps(t)}" for t in topics) or " []"
        self.write(f"topics/{file}", f"topics:{lines}\n")

    def settings(self, **settings: object) -> None:
        self.write("topickeeper.yaml", json.dumps(settings))

    def validate(self, *flags: str) -> Run:
        return self.run("validate", "--output", "json", *flags, "topics")

    def plan(self, *flags: str, output: str = "json") -> Run:
        return self.run("plan", *self.connection, "--output", output, *flags, "topics")

    def apply(self, *flags: str, output: str = "json") -> Run:
        return self.run("apply", *self.connection, "--yes", "--output", output, *flags, "topics")

    @contextmanager
    def applying(self, *flags: str) -> Iterator["subprocess.Popen[str]"]:
        """Run `apply` in the background inside a `with` block."""
        command = [*self.program, "apply", *self.connection, "--yes", *flags, "topics"]
        with (
            self._messages.open("w") as messages,
            subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.env,
                stdout=subprocess.PIPE,
                stderr=messages,
                text=True,
            ) as process,
        ):
            try:
                yield process
            finally:
                process.kill()
                print(self._messages.read_text())

    def await_message(self, words: str) -> str:
        """Wait until the background `apply` has written `words` to stderr. Return all of that."""
        return eventually(self._messages.read_text, lambda said: words in said)

    def import_topics(self) -> Run:
        return self.run("import", *self.connection, "--out", "topics")

    def assert_nothing_to_do(self) -> None:
        assert self.plan("--detailed-exitcode").expect(0).actions == []

    def run(self, *args: str, stdin: str = "") -> Run:
        done = subprocess.run(
            [*self.program, *args],
            cwd=self.folder,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=RUN_SECONDS,
        )
        return Run(done.returncode, done.stdout, done.stderr)

    def run_on_terminal(self, *args: str, typed: str = "") -> Run:
        """Run on a pseudo-terminal, and return everything that it shows as `stdout`."""
        ours, theirs = pty.openpty()
        process = subprocess.Popen(
            [*self.program, *args],
            cwd=self.folder,
            env=self.env,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
        )
        os.close(theirs)
        try:
            os.write(ours, typed.encode())
            screen = _read_until_closed(ours)
            return Run(process.wait(RUN_SECONDS), screen, "")
        finally:
            process.kill()
            os.close(ours)


def _read_until_closed(terminal: int) -> str:
    screen = b""
    while select.select([terminal], [], [], RUN_SECONDS)[0]:
        try:
            screen += os.read(terminal, 65536)
        except OSError:  # Linux reports the end of a terminal as EIO.
            return screen.decode()
    raise TimeoutError(f"still waiting at: {screen.decode()}")
