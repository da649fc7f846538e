"""Changes that would cost records, on brokers that apply their retention at once."""

import json
import re
import time
from contextlib import closing

import pytest

from harness.cluster import Cluster
from harness.daemon import daemon
from harness.kafka import Kafka
from harness.topickeeper import Topickeeper, assigned, topic
from harness.waiting import assert_becomes, eventually

RECORDS = [str(number) for number in range(1000)]
WEEK = "604800000"
UNCLEAN = "unclean.leader.election.enable"
STATIC = {
    "log.retention.check.interval.ms": "200",
    "log.initial.task.delay.ms": "0",
    "log.cleaner.delete.retention.ms": "1000",
    UNCLEAN: "true",
}


@pytest.fixture(scope="module")
def eager_cluster(backend, tmp_path_factory):
    with Cluster(backend, tmp_path_factory.mktemp(backend), properties=STATIC) as running:
        yield running


@pytest.fixture(scope="module")
def eager_kafka(eager_cluster):
    with closing(Kafka(eager_cluster)) as tools:
        tools.create("expiring", assignment="1,2,3", config={"retention.ms": "1"})
        yield tools


@pytest.fixture
def kafka(eager_kafka):
    """Leaves no dynamic broker config behind."""
    yield eager_kafka
    for broker in ("<default>", 3):
        # In one request, since one key may be invalid without another.
        if keys := ",".join(dynamic(eager_kafka, broker).keys() - {"min.insync.replicas"}):
            eager_kafka.tool("configs", "--alter", *entity(broker), "--delete-config", keys)
        eventually(lambda b=broker: dynamic(eager_kafka, b).keys() <= {"min.insync.replicas"})


@pytest.fixture
def keeper(eager_cluster, tmp_path):
    return Topickeeper(tmp_path, eager_cluster.flags)


def entity(broker):
    return ["--broker-defaults"] if broker == "<default>" else ["--broker", str(broker)]


def dynamic(kafka, broker):
    printed = kafka.tool("configs", "--describe", *entity(broker))
    return dict(re.findall(r"^\s+([\w.]+)=(\S*) sensitive", printed, re.MULTILINE))


def set_dynamic(kafka, broker, key, value):
    kafka.tool("configs", "--alter", *entity(broker), "--add-config", f"{key}={value}")
    for asked in (1, 2, 3) if broker == "<default>" else (broker,):
        eventually(
            lambda b=asked: kafka.tool("configs", "--describe", "--all", "--broker", str(b)),
            lambda printed: f"  {key}={value} " in printed,
        )


def filled(kafka, name, config=None, assignment="1"):
    kafka.create(name, assignment=assignment, config=config)
    kafka.produce(name, RECORDS)


def records_kept(kafka, name):
    """How many the topic holds once every broker has applied its retention."""
    for _ in range(2):
        for partition in range(3):
            kafka.produce("expiring", ["x"], partition)
        assert_becomes(lambda: kafka.consume("expiring"), [])
    return len(kafka.consume(name))


def with_default(keeper, config, **more):
    entry = {"broker": "<default>", "config": config, **more}
    keeper.write("topics/brokers.yaml", json.dumps({"brokerConfigs": [entry]}))


def refusals(run):
    return [(r.get("topic") or r["broker"], r["rule"]) for r in run.expect(3).json["refusals"]]


LOWER_DEFAULT = {
    "config": {"log.retention.ms": 1},
    "allow": [{"rule": "data-loss", "key": "log.retention.ms", "from": "default"}],
}


def test_a_plan_is_stale_once_the_default_that_it_relied_on_falls(keeper, kafka, name):
    filled(kafka, name, {"retention.ms": WEEK})
    keeper.declare(topic(name))
    keeper.plan("--out", "plan.json").expect(0)
    set_dynamic(kafka, "<default>", "log.retention.ms", 1)

    run = keeper.run("apply", *keeper.connection, "--yes", "--plan", "plan.json")
    assert records_kept(kafka, name) == 1000
    assert "the plan is stale" in run.expect(1).stderr


def test_a_dropped_override_is_judged_by_the_brokers_static_values(keeper, kafka, name):
    compacted = {"cleanup.policy": "compact"}
    filled(kafka, name, {UNCLEAN: "false"})
    filled(kafka, f"{name}-c", compacted | {"delete.retention.ms": "86400000"})
    set_dynamic(kafka, "<default>", UNCLEAN, "false")
    keeper.declare(topic(f"{name}-c", config=compacted))
    with_default(keeper, {})
    assert refusals(keeper.apply()) == [(f"{name}-c", "data-loss"), ("<default>", "data-loss")]

    keeper.declare(topic(name))
    with_default(keeper, {}, allow=[{"rule": "data-loss", "key": UNCLEAN, "from": False}])
    assert refusals(keeper.apply()) == [(name, "data-loss")]
    kafka.assert_overrides(name, {UNCLEAN: "false"})
    assert records_kept(kafka, name) == 1000


def test_consent_to_a_lower_default_does_not_cover_a_dropped_override(keeper, kafka, name):
    filled(kafka, name, {"retention.ms": WEEK})
    filled(kafka, f"{name}-own")
    filled(kafka, f"{name}-inherits")
    keeper.declare(topic(name), topic(f"{name}-own", config={"retention.ms": "7d"}))
    with_default(keeper, **LOWER_DEFAULT)

    run = keeper.apply()
    kept = [records_kept(kafka, name + suffix) for suffix in ("", "-own", "-inherits")]
    assert kept == [1000, 1000, 0]
    assert refusals(run) == [(name, "data-loss")]


def test_a_default_is_raised_before_an_override_that_relies_on_it_goes(keeper, kafka, name):
    set_dynamic(kafka, "<default>", "log.retention.ms", 1)
    filled(kafka, name, {"retention.ms": WEEK})
    keeper.declare(topic(name))
    with_default(keeper, {"log.retention.ms": "7d"})
    keeper.apply().expect(0)
    kafka.assert_overrides(name, {})
    assert records_kept(kafka, name) == 1000


def test_no_command_moves_records_to_a_broker_that_keeps_less(keeper, kafka, name):
    filled(kafka, name)
    set_dynamic(kafka, 3, "log.retention.ms", 1)
    keeper.declare(topic(name))
    moves = {"partitions": [{"topic": name, "partition": 0, "replicas": [3]}]}
    keeper.write("moves.json", json.dumps(moves))
    reassign = ("reassign", *keeper.connection, "--execute", "--output", "json")

    replaced = keeper.apply("--replace", "1=3", "--only", name)
    assert records_kept(kafka, name) == 1000
    assert refusals(replaced) == [(name, "data-loss")]
    by_hand = keeper.run(*reassign, "--reassignment-json-file", "moves.json")
    assert refusals(by_hand) == [(name, "data-loss")]

    keeper.declare(assigned(name, [[3]]) | {"config": {"retention.ms": "7d"}})
    keeper.apply().expect(0)
    kafka.assert_assignment(name, [[3]])
    assert records_kept(kafka, name) == 1000


def test_a_record_with_an_old_timestamp_stays_when_append_time_is_dropped(keeper, kafka, name):
    kafka.create(name, config={"message.timestamp.type": "LogAppendTime"})
    keeper.declare(topic(name))
    run = keeper.apply()
    kafka.produce(name, RECORDS[:100], timestamp=int(time.time() - 30 * 86400) * 1000)
    assert records_kept(kafka, name) == 100
    assert refusals(run) == [(name, "data-loss")]


def test_a_forgotten_consent_does_not_undo_an_emergency_increase(keeper, kafka, name):
    kafka.create(name, config={"retention.ms": "-1"})
    line = {"rule": "data-loss", "key": "retention.ms", "from": "infinite"}
    keeper.declare(topic(name, config={"retention.ms": 1}, allow=[line]))
    keeper.apply().expect(0)
    unneeded = keeper.plan("--detailed-exitcode").expect(0)

    kafka.set_config(name, {"retention.ms": "-1"})
    kafka.produce(name, RECORDS)
    with daemon(keeper, "topics") as running:
        status = running.wait_for(lambda seen: seen["refusals"] or seen["changes"])
        assert records_kept(kafka, name) == 1000
    assert "is spent" in status["refusals"][0]["hint"]
    assert "no longer needed" in json.dumps(unneeded.json["warnings"])


def test_an_exact_name_does_not_delete_its_lookalikes(keeper, kafka, name):
    dotted, dashed = f"{name}.b", f"{name}-b"
    filled(kafka, dotted)
    filled(kafka, dashed)
    delete = ("topics", *keeper.connection, "--delete", "--topic")
    assert dashed in keeper.run(*delete, dotted).expect(1).stderr
    assert [len(kafka.consume(kept)) for kept in (dotted, dashed)] == [1000, 1000]

    assert keeper.run(*delete, f"{name}[.]b").expect(0).stdout == f"Deleted topic {dotted}.\n"
    assert dashed in keeper.run(*delete, dotted).expect(1).stderr
    assert len(kafka.consume(dashed)) == 1000


def test_only_the_change_that_opens_a_gap_to_min_isr_is_refused(keeper, kafka, name):
    filled(kafka, name)
    kafka.create(f"{name}-gap", config={"min.insync.replicas": "2"})
    keeper.declare(topic(f"{name}-gap", config={"min.insync.replicas": 2, "segment.ms": "1h"}))
    keeper.apply().expect(0)

    with_default(keeper, {"min.insync.replicas": 2})
    assert refusals(keeper.apply()) == [("<default>", "min-isr")]
    assert len(kafka.consume(name)) == 1000


def test_a_write_that_brokers_would_not_keep_is_refused(keeper, kafka):
    keeper.declare()
    with_default(keeper, {"num.io.threads": 16, "log.retention.ms": "30d"})
    assert refusals(keeper.apply()) == [("<default>", "invalid-config")]
    assert dynamic(kafka, "<default>").keys() <= {"min.insync.replicas"}

    with_default(keeper, {"no.such.setting.anywhere": 1})
    assert refusals(keeper.apply()) == [("<default>", "invalid-config")]


@pytest.mark.zookeeper
def test_a_default_that_brokers_rejected_is_neither_a_match_nor_relied_on(keeper, kafka, name):
    filled(kafka, name, {"retention.ms": str(380 * 86400000)})
    keeper.declare(topic(name, config={"retention.ms": "380d"}))
    with_default(keeper, {"log.retention.ms": "400d", "log.local.retention.ms": "500d"})
    keeper.apply("--timeout", "3s").expect(1)
    assert refusals(keeper.apply()) == [("<default>", "invalid-config")]

    keeper.declare(topic(name))
    assert (name, "data-loss") in refusals(keeper.apply())
