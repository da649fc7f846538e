"""A loopback mock of AWS, and a broker that asks it about each MSK IAM login.

botocore, AWS's own library, only computes signatures here. It is given the keys and sends nothing.
"""

import base64
import json
import os
import subprocess
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Self
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

from botocore.auth import SigV4QueryAuth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from harness.cluster import Cluster
from harness.ports import dead_port
from harness.security import OAUTH_MODULE, PLAIN_MODULE, SECRET

REGION = "eu-west-1"
# What the mock wants in return for credentials. It has characters that a form must escape.
IDENTITY_TOKEN = f"identity-{SECRET}+/="
CONNECT = {"Action": "kafka-cluster:Connect"}
ROLE_PATH = "/latest/meta-data/iam/security-credentials/"
SIGNED_SECONDS = 900

Reply = tuple[int, str]
STS_ERROR = "<Error><Code>AccessDenied</Code><Message>{} is not valid</Message></Error>"
DENIED = (403, STS_ERROR.format(IDENTITY_TOKEN))


@dataclass(frozen=True)
class Keys:
    identity: str
    key_id: str
    secret: str
    session_token: str
    expires_at: float

    @property
    def variables(self) -> dict[str, str]:
        return {
            "AWS_ACCESS_KEY_ID": self.key_id,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_SESSION_TOKEN": self.session_token,
        }

    @property
    def profile(self) -> str:
        return "".join(f"{key.lower()} = {text}\n" for key, text in self.variables.items() if text)


def _query_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query))


def _lower_keys(fields: Mapping[str, str]) -> dict[str, str]:
    return {key.lower(): value for key, value in fields.items()}


class Aws(HTTPServer):
    """IAM, STS, a container's credentials endpoint and the instance metadata service."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _AwsHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._keys: dict[str, Keys] = {}
        self.reset()

    def reset(self) -> None:
        self.logins: list[tuple[str, Keys]] = []  # those accepted, with their mechanisms
        self.sts_calls: list[dict[str, str]] = []
        self.sts_region = REGION
        self.lifetime_seconds = 3600

    def issue(self, identity: str, *, temporary: bool = False) -> Keys:
        key_id = f"TESTKEY{len(self._keys)}"
        token = f"session-{SECRET}+/{key_id}==" if temporary else ""
        expires_at = int(time.time()) + self.lifetime_seconds
        self._keys[key_id] = Keys(identity, key_id, f"{SECRET}/+{key_id}", token, expires_at)
        return self._keys[key_id]

    def answer(self, method: str, path: str, headers: Mapping[str, str], body: str) -> Reply:
        has_metadata_token = headers.get("x-aws-ec2-metadata-token") == IDENTITY_TOKEN
        match method, urlsplit(path).path:
            case "POST", "/login/AWS_MSK_IAM":
                return self._check_payload(json.loads(body))
            case "POST", "/login/OAUTHBEARER":
                return self._check_token(base64.urlsafe_b64decode(body + "==").decode())
            case _, "/":
                return self._sts(_query_of(path) | dict(parse_qsl(body)))
            case "GET", "/container" if headers.get("authorization") == IDENTITY_TOKEN:
                return 200, json.dumps(self._grant("container", "Token"))
            case "PUT", "/latest/api/token" if "x-aws-ec2-metadata-token-ttl-seconds" in headers:
                return 200, IDENTITY_TOKEN
            case "GET", route if has_metadata_token and route == ROLE_PATH:
                return 200, "node"
            case "GET", route if has_metadata_token and route == ROLE_PATH + "node":
                return 200, json.dumps(self._grant("instance", "Token"))
        return DENIED

    def _signer(
        self, url: str, service: str, region: str, asked: Mapping[str, str], sent: Mapping[str, str]
    ) -> Keys | None:
        """The live keys with which botocore turns the query `asked` into exactly `sent`."""
        keys = self._keys.get(sent["x-amz-credential"].partition("/")[0])
        signed_at = datetime.strptime(sent["x-amz-date"], "%Y%m%dT%H%M%S%z")
        now = time.time()
        if not keys or keys.expires_at < now or abs(now - signed_at.timestamp()) > SIGNED_SECONDS:
            return None
        request = AWSRequest("GET", url, params=dict(asked))
        credentials = Credentials(keys.key_id, keys.secret, keys.session_token or None)
        with patch("botocore.auth.get_current_datetime", return_value=signed_at):
            SigV4QueryAuth(credentials, service, region, SIGNED_SECONDS).add_auth(request)
        return keys if _lower_keys(_query_of(request.url)) == sent else None

    def _check_payload(self, fields: dict[str, str]) -> Reply:
        if (fields.pop("version"), fields.pop("host")) != ("2020_10_22", "127.0.0.1"):
            return DENIED
        return self._log_in("AWS_MSK_IAM", "https://127.0.0.1/", fields)

    def _check_token(self, url: str) -> Reply:
        expected = f"https://kafka.{REGION}.amazonaws.com/"  # signed, never called
        if url.partition("?")[0] != expected:
            return DENIED
        return self._log_in("OAUTHBEARER", expected, _lower_keys(_query_of(url)))

    def _log_in(self, mechanism: str, url: str, fields: dict[str, str]) -> Reply:
        del fields["user-agent"]  # It is required, but not signed.
        keys = self._signer(url, "kafka-cluster", REGION, CONNECT, fields)
        if not keys:
            return DENIED
        self.logins.append((mechanism, keys))
        return 200, str(int(keys.expires_at * 1000))

    def _sts(self, query: Mapping[str, str]) -> Reply:
        """A role's identity tells who assumed it, as in "user>role"."""
        asked = {key: value for key, value in query.items() if not key.startswith("X-Amz-")}
        self.sts_calls.append(asked)
        if asked["Action"] == "AssumeRole":
            keys = self._signer(f"{self.url}/", "sts", self.sts_region, asked, _lower_keys(query))
            caller = keys and keys.identity
        else:
            caller = "web" if asked["WebIdentityToken"] == IDENTITY_TOKEN else None
        if not caller:
            return 403, STS_ERROR.format(asked.get("WebIdentityToken", "The signature"))
        granted = self._grant(f"{caller}>{asked['RoleArn'].rpartition('/')[2]}", "SessionToken")
        elements = "".join(f"  <{key}>{value}</{key}>\n" for key, value in granted.items())
        return 200, f"<Response><Credentials>\n{elements}</Credentials></Response>"

    def _grant(self, identity: str, token_field: str) -> dict[str, str]:
        keys = self.issue(identity, temporary=True)
        return {
            "AccessKeyId": keys.key_id,
            "SecretAccessKey": keys.secret,
            token_field: keys.session_token,
            "Expiration": f"{datetime.fromtimestamp(keys.expires_at, UTC):%Y-%m-%dT%H:%M:%SZ}",
        }


class _AwsHandler(BaseHTTPRequestHandler):
    server: Aws

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        headers = _lower_keys(dict(self.headers))
        status, text = self.server.answer(self.command, self.path, headers, body)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())

    do_POST = do_PUT = do_GET  # noqa: N815

    def log_message(self, *_: object) -> None:
        pass


class IamCluster(Cluster):
    """One KRaft broker. `flags` lead to its IAM listener, and `bootstrap` to one in plain text."""

    def __init__(self, folder: Path, aws: Aws) -> None:
        self._aws = aws
        with ExitStack() as held:
            self._plain, self._iam = (f"127.0.0.1:{held.enter_context(dead_port())}" for _ in "12")
        protocols = "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,IAM:SASL_PLAINTEXT"
        oauth_login = f'{OAUTH_MODULE} required unsecuredLoginStringClaim_sub="broker";'
        listener = {
            "sasl.enabled.mechanisms": "AWS_MSK_IAM,OAUTHBEARER",
            "aws_msk_iam.sasl.jaas.config": f"{PLAIN_MODULE} required;",  # any module will do
            "oauthbearer.sasl.jaas.config": oauth_login,
            "oauthbearer.sasl.server.callback.handler.class": "MskValidator",
        }
        properties = {
            "listeners": f"PLAINTEXT://{self._plain},IAM://{self._iam}",
            "listener.security.protocol.map": protocols,
            # With any limit, a session also ends when its credentials do.
            "connections.max.reauth.ms": "3600000",
        } | {f"listener.name.iam.{key}": value for key, value in listener.items()}
        super().__init__("kraft", folder, 1, broker_properties=properties)

    def __enter__(self) -> Self:
        agent = f"-javaagent:{self._build_validator()}={self._aws.url}"
        with patch.dict(os.environ, JAVA_TOOL_OPTIONS=agent):
            return super().__enter__()

    @property
    def bootstrap(self) -> str:
        return self._plain

    @property
    def flags(self) -> list[str]:
        return ["--bootstrap-server", self._iam, "--command-config", "client.properties"]

    def _build_validator(self) -> Path:
        classes, manifest, jar = (self.folder / name for name in ("classes", "manifest", "msk.jar"))
        classpath = self.script("classpath", self.backend).strip()
        source = Path(__file__).with_name("MskValidator.java")
        subprocess.run(["javac", "-proc:none", "-cp", classpath, "-d", classes, source], check=True)
        manifest.write_text("Premain-Class: MskValidator\n")
        subprocess.run(["jar", "cfm", jar, manifest, "-C", classes, "."], check=True)
        return jar
