"""Runs an image archive with no container engine. It needs root."""

import json
import subprocess
import tarfile
from pathlib import Path

# Each step replaces the last, so a signal reaches the container's first process. The mounts are
# private, and end with it.
_ENTER = """
root=$1 user=$2 && shift 2
mount --bind . "$root/mnt"
mount --rbind /dev "$root/dev"
mount --types proc proc "$root/proc"
exec unshare --root="$root" --wd=/mnt --setuid="${user%:*}" --setgid="${user#*:}" "$@"
"""


class Image:
    """Its containers share the host's network, and work in the current folder, as /mnt."""

    WORKING_FOLDER = "/mnt"

    def __init__(self, archive: Path, root: Path) -> None:
        self.root = root
        with tarfile.open(archive) as opened:

            def read(name: str) -> bytes:
                member = opened.extractfile(name)
                assert member, name
                return member.read()

            [manifest] = json.loads(read("manifest.json"))
            self.tags: list[str] = manifest["RepoTags"]
            description = json.loads(read(manifest["Config"]))
            for layer in manifest["Layers"]:
                subprocess.run(
                    ["tar", "-x", "--numeric-owner", "-C", root], input=read(layer), check=True
                )
        root.chmod(0o755)
        self.architecture: str = description["architecture"]
        self._config = description["config"]

    def command(self, entrypoint: list[str] | None = None) -> list[str]:
        """Starts the image's entrypoint, or another. To Docker, [""] means none."""
        words = self._config["Entrypoint"] if entrypoint is None else entrypoint
        enter = ["unshare", "--mount", "sh", "-ec", _ENTER, "sh", str(self.root)]
        variables = ["HOME=/nonexistent", *self._config["Env"]]
        return [*enter, self._config["User"], "/usr/bin/env", *variables, *filter(None, words)]
