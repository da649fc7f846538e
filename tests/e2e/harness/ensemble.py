"""ZooKeeper servers with TLS and SASL, and a broker that keeps its znodes to itself."""

import re
import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from harness.cluster import Cluster, properties_text
from harness.driver import JAVA
from harness.ports import dead_port
from harness.security import PASSWORD
from harness.waiting import eventually

DIGEST_MODULE = "org.apache.zookeeper.server.auth.DigestLoginModule"


def jaas(section: str, module: str, **options: object) -> str:
    lines = "".join(f'\n    {key}="{value}"' for key, value in options.items())
    return f"{section} {{\n  {module} required{lines};\n}};\n"


def tls_properties(stores: Path, trust: str = "ca.crt", key: str = "client.pem") -> dict[str, str]:
    """What Kafka's --zk-tls-config-file holds."""
    properties = {
        "zookeeper.ssl.client.enable": "true",
        "zookeeper.clientCnxnSocket": "org.apache.zookeeper.ClientCnxnSocketNetty",
    }
    for kind, file in (("truststore", trust), ("keystore", key)):
        if file:
            properties[f"zookeeper.ssl.{kind}.location"] = str(stores / file)
        if file.endswith((".p12", ".jks")):
            properties[f"zookeeper.ssl.{kind}.password"] = PASSWORD
    return properties


def _free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        return [held.enter_context(dead_port()) for _ in range(count)]


class JavaServer:
    """A JVM that reads server.properties and jaas.conf from `folder`, and logs there."""

    def __init__(self, folder: Path, classpath: str, main: str, options: Sequence[str] = ()):
        folder.mkdir(parents=True)
        self.folder = folder
        self._command = [
            *JAVA,
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=info",
            "-Djava.net.preferIPv4Stack=true",
            f"-Djava.security.auth.login.config={folder}/jaas.conf",
            *options,
            *("-cp", classpath, main, str(folder / "server.properties")),
        ]
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text()

    def start(self) -> None:
        """Does nothing if it is running."""
        if not self._process:
            with (self.folder / "log").open("a") as log:
                self._process = subprocess.Popen(self._command, stdout=log, stderr=log)

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
        self._process = None


class ZooKeeperServer(JavaServer):
    """It has a plain port and a TLS port, which requires a client certificate."""

    def __init__(self, folder: Path, classpath: str, options: Sequence[str] = ()) -> None:
        main = "org.apache.zookeeper.server.quorum.QuorumPeerMain"
        super().__init__(folder, classpath, main, options)
        self.plain_port, self.tls_port, self.quorum_port, self.election_port = _free_ports(4)

    def configure(self, login: str, key: Path, trusted: str, more: Mapping[str, object]) -> None:
        """Takes effect at the next start. `trusted` is PEM text."""
        (self.folder / "jaas.conf").write_text(login)
        (self.folder / "trusted.pem").write_text(trusted)
        properties = {
            "dataDir": self.folder,
            "clientPortAddress": "127.0.0.1",
            "clientPort": self.plain_port,
            "secureClientPortAddress": "127.0.0.1",
            "secureClientPort": self.tls_port,
            "serverCnxnFactory": "org.apache.zookeeper.server.NettyServerCnxnFactory",
            "authProvider.sasl": "org.apache.zookeeper.server.auth.SASLAuthenticationProvider",
            "authProvider.x509": "org.apache.zookeeper.server.auth.X509AuthenticationProvider",
            "ssl.keyStore.location": key,
            "ssl.trustStore.location": self.folder / "trusted.pem",
            "4lw.commands.whitelist": "srvr",
            "admin.enableServer": "false",
            "maxClientCnxns": 0,
            "tickTime": 500,
            "initLimit": 60,
            "syncLimit": 20,
            "maxSessionTimeout": 60000,
            "forceSync": "no",
            "preAllocSize": 1024,
        }
        (self.folder / "server.properties").write_text(properties_text({**properties, **more}))

    def mode(self) -> str | None:
        """Returns leader, follower or standalone, or None while it does not serve."""
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.plain_port), 5) as link:
            link.sendall(b"srvr")
            with link.makefile() as reply:
                found = re.search(r"^Mode: (\w+)", reply.read(), re.MULTILINE)
            return found[1] if found else None
        return None


class EnsembleCluster(Cluster):
    """Three ZooKeeper servers, and a broker with zookeeper.set.acl=true.

    The broker is the SASL user kafka, and has the certificate client.p12. The SASL user keeper is
    ZooKeeper's super user.
    """

    def __init__(self, folder: Path, stores: Path) -> None:
        super().__init__("zookeeper", folder, 1)
        self._stores = stores
        classpath = self.script("classpath", "zookeeper").strip()
        self.servers = [
            ZooKeeperServer(folder / f"zk{i}", classpath, ["-Dzookeeper.superUser=keeper"])
            for i in (1, 2, 3)
        ]
        self._broker = JavaServer(folder / "broker", classpath, "kafka.Kafka")
        self._addresses = {
            "BOOTSTRAP": f"127.0.0.1:{_free_ports(1)[0]}",
            "ZOOKEEPER": self.address(),
        }

    def __enter__(self) -> Self:
        self.configure_servers(keeper_password=PASSWORD, authorities=["ca.crt", "other-ca.crt"])
        self._configure_broker()
        try:
            self.start_servers()
            self._broker.start()
            eventually(lambda: self._broker.log[-20_000:], lambda log: "id=1] started" in log)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for server in (self._broker, *self.servers):
            server.kill()

    def address(self, *, tls: bool = True, host: str = "127.0.0.1") -> str:
        ports = (server.tls_port if tls else server.plain_port for server in self.servers)
        return ",".join(f"{host}:{port}" for port in ports) + "/kafka"

    def leader(self) -> ZooKeeperServer:
        return eventually(lambda: [each for each in self.servers if each.mode() == "leader"])[0]

    def start_servers(self) -> None:
        for server in self.servers:
            server.start()
        for server in self.servers:
            eventually(server.mode)

    def configure_servers(self, keeper_password: str, authorities: Sequence[str]) -> None:
        users = {"user_kafka": PASSWORD, "user_guest": PASSWORD, "user_keeper": keeper_password}
        peers = {
            f"server.{i}": f"127.0.0.1:{server.quorum_port}:{server.election_port}"
            for i, server in enumerate(self.servers, start=1)
        }
        trusted = "".join((self._stores / file).read_text() for file in authorities)
        for i, server in enumerate(self.servers, start=1):
            (server.folder / "myid").write_text(str(i))
            login = jaas("Server", DIGEST_MODULE, **users)
            server.configure(login, self._stores / "by-address.pem", trusted, peers)

    def _configure_broker(self) -> None:
        folder = self._broker.folder
        login = jaas("Client", DIGEST_MODULE, username="kafka", password=PASSWORD)
        (folder / "jaas.conf").write_text(login)
        properties = {
            "broker.id": 1,
            "listeners": f"PLAINTEXT://{self.bootstrap}",
            "log.dirs": folder / "data",
            "log.cleaner.enable": "false",
            "offsets.topic.replication.factor": 1,
            "zookeeper.connect": self.zookeeper,
            "zookeeper.set.acl": "true",
            "zookeeper.session.timeout.ms": 60000,
            **tls_properties(self._stores, "trust.p12", "client.p12"),
        }
        (folder / "server.properties").write_text(properties_text(properties))
