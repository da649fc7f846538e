"""Comments and commit statuses on a GitHub or GitLab whose certificate is from a private CA."""

import pytest

from harness.daemon import Repository, daemon
from harness.forge import Forge
from harness.private_ca import PrivateCa
from harness.topickeeper import topic
from harness.waiting import eventually

each_way = pytest.mark.parametrize(
    ("kind", "variable"),
    [
        ("github", "SSL_CERT_FILE"),
        ("github", "SSL_CERT_DIR"),
        ("gitlab", "SSL_CERT_FILE"),
        ("gitlab", "CI_SERVER_TLS_CA_FILE"),
    ],
)


@pytest.fixture(scope="module")
def ca(tmp_path_factory):
    return PrivateCa(tmp_path_factory.mktemp("ca"))


@pytest.fixture
def forge(kind, ca):
    with Forge(kind, ca.server_certificate) as server:
        yield server


@each_way
def test_a_comment(planted_keeper, forge, ca, variable):
    planted_keeper.env |= forge.job_variables(planted_keeper.folder)
    planted_keeper.declare(topic("orders"))
    assert "certificate" in planted_keeper.plan("--comment", output="text").expect(1).stderr
    planted_keeper.env |= ca.named_by(variable)
    planted_keeper.plan("--comment", output="text").expect(0)
    [body] = forge.own_bodies
    assert "orders will be created" in body


@each_way
def test_a_commit_status(planted_keeper, planted, forge, ca, variable):
    planted.put_topic("orders")
    planted_keeper.declare(topic("orders"))
    repo = Repository(planted_keeper)
    commit = repo.commit()
    flags = (*repo.flags, "--commit-status")
    with daemon(planted_keeper, *flags, env=forge.daemon_variables()) as running:
        eventually(lambda: "cannot be sent: SSL certificate" in running.log)
    assert forge.statuses == []
    with daemon(planted_keeper, *flags, env=forge.daemon_variables() | ca.named_by(variable)):
        eventually(lambda: forge.status_of(commit), lambda seen: seen and seen.state == "success")
