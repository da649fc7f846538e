"""TLS and SASL to a real ensemble of three, whose broker has zookeeper.set.acl=true."""

import json
import ssl
import subprocess
from contextlib import ExitStack, closing

import pytest
from kazoo.exceptions import NoAuthError
from kazoo.security import make_acl

from harness.cluster import properties_text
from harness.daemon import daemon
from harness.ensemble import DIGEST_MODULE, EnsembleCluster, ZooKeeperServer, jaas, tls_properties
from harness.kerberos import KERBEROS_MODULE, REALM, Kdc
from harness.proxy import Proxy
from harness.security import KEY_PASSWORD, PASSWORD, PLAIN_MODULE, SECRET, WRONG_PASSWORD
from harness.topickeeper import ALLOW_DELETE, Topickeeper, absent, topic
from harness.waiting import eventually
from harness.znodes import PlantedCluster, Znodes, topic_node

MULTI = (14).to_bytes(4)
BROKERS_ONLY = {("sasl", "kafka", 31), ("x509", "CN=client", 31)}
READABLE = BROKERS_ONLY | {("world", "anyone", 1)}


@pytest.fixture(scope="module")
def broker(tmp_path_factory, stores):
    with EnsembleCluster(tmp_path_factory.mktemp("ensemble"), stores) as running:
        yield running


@pytest.fixture
def connect(broker, tmp_path):
    """Makes a topickeeper with the given TLS properties and JAAS text."""

    def make(tls=None, login=None, address=None):
        keeper = Topickeeper(tmp_path, ["--zookeeper", address or broker.address(tls=bool(tls))])
        if tls:
            keeper.write("tls.properties", properties_text(tls))
            keeper.connection += ["--zookeeper-tls-config-file", "tls.properties"]
        if login:
            keeper.write("jaas.conf", login)
            keeper.connection += ["--zookeeper-jaas-file", "jaas.conf"]
        return keeper

    return make


def digest_login(user="kafka", password=PASSWORD, module=DIGEST_MODULE):
    return jaas("Client", module, username=user, password=password)


def acl_of(znodes, path):
    return {(each.id.scheme, each.id.id, each.perms) for each in znodes.client.get_acls(path)[0]}


def refusal(run):
    """The errors of a run that must fail for a cause of its own, and not by a timeout."""
    run.expect(1)
    assert SECRET not in run.output
    assert " within " not in run.output
    return run.output


def test_the_broker_can_use_what_we_write(broker, tools, connect, stores, name):
    keeper = connect(tls_properties(stores), digest_login())
    keeper.declare(topic(name, 1, 1, {"segment.ms": "1h"}))
    (keeper.folder / "secrets").mkdir()
    keeper.write("secrets/password", PASSWORD)
    user = {"name": name, "mechanism": "SCRAM-SHA-512", "passwordSecret": "password"}
    keeper.write("topics/users.yaml", json.dumps({"scramUsers": [user]}))
    keeper.apply("--secrets-dir", "secrets").expect(0)

    tools.assert_in_sync(name)
    tools.assert_overrides(name, {"segment.ms": "3600000"})
    assert "SCRAM-SHA-512" in tools.tool("configs", "--describe", "--user", name)
    with closing(Znodes(broker.address(tls=False))) as anonymous:
        assert acl_of(anonymous, f"/brokers/topics/{name}") == READABLE
        assert acl_of(anonymous, f"/config/topics/{name}") == READABLE
        with pytest.raises(NoAuthError):
            anonymous.read(f"/config/users/{name}")

    keeper.declare(absent(name))
    keeper.apply("--secrets-dir", "secrets", *ALLOW_DELETE).expect(0)
    tools.assert_absent(name)


@pytest.mark.parametrize(
    ("trust", "key", "more"),
    [
        ("ca.crt", "client.pem", {}),
        ("trust.p12", "client.p12", {"zookeeper.ssl.protocol": "TLSv1.2"}),
        ("trust.jks", "client.jks", {"zookeeper.ssl.crl.enable": "false"}),
        ("ca.crt", "locked.pem", {"zookeeper.ssl.key.password": KEY_PASSWORD}),
    ],
)
def test_the_brokers_certificate_alone_may_write(tools, connect, stores, name, trust, key, more):
    keeper = connect(tls_properties(stores, trust, key) | more)
    keeper.declare(topic(name))
    keeper.apply().expect(0)
    tools.assert_in_sync(name)


def test_sasl_alone_may_write_with_the_brokers_own_file(broker, tools, tmp_path, name):
    keeper = Topickeeper(tmp_path)
    other_section = jaas("KafkaServer", PLAIN_MODULE, username="other", password=WRONG_PASSWORD)
    keeper.write("jaas.conf", other_section + digest_login(module=PLAIN_MODULE))
    keeper.settings(zookeeper=broker.address(tls=False), zookeeperJaasFile="jaas.conf")
    keeper.declare(topic(name))
    keeper.apply().expect(0)
    tools.assert_in_sync(name)


def test_another_user_may_plan_but_not_write(tools, connect, name):
    keeper = connect(login=digest_login("guest"))
    keeper.declare(topic(name))
    assert keeper.plan().expect(0).action_types == [("create-topic", name)]
    assert "authenticate as the brokers do" in refusal(keeper.apply())
    assert name not in tools.topics()


def test_a_wrong_password_is_named(connect, stores):
    keeper = connect(tls_properties(stores), digest_login(password=WRONG_PASSWORD))
    keeper.declare()
    assert "refused our SASL credentials" in refusal(keeper.plan())


def test_only_the_named_authority_is_trusted(connect, stores):
    keeper = connect(tls_properties(stores, trust="other-ca.crt"))
    keeper.env["SSL_CERT_FILE"] = str(stores / "ca.crt")
    keeper.declare()
    assert "its certificate is not trusted" in refusal(keeper.plan())
    keeper.write("tls.properties", properties_text(tls_properties(stores, trust="")))
    keeper.plan().expect(0)


def test_the_host_name_is_checked_unless_that_is_turned_off(broker, connect, stores):
    tls, address = tls_properties(stores), broker.address(host="localhost")
    keeper = connect(tls, address=address)
    keeper.declare()
    assert "not for the host name localhost" in refusal(keeper.plan())
    unchecked = tls | {"zookeeper.ssl.endpoint.identification.algorithm": ""}
    connect(unchecked, address=address).plan().expect(0)


def test_a_missing_or_unknown_client_certificate_is_named(connect, stores, tmp_path):
    keeper = connect(tls_properties(stores, key=""))
    keeper.declare()
    assert "requires a client certificate" in refusal(keeper.plan())
    self_signed = "openssl req -x509 -newkey rsa:2048 -noenc -subj /CN=client -keyout -"
    made = subprocess.run(self_signed.split(), check=True, capture_output=True, text=True)
    keeper.write("self.pem", made.stdout)
    keeper = connect(tls_properties(stores, key=str(tmp_path / "self.pem")))
    assert "did not accept our client certificate" in refusal(keeper.plan())


def test_the_wrong_kind_of_port_is_named(broker, connect, stores):
    keeper = connect(tls_properties(stores), address=broker.address(tls=False))
    keeper.declare()
    assert "does not speak TLS" in refusal(keeper.plan())
    assert "requires TLS" in refusal(connect(address=broker.address()).plan())


@pytest.fixture
def disrupted(broker, connect, stores):
    """Makes a topickeeper with TLS and SASL, whose first transaction goes to `disrupt`."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(stores / "by-address.pem")
    with Proxy(broker.address(tls=False).removesuffix("/kafka"), tls) as proxy:

        def make(disrupt):
            pending = [disrupt]

            def answer(request):
                is_first = request.frame[4:8] == MULTI and pending
                return pending.pop()(request) if is_first else request.forward()

            proxy.answer = answer
            return connect(tls_properties(stores), digest_login(), f"{proxy.bootstrap}/kafka")

        yield make
    broker.start_servers()


@pytest.mark.parametrize("committed", [False, True])
def test_apply_finishes_when_the_leader_is_killed(broker, tools, disrupted, name, committed):
    leader = broker.leader()

    def kill_leader(request):
        if committed:
            request.forward()
        leader.kill()

    names = [f"{name}-{i}" for i in range(5)]
    tools.create(names[0])  # Adding its partition twice would leave it with three.
    keeper = disrupted(kill_leader)
    keeper.declare(*(topic(each, 2, 1, {"segment.ms": "1h"}) for each in names))
    keeper.apply().expect(0)

    assert broker.leader() is not leader
    assert set(names) <= tools.topics()
    for each in names:
        tools.assert_partitions(each, 2)
        tools.assert_overrides(each, {"segment.ms": "3600000"})
    keeper.assert_nothing_to_do()


def test_apply_fails_when_the_quorum_goes_with_the_leader(broker, tools, disrupted, name):
    leader = broker.leader()
    follower = next(server for server in broker.servers if server is not leader)

    def kill_two(_request):
        leader.kill()
        follower.kill()

    keeper = disrupted(kill_two)
    keeper.declare(topic(name))
    assert "ZooKeeper" in keeper.apply("--timeout", "3s").expect(1).output
    assert leader.mode() is None

    broker.start_servers()
    assert keeper.apply().expect(0).action_types == [("create-topic", name)]
    tools.assert_in_sync(name)


def test_the_daemon_follows_a_rotated_certificate_and_password(
    broker, tools, connect, stores, tmp_path, name
):
    key = tmp_path / "key.pem"
    key.write_text((stores / "outsider.pem").read_text())
    keeper = connect(tls_properties(stores, key=str(key)), digest_login("keeper"))
    keeper.declare(topic(name, 1, 1, {"segment.ms": "1h"}))

    def assert_drift_is_corrected():
        tools.alter_config(name, {"segment.ms": "1000000"})
        with closing(Znodes(broker.address(tls=False))) as znodes:
            eventually(
                lambda: znodes.read(f"/config/topics/{name}")["config"],
                lambda config: config == {"segment.ms": "3600000"},
            )

    # With no resync in the test's time, only the watch can find the drift.
    with daemon(keeper, "topics", "--interval", "1h") as running:
        running.wait_in_sync()
        assert_drift_is_corrected()

        broker.configure_servers(keeper_password=f"new-{SECRET}", authorities=["ca.crt"])
        for server in broker.servers:
            server.kill()
        broker.start_servers()
        eventually(lambda: running.log, lambda log: "client certificate" in log)
        key.write_text((stores / "client.pem").read_text())
        keeper.write("jaas.conf", digest_login("keeper", f"new-{SECRET}"))

        running.wait_for(lambda status: status["leader"] and status["sync"] == "in-sync")
        assert_drift_is_corrected()
        assert SECRET not in running.log


def test_kerberos(broker, connect, stores, tmp_path, closed_port):
    (tmp_path / "kdc").mkdir()
    keytab = {"useKeyTab": "true", "storeKey": "true", "keyTab": tmp_path / "keytab"}
    with Kdc(tmp_path / "kdc") as kdc:
        for principal in ("zookeeper/localhost", "kafka"):
            kdc.add(principal, tmp_path / "keytab")
        classpath = broker.script("classpath", "zookeeper").strip()
        options = [f"-Djava.security.krb5.conf={kdc.config}"]
        server = ZooKeeperServer(tmp_path / "zk", classpath, options)
        login = jaas("Server", KERBEROS_MODULE, **keytab, principal=f"zookeeper/localhost@{REALM}")
        server.configure(login, stores / "by-name.pem", (stores / "ca.crt").read_text(), {})
        server.start()
        with ExitStack() as stack:
            stack.callback(server.kill)
            eventually(server.mode)
            tree = PlantedCluster(f"127.0.0.1:{server.plain_port}/kafka", closed_port)
            stack.callback(tree.close)
            # Enough topics for reads in batches, and for a write of many TLS records.
            old = [f"old-{i}" for i in range(300)]
            tree.put_topics(dict.fromkeys(old, topic_node([[1]])), {})
            acl = [make_acl("sasl", f"kafka@{REALM}", all=True)]
            acl.append(make_acl("world", "anyone", read=True))
            for path in ("/brokers/topics", "/config/topics", "/config/changes"):
                tree.client.set_acls(path, acl)

            login = jaas("Client", KERBEROS_MODULE, **keytab, principal=f"kafka@{REALM}")
            keeper = connect(tls_properties(stores), login, f"localhost:{server.tls_port}/kafka")
            keeper.env["KRB5_CONFIG"] = str(kdc.config)
            new = [f"new-{i}" for i in range(3000)]
            keeper.declare(*map(topic, old + new))
            keeper.apply("--no-wait").expect(0)
            assert tree.children("/brokers/topics") == sorted(old + new)
            assert tree.client.get_acls("/brokers/topics/new-0")[0] == acl

            kdc.kinit("kafka", tmp_path / "keytab", kdc.folder / "default.cache")
            keeper.declare(topic("by-ticket"))
            keeper.write("jaas.conf", jaas("Client", KERBEROS_MODULE, useTicketCache="true"))
            keeper.apply("--no-wait").expect(0)
            assert tree.exists("/brokers/topics/by-ticket")

            other_service = tls_properties(stores) | {"zookeeper.sasl.client.username": "zk"}
            keeper.write("tls.properties", properties_text(other_service))
            assert "cannot log in to zk/localhost" in refusal(keeper.plan())
            keeper.write("jaas.conf", login.replace("kafka@", "nobody@"))
            assert "Kerberos cannot get a ticket for nobody@" in refusal(keeper.plan())
