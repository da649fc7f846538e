"""Other tools' manifests, their conversion, and the JSON Schemas."""

import json

import pytest
import yaml
from jsonschema import Draft7Validator

from harness import ROOT

EXAMPLES = sorted((ROOT / "examples").rglob("*.yaml"))

BAD_MANIFESTS = [
    "topic: []",
    "topics: [{partitions: 1}]",
    "topics: [{name: a, partition: 1}]",
    "topics: [{name: a, partitions: 0}]",
    "topics: [{name: a b}]",
    "topics: [{name: a, state: gone}]",
    "topics: [{name: a, allow: [partition-shrink]}]",
    "topics: [{name: a, config: {compression.type: zip}}]",
    "topics: [{name: a, clusters: {dev: {name: b}}}]",
    "defaults: {state: absent}",
    "quotas: [{config: {producer_byte_rate: 1}}]",
    "quotas: [{user: a, config: {byte_rate: 1}}]",
    "brokerConfigs: [{broker: all}]",
    "acls: [{principal: a, topic: t, operations: read}]",
    "acls: [{principal: 'User:a', topic: t, group: g, operations: read}]",
    "acls: [{principal: 'User:a', topic: t, operations: [peek]}]",
]

ODD_SPELLINGS = """
x-anchors: {}
topics:
  - {name: 2024, partitions: "3", paused: "TRUE", ignoreConfigs: "*", allow: min-isr}
  - {name: b, replicaAssignment: "1:2,2:3", clusters: {dev: {config: {retention.ms: null}}}}
  - {name: c, config: {retention.ms: infinite, segment.ms: 7d, cleanup.policy: "compact,delete"}}
quotas: [{clientId: <default>, config: {producer_byte_rate: 1MiB, request_percentage: 0.5}}]
brokerConfigs: [{broker: <default>, config: {log.retention.ms: 7d}}, {broker: 1, state: absent}]
acls: [{principal: "User:a", cluster: true, operations: [DESCRIBE_CONFIGS], permission: Deny}]
"""


def schema(offline, subject):
    printed = offline.run("schema", "--for", subject).expect(0).json
    Draft7Validator.check_schema(printed)
    return Draft7Validator(printed)


def strimzi(name, cluster="depot", partitions=2, **annotations):
    return {
        "apiVersion": "kafka.strimzi.io/v1",
        "kind": "KafkaTopic",
        "metadata": {
            "name": name,
            "labels": {"strimzi.io/cluster": cluster},
            "annotations": {f"strimzi.io/{key}": value for key, value in annotations.items()},
        },
        "spec": {"partitions": partitions, "replicas": 1, "config": {"segment.ms": 7200000}},
    }


def topicctl(name, **placement):
    return {
        "meta": {"name": name, "cluster": "depot", "environment": "test", "region": "north"},
        "spec": {
            "partitions": 2,
            "replicationFactor": 1,
            "placement": {"strategy": "any"} | placement,
            "settings": {"segment.ms": 7200000},
        },
    }


def write_documents(keeper, *documents):
    keeper.write("topics/old.yaml", yaml.safe_dump_all(documents))


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: str(path.relative_to(ROOT)))
def test_the_schema_accepts_the_examples(offline, path):
    validator = schema(offline, "settings" if path.name == "topickeeper.yaml" else "manifests")
    for document in yaml.safe_load_all(path.read_text()):
        assert [error.message for error in validator.iter_errors(document)] == []


def test_the_schema_accepts_the_loaders_spellings(offline):
    offline.write("topics/odd.yaml", ODD_SPELLINGS)
    offline.validate().expect(0)
    assert schema(offline, "manifests").is_valid(yaml.safe_load(ODD_SPELLINGS))


@pytest.mark.parametrize("text", BAD_MANIFESTS)
def test_the_schema_and_the_loader_reject_the_same(offline, text):
    offline.write("topics/bad.yaml", text)
    offline.validate().expect(1)
    assert not schema(offline, "manifests").is_valid(yaml.safe_load(text))


def test_import_converts_the_chosen_topics_and_prints_the_cut_over(offline):
    write_documents(offline, strimzi("a"), strimzi("a", "yard", partitions=5), strimzi("b", "yard"))
    assert "already declared" in offline.run("import", "--from", "topics").expect(1).stderr
    chosen = ("--selector", "strimzi.io/cluster=yard", "--only", "a")
    run = offline.run("import", "--from", "topics", *chosen).expect(0)
    assert [(t["name"], t["partitions"]) for t in yaml.safe_load(run.stdout)["topics"]] == [
        ("a", 5)
    ]
    assert "strimzi.io/managed" in run.stderr


def test_a_secret_is_never_echoed(offline):
    secret = {"apiVersion": "v1", "kind": "Secret", "stringData": {"key": "hunter2"}}
    offline.write("topics/secret.json", json.dumps(secret))
    write_documents(offline, strimzi("a"))
    output = offline.run("validate", "topics").expect(0).output
    assert "skipped" in output
    assert "hunter2" not in output


@pytest.mark.zookeeper
def test_a_selected_run_cannot_prune(keeper, name):
    write_documents(keeper, strimzi(name))
    run = keeper.plan("--selector", "strimzi.io/cluster=depot", "--prune", "--owner", name)
    assert "--prune cannot be used" in run.expect(1).output


@pytest.mark.zookeeper
def test_each_format_keeps_its_meaning_before_and_after_import(keeper, kafka, name):
    merged, replaced, pinned = f"{name}-merged", f"{name}-replaced", f"{name}-pinned"
    by_hand = {"max.message.bytes": "2000000"}
    for existing in (merged, replaced):
        kafka.create(existing, 2, 1, by_hand)
        kafka.assert_overrides(existing, by_hand)
    write_documents(
        keeper,
        topicctl(merged),
        topicctl(pinned, strategy="static", staticAssignments=[[3], [1]]),
        strimzi(replaced),
        strimzi(f"{name}-unmanaged", managed="false"),
        strimzi(f"{name}-paused", **{"pause-reconciliation": "true"}),
    )
    before = keeper.plan().expect(0)
    assert before.action_types == [
        ("alter-config", merged),
        ("alter-config", replaced),
        ("create-topic", pinned),
    ]

    keeper.run("import", "--from", "topics", "--out", "native").expect(0)
    after = keeper.run("plan", *keeper.connection, "--output", "json", "native").expect(0)
    assert after.actions == before.actions

    keeper.apply().expect(0)
    kafka.assert_overrides(merged, by_hand | {"segment.ms": "7200000"})
    kafka.assert_overrides(replaced, {"segment.ms": "7200000"})
    kafka.assert_assignment(pinned, [[3], [1]])
