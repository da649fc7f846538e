"""Forms of Kafka's commands that runbooks use, old spellings among them."""

import re

import pytest

from harness.topickeeper import Topickeeper
from harness.waiting import eventually

pytestmark = pytest.mark.kraft


def test_records_pass_with_the_flags_of_older_tools(cluster, kafka, tmp_path, name):
    kafka.create(name, config={"segment.ms": "3600000"})
    keeper = Topickeeper(tmp_path)
    flags = (
        "--topic",
        name,
        "--batch-size",
        "1000",
        "--producer-property",
        "compression.type=gzip",
    )
    keeper.run("produce", "--broker-list", cluster.bootstrap, *flags, stdin="a\nb\n").expect(0)
    assert kafka.consume(name) == ["a", "b"]
    password = ("--producer-property", "sasl.jaas.config=hunter2")
    assert (
        "hunter2" not in keeper.run("produce", *cluster.flags, *flags, *password).expect(1).output
    )

    shown = [
        f"--property=print.{part}=true" for part in ("offset", "partition", "timestamp", "key")
    ]
    flags = ("--topic", name, "--from-beginning", "--max-messages", "2", *shown)
    flags += ("--isolation-level", "read_committed")
    printed = keeper.run("consume", *cluster.flags, *flags).expect(0).stdout
    assert re.search(r"\nCreateTime:\d+\tPartition:0\tOffset:1\tnull\tb\n$", printed)
    assert kafka.tool("console-consumer", *flags).endswith(printed)

    removal = ("--alter", "--topic", name, "--deleteConfig", "segment.ms")
    keeper.run("topics", *cluster.flags, *removal).expect(0)
    kafka.assert_overrides(name, {})


def test_a_group_is_reset_by_duration_and_deleted(keeper, kafka, name):
    kafka.create(name, config={"retention.ms": "-1"})
    kafka.produce(name, ["old"], timestamp=1_000_000)
    kafka.produce(name, ["new"])
    flags = ("--topic", name, "--from-beginning", "--max-messages", "2")
    keeper.run(
        "consume", *keeper.connection, *flags, f"--consumer-property=group.id={name}"
    ).expect(0)

    def groups(*args):
        return keeper.run("groups", *keeper.connection, "--group", name, *args)

    assert groups("--export").stdout == f"{name},0,2\n"
    groups("--reset-offsets", "--all-topics", "--by-duration", "PT1H", "--execute").expect(0)
    assert groups("--export").stdout == f"{name},0,1\n"
    groups("--delete-offsets", "--topic", name).expect(0)
    assert groups("--export").stdout == ""

    groups("--reset-offsets", "--topic", name, "--to-earliest", "--execute").expect(0)
    groups("--delete").expect(0)
    eventually(lambda: name not in kafka.tool("consumer-groups", "--list"))
    assert "does not exist" in groups("--delete").expect(1).stderr


def test_a_brokers_property_in_a_clients_file_is_a_warning(keeper):
    keeper.write(
        "client.properties", "security.protocol=PLAINTEXT\nsasl.enabled.mechanisms=PLAIN\n"
    )
    flags = ("--list", "--command-config", "client.properties")
    said = keeper.run("topics", *keeper.connection, *flags).expect(0).stderr
    assert "client.properties:2: sasl.enabled.mechanisms has no effect" in said
