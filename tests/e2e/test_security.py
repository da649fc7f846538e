"""TLS, SASL and ACLs against a real broker."""

import re
import subprocess
from contextlib import closing

import pytest

from harness import ROOT
from harness.cluster import properties_text
from harness.daemon import daemon, replace_secret
from harness.kafka import Kafka
from harness.security import (
    KEY_PASSWORD,
    OAUTH_MODULE,
    PASSWORD,
    PLAIN_MODULE,
    SCRAM_MODULE,
    SECRET,
    STRIMZI_HANDLER,
    TOKEN_START,
    WRONG_PASSWORD,
    SecureCluster,
    TokenEndpoint,
    token,
)
from harness.serving import serving
from harness.topickeeper import Topickeeper, absent, topic
from harness.waiting import eventually

TLS = {"security.protocol": "SSL"}
TRUSTING = TLS | {"ssl.truststore.location": "stores/ca.crt", "ssl.truststore.type": "PEM"}
PASSWORD_MECHANISMS = ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]
SASL_PROTOCOLS = ["SASL_PLAINTEXT", "SASL_SSL"]


def store(kind, file, password=""):
    return {f"ssl.{kind}.location": f"stores/{file}", f"ssl.{kind}.password": password}


def login(mechanism="PLAIN", user="admin", password=PASSWORD, protocol="SASL_PLAINTEXT"):
    module = PLAIN_MODULE if mechanism == "PLAIN" else SCRAM_MODULE
    return TRUSTING | {
        "security.protocol": protocol,
        "sasl.mechanism": mechanism,
        "sasl.jaas.config": f'{module} required \\\n  username="{user}" password="{password}";',
    }


def oauth(url, secret=PASSWORD, protocol="SASL_PLAINTEXT"):
    options = f'clientId="keeper" clientSecret="{secret}" scope="a b" extension_cluster="one"'
    return TRUSTING | {
        "security.protocol": protocol,
        "sasl.mechanism": "OAUTHBEARER",
        "sasl.oauthbearer.token.endpoint.url": url,
        "sasl.jaas.config": f"{OAUTH_MODULE} required {options};",
    }


def strimzi(url, secret=PASSWORD):
    options = (
        f'oauth.token.endpoint.uri="{url}" oauth.client.id="keeper" '
        f'oauth.client.secret="{secret}" oauth.scope="a b" oauth.audience="kafka"'
    )
    return TRUSTING | {
        "security.protocol": "SASL_SSL",
        "sasl.mechanism": "OAUTHBEARER",
        "sasl.login.callback.handler.class": STRIMZI_HANDLER,
        "sasl.jaas.config": f"{OAUTH_MODULE} required {options};",
    }


def provided(password):
    """A login whose password is a reference to a config provider."""
    package = "org.apache.kafka.common.config.provider"
    return login(password=password) | {
        "config.providers": "file,env",
        "config.providers.file.class": f"{package}.FileConfigProvider",
        "config.providers.env.class": f"{package}.EnvVarConfigProvider",
    }


JKS_TRUST = TLS | store("truststore", "trust.jks", PASSWORD)
LOCKED_JKS = store("keystore", "locked.jks", PASSWORD) | {"ssl.key.password": KEY_PASSWORD}
FROM_FILE = provided("${file:secrets.properties:password}")
FROM_ENV = provided("${env:KAFKA_PASSWORD}")


class Discreet(Topickeeper):
    """Fails the test if any run shows a password, a token or a private key."""

    def run(self, *args, **options):
        run = super().run(*args, **options)
        keys = [key.read_text().splitlines()[1] for key in self.folder.glob("stores/*.key")]
        assert [secret for secret in (SECRET, TOKEN_START, *keys) if secret in run.output] == []
        return run


@pytest.fixture(scope="module")
def broker(tmp_path_factory, stores, closed_port):
    with SecureCluster(tmp_path_factory.mktemp("secure"), stores, closed_port) as running:
        yield running


@pytest.fixture(scope="module")
def tools(broker):
    with closing(Kafka(broker)) as kafka:
        for user in ("admin", "ad=min,2"):
            for mechanism in ("SCRAM-SHA-256", "SCRAM-SHA-512"):
                credential = f"{mechanism}=[password={PASSWORD}]"
                kafka.tool("configs", "--alter", "--user", user, "--add-config", credential)
        # The broker learns of changes in order, so it knows the users once it shows this topic.
        kafka.create("ready")
        yield kafka


@pytest.fixture
def endpoint():
    with serving(TokenEndpoint()) as server:
        yield server


@pytest.fixture
def client(broker, tools, stores, tmp_path, name):
    """Makes a topickeeper for a listener, with one new topic declared."""
    (tmp_path / "stores").symlink_to(stores)

    def make(listener, properties, host="127.0.0.1"):
        address = f"{host}:{broker.ports[listener]}"
        flags = ["--bootstrap-server", address, "--command-config", "client.properties"]
        keeper = Discreet(tmp_path, flags)
        keeper.write("client.properties", properties_text(properties))
        keeper.declare(topic(name, 2))
        return keeper

    return make


@pytest.fixture
def assert_applies(tools, name):
    def check(keeper):
        assert keeper.apply().expect(0).action_types == [("create-topic", name)]
        tools.assert_partitions(name, 2)

    return check


def failure(keeper):
    return keeper.apply("--timeout", "2s", output="text").expect(1).output


# TLS


@pytest.mark.parametrize(
    "properties",
    [
        pytest.param(TRUSTING, id="pem"),
        pytest.param(store("truststore", "trust.p12", PASSWORD), id="pkcs12"),
        pytest.param(store("truststore", "trust-legacy.p12", PASSWORD), id="legacy"),
        pytest.param(store("truststore", "open.p12"), id="no-password"),
        pytest.param(JKS_TRUST, id="jks"),
        pytest.param(store("truststore", "trust.jks"), id="jks-no-password"),
        pytest.param(store("truststore", "locked.jks", PASSWORD), id="jks-with-a-key"),
        pytest.param(
            store("truststore", "trust.p12", PASSWORD) | {"ssl.truststore.type": "JKS"},
            id="mislabelled",
        ),
        pytest.param(
            TRUSTING | {"ssl.cipher.suites": "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384"},
            id="cipher-suite",
        ),
    ],
)
def test_trust_stores(client, assert_applies, properties):
    assert_applies(client("TLS", TLS | properties))


@pytest.mark.parametrize(
    "properties",
    [
        pytest.param(store("keystore", "client.pem"), id="pem"),
        pytest.param(
            store("keystore", "locked.pem") | {"ssl.key.password": KEY_PASSWORD}, id="encrypted"
        ),
        pytest.param(store("keystore", "client.p12", PASSWORD), id="pkcs12"),
        pytest.param(store("keystore", "client-legacy.p12", PASSWORD), id="legacy"),
        pytest.param(store("keystore", "client.jks", PASSWORD), id="jks"),
        pytest.param(LOCKED_JKS, id="jks-key-password"),
    ],
)
def test_key_stores(client, assert_applies, properties):
    assert_applies(client("MUTUAL", TRUSTING | properties))


@pytest.mark.parametrize("line_end", ["\\\n  ", " ", "\\n"], ids=["joined", "spaces", "escapes"])
def test_inline_pem(client, assert_applies, stores, line_end):
    files = {
        "ssl.truststore.certificates": "ca.crt",
        "ssl.keystore.certificate.chain": "chain.crt",
        "ssl.keystore.key": "locked.key",
    }
    inline = {
        key: line_end.join((stores / file).read_text().splitlines()) for key, file in files.items()
    }
    assert_applies(client("MUTUAL", TLS | inline | {"ssl.key.password": KEY_PASSWORD}))


def test_the_systems_roots_are_the_default(client, assert_applies):
    keeper = client("TLS", TLS)
    assert "certificate is not trusted" in failure(keeper)
    keeper.env["SSL_CERT_FILE"] = "stores/ca.crt"
    assert_applies(keeper)


def test_a_trust_store_replaces_the_systems_roots(client):
    keeper = client("TLS", TLS | store("truststore", "other-ca.crt"))
    keeper.env["SSL_CERT_FILE"] = "stores/ca.crt"
    assert "certificate is not trusted" in failure(keeper)


def test_a_certificate_for_a_dns_name(client, assert_applies):
    assert_applies(client("NAMED", TRUSTING, "localhost"))


@pytest.mark.parametrize(("listener", "host"), [("TLS", "localhost"), ("NAMED", "127.0.0.1")])
def test_host_names_are_checked_unless_turned_off(client, assert_applies, listener, host):
    assert f"is not for the host name {host}" in failure(client(listener, TRUSTING, host))
    assert_applies(client(listener, TRUSTING | {"ssl.endpoint.identification.algorithm": ""}, host))


def test_the_keytool_line_converts_a_jceks_store(client, assert_applies, stores, tmp_path):
    (tmp_path / "old.jceks").write_bytes((stores / "trust.jceks").read_bytes())
    properties = TLS | {"ssl.truststore.password": PASSWORD}
    printed = failure(client("TLS", properties | {"ssl.truststore.location": "old.jceks"}))
    (command,) = re.findall(r"keytool .*", printed)
    answers = f"{PASSWORD}\n".encode() * 3
    subprocess.run(command, shell=True, cwd=tmp_path, input=answers, check=True)
    assert_applies(client("TLS", properties | {"ssl.truststore.location": "old.p12"}))


# SASL


@pytest.mark.parametrize("protocol", SASL_PROTOCOLS)
@pytest.mark.parametrize("mechanism", PASSWORD_MECHANISMS)
def test_passwords(client, assert_applies, mechanism, protocol):
    wrong = client(protocol, login(mechanism, password=WRONG_PASSWORD, protocol=protocol))
    assert f"SASL {mechanism} authentication failed" in failure(wrong)
    assert_applies(client(protocol, login(mechanism, protocol=protocol)))


def test_scram_escapes_the_user_name(client, assert_applies):
    assert_applies(client("SASL_PLAINTEXT", login("SCRAM-SHA-256", "ad=min,2")))


@pytest.mark.parametrize("protocol", SASL_PROTOCOLS)
def test_oauth_client_credentials(client, assert_applies, endpoint, protocol):
    assert_applies(client(protocol, oauth(endpoint.url, protocol=protocol)))
    assert endpoint.forms == ["grant_type=client_credentials&scope=a%20b"]


@pytest.mark.parametrize(("expires_in", "requests"), [(600, 1), (0, 2)])
def test_a_token_serves_until_it_runs_out(client, assert_applies, endpoint, expires_in, requests):
    endpoint.expires_in = expires_in
    # The broker is advertised by another name, so there are two connections.
    assert_applies(client("SASL_PLAINTEXT", oauth(endpoint.url), "localhost"))
    assert len(endpoint.forms) == requests


def test_a_token_from_a_file(client, assert_applies, tmp_path):
    keeper = client("SASL_PLAINTEXT", oauth(f"file://{tmp_path}/token"))
    keeper.write("token", token(lifetime_seconds=-300))
    assert "SASL OAUTHBEARER authentication failed" in failure(keeper)
    keeper.write("token", token() + "\n")
    assert_applies(keeper)


def test_a_refusal_by_the_token_endpoint_is_not_retried(client, endpoint):
    printed = failure(client("SASL_PLAINTEXT", oauth(endpoint.url, WRONG_PASSWORD)))
    assert "the token endpoint refused the request: HTTP 401 (invalid_client)" in printed
    assert len(endpoint.forms) == 1


def test_an_unreachable_token_endpoint(client, closed_port):
    keeper = client("SASL_PLAINTEXT", oauth(f"http://127.0.0.1:{closed_port}/"))
    assert "cannot reach the token endpoint" in failure(keeper)


@pytest.mark.parametrize("way", ["SSL_CERT_FILE", "SSL_CERT_DIR", "pem", "jks", "strimzi"])
def test_a_token_endpoint_with_a_private_ca(client, assert_applies, stores, tmp_path, way):
    pem = 'ssl.truststore.location="stores/ca.crt" ssl.truststore.type="PEM"'
    options = {
        "pem": pem,
        "jks": f'ssl.truststore.location="stores/trust.jks" ssl.truststore.password="{PASSWORD}"',
        "strimzi": pem.replace("ssl.", "oauth.ssl."),
    }
    (tmp_path / "roots").mkdir()
    (tmp_path / "roots/ca.crt").symlink_to(stores / "ca.crt")
    subprocess.run(["openssl", "rehash", tmp_path / "roots"], check=True)
    with serving(TokenEndpoint(stores / "by-address.pem")) as endpoint:
        properties = (strimzi if way == "strimzi" else oauth)(endpoint.url)
        listener = properties["security.protocol"]
        assert "cannot reach the token endpoint: SSL" in failure(client(listener, properties))
        assert endpoint.forms == []
        jaas = properties["sasl.jaas.config"].replace(";", f" {options.get(way, '')};")
        keeper = client(listener, properties | {"sasl.jaas.config": jaas})
        if way not in options:
            keeper.env[way] = "roots" if way == "SSL_CERT_DIR" else "roots/ca.crt"
        assert_applies(keeper)


def test_strimzis_client_credentials(client, assert_applies, endpoint):
    keeper = client("SASL_SSL", strimzi(endpoint.url, WRONG_PASSWORD))
    assert "HTTP 401 (invalid_client)" in failure(keeper)
    keeper.env["OAUTH_CLIENT_SECRET"] = PASSWORD
    assert_applies(keeper)
    assert endpoint.forms == ["grant_type=client_credentials&scope=a%20b&audience=kafka"] * 2


# Secrets kept elsewhere, and changed


def test_a_password_from_a_file(client, assert_applies):
    keeper = client("SASL_PLAINTEXT", FROM_FILE)
    keeper.write("secrets.properties", f"passwd={PASSWORD}\n")
    assert "secrets.properties has no key password" in failure(keeper)
    keeper.write("secrets.properties", f"password={PASSWORD}\n")
    assert_applies(keeper)


def test_a_password_from_the_environment(client, assert_applies):
    keeper = client("SASL_PLAINTEXT", FROM_ENV)
    assert "the variable KAFKA_PASSWORD is not set" in failure(keeper)
    keeper.env["KAFKA_PASSWORD"] = PASSWORD
    assert_applies(keeper)


@pytest.mark.parametrize("changed", ["client.properties", "secrets.properties", "roots"])
def test_the_daemon_picks_up_a_changed_file(client, tools, stores, tmp_path, name, changed):
    properties = FROM_FILE | {"security.protocol": "SASL_SSL", "ssl.truststore.location": "roots"}
    keeper = client("SASL_SSL", properties)
    keeper.write("secrets.properties", f"password={PASSWORD}\n")
    keeper.write("roots", (stores / "ca.crt").read_text())
    stale, cause = {
        "client.properties": (
            properties_text(login(password=WRONG_PASSWORD, protocol="SASL_SSL")),
            "authentication failed",
        ),
        "secrets.properties": (f"password={WRONG_PASSWORD}\n", "authentication failed"),
        "roots": ((stores / "other-ca.crt").read_text(), "certificate is not trusted"),
    }[changed]
    fresh = (tmp_path / changed).read_text()
    keeper.write(changed, stale)
    with daemon(keeper, "topics") as running:
        assert cause in running.wait_for(lambda seen: seen["cluster"]["error"])["cluster"]["error"]
        keeper.write(changed, fresh)
        running.wait_in_sync()
    tools.assert_partitions(name, 2)
    assert SECRET not in running.log


def test_credentials_that_cannot_be_reloaded_are_one_warning(client, tools, tmp_path, name):
    keeper = client("SASL_PLAINTEXT", FROM_FILE)
    keeper.write("secrets.properties", f"password={PASSWORD}\n")
    with daemon(keeper, "topics", "--interval", "200ms") as running:
        running.wait_in_sync()
        replace_secret(tmp_path / "secrets.properties", f"passwd={PASSWORD}\n")
        eventually(lambda: "secrets.properties has no key password" in running.log)
        keeper.declare(topic(name, 3))
        tools.assert_partitions(name, 3)
        replace_secret(tmp_path / "secrets.properties", f"password={PASSWORD}\n")
        eventually(lambda: "the credentials can be read again" in running.log)
    assert running.log.count("warning: the earlier credentials stay in use") == 1
    assert SECRET not in running.log


# produce and consume


@pytest.mark.parametrize(
    "way", ["tls", "mutual", "jks", "plain", "file", "env", "oauth", "strimzi"]
)
def test_records_pass_over_each_kind_of_security(client, tools, endpoint, name, way):
    keeper = client(
        *{
            "tls": ("TLS", TLS | store("truststore", "trust.p12", PASSWORD)),
            "mutual": ("MUTUAL", TRUSTING | store("keystore", "by-name.pem")),
            "plain": ("SASL_SSL", login(protocol="SASL_SSL")),
            "oauth": ("SASL_SSL", oauth(endpoint.url, protocol="SASL_SSL")),
            # librdkafka 2.0.2 sends no intermediates, so the root signed this certificate itself.
            "jks": ("MUTUAL", JKS_TRUST | LOCKED_JKS | store("keystore", "by-name.jks", PASSWORD)),
            "file": ("SASL_PLAINTEXT", FROM_FILE),
            "env": ("SASL_PLAINTEXT", FROM_ENV),
            "strimzi": ("SASL_SSL", strimzi(endpoint.url)),
        }[way]
    )
    keeper.write("secrets.properties", f"password={PASSWORD}\n")
    keeper.env["KAFKA_PASSWORD"] = PASSWORD
    tools.create(name)
    allow = ("--add", "--allow-principal", "User:CN=by-name", "--operation", "All")
    tools.tool("acls", *allow, "--topic", name)
    flags = (*keeper.connection, "--topic", name)
    eventually(lambda: keeper.run("produce", *flags, stdin="paid\n").status == 0)
    assert tools.consume(name) == ["paid"]
    read = keeper.run("consume", *flags, "--from-beginning", "--max-messages", "1")
    assert read.expect(0).stdout == "paid\n"


# Failures

TLS_12 = {"ssl.enabled.protocols": "TLSv1.2"}
CAUSES = [
    ("PLAINTEXT", TRUSTING, "does not seem to speak TLS"),
    ("TLS", {}, "expects TLS"),
    ("SASL_PLAINTEXT", {}, "requires SASL"),
    ("PLAINTEXT", login(), "does not use SASL"),
    ("UNREACHABLE", {}, "cannot reach broker 1 at its advertised listener"),
    ("MUTUAL", TRUSTING, "requires a client certificate"),
    ("MUTUAL", TRUSTING | TLS_12, "requires a client certificate"),
    ("MUTUAL", TRUSTING | store("keystore", "outsider.pem"), "did not accept our client"),
    ("MUTUAL", TRUSTING | store("keystore", "locked.pem"), "ssl.key.password is not set"),
    ("MUTUAL", TLS | store("keystore", "client.p12", WRONG_PASSWORD), "keystore.password is wrong"),
    ("TLS", TLS | store("truststore", "trust.p12", WRONG_PASSWORD), "truststore.password is wrong"),
    ("TLS", TLS | store("truststore", "trust.p12"), "truststore.password is not set"),
    (
        "TLS",
        TLS | store("truststore", "trust.jks", WRONG_PASSWORD),
        "trust.jks cannot be opened: ssl.truststore.password is wrong",
    ),
    (
        "MUTUAL",
        JKS_TRUST | store("keystore", "client.jks", WRONG_PASSWORD),
        "client.jks cannot be opened: ssl.keystore.password is wrong",
    ),
    (
        "MUTUAL",
        JKS_TRUST | LOCKED_JKS | {"ssl.key.password": WRONG_PASSWORD},
        "ssl.key.password is wrong",
    ),
    ("MUTUAL", JKS_TRUST | store("keystore", "trust.jks", PASSWORD), "holds no private key"),
]


@pytest.mark.parametrize(
    ("listener", "properties", "cause"), CAUSES, ids=[cause for *_, cause in CAUSES]
)
def test_a_failure_names_its_cause(client, listener, properties, cause):
    assert cause in failure(client(listener, properties))


@pytest.mark.parametrize("password", [PASSWORD, WRONG_PASSWORD], ids=["accepted", "rejected"])
def test_the_daemon_shows_no_secret(client, password):
    locked_key = store("keystore", "locked.pem") | {"ssl.key.password": KEY_PASSWORD}
    keeper = client("SASL_SSL", login(password=password, protocol="SASL_SSL") | locked_key)
    with daemon(keeper, "topics") as running:
        if password == PASSWORD:
            running.wait_in_sync()
        else:
            status = running.wait_for(lambda seen: seen["cluster"]["error"])
            assert "authentication failed" in status["cluster"]["error"]
        shown = [running.request(path)[1] for path in ("/", "/status", "/metrics", "/readyz")]
    assert SECRET not in "".join([*shown, running.log])


# ACLs


def grant(tools, user, prefix, *tasks):
    """Give `user` what the table in the docs lists for `tasks`, and nothing else."""
    resources = {
        "the cluster": ["--cluster"],
        "the topics": ["--topic", prefix, "--resource-pattern-type", "prefixed"],
        "every group": ["--group", "*"],
        "`_topickeeper`": ["--topic", "_topickeeper"],
    }
    page = (ROOT / "docs/connecting.md").read_text()
    for task in tasks:
        (needs,) = re.findall(rf"^\| {task} \| (.*?) \|", page, re.MULTILINE)
        for need in needs.split("; "):
            operations, resource = need.split(" on ")
            flags = [f"--operation={operation}" for operation in operations.split(", ")]
            tools.tool(
                "acls", "--add", f"--allow-principal=User:{user}", *flags, *resources[resource]
            )
    # The broker learns of changes in order, so it knows the ACLs once it shows this topic.
    tools.create(f"granted-{'-'.join(tasks).replace(' ', '-')}-{prefix}")


@pytest.mark.parametrize("command", ["produce", "consume"])
def test_a_record_client_does_not_wait_for_a_topic_that_it_may_not_describe(
    client, tools, name, command
):
    keeper = client("SASL_PLAINTEXT", login(user="stranger"))
    tools.create(name)
    run = keeper.run(command, *keeper.connection, "--topic", name, "--timeout", "1h", stdin="")
    assert "not authorised" in run.expect(1).stderr


def test_a_topic_that_we_may_not_describe_is_not_taken_for_missing(client, tools, name):
    keeper = client("SASL_PLAINTEXT", login(user="stranger"))
    tools.create(f"{name}-hidden")
    keeper.declare(topic(f"{name}-hidden", 2), topic(name))
    run = keeper.apply().expect(3)
    assert run.refused == {f"{name}-hidden": "unreadable", name: "unreadable"}
    assert run.actions == []
    assert tools.find(name) is None


def test_a_drain_does_not_pass_over_a_topic_that_we_may_not_describe(client, tools, name):
    grant(tools, "planner", name, "plan")
    tools.create(f"hidden-{name}")
    keeper = client("SASL_PLAINTEXT", login(user="planner"))
    run = keeper.plan("--drain", "1").expect(3)
    assert run.refused[f"hidden-{name}"] == "unreadable"


def test_the_documented_acls_suffice_to_plan_and_allow_no_change(client, tools, name):
    grant(tools, "planner", name, "plan")
    tools.create(name)
    keeper = client("SASL_PLAINTEXT", login(user="planner"))
    keeper.declare(topic(name, 2, 1, {"segment.ms": 5000}), topic(f"{name}-new"))
    plan = keeper.plan().expect(0)
    assert sorted(topic for _, topic in plan.action_types) == [name, name, f"{name}-new"]
    assert "not authorised" in failure(keeper)
    assert (tools.overrides(name), tools.find(f"{name}-new")) == ({}, None)


def test_the_documented_acls_suffice_to_apply(client, assert_applies, tools, name):
    grant(tools, "applier", name, "plan", "apply")
    keeper = client("SASL_PLAINTEXT", login(user="applier"))
    assert_applies(keeper)
    keeper.declare(topic(name, 3, 1, {"segment.ms": 5000}))
    keeper.apply().expect(0)
    tools.assert_partitions(name, 3)
    tools.assert_overrides(name, {"segment.ms": "5000"})
    keeper.assert_nothing_to_do()


def test_the_documented_acls_suffice_to_delete(client, tools, name):
    grant(tools, "deleter", name, "plan", "delete")
    tools.create(name)
    tools.create(f"{name}-read")
    keeper = client("SASL_PLAINTEXT", login(user="deleter"))
    keeper.declare(absent(name), absent(f"{name}-read"))
    with tools.consuming(f"{name}-read", "billing"):
        run = keeper.apply().expect(3)
    assert run.refused == {f"{name}-read": "delete-in-use"}
    assert "billing" in run.refusal_text
    tools.assert_absent(name)


def test_the_documented_acls_suffice_to_keep_records(client, tools, name):
    grant(tools, "owner", name, "plan", "apply", "read records", "write records")
    keeper = client("SASL_PLAINTEXT", login(user="owner"))
    keeper.apply("--owner", "team").expect(0)
    assert eventually(lambda: tools.consume("_topickeeper"))
    assert keeper.plan("--owner", "team", "--detailed-exitcode").expect(0).actions == []
