"""Several owners in one repository, on real Kafka and in the daemon."""

import html
import json
from contextlib import ExitStack

import pytest

from harness.daemon import daemon
from harness.monorepo import Monorepo, by_owner
from harness.topickeeper import absent, topic

HOUR = {"segment.ms": "3600000"}
DRIFT = {"segment.ms": "5000"}
QUICK = ("--interval", "300ms")


@pytest.fixture
def shop(name):
    return f"{name}-shop"


@pytest.fixture
def bank(name):
    return f"{name}-bank"


@pytest.fixture
def repo(keeper, shop, bank):
    """Each of two owners declares the topic OWNER.log."""
    monorepo = Monorepo(keeper, shop, bank)
    for owner in (shop, bank):
        monorepo.declare(owner, log_of(owner))
    monorepo.commit()
    return monorepo


def log_of(owner, partitions=1):
    return topic(f"{owner}.log", partitions, config=HOUR)


def hand_over(repo, giver, taker):
    """Move GIVER.log to the taker in one commit."""
    repo.owners[taker]["topics"].append(f"{giver}.log")
    repo.save_settings()
    repo.declare(giver)
    repo.declare(taker, log_of(taker), log_of(giver))
    return repo.commit()


def leads(status):
    return {owner for owner, is_leader in by_owner(status, "leader").items() if is_leader}


def test_a_take_over_is_refused_while_the_rest_goes_on(keeper, kafka, repo, shop, bank):
    created = keeper.apply().expect(0).actions
    assert {(a["topic"], a["owner"]) for a in created} == {(f"{o}.log", o) for o in (shop, bank)}
    kafka.create(f"{bank}.by-hand")

    repo.declare(shop, log_of(shop, 2), log_of(bank, 9), absent(f"{bank}.by-hand"))
    repo.declare(bank, log_of(bank, 3))
    run = keeper.apply("--prune").expect(3)
    assert run.refused == {f"{bank}.log": "boundary", f"{bank}.by-hand": "boundary"}
    assert {refusal["owner"] for refusal in run.json["refusals"]} == {shop}
    assert run.json["unmanaged"] == [{"topic": f"{bank}.by-hand", "owner": bank}]
    kafka.assert_partitions(f"{shop}.log", 2)
    kafka.assert_partitions(f"{bank}.log", 3)
    assert f"{bank}.by-hand" in kafka.topics()


def test_a_manifest_error_stops_only_its_owner(keeper, kafka, repo, shop, bank):
    repo.declare(bank, log_of(bank), topic(f"{bank}.old"))
    keeper.apply().expect(0)
    repo.break_manifest(shop)
    repo.declare(bank, log_of(bank, 2))
    assert "partitons" in keeper.apply("--prune").expect(1).output
    kafka.assert_partitions(f"{bank}.log", 2)
    kafka.assert_absent(f"{bank}.old")
    assert f"{shop}.log" in kafka.topics()
    assert keeper.plan("--owner", bank, "--detailed-exitcode").expect(0).actions == []


def test_a_topic_moves_between_owners_with_its_records(keeper, kafka, repo, shop, bank):
    moved = f"{shop}.log"
    keeper.apply().expect(0)
    identity = kafka.describe(moved).id
    kafka.produce(moved, ["kept"])
    hand_over(repo, shop, bank)
    pruning = ("--prune", "--allow", "delete-nonempty", "--allow", "mass-delete")

    assert keeper.plan("--owner", shop, *pruning).expect(0).actions == []
    [claim] = keeper.plan("--base", "HEAD~", *pruning).expect(0).actions
    assert (claim["topic"], claim["owner"], claim["origin"]) == (moved, bank, "branch")
    keeper.apply(*pruning).expect(0)
    keeper.assert_nothing_to_do()
    assert (kafka.describe(moved).id, kafka.consume(moved)) == (identity, ["kept"])

    repo.declare(bank, log_of(bank))
    delete, _release = keeper.plan(*pruning).expect(0).actions
    assert (delete["type"], delete["topic"], delete["owner"]) == ("delete-topic", moved, bank)


def test_the_daemon_moves_a_topic_between_owners(keeper, kafka, repo, shop, bank):
    moved = f"{shop}.log"
    keeper.settings(prune=True, deleteAfter="0s", allow=["delete-nonempty", "mass-delete"])
    with daemon(keeper, *repo.flags, "--all-owners", *QUICK) as running:
        running.wait_in_sync()
        identity = kafka.describe(moved).id
        kafka.produce(moved, ["kept"])
        status = running.wait_in_sync(hand_over(repo, shop, bank))
    assert by_owner(status, "declaredTopics") == {shop: 0, bank: 2}
    assert (kafka.describe(moved).id, kafka.consume(moved)) == (identity, ["kept"])


def test_the_records_of_a_plain_owner_carry_over(keeper, kafka, shop):
    keeper.declare(log_of(shop), topic(f"{shop}.old"))
    keeper.apply("--owner", shop).expect(0)
    (keeper.folder / "topics/topics.yaml").unlink()
    Monorepo(keeper, shop).declare(shop, log_of(shop))
    assert {each["topic"] for each in keeper.apply("--prune").expect(0).actions} == {f"{shop}.old"}
    kafka.assert_absent(f"{shop}.old")


def test_the_branch_that_adds_an_owner_is_planned_for_it(planted_keeper):
    repo = Monorepo(planted_keeper, "bank")
    base = repo.commit()
    repo.owners["shop"] = {"manifests": ["shop.yaml"], "topics": ["shop.*"]}
    repo.save_settings()
    repo.write("shop.yaml", {"topics": [topic("shop.log")]})
    run = planted_keeper.plan("--base", base, "--owner", "shop").expect(0)
    assert ("create-topic", "shop.log") in run.action_types
    assert run.json["warnings"] == []


def test_after_a_split_import_there_is_nothing_to_do(keeper, kafka, name, shop, bank):
    kafka.create(f"{shop}.log", 2, 2, HOUR)
    kafka.create(f"{bank}.log")
    kafka.create(f"{name}-stray")
    keeper.settings(
        owners={
            owner: {"manifests": [f"topics/{owner}"], "topics": [f"{owner}.*"]}
            for owner in (shop, bank)
        }
    )
    run = keeper.run("import", *keeper.connection, "--split-by-owner").expect(0)
    assert "no owner" in run.output
    for owner in (shop, bank):
        text = "".join(file.read_text() for file in (keeper.folder / "topics" / owner).iterdir())
        assert text.count(name) == text.count(f"{owner}.log") == 1
    keeper.assert_nothing_to_do()


@pytest.mark.zookeeper
@pytest.mark.parametrize("source", ["git", "folder"])
def test_the_daemon_must_be_told_for_whom_it_acts(keeper, kafka, repo, shop, bank, source):
    flags = repo.flags if source == "git" else ["topics"]
    with daemon(keeper, *flags) as running:
        status = running.wait_for(lambda seen: seen["revision"]["error"])
    assert "--all-owners" in status["revision"]["error"]
    with daemon(keeper, *flags, "--owner", bank) as running:
        assert by_owner(running.wait_in_sync(), "sync") == {bank: "in-sync"}
    kafka.assert_partitions(f"{bank}.log", 1)
    assert f"{shop}.log" not in kafka.topics()


@pytest.mark.parametrize("source", ["git", "folder"])
def test_each_owner_keeps_its_last_good_revision(keeper, kafka, repo, shop, bank, source):
    keeper.settings(prune=True, deleteAfter="0s")
    flags = repo.flags if source == "git" else ["topics"]
    with daemon(keeper, *flags, "--all-owners", *QUICK) as running:
        good = running.wait_in_sync()["revision"]["id"]
        repo.break_manifest(shop)
        repo.declare(bank, log_of(bank, 2))
        repo.commit()
        kafka.assert_partitions(f"{bank}.log", 2)
        kafka.alter_config(f"{shop}.log", DRIFT)
        running.wait_for(lambda seen: any(each["cause"] == "drift" for each in seen["changes"]))
        kafka.assert_overrides(f"{shop}.log", HOUR)

        status = running.wait_for(
            lambda seen: by_owner(seen, "sync") == {shop: "error", bank: "in-sync"}
        )
        assert by_owner(status, "appliedRevision") == {shop: good, bank: status["revision"]["id"]}
        assert status["appliedRevision"] == good
        assert "partitons" in by_owner(status, "error")[shop]
        healthy = 'topickeeper_owner_source_healthy{{owner="{}"}}'.format
        assert [running.metrics()[healthy(owner)] for owner in (shop, bank)] == [0, 1]

        repo.declare(shop, log_of(shop, 3))
        repo.commit()
        kafka.assert_partitions(f"{shop}.log", 3)
        running.wait_in_sync()


def test_two_daemons_never_act_for_one_owner(keeper, kafka, repo, shop, bank):
    with ExitStack() as daemons:
        first = daemons.enter_context(daemon(keeper, *repo.flags, "--owner", shop, *QUICK))
        first.wait_in_sync()
        second = daemons.enter_context(daemon(keeper, *repo.flags, "--all-owners", *QUICK))
        second.wait_in_sync()
        for owner in (shop, bank):
            repo.declare(owner, log_of(owner, 2))
        commit = repo.commit()
        for running, owner in ((first, shop), (second, bank)):
            status = running.wait_in_sync(commit)
            assert leads(status) == {change["owner"] for change in status["changes"]} == {owner}

        first.process.terminate()
        assert first.process.wait(30) == 0
        kafka.alter_config(f"{shop}.log", DRIFT)
        status = second.wait_for(lambda seen: any(c["owner"] == shop for c in seen["changes"]))
        assert leads(status) == {shop, bank}
    kafka.assert_overrides(f"{shop}.log", HOUR)


@pytest.mark.zookeeper
@pytest.mark.parametrize("source", ["git", "path", "folder"])
def test_a_teams_own_settings_file_changes_nothing(keeper, kafka, repo, shop, bank, source):
    repo.write(f"{shop}/topickeeper.yaml", {"owners": {shop: {"manifests": ["."], "admin": True}}})
    repo.declare(shop, log_of(shop), topic(f"{bank}.taken"))
    repo.commit()
    flags = {"git": repo.flags, "path": (*repo.flags, "--path", shop), "folder": ["topics"]}
    with daemon(keeper, *flags[source], "--owner", shop) as running:
        [refusal] = running.wait_for(lambda seen: seen["refusals"])["refusals"]
        kafka.assert_partitions(f"{shop}.log", 1)
    assert (refusal["topic"], refusal["rule"]) == (f"{bank}.taken", "boundary")
    assert f"{bank}.taken" not in kafka.topics()


def test_what_operators_see_is_by_owner(keeper, kafka, repo, shop, bank):
    kafka.create(f"{bank}.log", config=HOUR)
    kafka.create(f"{bank}.by-hand")
    commit = repo.commit("Open the shop", "--author", "Ada Lovelace <ada@example.invalid>")
    with daemon(keeper, *repo.flags, "--all-owners", "--log-format", "json") as running:
        status = running.wait_in_sync(commit)
        metrics, page = running.metrics(), running.request("/")[1]
    lines = map(json.loads, running.log.splitlines())
    [audit] = (line for line in lines if line.get("type") == "create-topic")
    assert (audit["owner"], audit["revision"]) == (shop, commit)
    assert "Ada Lovelace" in audit["author"]

    assert status["appliedRevision"] == commit
    assert by_owner(status, "unmanaged") == {shop: 0, bank: 1}
    assert [(each["type"], each["owner"]) for each in status["changes"]] == [("create-topic", shop)]
    for owner, changes in ((shop, 1), (bank, 0)):
        assert metrics[f'topickeeper_owner_in_sync{{owner="{owner}"}}'] == 1
        done = f'topickeeper_owner_changes_total{{owner="{owner}",result="done"}}'
        assert metrics[done] == changes
    assert page.count(f"{shop}.log") == 1
    assert bank in page
    assert f"{bank}.log" not in page


def test_a_pause_has_a_reason_and_is_listed(keeper, repo, shop):
    glob, reason = f"{shop}.*", "incident <b>12</b>"
    keeper.run("pause", glob, "--for", "1h", "--reason", reason, *keeper.connection).expect(0)
    listing = ("pause", "--list", *keeper.connection)
    try:
        [line] = (each for each in keeper.run(*listing).stdout.splitlines() if glob in each)
        assert reason in line
        with daemon(keeper, *repo.flags, "--all-owners", "--dry-run") as running:
            status = running.wait_for(lambda seen: seen["drift"])
            page = running.request("/")[1]
        assert reason not in page
        assert reason in html.unescape(page)
        assert reason in [pause["reason"] for pause in status["pauses"]]
    finally:
        keeper.run("resume", glob, *keeper.connection).expect(0)
    assert glob not in keeper.run(*listing).expect(0).stdout
