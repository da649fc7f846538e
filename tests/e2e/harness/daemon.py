"""A running `topickeeper run`, and a git repository for it to follow."""

import json
import socket
import subprocess
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from pathlib import Path

from harness.topickeeper import Json, Topickeeper
from harness.waiting import eventually


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Daemon:
    """Runs `topickeeper ARGS` in the keeper's folder inside a `with` block.

    It listens where TOPICKEEPER_LISTEN says, so `args` must not have --listen.
    """

    def __init__(
        self,
        keeper: Topickeeper,
        *args: str,
        env: Mapping[str, str] | None = None,
        host: str = "127.0.0.1",
    ):
        self.port = free_port()
        self.url = f"http://{host}:{self.port}"
        self._log = keeper.folder / f"daemon-{self.port}.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*keeper.program, *args],
                cwd=keeper.folder,
                env={**keeper.env, **(env or {}), "TOPICKEEPER_LISTEN": f"{host}:{self.port}"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def __enter__(self) -> "Daemon":
        eventually(self._is_up)
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.process.terminate()
        try:
            self.process.wait(10)
        finally:
            self.process.kill()
            if failure:
                print(self.log[-20_000:])

    @property
    def log(self) -> str:
        return self._log.read_text()

    def request(
        self, path: str, body: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> tuple[int, str]:
        """GET, or POST if there is a body. Returns the status code and the text."""
        request = urllib.request.Request(self.url + path, body, dict(headers or {}))
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(request, timeout=10) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def status(self) -> Json:
        return dict(json.loads(self.request("/status")[1]))

    def metrics(self) -> dict[str, float]:
        """The value of each series, named as in `topickeeper_broker_up{broker="1",rack="a"}`."""
        lines = (line for line in self.request("/metrics")[1].splitlines() if line[0] != "#")
        return {series: float(value) for series, value in (line.rsplit(" ", 1) for line in lines)}

    def wait_for(self, condition: Callable[[Json], object]) -> Json:
        return eventually(self.status, condition)

    def wait_in_sync(self, revision: str | None = None) -> Json:
        return self.wait_for(
            lambda seen: seen["sync"] == "in-sync" and revision in (None, seen["revision"]["id"])
        )

    def _is_up(self) -> bool:
        assert self.process.poll() is None, self.log
        try:
            return self.request("/healthz")[0] == 200
        except OSError:
            return False


def daemon(keeper: Topickeeper, *flags: str, env: Mapping[str, str] | None = None) -> Daemon:
    """`run` on the keeper's cluster. `flags` name the source: "topics", or a `Repository`'s."""
    return Daemon(keeper, "run", *keeper.connection, *flags, env=env)


class Repository:
    """Makes the keeper's folder topics/ a git repository."""

    def __init__(self, keeper: Topickeeper) -> None:
        self.folder: Path = keeper.folder / "topics"
        self.flags = ("--git", str(self.folder), "--branch", "main")
        self.git("init", "--initial-branch=main")

    def commit(self, subject: str = "Change topics", *flags: str) -> str:
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", subject, *flags)
        return self.git("rev-parse", "HEAD").strip()

    def git(self, *args: str) -> str:
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        command = ["git", "-C", str(self.folder), *identity, *args]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def replace_secret(file: Path, text: str) -> None:
    """Replace the file in one step, as the kubelet does."""
    new = file.with_suffix(".new")
    new.write_text(text)
    new.replace(file)
