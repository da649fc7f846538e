"""Starts KafkaDriver.java and exchanges JSON lines with it."""

import json
import select
import subprocess
from pathlib import Path
from typing import Any

REPLY_SECONDS = 180

JAVA = [
    "java",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Xmx512m",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
]


class Driver:
    def __init__(self, classpath: str) -> None:
        self._process = subprocess.Popen(
            [*JAVA, "-cp", classpath, Path(__file__).with_name("KafkaDriver.java")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def call(self, op: str, **fields: object) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        print(json.dumps({"op": op, **fields}), file=requests, flush=True)
        if not select.select([replies], [], [], REPLY_SECONDS)[0]:
            self._process.kill()  # A late reply would be read as the next one.
        line = replies.readline()
        if not line:
            raise RuntimeError(f"the Kafka driver did not answer {op} {fields}")
        reply = json.loads(line)
        if "error" in reply:
            raise RuntimeError(f"{op} {fields}: {reply['error']}")
        return reply["result"]

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
