"""Direct access to a Kafka cluster's znodes, and fake clusters made only of znodes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

from kazoo.client import KazooClient

CLUSTER_ID = "cGxhbnRlZC1jbHVzdGVyMQ"
TOPIC_ID = "cGxhbnRlZC10b3BpYy0wMQ"


def encode(data: object) -> bytes | None:
    """Bytes and None are stored as they are, anything else as JSON."""
    if data is None or isinstance(data, bytes):
        return data
    return json.dumps(data, separators=(",", ":")).encode()


def topic_node(assignment: Sequence[Sequence[int]], **fields: object) -> dict[str, object]:
    partitions = {str(partition): replicas for partition, replicas in enumerate(assignment)}
    return {"version": 1, "partitions": partitions, **fields}


def config_node(config: Mapping[str, object], **fields: object) -> dict[str, object]:
    return {"version": 1, "config": config, **fields}


class Znodes:
    """A ZooKeeper session on `host:port/chroot`."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.client = KazooClient(address, timeout=30)
        self.client.start(timeout=60)

    def close(self) -> None:
        self.client.stop()
        self.client.close()

    def exists(self, path: str) -> bool:
        return self.client.exists(path) is not None

    def read(self, path: str) -> Any:
        return json.loads(self.client.get(path)[0])

    def children(self, path: str) -> list[str]:
        return sorted(self.client.get_children(path))

    def put(self, path: str, data: object = None, *, ephemeral: bool = False) -> None:
        """Create the node, replacing one that has no children."""
        if self.exists(path):
            self.client.delete(path)
        self.client.create(path, encode(data), ephemeral=ephemeral, makepath=True)

    def walk(self, path: str = "") -> Iterator[str]:
        for child in self.children(path or "/"):
            yield f"{path}/{child}"
            yield from self.walk(f"{path}/{child}")

    def last_writes(self, *paths: str) -> dict[str, int]:
        """The transaction that last wrote each node; every node when no path is given."""
        return {path: self.client.exists(path).mzxid for path in paths or self.walk()}

    def notifications(self) -> list[Any]:
        return [self.read(f"/config/changes/{name}") for name in self.children("/config/changes")]


class PlantedCluster(Znodes):
    """The znodes of a healthy three-broker cluster, with no brokers to act on them."""

    def __init__(self, address: str, broker_port: int) -> None:
        server, _, chroot = address.partition("/")
        with closing(Znodes(server)) as root:
            root.put(f"/{chroot}")
        super().__init__(address)
        self._broker_port = broker_port
        for path in (
            "/brokers/topics",
            "/config/topics",
            "/config/changes",
            "/admin/delete_topics",
        ):
            self.put(path)
        self.put("/cluster/id", {"version": "1", "id": CLUSTER_ID})
        self.put("/controller_epoch", b"1")
        self.put_controller()
        for broker, rack in enumerate("abc", start=1):
            self.put_broker(broker, rack=rack)

    def put_controller(self, *, ephemeral: bool = True, **fields: object) -> None:
        node = {"version": 2, "brokerid": 1, "timestamp": "1", "kraftControllerEpoch": -1}
        self.put("/controller", node | fields, ephemeral=ephemeral)

    def put_broker(self, broker: int, *, without: Sequence[str] = (), **fields: object) -> None:
        node = {
            "version": 5,
            "host": "127.0.0.1",
            "port": self._broker_port,
            "endpoints": [f"PLAINTEXT://127.0.0.1:{self._broker_port}"],
            "listener_security_protocol_map": {"PLAINTEXT": "PLAINTEXT"},
            "features": {},
            "jmx_port": -1,
            "timestamp": "1",
            **fields,
        }
        kept = {key: value for key, value in node.items() if key not in without}
        self.put(f"/brokers/ids/{broker}", kept, ephemeral=True)

    def put_topic(
        self,
        name: str,
        assignment: Sequence[Sequence[int]] = ((1,),),
        config: Mapping[str, object] | None = None,
        **fields: object,
    ) -> None:
        """Write a topic's znodes as the controller would. Each first replica is the leader."""
        self.put(f"/config/topics/{name}", config_node(config or {}))
        self.put(f"/brokers/topics/{name}", topic_node(assignment, **fields))
        for partition, replicas in enumerate(assignment):
            state = {"leader": replicas[0], "isr": replicas, "leader_epoch": 0}
            self.put(
                f"/brokers/topics/{name}/partitions/{partition}/state",
                {"version": 1, "controller_epoch": 1, **state},
            )

    def put_topics(self, nodes: Mapping[str, object], config: Mapping[str, object]) -> None:
        """Write many topic nodes quickly, with one config and no partition states."""
        names = list(nodes)
        for start in range(0, len(names), 500):
            batch = self.client.transaction()
            for name in names[start : start + 500]:
                batch.create(f"/brokers/topics/{name}", encode(nodes[name]))
                batch.create(f"/config/topics/{name}", encode(config_node(config)))
            batch.commit()

    def set_config(self, name: str, config: Mapping[str, object]) -> None:
        self.client.set(f"/config/topics/{name}", encode(config_node(config)))

    def config_of(self, name: str) -> dict[str, str]:
        return dict(self.read(f"/config/topics/{name}")["config"])
