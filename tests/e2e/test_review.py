"""Snapshots, saved plans, --base and the policy."""

import json

import pytest

from harness import ROOT
from harness.daemon import Repository
from harness.topickeeper import absent, topic
from harness.znodes import TOPIC_ID

FORMATS = ROOT / "tests/e2e/stored"


def test_a_snapshot_plans_as_the_live_cluster_does(keeper, kafka, name):
    kafka.create(name, 2, 1, {"retention.ms": "9000000"})
    kafka.create(f"{name}-full")
    kafka.produce(f"{name}-full", ["x"])
    keeper.declare(
        topic(name, 3, 2, {"retention.ms": "30d"}), absent(f"{name}-full"), topic(f"{name}-new")
    )
    live = keeper.plan().expect(3).json
    keeper.run("snapshot", *keeper.connection, "--out", "cluster.json").expect(0)

    keeper.connection = ["--snapshot", "cluster.json"]
    replayed = keeper.plan().expect(3).json
    assert replayed.pop("snapshot")["ageSeconds"] < 120
    assert replayed == live
    assert "snapshot taken" in keeper.plan(output="text").stdout
    keeper.apply().expect(1)


def test_a_saved_plan_does_what_was_reviewed_and_only_once(keeper, kafka, name):
    kafka.create(name)
    keeper.declare(topic(name, 2, 2, {"segment.ms": "1h"}), topic(f"{name}-new"))
    reviewed = keeper.plan("--owner", name, "--out", "plan.json").expect(0)
    keeper.declare(topic(name, 9))

    apply = ("apply", *keeper.connection, "--yes", "--output", "json", "--plan", "plan.json")
    assert keeper.run(*apply).expect(0).action_types == reviewed.action_types
    kafka.assert_partitions(name, 2)
    kafka.assert_overrides(name, {"segment.ms": "3600000"})
    assert "stale" in keeper.run(*apply).expect(1).stderr


def test_a_stale_plan_writes_nothing_and_names_the_difference(keeper, kafka, name):
    kafka.create(name)
    keeper.declare(topic(name, 2), topic(f"{name}-new"))
    keeper.plan("--out", "plan.json").expect(0)
    kafka.set_config(name, {"segment.ms": "5000"})

    apply = ("apply", *keeper.connection, "--yes", "--plan", "plan.json")
    assert "segment.ms is 5000" in keeper.run(*apply).expect(1).stderr
    assert f"{name}-new" not in kafka.topics()
    assert "--plan" in keeper.run(*apply, "--allow", "data-loss").expect(1).stderr


def test_a_plan_for_another_cluster_writes_nothing(keeper, planted_keeper, kafka, name):
    planted_keeper.declare(topic(name))
    planted_keeper.plan("--out", "plan.json").expect(0)
    run = keeper.run("apply", *keeper.connection, "--yes", "--plan", "plan.json").expect(1)
    assert "made for cluster" in run.stderr
    assert name not in kafka.topics()


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_files_of_format_version_1_open_however_they_were_saved(
    planted, planted_keeper, encoding, line_end
):
    for file in ("snapshot-1.json", "plan-1.json"):
        text = (FORMATS / file).read_text()
        (planted_keeper.folder / file).write_text(text, encoding, newline=line_end)
    planted.put_topic("orders", config={"segment.ms": "5000"}, topic_id=TOPIC_ID)
    planted_keeper.declare(topic("orders", 2, 1), topic("audit"))
    expected = [("add-partitions", "orders"), ("alter-config", "orders"), ("create-topic", "audit")]
    snapshot = ("--snapshot", "snapshot-1.json", "--output", "json", "topics")
    assert planted_keeper.run("plan", *snapshot).expect(0).action_types == expected

    saved = ("--plan", "plan-1.json", "--yes", "--no-wait", "--output", "json")
    applied = planted_keeper.run("apply", *planted_keeper.connection, *saved).expect(0)
    assert applied.action_types == expected


@pytest.mark.parametrize(
    ("content", "words"),
    [("", "not a JSON object"), ('{"version": 2}', "version 2"), ('{"version": 1}', "not written")],
)
def test_a_bad_stored_file_is_named(offline, content, words):
    offline.declare(topic("a"))
    offline.write("file.json", content)
    for command in (("plan", "topics", "--snapshot"), ("apply", "--yes", "--plan")):
        said = offline.run(*command, "file.json").expect(1).stderr
        assert "file.json" in said
        assert words in said


def test_base_tells_the_branch_from_existing_drift(planted, planted_keeper):
    keeper = planted_keeper
    for name in ("drifted", "edited", "dropped"):
        planted.put_topic(name)
    planted.put_topic("stuck", [[1], [2]])
    untouched = (topic("drifted", config={"segment.ms": 5000}), topic("stuck", 1))
    keeper.declare(*untouched, topic("edited"), topic("dropped"))
    base = Repository(keeper).commit()
    keeper.plan("--base", base, "--detailed-exitcode").expect(0)

    keeper.declare(*untouched, topic("edited", 2))
    plan = keeper.plan("--base", base, "--detailed-exitcode").expect(2).json
    origins = {item["topic"]: item["origin"] for item in plan["actions"] + plan["refusals"]}
    assert origins == {"drifted": "existing", "edited": "branch", "stuck": "existing"}
    assert plan["removed"] == ["dropped"]
    assert "no-such-ref" in keeper.plan("--base", "no-such-ref").expect(1).stderr


def test_validate_catches_a_shrink_and_a_retention_cut_from_git_alone(offline):
    def declare(partitions, retention):
        prod = {"prod": {"config": {"retention.ms": retention}}}
        offline.declare(topic("a", partitions), topic("b", clusters=prod))

    declare(4, "7d")
    base = Repository(offline).commit()
    declare(6, "30d")
    offline.validate("--base", base).expect(0)
    declare(2, "1d")
    run = offline.validate("--base", base).expect(3)
    assert run.refused == {"a": "partition-shrink", "b": "data-loss"}
    assert "older than 1d will be deleted; 7d today (cluster prod)" in run.refusal_text


def test_validate_checks_each_clusters_policy(offline):
    policy = {
        "exempt": ["legacy-*"],
        "namePattern": r"[a-z]+(\.[a-z-]+)+",
        "maxPartitions": 10,
        "minReplicationFactor": 3,
        "config": {"retention.ms": {"max": "30d"}},
    }
    offline.settings(clusters={"dev": {}, "prod": {"policy": policy}})
    offline.declare(
        topic("a.fine", 10, 3, {"retention.ms": "30d"}),
        topic("legacy-X", 99, 1),
        topic("nodots", 1, 3),
        topic("a.wide", 11, 3),
        topic("a.thin", 1, 2),
        topic("a.forever", 1, 3, {"retention.ms": "infinite"}),
    )
    offline.validate("--cluster", "dev").expect(0)
    refused = offline.validate().expect(3).refused
    assert refused == dict.fromkeys(["nodots", "a.wide", "a.thin", "a.forever"], "policy")


def test_the_policy_judges_only_what_changes(planted, planted_keeper):
    planted.put_topic("old", [[1], [2], [3]])
    planted_keeper.settings(policy={"maxPartitions": 2, "namePattern": "new.*"})
    planted_keeper.declare(topic("old", 3, config={"segment.ms": "1h"}))
    planted_keeper.plan().expect(0)
    planted_keeper.declare(topic("old", 4))
    assert planted_keeper.plan().expect(3).refused == {"old": "policy"}


def test_a_snapshot_holds_no_secrets(planted, planted_keeper):
    secret = {"version": 1, "config": {"ssl.key.password": "hunter2"}}
    planted.put("/config/brokers/1", secret)
    throttled = {"version": 1, "resource": {"kind": "broker", "name": "1"}, "keys": {}}
    planted.put("/topickeeper/throttles/broker.1", throttled)
    printed = planted_keeper.run("snapshot", *planted_keeper.connection).expect(0).stdout
    assert [entry["config"] for entry in json.loads(printed)["configs"] if entry["config"]] == []
    assert "hunter2" not in printed
