"""What the on-call engineer sees and does, on a healthy cluster and then with a broker down."""

import json
import re
from contextlib import closing

import pytest

from harness.cluster import Cluster
from harness.daemon import daemon
from harness.kafka import Kafka
from harness.topickeeper import Topickeeper, assigned, topic
from harness.waiting import assert_becomes, eventually

TWO_IN_SYNC = {"min.insync.replicas": "2"}
EVEN = [[1, 2, 3], [2, 3, 1], [3, 1, 2]]

# Only `orders` can do without broker 3.
DECLARED = (
    topic("orders", 3, 3, TWO_IN_SYNC),
    assigned("audit", [[2, 3]]) | {"config": TWO_IN_SYNC},
    assigned("scratch", [[3]]),
)


@pytest.fixture(scope="module")
def cluster(backend, tmp_path_factory):
    """Brokers 1 to 3 in the racks a, b and c. Kafka itself never elects a preferred leader."""
    manual = {"auto.leader.rebalance.enable": "false"}
    with Cluster(backend, tmp_path_factory.mktemp(backend), properties=manual) as running:
        yield running


@pytest.fixture(scope="module")
def kafka(cluster):
    with closing(Kafka(cluster)) as tools:
        yield tools


@pytest.fixture(scope="module", autouse=True)
def shop(cluster, kafka, tmp_path_factory):
    """The owner of the declared topics. Nobody owns `legacy`, and only `orders` is read."""
    kafka.create("orders", assignment="1:2:3,2:3:1,3:1:2", config=TWO_IN_SYNC)
    kafka.create("legacy", assignment="1:2:3,2:3:1,3:1:2")
    owner = Topickeeper(tmp_path_factory.mktemp("shop"), cluster.flags)
    owner.settings(owner="shop")
    owner.declare(*DECLARED)
    owner.apply().expect(0)
    kafka.produce("orders", ["x" * 100_000] * 3, partition=1)
    kafka.produce("legacy", ["x" * 100_000] * 2, partition=2)
    kafka.produce("audit", ["x" * 100_000])
    with kafka.consuming("orders", "billing"):
        eventually(lambda: kafka.try_tool("consumer-groups", *OFFSETS).stdout.count(" orders "))
    return owner


OFFSETS = ("--describe", "--group", "billing")


def ask(keeper, command, *flags):
    return keeper.run(command, *keeper.connection, "--output", "json", *flags)


def live_and_saved(keeper):
    """The keeper, and one that reads a snapshot taken now."""
    keeper.run("snapshot", *keeper.connection, "--out", "cluster.json").expect(0)
    return keeper, Topickeeper(keeper.folder, ["--snapshot", "cluster.json"])


def brokers(keeper, *flags):
    return {each["id"]: each for each in ask(keeper, "brokers", *flags).expect(0).json["brokers"]}


def errors(health):
    """(check, topic or broker) of each finding of severity `error`."""
    assert all(finding["message"] and finding["next"] for finding in health["findings"])
    found = {
        (finding["check"], finding.get("topic") or finding.get("broker"))
        for finding in health["findings"]
        if finding["severity"] == "error"
    }
    assert health["healthy"] == (not found)
    return found


def leaders(kafka, name):
    return [partition.leader for partition in kafka.describe(name).partitions]


def bytes_on(held, name=None):
    return sum(size for (each, _), size in held.items() if name in (None, each))


def test_brokers_agrees_with_kafkas_tools(keeper, kafka):
    sizes = kafka.replica_sizes()
    partitions = [each for name in kafka.topics() for each in kafka.describe(name).partitions]
    for source in live_and_saved(keeper):
        listed = brokers(source, "--largest", "2")
        assert {number: each["rack"] for number, each in listed.items()} == {1: "a", 2: "b", 3: "c"}
        for number, broker in listed.items():
            held = sizes[number]
            assert (broker["state"], broker["replicas"]) == ("up", len(held))
            assert broker["leaders"] == sum(each.leader == number for each in partitions)
            assert broker["preferredLeaders"] == sum(p.replicas[0] == number for p in partitions)
            assert broker["bytes"] == pytest.approx(bytes_on(held), rel=0.01)
            assert broker["capacityBytes"] > broker["bytes"]
            assert broker["largest"] == [
                {"topic": name, "partition": partition, "bytes": held[name, partition]}
                for name, partition in (("orders", 1), ("legacy", 2))
            ]
    table = keeper.run("brokers", *keeper.connection, "--largest", "1").expect(0).stdout
    assert "preferred" in table.lower()
    assert "orders" in table
    assert "legacy" not in table


def test_inventory_finds_the_unused_topics(keeper, kafka):
    sizes = kafka.replica_sizes().values()
    rows = [
        ("audit", "shop", 1, []),
        ("legacy", None, 2, []),
        ("orders", "shop", 3, ["billing"]),
        ("scratch", "shop", 0, []),
    ]
    filtered = {
        ("--unowned",): ["legacy"],
        ("--empty",): ["scratch"],
        ("--unread",): ["audit", "legacy", "scratch"],
        ("--unowned", "--empty"): [],
    }
    for source in live_and_saved(keeper):
        listed = ask(source, "inventory").expect(0).json["topics"]
        assert [(t["name"], t["owner"] or None, t["records"], t["groups"]) for t in listed] == rows
        for each in listed:
            assert each["bytes"] == sum(bytes_on(held, each["name"]) for held in sizes)
        for flags, names in filtered.items():
            listed = ask(source, "inventory", *flags).expect(0).json["topics"]
            assert [each["name"] for each in listed] == names
    table = keeper.run("inventory", *keeper.connection).expect(0).stdout
    assert re.search(r"orders .*shop .*billing", table)


def test_check_passes_and_knows_which_broker_can_stop(keeper):
    harmed = {("offline", "scratch"), ("under-min-isr", "audit")}
    for source in live_and_saved(keeper):
        assert errors(ask(source, "check").expect(0).json) == set()
        assert errors(ask(source, "check", "--can-stop", "1").expect(0).json) == set()
        assert errors(ask(source, "check", "--can-stop", "3").expect(3).json) == harmed
        both = ask(source, "check", "--can-stop", "1,2").expect(3)
        assert ("under-min-isr", "orders") in errors(both.json)
    assert "broker 9" in keeper.run("check", *keeper.connection, "--can-stop", "9").expect(1).stderr


def test_leader_election_elects_only_the_partitions_that_it_is_given(keeper, kafka):
    def skew():
        findings = ask(keeper, "check").expect(0).json["findings"]
        return {each["broker"]: each["next"] for each in findings if "not lead" in each["message"]}

    def elect(*flags):
        return ask(keeper, "leader-election", "--election-type", "preferred", *flags)

    # Kafka keeps the leader of a partition whose replicas are only reordered.
    before = leaders(kafka, "legacy")
    reordered = [EVEN[leader % 3] for leader in before]
    preferred = [replicas[0] for replicas in reordered]
    kafka.reassign("legacy", reordered, "--execute")
    kafka.assert_assignment("legacy", reordered)
    advice = eventually(skew, lambda seen: len(seen) == 3)
    assert all("leader-election" in each for each in advice.values())

    unclean = ("--election-type", "unclean", "--all-topic-partitions")
    keeper.run("leader-election", *keeper.connection, *unclean).expect(1)
    elect("--topic", "legacy", "--partition", "3").expect(1)
    assert leaders(kafka, "legacy") == before

    keeper.write("elect.json", json.dumps({"partitions": [{"topic": "legacy", "partition": 1}]}))
    selections = [
        ("--topic", "legacy", "--partition", "0"),
        ("--path-to-json-file", "elect.json"),
        ("--all-topic-partitions",),
    ]
    for partition, flags in enumerate(selections):
        [action] = elect(*flags).expect(0).actions
        assert (action["topic"], action["result"]) == ("legacy", "done")
        elected = preferred[: partition + 1] + before[partition + 1 :]
        assert_becomes(lambda: leaders(kafka, "legacy"), elected)
    assert_becomes(skew, {})
    assert elect("--all-topic-partitions").expect(0).actions == []


def test_a_demotion_copies_nothing_and_a_rebalance_gives_leadership_back(keeper, kafka):
    def change(*flags):
        run = ask(keeper, "apply", "--yes", "--allow", "internal-moves", *flags).expect(0)
        moves = [move for action in run.actions for move in action.get("moves", [])]
        assert moves
        assert all(sorted(move["from"]) == sorted(move["to"]) for move in moves)

    def led_by_broker_1():
        names = ("orders", "legacy", "__consumer_offsets")
        return sum(leaders(kafka, name).count(1) for name in names)

    change("--demote", "1")
    assert_becomes(led_by_broker_1, 0)
    change("--rebalance")
    eventually(led_by_broker_1, lambda count: count >= 3)


@pytest.fixture(scope="module")
def watcher(shop):
    shop.settings(owner="shop", clusters={"staging": {}})
    with daemon(shop, "topics", "--cluster", "staging", "--interval", "1s") as running:
        running.wait_for(lambda seen: seen["sync"] == "in-sync" and seen["health"]["healthy"])
        yield running


def broker_metrics(watcher, metric):
    """The values of one metric, by the label `broker`."""
    return {
        int(re.search(r'broker="(\d+)"', series)[1]): value
        for series, value in watcher.metrics().items()
        if series.startswith(f"topickeeper_broker_{metric}{{")
    }


def test_the_daemon_shows_a_healthy_cluster(watcher, kafka):
    status, metrics = watcher.status(), watcher.metrics()
    assert errors(status["health"]) == set()
    assert metrics["topickeeper_kafka_healthy"] == 1
    assert metrics['topickeeper_broker_up{broker="3",rack="c"}'] == 1

    assert status["cluster"]["name"] == "staging"
    [info] = [series for series in metrics if series.startswith("topickeeper_cluster_info")]
    assert dict(re.findall(r'(\w+)="(.*?)"', info)) == {
        "name": "staging",
        "id": status["cluster"]["id"],
    }

    held = {number: bytes_on(each) for number, each in kafka.replica_sizes().items()}
    shown = {broker["id"]: broker["bytes"]["from"] for broker in status["brokers"]}
    assert shown == pytest.approx(held, rel=0.02)
    assert broker_metrics(watcher, "bytes") == pytest.approx(held, rel=0.02)


OUTAGE = {("broker-down", 3), ("offline", "scratch"), ("under-min-isr", "audit")}


@pytest.fixture(scope="module")
def broker_3_down(cluster, shop, watcher):
    """The daemon sees the broker stop. It stays down, so the tests that use this come last."""
    cluster.script("stop", "3")
    eventually(lambda: errors(ask(shop, "check").json), lambda seen: seen == OUTAGE)


@pytest.mark.usefixtures("broker_3_down")
def test_check_explains_an_outage_and_lets_no_second_broker_stop(keeper):
    for source in live_and_saved(keeper):
        health = ask(source, "check").expect(3).json
        assert errors(health) == OUTAGE
        found = {(each["check"], each.get("topic")) for each in health["findings"]}
        assert ("under-replicated", "orders") in found
        second = ask(source, "check", "--can-stop", "1").expect(3)
        assert ("under-min-isr", "orders") in errors(second.json)
        down = brokers(source)[3]
        assert (down["state"], down["leaders"], down["bytes"]) == ("down", 0, None)

    text = keeper.run("check", *keeper.connection).expect(3).stdout
    assert all(each["message"] in text and each["next"] in text for each in health["findings"])
    flags = ("--election-type", "preferred", "--topic", "scratch", "--partition", "0")
    assert ask(keeper, "leader-election", *flags).expect(3).refused == {"scratch": "busy"}


@pytest.mark.usefixtures("broker_3_down")
def test_plan_warns_of_declared_topics_that_cannot_be_written(shop):
    for source in live_and_saved(shop):
        run = source.plan("--detailed-exitcode").expect(0)
        warned = {each["topic"]: each["message"] for each in run.json["warnings"] if each["topic"]}
        assert warned.keys() == {"scratch", "audit"}
        assert "offline" in warned["scratch"]
        assert "below min.insync.replicas" in warned["audit"]


@pytest.mark.usefixtures("broker_3_down")
def test_the_daemon_shows_an_outage_and_stays_in_sync(watcher):
    status = watcher.wait_for(lambda seen: errors(seen["health"]) == OUTAGE)
    assert (status["sync"], status["cluster"]["error"], status["changes"]) == ("in-sync", None, [])
    assert [broker["live"] for broker in status["brokers"]] == [True, True, False]

    metrics = watcher.metrics()
    assert (metrics["topickeeper_kafka_healthy"], metrics["topickeeper_cluster_healthy"]) == (0, 1)
    assert broker_metrics(watcher, "up") == {1: 1, 2: 1, 3: 0}
    assert broker_metrics(watcher, "bytes").keys() == {1, 2}

    page = watcher.request("/")[1]
    for words in ("staging", "broker 3 is down", "is offline", "below min.insync.replicas"):
        assert words in page
