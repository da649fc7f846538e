"""The Debian package that CPack makes of the binary under test."""

import subprocess

import pytest

from harness import ROOT
from harness.topickeeper import BINARY

pytestmark = pytest.mark.zookeeper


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


def test_it_holds_the_program_the_service_and_the_licence(package):
    entries = [line.split() for line in output_of("dpkg-deb", "--contents", package).splitlines()]
    assert {entry[-1]: entry[0] for entry in entries if not entry[-1].endswith("/")} == {
        "./etc/default/topickeeper": "-rw-r--r--",
        "./usr/bin/topickeeper": "-rwxr-xr-x",
        "./usr/lib/systemd/system/topickeeper.service": "-rw-r--r--",
        "./usr/share/doc/topickeeper/copyright": "-rw-r--r--",
        "./usr/share/doc/topickeeper/deploying.md": "-rw-r--r--",
    }
    assert {entry[1] for entry in entries} == {"root/root"}


def test_an_upgrade_keeps_the_environment_file(package):
    assert output_of("dpkg-deb", "--info", package, "conffiles") == "/etc/default/topickeeper\n"


def test_it_depends_on_what_is_linked_and_what_is_run(package):
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    names = {entry.split()[0] for entry in depends.split(",")}
    assert names >= {"ca-certificates", "git", "libsasl2-modules", "libzookeeper-mt2"}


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
