"""The judge must be able to say no, or the other tests prove nothing."""

from harness.waiting import eventually


def test_a_failing_tool_reports_its_status(kafka, name):
    run = kafka.try_tool("topics", "--create", "--topic", name, "--replication-factor", "9")
    assert run.status == 1
    assert kafka.find(name) is None


def test_topics_and_configs_are_read_back(kafka, name):
    kafka.create(name, assignment="1:2,3:1", config={"cleanup.policy": "compact,delete"})
    kafka.set_config(name, {"segment.ms": "3600000"})
    assert kafka.describe(name).assignment == [[1, 2], [3, 1]]
    kafka.assert_overrides(name, {"cleanup.policy": "compact,delete", "segment.ms": "3600000"})


def test_a_rejected_record_is_reported(kafka, name):
    kafka.create(name, config={"max.message.bytes": "1000"})
    assert kafka.try_produce(name, ["x" * 2000]) == ["RecordTooLargeException"]
    assert kafka.consume(name) == []


def test_background_clients_report_their_records(kafka, name):
    kafka.create(name, partitions=2, replication_factor=3)
    with kafka.producing(name) as acknowledged, kafka.consuming(name, group=name) as received:
        members = ("consumer-groups", "--describe", "--group", name, "--members")
        eventually(lambda: kafka.tool(*members), lambda shown: f"consumer-{name}" in shown)
    assert acknowledged
    assert sorted(kafka.consume(name)) == sorted(acknowledged)
    assert set(received) <= set(acknowledged)
    offsets = kafka.tool("get-offsets", "--topic", name).split()
    assert sum(int(line.rpartition(":")[2]) for line in offsets) == len(acknowledged)


def test_a_move_is_seen_to_finish(kafka, name):
    kafka.create(name, assignment="1")
    kafka.reassign(name, [[2, 3]], "--execute")
    kafka.assert_assignment(name, [[2, 3]])


def test_acknowledged_records_that_are_gone_count_as_lost(kafka, name):
    kafka.create(name)
    kafka.produce(name, ["first", "second"])
    assert kafka.lost(name, ["first", "second"]) == set()

    kafka.tool("topics", "--delete", "--topic", name)
    kafka.assert_absent(name)
    eventually(lambda: kafka.try_tool("topics", "--create", "--topic", name).status == 0)
    kafka.produce(name, ["second", "third"])
    assert kafka.lost(name, ["first", "second"]) == {"first"}
