"""Every command reaches the same verdict, for every settings key and every kind of resource.

The keys and kinds come from `topickeeper schema`, so a new one fails here until it has a case.
"""

import json
import shutil
from dataclasses import dataclass, field

import pytest

from harness.daemon import Daemon, Repository
from harness.topickeeper import Topickeeper, absent, topic
from harness.znodes import config_node

ERROR = "error"
OWN_ONLY = {"zookeeper", "zookeeperAuthFile", "bootstrapServer", "commandConfig"}
OWN_ONLY |= {"zookeeperTlsConfigFile", "zookeeperJaasFile"}
OWN_ONLY |= {"owner", "allow", "prune", "storeTopic", "throttle"}
LIFTED = ("--allow=data-loss,lockout",)

A = topic("a", config={"retention.ms": "7d"})
B = topic("b")
SHORTER = topic("a", config={"retention.ms": "1h"})
QUOTA = {"user": "u", "config": {"producer_byte_rate": 5}}
ACL = {"principal": "User:u", "topic": "a", "operations": ["read"]}
USER = {"name": "u", "mechanism": "SCRAM-SHA-512", "passwordSecret": "u"}
JIKKOU_QUOTA = {
    "apiVersion": "kafka.jikkou.io/v1",
    "kind": "KafkaClientQuota",
    "spec": {"type": "USER", "entity": {"user": "u"}, "configs": {"producerByteRate": 5}},
}
UNSEEN_USAGE = ["delete-in-use", "delete-nonempty"]


def retention(value):
    return [{"broker": "<default>", "config": {"log.retention.ms": value}}]


@dataclass
class Case:
    """The base is applied. The verdict on the branch is the rules that refuse, or ERROR."""

    settings: dict
    branch: dict
    refused: list | str = field(default_factory=list)
    changes: int = 0  # resources
    base: dict = field(default_factory=lambda: {"topics": [A, B]})
    offline: list | None = None  # the verdict of `validate --base`, if it lacks some facts
    snapshot_knows: bool = True
    stops_saved_plan: bool = False  # that was made before the key was set
    is_recorded: bool = False  # in the cluster, even if no resource changes


NEW = {"topics": [A, B, topic("c")]}
CANNOT_CONNECT = {"branch": NEW, "refused": ERROR, "offline": [], "snapshot_knows": False}

SETTINGS = {
    "version": Case({"version": 2}, NEW, ERROR, stops_saved_plan=True),
    "manifests": Case({"manifests": ["m.yaml", "more.yaml"]}, NEW, ERROR),
    "exclude": Case({"manifests": ["m.y*ml"], "exclude": ["m.*"]}, NEW, ERROR),
    "clusters": Case(
        {"clusters": {"prod": {"protect": ["b"]}}},
        {"topics": [A, absent("b")]},
        ["protected-topic"],
    ),
    "protect": Case(
        {"protect": ["b"]},
        {"topics": [A, absent("b") | {"allow": UNSEEN_USAGE}]},
        ["protected-topic"],
        stops_saved_plan=True,
    ),
    "policy": Case({"policy": {"namePattern": "[ab]"}}, NEW, ["policy"], stops_saved_plan=True),
    "allow": Case({"allow": ["data-loss"]}, {"topics": [SHORTER, B]}, changes=1),
    "defaults": Case(
        {"defaults": {"partitions": 9, "replicationFactor": 1}, "policy": {"maxPartitions": 8}},
        {"topics": [A, B, {"name": "c"}]},
        ["policy"],
    ),
    "ignoreConfigs": Case({"ignoreConfigs": ["retention.*"]}, {"topics": [topic("a"), B]}),
    "extraConfigs": Case(
        {"extraConfigs": ["vendor.*"]},
        {"topics": [A, topic("b", config={"vendor.tier": "gold"})]},
        changes=1,
    ),
    "owner": Case({"owner": "them"}, {"topics": [A]}, ["other-owner"]),
    "owners": Case(
        {"owners": {"us": {"manifests": ["m.yaml"], "topics": ["a", "b"]}}},
        NEW,
        ["boundary"],
    ),
    "profiles": Case(
        {"profiles": {"short": {"config": {"retention.ms": "1h"}}}},
        {"topics": [topic("a") | {"profile": "short"}, B]},
        ["data-loss"],
    ),
    "accessFormats": Case({"accessFormats": ["jikkou"]}, JIKKOU_QUOTA, changes=1),
    "prune": Case(
        {"prune": True}, {"topics": []}, [*UNSEEN_USAGE, "mass-delete"], offline=["mass-delete"]
    ),
    "deleteAfter": Case(
        {"deleteAfter": "9h"}, {"topics": [A, absent("b") | {"allow": UNSEEN_USAGE}]}, changes=1
    ),
    "paused": Case({"paused": True}, {"topics": [SHORTER, B, topic("c")]}, stops_saved_plan=True),
    "drain": Case(
        {"drain": [3]},
        {"topics": [A, B, topic("c", factor=3)]},
        ["placement"],
        offline=[],
        stops_saved_plan=True,
        is_recorded=True,
    ),
    "throttle": Case({"throttle": "1MiB"}, NEW, changes=1),
    "maxDiskUse": Case({"maxDiskUse": "50%"}, NEW, changes=1),
    "rebalance": Case({"rebalance": {"by": "disk", "tolerance": "1%"}}, NEW, changes=1),
    "storeTopic": Case({"storeTopic": "c"}, NEW, ["internal-topic"], stops_saved_plan=True),
    "kafkaVersion": Case(
        {"kafkaVersion": "2.0"},
        {"topics": [A, topic("b", config={"compression.type": "zstd"})]},
        ["invalid-config"],
        stops_saved_plan=True,
    ),
    "clusterId": Case({"clusterId": "another"}, NEW, ERROR, offline=[], stops_saved_plan=True),
    "zookeeper": Case({"zookeeper": "127.0.0.1:0"}, **CANNOT_CONNECT),
    "bootstrapServer": Case({"bootstrapServer": "127.0.0.1:1"}, **CANNOT_CONNECT),
    "commandConfig": Case({"commandConfig": "missing"}, **CANNOT_CONNECT),
    "zookeeperAuthFile": Case({"zookeeperAuthFile": "missing"}, **CANNOT_CONNECT),
    "zookeeperTlsConfigFile": Case({"zookeeperTlsConfigFile": "missing"}, **CANNOT_CONNECT),
    "zookeeperJaasFile": Case({"zookeeperJaasFile": "missing"}, **CANNOT_CONNECT),
}

RESOURCES = {
    "topics": Case({}, {"topics": [SHORTER, B, topic("c")]}, ["data-loss"], changes=1),
    "brokerConfigs": Case(
        {},
        {"brokerConfigs": retention("1h")},
        ["data-loss"],
        base={"brokerConfigs": retention("7d")},
    ),
    "quotas": Case({"prune": True}, {"quotas": []}, ["mass-delete"], base={"quotas": [QUOTA]}),
    "acls": Case({"prune": True}, {"acls": []}, ["mass-delete"], base={"acls": [ACL]}),
    "scramUsers": Case(
        {"prune": True}, {"scramUsers": []}, ["mass-delete"], base={"scramUsers": [USER]}
    ),
}


def rules_in(report):
    return sorted({refusal["rule"] for refusal in report.get("refusals", [])})


def verdict(run):
    """The rules that refuse and how many resources change, checked against the exit code."""
    if run.status == 1:
        return ERROR
    assert run.status == (3 if rules_in(run.json) else 0), run.output
    kinds = ("topic", "broker", "quota", "acl", "scramUser")
    subjects = {json.dumps([a.get(kind) for kind in kinds]) for a in run.json.get("actions", [])}
    return rules_in(run.json), len(subjects)


def daemon_verdict(folder, repository, settings, *flags):
    """The daemon has only the keys that it takes from nobody else, and finds the rest in git."""
    operator = Topickeeper(folder / "daemon")
    operator.settings(**{key: settings[key] for key in settings.keys() & OWN_ONLY})
    running = Daemon(operator, "run", "--dry-run", *repository.flags, *flags)
    try:
        with running:
            status = running.wait_for(lambda seen: seen["sync"] != "starting")
    except AssertionError:
        assert running.process.poll() == 1, running.log
        return ERROR
    if status["sync"] == "error":
        return ERROR
    return rules_in(status), sum(drift["state"] != "paused" for drift in status["drift"])


def test_every_key_and_kind_has_a_case(offline):
    settings = offline.run("schema", "--for", "settings").json["properties"]
    manifest = offline.run("schema").json["properties"]
    assert SETTINGS.keys() == settings.keys()
    assert RESOURCES.keys() == {key for key in manifest if manifest[key].get("type") == "array"}


@pytest.mark.parametrize("name_of_case", [*SETTINGS, *RESOURCES])
def test_every_command_agrees(planted, tmp_path, name_of_case):
    case = (SETTINGS | RESOURCES)[name_of_case]
    for path in ("/kafka-acl/Topic", "/kafka-acl-changes", "/config/users", "/config/brokers"):
        planted.put(path)
    planted.put("/config/brokers/1", config_node({}))
    repository = Repository(Topickeeper(tmp_path))
    user = Topickeeper(tmp_path)
    user.folder = repository.folder
    plain = {"zookeeper": planted.address, "manifests": ["m.yaml"], "owner": "us"}
    if "clusters" in case.settings:
        plain["clusters"] = {"prod": {}}
    settings = plain | case.settings
    if "owners" in settings:
        del settings["manifests"], settings["owner"]
    chosen = ["--cluster", "prod"] if "clusters" in settings else []

    def run(*args):
        return user.run(*args, "--output", "json", *chosen)

    user.settings(**plain)
    user.write("m.yaml", json.dumps(case.base))
    (tmp_path / "u").write_text("a password")
    user.run("apply", "--yes", "--no-wait", "--secrets-dir", str(tmp_path), *LIFTED).expect(0)
    base = repository.commit()
    user.run("snapshot", "--out", "../snapshot.json").expect(0)
    user.write("m.yaml", json.dumps(case.branch))
    user.run("plan", "--out", "../earlier.json")
    user.settings(**settings)
    repository.commit()

    expected = ERROR if case.refused == ERROR else (case.refused, case.changes)
    offline = case.refused if case.offline is None else case.offline
    assert verdict(run("validate", "--base", base)) == (ERROR if offline == ERROR else (offline, 0))
    assert verdict(run("plan", "--out", "../saved.json")) == expected
    if case.snapshot_knows:
        assert verdict(run("plan", "--snapshot", "../snapshot.json")) == expected
    acting = ["--all-owners"] if "owners" in settings else []
    assert daemon_verdict(tmp_path, repository, settings, *chosen, *acting) == expected

    untouched = planted.last_writes()
    if case.stops_saved_plan:
        run("apply", "--yes", "--no-wait", "--plan", "../earlier.json").expect(1)
        assert planted.last_writes() == untouched
    if expected == ERROR:
        shutil.copy(tmp_path / "earlier.json", tmp_path / "saved.json")
    # A saved plan reads no manifests.
    if name_of_case not in ("manifests", "exclude"):
        assert verdict(run("apply", "--yes", "--no-wait", "--plan", "../saved.json")) == expected
        assert (planted.last_writes() != untouched) == (case.changes > 0 or case.is_recorded)
