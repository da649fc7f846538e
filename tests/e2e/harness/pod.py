"""Runs a pod template's container as a plain process, in place of a Kubernetes node."""

from pathlib import Path

from harness.daemon import Daemon
from harness.kubernetes import Kubernetes
from harness.topickeeper import Json, Topickeeper


class Pod(Daemon):
    """Differs from the template in two ways: it mounts under `folder`, and listens on loopback."""

    def __init__(self, kubernetes: Kubernetes, namespace: str, template: Json, folder: Path):
        self._kubernetes = kubernetes
        self._namespace = namespace
        self._spec = template["spec"]
        self._container = self._spec["containers"][0]
        self._folder = folder

        self._mount_volumes()
        env = {
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": str(kubernetes.port),
            "TOPICKEEPER_SERVICE_ACCOUNT_DIR": str(self._mount_service_account()),
        } | {
            entry["name"]: self._with_local_paths(entry["value"])
            for entry in self._container["env"]
        }
        args = [self._with_local_paths(arg) for arg in self._container["args"]]
        args.remove(f"--listen=[::]:{self._container['ports'][0]['containerPort']}")
        super().__init__(Topickeeper(folder), *args, env=env)

    def passes(self, probe: str) -> bool:
        return self.request(self._container[probe]["httpGet"]["path"])[0] == 200

    def leads(self) -> bool:
        return bool(self.status()["leader"])

    def _with_local_paths(self, text: str) -> str:
        for mount in self._container["volumeMounts"]:
            text = text.replace(mount["mountPath"], str(self._folder / mount["name"]))
        return text

    def _mount_volumes(self) -> None:
        config_maps = f"/api/v1/namespaces/{self._namespace}/configmaps"
        for volume in self._spec["volumes"]:
            files = {}
            if source := volume.get("configMap"):
                files = self._kubernetes.get(f"{config_maps}/{source['name']}")["data"]
            self._mount(volume["name"], files)

    def _mount_service_account(self) -> Path:
        assert self._spec["automountServiceAccountToken"]
        files = {
            "token": self._kubernetes.token(self._namespace, self._spec["serviceAccountName"]),
            "ca.crt": self._kubernetes.certificate.read_text(),
            "namespace": self._namespace,
        }
        return self._mount("serviceaccount", files)

    def _mount(self, name: str, files: dict[str, str]) -> Path:
        """Write the files behind symlinks, as the kubelet does."""
        volume = self._folder / name
        (volume / "..1").mkdir(parents=True)
        (volume / "..data").symlink_to("..1")
        for file, text in files.items():
            (volume / "..1" / file).write_text(text)
            (volume / file).symlink_to(f"..data/{file}")
        return volume
