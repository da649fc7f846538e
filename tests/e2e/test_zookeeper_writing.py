"""Writing to ZooKeeper bypasses the brokers' checks, so each write must be exactly right."""

import subprocess

import pytest

from harness.topickeeper import ALLOW_DELETE, RUN_SECONDS, absent, assigned, topic
from harness.waiting import eventually
from harness.znodes import TOPIC_ID, config_node, encode, topic_node

MIGRATION = {"version": 0, "kraft_controller_id": 3000, "kraft_controller_epoch": 1}

NOBODY_WILL_ACT = {
    "no controller": (lambda tree: tree.client.delete("/controller"), "controller"),
    "controller not live": (lambda tree: tree.put_controller(brokerid=9), "controller"),
    "migration": (lambda tree: tree.put("/migration", MIGRATION), "KRaft"),
    "taken over": (
        lambda tree: tree.put_controller(ephemeral=False, brokerid=3000, kraftControllerEpoch=4),
        "KRaft",
    ),
}


@pytest.mark.parametrize(("spoil", "word"), NOBODY_WILL_ACT.values(), ids=NOBODY_WILL_ACT.keys())
def test_nothing_is_written_where_no_controller_would_act(planted, planted_keeper, spoil, word):
    spoil(planted)
    before = planted.last_writes()
    planted_keeper.declare(topic("orders"))
    assert word in planted_keeper.plan(output="text").expect(0).output
    assert word in planted_keeper.apply("--no-wait", output="text").expect(1).output
    assert planted.last_writes() == before


def test_plan_and_import_write_nothing(planted, planted_keeper):
    planted.put_topic("old")
    before = planted.last_writes()
    planted_keeper.run("import", *planted_keeper.connection).expect(0)
    planted_keeper.declare(topic("new"), topic("old", 2, config={"segment.ms": "1h"}))
    assert len(planted_keeper.plan().expect(0).actions) == 3
    assert planted.last_writes() == before


def test_a_topic_is_created_in_one_step_in_the_oldest_format(planted, planted_keeper):
    planted.put("/config/topics/orders", config_node({"retention.ms": "1"}))  # A leftover.
    planted_keeper.declare(topic("orders", 2, 2, {"min.insync.replicas": " 2"}))
    [action] = planted_keeper.apply("--no-wait").expect(0).actions
    assert planted.read("/brokers/topics/orders") == topic_node(action["assignment"])
    assert planted.read("/config/topics/orders") == config_node({"min.insync.replicas": "2"})
    writes = planted.last_writes("/brokers/topics/orders", "/config/topics/orders")
    assert len(set(writes.values())) == 1


def test_a_config_and_its_notification_are_one_transaction(planted, planted_keeper):
    planted.put_topic("orders")
    planted_keeper.declare(topic("orders", config={"segment.ms": "1h"}))
    planted_keeper.apply("--no-wait").expect(0)
    oldest_form = {"version": 1, "entity_type": "topics", "entity_name": "orders"}
    assert planted.notifications() == [oldest_form]
    [change] = planted.children("/config/changes")
    writes = planted.last_writes("/config/topics/orders", f"/config/changes/{change}")
    assert len(set(writes.values())) == 1


def test_fields_that_we_do_not_know_are_kept(planted, planted_keeper):
    fields = {"version": 3, "topic_id": TOPIC_ID, "observers": {"0": [3]}, "adding_replicas": {}}
    planted.put_topic("orders", [[2, 1]], **fields)
    planted.put("/config/topics/orders", config_node({"vendor.key": "x"}, vendor=[1]))
    planted_keeper.declare(
        topic("orders", 2, 2, {"segment.ms": "1h"}, ignoreConfigs=["vendor.key"])
    )
    run = planted_keeper.apply("--no-wait").expect(0)
    [added] = (action["assignment"] for action in run.actions if "assignment" in action)
    assert planted.read("/brokers/topics/orders") == topic_node([[2, 1], *added], **fields)
    config = {"vendor.key": "x", "segment.ms": "3600000"}
    assert planted.read("/config/topics/orders") == config_node(config, vendor=[1])


def test_a_delete_is_the_marker_only(planted, planted_keeper):
    planted.put_topic("orders")
    before = planted.last_writes()
    planted_keeper.declare(absent("orders"))
    planted_keeper.apply("--no-wait", *ALLOW_DELETE).expect(0)
    after = planted.last_writes()
    assert after.keys() - before.keys() == {"/admin/delete_topics/orders"}
    assert before.items() <= after.items()


def test_a_delete_that_nobody_carries_out_fails_and_keeps_its_marker(planted, planted_keeper):
    planted.put_topic("orders")
    planted_keeper.declare(absent("orders"))
    [action] = planted_keeper.apply("--timeout", "2s", *ALLOW_DELETE).expect(1).actions
    assert action["result"] == "failed"
    assert action["error"]
    assert planted.exists("/admin/delete_topics/orders")


def test_a_topic_that_gets_no_leader_fails_and_outranks_a_refusal(planted_keeper):
    planted_keeper.declare(topic("orders"), topic("__reserved"))
    [action] = planted_keeper.apply("--timeout", "2s").expect(1).actions
    assert action["result"] == "failed"
    assert "leader" in action["error"]


@pytest.mark.parametrize("topic_remains", [True, False])
def test_a_name_under_a_delete_marker_is_left_alone(planted, planted_keeper, topic_remains):
    if topic_remains:
        planted.put_topic("orders")
    planted.put("/admin/delete_topics/orders")
    before = planted.last_writes()
    planted_keeper.declare(topic("orders", 2))
    assert planted_keeper.apply("--no-wait").expect(3).refused == {"orders": "busy"}
    assert planted.last_writes() == before


@pytest.mark.parametrize("declared", [topic("orders", 2), absent("orders")], ids=["grow", "delete"])
@pytest.mark.parametrize("shown_by", ["topic node", "request node"])
def test_a_moving_topic_is_neither_grown_nor_deleted(planted, planted_keeper, shown_by, declared):
    planted.put_topic("orders", [[2, 1]])
    if shown_by == "topic node":
        moving = {"adding_replicas": {"0": [2]}, "removing_replicas": {"0": [1]}}
        planted.client.set("/brokers/topics/orders", encode(topic_node([[2, 1]], **moving)))
    else:
        move = {"topic": "orders", "partition": 0, "replicas": [2]}
        planted.put("/admin/reassign_partitions", {"version": 1, "partitions": [move]})
    before = planted.last_writes()
    planted_keeper.declare(declared)
    assert planted_keeper.apply("--no-wait", *ALLOW_DELETE).expect(3).refused == {"orders": "busy"}
    assert planted.last_writes() == before


def test_a_config_that_could_stop_a_broker_is_refused(planted, planted_keeper):
    planted_keeper.declare(topic("orders", config={"remote.storage.enable": True}))
    assert planted_keeper.apply("--no-wait").expect(3).refused == {"orders": "invalid-config"}
    assert planted.children("/config/topics") == []


def test_a_value_must_fit_the_stated_kafka_release(planted, offline):
    releases = {"old": "2.0", "new": "2.8"}
    offline.settings(
        clusters={n: {"zookeeper": planted.address, "kafkaVersion": v} for n, v in releases.items()}
    )
    offline.declare(topic("orders", config={"compression.type": "zstd"}))
    assert offline.plan("--cluster", "old").expect(3).refused == {"orders": "invalid-config"}
    assert offline.plan("--cluster", "new").expect(0).action_types == [("create-topic", "orders")]


def test_a_plan_larger_than_one_packet_is_written_whole(planted, planted_keeper):
    names = [f"{number:04}-{'n' * 240}" for number in range(2500)]
    planted_keeper.declare(*(topic(name, 3, 3) for name in names))
    planted_keeper.apply("--no-wait").expect(0)
    assert planted.children("/brokers/topics") == names


def test_a_topic_too_large_for_a_znode_does_not_stop_the_others(planted, planted_keeper):
    planted_keeper.declare(topic("huge", 100_000, 3), topic("small"))
    assert planted_keeper.apply("--no-wait").status in {1, 3}
    assert planted.children("/brokers/topics") == ["small"]


def test_a_slow_controller_is_waited_for(planted, planted_keeper):
    node = "/brokers/topics/orders"
    planted_keeper.declare(assigned("orders", [[1]]))
    with planted_keeper.applying("--owner", "shop") as process:
        eventually(lambda: planted.exists(node))
        written = planted.last_writes(node)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        state = {"version": 1, "controller_epoch": 1, "leader": 1, "leader_epoch": 0, "isr": [1]}
        planted.put(f"{node}/partitions/0/state", state)
        assert process.wait(RUN_SECONDS) == 0
    assert planted.last_writes(node) == written
    assert planted_keeper.plan("--owner", "rival").expect(3).refused == {"orders": "other-owner"}
