"""Digest authentication and znode ACLs."""

import pytest
from kazoo.security import make_acl, make_digest_acl

from harness.daemon import daemon
from harness.ensemble import DIGEST_MODULE, jaas
from harness.topickeeper import ALLOW_DELETE, absent, topic
from harness.waiting import eventually

USER, PASSWORD = "kafka", "test-only-password"
OWNER_ONLY = [make_digest_acl(USER, PASSWORD, all=True)]
KAFKA_ACL = [*OWNER_ONLY, make_acl("world", "anyone", read=True)]


@pytest.fixture
def secured(planted):
    """The tree as brokers leave it with zookeeper.set.acl=true."""
    planted.put_topic("old")
    planted.put_topic("doomed")
    planted.client.add_auth("digest", f"{USER}:{PASSWORD}")
    for path in planted.walk():
        planted.client.set_acls(path, KAFKA_ACL)
    return planted


@pytest.mark.parametrize("source", ["environment", "file"])
def test_new_nodes_get_their_parents_acl(secured, planted_keeper, source):
    flags = []
    if source == "file":
        planted_keeper.write("credentials", f"{USER}:{PASSWORD}\n")
        flags = ["--zookeeper-auth-file", "credentials"]
    else:
        planted_keeper.env["TOPICKEEPER_ZOOKEEPER_AUTH"] = f"{USER}:{PASSWORD}"
    before = set(secured.walk())
    planted_keeper.declare(topic("new"), topic("old", 1, 1, {"segment.ms": "1h"}), absent("doomed"))

    assert PASSWORD not in planted_keeper.apply("--no-wait", *ALLOW_DELETE, *flags).expect(0).output
    created = set(secured.walk()) - before
    assert len(created) == 4  # Two for the topic, a notification and a delete marker.
    for path in created:
        assert secured.client.get_acls(path)[0] == KAFKA_ACL, path


def test_the_folder_of_users_is_not_made_readable_to_all(secured, planted_keeper):
    """Old brokers create it only on first use."""
    secured.client.delete("/config/users", recursive=True)
    planted_keeper.env["TOPICKEEPER_ZOOKEEPER_AUTH"] = f"{USER}:{PASSWORD}"
    quotas = "quotas: [{user: alice, config: {producer_byte_rate: 1024}}]"
    planted_keeper.write("topics/quotas.yaml", quotas)
    planted_keeper.apply("--no-wait").expect(0)
    for path in ("/config/users", "/config/users/alice"):
        assert secured.client.get_acls(path)[0] == OWNER_ONLY


@pytest.mark.parametrize("credentials", [None, f"{USER}:not-the-password"])
def test_a_denied_write_fails_without_showing_the_password(secured, planted_keeper, credentials):
    if credentials:
        planted_keeper.env["TOPICKEEPER_ZOOKEEPER_AUTH"] = credentials
    planted_keeper.declare(topic("new"))
    run = planted_keeper.apply("--no-wait").expect(1)
    assert "auth" in run.output.lower()
    assert "not-the-password" not in run.output
    assert not secured.exists("/brokers/topics/new")


@pytest.mark.parametrize("path", ["/brokers/topics/old", "/config/topics/old"])
def test_a_node_we_may_not_read_is_not_taken_as_absent(secured, planted_keeper, path):
    secured.client.set_acls(path, OWNER_ONLY)
    planted_keeper.declare(topic("old"))
    run = planted_keeper.plan().expect(3)
    assert run.refused == {"old": "unreadable"}
    assert run.actions == []


def test_a_topic_list_we_may_not_read_is_not_an_empty_cluster(secured, planted_keeper):
    secured.client.set_acls("/brokers/topics", OWNER_ONLY)
    planted_keeper.declare(topic("old"))
    assert "/brokers/topics" in planted_keeper.plan(output="text").expect(1).stderr


def test_the_daemon_follows_a_rotated_digest(secured, planted_keeper):
    planted_keeper.write("credentials", f"{USER}:{PASSWORD}")
    planted_keeper.declare(topic("old"))
    with daemon(planted_keeper, "topics", "--zookeeper-auth-file", "credentials") as running:
        running.wait_in_sync()
        planted_keeper.write("credentials", "half written")
        eventually(lambda: running.log, lambda log: "credentials must hold user:password" in log)
        secured.client.add_auth("digest", f"{USER}:rotated")
        for path in secured.walk():
            secured.client.set_acls(path, [make_digest_acl(USER, "rotated", all=True)])
        planted_keeper.write("credentials", f"{USER}:rotated")
        planted_keeper.declare(topic("old"), topic("new"))
        eventually(lambda: secured.exists("/brokers/topics/new"))


def test_a_server_without_sasl_is_not_used_anonymously(planted_keeper):
    planted_keeper.write("jaas", jaas("Client", DIGEST_MODULE, username=USER, password=PASSWORD))
    planted_keeper.declare(topic("new"))
    run = planted_keeper.plan("--zookeeper-jaas-file", "jaas", output="text").expect(1)
    assert "did not go on with the DIGEST-MD5 login" in run.stderr
