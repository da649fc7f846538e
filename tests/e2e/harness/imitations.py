"""Imitations of managed services: a proxy makes Apache Kafka differ as their documents say.

They have not been compared with the services themselves. librdkafka asks for newer versions of the
requests, so the records of `produce` and `consume` pass unchanged.
"""

import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

from harness.proxy import Api, Request

# The layout of a message before flexible versions. A tuple is a struct, a list is an array, "s" is
# a nullable string, and any other text is a format of the struct module.
Layout = Any

HEADER = ("h", "h", "i", "s")
API_VERSIONS_REPLY = ("i", "h", [("h", "h", "h")])
PARTITION = ("h", "i", "i", ["i"], ["i"], ["i"])
METADATA_REPLY = ("i", "i", [("i", "s", "i", "s")], "s", "i", [("h", "s", "?", [PARTITION])])
CONFIG = ("s", "s", "?", "b", "?", [("s", "s", "b")])
DESCRIBE_CONFIGS_REPLY = ("i", "i", [("h", "s", "b", "s", [CONFIG])])
CREATE_TOPICS = (HEADER, [("s", "i", "h", [("i", ["i"])], [("s", "s")])], "i", "?")
CREATE_TOPICS_REPLY = ("i", "i", [("s", "h", "s")])
ALTER_CONFIGS = (HEADER, [("b", "s", [("s", "b", "s")])], "?")

# The versions that those layouts describe. Metadata v5 has no topic ids.
NEWEST = {
    Api.METADATA: 5,
    Api.DESCRIBE_CONFIGS: 2,
    Api.CREATE_TOPICS: 4,
    Api.CREATE_PARTITIONS: 1,
    Api.INCREMENTAL_ALTER_CONFIGS: 0,
}
POLICY_VIOLATION = 44


def decode(layout: Layout, stream: BytesIO) -> Any:
    if isinstance(layout, tuple):
        return [decode(part, stream) for part in layout]
    if isinstance(layout, list):
        return [decode(layout[0], stream) for _ in range(decode("i", stream))]
    if layout == "s":
        size = decode("h", stream)
        return None if size < 0 else stream.read(size).decode()
    return struct.unpack(f">{layout}", stream.read(struct.calcsize(layout)))[0]


def encode(layout: Layout, value: Any) -> bytes:
    if isinstance(layout, tuple):
        return b"".join(map(encode, layout, value))
    if isinstance(layout, list):
        return encode("i", len(value)) + b"".join(encode(layout[0], item) for item in value)
    if layout == "s":
        text = (value or "").encode()
        return encode("h", -1 if value is None else len(text)) + text
    return struct.pack(f">{layout}", value)


@contextmanager
def editing(layout: Layout, frame: bytearray) -> Iterator[Any]:
    message = decode(layout, BytesIO(frame))
    yield message
    frame[:] = encode(layout, message)


@dataclass(frozen=True)
class Imitation:
    """A proxy's `answer`. It closes the connection on a request that it said it lacks."""

    lacks: tuple[Api, ...] = ()
    drops: tuple[str, ...] = ()  # topic configs that it accepts, and neither keeps nor lists
    fixes: Mapping[str, str] = field(default_factory=dict)  # configs that can have only one value
    hides_replicas: bool = False

    def __call__(self, request: Request) -> bytes | None:
        if request.api in self.lacks:
            return None
        frame = bytearray(request.frame)
        refusals = self._take_forbidden(frame) if request.api == Api.CREATE_TOPICS else []
        layouts = {Api.CREATE_TOPICS: CREATE_TOPICS, Api.INCREMENTAL_ALTER_CONFIGS: ALTER_CONFIGS}
        if request.api in layouts:
            with editing(layouts[Api(request.api)], frame) as message:
                self._drop_configs(message[1])
        reply = bytearray(request.send(bytes(frame)))
        if refusals:
            with editing(CREATE_TOPICS_REPLY, reply) as (_, _, results):
                results += refusals
        self._edit_reply(request.api, int.from_bytes(frame[2:4]), reply)
        return bytes(reply)

    def _take_forbidden(self, frame: bytearray) -> list[tuple[str, int, str]]:
        """Remove from a request the topics that it refuses, and return their results."""
        with editing(CREATE_TOPICS, frame) as (_, topics, *_):
            refused = {
                topic[0]: key
                for topic in topics
                for key, value in topic[-1]
                if self.fixes.get(key, value) != value
            }
            topics[:] = [topic for topic in topics if topic[0] not in refused]
        return [
            (name, POLICY_VIOLATION, f"{key} cannot be changed") for name, key in refused.items()
        ]

    def _drop_configs(self, resources: list[Any]) -> None:
        for *_, configs in resources:
            configs[:] = [config for config in configs if config[0] not in self.drops]

    def _edit_reply(self, api: int, version: int, reply: bytearray) -> None:
        if api == Api.API_VERSIONS and version == 0:
            with editing(API_VERSIONS_REPLY, reply) as (_, _, apis):
                apis[:] = [
                    (key, oldest, NEWEST.get(key, newest))
                    for key, oldest, newest in apis
                    if key not in self.lacks
                ]
        elif api == Api.DESCRIBE_CONFIGS:
            with editing(DESCRIBE_CONFIGS_REPLY, reply) as (_, _, resources):
                self._drop_configs(resources)
        elif api == Api.METADATA and version == NEWEST[Api.METADATA] and self.hides_replicas:
            with editing(METADATA_REPLY, reply) as (*_, topics):
                for *_, partitions in topics:
                    for partition in partitions:
                        partition[3:] = [], [], []


CONFLUENT_CLOUD = Imitation(fixes={"compression.type": "producer"})
REDPANDA = Imitation(
    lacks=(Api.ELECT_LEADERS, Api.DESCRIBE_CLUSTER),
    drops=(
        "min.insync.replicas",
        "unclean.leader.election.enable",
        "leader.replication.throttled.replicas",
        "follower.replication.throttled.replicas",
    ),
)
EVENT_HUBS = Imitation(
    lacks=(
        Api.DESCRIBE_ACLS,
        Api.DESCRIBE_LOG_DIRS,
        Api.ELECT_LEADERS,
        Api.INCREMENTAL_ALTER_CONFIGS,
        Api.ALTER_PARTITION_REASSIGNMENTS,
        Api.LIST_PARTITION_REASSIGNMENTS,
        Api.DESCRIBE_CLIENT_QUOTAS,
        Api.DESCRIBE_CLUSTER,
    ),
    hides_replicas=True,
)
