"""What each back end finds out beyond topics, and what it keeps to itself."""

import json
from contextlib import closing

import pytest

from harness.cluster import Cluster
from harness.kafka import Kafka
from harness.proxy import Api, Proxy, metadata_of
from harness.topickeeper import Topickeeper, absent, topic
from harness.waiting import eventually
from harness.znodes import config_node

RECORDS = [f"record-{number}" for number in range(100)]


def declare(keeper, **manifest):
    keeper.write("topics/entities.yaml", json.dumps(manifest))


def subscription(pattern, entry):
    return {"version": 1, "subscription": {entry: 1}, "pattern": pattern, "timestamp": "1"}


@pytest.mark.parametrize(
    ("node", "data", "said"),
    [
        ("ids/one", lambda name: subscription("static", name), "is read by group {}"),
        ("ids/one", lambda name: subscription("white_list", f"x,{name}.*"), "is read by group {}"),
        ("ids/one", lambda _: subscription("black_list", "other.*"), "is read by group {}"),
        ("owners/{}/0", lambda _: b"one-0", "is read by group {}"),
        ("ids/one", lambda _: b"not json", "cannot tell what the active group {}"),
    ],
    ids=["static", "white-list", "black-list", "owner", "damaged"],
)
def test_an_old_consumer_keeps_its_topic(keeper, kafka, zookeeper, name, node, data, said):
    kafka.create(name)
    kafka.produce(name, RECORDS)
    zookeeper.put(f"/consumers/{name}/{node.format(name)}", data(name), ephemeral=True)
    keeper.declare(absent(name))
    try:
        run = keeper.apply("--allow", "delete-nonempty").expect(3)
    finally:
        zookeeper.client.delete(f"/consumers/{name}", recursive=True)
    assert run.refused == {name: "delete-in-use"}
    assert said.format(name) in run.refusal_text
    assert kafka.consume(name) == RECORDS


def test_an_old_consumer_of_other_topics_keeps_nothing(keeper, kafka, zookeeper, name):
    kafka.create(name)
    for member, data in enumerate([("static", "x"), ("white_list", "x.*"), ("black_list", "t.*")]):
        zookeeper.put(f"/consumers/{name}/ids/{member}", subscription(*data), ephemeral=True)
    zookeeper.put(f"/consumers/{name}/owners/{name}")
    keeper.declare(absent(name))
    try:
        keeper.apply().expect(0)
    finally:
        zookeeper.client.delete(f"/consumers/{name}", recursive=True)
    kafka.assert_absent(name)


def test_an_old_consumer_is_named_without_the_brokers(planted, planted_keeper):
    planted.put_topic("orders")
    planted.put("/consumers/billing/ids/one", subscription("static", "orders"), ephemeral=True)
    planted_keeper.declare(absent("orders"))
    run = planted_keeper.plan("--allow", "delete-nonempty").expect(3)
    assert "is read by group billing" in run.refusal_text


def test_the_default_min_isr_is_known_without_the_brokers(planted, planted_keeper):
    planted.put("/config/brokers/<default>", config_node({"min.insync.replicas": "2"}))
    planted.put_topic("orders", [[1, 2, 3]])
    planted_keeper.declare(topic("orders", 1, 1))
    run = planted_keeper.plan("--allow", "reduce-replication").expect(3)
    assert run.refused == {"orders": "min-isr"}


def test_a_broker_key_that_is_not_known_to_be_harmless_is_never_shown(planted, planted_keeper):
    config = {"rsm.config.storage.azure.sas.token": "sv=hunter2", "log.retention.ms": "86400123"}
    planted.put("/config/brokers/1", config_node(config))
    connection = planted_keeper.connection
    for command in (
        ["snapshot", "--out", "snapshot.json"],
        ["configs", "--describe", "--entity-type", "brokers", "--entity-name", "1"],
        ["import", "--out", "topics"],
    ):
        run = planted_keeper.run(command[0], *connection, *command[1:]).expect(0)
        planted_keeper.write(f"{command[0]}.printed", run.output)
    files = [path for path in planted_keeper.folder.rglob("*") if path.is_file()]
    everything = "".join(path.read_text() for path in files)
    assert "86400123" in everything
    assert "hunter2" not in everything


def test_a_name_that_cannot_be_a_znode_fails_only_its_own_entry(planted, planted_keeper):
    for path in ("/config/users", "/kafka-acl/Group", "/kafka-acl-changes"):
        planted.put(path)
    quotas = [{"user": user, "config": {"producer_byte_rate": 1024}} for user in ("..", "alice")]
    acls = [
        {"principal": "User:alice", "group": group, "operations": ["read"]}
        for group in ("\N{GRINNING FACE}", "billing")
    ]
    manifest = json.dumps({"quotas": quotas, "acls": acls}, ensure_ascii=False)
    planted_keeper.write("topics/entities.yaml", manifest)
    run = planted_keeper.apply("--no-wait", "--allow", "lockout").expect(3)
    assert len(run.json["refusals"]) == run.refusal_text.count("ZooKeeper cannot hold") == 2
    assert planted.children("/config/users") == ["alice"]
    assert planted.children("/kafka-acl/Group") == ["billing"]


@pytest.mark.zookeeper
def test_every_broker_serves_a_topic_once_apply_has_ended(keeper, cluster, name):
    names = [f"{name}-{number}" for number in range(10)]
    keeper.declare(*(topic(each, 6, 3) for each in names))
    keeper.apply().expect(0)
    replies = [metadata_of(broker) for broker in cluster.bootstrap.split(",")]
    assert [sum(each.encode() in reply for each in names) for reply in replies] == [10, 10, 10]
    keeper.declare(*map(absent, names))
    keeper.apply().expect(0)


def test_a_config_that_a_broker_rejects_is_not_called_done(keeper, zookeeper):
    # A pool of four threads may only halve or double, so the broker rejects all that is beside it.
    zookeeper.put("/config/brokers/3", config_node({"num.io.threads": "16"}))
    config = {"num.io.threads": 16, "log.retention.ms": "30d"}
    declare(keeper, brokerConfigs=[{"broker": 3, "config": config}])
    try:
        run = keeper.apply("--timeout", "2s").expect(1)
    finally:
        zookeeper.put("/config/brokers/3", config_node({}))
        notice = json.dumps({"version": 2, "entity_path": "brokers/3"}).encode()
        zookeeper.client.create("/config/changes/config_change_", notice, sequence=True)
    assert "broker 3 has not applied log.retention.ms" in run.output


def test_a_stopped_group_is_mentioned_and_keeps_nothing(keeper, kafka, name):
    kafka.create(name)
    reset = ["--reset-offsets", "--to-earliest", "--execute", "--topic", name]
    eventually(
        lambda: kafka.try_tool("consumer-groups", *reset, "--group", f"{name}-stopped"),
        lambda run: run.status == 0 and f"{name}-stopped" in run.stdout,
    )
    keeper.declare(absent(name))
    assert f"{name}-stopped" in keeper.plan(output="text").expect(0).stdout


@pytest.mark.kraft
@pytest.mark.parametrize(
    "joining", [Kafka.share_consuming, Kafka.streaming], ids=["share", "streams"]
)
def test_a_newer_kind_of_group_keeps_only_what_it_reads(keeper, kafka, name, joining):
    other = f"{name}-other"
    kafka.create(name)
    kafka.create(other)
    kafka.produce(name, RECORDS)
    keeper.declare(absent(name), absent(other))
    with joining(kafka, name, f"{name}-group"):
        eventually(
            lambda: keeper.plan("--allow", "delete-nonempty").refusal_text,
            lambda text: f"is read by group {name}-group" in text,
        )
        run = keeper.apply("--allow", "delete-nonempty").expect(3)
    assert run.refused == {name: "delete-in-use"}
    assert kafka.consume(name) == RECORDS
    kafka.assert_absent(other)


@pytest.fixture
def admin(cluster, tmp_path, name):
    """Over the Admin API, with a store topic of its own, which `keeper` knows of too."""
    opened = Topickeeper(tmp_path, ["--bootstrap-server", cluster.bootstrap])
    opened.settings(storeTopic=f"{name}-store")
    return opened


def pause(keeper, glob):
    return keeper.run("pause", glob, "--for", "1h", *keeper.connection)


def resume(keeper, glob):
    return keeper.run("resume", glob, *keeper.connection)


@pytest.mark.parametrize("compression", ["gzip", "snappy", "lz4", "zstd"])
def test_a_store_topic_that_brokers_compress_is_read(admin, kafka, name, compression):
    config = {"cleanup.policy": "compact", "compression.type": compression}
    kafka.create(f"{name}-store", config=config)
    pause(admin, name).expect(0)
    assert f"Resumed '{name}'" in resume(admin, name).expect(0).stdout


def test_the_store_topic_leaves_compression_to_the_producer(admin, kafka, name):
    pause(admin, name).expect(0)
    assert kafka.overrides(f"{name}-store")["compression.type"] == "producer"


@pytest.mark.zookeeper
def test_a_pause_over_the_admin_api_holds_over_zookeeper(admin, keeper, kafka, name):
    kafka.create(name)
    kafka.produce(name, RECORDS)
    pause(admin, name).expect(0)
    keeper.declare(absent(name))
    assert keeper.apply("--allow", "delete-nonempty").actions == []
    assert kafka.consume(name) == RECORDS


@pytest.mark.zookeeper
def test_pause_and_resume_over_zookeeper_reach_both_stores(admin, keeper, kafka, name):
    kafka.create(f"{name}-store", config={"cleanup.policy": "compact"})
    admin.declare(topic(name))
    pause(keeper, name).expect(0)
    assert admin.plan().actions == []
    assert "lifted only there" in resume(admin, name).expect(0).output

    pause(admin, name).expect(0)
    resume(keeper, name).expect(0)
    assert admin.plan().action_types == keeper.plan().action_types == [("create-topic", name)]


def test_a_pause_that_cannot_reach_the_store_topic_fails(planted, planted_keeper):
    planted.put_topic("_topickeeper")
    assert "--bootstrap-server" in pause(planted_keeper, "orders").expect(1).stderr
    assert len(planted.children("/topickeeper/pauses")) == 1
    assert "--bootstrap-server" in resume(planted_keeper, "orders").expect(1).stderr
    assert planted.children("/topickeeper/pauses") == []


@pytest.fixture(scope="module")
def authorizing(backend, tmp_path_factory):
    authorizer = {
        "zookeeper": "kafka.security.authorizer.AclAuthorizer",
        "kraft": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    }[backend]
    properties = {
        "authorizer.class.name": authorizer,
        "super.users": "User:ANONYMOUS",
        "password.encoder.secret": "encoder",
    }
    with Cluster(backend, tmp_path_factory.mktemp(backend), 1, properties) as running:
        yield running


def test_import_names_what_it_leaves_out(authorizing, tmp_path):
    with closing(Kafka(authorizing)) as tools:
        for kind, entity, setting in (
            ("ips", "192.0.2.7", "connection_creation_rate=10"),
            ("users", "CN=a b", "SCRAM-SHA-256=[password=hunter2]"),
            ("brokers", "1", "listener.name.plaintext.ssl.key.password=hunter2"),
        ):
            which = ["--entity-type", kind, "--entity-name", entity]
            tools.tool("configs", "--alter", *which, "--add-config", setting)
    expected = (
        "the SCRAM credentials of user CN=a b",
        "ssl.key.password of broker 1",
    )
    keeper = Topickeeper(tmp_path, authorizing.flags)
    said = eventually(
        lambda: keeper.run("import", *keeper.connection).expect(0).output,
        lambda output: all(item in output for item in expected),
    )
    assert "hunter2" not in said
    assert "cannot be listed" not in said


@pytest.mark.kraft
def test_acls_are_sent_in_small_batches(authorizing, tmp_path):
    acls = [
        {"principal": "User:batched", "topic": f"t{number}", "operations": ["read"]}
        for number in range(300)
    ]
    with Proxy(authorizing.bootstrap) as proxy:
        keeper = Topickeeper(tmp_path, ["--bootstrap-server", proxy.bootstrap])
        declare(keeper, acls=acls)
        keeper.apply().expect(0)
        declare(keeper, acls=[acl | {"state": "absent"} for acl in acls])
        keeper.apply("--allow", "mass-delete").expect(0)
    for api, sizes in ((Api.CREATE_ACLS, [250, 50]), (Api.DELETE_ACLS, [50] * 6)):
        assert [frame.count(b"User:batched") for frame in proxy.frames(api)] == sizes
