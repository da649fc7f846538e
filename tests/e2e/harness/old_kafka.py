"""Clusters of releases before 3.0, read with the tools of their own release."""

from pathlib import Path

from harness.cluster import Cluster

AUTHORIZER = {
    "authorizer.class.name": "kafka.security.auth.SimpleAclAuthorizer",
    "super.users": "User:ANONYMOUS",
}


class OldCluster(Cluster):
    def __init__(self, folder: Path, release: str) -> None:
        super().__init__("zookeeper", folder, 2, AUTHORIZER, release=release)
        self.version = tuple(int(part) for part in release.split("."))

    def tool(self, name: str, *args: str) -> str:
        """Without the spaces after colons, which differ between releases."""
        return self.script("tool", name, *args).replace(": ", ":")

    def describe(self, topic: str) -> str:
        return self.tool("topics", *self.flags, "--describe", "--topic", topic)

    def acls(self) -> str:
        properties = f"zookeeper.connect={self.zookeeper}"
        return self.tool("acls", "--authorizer-properties", properties, "--list")

    def quotas(self) -> str:
        entity = ("--entity-type", "users", "--entity-type", "clients")
        return self.tool("configs", *self.flags, "--describe", *entity)

    def consume(self, topic: str, count: int) -> list[str]:
        limits = ("--max-messages", str(count), "--timeout-ms", "60000")
        flags = ("--bootstrap-server", self.bootstrap, "--topic", topic, "--from-beginning")
        return self.tool("console-consumer", *flags, *limits).split()

    def restart_brokers(self) -> None:
        for broker in self.brokers:
            self.restart(broker)
