"""Input past a limit is refused with a reason, under a cap on memory and on CPU time."""

import itertools
import json
import os
import socketserver
import struct
import subprocess
from contextlib import suppress
from urllib.error import URLError

import pytest

from harness import ROOT
from harness.daemon import Repository, daemon
from harness.ports import dead_port
from harness.serving import serving
from harness.topickeeper import Topickeeper, topic

MIB = 1 << 20
CAPPED = ["prlimit", f"--as={1536 * MIB}", "--cpu=120", "--core=0"]
SETTINGS = "topickeeper.yaml"
LONG = "x" * 200_000
SNAPSHOT = str(ROOT / "tests/e2e/stored/snapshot-1-full.json")


def names(count, prefix="n"):
    return [f"{prefix}{number}" for number in range(count)]


def topics(count, **keys):
    return [{"name": name, **keys} for name in names(count)]


def aliases(thousands):
    """A few kilobytes that expand to this many thousand values."""
    row, rows = ",".join("0" * 999), ",".join(["*a"] * thousands)
    return f"topics: []\nx-a: &a [{row}]\nx-b: [{rows}]\n"


def acl_lists(entries, **keys):
    """Each entry stands for 30,000 ACLs."""
    acl = {"role": "producer", "principal": names(100, "User:"), "topic": names(100)}
    return {"acls": [acl | keys] * entries}


def owners(count):
    return {name: {"manifests": [f"{name}/"], "admin": True} for name in names(count)}


def each_owner(count, manifest):
    return {SETTINGS: {"owners": owners(count)}} | {f"{n}/t.yaml": manifest for n in names(count)}


def jikkou(kind, name, spec, **more):
    resource = {"apiVersion": "kafka.jikkou.io/v1", "kind": kind, "metadata": {"name": name}}
    return resource | {"spec": spec} | more


def jikkou_roles():
    acls = [
        {
            "resource": {"type": "topic", "pattern": name, "patternType": "literal"},
            "type": "allow",
            "operations": ["read"],
        }
        for name in names(2000)
    ]
    users = (jikkou("KafkaPrincipalAuthorization", n, {"roles": ["r"]}) for n in names(2000, "U:"))
    documents = (jikkou("KafkaPrincipalRole", "r", {"acls": acls}), *users)
    return {
        SETTINGS: {"accessFormats": ["jikkou"]},
        "t.json": "\n".join(map(json.dumps, documents)),
    }


def jikkou_labels():
    items = [jikkou("KafkaTopic", name, {}) for name in names(20_000)]
    labelled = {"metadata": {"labels": {"a": LONG}}, "items": items}
    return {"t.json": jikkou("KafkaTopicList", "list", {}, **labelled)}


def julieops_consumers():
    consumers = [{"principal": name} for name in names(5000, "User:")]
    project = {"name": "p", "consumers": consumers, "topics": topics(5000)}
    manifest = {"context": "c", "projects": [project]}
    return {SETTINGS: {"accessFormats": ["julieops"]}, "t.json": manifest}


def assignments():
    uses = "".join(f"- {{name: {name}, replicaAssignment: *a}}\n" for name in names(1000))
    return {"t.yaml": f'x-a: &a "{",".join("1" * 100_000)}"\ntopics:\n{uses}'}


INHERITED = "the manifests inherit more than the limit of 4000000 values"
RESOURCES = "declare more than the limit of 500000 topics, ACLs and other resources"
VALUES = "the manifests have more than the limit of 8000000 values"
SETTINGS_VALUES = "the settings have more than the limit of 2000000 values"
EVERY_CLUSTER = {name: {} for name in names(5000)}

# What a commit can hold: a function that gives its files, and the reason for refusing them.
REPOSITORIES = {
    "one file": (lambda: {"t.yaml": 65 * MIB}, "larger than the limit of 64MiB"),
    "all files": (
        lambda: {"a.yaml": 60 * MIB, "b.yaml": 60 * MIB},
        "the manifests are more than the limit of 100MiB",
    ),
    "lines": (lambda: {"t.yaml": "\n" * 5_000_000}, "more than the limit of 4000000 lines"),
    "nesting": (lambda: {"t.yaml": "[" * 100_000}, "deeper than the limit of 64"),
    "aliases": (lambda: {"t.yaml": aliases(5000)}, "passes the limit of 4000000 values"),
    "aliases in many files": (lambda: {f"{n}.yaml": aliases(3000) for n in names(50)}, VALUES),
    "aliases of an assignment": (assignments, VALUES),
    "defaults": (
        lambda: {"t.json": {"defaults": {"labels": {"a": LONG}}, "topics": topics(20_000)}},
        INHERITED,
    ),
    "a profile": (
        lambda: {
            SETTINGS: {"profiles": {"p": {"labels": {"a": LONG}}}},
            "t.json": {"topics": topics(20_000, profile="p")},
        },
        INHERITED,
    ),
    "onlyOn of ACLs": (
        lambda: {"t.json": acl_lists(1) | {"defaults": {"onlyOn": names(5000)}}},
        INHERITED,
    ),
    "a long principal": (lambda: {"t.json": acl_lists(1, principal=["U:" + LONG] * 99)}, VALUES),
    "lists of ACLs": (lambda: {"t.json": acl_lists(1000)}, RESOURCES),
    "ACLs for each cluster": (lambda: {"t.json": acl_lists(1, clusters=EVERY_CLUSTER)}, RESOURCES),
    "topics": (lambda: {"t.json": {"topics": topics(500_001)}}, RESOURCES),
    "a topic for each cluster": (
        lambda: {"t.json": {"topics": topics(1, description=LONG * 5, clusters=EVERY_CLUSTER)}},
        "repeat more than the limit of 50000000 values for their named clusters",
    ),
    "replicas": (
        lambda: {"t.json": {"topics": topics(1000, partitions=100_000)}},
        "the limit of 10000000 replicas in all",
    ),
    "cluster names": (
        lambda: {"t.json": {"topics": topics(1, onlyOn=names(10_001))}},
        "name more than the limit of 10000 clusters",
    ),
    "Jikkou's roles": (jikkou_roles, RESOURCES),
    "Jikkou's labels": (jikkou_labels, INHERITED),
    "JulieOps' consumers": (julieops_consumers, INHERITED),
    "owners": (lambda: {SETTINGS: {"owners": owners(10_001)}}, "the limit of 10000 owners"),
    "an owner's name": (
        lambda: {SETTINGS: {"owners": {LONG: {"manifests": ["."]}}}},
        "longer than the limit of 255 bytes",
    ),
    "all owners' values": (
        lambda: each_owner(50, aliases(3000)),
        "all owners together have more than the limit of 16000000 values",
    ),
    "all owners' replicas": (
        lambda: each_owner(3, {"topics": topics(90, partitions=100_000)}),
        "all owners together declare more than the limit of 20000000 replicas",
    ),
    "settings for each cluster": (
        lambda: {SETTINGS: {"protect": names(5000), "clusters": EVERY_CLUSTER}},
        SETTINGS_VALUES,
    ),
    "long keys of settings": (
        lambda: {SETTINGS: {"profiles": {LONG: {"labels": dict.fromkeys(names(20_000), "")}}}},
        SETTINGS_VALUES,
    ),
    "globs": (lambda: {SETTINGS: {"protect": names(10_001)}}, "the limit of 10000 globs"),
    "a glob": (lambda: {SETTINGS: {"protect": [LONG]}}, "longer than the limit of 1000 bytes"),
    "a policy": (
        lambda: {SETTINGS: {"policy": {"requiredLabels": names(5000)}}},
        "this policy has more than the limit of 2000 values",
    ),
}


def write_files(folder, files):
    """A number stands for a sparse file of that size."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, int):
            path.touch()
            os.truncate(path, content)
        else:
            path.write_text(content if isinstance(content, str) else json.dumps(content))


def capped(keeper):
    keeper.program = [*CAPPED, *keeper.program]
    return keeper


@pytest.fixture
def keeper(tmp_path):
    return capped(Topickeeper(tmp_path))


@pytest.mark.parametrize("case", REPOSITORIES)
def test_a_repository_past_a_limit_is_refused(keeper, case):
    files, reason = REPOSITORIES[case]
    keeper.folder /= "topics"
    write_files(keeper.folder, files())
    assert reason in keeper.run("validate", ".").expect(1).stderr


def test_replicas_are_counted_on_every_cluster(keeper):
    wide = {"prod": {"partitions": 100_000, "replicationFactor": 32_767}}
    keeper.declare(topic("orders", clusters=wide))
    assert "on cluster prod: " in keeper.run("validate", "topics").expect(1).stderr


def test_links_cannot_multiply_what_a_glob_finds(keeper):
    for name in names(10):
        (keeper.folder / "topics" / name).symlink_to(".")
    run = keeper.run("validate", "topics" + "/*" * 12).expect(1)
    assert "a glob finds more than the limit of 500000 paths" in run.stderr


@pytest.mark.parametrize("name", [SETTINGS, "topics/pipe.yaml"])
def test_a_pipe_that_nobody_named_is_not_waited_for(keeper, name):
    keeper.declare(topic("orders"))
    os.mkfifo(keeper.folder / name)
    assert "it is not a regular file" in keeper.run("validate", "topics").expect(1).stderr


KAFKA = "--bootstrap-server SERVER"
ZOOKEEPER = "topics --list --zookeeper SERVER"
# Each command, with the most that it reads of FILE.
FILES = {
    "validate FILE": "64MiB",
    "validate --settings FILE topics": "64MiB",
    "plan --snapshot FILE topics": "512MiB",
    f"apply --yes {KAFKA} --plan FILE": "512MiB",
    f"plan --snapshot {SNAPSHOT} --rebalance-by load --load-file FILE topics": "64MiB",
    f"groups {KAFKA} --group g --reset-offsets --dry-run --from-file FILE": "64MiB",
    f"topics --list {KAFKA} --command-config FILE": "4MiB",
    f"topics --list {KAFKA} --command-config key-store.properties": "16MiB",
    f"{ZOOKEEPER} --zookeeper-auth-file FILE": "64KiB",
    f"{ZOOKEEPER} --zookeeper-jaas-file FILE": "1MiB",
    f"{ZOOKEEPER} --zookeeper-tls-config-file FILE": "4MiB",
    f"run {KAFKA} --listen 127.0.0.1:0 --webhook-secret-file FILE topics": "64KiB",
}


@pytest.mark.parametrize("command", FILES, ids=lambda command: command.replace(SNAPSHOT, "S"))
def test_an_endless_file_is_refused(keeper, command):
    keeper.declare(topic("orders"))
    keeper.write(
        "key-store.properties", "security.protocol=SSL\nssl.truststore.location=/dev/stdin\n"
    )
    keeper.program = ["sh", "-c", 'yes | "$@"', "sh", *keeper.program]
    with dead_port() as port:
        words = {"FILE": "/dev/stdin", "SERVER": f"127.0.0.1:{port}"}
        run = keeper.run(*(words.get(word, word) for word in command.split()))
    assert f"/dev/stdin is larger than the limit of {FILES[command]}" in run.expect(1).stderr


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (lambda: "[" * (50 * MIB), "it is nested deeper than the limit of 64"),
        (lambda: "[" + "[]," * 26_000_000, "it has more than the limit of 50000000 values"),
    ],
    ids=["nesting", "values"],
)
def test_a_snapshot_is_measured_before_it_is_parsed(keeper, text, reason):
    keeper.declare(topic("orders"))
    keeper.write("snapshot.json", text())
    assert reason in keeper.run("plan", "--snapshot", "snapshot.json", "topics").expect(1).stderr


def test_an_endless_device_is_no_snapshot(keeper):
    keeper.declare(topic("orders"))
    run = keeper.run("plan", "--snapshot", "/dev/zero", "topics").expect(1)
    assert "/dev/zero is larger than the limit of 512MiB" in run.stderr


def test_an_endless_reassignment_file_is_refused(planted_keeper):
    keeper = capped(planted_keeper)
    flags = ("--execute", "--reassignment-json-file", "/dev/zero")
    run = keeper.run("reassign", *keeper.connection, *flags).expect(1)
    assert "/dev/zero is larger than the limit of 64MiB" in run.stderr


@pytest.mark.kraft
def test_an_endless_line_of_standard_input_is_refused(cluster, tmp_path, name):
    keeper = capped(Topickeeper(tmp_path, cluster.flags))
    keeper.declare(topic(name))
    keeper.apply().expect(0)
    keeper.program = ["sh", "-c", '"$@" </dev/zero', "sh", *keeper.program]
    run = keeper.run("produce", *cluster.flags, "--topic", name).expect(1)
    assert "a line of standard input is longer than the limit of 64MiB" in run.stderr


def test_a_brokers_reply_that_announces_two_gigabytes_is_refused(keeper):
    class Broker(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(4096)
            self.request.sendall(struct.pack(">i", 2**31 - 1))

    with serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Broker)) as server:
        address = f"127.0.0.1:{server.server_address[1]}"
        run = keeper.run("topics", "--list", "--bootstrap-server", address, "--timeout", "2s")
    assert "it announced a reply of 2147483647 bytes" in run.expect(1).stderr


@pytest.mark.parametrize(
    ("start", "reason"),
    [(b"\r\n", "larger than the limit of 16MiB"), (b"", "Too large response headers")],
    ids=["body", "headers"],
)
def test_an_endless_http_reply_is_refused(keeper, start, reason):
    class Api(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(65536)
            self.request.sendall(b"HTTP/1.1 200 OK\r\n" + start)
            with suppress(ConnectionError):
                while True:
                    self.request.sendall(b"Name: value\r\n" * 10_000)

    keeper.declare(topic("orders"))
    with serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Api)) as server:
        keeper.env |= {
            "CI_API_V4_URL": f"http://127.0.0.1:{server.server_address[1]}",
            "CI_MERGE_REQUEST_PROJECT_ID": "42",
            "CI_MERGE_REQUEST_IID": "7",
            "GITLAB_TOKEN": "token",
        }
        run = keeper.run("plan", "--snapshot", SNAPSHOT, "--comment", "topics")
    assert reason in run.expect(1).stderr


def test_an_endless_webhook_is_cut_off(planted_keeper):
    keeper = capped(planted_keeper)
    keeper.declare()
    secret = "a secret of some length"
    with daemon(keeper, "topics", env={"TOPICKEEPER_WEBHOOK_SECRET": secret}) as running:
        chunks = itertools.repeat(b"x" * MIB, 100)
        with pytest.raises(URLError, match=r"Connection reset|Broken pipe"):
            running.request("/webhook", chunks, {"X-Gitlab-Token": secret})
        assert running.request("/webhook", b"x" * (25 * MIB), {"X-Gitlab-Token": secret})[0] == 202


@pytest.mark.kraft
@pytest.mark.parametrize(
    ("records", "batch_mib", "reason"),
    [
        (140, 90, "is larger than 64MiB when decompressed"),
        (1050, 20, "its entries are more than the limit of 512MiB"),
    ],
    ids=["one batch", "all entries"],
)
def test_a_store_topic_that_expands_past_a_limit_is_refused(
    cluster, kafka, tmp_path, name, records, batch_mib, reason
):
    kafka.create(name, config={"cleanup.policy": "compact"})
    writer = Topickeeper(tmp_path)
    lines = f"for n in range({records}): print(n, 'x' * {MIB // 2}, sep='\\t')"
    writer.program = ["sh", "-c", 'python3 -c "$0" | "$@"', lines, *writer.program]
    properties = (
        "compression.type=zstd",
        "linger.ms=5000",
        f"batch.size={batch_mib * MIB}",
        f"max.request.size={batch_mib * MIB}",
    )
    flags = [word for each in properties for word in ("--command-property", each)]
    writer.run(
        "produce", *cluster.flags, "--topic", name, "--property", "parse.key=true", *flags
    ).expect(0)

    keeper = capped(Topickeeper(tmp_path, cluster.flags))
    keeper.settings(storeTopic=name)
    keeper.declare(topic(f"{name}-orders"))
    assert reason in keeper.apply(output="text").expect(1).stderr
    kafka.assert_absent(f"{name}-orders")


def commit_nested_trees(repo, levels, prefix):
    """Each level is one object, and lists as ten times the files of the level below."""

    def git(*args, text):
        command = ["git", "-C", str(repo.folder), *args]
        return subprocess.check_output(command, input=text, text=True).strip()

    entry = "100644 blob " + git("hash-object", "-w", "--stdin", text="")
    for _ in range(levels):
        tree = git("mktree", text="".join(f"{entry}\t{name}.yaml\n" for name in names(10, prefix)))
        entry = f"040000 tree {tree}"
    repo.git(
        "update-ref", "HEAD", repo.git("commit-tree", tree, "-p", "HEAD", "-m", "Nest").strip()
    )


def test_the_daemon_keeps_its_last_good_revision(planted_keeper, planted):
    keeper = capped(planted_keeper)
    planted.put_topic("orders")
    keeper.declare(topic("orders"))
    repo = Repository(keeper)
    good = repo.commit()
    with daemon(keeper, *repo.flags, "--interval", "100ms") as running:
        running.wait_in_sync(good)

        def assert_refused(*words):
            seen = running.wait_for(
                lambda seen: all(word in (seen["revision"]["error"] or "") for word in words)
            )
            assert seen["revision"]["id"] == good
            repo.git("reset", "--hard", good)

        for case in (
            "all files",
            "lines",
            "aliases in many files",
            "defaults",
            "lists of ACLs",
            "replicas",
            "settings for each cluster",
        ):
            files, reason = REPOSITORIES[case]
            write_files(repo.folder, files())
            assert_refused(repo.commit(case), reason)
        commit_nested_trees(repo, 6, "")
        assert_refused("the manifests are more than the limit of 200000 files")
        commit_nested_trees(repo, 9, "x" * 200)
        assert_refused("git printed more than the limit of 256MiB")
        running.wait_in_sync(repo.commit())


def test_an_owner_past_a_limit_stops_no_other(planted_keeper, planted):
    keeper = capped(planted_keeper)
    for name in names(2):
        planted.put_topic(name)
        write_files(keeper.folder / "topics", {f"{name}/t.yaml": {"topics": [topic(name)]}})
    write_files(keeper.folder / "topics", {SETTINGS: {"owners": owners(2)}})
    repo = Repository(keeper)
    good = repo.commit()
    with daemon(keeper, *repo.flags, "--all-owners", "--interval", "100ms") as running:
        running.wait_in_sync(good)
        write_files(repo.folder / "n0", REPOSITORIES["defaults"][0]())
        bad = repo.commit()
        stopped, other = running.wait_for(lambda seen: seen["revision"]["id"] == bad)["owners"]
    assert INHERITED in json.dumps(stopped)
    assert good in json.dumps(stopped)
    assert bad in json.dumps(other)
