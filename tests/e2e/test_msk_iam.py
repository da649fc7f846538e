"""Amazon MSK IAM against a real broker, with a loopback mock in place of each AWS service."""

import pytest

from harness.aws import IDENTITY_TOKEN, REGION, Aws, IamCluster
from harness.cluster import properties_text
from harness.daemon import daemon
from harness.security import OAUTH_MODULE, SECRET
from harness.serving import serving
from harness.topickeeper import Topickeeper, topic
from harness.waiting import eventually

PACKAGE = "software.amazon.msk.auth.iam"
ROLE = "arn:aws:iam::123456789012:role/"
TOKEN_START = "aHR0cHM6Ly9rYWZrYS"  # "https://kafka." in base64

each_mechanism = pytest.mark.parametrize("mechanism", ["AWS_MSK_IAM", "OAUTHBEARER"])


class IamKeeper(Topickeeper):
    """Fails the test if any run shows a secret key or a token."""

    def log_in_with(self, mechanism="AWS_MSK_IAM", options=""):
        """Write the properties that AWS documents, but without TLS."""
        module, handler = f"{PACKAGE}.IAMLoginModule", f"{PACKAGE}.IAMClientCallbackHandler"
        properties = {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": mechanism}
        if mechanism == "OAUTHBEARER":
            module, handler = OAUTH_MODULE, f"{PACKAGE}.IAMOAuthBearerLoginCallbackHandler"
            properties["sasl.login.callback.handler.class"] = handler
        properties["sasl.client.callback.handler.class"] = handler
        properties["sasl.jaas.config"] = f"{module} required {options};"
        self.write("client.properties", properties_text(properties))

    def run(self, *args, **options):
        run = super().run(*args, **options)
        assert [secret for secret in (SECRET, TOKEN_START) if secret in run.output] == []
        return run

    def failure(self):
        return self.plan("--timeout", "2s", output="text").expect(1).stderr


@pytest.fixture(scope="module")
def aws():
    with serving(Aws()) as server:
        yield server


@pytest.fixture(scope="module")
def broker(tmp_path_factory, aws):
    with IamCluster(tmp_path_factory.mktemp("iam"), aws) as running:
        yield running


@pytest.fixture
def client(aws, broker, tmp_path, name):
    """Has no credentials yet. Its STS is the mock, and its instance metadata is off."""
    aws.reset()
    keeper = IamKeeper(tmp_path, broker.flags)
    keeper.env |= {"AWS_REGION": REGION, "AWS_ENDPOINT_URL_STS": aws.url}
    keeper.log_in_with()
    keeper.declare(topic(name))
    keeper.write("token", IDENTITY_TOKEN + "\n")
    (tmp_path / ".aws").mkdir()
    return keeper


@pytest.fixture
def identity(aws, client):
    """Plans, and returns whom the broker let in."""

    def plan():
        aws.logins.clear()
        client.plan().expect(0)
        (only,) = {keys.identity for _, keys in aws.logins}
        return only

    return plan


def web_identity(file="token"):
    return {"AWS_WEB_IDENTITY_TOKEN_FILE": file, "AWS_ROLE_ARN": f"{ROLE}pod"}


def container(aws):
    return {
        "AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{aws.url}/container",
        "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE": "token",
    }


# Logging in


@each_mechanism
@pytest.mark.parametrize("temporary", [False, True], ids=["long-term", "temporary"])
def test_apply_produce_and_consume(aws, client, tools, name, mechanism, temporary):
    client.log_in_with(mechanism)
    client.env |= aws.issue("user", temporary=temporary).variables
    assert client.apply().expect(0).action_types == [("create-topic", name)]
    assert {used for used, _ in aws.logins} == {mechanism}

    flags = (*client.connection, "--topic", name)
    client.run("produce", *flags, stdin="one\n").expect(0)
    assert tools.consume(name) == ["one"]
    read = client.run("consume", *flags, "--from-beginning", "--max-messages=1")
    assert read.expect(0).stdout == "one\n"


@each_mechanism
@pytest.mark.parametrize(
    "wrong",
    [{"AWS_SECRET_ACCESS_KEY": f"wrong-{SECRET}"}, {"AWS_REGION": "us-east-1"}],
    ids=["secret-key", "region"],
)
def test_a_wrong_signature_is_refused(aws, client, name, mechanism, wrong):
    client.log_in_with(mechanism)
    client.env |= aws.issue("user", temporary=True).variables | wrong
    assert "kafka-cluster:Connect" in client.failure()
    for command in ("produce", "consume"):
        run = client.run(command, *client.connection, "--topic", name, stdin="one\n")
        assert "authentication" in run.expect(1).stderr.lower()
    assert aws.logins == []


def test_what_is_missing_is_named(client, name):
    assert client.failure().startswith("error: no AWS credentials were found")
    for command in ("produce", "consume"):
        run = client.run(command, *client.connection, "--topic", name, stdin="one\n")
        assert "no AWS credentials were found" in run.expect(1).stderr
    del client.env["AWS_REGION"]
    assert "set AWS_REGION" in client.failure()


# Where credentials come from


def test_each_source_wins_over_the_later_ones(aws, client, identity):
    # The metadata service may be switched on only together with the mock's address.
    client.env |= {
        "AWS_EC2_METADATA_SERVICE_ENDPOINT": aws.url,
        "AWS_EC2_METADATA_DISABLED": "false",
    }
    assert identity() == "instance"
    client.env |= container(aws)
    assert identity() == "container"
    client.write(".aws/credentials", f"[default]\n{aws.issue('profile').profile}")
    assert identity() == "profile"
    client.env |= web_identity()
    assert identity() == "web>pod"
    client.env |= aws.issue("environment").variables
    assert identity() == "environment"
    client.log_in_with(options='awsProfileName="default"')
    assert identity() == "profile"


def test_instance_metadata_can_be_switched_off(aws, client):
    client.env["AWS_EC2_METADATA_SERVICE_ENDPOINT"] = aws.url
    assert "no AWS credentials were found" in client.failure()


def test_a_named_profile_gives_the_keys_and_the_region(aws, client, identity):
    keys = f"[default]\n{aws.issue('other').profile}\n# CI\n[ci]\n{aws.issue('ci').profile}"
    client.write("keys", keys.replace("\n", "\r\n"))
    client.write("config", f"[default]\nregion = us-east-1\n[profile ci]\nregion={REGION} # ours\n")
    del client.env["AWS_REGION"]
    client.env |= {"AWS_SHARED_CREDENTIALS_FILE": "keys", "AWS_CONFIG_FILE": "config"}
    client.env["AWS_PROFILE"] = "ci"
    assert identity() == "ci"
    client.env |= {"AWS_PROFILE": "typo", "AWS_REGION": REGION}
    assert "the AWS profile typo has no credentials" in client.failure()


def test_a_profile_with_only_a_region_leaves_the_keys_to_later_sources(aws, client, identity):
    client.write(".aws/config", f"[profile ci]\nregion = {REGION}\n")
    client.env |= container(aws) | {"AWS_PROFILE": "ci"}
    assert identity() == "container"


def test_profiles_assume_roles(aws, client, identity):
    client.write(".aws/credentials", f"[base]\n{aws.issue('user').profile}")
    client.write(
        ".aws/config",
        f"[profile hop]\nrole_arn = {ROLE}hop\nsource_profile = base\n"
        f"[default]\nrole_arn = {ROLE}admin\nsource_profile = hop\nexternal_id = a:b/c\n"
        f"[profile pod]\nrole_arn = {ROLE}pod\nweb_identity_token_file = token\n",
    )
    assert identity() == "user>hop>admin"
    assert [call.get("ExternalId") for call in aws.sts_calls] == [None, "a:b/c"]
    client.env["AWS_PROFILE"] = "pod"
    assert identity() == "web>pod"


@pytest.mark.parametrize("setting", ["credential_process", "sso_session", "credential_source"])
def test_an_unsupported_profile_does_not_fall_back_to_another_identity(aws, client, setting):
    client.write(".aws/config", f"[default]\n{setting} = {SECRET}\n")
    client.env |= container(aws)
    assert f"the AWS profile default has {setting}" in client.failure()


@each_mechanism
def test_jaas_options_assume_a_role(aws, client, identity, mechanism):
    aws.sts_region = "us-west-2"
    options = f'awsRoleArn="{ROLE}admin" awsRoleSessionName="ci@x" awsStsRegion="us-west-2"'
    client.log_in_with(mechanism, f"{options} awsDebugCreds=true")
    client.env |= web_identity()
    assert identity() == "web>pod>admin"
    assert [call["RoleSessionName"] for call in aws.sts_calls] == ["topickeeper", "ci@x"]


def test_a_source_that_fails_is_named(aws, client, closed_port):
    client.write("token", f"wrong-{SECRET}")
    client.env |= container(aws)
    assert "the container's credentials endpoint answered HTTP 403" in client.failure()
    client.env |= web_identity()
    assert "AWS STS answered HTTP 403 (AccessDenied: *** is not valid)" in client.failure()
    client.env["AWS_ENDPOINT_URL_STS"] = f"http://127.0.0.1:{closed_port}"
    assert "cannot reach AWS STS" in client.failure()
    client.env |= web_identity("no-such-file")
    assert "no-such-file" in client.failure()


@each_mechanism
def test_a_daemon_outlives_its_credentials(aws, client, tools, name, mechanism):
    aws.lifetime_seconds = 4
    client.log_in_with(mechanism)
    client.env |= container(aws)
    with daemon(client, "--interval", "1s", "topics") as running:
        running.wait_in_sync()
        first = aws.logins[0][1]
        eventually(lambda: aws.logins[-1][1].expires_at, lambda end: end >= first.expires_at + 4)
        client.declare(topic(name, 2))
        tools.assert_partitions(name, 2)
        running.wait_in_sync()
        assert SECRET not in running.log
