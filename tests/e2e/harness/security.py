"""A broker with a listener for each kind of security, its certificates and a token endpoint."""

import base64
import json
import subprocess
import time
from collections.abc import Mapping
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from harness.cluster import Cluster
from harness.ports import dead_port
from harness.private_ca import serve_over_tls

# Every password and client secret contains this, so one search finds any leak in an output.
SECRET = "s3cret"
PASSWORD = f"right-{SECRET}"
WRONG_PASSWORD = f"wrong-{SECRET}"
KEY_PASSWORD = f"key-{SECRET}"

PLAIN_MODULE = "org.apache.kafka.common.security.plain.PlainLoginModule"
SCRAM_MODULE = "org.apache.kafka.common.security.scram.ScramLoginModule"
OAUTH_MODULE = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule"
STRIMZI_HANDLER = "io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler"

# Users of SASL PLAIN. All but admin start without any ACL.
USERS = ["admin", "stranger", "planner", "applier", "deleter", "owner"]

LISTENERS = {
    "PLAINTEXT": "PLAINTEXT",
    "TLS": "SSL",  # its certificate is for 127.0.0.1
    "NAMED": "SSL",  # its certificate is for localhost
    "MUTUAL": "SSL",
    "SASL_PLAINTEXT": "SASL_PLAINTEXT",
    "SASL_SSL": "SASL_SSL",
    "UNREACHABLE": "PLAINTEXT",  # advertised at a closed port
}


def make_stores(folder: Path) -> None:
    """Fill `folder` with two CAs, their certificates, and key and trust stores in each format."""

    def run(command: str) -> None:
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)

    def issue(name: str, issuer: str = "", extension: str = "basicConstraints=CA:FALSE") -> None:
        signer = f"-CA {issuer}.crt -CAkey {issuer}.key -addext {extension}" if issuer else ""
        run(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2 "
            f"-subj /CN={name} -keyout {name}.key -out {name}.crt {signer}"
        )
        concatenate(f"{name}.pem", f"{name}.key", f"{name}.crt")

    def concatenate(target: str, *parts: str) -> None:
        (folder / target).write_text("".join((folder / part).read_text() for part in parts))

    issue("ca")
    issue("other-ca")
    issue("by-address", "ca", "subjectAltName=IP:127.0.0.1")
    issue("by-name", "ca", "subjectAltName=DNS:localhost")
    issue("outsider", "other-ca")
    # The broker knows only the root, so a client must send its whole chain.
    issue("team-ca", "ca", "keyUsage=keyCertSign")
    issue("client", "team-ca")
    concatenate("chain.crt", "client.crt", "team-ca.crt")
    concatenate("client.pem", "client.key", "chain.crt")
    run(f"openssl pkcs8 -topk8 -in client.key -out locked.key -passout pass:{KEY_PASSWORD}")
    concatenate("locked.pem", "locked.key", "chain.crt")
    export = f"openssl pkcs12 -export -in client.pem -passout pass:{PASSWORD}"
    run(f"{export} -out client.p12")
    run(f"{export} -out client-legacy.p12 -legacy")

    keytool = f"keytool -importcert -noprompt -file ca.crt -storepass {PASSWORD} -keystore"
    option = "-J-Dkeystore.pkcs12"
    run(f"{keytool} trust.p12")
    run(f"{keytool} trust.jks -storetype JKS")
    run(f"{keytool} trust.jceks -storetype JCEKS")
    run(f"{keytool} trust-legacy.p12 {option}.legacy")
    run(f"{keytool} open.p12 {option}.certProtectionAlgorithm=NONE {option}.macAlgorithm=NONE")
    run(f"openssl pkcs12 -export -in by-name.pem -passout pass:{PASSWORD} -out by-name.p12")
    to_jks = (
        f"keytool -importkeystore -srcstorepass {PASSWORD} -srcalias 1 "
        f"-deststoretype JKS -deststorepass {PASSWORD} -srckeystore"
    )
    run(f"{to_jks} client.p12 -destkeystore client.jks")
    run(f"{to_jks} client.p12 -destkeystore locked.jks -destkeypass {KEY_PASSWORD}")
    run(f"{to_jks} by-name.p12 -destkeystore by-name.jks -destkeypass {KEY_PASSWORD}")
    # Many key stores also hold the CA, so that one file serves as both stores.
    run(f"{keytool} locked.jks")


class SecureCluster(Cluster):
    """One KRaft broker with ACLs. Kafka's tools reach it in plain text, as a super user."""

    def __init__(self, folder: Path, stores: Path, closed_port: int) -> None:
        self._stores = stores
        self._closed_port = closed_port
        with ExitStack() as held:
            self.ports = {listener: held.enter_context(dead_port()) for listener in LISTENERS}
        authorizer = {
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:admin;User:ad=min,2;User:CN=client",
        }
        security = self._listeners() | self._tls() | self._sasl()
        super().__init__("kraft", folder, 1, authorizer, security)

    @property
    def bootstrap(self) -> str:
        return self.address("PLAINTEXT")

    def address(self, listener: str) -> str:
        return f"127.0.0.1:{self.ports[listener]}"

    def _listeners(self) -> dict[str, str]:
        bound = {listener: self.address(listener) for listener in LISTENERS}
        advertised = bound | {
            "NAMED": f"localhost:{self.ports['NAMED']}",
            "UNREACHABLE": f"127.0.0.1:{self._closed_port}",
        }
        protocols = LISTENERS | {"CONTROLLER": "PLAINTEXT"}
        return {
            "listeners": ",".join(f"{name}://{at}" for name, at in bound.items()),
            "advertised.listeners": ",".join(f"{name}://{at}" for name, at in advertised.items()),
            "listener.security.protocol.map": ",".join(map(":".join, protocols.items())),
            "num.network.threads": "1",
        }

    def _tls(self) -> dict[str, str]:
        return {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": f"{self._stores}/by-address.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": f"{self._stores}/ca.crt",
            "listener.name.named.ssl.keystore.location": f"{self._stores}/by-name.pem",
            "listener.name.mutual.ssl.client.auth": "required",
        }

    def _sasl(self) -> dict[str, str]:
        accounts = " ".join(f'user_{user}="{PASSWORD}"' for user in USERS)
        logins = {
            "PLAIN": f"{PLAIN_MODULE} required {accounts};",
            "SCRAM-SHA-256": f"{SCRAM_MODULE} required;",
            "SCRAM-SHA-512": f"{SCRAM_MODULE} required;",
            "OAUTHBEARER": f'{OAUTH_MODULE} required unsecuredLoginStringClaim_sub="broker";',
        }
        return {"sasl.enabled.mechanisms": ",".join(logins)} | {
            f"listener.name.{listener}.{mechanism.lower()}.sasl.jaas.config": login
            for listener in ("sasl_plaintext", "sasl_ssl")
            for mechanism, login in logins.items()
        }


def _token_part(fields: Mapping[str, object]) -> str:
    return base64.urlsafe_b64encode(json.dumps(fields).encode()).decode().rstrip("=")


TOKEN_START = _token_part({"alg": "none"})


def token(lifetime_seconds: int = 600) -> str:
    """An unsigned token for admin, which Kafka's default validator accepts."""
    now = int(time.time())
    claims = {"sub": "admin", "iat": now - 600, "exp": now + lifetime_seconds}
    return f"{TOKEN_START}.{_token_part(claims)}."


class TokenEndpoint(HTTPServer):
    """Grants tokens to the client `keeper`, and records each request's form data."""

    def __init__(self, certificate: Path | None = None) -> None:
        super().__init__(("127.0.0.1", 0), _TokenHandler)
        if certificate:
            serve_over_tls(self, certificate)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}/token"
        self.forms: list[str] = []
        self.expires_in = 600


class _TokenHandler(BaseHTTPRequestHandler):
    server: TokenEndpoint

    def do_POST(self) -> None:
        self.server.forms.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        client = base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
        known = client == f"keeper:{PASSWORD}"
        granted = {"access_token": token(), "expires_in": self.server.expires_in}
        # Some servers echo the credentials in their error.
        refused = {"error": "invalid_client", "error_description": f"unknown client {client}"}
        body = json.dumps(granted if known else refused).encode()
        self.send_response(200 if known else 401)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
