"""The files that scripts/release has built. The binary under test is the static one among them."""

import json
import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path
from string import Template

import pytest
import yaml

from harness import ROOT
from harness.cluster import properties_text
from harness.container import Image
from harness.daemon import Repository, daemon
from harness.forge import Forge, Reply
from harness.git_server import GitServer
from harness.private_ca import serve_over_tls
from harness.security import (
    OAUTH_MODULE,
    PASSWORD,
    SCRAM_MODULE,
    SecureCluster,
    TokenEndpoint,
    make_stores,
)
from harness.serving import serving
from harness.topickeeper import BINARY, Run, Topickeeper, topic

pytestmark = pytest.mark.release

DIST = BINARY.parent
VERSION, _, ARCHITECTURE = BINARY.name.removeprefix("topickeeper-").partition("-linux-")

SCRAM = {
    "security.protocol": "SASL_SSL",
    "sasl.mechanism": "SCRAM-SHA-512",
    "sasl.jaas.config": f'{SCRAM_MODULE} required username="admin" password="{PASSWORD}";',
}
# Old Java releases encrypt a store with RC2, which OpenSSL keeps in a provider of its own.
TRUST_STORE = {"ssl.truststore.location": "trust-legacy.p12", "ssl.truststore.password": PASSWORD}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    return Run(done.returncode, done.stdout, done.stderr)


def put(root, path, text):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text)


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stores")
    make_stores(folder)
    return folder


@pytest.fixture(scope="module")
def broker(tmp_path_factory, stores, closed_port):
    with SecureCluster(tmp_path_factory.mktemp("secure"), stores, closed_port) as running:
        yield running


@pytest.fixture(scope="module")
def tools(tools):
    credential = f"SCRAM-SHA-512=[password={PASSWORD}]"
    tools.tool("configs", "--alter", "--user", "admin", "--add-config", credential)
    tools.create("ready")  # The broker knows the user once it shows this topic.
    return tools


@pytest.fixture
def client(broker, tools, stores, name):
    """Makes a topickeeper that runs as `program` in `folder`, with one new topic declared."""

    def make(folder, program, properties=SCRAM | TRUST_STORE, address=None):
        address = address or broker.address("SASL_SSL")
        flags = ["--bootstrap-server", address, "--command-config", "client.properties"]
        keeper = Topickeeper(folder, flags)
        keeper.program = program
        shutil.copy(stores / "trust-legacy.p12", folder)
        keeper.write("client.properties", properties_text(properties))
        keeper.declare(topic(name, 2))
        return keeper

    return make


# The static binary


@pytest.fixture
def in_empty_root(client, tmp_path):
    shutil.copy(BINARY, tmp_path / "topickeeper")
    program = ["unshare", f"--root={tmp_path}", "/topickeeper"]
    return lambda *args: client(tmp_path, program, *args)


def test_it_works_over_tls_with_scram_from_an_empty_root(in_empty_root, assert_works):
    assert_works(in_empty_root())


def test_name_lookup_needs_no_module_of_the_system(in_empty_root, assert_works, broker, tmp_path):
    put(tmp_path, "etc/nsswitch.conf", "hosts: myhostname [UNAVAIL=return] files\n")
    put(tmp_path, "etc/hosts", "127.0.0.1 localhost\n")
    address = f"localhost:{broker.ports['NAMED']}"
    assert_works(in_empty_root({"security.protocol": "SSL"} | TRUST_STORE, address))


@pytest.mark.parametrize(
    "bundle",
    [
        "etc/ssl/certs/ca-certificates.crt",
        "etc/pki/tls/certs/ca-bundle.crt",
        "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "etc/ssl/ca-bundle.pem",
        "etc/ssl/cert.pem",
    ],
)
def test_it_trusts_the_systems_bundle(in_empty_root, assert_works, stores, tmp_path, bundle):
    """The token comes through libcurl, so each of the three TLS clients must find the bundle."""
    endpoint = TokenEndpoint()
    serve_over_tls(endpoint, stores / "by-address.pem")
    login = f'{OAUTH_MODULE} required clientId="keeper" clientSecret="{PASSWORD}";'
    properties = SCRAM | {
        "sasl.mechanism": "OAUTHBEARER",
        "sasl.oauthbearer.token.endpoint.url": endpoint.url.replace("http:", "https:"),
        "sasl.jaas.config": login,
    }
    keeper = in_empty_root(properties)
    with serving(endpoint):
        put(tmp_path, bundle, (stores / "other-ca.crt").read_text())
        assert "certificate" in keeper.plan(output="text").expect(1).stderr
        put(tmp_path, bundle, (stores / "ca.crt").read_text())
        assert_works(keeper)


def test_it_runs_on_the_oldest_processors():
    qemu, cpu = {"amd64": ("x86_64", "Opteron_G1"), "arm64": ("aarch64", "cortex-a53")}[
        ARCHITECTURE
    ]
    run(f"qemu-{qemu}-static", "-cpu", cpu, BINARY, "validate", ROOT / "examples").expect(0)


def test_the_licences_cover_what_is_linked_and_the_lgpl_parts_come_with_source():
    text = (DIST / f"topickeeper-{VERSION}-licenses-{ARCHITECTURE}.txt").read_text()
    covered = set(re.findall(r"^======== (\S+)", text, re.MULTILINE))
    lgpl = {"glibc", "keyutils", "libmicrohttpd"}
    assert covered >= lgpl | {"abseil", "cyrus-sasl2", "librdkafka", "openssl", "ZooKeeper"}
    with tarfile.open(DIST / f"topickeeper-{VERSION}-lgpl-sources.tar") as sources:
        for library in lgpl:
            [version] = re.findall(rf"^======== {library} (\S+)", text, re.MULTILINE)
            assert f"{library}_{version}.dsc" in sources.getnames()


# The package and the chart


def test_the_package_installs_and_works_on_debian_12(client, assert_works, tmp_path):
    root = tmp_path / "root"
    run("cp", "--archive", os.environ["TOPICKEEPER_DEBIAN_12"], root).expect(0)
    shutil.copy(DIST / f"topickeeper_{VERSION}_{ARCHITECTURE}.deb", root / "tmp/new.deb")
    install = "apt-get update && apt-get install -y --no-install-recommends /tmp/new.deb"
    env = {"PATH": "/usr/sbin:/usr/bin", "DEBIAN_FRONTEND": "noninteractive"}
    run("chroot", root, "sh", "-c", install, env=env).expect(0)
    assert (root / "usr/share/doc/topickeeper/licenses.txt").exists()
    assert (root / "usr/lib/systemd/system/topickeeper.service").exists()
    as_nobody = ["unshare", f"--root={root}", "--wd=/mnt", "--setuid=65534", "--setgid=65534"]
    assert_works(client(root / "mnt", [*as_nobody, "/usr/bin/topickeeper"]))
    shutil.rmtree(root)


def test_the_chart_has_the_programs_version():
    with tarfile.open(DIST / f"topickeeper-{VERSION}.tgz") as archive:
        chart = yaml.safe_load(archive.extractfile("topickeeper/Chart.yaml"))
    assert (chart["version"], chart["appVersion"]) == (VERSION, VERSION)
    assert run(BINARY, "--version").expect(0).stdout == f"topickeeper {VERSION}\n"


# The image


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    root = tmp_path_factory.mktemp("image")
    yield Image(DIST / f"topickeeper-{VERSION}-image-{ARCHITECTURE}.tar.gz", root)
    shutil.rmtree(root)


def test_the_image_holds_the_static_binary_and_no_setting_of_this_machine(image):
    assert (image.root / "usr/bin/topickeeper").read_bytes() == BINARY.read_bytes()
    assert (image.architecture, image.tags) == (
        ARCHITECTURE,
        [f"docker.io/library/topickeeper:{VERSION}"],
    )
    for private in ("etc/apt/apt.conf.d/host", "etc/resolv.conf", "etc/hostname"):
        assert not (image.root / private).exists() or (image.root / private).read_text() == ""


@pytest.fixture
def git_server(tmp_path):
    with serving(GitServer(tmp_path, PASSWORD)) as running:
        yield running


def test_the_image_follows_git_as_its_own_user(image, client, git_server, tools, tmp_path, name):
    tmp_path.chmod(0o755)
    keeper = client(tmp_path, image.command())
    repository = Repository(keeper)
    first = repository.commit()
    keeper.write("token", PASSWORD)
    keeper.env["TOPICKEEPER_GIT_TOKEN_FILE"] = "token"
    url = f"{git_server.origin}/topics/.git"
    with daemon(keeper, "--git", url, "--interval", "1s") as running:
        assert "Uid:\t65532\t65532" in Path(f"/proc/{running.process.pid}/status").read_text()
        running.wait_in_sync(first)
        tools.assert_partitions(name, 2)
        keeper.declare(topic(name, 3))
        running.wait_in_sync(repository.commit())
        tools.assert_partitions(name, 3)
    assert running.process.returncode == 0


def test_the_gitlab_example_runs_in_the_image(image, broker, tools, stores, tmp_path):
    shutil.copytree(ROOT / "example-repository", tmp_path, dirs_exist_ok=True)
    pipeline = yaml.safe_load((tmp_path / ".gitlab-ci.yml").read_text())
    shutil.copy(stores / "trust-legacy.p12", tmp_path)
    put(tmp_path, "client.properties", properties_text(SCRAM | TRUST_STORE))
    # A runner's checkout belongs to root, and anyone may write to it.
    tmp_path.chmod(0o777)

    def edit_and_commit(path, old, new):
        put(tmp_path, path, (tmp_path / path).read_text().replace(old, new))
        git = ("git", "-C", tmp_path, "-c", "user.name=test", "-c", "user.email=test@example.com")
        for command in (["init"], ["add", "--all"], ["commit", "--message", "Edit"]):
            run(*git, *command).expect(0)
        return run(*git, "rev-parse", "HEAD").stdout.strip()

    def run_job(job, **variables):
        variables |= {"CLUSTER": "dev", "CI_PROJECT_DIR": Image.WORKING_FOLDER, "PATH": os.defpath}
        for variable, value in pipeline[job].get("variables", {}).items():
            variables[variable] = Template(str(value)).substitute(variables)
        container = image.command(pipeline["default"]["image"].get("entrypoint"))
        script = "\n".join(pipeline[job]["script"])
        run(*container, "sh", "-ec", script, cwd=tmp_path, env=variables).expect(0)

    base = edit_and_commit(
        "topickeeper.yaml", "kafka.dev.example.com:9093", broker.address("SASL_SSL")
    )
    run_job("apply", KAFKA_CLIENT_PROPERTIES="client.properties")
    tools.assert_partitions("shop.products", 3)
    run_job("snapshot", KAFKA_CLIENT_PROPERTIES="client.properties")
    [artifact] = (tmp_path / path for path in pipeline["snapshot"]["artifacts"]["paths"])
    snapshot = json.loads(artifact.read_text())
    artifact.unlink()

    edit_and_commit("teams/shop/topics.yaml", "retention.ms: 1d", "retention.ms: 2d")
    with Forge("gitlab") as forge:
        forge.next_replies.append(Reply(200, snapshot))
        request = {"CI_DEFAULT_BRANCH": "main", "CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
        run_job("plan", CI_JOB_TOKEN="job-token", **request, **forge.job_variables(tmp_path))
    [comment] = forge.own_bodies
    assert "1 to change" in comment
