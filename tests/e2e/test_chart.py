"""The Helm chart, judged by helm and a real API server."""

import json
import re
import time
from contextlib import ExitStack
from functools import partial

import pytest

from harness.daemon import Repository, daemon, replace_secret
from harness.kubernetes import CHART, Kubernetes, helm
from harness.pod import Pod
from harness.security import PASSWORD
from harness.stuck import blocked_on_a_password
from harness.topickeeper import topic
from harness.waiting import assert_becomes, eventually

pytestmark = [pytest.mark.extended, pytest.mark.zookeeper]

LEASE_SECONDS = 15

PLAIN = {"source": {"existingConfigMap": "topics"}, "kafka": {"bootstrapServer": "kafka:9092"}}
GIT = {"url": "https://git.example.com/t.git", "branch": "1.0", "existingSecret": "git"}
WITH_SECRETS = {
    "source": {"git": GIT | {"path": "topics", "username": "bot"}},
    "kafka": {"bootstrapServer": "a:9093,b:9093", "existingSecret": "kafka"},
    "webhook": {"existingSecret": "webhook"},
    "settings": {"protect": ["billing.*"]},
    "owner": "payments",
    "prune": True,
    "allow": ["min-isr"],
    "extraEnv": [{"name": "TZ", "value": "UTC"}],
    "nodeSelector": {"pool": "tools"},
}
OVER_ZOOKEEPER = {
    "source": {"git": GIT | {"url": "git@git.example.com:t.git", "auth": "ssh"}},
    "kafka": {"zookeeper": "zk:2181/kafka", "existingSecret": "kafka"},
}
FOR_TEAMS = {
    "source": {"git": GIT},
    "kafka": {"bootstrapServer": "kafka:9092"},
    "allOwners": True,
    "prune": True,
    "passwords": {"existingSecret": "passwords"},
    "commitStatus": {
        "enabled": True,
        "existingSecret": "forge",
        "apiUrl": "https://git.example.com/api",
        "repository": "example-org/topics",
    },
    "notifications": {"existingSecret": "chat"},
}
each_setup = pytest.mark.parametrize(
    "values",
    [PLAIN, WITH_SECRETS, OVER_ZOOKEEPER, FOR_TEAMS],
    ids=["plain", "secrets", "ssh", "teams"],
)


@pytest.fixture(scope="module")
def kubernetes(tmp_path_factory):
    with Kubernetes(tmp_path_factory.mktemp("kubernetes")) as running:
        yield running


@pytest.fixture
def namespace(kubernetes, name):
    kubernetes.create_restricted_namespace(name)
    return name


def admit(kubernetes, namespace, template):
    """The profile is enforced on pods only, so a Deployment that installs proves nothing."""
    pod = template | {"metadata": template["metadata"] | {"name": "trial"}}
    return kubernetes.request("POST", f"/api/v1/namespaces/{namespace}/pods?dryRun=All", pod)


@each_setup
def test_the_chart_passes_lint(tmp_path, values):
    assert "0 chart(s) failed" in helm(tmp_path, "lint", "--strict", values=values).expect(0).stdout


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        ({"replicas": 3}, "replicas"),
        ({"logFormat": "xml"}, "logFormat"),
        ({"source": {}}, "exactly one of source"),
        ({"source": {"git": GIT, "existingConfigMap": "topics"}}, "exactly one of source"),
        ({"kafka": {}}, "exactly one of kafka"),
        ({"prune": True}, "needs an owner"),
        ({"owner": "shop", "allOwners": True}, "at most one of owner"),
        ({"owners": ["shop"], "allOwners": True}, "at most one of owner"),
        ({"commitStatus": {"enabled": True}}, "needs source.git.url"),
        (OVER_ZOOKEEPER | {"commitStatus": {"enabled": True}}, "needs a token"),
    ],
)
def test_wrong_values_are_rejected(tmp_path, mistake, complaint):
    assert complaint in helm(tmp_path, "template", values=PLAIN | mistake).expect(1).stderr


def test_an_upgrade_may_reuse_values_that_lack_the_newer_ones(tmp_path):
    missing = dict.fromkeys(["owners", "allOwners", "passwords", "commitStatus", "notifications"])
    whole = helm(tmp_path, "template", values=WITH_SECRETS).expect(0).stdout
    assert helm(tmp_path, "template", values=WITH_SECRETS | missing).expect(0).stdout == whole


def test_only_the_named_zookeeper_credentials_become_flags(tmp_path):
    keys = {"zookeeperAuthKey": "", "zookeeperTlsConfigKey": "tls", "zookeeperJaasKey": "jaas"}
    values = PLAIN | {"kafka": OVER_ZOOKEEPER["kafka"] | keys}
    rendered = helm(tmp_path, "template", values=values).expect(0).stdout
    flags = re.findall(r"--zookeeper-([a-z-]+)-file=/etc/topickeeper/kafka/(\w*)", rendered)
    assert flags == [("tls-config", "tls"), ("jaas", "jaas")]


def test_each_of_the_owners_becomes_a_flag(tmp_path):
    values = PLAIN | {"owners": ["shop", "fraud"], "prune": True}
    rendered = helm(tmp_path, "template", values=values).expect(0).stdout
    assert re.findall(r"--owner=(\w+)", rendered) == ["shop", "fraud"]


@pytest.mark.parametrize(
    ("provider", "token", "api", "repository"),
    [
        ("github", "GITHUB_TOKEN", "GITHUB_API_URL", "GITHUB_REPOSITORY"),
        ("gitlab", "GITLAB_TOKEN", "CI_API_V4_URL", "CI_PROJECT_PATH"),
    ],
)
def test_commit_statuses_get_their_variables(
    kubernetes, namespace, provider, token, api, repository
):
    values = FOR_TEAMS | {"commitStatus": FOR_TEAMS["commitStatus"] | {"provider": provider}}
    container = kubernetes.install(namespace, values)["spec"]["containers"][0]
    assert {"--commit-status", "--all-owners"} <= set(container["args"])
    variables = {entry["name"]: entry for entry in container["env"]}
    assert variables[token]["valueFrom"] == {"secretKeyRef": {"name": "forge", "key": "token"}}
    assert variables[api]["value"] == "https://git.example.com/api"
    assert variables[repository]["value"] == "example-org/topics"


def test_monitoring_is_optional_and_carries_every_alert(tmp_path):
    assert "monitoring.coreos.com" not in helm(tmp_path, "template", values=PLAIN).expect(0).stdout

    on = {"enabled": True, "labels": {"release": "prometheus"}}
    values = PLAIN | {"serviceMonitor": on, "prometheusRule": on, "dashboard": on}
    rendered = helm(tmp_path, "template", values=values).expect(0).stdout
    assert "kind: ServiceMonitor" in rendered
    assert rendered.count("\n    release: prometheus\n") == 3
    assert rendered.count("- alert:") == (CHART / "files/alerts.yaml").read_text().count("- alert:")
    dashboard = rendered.partition("topickeeper.json: ")[2].splitlines()[0]
    assert json.loads(dashboard) == (CHART / "files/dashboard.json").read_text()


@each_setup
def test_the_restricted_profile_admits_the_pod(kubernetes, namespace, values):
    template = kubernetes.install(namespace, values)
    status, answer = admit(kubernetes, namespace, template)
    assert status == 201, answer
    assert template["spec"]["enableServiceLinks"] is False


def test_the_pod_and_the_service_take_both_ip_families(kubernetes, namespace):
    [container] = kubernetes.install(namespace, PLAIN)["spec"]["containers"]
    assert "--listen=[::]:8080" in container["args"]
    service = kubernetes.get(f"/api/v1/namespaces/{namespace}/services/topickeeper")
    assert service["spec"]["ipFamilyPolicy"] == "PreferDualStack"


def test_the_restricted_profile_refuses_a_privileged_pod(kubernetes, namespace):
    privileged = {"privileged": True, "allowPrivilegeEscalation": True}
    template = kubernetes.install(namespace, PLAIN | {"securityContext": privileged})
    status, answer = admit(kubernetes, namespace, template)
    assert status == 403
    assert "violates PodSecurity" in answer


@pytest.mark.parametrize(
    ("values", "count"), [(WITH_SECRETS, 4), (OVER_ZOOKEEPER, 3), (FOR_TEAMS, 3)]
)
def test_every_file_that_the_daemon_is_told_of_is_mounted(kubernetes, namespace, values, count):
    container = kubernetes.install(namespace, values)["spec"]["containers"][0]
    told = " ".join(container["args"] + [entry.get("value", "") for entry in container["env"]])
    folders = re.findall(r"/etc/topickeeper/\w+", told)
    assert len(folders) == count
    assert set(folders) <= {mount["mountPath"] for mount in container["volumeMounts"]}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (PLAIN, {"create leases *", "get leases topickeeper", "update leases topickeeper"}),
        (OVER_ZOOKEEPER, set()),
    ],
)
def test_the_service_account_has_only_the_rights_it_needs(kubernetes, namespace, values, expected):
    def rights(account):
        path = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews"
        review = {"spec": {"namespace": namespace}}
        _, answer = kubernetes.request("POST", path, review, kubernetes.token(namespace, account))
        return {
            f"{verb} {resource} {name}"
            for rule in json.loads(answer)["status"]["resourceRules"]
            for verb in rule["verbs"]
            for resource in rule["resources"]
            for name in rule.get("resourceNames", ["*"])
        }

    account = kubernetes.install(namespace, values)["spec"]["serviceAccountName"]
    accounts = f"/api/v1/namespaces/{namespace}/serviceaccounts"
    kubernetes.create(accounts, {"metadata": {"name": "anyone"}})
    assert_becomes(lambda: rights(account) - rights("anyone"), expected)


def test_replicas_fail_over_by_lease(kubernetes, namespace, cluster, kafka, name, tmp_path):
    declared = {"segment.ms": "3600000"}
    manifest = json.dumps({"topics": [topic(name, config=declared)]})
    kubernetes.create(
        f"/api/v1/namespaces/{namespace}/configmaps",
        {"metadata": {"name": "topics"}, "data": {"topics.yaml": manifest}},
    )
    values = {
        "kafka": {"bootstrapServer": cluster.bootstrap},
        "interval": "1s",
        "settings": {"protect": ["billing.*"]},
    }
    template = kubernetes.install(namespace, PLAIN | values)

    def assert_drift_is_corrected():
        kafka.alter_config(name, {"segment.ms": "7200000"})
        kafka.assert_overrides(name, declared)

    def seconds_until_leader(pod):
        start = time.monotonic()
        eventually(pod.leads)
        return time.monotonic() - start

    with ExitStack() as running:

        def start(folder):
            pod = running.enter_context(Pod(kubernetes, namespace, template, tmp_path / folder))
            for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
                eventually(partial(pod.passes, probe))
            return pod

        first = start("first")
        eventually(first.leads)
        second = start("second")
        eventually(lambda: kafka.find(name))
        kafka.assert_overrides(name, declared)
        assert (first.leads(), second.leads()) == (True, False)

        first.process.terminate()
        assert first.process.wait(30) == 0
        assert seconds_until_leader(second) < LEASE_SECONDS / 2
        third = start("third")
        assert_drift_is_corrected()
        assert (second.leads(), third.leads()) == (True, False)

        second.process.kill()
        assert LEASE_SECONDS / 2 < seconds_until_leader(third) < LEASE_SECONDS * 2
        assert_drift_is_corrected()
        lease = f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases/topickeeper"
        assert kubernetes.get(lease)["spec"]["leaseTransitions"] == 2


@pytest.fixture
def lease_replica(kubernetes, namespace, keeper):
    """Starts a daemon with the chart's service account, whose files are in the folder account/."""
    account = kubernetes.install(namespace, PLAIN)["spec"]["serviceAccountName"]
    (keeper.folder / "account").mkdir()
    keeper.write("account/token", kubernetes.token(namespace, account))
    keeper.write("account/ca.crt", kubernetes.certificate.read_text())
    lease = ("--lease", f"{namespace}/topickeeper", "--service-account-dir", "account")
    env = {
        "KUBERNETES_SERVICE_HOST": "127.0.0.1",
        "KUBERNETES_SERVICE_PORT": str(kubernetes.port),
        "TOPICKEEPER_WEBHOOK_SECRET": "secret",
    }
    return lambda *flags: daemon(keeper, *lease, *flags, env=env)


def test_a_rotated_token_is_used(lease_replica, keeper, name):
    keeper.declare(topic(name))
    file = keeper.folder / "account/token"
    valid = file.read_text()
    file.write_text("expired")
    with lease_replica("topics") as running:
        running.wait_for(lambda seen: "does not accept" in str(seen["election"]["error"]))
        replace_secret(file, valid)
        running.wait_for(lambda seen: seen["leader"])


def test_a_webhook_to_the_standby_reaches_the_leases_holder(lease_replica, keeper, name):
    repo = Repository(keeper)
    keeper.declare(topic(name))
    repo.commit()
    flags = (*repo.flags, "--interval", "1h")
    with lease_replica(*flags) as leader:
        leader.wait_in_sync()
        with lease_replica(*flags) as standby:
            assert not standby.wait_in_sync()["leader"]
            for partitions in (2, 3):
                keeper.declare(topic(name, partitions))
                commit = repo.commit()
                assert standby.request("/webhook", b"{}", {"X-Gitlab-Token": "secret"})[0] == 202
                assert leader.wait_in_sync(commit)["leader"]


def test_a_stuck_leader_gives_up_the_lease(lease_replica, keeper, name):
    keeper.declare(topic(name))
    for folder in ("good", "hung"):
        (keeper.folder / folder).mkdir()
    keeper.write("good/password", PASSWORD)
    flags = ("topics", "--timeout", "5s", "--secrets-dir")
    with lease_replica(*flags, "hung") as first:
        first.wait_in_sync()
        with (
            lease_replica(*flags, "good") as second,
            blocked_on_a_password(
                keeper.folder / "topics/users.yaml", keeper.folder / "hung", name
            ),
        ):
            assert second.wait_for(lambda seen: seen["changes"])["leader"]
            assert first.request("/healthz")[0] == 503
        first.wait_for(lambda seen: seen["leader"])
