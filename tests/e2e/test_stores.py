"""What is kept beside the topics: the store topic, and snapshots."""

import json

import pytest

from harness.daemon import daemon
from harness.moves import SLOW, fill, is_moving
from harness.topickeeper import Topickeeper, assigned, topic
from harness.waiting import eventually


@pytest.fixture
def admin(cluster, tmp_path, name):
    """Over the Admin API, with a store topic of its own."""
    keeper = Topickeeper(tmp_path, ["--bootstrap-server", cluster.bootstrap])
    keeper.settings(storeTopic=f"{name}-store", owner=name)
    return keeper


def test_a_store_topic_of_another_name_is_internal_to_every_command(admin, kafka, name):
    admin.declare(topic(name))
    admin.apply().expect(0)
    imported = admin.run("import", *admin.connection, "--only", f"{name}*").expect(0).stdout
    assert f"name: {name}\n" in imported
    assert "store" not in imported
    admin.run("produce", *admin.connection, "--topic", f"{name}-store", stdin="x\n").expect(1)
    assert "x" not in kafka.consume(f"{name}-store")


def test_deleting_the_store_topic_in_mid_move_is_reported(admin, kafka, name):
    kafka.create(name, assignment="1")
    fill(kafka, name)
    admin.declare(assigned(name, [[2]]))
    admin.apply("--no-wait", *SLOW).expect(0)
    rates = "leader.replication.throttled.rate,follower.replication.throttled.rate"
    try:
        with daemon(admin, "topics", "--dry-run") as running:
            running.wait_for(lambda seen: seen["drift"])
            kafka.tool("topics", "--delete", "--topic", f"{name}-store")
            running.wait_for(lambda seen: "store was deleted" in json.dumps(seen["warnings"]))
            assert "store was deleted" in running.log
    finally:
        for broker in "12":
            kafka.tool("configs", "--alter", "--broker", broker, "--delete-config", rates)
        eventually(lambda: not is_moving(kafka, name))
    eventually(lambda: admin.plan().stdout, lambda plan: "throttles that no move explains" in plan)


def test_a_snapshot_of_one_cluster_is_not_taken_for_another(planted, tmp_path):
    keeper = Topickeeper(tmp_path)
    keeper.settings(zookeeper=planted.address, clusters={"prod": {}, "dev": {}})
    keeper.declare()
    keeper.run("snapshot", "--cluster", "prod", "--out", "prod.json").expect(0)
    keeper.plan("--cluster", "prod", "--snapshot", "prod.json").expect(0)
    said = keeper.plan("--cluster", "dev", "--snapshot", "prod.json").expect(1).stderr
    assert "the snapshot is of cluster 'prod', not 'dev'" in said


@pytest.mark.zookeeper
def test_a_run_that_names_no_cluster_says_what_it_does_not_use(planted_keeper):
    planted_keeper.settings(clusters={"prod": {"protect": ["a"]}})
    planted_keeper.declare()
    for run in (
        planted_keeper.plan(),
        planted_keeper.run("topics", *planted_keeper.connection, "--list"),
    ):
        assert "nothing under 'clusters' is used" in run.expect(0).stderr
    assert planted_keeper.plan("--cluster", "prod").expect(0).stderr == ""
