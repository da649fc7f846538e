"""The GitHub Action, the pre-commit hook and the example repository."""

import json
import re
import shlex
import shutil
import subprocess
import textwrap

import pytest

from harness import ROOT
from harness.forge import Forge
from harness.topickeeper import BINARY, Run, topic

EXAMPLE = ROOT / "example-repository"
ACTION = (ROOT / "action.yml").read_text()
*_, RUN_TOPICKEEPER = (
    textwrap.dedent(script) for script in re.findall(r"run: \|\n((?: {8}.*\n|\n)+)", ACTION)
)


def run_in(keeper, *command, **variables):
    """Run a command in the keeper's folder, with the binary under test on PATH."""
    path = f"{BINARY.parent}:{keeper.env['PATH']}"
    done = subprocess.run(
        command,
        cwd=keeper.folder,
        env=keeper.env | {"PATH": path} | variables,
        capture_output=True,
        text=True,
    )
    return Run(done.returncode, done.stdout, done.stderr)


def run_step(keeper, script, **variables):
    return run_in(keeper, "/bin/bash", "-e", "-o", "pipefail", "-c", script, **variables)


def run_action(keeper, **inputs):
    """Hand over the inputs as a runner does, by the action's own defaults and `env`."""
    defaults = dict(re.findall(r'^  ([\w-]+):\n.*\n    default: "?(.*?)"?$', ACTION, re.MULTILINE))
    values = defaults | {"token": keeper.env.get("GITHUB_TOKEN", "")} | inputs
    passed = re.findall(r"([A-Z_]+): \$\{\{ inputs\.([\w-]+) \}\}", ACTION)
    variables = {variable: values[name] for variable, name in passed}
    keeper.write(".output", "")
    return run_step(keeper, RUN_TOPICKEEPER, GITHUB_OUTPUT=".output", **variables)


def action_output(keeper):
    return (keeper.folder / ".output").read_text().strip()


@pytest.fixture
def example(offline):
    shutil.copytree(EXAMPLE, offline.folder, dirs_exist_ok=True)
    return offline


@pytest.mark.extended
def test_actionlint_accepts_the_workflows_and_their_use_of_the_action(example):
    # actionlint checks an action, and the inputs given to it, only if it is a local one.
    (example.folder / "action").mkdir()
    example.write("action/action.yml", ACTION)
    for workflow in (example.folder / ".github/workflows").iterdir():
        workflow.write_text(workflow.read_text().replace("your-org/topickeeper@main", "./action"))
    run_in(example, "git", "init").expect(0)
    run_in(example, "actionlint").expect(0)

    example.write("action/action.yml", ACTION.replace("  base:", "  renamed:"))
    assert 'input "base" is not defined' in run_in(example, "actionlint").expect(1).output


@pytest.mark.extended
def test_actionlint_accepts_the_release_workflow(offline):
    run_in(offline, "actionlint", ROOT / ".github/workflows/release.yml").expect(0)


def test_the_plan_job_restores_only_its_own_clusters_snapshots():
    text = {path.stem: path.read_text() for path in (EXAMPLE / ".github/workflows").iterdir()}
    [prefix] = re.findall(r"restore-keys: (.*)", text["plan"])
    for workflow in ("apply", "snapshot"):
        [key] = re.findall(r"key: (.*)", text[workflow])
        saved = {name: key.replace("${{ matrix.cluster }}", name) for name in ("prod", "prod-eu")}
        wanted = prefix.replace("${{ matrix.cluster }}", "prod")
        assert [name for name in saved if saved[name].startswith(wanted)] == ["prod"]


def test_the_action_does_not_let_the_shell_parse_its_inputs(offline):
    run_action(offline, command="validate", paths="$(touch ran); touch ran").expect(1)
    run_action(offline, command="touch ran").expect(1)
    assert not (offline.folder / "ran").exists()


@pytest.mark.zookeeper
def test_the_action_takes_a_snapshot_comments_and_applies(planted_keeper, planted):
    keeper = planted_keeper
    keeper.settings(manifests=["topics/"], clusters={"prod": {"zookeeper": planted.address}})
    keeper.declare(topic("orders", config={"retention.ms": "2d"}))
    planted.put_topic("orders", config={"retention.ms": "86400000"})
    run_action(keeper, command="snapshot", cluster="prod", snapshot=".snapshot.json").expect(0)
    with Forge("github") as forge:
        keeper.env |= forge.job_variables(keeper.folder)
        run_action(keeper, cluster="prod", snapshot=".snapshot.json").expect(0)
    [body] = forge.own_bodies
    assert "1 to change" in body
    assert "snapshot taken" in body
    assert action_output(keeper) == "changed=true"

    run_action(keeper, command="apply", cluster="prod", args="--no-wait\n").expect(0)
    assert planted.config_of("orders") == {"retention.ms": "172800000"}
    run_action(keeper, cluster="prod", comment="false").expect(0)
    assert action_output(keeper) == "changed=false"


@pytest.mark.zookeeper
def test_the_action_applies_a_password_from_the_secrets_folder(planted_keeper, planted):
    keeper = planted_keeper
    keeper.settings(manifests=["users.yaml"], zookeeper=planted.address)
    user = {"name": "billing", "mechanism": "SCRAM-SHA-512", "passwordSecret": "billing"}
    keeper.write("users.yaml", json.dumps({"scramUsers": [user]}))
    (keeper.folder / "my secrets").mkdir()
    keeper.write("my secrets/billing", "hunter2")
    run_action(keeper, command="apply", args="--no-wait", **{"secrets-dir": "my secrets"}).expect(0)
    assert "SCRAM-SHA-512" in planted.read("/config/users/billing")["config"]


def test_the_action_acts_only_for_the_owners_that_it_is_given(example):
    example.write("teams/fraud/broken.yaml", "topics: [")
    run_action(example, command="validate").expect(1)
    run_action(example, command="validate", owner="shop\npayments\n").expect(0)
    run_action(example, command="validate", owner="shop\nfraud").expect(1)


@pytest.mark.zookeeper
def test_a_refusal_fails_the_action_and_is_annotated(planted_keeper, planted):
    planted.put_topic("orders", [[1], [2]])
    planted_keeper.declare(topic("orders", partitions=1))
    args = "\n".join(planted_keeper.connection)
    run = run_action(planted_keeper, paths="topics", comment="false", args=args).expect(3)
    assert "::error file=topics/topics.yaml,line=2," in run.stdout


@pytest.mark.parametrize(
    "hooks", [ROOT / ".pre-commit-hooks.yaml", EXAMPLE / ".pre-commit-config.yaml"]
)
def test_the_hook_passes_the_example_and_stops_a_name_declared_twice(example, hooks):
    [entry] = re.findall(r"entry: (.*)", hooks.read_text())
    run_in(example, *shlex.split(entry)).expect(0)
    example.write("teams/shop/more.yaml", json.dumps({"topics": [topic("shop.orders")]}))
    assert "shop.orders" in run_in(example, *shlex.split(entry)).expect(1).output


@pytest.mark.parametrize(
    ("cluster_name", "partitions"), [("dev", [1, 1, 1, 1, 3]), ("prod", [3, 6, 6, 12])]
)
def test_the_example_is_valid_for_each_cluster(example, cluster_name, partitions):
    found = example.run("validate", "--cluster", cluster_name, "--output", "json").expect(0).json
    assert found["diagnostics"] == []
    assert sorted(each["partitions"] for each in found["topics"]) == partitions


def test_a_team_of_the_example_cannot_grant_itself_another_teams_topic(example):
    grant = {"principal": "User:fraud-scorer", "role": "producer", "topic": "payments.settled"}
    example.write("teams/fraud/more.yaml", json.dumps({"acls": [grant]}))
    refusals = example.run("validate", "--output", "json").expect(3).json["refusals"]
    assert {each["rule"] for each in refusals} == {"boundary"}


def test_each_team_of_the_example_reviews_its_folder_and_not_the_settings():
    lines = (EXAMPLE / "CODEOWNERS").read_text().splitlines()
    reviewers = dict(line.split() for line in lines if line and not line.startswith("#"))
    for team in (EXAMPLE / "teams").iterdir():
        assert reviewers.pop(f"/teams/{team.name}/") == f"@example-org/{team.name}"
    assert {"*", "topickeeper.yaml"} <= reviewers.keys()
    assert set(reviewers.values()) == {"@example-org/platform"}
