"""groups, produce and consume, side by side with Kafka's own tool and Java clients."""

import re
from contextlib import closing
from pathlib import Path

import pytest

from harness.cluster import Cluster
from harness.kafka import Kafka
from harness.topickeeper import Run, Topickeeper, absent
from harness.waiting import assert_becomes
from harness.znodes import PlantedCluster, Znodes


def run(keeper: Topickeeper, command: str, *flags: str, stdin: str = "") -> Run:
    return keeper.run(command, *keeper.connection, *flags, stdin=stdin)


def table(text: str, group: str) -> list[list[str]]:
    rows = (line.split() for line in text.splitlines())
    return sorted(row for row in rows if row and row[0] in ("GROUP", group))


def committed(kafka: Kafka, group: str) -> dict[int, int]:
    text = kafka.try_tool("consumer-groups", "--describe", "--group", group).stdout
    return {int(row[2]): int(row[3]) for row in table(text, group)[1:] if row[3] != "-"}


def assert_same_table(keeper: Topickeeper, kafka: Kafka, group: str, *flags: str) -> None:
    """By words, since some releases of Kafka's tool print no line ends between rows."""
    flags = ("--group", group, *flags)
    header, *ours = table(run(keeper, "groups", *flags).expect(0).stdout, group)
    words = kafka.tool("consumer-groups", *flags).split()
    starts = range(words.index("GROUP"), len(words), len(header))
    assert ours
    assert [header, *ours] == sorted(words[start : start + len(header)] for start in starts)


def filled(kafka: Kafka, topic: str) -> None:
    kafka.create(topic, partitions=2)
    kafka.produce(topic, ["a", "b", "c", "d"], partition=0)
    kafka.produce(topic, ["e", "f"], partition=1)


def test_offsets_are_reset_as_kafka_resets_them(
    keeper: Topickeeper, kafka: Kafka, name: str
) -> None:
    filled(kafka, name)
    reset = ("--reset-offsets", "--group", name)
    run(keeper, "groups", *reset, "--topic", name, "--to-offset", "3", "--execute").expect(0)
    assert committed(kafka, name) == {0: 3, 1: 2}
    assert name in run(keeper, "groups", "--list").expect(0).stdout.split()
    assert_same_table(keeper, kafka, name, "--describe")

    for flags in (
        ("--all-topics", "--to-earliest"),
        ("--all-topics", "--shift-by", "-3"),
        ("--topic", f"{name}:0", "--to-latest"),
        ("--topic", name, "--to-datetime", "2001-01-01T00:00:00.000"),
        ("--topic", name, "--to-datetime", "2201-01-01T00:00:00.000+01:00"),
    ):
        assert_same_table(keeper, kafka, name, "--reset-offsets", "--dry-run", *flags)
    run(keeper, "groups", *reset, "--all-topics", "--to-earliest").expect(0)
    assert committed(kafka, name) == {0: 3, 1: 2}

    export = (*reset, "--all-topics", "--shift-by", "-1", "--dry-run", "--export")
    theirs = kafka.tool("consumer-groups", *export)
    assert run(keeper, "groups", *export).expect(0).stdout.split() == sorted(theirs.split())
    keeper.write("offsets.csv", theirs)
    run(keeper, "groups", *reset, "--from-file", "offsets.csv", "--execute").expect(0)
    assert committed(kafka, name) == {0: 2, 1: 1}
    described = run(keeper, "groups", "--describe", "--group", name, "--output", "json").expect(0)
    assert [row["lag"] for row in described.json["groups"][0]["offsets"]] == [2, 1]
    missing = run(keeper, "groups", "--describe", "--group", f"{name}-not").expect(1)
    assert "does not exist" in missing.stderr


@pytest.mark.parametrize("newest_protocol", [False, True])
def test_an_active_group_shows_its_owner_and_is_not_reset(
    keeper: Topickeeper, kafka: Kafka, backend: str, name: str, newest_protocol: bool
) -> None:
    kafka.create(name, partitions=2)
    protocol = "consumer" if newest_protocol and backend == "kraft" else "classic"
    with kafka.consuming(name, group=name, protocol=protocol):
        flags = ("--describe", "--group", name)
        ours = table(run(keeper, "groups", *flags).expect(0).stdout, name)
        theirs = table(kafka.tool("consumer-groups", *flags), name)
        assert len(ours) == 3
        assert [row[:3] + row[6:] for row in ours] == [row[:3] + row[6:] for row in theirs]
        reset = ("--reset-offsets", "--group", name, "--topic", name, "--to-latest", "--execute")
        assert "active" in run(keeper, "groups", *reset).expect(3).stderr
        keeper.declare(absent(name))
        assert keeper.plan().expect(3).refused == {name: "delete-in-use"}


def test_groups_are_described_and_reset_with_a_broker_stopped(
    cluster: Cluster, keeper: Topickeeper, kafka: Kafka, name: str
) -> None:
    kafka.create(name, assignment="3:1,1:3")
    kafka.produce(name, ["a", "b", "c"])
    reset = ("--reset-offsets", "--group", name, "--topic", name, "--execute")
    run(keeper, "groups", *reset, "--to-offset", "1").expect(0)
    with cluster.stopped(3):
        assert_same_table(keeper, kafka, name, "--describe")
        assert name in run(keeper, "groups", "--list").expect(0).stdout.split()
        run(keeper, "groups", *reset, "--to-latest").expect(0)
        assert committed(kafka, name) == {0: 3, 1: 0}
    kafka.assert_in_sync(name)


@pytest.mark.kraft
def test_a_coordinator_that_is_behind_is_waited_for_or_reported(
    backend: str, name: str, tmp_path: Path
) -> None:
    properties = {
        "replica.fetch.wait.max.ms": "4000",  # how late followers learn the high watermark
        "offsets.topic.num.partitions": "1",
        "min.insync.replicas": "2",
    }
    with Cluster(backend, tmp_path / "cluster", properties=properties) as cluster:
        keeper = Topickeeper(tmp_path, cluster.flags)
        with closing(Kafka(cluster)) as kafka:
            kafka.create(name, assignment="1:2:3,2:3:1,3:1:2")  # keeps every fetcher waiting

        def reset(group: str, partition: int, timeout: str = "60s") -> Run:
            flags = ("--group", group, "--topic", f"{name}:{partition}", "--timeout", timeout)
            return run(keeper, "groups", "--reset-offsets", "--to-earliest", "--execute", *flags)

        def coordinator() -> int:
            state = run(keeper, "groups", "--describe", "--group", "first", "--state").expect(0)
            return int(re.findall(r"\((\d)\)", state.stdout)[0])

        reset("first", 0).expect(0)
        stopped = coordinator()
        reset(name, 0).expect(0)
        cluster.script("stop", str(stopped))
        export = ("groups", "--export", "--group", name)
        assert run(keeper, *export).expect(0).stdout == f"{name},0,0\n"

        (follower,) = set(cluster.brokers) - {stopped, coordinator()}
        cluster.script("stop", str(follower))
        assert f"may still take effect: {name}-1 at 0" in reset(name, 1, "5s").expect(1).stderr
        stale = run(keeper, *export).expect(0)
        assert stale.stdout == f"{name},0,0\n"
        assert "may have newer offsets" in stale.stderr


def test_old_consumers_need_no_brokers(
    zookeeper: Znodes, planted_keeper: Topickeeper, planted: PlantedCluster
) -> None:
    keeper = planted_keeper
    planted.client.delete("/brokers", recursive=True)
    planted.put("/consumers/old/offsets/orders/0", b"42")
    planted.put("/consumers/old/offsets/orders/1", b"7")
    assert run(keeper, "groups", "--list").expect(0).stdout == "old\n"
    exported = run(keeper, "groups", "--export", "--group", "old").expect(0).stdout
    assert exported == "/consumers/old/offsets/orders/0:42\n/consumers/old/offsets/orders/1:7\n"

    shift = ("--reset-offsets", "--group", "old", "--all-topics", "--shift-by", "-10", "--execute")
    with closing(Znodes(planted.address)) as consumer:
        consumer.put("/consumers/old/ids/old_host", {"version": 1}, ephemeral=True)
        consumer.put("/consumers/old/owners/orders/0", b"old_host-0", ephemeral=True)
        described = run(keeper, "groups", "--describe", "--group", "old").expect(0).stdout
        assert table(described, "old")[1][:7] == ["old", "orders", "0", "42", "-", "-", "old_host"]
        run(keeper, "groups", *shift).expect(3)
        run(keeper, "groups", "--delete", "--group", "old").expect(3)
        run(keeper, "groups", "--delete-offsets", "--group", "old", "--topic", "orders").expect(3)
    run(keeper, "groups", *shift).expect(0)
    assert [planted.read(f"/consumers/old/offsets/orders/{p}") for p in (0, 1)] == [32, 0]

    run(keeper, "groups", "--delete-offsets", "--group", "old", "--topic", "orders:1").expect(0)
    assert planted.children("/consumers/old/offsets/orders") == ["0"]
    planted.put("/consumers/older/offsets/orders/0", b"1")
    run(keeper, "groups", "--delete", "--group", "old").expect(0)
    assert planted.children("/consumers") == ["older"]

    planted.client.delete("/consumers", recursive=True)
    keeper.write("saved", exported)
    run(keeper, "groups", "--reset-offsets", "--from-file", "saved", "--execute").expect(0)
    assert [planted.read(f"/consumers/old/offsets/orders/{p}") for p in (0, 1)] == [42, 7]
    assert not zookeeper.exists("/consumers/old")


def test_records_pass_between_us_and_the_java_client(
    keeper: Topickeeper, kafka: Kafka, name: str
) -> None:
    kafka.create(name)
    keys = ("--topic", name, "--property", "key.separator=:", "--property")
    run(keeper, "produce", *keys, "parse.key=true", stdin="k:one:1\n").expect(0)
    run(keeper, "produce", "--topic", name, stdin="two\n\n").expect(0)
    assert kafka.consume(name) == ["one:1", "two", ""]
    kafka.produce(name, ["java"])

    groups = set(kafka.tool("consumer-groups", "--list").split())
    read = run(keeper, "consume", *keys, "print.key=true", "--from-beginning", "--max-messages=4")
    assert read.expect(0).stdout == "k:one:1\nnull:two\nnull:\njava:java\n"
    last = ("--topic", name, "--partition", "0", "--offset", "3", "--max-messages", "1")
    assert run(keeper, "consume", *last).expect(0).stdout == "java\n"
    assert run(keeper, "consume", "--topic", name, "--timeout-ms", "300").expect(0).stdout == ""
    assert set(kafka.tool("consumer-groups", "--list").split()) <= groups

    member = ("--topic", name, "--group", name, "--from-beginning", "--max-messages", "2")
    assert run(keeper, "consume", *member).expect(0).stdout == "one:1\ntwo\n"
    assert_becomes(lambda: committed(kafka, name), {0: 2})
    describe = ("--describe", "--group", name, "--state")
    assert "Empty" in run(keeper, "groups", *describe).expect(0).stdout


def test_produce_fails_unless_every_record_is_stored(
    keeper: Topickeeper, kafka: Kafka, name: str
) -> None:
    assert "does not exist" in run(keeper, "produce", "--topic", name, stdin="a\n").expect(1).stderr
    assert "does not exist" in run(keeper, "consume", "--topic", name).expect(1).stderr
    assert name not in kafka.topics()
    kafka.create(name, config={"max.message.bytes": "200"})
    refused = run(keeper, "produce", "--topic", name, stdin="x" * 1000 + "\n").expect(1)
    assert "not acknowledged" in refused.stderr
    assert kafka.consume(name) == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("groups --list --execute", "go with --reset-offsets"),
        ("groups --describe", "--group"),
        ("groups --reset-offsets --group g --to-latest", "--all-topics"),
        ("groups --reset-offsets --group g --topic t --to-latest --to-earliest", "exactly one"),
        ("groups --reset-offsets --group g --topic t:x --to-latest", "TOPIC:0,1,2"),
        ("groups --reset-offsets --group g --topic t --to-datetime 2024-02-30T00:00:00", "time"),
        ("produce --topic t --property parse.value=true", "not supported"),
        ("consume --topic t --offset 3", "--partition"),
    ],
)
def test_misuse_is_an_error(offline: Topickeeper, arguments: str, complaint: str) -> None:
    assert complaint in offline.run(*arguments.split()).expect(1).stderr
