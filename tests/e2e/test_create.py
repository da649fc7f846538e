"""Creating topics and adding partitions."""

from collections import Counter

from harness import ROOT
from harness.topickeeper import assigned, topic


def test_a_created_topic_takes_and_returns_records(keeper, kafka, name):
    keeper.declare(topic(name, 3, 3, {"min.insync.replicas": 2, "retention.ms": "7d"}))
    [action] = keeper.apply().expect(0).actions
    assert action["result"] == "done"

    kafka.assert_partitions(name, 3)
    if action["assignment"]:  # Otherwise the broker placed it.
        kafka.assert_assignment(name, action["assignment"])
    kafka.assert_overrides(name, {"min.insync.replicas": "2", "retention.ms": "604800000"})
    for partition in range(3):
        kafka.produce(name, [f"record-{partition}"], partition)
    assert sorted(kafka.consume(name)) == ["record-0", "record-1", "record-2"]
    keeper.assert_nothing_to_do()


def test_the_examples_apply_and_then_need_nothing(keeper, kafka):
    examples = str(ROOT / "examples")
    keeper.run("apply", *keeper.connection, "--yes", examples).expect(0)
    kafka.assert_partitions("orders", 6)
    kafka.assert_assignment("audit", [[1, 2, 3], [2, 3, 1]])
    again = keeper.run("plan", *keeper.connection, examples).expect(0)
    assert again.stdout.startswith("No changes.")


def test_planning_a_missing_topic_does_not_create_it(keeper, kafka, name):
    keeper.declare(topic(name))
    assert keeper.plan().expect(0).action_types == [("create-topic", name)]
    assert name not in kafka.topics()


def test_an_explicit_assignment_is_kept_in_order(keeper, kafka, name):
    keeper.declare(assigned(name, [[3, 1], [2, 3]]))
    keeper.apply().expect(0)
    kafka.assert_assignment(name, [[3, 1], [2, 3]])


def test_replicas_and_leaders_are_spread_over_brokers(planted_keeper):
    planted_keeper.declare(*(topic(f"single-{number}", 1, 2) for number in range(6)))
    placed = [action["assignment"][0] for action in planted_keeper.plan().expect(0).actions]
    assert Counter(replicas[0] for replicas in placed) == {1: 2, 2: 2, 3: 2}
    assert Counter(broker for replicas in placed for broker in replicas) == {1: 4, 2: 4, 3: 4}


def test_replicas_of_a_partition_are_in_different_racks(planted, planted_keeper):
    planted.put_broker(4, rack="a")
    planted_keeper.declare(topic("orders", 12, 3))
    [action] = planted_keeper.plan().expect(0).actions
    assert all({2, 3} < set(replicas) for replicas in action["assignment"])


def test_added_partitions_take_records_and_old_ones_keep_theirs(keeper, kafka, name):
    kafka.create(name, assignment="1:2")
    kafka.produce(name, ["old"])
    identity = kafka.describe(name).id

    keeper.declare(topic(name, 3, 2))
    run = keeper.apply().expect(0)
    [action] = run.actions
    assert (action["type"], action["from"], action["to"]) == ("add-partitions", 1, 3)
    assert name in [warning.get("topic") for warning in run.json["warnings"]]

    kafka.assert_partitions(name, action["to"])
    first, *added = kafka.describe(name).assignment
    assert first == [1, 2]
    assert action["assignment"] in (added, None)
    kafka.produce(name, ["new"], partition=2)
    assert sorted(kafka.consume(name)) == ["new", "old"]
    assert kafka.describe(name).id == identity


def test_omitted_counts_leave_an_existing_topic_as_it_is(keeper, kafka, name):
    kafka.create(name, partitions=2, replication_factor=2)
    keeper.declare(topic(name, None, None))
    keeper.assert_nothing_to_do()


def test_a_topic_auto_created_by_a_client_is_brought_to_the_manifest(keeper, kafka, name):
    keeper.declare(topic(name, 6, 1, {"retention.ms": "30d"}))
    assert keeper.plan().expect(0).action_types == [("create-topic", name)]
    kafka.produce(name, ["early"])

    keeper.apply().expect(0)
    kafka.assert_partitions(name, 6)
    kafka.assert_overrides(name, {"retention.ms": "2592000000"})
    assert kafka.consume(name) == ["early"]


def test_names_that_look_like_other_yaml_types_keep_their_spelling(keeper, kafka):
    names = ["2024", "1.10", "no", "null"]
    entries = "".join(f"- {{name: {n}, partitions: 1, replicationFactor: 1}}\n" for n in names)
    keeper.write("topics/odd.yaml", f"topics:\n{entries}")
    keeper.apply().expect(0)
    for spelling in names:
        kafka.assert_partitions(spelling, 1)
