"""Whatever a cluster holds, `import` followed by `plan` shows no changes."""

import pytest

from harness.znodes import TOPIC_ID

ODD_CLUSTERS = {
    "names like other YAML types": [
        {"name": n} for n in ("2024", "1.10", "no", "null", "-", "0x1")
    ],
    "names that differ in case": [{"name": "Orders"}, {"name": "orders"}],
    "names that collide": [{"name": "pay.in"}, {"name": "pay_in"}],
    "a name like a hidden file": [{"name": ".hidden"}],
    "a name like the settings file": [{"name": "topickeeper"}],
    "the longest name": [{"name": "n" * 249}],
    "internal topics": [{"name": "__consumer_offsets"}, {"name": "_schemas"}],
    "uneven replica counts": [{"name": "t", "assignment": [[1], [2, 3]]}],
    "a broker that is gone": [{"name": "t", "assignment": [[1, 7], [7, 8]]}],
    "more replicas than brokers": [{"name": "t", "assignment": [[1, 2, 3, 4]]}],
    "min isr above the factor": [{"name": "t", "config": {"min.insync.replicas": "3"}}],
    "padded values": [{"name": "t", "config": {"retention.ms": " 0100", "preallocate": "TRUE"}}],
    "an odd duration": [{"name": "t", "config": {"retention.ms": "86400001"}}],
    "an empty list": [{"name": "t", "config": {"cleanup.policy": ""}}],
    "a vendor key": [{"name": "t", "config": {"vendor.placement": '{"a": "b: #c"}\n'}}],
    "a near miss of a key": [{"name": "t", "config": {"retention.mss": "1"}}],
    "a broker's key": [{"name": "t", "config": {"message.max.bytes": "1000"}}],
    "an invalid value": [{"name": "t", "config": {"retention.ms": "soon"}}],
    "throttles": [{"name": "t", "config": {"leader.replication.throttled.replicas": "*"}}],
    "a move under way": [
        {
            "name": "t",
            "assignment": [[3, 2, 1], [1, 2]],
            "version": 3,
            "topic_id": TOPIC_ID,
            "adding_replicas": {"0": [3]},
            "removing_replicas": {"0": [1]},
        }
    ],
}


@pytest.mark.parametrize("topics", ODD_CLUSTERS.values(), ids=ODD_CLUSTERS.keys())
def test_an_odd_cluster_imports_to_an_empty_plan(planted, planted_keeper, topics):
    planted.put_topic("ordinary")
    for fields in topics:
        planted.put_topic(**fields)
    planted_keeper.import_topics().expect(0)
    planted_keeper.assert_nothing_to_do()
    imported = {topic["name"] for topic in planted_keeper.validate().expect(0).json["topics"]}
    assert imported >= {fields["name"] for fields in topics if not fields["name"].startswith("_")}


def test_a_real_cluster_imports_to_an_empty_plan(keeper, kafka, name):
    config = {"retention.ms": "604800000", "cleanup.policy": "compact"}
    kafka.create(name, 3, 2, config)
    keeper.write("topics/all.yaml", keeper.run("import", *keeper.connection).expect(0).stdout)
    keeper.assert_nothing_to_do()
    [imported] = (t for t in keeper.validate().expect(0).json["topics"] if t["name"] == name)
    assert (imported["partitions"], imported["replicationFactor"]) == (3, 2)
    assert imported["config"] == config
