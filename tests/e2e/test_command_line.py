"""Everything that needs no cluster."""

import re
import time

import pytest

from harness import ROOT
from harness.ports import dead_port
from harness.topickeeper import topic


def test_version_and_help(offline):
    assert re.search(r"\d+\.\d+\.\d+", offline.run("--version").expect(0).stdout)
    shown = offline.run("--help").expect(0).stdout
    assert all(command in shown for command in ("validate", "plan", "apply", "import"))


@pytest.mark.parametrize(
    "args",
    [
        [],
        ["frobnicate"],
        ["validate", "--frobnicate", "topics"],
        ["validate", "--output", "xml", "topics"],
        ["validate", "no-such-folder"],
    ],
    ids=" ".join,
)
def test_a_usage_error_exits_1(offline, args):
    offline.declare(topic("orders"))
    assert offline.run(*args).expect(1).output


@pytest.mark.parametrize(("flag", "value"), [("--allow", "everything"), ("--timeout", "soon")])
def test_a_bad_flag_value_is_named(offline, closed_port, flag, value):
    offline.declare(topic("orders"))
    run = offline.plan("--zookeeper", f"127.0.0.1:{closed_port}", flag, value, output="text")
    assert value in run.expect(1).stderr


def test_no_cluster_is_contacted_by_default(offline):
    offline.declare(topic("orders"))
    assert "--zookeeper" in offline.plan(output="text").expect(1).stderr


def test_the_examples_are_valid_and_free_of_warnings(offline):
    run = offline.run("validate", "--output", "json", str(ROOT / "examples")).expect(0)
    assert run.json["diagnostics"] == []
    assert "orders" in [entry["name"] for entry in run.json["topics"]]


def test_validate_shows_what_kafka_will_get(offline):
    offline.declare(topic("orders", 12, None, {"retention.ms": "7d"}))
    shown = offline.validate().expect(0).json
    [entry] = shown["topics"]
    assert shown["version"] == 1
    assert (entry["partitions"], entry["replicationFactor"]) == (12, None)
    assert entry["config"] == {"retention.ms": "604800000"}
    assert (entry["file"], entry["line"]) == ("topics/topics.yaml", 2)


def test_all_errors_are_reported_together_with_place_and_hint(offline):
    offline.write("topics/a.yaml", "topics:\n  - name: orders\n    partitinos: 3\n")
    offline.declare(topic("bad name"), file="b.yaml")
    shown = offline.run("validate", "topics").expect(1).output
    for expected in ("a.yaml:3:5", "partitinos: 3", "partitions", "b.yaml:2:"):
        assert expected in shown

    first, second = offline.validate().expect(1).json["diagnostics"]
    assert (first["severity"], first["line"], first["column"]) == ("error", 3, 5)
    assert second["file"] == "topics/b.yaml"


def test_a_fraction_is_an_error_and_never_truncated(offline):
    offline.declare(topic("orders", config={"retention.ms": 1000.5}))
    [diagnostic] = offline.validate().expect(1).json["diagnostics"]
    assert "retention.ms" in diagnostic["message"]


def test_manifests_come_from_standard_input(offline):
    run = offline.run("validate", "--output", "json", "-", stdin="topics: [{name: piped}]")
    assert [entry["name"] for entry in run.expect(0).json["topics"]] == ["piped"]


def test_manifests_come_from_the_settings_when_no_path_is_given(offline):
    offline.settings(manifests=["topics/"])
    offline.declare(topic("orders"))
    offline.write("topics/.hidden.yaml", "not: [a manifest")
    run = offline.run("validate", "--output", "json").expect(0)
    assert [entry["name"] for entry in run.json["topics"]] == ["orders"]


def test_apply_without_a_terminal_or_yes_fails_at_once(offline, closed_port):
    offline.declare(topic("orders"))
    run = offline.run("apply", "--zookeeper", f"127.0.0.1:{closed_port}", "topics", stdin="yes\n")
    assert "--yes" in run.expect(1).stderr


@pytest.mark.parametrize("accepts", [False, True], ids=["refusing", "silent"])
def test_an_unreachable_server_fails_in_time_with_its_address(offline, accepts):
    offline.declare(topic("orders"))
    with dead_port(accepts=accepts) as port:
        started = time.monotonic()
        run = offline.plan("--zookeeper", f"127.0.0.1:{port}", "--timeout", "1s", output="text")
    assert time.monotonic() - started < 5
    assert f"127.0.0.1:{port}" in run.expect(1).stderr
    assert run.stdout == ""


def test_flags_win_over_the_environment_which_wins_over_settings(offline, closed_port):
    server = f"127.0.0.1:{closed_port}"
    offline.declare(topic("orders"))
    offline.settings(clusters={"prod": {"zookeeper": f"{server}/from-settings"}})

    def complaint(*flags):
        run = offline.plan("--cluster", "prod", "--timeout", "200ms", *flags, output="text")
        return run.expect(1).stderr

    assert "/from-settings" in complaint()
    offline.env["TOPICKEEPER_ZOOKEEPER"] = f"{server}/from-environment"
    assert "/from-environment" in complaint()
    assert "/from-flag" in complaint("--zookeeper", f"{server}/from-flag")
