"""An MIT KDC on loopback, and a broker that accepts its tickets."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self
from unittest.mock import patch

from harness.cluster import Cluster
from harness.ports import dead_port
from harness.waiting import eventually

REALM = "TOPICKEEPER.TEST"
KERBEROS_MODULE = "com.sun.security.auth.module.Krb5LoginModule"


def krb5_conf(kdc_port: int, folder: Path) -> str:
    """Names the one KDC, and keeps clients away from DNS and from the user's own tickets."""
    return f"""\
[libdefaults]
default_realm = {REALM}
default_ccache_name = FILE:{folder}/default.cache
default_client_keytab_name = FILE:{folder}/default.keytab
dns_lookup_kdc = false
dns_lookup_realm = false
dns_uri_lookup = false
dns_canonicalize_hostname = false
qualify_shortname = ""
rdns = false
[realms]
{REALM} = {{
  kdc = 127.0.0.1:{kdc_port}
}}
"""


class Kdc:
    """Runs inside a `with` block. Its log stays in `folder` afterwards."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = folder / "krb5.conf"
        self.log = folder / "kdc.log"
        with dead_port() as port:
            self.port = port
        self._env = {
            "PATH": os.environ["PATH"],
            "KRB5_CONFIG": str(self.config),
            "KRB5_KDC_PROFILE": str(folder / "kdc.conf"),
        }

    def __enter__(self) -> Self:
        self.config.write_text(krb5_conf(self.port, self.folder))
        (self.folder / "kdc.conf").write_text(self._kdc_conf())
        self.run("kdb5_util", "create", "-s", "-P", "master")
        self.log.touch()
        self._process = subprocess.Popen(["krb5kdc", "-n"], env=self._env)
        try:
            eventually(self.log.read_text, lambda said: "commencing operation" in said)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def add(self, principal: str, keytab: Path, ticket_seconds: int = 3600) -> None:
        options = ("-randkey", "+requires_preauth", "-maxlife", f"{ticket_seconds}s")
        self.run("kadmin.local", "addprinc", *options, principal)
        self.new_key(principal, keytab)

    def new_key(self, principal: str, keytab: Path) -> None:
        """Older keytabs of this principal stop working."""
        self.run("kadmin.local", "ktadd", "-k", str(keytab), principal)

    def kinit(self, principal: str, keytab: Path, cache: Path | str) -> None:
        self.run("kinit", "-k", "-t", str(keytab), "-c", str(cache), principal)

    def run(self, *command: str) -> None:
        done = subprocess.run(command, env=self._env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    def _kdc_conf(self) -> str:
        program = shutil.which("krb5kdc")
        assert program, "krb5kdc is not on PATH: see need_kerberos in scripts/lib/install.sh"
        # An unpacked KDC has its database module beside it, and not where it looks by default.
        modules = next(Path(program).parents[1].glob("lib*/**/krb5/plugins/kdb"))
        return f"""\
[kdcdefaults]
kdc_listen = 127.0.0.1:{self.port}
kdc_tcp_listen = 127.0.0.1:{self.port}
[realms]
{REALM} = {{
  database_name = {self.folder}/principals
  key_stash_file = {self.folder}/stash
}}
[dbmodules]
db_module_dir = {modules}
[logging]
default = FILE:{self.log}
"""


class KerberosCluster(Cluster):
    """One KRaft broker. Kafka's tools reach it in plain text."""

    def __init__(self, folder: Path, keytab: Path) -> None:
        with dead_port() as self._plain_port, dead_port() as port:
            self.kerberos_address = f"localhost:{port}"
        plain = f"PLAINTEXT://{self.bootstrap}"
        login = (
            f"{KERBEROS_MODULE} required useKeyTab=true storeKey=true isInitiator=false "
            f'keyTab="{keytab}" principal="kafka/localhost@{REALM}";'
        )
        protocols = "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,KERBEROS:SASL_PLAINTEXT"
        properties = {
            "listeners": f"{plain},KERBEROS://127.0.0.1:{port}",
            "advertised.listeners": f"{plain},KERBEROS://{self.kerberos_address}",
            "listener.security.protocol.map": protocols,
            "sasl.enabled.mechanisms": "GSSAPI",
            "sasl.kerberos.service.name": "kafka",
            "listener.name.kerberos.gssapi.sasl.jaas.config": login,
            # Short sessions make a client that keeps running log in again.
            "connections.max.reauth.ms": "3000",
        }
        super().__init__("kraft", folder, 1, None, properties)

    @property
    def bootstrap(self) -> str:
        return f"127.0.0.1:{self._plain_port}"


@contextmanager
def kerberos_cluster(folder: Path, kdc: Kdc) -> Iterator[KerberosCluster]:
    keytab = kdc.folder / "broker.keytab"
    kdc.add("kafka/localhost", keytab)
    cluster = KerberosCluster(folder, keytab)
    # Java ignores KRB5_CONFIG, and without a krb5.conf it would ask DNS for the realm.
    with patch.dict(os.environ, JAVA_TOOL_OPTIONS=f"-Djava.security.krb5.conf={kdc.config}"):
        cluster.__enter__()
    try:
        yield cluster
    finally:
        cluster.__exit__()
