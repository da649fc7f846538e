"""A refused topic is left alone, the reason is given, and the other topics go ahead."""

import pytest

from harness.topickeeper import ALLOW_DELETE, absent, assigned, topic


def test_a_shrink_and_the_offsets_topic_are_refused_while_others_go_through(keeper, kafka, name):
    wide, fresh = f"{name}-wide", f"{name}-fresh"
    kafka.create(wide, partitions=8)
    with kafka.consuming(wide, group=name):  # The first group makes Kafka create its topic.
        offsets = kafka.overrides("__consumer_offsets")
    before = kafka.describe(wide)

    keeper.declare(
        topic(wide, 4, 1, {"segment.ms": "1h"}),
        topic("__consumer_offsets", None, None, {"segment.ms": "1h"}),
        topic(fresh),
    )
    run = keeper.apply(*ALLOW_DELETE).expect(3)
    assert run.refused == {wide: "partition-shrink", "__consumer_offsets": "internal-topic"}
    assert run.action_types == [("create-topic", fresh)]
    kafka.assert_partitions(fresh, 1)
    assert kafka.describe(wide) == before
    assert kafka.overrides(wide) == {}
    assert kafka.overrides("__consumer_offsets") == offsets


def test_the_plan_shows_both_counts_of_a_shrink_and_its_place(keeper, kafka, name):
    kafka.create(name, partitions=8)
    keeper.declare(topic(name, 4))
    [refusal] = keeper.plan("--detailed-exitcode").expect(3).json["refusals"]
    assert {"8", "4"} <= set(refusal["message"].replace(name, ""))
    assert refusal["file"].endswith("topics.yaml")
    assert refusal["line"] == 2


@pytest.mark.parametrize(
    "declared", [absent("__old-status"), topic("__new"), topic("_topickeeper")]
)
def test_a_reserved_name_is_refused_aloud(keeper, declared):
    keeper.declare(declared)
    planned = keeper.plan(output="text").expect(3).stdout
    assert "[internal-topic]" in planned
    assert "No changes" not in planned
    assert keeper.apply(*ALLOW_DELETE).expect(3).refused == {declared["name"]: "internal-topic"}


def test_a_name_that_kafka_would_confuse_is_refused(keeper, kafka, name):
    kafka.create(f"{name}.in")
    keeper.declare(topic(f"{name}_in"))
    run = keeper.apply().expect(3)
    assert run.refused == {f"{name}_in": "name-collision"}
    assert f"{name}.in" in run.refusal_text
    assert f"{name}_in" not in kafka.topics()


@pytest.mark.parametrize("output", ["text", "json", "markdown", "github"])
def test_too_many_replicas_are_refused_while_others_go_through(keeper, kafka, name, output):
    keeper.declare(topic(f"{name}-wide", 1, 5), topic(f"{name}-narrow"))
    assert "placement" in keeper.apply(output=output).expect(3).output
    kafka.assert_partitions(f"{name}-narrow", 1)
    assert f"{name}-wide" not in kafka.topics()


def test_the_summary_counts_what_was_done_and_what_was_refused(keeper, name):
    keeper.declare(topic(f"{name}-wide", 1, 5), topic(f"{name}-narrow"))
    summary = keeper.apply(output="text").expect(3).stdout.splitlines()[-1]
    assert summary == "Apply incomplete: 1 added, 0 changed, 0 destroyed. 1 refused."


def test_an_assignment_to_an_unknown_broker_is_refused(keeper, name):
    keeper.declare(assigned(name, [[1, 99]]))
    assert keeper.apply().expect(3).refused == {name: "placement"}


def test_min_isr_above_the_replication_factor_is_refused(keeper, kafka, name):
    old, new = f"{name}-old", f"{name}-new"
    kafka.create(old, replication_factor=2)
    keeper.declare(*(topic(each, 1, 2, {"min.insync.replicas": 3}) for each in (old, new)))
    run = keeper.apply().expect(3)
    assert run.refused == keeper.plan().expect(3).refused == {old: "min-isr", new: "min-isr"}
    for refusal in run.json["refusals"]:
        assert {"2", "3"} <= set(refusal["message"].replace(name, ""))
    assert kafka.overrides(old) == {}
    assert new not in kafka.topics()


@pytest.mark.parametrize(
    ("live", "declared"),
    [
        ({"cleanup.policy": "compact"}, {}),
        ({"cleanup.policy": "delete"}, {"cleanup.policy": "compact"}),
        ({"retention.ms": "2592000000"}, {"retention.ms": "86400000"}),
        ({"retention.ms": "-1"}, {}),
        ({"retention.bytes": "-1"}, {"retention.bytes": "1000000"}),
    ],
)
def test_a_change_that_may_discard_records_needs_consent(keeper, kafka, name, live, declared):
    kafka.create(name, config=live)
    keeper.declare(topic(name, config=declared))
    run = keeper.apply().expect(3)
    assert run.refused == {name: "data-loss"}
    assert all(key in run.refusal_text for key in live)
    assert kafka.overrides(name) == live

    keeper.apply("--allow", "data-loss").expect(0)
    kafka.assert_overrides(name, declared)


def test_adopting_a_compacted_topic_says_how_to_keep_or_drop_its_policy(keeper, kafka, name):
    kafka.create(name, config={"cleanup.policy": "compact"})
    keeper.declare(topic(name))
    said = keeper.plan(output="text").expect(3).stdout
    for words in ("[data-loss]", "compact", "declare", "import", "allow"):
        assert words in said


def test_consent_on_a_topic_holds_only_for_the_value_it_names(keeper, kafka, name):
    consent = [{"rule": "data-loss", "key": "retention.ms", "from": "30d"}]
    kafka.create(name, config={"retention.ms": "2592000000"})
    keeper.declare(topic(name, config={"retention.ms": "1d"}, allow=consent))
    keeper.apply().expect(0)
    kafka.assert_overrides(name, {"retention.ms": "86400000"})

    kafka.set_config(name, {"retention.ms": "7776000000"})
    assert keeper.apply().expect(3).refused == {name: "data-loss"}


@pytest.mark.zookeeper
def test_a_new_topic_needs_its_counts_from_somewhere(keeper, kafka, name):
    keeper.declare(topic(name, None, None))
    assert keeper.apply().expect(3).refused == {name: "incomplete"}

    keeper.settings(defaults={"partitions": 2, "replicationFactor": 3})
    keeper.apply().expect(0)
    assert [len(replicas) for replicas in kafka.describe(name).assignment] == [3, 3]


def test_a_name_declared_twice_stops_the_run_before_any_write(keeper, kafka, name):
    keeper.declare(topic(name), topic(f"{name}-other"), file="old-team.yaml")
    keeper.declare(topic(name), file="new-team.yaml")
    run = keeper.apply(output="text").expect(1)
    assert "old-team.yaml:2" in run.output
    assert "new-team.yaml:2" in run.output
    assert not {name, f"{name}-other"} & kafka.topics()
