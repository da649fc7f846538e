"""Forms of Kafka's commands that runbooks use, old spellings among them."""

import re

import pytest

from harness.proxy import Api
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


def properties(*settings):
    return [f"--property={setting}" for setting in settings]


def test_headers_and_nulls_are_sent_and_printed_as_kafka_prints_them(keeper, kafka, name):
    kafka.create(name)
    reader = properties("parse.key=true", "parse.headers=true", "null.marker=NIL")
    old = ("--compression-codec", "--sync", "--request-required-acks", "1", "--timeout", "5")
    produce = ("produce", *keeper.connection, "-topic", name, *old, *reader)
    lines = "a:1,b:NIL,c:\tk\tv\tw\nNIL\tgone\tNIL\nd:x:y\tNIL\t\n"
    assert "acks has no effect" in keeper.run(*produce, stdin=lines).expect(0).stderr
    assert "line 1 and the rest" in keeper.run(*produce, stdin="bare\n").expect(1).stderr
    keeper.run(*produce, *properties("ignore.error=true"), stdin="bare\n").expect(0)

    def consume(*settings):
        flags = ("--topic", name, "--from-beginning", "--max-messages", "4", *properties(*settings))
        printed = keeper.run("consume", *keeper.connection, *flags).expect(0).stdout
        assert kafka.tool("console-consumer", *flags).endswith(printed)
        return printed

    assert consume("print.headers=true", "print.key=true", "key.separator=|").splitlines() == [
        "a:1,b:null,c:|k|v\tw",
        "NO_HEADERS|gone|null",
        "d:x:y|null|",
        "NO_HEADERS|null|bare",
    ]
    keys_only = ("print.key=true", "print.value=false", "null.literal=-", "line.separator=;")
    assert consume(*keys_only) == "k;gone;-;-;"


def test_sync_sends_nothing_after_a_record_that_fails(keeper, kafka, name):
    kafka.create(name, config={"max.message.bytes": "200"})
    lines = f"a\n{'x' * 1000}\nb\n"
    run = keeper.run("produce", *keeper.connection, "--topic", name, "--sync", stdin=lines)
    assert "nothing after line 2 was sent" in run.expect(1).stderr
    assert kafka.consume(name) == ["a"]


def test_integers_are_deserialized(keeper, kafka, name):
    kafka.create(name)
    # The UTF-8 of the last starts with a set bit, so it is a negative number.
    lines = "\0\0\1\2\nshort\n\u00e9\0\0\n"
    keeper.run("produce", *keeper.connection, "--topic", name, stdin=lines).expect(0)
    flags = ("--topic", name, "--from-beginning", "--max-messages", "3", "--value-deserializer")
    flags += ("org.apache.kafka.common.serialization.IntegerDeserializer",)
    stopped = keeper.run("consume", *keeper.connection, *flags).expect(1)
    assert (stopped.stdout, "offset 1 of partition 0" in stopped.stderr) == ("258\n", True)
    flags += ("--skip-message-on-error",)
    printed = keeper.run("consume", *keeper.connection, *flags).expect(0).stdout
    assert printed == "258\n-1012334592\n"


def test_consumer_properties_decide_where_to_start_and_whether_to_commit(keeper, kafka, name):
    kafka.create(name, partitions=2)
    kafka.produce(name, ["a", "b"], partition=1)
    # However short the timeout is, the records that are there get printed.
    flags = ("--topic", name, "--timeout-ms", "1", "--consumer-property=auto.offset.reset=earliest")
    assert keeper.run("consume", *keeper.connection, *flags).expect(0).stdout == "a\nb\n"
    flags += ("--group", name, "--consumer-property", "enable.auto.commit=false")
    assert keeper.run("consume", *keeper.connection, *flags).expect(0).stdout == "a\nb\n"
    assert keeper.run("groups", *keeper.connection, "--export", "--group", name).stdout == ""


@pytest.mark.parametrize(
    ("dropped", "timeout", "complaint"),
    [(Api.FETCH, "2s", "timed out fetching"), (Api.LIST_OFFSETS, "5s", "may have more records")],
)
def test_silence_is_no_success_if_the_brokers_do_not_answer(
    offline, kafka, proxy, name, dropped, timeout, complaint
):
    kafka.create(name)

    def answer(request):
        return None if request.api == dropped and proxy.frames(Api.FETCH) else request.forward()

    proxy.answer = answer
    flags = ("--bootstrap-server", proxy.bootstrap, "--topic", name, "--timeout", timeout)
    assert complaint in offline.run("consume", *flags, "--timeout-ms", "1").expect(1).stderr
