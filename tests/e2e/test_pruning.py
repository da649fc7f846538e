"""Ownership, and the ways in which pruning must not delete."""

import pytest

from harness.daemon import Repository, daemon
from harness.topickeeper import ALLOW_DELETE, Topickeeper, absent, topic
from harness.waiting import eventually

PRUNE_FREELY = ("--prune", "--allow", "mass-delete", *ALLOW_DELETE)


@pytest.fixture
def owned(keeper, name):
    """Two empty topics of an owner of this test's own, each in its file."""
    names = (f"{name}-kept", f"{name}-dropped")
    keeper.settings(owner=name, manifests=["topics"])
    keeper.declare(topic(names[0]), file="kept.yaml")
    keeper.declare(topic(names[1]), file="dropped.yaml")
    keeper.apply().expect(0)
    return names


def drop(keeper, file="dropped.yaml"):
    (keeper.folder / "topics" / file).unlink()


def test_an_undeclared_topic_is_an_orphan_until_it_is_pruned(keeper, kafka, owned):
    kept, dropped = owned
    keeper.assert_nothing_to_do()
    drop(keeper)
    assert keeper.apply().expect(0).json["orphans"] == [dropped]
    assert kafka.find(dropped)
    assert "holds no records" in keeper.apply("--prune", output="text").expect(0).stdout
    kafka.assert_absent(dropped)
    assert kafka.find(kept)
    assert keeper.plan("--prune").expect(0).actions == []


def test_a_variable_switches_off_the_settings_pruning(keeper, kafka, owned, name):
    drop(keeper)
    keeper.settings(owner=name, prune=True)
    keeper.env["TOPICKEEPER_PRUNE"] = "false"
    assert keeper.apply().expect(0).actions == []
    assert set(owned) <= kafka.topics()


def test_an_empty_folder_deletes_nothing(keeper, kafka, owned):
    drop(keeper)
    drop(keeper, "kept.yaml")
    assert "no manifest" in keeper.apply("--prune", "--allow", "mass-delete").expect(1).output
    assert set(owned) <= kafka.topics()


def test_a_commit_that_empties_the_repository_deletes_nothing(keeper, kafka, owned, name):
    repository = Repository(keeper)
    repository.commit()
    keeper.settings(owner=name, deleteAfter="0s")
    flags = (*repository.flags, "--settings", "topickeeper.yaml", "--interval", "200ms")
    with daemon(keeper, *flags, *PRUNE_FREELY) as running:
        running.wait_in_sync()
        drop(keeper)
        drop(keeper, "kept.yaml")
        repository.commit()
        status = running.wait_for(lambda seen: seen["revision"]["error"])
        assert "no manifest" in status["revision"]["error"]
        assert status["sync"] == "error"

        # A correction shows that a whole pass has run since.
        kafka.alter_config(owned[0], {"segment.ms": "5000"})
        changes = running.wait_for(lambda seen: seen["changes"])["changes"]
    assert [change["type"] for change in changes] == ["alter-config"]
    assert set(owned) <= kafka.topics()


def test_each_owner_prunes_only_its_own_topics(keeper, kafka, owned, name, tmp_path):
    neighbour = Topickeeper(tmp_path / "neighbour", keeper.connection)
    neighbour.settings(owner=f"{name}-neighbour")
    neighbour.declare(topic(f"{name}-first"))
    neighbour.apply().expect(0)
    neighbour.declare(topic(f"{name}-second"))
    run = neighbour.apply(*PRUNE_FREELY).expect(0)
    assert {each for _, each in run.action_types} == {f"{name}-first", f"{name}-second"}
    kafka.assert_absent(f"{name}-first")
    assert set(owned) <= kafka.topics()


def test_pruning_passes_over_the_topics_of_kafka_and_of_applications(keeper, kafka, owned, name):
    with kafka.consuming(owned[0], group=name):  # The first group makes Kafka create its topic.
        pass
    as_kafka_makes_it = ("--replication-factor=3", "--config=cleanup.policy=compact")
    transactions = ("--topic=__transaction_state", "--partitions=3", *as_kafka_makes_it)
    kafka.tool("topics", "--create", "--if-not-exists", *transactions)
    applications = [f"{name}-store-changelog", f"{name}-offsets", f"_{name}"]
    for each in applications:
        kafka.create(each, config={"segment.ms": "5000000"})

    def strangers():
        names = ["__consumer_offsets", "__transaction_state", *applications]
        return [(kafka.describe(each).id, kafka.overrides(each)) for each in names]

    before = strangers()
    drop(keeper)
    run = keeper.apply(*PRUNE_FREELY).expect(0)
    assert {each for _, each in run.action_types} == {owned[1]}
    kafka.assert_absent(owned[1])
    assert strangers() == before


def test_a_topic_handed_from_one_file_to_another_is_not_pruned(keeper, owned):
    keeper.declare(topic(owned[1]), file="new-team.yaml")
    assert "new-team.yaml" in keeper.apply(*PRUNE_FREELY, output="text").expect(1).output
    drop(keeper)
    assert keeper.plan(*PRUNE_FREELY, "--detailed-exitcode").expect(0).actions == []


def test_a_file_that_fails_to_parse_deletes_nothing(keeper, kafka, owned):
    keeper.write("topics/dropped.yaml", "topics: [")
    keeper.apply("--prune").expect(1)
    assert set(owned) <= kafka.topics()


def test_a_renamed_file_deletes_nothing(keeper, kafka, owned):
    (keeper.folder / "topics/dropped.yaml").rename(keeper.folder / "topics/renamed.yml")
    assert keeper.apply("--prune").expect(0).actions == []
    assert set(owned) <= kafka.topics()


def test_the_wrong_cluster_deletes_nothing(keeper, own_keeper, own_kafka, owned, name):
    own_kafka.create(owned[1])
    cluster_id = keeper.plan().json["cluster"]["id"]
    drop(keeper)
    assert ("delete-topic", owned[1]) not in own_keeper.apply("--prune").expect(0).action_types
    own_keeper.settings(owner=name, clusterId=cluster_id)
    assert cluster_id in own_keeper.apply("--prune").expect(1).stderr
    assert own_kafka.find(owned[1])


def test_a_second_repository_with_another_owner_deletes_nothing(keeper, kafka, owned, name):
    drop(keeper)
    run = keeper.apply("--prune", "--owner", f"{name}-other").expect(3)
    assert run.refused == {owned[0]: "other-owner"}
    assert run.actions == []
    assert set(owned) <= kafka.topics()


def test_a_narrowed_run_cannot_prune(keeper, kafka, owned):
    keeper.apply("--prune", "--only", owned[0]).expect(1)
    keeper.run("apply", *keeper.connection, "--yes", "--prune", "topics/kept.yaml").expect(1)
    assert set(owned) <= kafka.topics()


def test_a_namesake_that_someone_else_created_is_not_pruned(keeper, kafka, owned):
    kafka.tool("topics", "--delete", "--topic", owned[1])
    kafka.assert_absent(owned[1])
    # Brokers stop listing a topic a moment before its name is free.
    eventually(lambda: kafka.try_tool("topics", "--create", "--topic", owned[1]).status == 0)
    kafka.assert_in_sync(owned[1])
    drop(keeper)
    assert keeper.apply("--prune").expect(0).action_types == [("release-topic", owned[1])]
    assert kafka.find(owned[1])


def test_a_saved_plan_does_not_delete_what_has_become_protected(keeper, kafka, owned):
    drop(keeper)
    keeper.plan("--prune", "--out", "plan.json").expect(0)
    keeper.settings(protect=[owned[1]])
    run = keeper.run("apply", *keeper.connection, "--yes", "--plan", "plan.json").expect(1)
    assert "protected" in run.stderr
    assert kafka.find(owned[1])


def test_an_unmanaged_topic_is_let_go(keeper, kafka, owned):
    keeper.declare({"name": owned[1], "state": "unmanaged"}, file="dropped.yaml")
    keeper.apply("--prune").expect(0)
    drop(keeper)
    assert keeper.apply("--prune").expect(0).actions == []
    assert kafka.find(owned[1])


def test_records_and_consumers_hold_a_delete_back(keeper, kafka, name):
    kafka.create(name)
    kafka.produce(name, ["a", "b", "c"])
    keeper.declare(absent(name))
    with kafka.consuming(name, "billing"):
        said = keeper.apply().expect(3).refusal_text
    assert "holds 3 records" in said
    assert "read by group billing" in said
    assert keeper.apply().expect(3).refused == {name: "delete-nonempty"}
    keeper.apply("--allow", "delete-nonempty").expect(0)
    kafka.assert_absent(name)


@pytest.mark.zookeeper
def test_store_copy_carries_owners_to_the_admin_back_end(keeper, cluster, kafka, owned):
    admin = ["--bootstrap-server", cluster.bootstrap]
    copied = keeper.run("store", "copy", *cluster.flags, *admin)
    # Another test may have stopped a daemon before it confirmed its record in the shared store.
    copied.expect(3 if "its topic id cannot be matched" in copied.output else 0)
    assert not any(f"'{each}' is not copied" in copied.output for each in owned)
    keeper.connection = admin
    drop(keeper)
    keeper.apply("--prune").expect(0)
    kafka.assert_absent(owned[1])
    assert kafka.find(owned[0])
