"""What is particular to --bootstrap-server, on ZooKeeper-mode and KRaft brokers alike."""

import json

import pytest

from harness.moves import SLOW, assert_no_throttles, fill
from harness.ports import dead_port
from harness.topickeeper import Topickeeper, absent, assigned, topic


@pytest.fixture
def admin(cluster, tmp_path):
    return Topickeeper(tmp_path, ["--bootstrap-server", cluster.bootstrap])


@pytest.mark.zookeeper
def test_both_back_ends_plan_the_same_changes(keeper, admin, kafka, name):
    kafka.create(f"{name}-config", config={"segment.ms": "5000", "retention.ms": "9000000"})
    for suffix in ("grow", "move", "gone", "cut"):
        kafka.create(f"{name}-{suffix}", 2, 1)
    kafka.create(f"{name}-shrink", 2, 1)
    keeper.declare(
        topic(f"{name}-config", 1, 1, {"retention.ms": "30d"}),
        topic(f"{name}-grow", 3, 1, {"retention.ms": "30d"}),
        topic(f"{name}-move", 2, 3),
        absent(f"{name}-gone"),
        topic(f"{name}-cut", 2, 1, {"retention.ms": "1h"}),
        topic(f"{name}-shrink", 1, 1),
        topic(f"{name}-new", 2, 2),
    )
    plans = [way.plan().expect(3).json for way in (keeper, admin)]
    for action in plans[0]["actions"] + plans[1]["actions"]:
        action.pop("assignment", None)
    assert len(plans[0]["actions"]) == 6
    for part in ("cluster", "actions", "refusals", "warnings"):
        assert plans[0][part] == plans[1][part]


def test_a_silent_first_server_does_not_use_up_a_short_timeout(cluster, offline, name):
    offline.declare(topic(name))
    with dead_port(accepts=True) as silent:
        servers = f"127.0.0.1:{silent},{cluster.bootstrap}"
        run = offline.plan("--bootstrap-server", servers, "--timeout", "4s").expect(0)
    assert run.action_types == [("create-topic", name)]


def test_the_broker_supplies_omitted_counts_and_places_the_topic(admin, kafka, name):
    admin.declare(topic(name, None, None))
    assert admin.apply().expect(0).actions[0]["assignment"] is None
    kafka.assert_partitions(name, 1)
    admin.assert_nothing_to_do()


def test_the_brokers_defaults_decide_what_loses_data(admin, kafka, name):
    kafka.create(name, config={"retention.ms": "3600000"})
    admin.declare(topic(name))
    admin.apply().expect(0)
    admin.declare(topic(name, config={"retention.ms": "1d"}))
    assert "older than 1d will be deleted; 7d today" in admin.plan().expect(3).refusal_text


def test_a_config_that_the_broker_rejects_fails_that_topic_alone(admin, kafka, name):
    admin.declare(topic(name), topic(f"{name}-odd", config={"acme.tiering": "on"}))
    good, odd = admin.apply().expect(1).actions
    assert (good["result"], odd["result"]) == ("done", "failed")
    assert "acme.tiering" in odd["error"]
    assert kafka.find(name)


def test_a_plan_states_the_bytes_of_a_move_and_the_move_can_be_cancelled(admin, kafka, name):
    kafka.create(name, assignment="1")
    fill(kafka, name)
    admin.declare(assigned(name, [[2]]))
    plan = admin.plan("--throttle", "100000", "--reassignment-out", "move.json").expect(0)
    assert 5_000_000 <= plan.actions[0]["bytes"] < 5_100_000
    assert plan.json["copySeconds"] == 51
    assert json.loads((admin.folder / "move.json").read_text())["partitions"][0]["replicas"] == [2]

    admin.apply("--no-wait", *SLOW).expect(0)
    cancel = ("--cancel", "--reassignment-json-file", "move.json")
    admin.run("reassign", *admin.connection, *cancel).expect(0)
    kafka.assert_assignment(name, [[1]])
    assert_no_throttles(kafka, name)
