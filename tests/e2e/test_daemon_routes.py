"""What operators see of the daemon: routes, metrics, alerts, logs and the status page."""

import hashlib
import hmac
import json
import os
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from html.parser import HTMLParser
from pathlib import Path

import pytest

from harness import ROOT
from harness.daemon import Daemon, Repository, daemon, replace_secret
from harness.kafka import Kafka
from harness.topickeeper import Topickeeper, topic
from harness.waiting import eventually

pytestmark = pytest.mark.zookeeper

ALERTS = ROOT / "charts/topickeeper/files/alerts.yaml"
DASHBOARD = ROOT / "charts/topickeeper/files/dashboard.json"
SECRET = "It's 100%25 a secret"
WITH_SECRET = {"TOPICKEEPER_WEBHOOK_SECRET": SECRET}


@pytest.fixture
def running(keeper: Topickeeper, name: str) -> Iterator[Daemon]:
    """A daemon that has created one topic."""
    keeper.declare(topic(name))
    with daemon(keeper, "topics", env=WITH_SECRET) as started:
        started.wait_in_sync()
        yield started


def connect(to: Daemon) -> socket.socket:
    return socket.create_connection(("127.0.0.1", to.port), timeout=20)


def status_of_raw(to: Daemon, request: str) -> int:
    with connect(to) as client:
        client.sendall(request.encode())
        return int(client.recv(4096).split()[1])


def signed(body: bytes, secret: str = SECRET) -> dict[str, str]:
    digest = hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return {"X-Hub-Signature-256": f"sha256={digest}"}


def metrics(of: Daemon) -> dict[str, float]:
    lines = [line for line in of.request("/metrics")[1].splitlines() if not line.startswith("#")]
    return {series: float(value) for series, value in (line.rsplit(" ", 1) for line in lines)}


def promtool(*args: str | Path, stdin: str = "") -> None:
    done = subprocess.run(["promtool", *args], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_routes(running: Daemon) -> None:
    for path in ("/", "/healthz", "/readyz", "/metrics", "/status"):
        assert running.request(path)[0] == 200
        assert running.request(path, b"x")[0] == 405
    assert running.request("/nothing")[0] == 404
    assert running.request("/webhook")[0] == 405


def test_an_outage_fails_readiness_but_not_liveness(offline: Topickeeper, closed_port: int) -> None:
    offline.declare(topic("orders"))
    unreachable = ("--zookeeper", f"127.0.0.1:{closed_port}", "--timeout", "1s")
    with daemon(offline, *unreachable, "topics") as cut_off:
        cut_off.wait_for(lambda seen: seen["cluster"]["error"])
        assert cut_off.request("/healthz")[0] == 200
        assert cut_off.request("/readyz")[0] == 503
        assert metrics(cut_off)["topickeeper_cluster_healthy"] == 0


def test_a_taken_port_is_an_error(running: Daemon, keeper: Topickeeper) -> None:
    address = f"127.0.0.1:{running.port}"
    second = keeper.run("run", *keeper.connection, "--listen", address, "topics").expect(1)
    assert f"cannot listen on {address}" in second.stderr


def test_large_requests_are_refused(running: Daemon) -> None:
    assert status_of_raw(running, "GET / HTTP/1.1\r\n" + "Some: header\r\n" * 2000 + "\r\n") == 400
    post = "POST /webhook HTTP/1.1\r\nX-Hub-Signature-256: sha256=0\r\n"
    assert status_of_raw(running, post + "Content-Length: 30000000\r\n\r\n") == 413
    assert status_of_raw(running, post + "Transfer-Encoding: chunked\r\n\r\n") == 411
    assert running.request("/healthz", headers={"Range": "bytes=0-" + ",0-" * 2500}) == (
        200,
        "ok\n",
    )


def test_slow_clients_do_not_starve_probes(running: Daemon) -> None:
    with ExitStack() as clients:
        for _ in range(200):
            clients.enter_context(connect(running)).sendall(b"GET / HTTP/1.1\r\n")
        began = time.monotonic()
        assert running.request("/healthz")[0] == 200
        assert time.monotonic() - began < 3


def test_a_trickling_client_is_cut_off(running: Daemon) -> None:
    sent = 0
    with connect(running) as client, suppress(ConnectionError):
        while sent < 60:
            sent += client.send(b"G")
            time.sleep(0.25)
    assert sent < 60


def test_the_webhook_needs_the_secret(running: Daemon) -> None:
    body = b"payload=" + b"x" * 1_000_000
    for headers in (signed(body), {"X-Gitlab-Token": SECRET}):
        assert running.request("/webhook", body, headers)[0] == 202
    wrong = [{}, signed(b"other"), signed(body, "other"), {"X-Gitlab-Token": SECRET[:-1]}]
    for headers in wrong:
        assert running.request("/webhook", body, headers)[0] == 401
    seen = metrics(running)
    assert seen['topickeeper_webhooks_total{result="accepted"}'] == 2
    assert seen['topickeeper_webhooks_total{result="rejected"}'] == len(wrong)
    assert SECRET not in running.log


def test_the_webhooks_secret_can_be_rotated(keeper: Topickeeper, name: str) -> None:
    keeper.declare(topic(name))
    file = keeper.folder / "secret"
    file.write_text("old\n")
    with daemon(keeper, "topics", "--webhook-secret-file", "secret") as started:

        def answers() -> list[int]:
            secrets = ("old", "new", "")
            return [started.request("/webhook", b"{}", signed(b"{}", s))[0] for s in secrets]

        assert answers() == [202, 401, 401]
        replace_secret(file, "")
        assert answers() == [503, 503, 503]
        replace_secret(file, "new\n")
        assert answers() == [401, 202, 401]


def test_it_listens_on_ipv6(offline: Topickeeper, closed_port: int) -> None:
    offline.declare(topic("orders"))
    flags = ("--zookeeper", f"127.0.0.1:{closed_port}", "--timeout", "1s", "topics")
    with Daemon(offline, "run", *flags, host="[::1]") as started:
        assert started.request("/healthz") == (200, "ok\n")
        assert f"listening on [::1]:{started.port}" in started.log


def test_the_webhook_is_off_without_a_secret(keeper: Topickeeper, name: str) -> None:
    keeper.declare(topic(name))
    with daemon(keeper, "topics") as started:
        assert started.request("/webhook", b"{}", signed(b"{}", ""))[0] == 404


def test_metrics_are_well_formed_and_bounded(running: Daemon, name: str) -> None:
    text = running.request("/metrics")[1]
    promtool("check", "metrics", stdin=text)
    assert name not in text
    seen = metrics(running)
    assert seen['topickeeper_actions_total{result="done",type="create-topic"}'] == 1
    assert seen['topickeeper_actions_total{result="failed",type="delete-topic"}'] == 0
    assert sum(series.startswith("topickeeper_revision_info") for series in seen) == 1


@pytest.mark.parametrize("file", [ALERTS, DASHBOARD], ids=lambda file: file.name)
def test_every_metric_named_exists(keeper: Topickeeper, name: str, file: Path) -> None:
    keeper.declare(topic(name))
    keeper.settings(owners={name: {"manifests": ["topics/"], "admin": True}})
    with daemon(keeper, "--all-owners") as running:
        running.wait_in_sync()
        running.wait_for(lambda seen: seen["health"]["healthy"] is not None)
        exported = {series.partition("{")[0] for series in metrics(running)}
    named = set(re.findall(r"topickeeper_\w+", file.read_text()))
    assert named
    assert named <= exported


def test_alert_rules() -> None:
    promtool("check", "rules", ALERTS)
    promtool("test", "rules", ROOT / "tests/e2e/alerts_test.yaml")


def test_json_logs_audit_each_change(keeper: Topickeeper, kafka: Kafka, name: str) -> None:
    keeper.declare(topic(name, config={"segment.ms": 7200000}))
    repository = Repository(keeper)
    revision = repository.commit('Say "hello" \\ \x1b[31m')
    with daemon(keeper, *repository.flags, "--log-format", "json") as started:
        started.wait_in_sync(revision)
        kafka.alter_config(name, {"segment.ms": "3600000"})
        started.wait_for(lambda seen: len(seen["changes"]) == 2)
    lines = [json.loads(line) for line in started.log.splitlines()]
    created, corrected = (line for line in lines if line["event"] == "change")
    assert (created["type"], created["cause"]) == ("create-topic", "git")
    assert (corrected["topic"], corrected["revision"]) == (name, revision)
    assert (corrected["cause"], corrected["result"]) == ("drift", "done")
    assert corrected["values"] == [{"key": "segment.ms", "from": "3600000", "to": "7200000"}]


def test_foreign_text_cannot_forge_a_log_line(keeper: Topickeeper, name: str) -> None:
    keeper.declare(topic(name))
    keeper.write("topics/a\nforged.yaml", "unknown: 1\n")
    with daemon(keeper, "topics") as started:
        eventually(lambda: "forged" in started.log)
    assert all(re.match(r"\d{4}-\d\d-\d\dT", line) for line in started.log.splitlines())


def test_systemd_is_notified(keeper: Topickeeper, name: str) -> None:
    keeper.declare(topic(name))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{name}")
        systemd.settimeout(30)
        unit = {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "60000000"}
        with daemon(keeper, "topics", env=unit):
            assert systemd.recv(256) == b"READY=1"
            eventually(lambda: systemd.recv(256) == b"WATCHDOG=1")
        eventually(lambda: systemd.recv(256) == b"STOPPING=1")


class Page(HTMLParser):
    """The document as Chromium built it."""

    def __init__(self, url: str, profile: Path) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.text = ""
        shown = chromium(profile, "--dump-dom", "--enable-logging=stderr", url)
        self.console = shown.stderr
        self.feed(shown.stdout)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.tags.add(tag)

    def handle_data(self, data: str) -> None:
        self.text += data


def chromium(profile: Path, *args: str) -> "subprocess.CompletedProcess[str]":
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH"
    flags = [
        "--headless",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
        "--no-first-run",
        f"--user-data-dir={profile}",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ]
    command = [program, *flags, *args]
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=120)


def test_the_page_in_a_browser(
    keeper: Topickeeper, kafka: Kafka, name: str, tmp_path: Path
) -> None:
    orders, audit = f"orders.{name}", f"audit.{name}"
    retention = {"retention.ms": "7d"}
    keeper.declare(topic(orders, 6, 3, retention), topic(audit, 4, 2))
    repository = Repository(keeper)
    first = repository.commit("Add the shop's topics")
    with daemon(keeper, *repository.flags, "--interval", "1s") as started:
        started.wait_in_sync(first)
        kafka.alter_config(orders, {"retention.ms": "3600000"})
        started.wait_for(lambda seen: any(c["cause"] == "drift" for c in seen["changes"]))

        keeper.declare(topic(orders, 12, 3, retention), topic(audit, 2, 2))
        markup = '</small><script>document.body.remove()</script><img src=x> &amp; "more"'
        repository.commit(markup)
        started.wait_for(lambda seen: seen["refusals"] and len(seen["changes"]) == 4)
        page = Page(started.url, tmp_path / "profile")
        for expected in (markup, audit, "partition-shrink", "retention.ms: 3600000 -> 604800000"):
            assert expected in page.text
        assert not page.tags & {"script", "img", "link"}
        assert "Content Security Policy" not in page.console

        if screenshot := os.environ.get("TOPICKEEPER_SCREENSHOT"):
            last = repository.commit("Make room for the winter sale")
            started.wait_for(lambda seen: seen["revision"]["id"] == last and seen["refusals"])
            picture = (f"--screenshot={screenshot}", "--window-size=1140,900", "--hide-scrollbars")
            chromium(tmp_path / "second-profile", *picture, started.url)
