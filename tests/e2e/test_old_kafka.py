"""One suite for each old release. Its tests run in order, and the last restarts every broker.

Such a broker dies at its next start on a znode that it does not understand.
"""

import json
import os
import subprocess
from contextlib import closing
from unittest.mock import patch

import pytest

from harness.cluster import Cluster, properties_text
from harness.daemon import daemon
from harness.kafka import Kafka
from harness.kerberos import KERBEROS_MODULE, REALM, Kdc, krb5_conf
from harness.moves import FAST, SLOW, fill
from harness.old_kafka import OldCluster
from harness.ports import dead_port
from harness.security import PASSWORD, PLAIN_MODULE, SECRET, WRONG_PASSWORD
from harness.topickeeper import BINARY, Topickeeper, absent, assigned, topic
from harness.waiting import eventually
from harness.znodes import Znodes

pytestmark = pytest.mark.extended

OLDEST = "0.10.2.2"
NEWER = "1.1.1"
HIDES_RATES = "2.4.1"
FORGETFUL = "2.8.2"  # has KAFKA-17584
RELEASES = [OLDEST, NEWER, HIDES_RATES, FORGETFUL]
LEADER_RATE, FOLLOWER_RATE = (
    f"{side}.replication.throttled.rate" for side in ("leader", "follower")
)


def acl(operation, **other):
    return {"acls": [{"principal": "User:a", "topic": "t", "operations": [operation], **other}]}


def quota(key, value):
    return {"quotas": [{"user": "a", "clientId": "b", "config": {key: value}}]}


def broker_config(config):
    return {"brokerConfigs": [{"broker": "<default>", "config": config}]}


# Manifests, with the release that they need.
NEEDS = [
    (acl("describeConfigs"), (0, 11)),
    (quota("request_percentage", 50), (0, 11)),
    (broker_config({"log.cleaner.threads": 2}), (1, 1)),
    (acl("read", pattern="prefixed"), (2, 0)),
    (quota("controller_mutation_rate", 5), (2, 7)),
    (acl("createTokens"), (3, 3)),
    ({"topics": [topic("zstd", config={"compression.zstd.level": 5})]}, (3, 8)),
]


@pytest.fixture(scope="module", params=RELEASES)
def old(request, tmp_path_factory):
    with OldCluster(tmp_path_factory.mktemp("old"), request.param) as running:
        yield running


@pytest.fixture
def znodes(old):
    with closing(Znodes(old.zookeeper)) as opened:
        yield opened


@pytest.fixture
def keeper(old, tmp_path):
    opened = Topickeeper(tmp_path, old.flags)
    opened.settings(allow=["lockout"])
    return opened


@pytest.fixture
def admin(old, tmp_path):
    return Topickeeper(tmp_path / "admin", ["--bootstrap-server", old.bootstrap])


def declare(keeper, manifest):
    keeper.write("topics/entities.yaml", json.dumps(manifest))


def command(keeper, name, *args, stdin=""):
    return keeper.run(name, *keeper.connection, *args, stdin=stdin).expect(0).stdout


def produce(keeper, name, values):
    command(keeper, "produce", "--topic", name, stdin="".join(f"{value}\n" for value in values))


def throttles(znodes, name):
    paths = (f"/config/{path}" for path in ("brokers/1", "brokers/2", f"topics/{name}"))
    return [znodes.read(path)["config"] if znodes.exists(path) else {} for path in paths]


def test_a_topic_is_created_grown_and_configured(old, keeper):
    keeper.declare(topic("kept", 1, 2, {"retention.ms": "30d"}))
    keeper.apply().expect(0)
    keeper.declare(topic("kept", 2, 2, {"retention.ms": "40d"}))
    keeper.apply().expect(0)
    keeper.assert_nothing_to_do()
    assert "PartitionCount:2\tReplicationFactor:2\tConfigs:retention.ms=3456000000" in old.describe(
        "kept"
    )
    produce(keeper, "kept", ["a", "b", "c"])


def test_a_quota_and_an_acl_are_applied(old, keeper):
    declare(keeper, acl("read") | quota("producer_byte_rate", 1024))
    keeper.apply().expect(0)
    keeper.assert_nothing_to_do()
    listed = old.acls()
    assert "User:a" in listed
    assert "read" in listed.lower()
    assert "producer_byte_rate=1024" in old.quotas()


def test_a_move_is_throttled_and_clears_up(keeper, znodes, name):
    keeper.declare(assigned(name, [[1]]))
    keeper.apply().expect(0)
    produce(keeper, name, ["x" * 100_000] * 50)
    keeper.declare(assigned(name, [[2]]))
    keeper.apply("--no-wait", *SLOW).expect(0)
    assert throttles(znodes, name)[:2] == [{LEADER_RATE: "20480", FOLLOWER_RATE: "20480"}] * 2
    assert znodes.exists("/admin/reassign_partitions")

    keeper.apply(*FAST).expect(0)
    assert znodes.read(f"/brokers/topics/{name}")["partitions"] == {"0": [2]}
    assert throttles(znodes, name) == [{}, {}, {}]
    flags = ("--topic", name, "--from-beginning", "--max-messages", "50", "--timeout-ms", "30000")
    assert command(keeper, "consume", *flags).split() == ["x" * 100_000] * 50


def test_a_group_has_its_lag_shown_and_its_offsets_reset(keeper, name):
    keeper.declare(topic(name))
    keeper.apply().expect(0)
    produce(keeper, name, range(5))

    def consume(count):
        flags = ("--group", name, "--from-beginning", "--max-messages", str(count))
        return command(keeper, "consume", "--topic", name, *flags, "--timeout-ms", "60000").split()

    assert consume(2) == ["0", "1"]
    assert name in command(keeper, "groups", "--list").split()
    described = command(keeper, "groups", "--describe", "--group", name)
    assert f"{name} 0 2 5 3 " in " ".join(described.split())
    reset = ("--reset-offsets", "--topic", name, "--to-offset", "4", "--execute")
    command(keeper, "groups", "--group", name, *reset)
    assert consume(1) == ["4"]


def test_a_delete_is_checked(keeper, znodes, name):
    full, read = f"{name}-full", f"{name}-read"
    keeper.declare(topic(name), topic(full), topic(read))
    keeper.apply().expect(0)
    produce(keeper, full, ["a"])
    keeper.declare(absent(name), absent(full), absent(read))
    consume = [BINARY, "consume", *keeper.connection, "--topic", read, "--group", name]
    with subprocess.Popen(consume, env=keeper.env) as consumer:
        try:
            eventually(lambda: f"is read by group {name}" in keeper.plan().refusal_text)
            refused = keeper.apply().expect(3).refused
        finally:
            consumer.terminate()
    assert refused == {full: "delete-nonempty", read: "delete-in-use"}
    assert {name, full, read} & set(znodes.children("/brokers/topics")) == {full, read}


def test_asking_for_a_topic_does_not_create_it(keeper, znodes, name):
    keeper.run("produce", *keeper.connection, "--topic", name, stdin="a\n").expect(1)
    assert not znodes.exists(f"/brokers/topics/{name}")


def test_the_daemon_corrects_drift(old, keeper, znodes, name):
    keeper.declare(topic(name, config={"segment.ms": "1h"}))
    with daemon(keeper, "topics") as running:
        running.wait_in_sync()
        entity = ("--entity-type", "topics", "--entity-name", name)
        old.tool("configs", *old.flags, "--alter", *entity, "--add-config", "segment.ms=7200000")
        path = f"/config/topics/{name}"
        eventually(lambda: znodes.read(path)["config"] == {"segment.ms": "3600000"})


def test_what_is_newer_is_refused(old, keeper, znodes):
    before = znodes.last_writes()
    for manifest, needed in NEEDS:
        if old.version >= needed:
            continue
        declare(keeper, manifest)
        [refusal] = keeper.apply().expect(3).json["refusals"]
        assert refusal["rule"] == "invalid-config"
        assert "Kafka {}.{}".format(*needed) in refusal["message"]
    after = znodes.last_writes()
    # The brokers write the state of partitions by themselves.
    assert {
        path for path in after if after[path] != before.get(path) and "state" not in path
    } == set()


def test_the_admin_api_does_what_the_release_can_and_refuses_the_rest(old, admin, znodes, name):
    def change(declared, needs):
        admin.declare(declared)
        run = admin.apply()
        if old.version >= needs:
            run.expect(0)
            admin.assert_nothing_to_do()
        else:
            assert "needs Kafka {}.{}".format(*needs) in run.expect(3).refusal_text
            assert run.actions == []

    if old.version < (1, 1):
        admin.declare(topic(name))
        said = admin.plan().expect(1).output
        assert "needs Kafka 1.1" in said
        assert "--zookeeper" in said
        flags = ("--topic", "kept", "--from-beginning", "--max-messages", "3")
        assert sorted(command(admin, "consume", *flags).split()) == ["a", "b", "c"]
        return
    change(assigned(name, [[1]]), (1, 1))
    change(assigned(name, [[1], [2]]), (1, 1))
    change(assigned(name, [[2], [2]]), (2, 4))
    change(topic(name, 2, config={"retention.ms": "30d"}), (2, 3))
    change(topic(f"{name}-new", config={"compression.zstd.level": 5}), (3, 8))
    change(topic(f"{name}-new", config={"compression.type": "zstd"}), (2, 1))
    change(absent(name), (1, 1))
    eventually(lambda: not znodes.exists(f"/brokers/topics/{name}"))


def test_runbook_flags_work_or_name_the_release_that_they_need(old, keeper, admin, name):
    authorizer = ("--authorizer-properties", f"zookeeper.connect={old.zookeeper}")
    assert "User:a" in keeper.run("acls", *authorizer, "--list").expect(0).stdout
    keeper.declare(topic(name))
    keeper.apply().expect(0)
    flags = ("--topic", name, "--property", "parse.headers=true")
    sent = keeper.run("produce", *keeper.connection, *flags, stdin="h:1\tv\n")
    assert ("need Kafka 0.11" in sent.stderr) == (old.release == OLDEST)
    flags = ("--topic", name, "--from-beginning", "--property", "print.headers=true")
    printed = command(keeper, "consume", *flags, "--timeout-ms", "1")
    assert printed == ("" if old.release == OLDEST else "h:1\tv\n")
    if old.release == NEWER:
        said = admin.run("import", *admin.connection).expect(0).stderr
        assert [said.count(f"{kind} ") for kind in ("DescribeAcls to", "Quotas to")] == [1, 1]


def test_every_broker_starts_again_with_the_records(old, keeper, znodes):
    old.restart_brokers()
    assert znodes.children("/brokers/ids") == ["1", "2"]
    assert sorted(old.consume("kept", 3)) == ["a", "b", "c"]
    keeper.declare(topic("kept", 2, 2, {"retention.ms": "40d"}))
    declare(keeper, acl("read") | quota("producer_byte_rate", 1024))
    keeper.assert_nothing_to_do()


def test_logins_work_before_sasl_authenticate_existed(tmp_path):
    with dead_port() as plain, dead_port() as sasl:
        listeners = f"PLAINTEXT://127.0.0.1:{plain},SASL_PLAINTEXT://localhost:{sasl}"
    properties = {
        "listeners": listeners,
        "sasl.enabled.mechanisms": "GSSAPI,PLAIN",
        "sasl.kerberos.service.name": "kafka",
    }
    (tmp_path / "broker.jaas").write_text(
        f"KafkaServer {{ {KERBEROS_MODULE} required useKeyTab=true storeKey=true "
        f'keyTab="{tmp_path}/broker.keytab" principal="kafka/localhost@{REALM}"; '
        f'{PLAIN_MODULE} required user_a="{PASSWORD}"; }};'
    )
    options = (
        f"-Djava.security.krb5.conf={tmp_path}/krb5.conf -Dzookeeper.sasl.client=false "
        f"-Djava.security.auth.login.config={tmp_path}/broker.jaas"
    )
    with Kdc(tmp_path) as kdc, patch.dict(os.environ, JAVA_TOOL_OPTIONS=options):
        kdc.add("kafka/localhost", tmp_path / "broker.keytab")
        kdc.add("a", tmp_path / "a.keytab")
        with Cluster("zookeeper", tmp_path / "cluster", 1, properties, release=OLDEST) as cluster:
            keeper = Topickeeper(tmp_path / "work", [*cluster.flags, "--command-config", "login"])
            keeper.write("krb5.conf", krb5_conf(kdc.port, tmp_path))
            keeper.env["KRB5_CONFIG"] = "krb5.conf"

            def produce_as(mechanism, module):
                login = {
                    "security.protocol": "SASL_PLAINTEXT",
                    "sasl.mechanism": mechanism,
                    "sasl.kerberos.service.name": "kafka",
                    "sasl.jaas.config": module,
                }
                keeper.write("login", properties_text(login))
                return keeper.run("produce", *keeper.connection, "--topic", "t", stdin="a\n")

            by_password = f'{PLAIN_MODULE} required username="a" password="{{}}";'
            by_keytab = f'{KERBEROS_MODULE} required useKeyTab=true keyTab="../a.keytab" '
            keeper.write("login", "")
            keeper.declare(topic("t"))
            keeper.apply().expect(0)
            produce_as("GSSAPI", f'{by_keytab} principal="a@{REALM}";').expect(0)
            said = produce_as("PLAIN", by_password.format(WRONG_PASSWORD)).expect(1).stderr
            assert "PLAIN authentication failed" in said
            assert SECRET not in said
            produce_as("PLAIN", by_password.format(PASSWORD)).expect(0)
            keeper.declare(absent("t"))
            assert "holds 2 records" in keeper.plan().expect(3).refusal_text


def test_a_broker_is_not_made_to_forget_its_retention_in_hours(tmp_path):
    static = {"log.retention.hours": "8760"}
    with Cluster("zookeeper", tmp_path / "cluster", 1, static, release=FORGETFUL) as cluster:
        keeper = Topickeeper(tmp_path, cluster.flags)
        declare(keeper, broker_config({"message.max.bytes": "2MiB"}))
        assert "declare log.retention.ms" in keeper.apply().expect(3).json["refusals"][0]["hint"]

        config = {"message.max.bytes": "2MiB", "log.retention.ms": "365d"}
        declare(keeper, broker_config(config))
        keeper.apply().expect(0)


def test_a_move_clears_up_hidden_rates_and_keeps_those_of_others(tmp_path):
    leader, follower = LEADER_RATE, FOLLOWER_RATE
    with (
        Cluster("zookeeper", tmp_path / "cluster", 2, release=HIDES_RATES) as cluster,
        closing(Znodes(cluster.zookeeper)) as znodes,
        closing(Kafka(cluster)) as kafka,
    ):
        keeper = Topickeeper(tmp_path, ["--bootstrap-server", cluster.bootstrap])
        keeper.declare(assigned("t", [[1]]))
        keeper.apply().expect(0)
        fill(kafka, "t")
        theirs = ("--entity-type", "brokers", "--entity-name", "1", "--add-config", f"{follower}=7")
        cluster.script("tool", "configs", *cluster.flags, "--alter", *theirs)

        keeper.declare(assigned("t", [[2]]))
        said = keeper.apply("--no-wait", *SLOW).expect(0).stderr
        assert "broker 1 had a throttle rate already" in said
        assert throttles(znodes, "t")[:2] == [
            {leader: "20480", follower: "7"},
            {leader: "20480", follower: "20480"},
        ]
        keeper.apply("--no-wait", "--throttle", "30KiB").expect(0)
        assert throttles(znodes, "t")[0] == {leader: "30720", follower: "7"}

        keeper.apply(*FAST).expect(0)
        assert znodes.read("/brokers/topics/t")["partitions"] == {"0": [2]}
        assert throttles(znodes, "t") == [{follower: "7"}, {}, {}]
        keeper.assert_nothing_to_do()
