"""Deleting by `state: absent`, and nothing else."""

from contextlib import closing

import pytest

from harness.cluster import Cluster
from harness.kafka import Kafka
from harness.topickeeper import ALLOW_DELETE, Topickeeper, absent, topic


def test_a_deleted_topic_is_gone_and_its_name_can_be_used_afresh(keeper, kafka, name):
    kafka.create(name, 2, 2, {"segment.ms": "3600000"})
    kafka.produce(name, ["old"])
    keeper.declare(absent(name))
    assert keeper.apply(*ALLOW_DELETE).expect(0).action_types == [("delete-topic", name)]
    kafka.assert_absent(name)
    keeper.assert_nothing_to_do()

    keeper.declare(topic(name))
    keeper.apply().expect(0)
    kafka.assert_overrides(name, {})
    assert kafka.consume(name) == []


def test_undeclared_topics_are_left_alone(keeper, kafka, name):
    stranger = f"{name}-store-changelog"
    kafka.create(stranger, config={"cleanup.policy": "compact"})
    keeper.declare(topic(name))
    assert keeper.apply(*ALLOW_DELETE).expect(0).action_types == [("create-topic", name)]
    assert kafka.overrides(stranger) == {"cleanup.policy": "compact"}


def test_an_empty_manifest_folder_fails_and_deletes_nothing(keeper, kafka, name):
    keeper.declare(topic(name))
    keeper.apply().expect(0)
    (keeper.folder / "topics/topics.yaml").unlink()
    assert "manifest" in keeper.apply(*ALLOW_DELETE, output="text").expect(1).output
    kafka.assert_partitions(name, 1)


@pytest.mark.parametrize("prefix", ["billing.", "_confluent-"])
def test_a_protected_topic_is_never_deleted(keeper, kafka, name, prefix):
    protected = prefix + name
    kafka.create(protected)
    keeper.settings(protect=["billing.*"])
    keeper.declare(absent(protected))
    assert keeper.apply(*ALLOW_DELETE).expect(3).refused == {protected: "protected-topic"}
    kafka.assert_partitions(protected, 1)


def test_a_cluster_that_forbids_deletion_is_not_reported_as_success(backend, tmp_path):
    forbidding = {"delete.topic.enable": "false"}
    with (
        Cluster(backend, tmp_path / "cluster", brokers=1, properties=forbidding) as cluster,
        closing(Kafka(cluster)) as kafka,
    ):
        kafka.create("kept")
        keeper = Topickeeper(tmp_path / "work", cluster.flags)
        keeper.declare(absent("kept"))
        [action] = keeper.apply(*ALLOW_DELETE).expect(1).actions
        assert action["result"] == "failed"
        assert "delete.topic.enable" in action["error"]
        assert "kept" in kafka.topics()
