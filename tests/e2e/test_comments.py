"""`plan --comment` against a server that follows GitHub's and GitLab's APIs."""

import time

import pytest

from harness.forge import CONTRIBUTOR, TOKEN, TOKEN_HOLDER, Forge, Reply
from harness.monorepo import Monorepo
from harness.topickeeper import topic

pytestmark = pytest.mark.zookeeper

on_github = pytest.mark.parametrize("forge", ["github"], indirect=True)
on_gitlab = pytest.mark.parametrize("forge", ["gitlab"], indirect=True)

STRIMZI = {
    "kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1\n"
    "kind: Kustomization\n"
    "resources: [parcels.yaml]\n",
    "parcels.yaml": "apiVersion: kafka.strimzi.io/v1beta2\n"
    "kind: KafkaTopic\n"
    "metadata: {name: parcels, labels: {strimzi.io/cluster: depot}}\n"
    "spec: {partitions: 2, replicas: 1, config: {retention.ms: 5400000}}\n",
}
TOPICCTL = {
    "cluster.yaml": "meta: {name: depot, environment: prod, region: north}\n"
    "spec: {bootstrapAddrs: ['kafka.invalid:9092']}\n",
    "parcels.yaml": "meta: {name: parcels, cluster: depot, environment: prod, region: north}\n"
    "spec:\n"
    "  partitions: 2\n"
    "  replicationFactor: 1\n"
    "  retentionMinutes: 90\n"
    "  placement: {strategy: any}\n",
}


@pytest.fixture(params=["github", "gitlab"])
def forge(request):
    with Forge(request.param) as server:
        yield server


@pytest.fixture
def job(planted_keeper, forge):
    planted_keeper.env |= forge.job_variables(planted_keeper.folder)
    planted_keeper.declare(topic("orders"))
    return planted_keeper


@pytest.fixture
def teams(job):
    (job.folder / "topics/topics.yaml").unlink()
    repo = Monorepo(job, "bank", "shop")
    repo.commit()
    for owner in repo.owners:
        repo.declare(owner, topic(f"{owner}.log"))
    return repo


def comment(job, *flags, status=0):
    run = job.plan("--comment", *flags, output="text").expect(status)
    assert TOKEN not in run.output
    return run


@pytest.mark.parametrize("files", [STRIMZI, TOPICCTL], ids=["strimzi", "topicctl"])
def test_another_tools_repository_gets_one_comment_that_stays_current(job, forge, planted, files):
    (job.folder / "topics/topics.yaml").unlink()
    for name, text in files.items():
        job.write(f"topics/{name}", text)
    comment(job)
    [first] = forge.own_bodies
    assert "1 to add" in first
    assert "parcels will be created" in first

    planted.put_topic("parcels", [[1], [2]], {"retention.ms": "5400000"})
    comment(job)
    [second] = forge.own_bodies
    assert "No changes" in second


def test_the_same_plan_is_not_written_again(job, forge):
    comment(job)
    assert "up to date" in comment(job).output
    assert forge.writes == ["POST"]


def test_each_cluster_has_its_own_comment(job, forge):
    job.settings(clusters={"prod": {}, "prod-eu": {}})
    for cluster in ("prod-eu", "prod", "prod-eu", "prod"):
        comment(job, "--cluster", cluster)
    markers = [body.splitlines()[0] for body in forge.own_bodies]
    assert markers == ["<!-- topickeeper:prod-eu -->", "<!-- topickeeper:prod -->"]


def test_one_comment_is_grouped_by_owner(job, forge, teams):
    comment(job)
    teams.break_manifest("bank")
    comment(job, status=1)
    [body] = forge.own_bodies
    assert "Owner `bank`: No plan: 1 error" in body
    assert "Owner `shop`: Plan: 1 to add" in body
    assert "shop.log will be created" in body.partition("Changes: <code>shop</code>")[2]


def test_runs_for_different_owners_keep_their_own_comments(job, forge, teams):
    for flags in 2 * [("--owner", "shop"), ("--owner", "bank"), ()]:
        comment(job, *flags)
    shown = [("shop.log" in body, "bank.log" in body) for body in forge.own_bodies]
    assert shown == [(True, False), (False, True), (True, True)]
    assert forge.writes == 3 * ["POST"]


def test_settings_with_different_owners_keep_their_own_comments(job, forge):
    for owner in 2 * ["shop-eu", "shop"]:
        job.settings(owner=owner)
        job.declare(topic(f"{owner}.log"))
        comment(job)
    assert ["shop.log" in body for body in forge.own_bodies] == [False, True]
    assert forge.writes == 2 * ["POST"]


@on_github
def test_a_settings_error_replaces_the_plan_of_its_owner(job, forge, teams):
    comment(job, "--owner", "shop")
    teams.owners["shop"]["topicz"] = []
    teams.save_settings()
    comment(job, "--owner", "shop", status=1)
    [body] = forge.own_bodies
    assert "topicz" in body


@pytest.mark.parametrize("flags", [(), ("--owner", "shop")], ids=["all", "one"])
def test_a_comment_without_an_owners_marker_is_updated(job, forge, teams, flags):
    forge.add(forge.identity, "<!-- topickeeper: -->\n### No changes.")
    comment(job, *flags)
    [body] = forge.own_bodies
    assert "shop.log will be created" in body


@on_github
def test_settings_allows_and_access_are_not_folded(job, forge, planted, teams):
    for kind in ("Topic", "Group"):
        planted.put(f"/kafka-acl/{kind}")
    planted.put("/kafka-acl-changes")
    planted.put_topic("bank.log", config={"retention.ms": "-1"})
    teams.declare("bank", topic("bank.log", config={"retention.ms": "-1"}))
    base = teams.commit()
    teams.owners["shop"]["budget"] = {"topics": 50}
    teams.save_settings()
    consent = {"rule": "data-loss", "key": "retention.ms", "from": "infinite"}
    teams.declare("bank", topic("bank.log", config={"retention.ms": "1h"}, allow=[consent]))
    grant = {"principal": "User:billing", "role": "consumer", "topic": "shop.log"}
    teams.write("shop/access.yaml", {"acls": [grant | {"group": "billing"}]})
    comment(job, "--base", base, "--allow", "lockout")
    [body] = forge.own_bodies
    settings, allowed, *others = body.partition("<details>")[0].split("\n#### ")[1:]
    [access] = (section for section in others if section.startswith("Access: `shop`"))
    assert "`owners.shop.budget.topics` changes from unset to `50`" in settings
    assert allowed.startswith("Allowed: `bank`")
    assert "**data-loss** is lifted" in allowed
    assert "billing may now read `shop.log`" in access


def test_the_comment_is_found_on_a_later_page_among_copies_of_it(job, forge):
    comment(job)
    ours = forge.comments[0]
    original = ours.body
    for _ in range(300):
        forge.add(CONTRIBUTOR, original)
    forge.comments.insert(150, forge.comments.pop(0))
    job.declare(topic("refunds"))
    comment(job)
    assert forge.own_bodies == [ours.body]
    assert [each for each in forge.comments if "refunds" in each.body] == [ours]


@on_github
def test_a_personal_token_finds_its_own_comment(job, forge):
    forge.identity = TOKEN_HOLDER
    job.env["GH_TOKEN"] = job.env.pop("GITHUB_TOKEN")
    comment(job)
    job.declare(topic("refunds"))
    comment(job)
    assert forge.writes == ["POST", "PATCH"]


@on_github
def test_the_token_does_not_follow_a_link_to_another_server(job, forge, closed_port):
    forge.links_to = f"http://127.0.0.1:{closed_port}"
    for _ in range(101):
        forge.add(CONTRIBUTOR, "Looks good.")
    assert "another server" in comment(job, status=1).output
    assert forge.writes == []


@on_github
def test_a_large_plan_fits(job, forge):
    job.declare(*(topic(f"orders-{number}") for number in range(1500)))
    comment(job)
    [body] = forge.own_bodies
    assert "1500 to add" in body
    assert "left out to fit" in body


def test_a_manifest_error_replaces_the_plan(job, forge):
    comment(job)
    job.declare(topic("orders", partitons=3))
    comment(job, status=1)
    [body] = forge.own_bodies
    assert "No plan: 1 error" in body
    assert "topics/topics.yaml:2" in body


def test_a_lost_reply_does_not_make_two_comments(job, forge):
    forge.loses_next_write_reply = True
    comment(job)
    assert forge.writes == ["POST"]


def test_a_short_rate_limit_and_a_server_error_are_waited_out(job, forge):
    forge.next_replies = [Reply(429, {}, {"Retry-After": "1"}), Reply(502)]
    started = time.monotonic()
    comment(job)
    assert time.monotonic() - started >= 2
    assert len(forge.own_bodies) == 1


@on_github
def test_a_long_rate_limit_is_an_error_at_once(job, forge):
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 3000)}
    forge.next_replies = [Reply(403, {}, spent)]
    assert "rate limited" in comment(job, status=1).output


def test_a_bad_token_is_an_error_that_does_not_show_it(job, forge):
    job.env["GITHUB_TOKEN" if forge.github else "GITLAB_TOKEN"] = TOKEN + "-expired"
    assert "401" in comment(job, status=1).output


@on_github
def test_a_forks_read_only_token_falls_back_to_the_job_summary(job, forge):
    forge.read_only = True
    assert "job summary" in comment(job).output
    assert "orders will be created" in (job.folder / ".summary").read_text()
    assert forge.writes == ["POST"]


@on_github
def test_a_push_goes_to_the_job_summary(job, forge):
    job.write(".event", '{"ref": "refs/heads/main"}')
    comment(job)
    assert "1 to add" in (job.folder / ".summary").read_text()
    assert forge.writes == []


@on_gitlab
def test_gitlab_needs_a_token_except_in_a_fork(job, forge):
    del job.env["GITLAB_TOKEN"]
    assert "GITLAB_TOKEN" in comment(job, status=1).output
    job.env["CI_MERGE_REQUEST_SOURCE_PROJECT_ID"] = "43"
    assert "Did not comment" in comment(job).output
