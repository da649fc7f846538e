"""What `cmake --install` and the Debian package carry of the binary under test."""

import gzip
import subprocess

import pytest

from harness import ROOT
from harness.topickeeper import BINARY

pytestmark = pytest.mark.zookeeper

DOCUMENTS = ["copyright", *(page.name for page in (ROOT / "docs").iterdir())]
ALWAYS_SHARED = {
    "share/bash-completion/completions/topickeeper",
    "share/fish/vendor_completions.d/topickeeper.fish",
    "share/man/man1/topickeeper.1.gz",
    *(f"share/doc/topickeeper/{name}" for name in DOCUMENTS),
}


def output_of(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    output_of("cpack", "-B", folder, cwd=BINARY.parent)
    [made] = folder.glob("topickeeper_*.deb")
    return made


@pytest.fixture(scope="module")
def extracted(package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("extracted")
    output_of("dpkg-deb", "--extract", package, folder)
    return folder


def test_it_holds_the_program_the_service_and_their_documents(package):
    entries = [line.split() for line in output_of("dpkg-deb", "--contents", package).splitlines()]
    assert {entry[-1]: entry[0] for entry in entries if not entry[-1].endswith("/")} == {
        "./etc/default/topickeeper": "-rw-r--r--",
        "./usr/bin/topickeeper": "-rwxr-xr-x",
        "./usr/lib/systemd/system/topickeeper.service": "-rw-r--r--",
        "./usr/share/zsh/vendor-completions/_topickeeper": "-rw-r--r--",
    } | {f"./usr/{path}": "-rw-r--r--" for path in ALWAYS_SHARED}
    assert {entry[1] for entry in entries} == {"root/root"}


def test_an_install_has_all_but_the_service(tmp_path):
    output_of("cmake", "--install", BINARY.parent, "--prefix", tmp_path)
    installed = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    assert installed == ALWAYS_SHARED | {"bin/topickeeper", "share/zsh/site-functions/_topickeeper"}


def test_the_manual_and_completions_are_those_of_the_program(extracted):
    program, share = extracted / "usr/bin/topickeeper", extracted / "usr/share"
    page = gzip.decompress((share / "man/man1/topickeeper.1.gz").read_bytes())
    assert page.decode() == output_of(program, "manual")
    for shell in ("bash", "zsh", "fish"):
        [script] = share.glob(f"{shell}*/*/*topickeeper*")
        assert script.read_text() == output_of(program, "completion", shell)


def test_an_upgrade_keeps_the_environment_file(package):
    assert output_of("dpkg-deb", "--info", package, "conffiles") == "/etc/default/topickeeper\n"


def test_it_depends_on_what_is_linked_loaded_and_run(package):
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    names = {entry.split()[0] for entry in depends.split(",")}
    assert names >= {"ca-certificates", "git", "libcurl4", "libsasl2-modules"}


def test_the_program_the_package_and_the_chart_have_one_version(package, extracted):
    version = output_of("dpkg-deb", "--field", package, "Version").strip()
    assert output_of(extracted / "usr/bin/topickeeper", "--version") == f"topickeeper {version}\n"
    assert f'appVersion: "{version}"' in (ROOT / "charts/topickeeper/Chart.yaml").read_text()


def test_systemd_accepts_the_unit_and_finds_it_confined(extracted, tmp_path):
    packaged = (extracted / "usr/lib/systemd/system/topickeeper.service").read_text()
    unit = tmp_path / "topickeeper.service"
    unit.write_text(packaged.replace("ExecStart=", f"ExecStart={extracted}"))
    assert unit.name not in output_of("systemd-analyze", "verify", unit)
    exposure = output_of("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)
    assert "Overall exposure level" in exposure
