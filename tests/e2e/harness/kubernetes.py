"""A real Kubernetes API server on loopback. It has no nodes, so it runs no pods."""

import json
import os
import secrets
import ssl
import subprocess
import urllib.error
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path

from harness import ROOT
from harness.daemon import free_port
from harness.topickeeper import Json, Run
from harness.waiting import eventually

CHART = ROOT / "charts/topickeeper"


def helm(folder: Path, *args: str, values: Json | None = None) -> Run:
    """Knows no cluster but that of the kubeconfig in `folder`, if there is one."""
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "KUBECONFIG": f"{folder}/kubeconfig"}
    file = folder / "values.json"
    file.write_text(json.dumps(values or {}))
    command = ["helm", *args, str(CHART), "--values", str(file)]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    return Run(done.returncode, done.stdout, done.stderr)


class Kubernetes:
    """Up for the length of a `with` block. Server logs stay in `folder` afterwards."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.certificate = folder / "server.crt"
        self.port = free_port()
        self._url = f"https://127.0.0.1:{self.port}"
        self._admin_token = secrets.token_hex(16)
        self._servers: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> "Kubernetes":
        self._write_credentials()
        with ExitStack() as on_failure:
            on_failure.push(self)
            self._start_api_server(self._start_etcd())
            eventually(self._is_ready)
            on_failure.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        for server in reversed(self._servers):
            server.kill()
            server.wait()

    def request(
        self, method: str, path: str, body: Json | None = None, token: str | None = None
    ) -> tuple[int, str]:
        """The status and the body. Asks as the administrator unless given a token."""
        headers = {
            "Authorization": f"Bearer {token or self._admin_token}",
            "Content-Type": "application/json",
        }
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self._url + path, data, headers, method=method)
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(
                context=ssl.create_default_context(cafile=self.certificate)
            ),
        )
        try:
            with opener.open(request, timeout=30) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as refusal:
            with refusal:
                return refusal.code, refusal.read().decode()

    def get(self, path: str) -> Json:
        status, text = self.request("GET", path)
        assert status == 200, text
        return dict(json.loads(text))

    def create(self, path: str, body: Json) -> Json:
        status, text = self.request("POST", path, body)
        assert status == 201, text
        return dict(json.loads(text))

    def create_restricted_namespace(self, name: str) -> None:
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.create("/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})

    def install(self, namespace: str, values: Json) -> Json:
        """Install the chart as the release "topickeeper", and return its pod template."""
        release = ("install", "--namespace", namespace, "topickeeper")
        helm(self.folder, *release, values=values).expect(0)
        deployment = self.get(f"/apis/apps/v1/namespaces/{namespace}/deployments/topickeeper")
        return dict(deployment["spec"]["template"])

    def token(self, namespace: str, account: str) -> str:
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token"
        return str(self.create(path, {"spec": {}})["status"]["token"])

    def _write_credentials(self) -> None:
        command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout server.key -out server.crt"
        subject = "-subj /CN=kubernetes -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(
            f"{command} {subject}".split(), cwd=self.folder, check=True, capture_output=True
        )
        (self.folder / "tokens.csv").write_text(f"{self._admin_token},admin,1,system:masters\n")
        server = {"server": self._url, "certificate-authority": str(self.certificate)}
        kubeconfig = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "admin", "user": {"token": self._admin_token}}],
        }
        (self.folder / "kubeconfig").write_text(json.dumps(kubeconfig))

    def _start_etcd(self) -> str:
        clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self._start(
            "etcd",
            f"--listen-client-urls={clients}",
            f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}",
            f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
        )
        return clients

    def _start_api_server(self, etcd: str) -> None:
        self._start(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",  # The others refuse a loopback address.
            f"--secure-port={self.port}",
            "--tls-cert-file=server.crt",
            "--tls-private-key-file=server.key",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--allow-privileged",  # As real clusters do, which leaves refusing to the profile.
            f"--service-account-issuer={self._url}",
            "--service-account-key-file=server.crt",
            "--service-account-signing-key-file=server.key",
            "--service-cluster-ip-range=10.0.0.0/24",
        )

    def _start(self, program: str, *args: str) -> None:
        with (self.folder / f"{program}.log").open("w") as log:
            self._servers.append(
                subprocess.Popen(
                    [program, *args],
                    cwd=self.folder,
                    env={"PATH": os.environ["PATH"]},
                    stdout=log,
                    stderr=log,
                )
            )

    def _is_ready(self) -> bool:
        assert all(server.poll() is None for server in self._servers), f"see {self.folder}/*.log"
        with suppress(OSError):
            return self.request("GET", "/readyz")[0] == 200
        return False
