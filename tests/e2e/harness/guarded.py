"""One broker with an authorizer, and a SASL listener for users who are not super users."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.cluster import Cluster, properties_text
from harness.ports import dead_port
from harness.security import PASSWORD, PLAIN_MODULE, SCRAM_MODULE

AUTHORIZERS = {
    "zookeeper": "kafka.security.authorizer.AclAuthorizer",
    "kraft": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
}
SCRAM_MECHANISMS = ("SCRAM-SHA-256", "SCRAM-SHA-512")


def credentials(user: str, password: str = PASSWORD, mechanism: str = "PLAIN") -> dict[str, str]:
    module = PLAIN_MODULE if mechanism == "PLAIN" else SCRAM_MODULE
    return {
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": mechanism,
        "sasl.jaas.config": f'{module} required username="{user}" password="{password}";',
    }


class GuardedCluster(Cluster):
    """In plain text everyone is a super user. With SASL only admin is."""

    def __init__(self, backend: str, folder: Path) -> None:
        with dead_port() as plain, dead_port() as sasl:
            self.plain, self.sasl = f"127.0.0.1:{plain}", f"127.0.0.1:{sasl}"
        self._tools_use_sasl = False
        authorizer = {
            "authorizer.class.name": AUTHORIZERS[backend],
            "super.users": "User:ANONYMOUS;User:admin",
        }
        accounts = " ".join(f'user_{user}="{PASSWORD}"' for user in ("admin", "alice", "bob"))
        modules = {"PLAIN": f"{PLAIN_MODULE} required {accounts};"}
        modules |= dict.fromkeys(SCRAM_MECHANISMS, f"{SCRAM_MODULE} required;")
        protocols = "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT"
        listeners = {
            "listeners": f"PLAINTEXT://{self.plain},SASL_PLAINTEXT://{self.sasl}",
            "listener.security.protocol.map": protocols,
            "sasl.enabled.mechanisms": ",".join(modules),
        }
        for mechanism, module in modules.items():
            listeners[f"listener.name.sasl_plaintext.{mechanism.lower()}.sasl.jaas.config"] = module
        super().__init__(backend, folder, 1, authorizer, listeners)

    @property
    def bootstrap(self) -> str:
        return self.sasl if self._tools_use_sasl else self.plain

    @contextmanager
    def over_sasl(self) -> Iterator[None]:
        """Send Kafka's tools and clients to the SASL listener inside a `with` block."""
        self._tools_use_sasl = True
        try:
            yield
        finally:
            self._tools_use_sasl = False

    def login(self, user: str, password: str = PASSWORD, mechanism: str = "PLAIN") -> list[str]:
        file = self.folder / f"{user}.properties"
        # Java reads properties files as Latin-1.
        text = properties_text(credentials(user, password, mechanism))
        file.write_text("".join(c if c.isascii() else f"\\u{ord(c):04x}" for c in text))
        return ["--command-config", str(file)]
