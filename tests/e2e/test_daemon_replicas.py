"""A daemon that is cut off or stuck, and a webhook that reaches one that does not act."""

import socket
from contextlib import suppress

import pytest

from harness.daemon import Repository, daemon
from harness.link import Link
from harness.monorepo import Monorepo, by_owner
from harness.security import PASSWORD
from harness.serving import serving
from harness.stuck import blocked_on_a_password
from harness.topickeeper import topic
from harness.waiting import eventually

NO_POLLS = ("--interval", "1h")
WEBHOOK = {"TOPICKEEPER_WEBHOOK_SECRET": "secret"}


def call_webhook(running):
    assert running.request("/webhook", b"{}", {"X-Gitlab-Token": "secret"})[0] == 202


def test_the_status_follows_the_session_while_the_loop_waits(offline, planted):
    planted.put_topic("orders")
    offline.declare(topic("orders"))
    server, _, chroot = planted.address.partition("/")
    with serving(Link(int(server.rpartition(":")[2]))) as link:
        flags = ("--zookeeper", f"{link.address}/{chroot}", "--interval", "200ms")
        # No read gives up during the test, so only the session can tell.
        with daemon(offline, *flags, "--timeout", "1h", "topics") as running:
            running.wait_for(lambda seen: seen["leader"] and seen["sync"] == "in-sync")
            link.is_cut = True
            status = running.wait_for(lambda seen: seen["cluster"]["error"] and not seen["leader"])
            assert (status["sync"], status["health"]["healthy"]) == ("error", None)
            assert status["election"]["error"]
            metrics = running.metrics()
            assert metrics["topickeeper_leader"] == metrics["topickeeper_cluster_healthy"] == 0
            assert running.request("/healthz")[0] == 200
            link.is_cut = False
            running.wait_for(lambda seen: seen["leader"] and seen["sync"] == "in-sync")


def watchdog_pings(systemd):
    """How many have arrived since the last call."""
    messages = []
    with suppress(BlockingIOError):
        while True:
            messages.append(systemd.recv(256, socket.MSG_DONTWAIT))
    return messages.count(b"WATCHDOG=1")


@pytest.mark.zookeeper
def test_a_stuck_leader_fails_liveness_and_hands_over(keeper, name):
    keeper.declare(topic(name))
    for folder in ("good", "hung"):
        (keeper.folder / folder).mkdir()
    keeper.write("good/password", PASSWORD)
    flags = ("topics", "--timeout", "5s", "--secrets-dir")
    unit = {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "400000"}
    with (
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
        daemon(keeper, *flags, "hung", env=unit) as first,
    ):
        systemd.bind(f"\0{name}")
        first.wait_for(lambda seen: seen["leader"])
        with daemon(keeper, *flags, "good") as second:
            second.wait_in_sync()
            with blocked_on_a_password(
                keeper.folder / "topics/users.yaml", keeper.folder / "hung", name
            ):
                eventually(lambda: first.request("/healthz")[0] == 503)
                assert watchdog_pings(systemd)
                assert not first.status()["leader"]
                assert second.wait_for(lambda seen: seen["changes"])["leader"]
                watchdog_pings(systemd)
                keeper.declare(topic(name, 2))
                second.wait_for(lambda seen: len(seen["changes"]) > 1)
                assert watchdog_pings(systemd) == 0
                assert first.log.count("the daemon is stuck") == 1
            eventually(lambda: first.request("/healthz")[0] == 200 and watchdog_pings(systemd))
        first.wait_for(lambda seen: seen["leader"])


@pytest.mark.zookeeper
def test_a_webhook_to_the_standby_reaches_the_leader(keeper, kafka, name):
    repo = Repository(keeper)
    keeper.declare(topic(name))
    repo.commit()
    with daemon(keeper, *repo.flags, *NO_POLLS) as leader:
        leader.wait_in_sync()
        with daemon(keeper, *repo.flags, *NO_POLLS, env=WEBHOOK) as standby:
            assert not standby.wait_in_sync()["leader"]
            for partitions in (2, 3):
                keeper.declare(topic(name, partitions))
                commit = repo.commit()
                call_webhook(standby)
                leader.wait_in_sync(commit)
    kafka.assert_partitions(name, 3)


def leases(status):
    return [owner for owner, leads in by_owner(status, "leader").items() if leads]


def test_a_webhook_reaches_the_daemon_that_has_the_owners_lease(keeper, kafka, name):
    repo = Monorepo(keeper, name, f"{name}-other")
    repo.commit()
    with daemon(keeper, *repo.flags, *NO_POLLS, "--owner", name) as holder:
        holder.wait_for(leases)
        with daemon(keeper, *repo.flags, *NO_POLLS, "--all-owners", env=WEBHOOK) as other:
            assert leases(other.wait_for(leases)) == [f"{name}-other"]
            for partitions in (1, 2):
                repo.declare(name, topic(f"{name}.log", partitions))
                commit = repo.commit()
                call_webhook(other)
                holder.wait_in_sync(commit)
    kafka.assert_partitions(f"{name}.log", 2)
