"""Every command reads a repository alike, and quotes nothing from it that may be a secret."""

import json
import subprocess

import pytest

from harness.daemon import Daemon, Repository, daemon
from harness.topickeeper import absent, topic

QUICK = ("--interval", "300ms")
PASSWORD = "hunter2"
CLIENT_PROPERTIES = (
    "security.protocol=SASL_SSL\n"
    f'sasl.jaas.config=PlainLoginModule required username="a" password="{PASSWORD}";\n'
)


def refused_rules(status):
    return {refusal["topic"]: refusal["rule"] for refusal in status["refusals"]}


def add_submodule(repository, path):
    """As a clone without --recurse-submodules leaves it."""
    (repository.folder / path).mkdir(exist_ok=True)
    (repository.folder / ".gitmodules").write_text(f'[submodule "{path}"]\n\tpath = {path}\n')
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},{path}")


def test_the_daemon_obeys_the_repositorys_protect_and_policy(keeper, kafka, name):
    kafka.create(name)
    repository = Repository(keeper)
    keeper.declare(absent(name), topic(f"{name}-wide", 3))
    settings = {"protect": [name], "policy": {"maxPartitions": 2}, "deleteAfter": "0s"}
    keeper.write("topics/topickeeper.yaml", json.dumps(settings))
    repository.commit()
    expected = {name: "protected-topic", f"{name}-wide": "policy"}
    assert keeper.plan().expect(3).refused == expected

    keeper.settings(deleteAfter="0s")
    with daemon(keeper, *repository.flags) as running:
        running.wait_for(lambda seen: refused_rules(seen) == expected)
    assert name in kafka.topics()
    assert f"{name}-wide" not in kafka.topics()


def test_the_daemon_obeys_the_repositorys_cluster_id(keeper, kafka, name):
    repository = Repository(keeper)
    keeper.declare(topic(name))
    keeper.write("topics/topickeeper.yaml", "clusterId: some-other-cluster\n")
    repository.commit()
    with daemon(keeper, *repository.flags, *QUICK) as running:
        running.wait_for(lambda seen: "some-other-cluster" in json.dumps(seen))
        assert name not in kafka.topics()
        keeper.write("topics/topickeeper.yaml", "{}\n")
        running.wait_in_sync(repository.commit())
    kafka.assert_partitions(name, 1)


@pytest.mark.zookeeper
def test_the_daemon_names_a_key_that_a_repository_may_not_set(keeper, name):
    repository = Repository(keeper)
    keeper.declare(topic(name))
    keeper.write("topics/topickeeper.yaml", f"bootstrapServer: 'a:{PASSWORD}@localhost:1'\n")
    repository.commit()
    with daemon(keeper, *repository.flags) as running:
        status = json.dumps(running.wait_in_sync())
    assert "'bootstrapServer' is not used" in status
    assert running.log.count("'bootstrapServer' is not used") == 1
    assert PASSWORD not in status + running.log


@pytest.mark.zookeeper
@pytest.mark.parametrize("source", ["git", "folder"])
def test_the_daemon_reads_topickeeper_yml(keeper, kafka, name, source):
    repository = Repository(keeper)
    keeper.declare(topic(name))
    keeper.write("topics/topickeeper.yml", "paused: true\n")
    repository.commit()
    assert keeper.apply().expect(0).actions == []
    with daemon(keeper, *(repository.flags if source == "git" else ["topics"])) as running:
        running.wait_for(lambda seen: [each["state"] for each in seen["drift"]] == ["paused"])
    assert name not in kafka.topics()


@pytest.mark.zookeeper
def test_extra_configs_in_git_are_written(keeper, zookeeper, name):
    repository = Repository(keeper)
    keeper.declare(topic(name, config={"vendor.tier": "cold"}))
    keeper.write("topics/topickeeper.yaml", "extraConfigs: ['vendor.*']\n")
    repository.commit()
    with daemon(keeper, *repository.flags) as running:
        running.wait_in_sync()
    assert zookeeper.read(f"/config/topics/{name}")["config"] == {"vendor.tier": "cold"}


def test_a_submodule_that_is_not_checked_out_prunes_nothing(keeper, kafka, name):
    keeper.settings(owner=name, prune=True, manifests=["topics"], deleteAfter="0s")
    (keeper.folder / "topics/team").mkdir()
    keeper.declare(topic(name))
    keeper.declare(topic(f"{name}-team"), file="team/topics.yaml")
    keeper.apply().expect(0)

    (keeper.folder / "topics/team/topics.yaml").unlink()
    repository = Repository(keeper)
    add_submodule(repository, "team")
    run = keeper.apply().expect(0)
    assert run.actions == []
    assert "nothing is pruned, since the submodule team is not checked out" in run.output

    keeper.declare(topic(name, 2))
    commit = repository.commit()
    with daemon(keeper, *repository.flags) as running:
        running.wait_in_sync(commit)
    kafka.assert_partitions(name, 2)
    assert f"{name}-team" in kafka.topics()


@pytest.mark.zookeeper
def test_the_daemon_accepts_the_links_and_submodules_that_validate_does(keeper, kafka, name):
    repository = Repository(keeper)
    for folder in ("shared", "envs/prod"):
        (repository.folder / folder).mkdir(parents=True)
    keeper.declare(topic(name), file="shared/topics.yaml")
    (repository.folder / "envs/prod/shared").symlink_to("../../shared")
    add_submodule(repository, "envs/prod/theme")
    commit = repository.commit()
    assert "1 topic" in keeper.run("validate", "topics/envs/prod").expect(0).stdout
    with daemon(keeper, *repository.flags, "--path", "envs/prod") as running:
        running.wait_in_sync(commit)
    kafka.assert_partitions(name, 1)


@pytest.mark.parametrize("unused", ["topickeeper.yml", "topics/topickeeper.yaml"])
def test_a_settings_file_that_is_not_used_is_named(offline, unused):
    offline.declare(topic("a"))
    offline.settings(manifests=["topics"])
    offline.write(unused, "paused: true\n")
    said = offline.run("validate").expect(0).stderr
    assert said.count(f"{unused}: warning: this settings file is not used") == 1


def test_base_in_a_shallow_clone_says_to_deepen_it(offline):
    repository = Repository(offline)
    offline.declare(topic("a", 1))
    repository.commit()
    repository.git("branch", "feature")
    offline.declare(topic("a", 6))
    repository.commit()
    clone = ("--depth=1", "--no-single-branch", "--branch=feature", f"file://{repository.folder}")
    subprocess.run(["git", "clone", "--quiet", *clone, offline.folder / "clone"], check=True)
    assert "deepen" in offline.run("validate", "--base", "origin/main", "clone").expect(1).stderr

    subprocess.run(["git", "-C", offline.folder / "clone", "fetch", "--unshallow"], check=True)
    offline.run("validate", "--base", "origin/main", "clone").expect(0)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, "topickeeper.yaml"),
        ("topickeeper.yaml", "topickeeper.yml"),
        ("topickeeper.yml", None),
    ],
)
def test_the_base_has_its_own_settings(planted, planted_keeper, before, after):
    keeper = planted_keeper
    repository = Repository(keeper)
    planted.put_topic("a")
    keeper.declare(topic("a", 2))
    if before:
        keeper.write(f"topics/{before}", "{}\n" if after else "policy: {maxPartitions: 1}\n")
    base = repository.commit()
    if before:
        (repository.folder / before).unlink()
    if after:
        keeper.write(f"topics/{after}", "policy: {maxPartitions: 1}\n")
    plan = keeper.plan("--base", base).json
    assert [item["origin"] for item in plan["actions"] + plan["refusals"]] == ["branch"]


@pytest.mark.parametrize("output", ["text", "json", "markdown", "github"])
@pytest.mark.parametrize("given_as", [[], ["topics", "--settings"]])
def test_a_properties_file_is_never_quoted(offline, output, given_as):
    offline.declare(topic("a"))
    offline.write("client.properties", CLIENT_PROPERTIES)
    run = offline.run("validate", "--output", output, *given_as, "client.properties").expect(1)
    assert "client.properties" in run.output
    assert PASSWORD not in run.output


@pytest.mark.parametrize(
    "flags",
    [
        ("--execute", "--reassignment-json-file"),
        ("--generate", "--broker-list", "1", "--topics-to-move-json-file"),
    ],
)
def test_a_properties_file_is_not_quoted_as_a_reassignment(planted_keeper, flags):
    keeper = planted_keeper
    keeper.write("client.properties", CLIENT_PROPERTIES)
    run = keeper.run("reassign", *keeper.connection, *flags, "client.properties").expect(1)
    assert "client.properties:1:1" in run.output
    assert PASSWORD not in run.output


@pytest.mark.parametrize("source", ["file", "?private_token=", "#"])
def test_the_daemon_logs_no_secret_from_its_source(offline, closed_port, source):
    offline.write("client.properties", CLIENT_PROPERTIES)
    url = f"http://127.0.0.1:{closed_port}/topics.git{source}{PASSWORD}"
    flags = ["client.properties"] if source == "file" else ["--git", url]
    cluster = ("--bootstrap-server", f"127.0.0.1:{closed_port}", "--timeout", "1s")
    with Daemon(offline, "run", *cluster, *flags) as running:
        status = running.wait_for(lambda seen: seen["revision"]["error"])
    assert PASSWORD not in json.dumps(status) + running.log


@pytest.mark.parametrize("credentials", [f"me:{PASSWORD}", f"SASL_SSL://me:{PASSWORD},x"])
def test_a_password_in_a_brokers_address_is_not_printed(offline, closed_port, credentials):
    address = f"{credentials}@127.0.0.1:{closed_port}"
    run = offline.run("topics", "--list", "--bootstrap-server", address, "--timeout", "1s")
    assert "--command-config" in run.expect(1).stderr
    assert PASSWORD not in run.output


def test_globs_and_exclude_hold_on_disk_in_the_base_and_in_the_daemon(keeper, kafka, name):
    repository = Repository(keeper)
    keeper.write(
        "topics/topickeeper.yaml", 'manifests: ["*/*.y*ml"]\nexclude: ["**/application.yml"]'
    )
    (repository.folder / "shop").mkdir()
    keeper.write("topics/shop/application.yml", "spring: {}")
    keeper.declare(topic(name, 2), file="shop/topics.yaml")
    revision = repository.commit()
    with daemon(keeper, *repository.flags) as running:
        running.wait_in_sync(revision)
    kafka.assert_partitions(name, 2)

    with daemon(keeper, "topics") as running:
        running.wait_in_sync()
        keeper.declare(topic(name, 3), file="shop/topics.yaml")
        kafka.assert_partitions(name, 3)

    keeper.declare(topic(name, 1), file="shop/topics.yaml")
    settings = ("--settings", "topics/topickeeper.yaml", "--output", "json")
    refused = keeper.run("validate", *settings, "--base", "HEAD").expect(3).refused
    assert refused == {name: "partition-shrink"}
