"""How the GitHub Action gets the program: from a release on a local server, or by a build."""

import hashlib
import os
import re
import shutil
import subprocess
import textwrap

import pytest

from harness import ROOT
from harness.files import FileServer
from harness.serving import serving
from harness.topickeeper import Run

ACTION = (ROOT / "action.yml").read_text()
DOWNLOAD, BUILD, _ = (
    textwrap.dedent(script) for script in re.findall(r"run: \|\n((?: {8}.*\n|\n)+)", ACTION)
)
[VERSION] = re.findall(r"topickeeper VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
NAME = f"topickeeper-{VERSION}-linux-amd64"

# It leaves a trace, so a test can tell whether it ran.
PROGRAM = b'#!/bin/sh\ntouch "$RUNNER_TEMP/ran"\necho released\n'
CHECKSUM = hashlib.sha256(PROGRAM).hexdigest()

SLOW_BUILD = """#!/bin/sh
cd "$(dirname "$0")/.." && mkdir -p build
printf '#!/bin/sh\\necho built with CI=%s\\n' "$CI" >build/topickeeper
"""


class Job:
    """A GitHub job, with a copy of the Action whose scripts/build is a stand-in."""

    def __init__(self, folder, server):
        self.action, self.temp = folder / "action", folder / "temp"
        self.release = folder / f"org/topickeeper/releases/download/v{VERSION}"
        shutil.copytree(ROOT / "scripts", self.action / "scripts")
        shutil.copy(ROOT / "CMakeLists.txt", self.action)
        (self.action / "scripts/build").write_text(SLOW_BUILD)
        self.temp.mkdir()
        self.release.mkdir(parents=True)
        (self.release / NAME).write_bytes(PROGRAM)
        (self.release / "SHA256SUMS").write_text(f"{'0' * 64}  {NAME}.old\n{CHECKSUM}  {NAME}\n")
        self.env = {
            "PATH": os.defpath,
            "HOME": str(folder),
            "CI": "true",
            "RUNNER_OS": "Linux",
            "RUNNER_ARCH": "X64",
            "RUNNER_TEMP": str(self.temp),
            "GITHUB_SERVER_URL": server.url,
            "GITHUB_ACTION_PATH": str(self.action),
            "GITHUB_PATH": str(folder / "path"),
            "GITHUB_OUTPUT": str(folder / "output"),
            "ACTION_REPOSITORY": "org/topickeeper",
            "INPUT_DOWNLOAD_URL": "",
            "INPUT_SHA256": "",
        }
        self._path, self._output = folder / "path", folder / "output"
        self._path.touch()

    def step(self, script, **variables):
        self._output.write_text("")
        path = ":".join([*self._path.read_text().splitlines(), self.env["PATH"]])
        env = self.env | {"PATH": path} | variables
        done = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True)
        return Run(done.returncode, done.stdout, done.stderr)

    def download(self, **variables):
        """Return the cache key, which is empty unless the job must build."""
        self.step(DOWNLOAD, **variables).expect(0)
        return self._output.read_text().strip().removeprefix("cache-key=")

    def assert_refuses(self, **variables):
        assert "::error::" in self.step(DOWNLOAD, **variables).expect(1).stdout
        assert self._output.read_text() == ""
        assert list(self.temp.iterdir()) == []
        self.step("topickeeper").expect(127)


@pytest.fixture
def job(tmp_path):
    with serving(FileServer(tmp_path)) as server:
        yield Job(tmp_path, server)


def test_the_release_is_downloaded_once(job):
    assert job.download() == ""
    shutil.rmtree(job.release)
    assert job.download() == ""
    assert job.step("topickeeper").expect(0).stdout == "released\n"


def test_a_mirror_and_a_pinned_checksum_need_no_list(job, tmp_path):
    job.release.rename(tmp_path / "mirror")
    (tmp_path / "mirror/SHA256SUMS").unlink()
    mirror = f"{job.env['GITHUB_SERVER_URL']}/mirror/"
    assert job.download(INPUT_DOWNLOAD_URL=mirror, INPUT_SHA256=CHECKSUM.upper()) == ""
    assert job.step("topickeeper").expect(0).stdout == "released\n"


def test_a_changed_file_fails_the_job_and_is_not_run(job):
    (job.release / NAME).write_bytes(PROGRAM + b"# changed\n")
    job.assert_refuses()


def test_a_pinned_checksum_beats_the_list(job):
    job.assert_refuses(INPUT_SHA256="1" * 64)


@pytest.mark.parametrize(
    ("missing", "variables"),
    [
        pytest.param("SHA256SUMS", {}, id="no-list"),
        pytest.param(NAME, {}, id="no-program"),
        pytest.param(None, {"RUNNER_ARCH": "ARM64"}, id="not-listed"),
        pytest.param(None, {"ACTION_REPOSITORY": ""}, id="local-action"),
    ],
)
def test_with_nothing_to_download_it_builds_and_allows_warnings(job, missing, variables):
    if missing:
        (job.release / missing).unlink()
    assert job.download(**variables)
    job.step(BUILD).expect(0)
    assert job.step("topickeeper").expect(0).stdout == "built with CI=false\n"


def test_a_restored_build_is_not_built_again(job):
    [cached] = set(re.findall(r"path: \$\{\{ runner.temp \}\}/(.*)", ACTION))
    (job.temp / cached).mkdir()
    (job.temp / cached / "topickeeper").write_text("#!/bin/sh\necho cached\n")
    (job.temp / cached / "topickeeper").chmod(0o755)
    job.step(BUILD).expect(0)
    assert job.step("topickeeper").expect(0).stdout == "cached\n"
    assert not (job.action / "build").exists()


def test_the_cache_key_follows_the_source(job):
    shutil.rmtree(job.release)
    key = job.download()
    assert job.download() == key
    (job.action / "new.cpp").touch()
    assert job.download() != key
