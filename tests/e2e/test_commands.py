"""`topics` and `configs` beside Kafka's own tools, with the same flags."""

import re

import pytest

from harness.topickeeper import topic
from harness.waiting import assert_becomes, eventually
from harness.znodes import config_node


def ours(keeper, tool, *flags):
    return keeper.run(tool, *keeper.connection, *flags)


def comparable(printed):
    """The lines, less what docs/commands.md lists as different, and in no particular order."""

    def in_order(listed, separator):
        return separator.join(sorted(listed.split(separator)))

    printed = re.sub(r"\t(Configs|Elr|LastKnownElr):[^\t\n]*| synonyms=.*", "", printed)
    printed = re.sub(r"(?<=Isr: )[\d,]+", lambda found: in_order(found[0], ","), printed)
    printed = re.sub(r"(?<= are ).+", lambda found: in_order(found[0], ", "), printed)
    return sorted(line.rstrip() for line in printed.splitlines() if line.strip())


@pytest.fixture
def agreed(keeper, kafka):
    """Wait until both tools print the same number of `lines`, and the same lines."""

    def compare(tool, *flags, lines):
        def both():
            theirs = kafka.try_tool(tool, *flags).stdout
            return comparable(theirs), comparable(ours(keeper, tool, *flags).expect(0).stdout)

        return eventually(both, lambda seen: seen[0] == seen[1] and len(seen[0]) == lines)[0]

    return compare


def test_topics_are_listed_and_described_as_kafka_does(keeper, kafka, agreed, name):
    kafka.create(f"{name}-a", assignment="1:2,2:3", config={"cleanup.policy": "compact,delete"})
    kafka.create(f"{name}-b")
    both = ("--topic", f"{name}-.*")
    agreed("topics", "--list", *both, "--exclude-internal", lines=2)
    agreed("topics", "--list", "--topic", f"{name}-a,{name}", lines=1)
    agreed("topics", "--describe", *both, lines=5)
    agreed("topics", "--describe", *both, "--under-replicated-partitions", lines=0)

    overridden = ours(keeper, "topics", "--describe", *both, "--topics-with-overrides").stdout
    assert overridden == (
        f"Topic: {name}-a\tTopicId: {kafka.describe(f'{name}-a').id}\tPartitionCount: 2"
        "\tReplicationFactor: 2\tConfigs: cleanup.policy=compact,delete\n"
    )
    first, _ = ours(keeper, "topics", "--describe", *both, "--output", "json").json["topics"]
    assert first["config"] == {"cleanup.policy": "compact,delete"}
    assert [partition["replicas"] for partition in first["partitions"]] == [[1, 2], [2, 3]]
    assert (
        "does not exist" in ours(keeper, "topics", "--describe", "--topic", name).expect(1).stderr
    )


def test_a_stopped_broker_shows_as_it_does_in_kafka(cluster, kafka, agreed, name):
    kafka.create(f"{name}-alone", assignment="3,1")
    kafka.create(f"{name}-strict", assignment="3:1,1:2", config={"min.insync.replicas": "2"})
    describe = ("topics", "--describe", "--topic", f"{name}-.*")
    with cluster.stopped(3):
        (leaderless,) = agreed(*describe, "--unavailable-partitions", lines=1)
        assert "Leader: none" in leaderless
        agreed(*describe, "--under-min-isr-partitions", lines=2)
        agreed(*describe, "--at-min-isr-partitions", "--unavailable-partitions", lines=3)
        strict = ("topics", "--describe", "--topic", f"{name}-strict")
        agreed(*strict, "--under-replicated-partitions", lines=1)
        agreed(*describe, lines=6)
    kafka.assert_in_sync(f"{name}-alone")
    kafka.assert_in_sync(f"{name}-strict")


def test_a_topic_is_created_altered_and_deleted(keeper, kafka, name):
    def topics(*flags):
        return ours(keeper, "topics", "--topic", name, *flags)

    create = ("--create", "--replica-assignment", "1:2", "--config", "segment.ms=1h")
    assert topics(*create).expect(0).stdout == f"Created topic {name}.\n"
    kafka.assert_overrides(name, {"segment.ms": "3600000"})
    assert "already exists" in topics(*create).expect(1).stderr
    assert topics("--create", "--partitions", "9", "--if-not-exists").expect(0).output == ""

    grown = topics("--alter", "--partitions", "2", "--replica-assignment", "2:3,3:1").expect(0)
    assert "will map to other partitions" in grown.stderr
    kafka.assert_assignment(name, [[1, 2], [3, 1]])
    assert "partition-shrink" in topics("--alter", "--partitions", "1").expect(3).stderr
    assert "retention.ms" in topics("--alter", "--config", "retension.ms=1").expect(1).stderr
    topics("--alter", "--config", "retention.ms=1000", "--delete-config", "segment.ms").expect(0)
    kafka.assert_overrides(name, {"retention.ms": "1000"})

    assert topics("--delete").expect(0).stdout == f"Deleted topic {name}.\n"
    kafka.assert_absent(name)
    topics("--delete").expect(1)
    topics("--delete", "--if-exists").expect(0)


def test_topic_configs_are_merged(keeper, kafka, agreed, name):
    kafka.create(name, config={"segment.ms": "3600000", "flush.ms": "5"})
    entity = ("--entity-type", "topics", "--entity-name", name)
    change = ("--add-config", "cleanup.policy=[compact,delete],retention.ms=1000")
    run = ours(keeper, "configs", "--alter", *entity, *change, "--delete-config", "flush.ms")
    assert run.expect(0).stdout == f"Completed updating config for topic {name}.\n"
    expected = {"segment.ms": "3600000", "cleanup.policy": "compact,delete", "retention.ms": "1000"}
    kafka.assert_overrides(name, expected)
    agreed("configs", "--describe", *entity, lines=4)
    described = ours(keeper, "configs", "--describe", "--topic", name, "--output", "json")
    assert described.json["entities"] == [{"topic": name, "config": expected}]

    ours(keeper, "configs", "--alter", "--topic", f"{name}-missing", *change).expect(1)
    assert kafka.find(f"{name}-missing") is None


QUOTA = "producer_byte_rate=10485760,consumer_byte_rate=1024"
BROKER = "log.cleaner.backoff.ms=14000"


@pytest.mark.parametrize(
    ("entity", "config"),
    [
        ("--client NAME", QUOTA),
        ("--user NAME --client NAME", QUOTA),
        ("--entity-type clients --entity-default --entity-type users --entity-name NAME", QUOTA),
        ("--broker 2", BROKER),
        ("--entity-type brokers --entity-default", BROKER),
    ],
)
def test_quotas_and_broker_configs_are_set_and_removed(keeper, kafka, name, entity, config):
    flags = entity.replace("NAME", name).split()
    keys = [setting.partition("=")[0] for setting in config.split(",")]

    def listed(printed):
        return [line for line in comparable(printed) if keys[0] in line]

    def theirs():
        return listed(kafka.tool("configs", "--describe", *flags))

    added = ours(keeper, "configs", "--alter", *flags, "--add-config", config).expect(0)
    assert eventually(theirs) == listed(ours(keeper, "configs", "--describe", *flags).stdout)
    assert added.stdout == kafka.tool("configs", "--alter", *flags, "--add-config", config)
    ours(keeper, "configs", "--alter", *flags, "--delete-config", ",".join(keys)).expect(0)
    assert_becomes(theirs, [])


def test_a_secret_is_neither_set_nor_echoed(keeper, name):
    secret = "SCRAM-SHA-256=[iterations=8192,password=hunter2]"
    run = ours(keeper, "configs", "--alter", "--user", name, "--add-config", secret).expect(1)
    assert "scramUsers" in run.stderr
    assert "hunter2" not in run.output


@pytest.mark.zookeeper
def test_an_owned_topic_warns_and_needs_consent_to_be_deleted(keeper, kafka, name):
    keeper.declare(topic(name))
    keeper.apply("--owner", name).expect(0)
    alter = ("configs", "--alter", "--topic", name, "--add-config")
    assert f"pause {name}" in ours(keeper, *alter, "flush.ms=5").expect(0).stderr
    ours(keeper, "pause", name, "--for", "1m").expect(0)
    ours(keeper, *alter, "flush.ms=6").expect(0)
    kafka.assert_overrides(name, {"flush.ms": "6"})
    ours(keeper, "resume", name).expect(0)

    delete = ("topics", "--delete", "--topic", name)
    assert "--allow other-owner" in ours(keeper, *delete).expect(3).stderr
    ours(keeper, *delete, "--allow", "other-owner").expect(0)
    kafka.assert_absent(name)


def test_deletes_under_way_and_leftovers_are_named(planted, planted_keeper):
    planted.put_topic("doomed")
    planted.put("/admin/delete_topics/doomed")
    planted.put("/admin/delete_topics/marker")
    planted.put("/config/topics/stray", config_node({}))
    listed = ours(planted_keeper, "topics", "--list").expect(0)
    assert listed.stdout == "doomed - marked for deletion\n"
    assert "/admin/delete_topics/marker" in listed.stderr
    assert "/config/topics/stray" in listed.stderr
    described = ours(planted_keeper, "topics", "--describe").expect(0)
    assert described.stdout.count("\tMarkedForDeletion: true\n") == 2


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("topics --list --describe", "exactly one"),
        ("topics --delete", "need --topic"),
        ("topics --delete --topic a --unavailable-partitions", "go with --describe"),
        ("topics --alter --topic a --replication-factor 2", "goes with --create"),
        ("configs --describe --entity-type topics --entity-default", "no default"),
        ("configs --describe --topic a --broker 1", "a user and a client"),
        ("configs --alter --entity-type users --add-config a=1", "--entity-name"),
    ],
)
def test_flags_that_do_not_go_together_are_errors(offline, arguments, complaint):
    assert complaint in offline.run(*arguments.split()).expect(1).stderr
