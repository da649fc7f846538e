"""What the daemon tells GitHub, GitLab and a chat about each revision."""

import pytest

from harness.chat import SECRET, Chat
from harness.daemon import daemon
from harness.forge import TOKEN, Forge, Reply
from harness.monorepo import Monorepo
from harness.topickeeper import absent, topic
from harness.waiting import eventually

pytestmark = pytest.mark.zookeeper

HOUR = {"segment.ms": "3600000"}
DRIFT = {"segment.ms": "5000"}
FLAGS = ("--all-owners", "--interval", "300ms")
NOTIFY = ("--notify-url-file", "chat-url")


@pytest.fixture(params=["github", "gitlab"])
def forge(request):
    with Forge(request.param) as server:
        yield server


@pytest.fixture
def chat(keeper):
    with Chat() as server:
        keeper.write("chat-url", server.url + "\n")
        yield server


@pytest.fixture
def log(name):
    return topic(f"{name}.log", config=HOUR)


@pytest.fixture
def repo(keeper, name, log):
    monorepo = Monorepo(keeper, name, f"{name}-other")
    monorepo.declare(name, log)
    monorepo.commit()
    return monorepo


def reporting(keeper, repo, forge, *flags):
    return daemon(keeper, *repo.flags, "--commit-status", *flags, env=forge.daemon_variables())


def await_status(forge, commit, state, name="topickeeper"):
    """Returns the description."""
    if not forge.github:
        state = {"failure": "failed"}.get(state, state)
    status = eventually(lambda: forge.status_of(commit, name), lambda s: s and s.state == state)
    return status.description


def test_each_commit_gets_its_result(keeper, repo, forge, name, log):
    first = repo.git("rev-parse", "HEAD").strip()
    with reporting(keeper, repo, forge, *FLAGS) as running:
        assert await_status(forge, first, "success") == "applied"
        assert forge.statuses[0].state == "pending"

        repo.declare(name, log, topic(f"{name}-other.{'x' * 200}"))
        assert await_status(forge, repo.commit(), "failure").startswith(f"{name}: ")
        repo.declare(name, log)
        repo.write(f"{name}/\U0001f680.yaml", {"topicz": []})
        assert "topicz" in await_status(forge, repo.commit(), "failure")
        repo.write(f"{name}/\U0001f680.yaml", {"topics": []})
        repo.save_settings(protekt=[])
        assert "protekt" in await_status(forge, repo.commit(), "failure")
        repo.save_settings()
        await_status(forge, repo.commit(), "success")
    assert forge.status_of(first).state == "success"
    assert "cannot be sent" not in running.log


def test_a_commit_is_pending_until_its_delete_is_done(keeper, kafka, repo, forge, name, log):
    kafka.create(f"{name}.old")
    keeper.settings(deleteAfter="1h")
    repo.declare(name, log, absent(f"{name}.old"))
    deleting = repo.commit()
    with reporting(keeper, repo, forge, *FLAGS) as running:
        running.wait_for(lambda seen: [d["state"] for d in seen["drift"]] == ["delete-pending"])
        await_status(forge, deleting, "pending")
        repo.declare(name, log)
        revert = repo.commit()
        await_status(forge, revert, "success")
    assert forge.status_of(deleting).description == f"superseded by {revert[:10]}"
    assert "cannot be sent" not in running.log


def test_a_status_names_the_cluster_and_owner_and_is_retried(keeper, repo, forge, name):
    keeper.settings(clusters={"prod": {}})
    forge.next_replies = [Reply(502, {"message": TOKEN}), Reply(429, {}, {"Retry-After": "1"})]
    commit = repo.commit()
    with reporting(keeper, repo, forge, "--cluster", "prod", "--owner", name) as running:
        await_status(forge, commit, "success", f"topickeeper/prod/{name}")
    assert "502" in running.log
    assert TOKEN not in running.log


def test_a_bad_token_is_reported_and_not_shown(keeper, repo, forge):
    variables = forge.daemon_variables()
    variables["GITHUB_TOKEN" if forge.github else "GITLAB_TOKEN"] += "-expired"
    with daemon(keeper, *repo.flags, "--commit-status", *FLAGS, env=variables) as running:
        running.wait_in_sync()
        eventually(lambda: "answered 401" in running.log)
    assert TOKEN not in running.log


def test_events_are_grouped_and_told_once(keeper, kafka, repo, chat, name, log):
    other = f"{name}-other"
    repo.declare(name, log, *(topic(f"{other}.{n}") for n in range(30)))
    repo.write(f"{other}/<!channel> @here & <x|y>\nRefused: z.yaml", {"topicz": []})
    repo.commit()
    with daemon(keeper, *repo.flags, *FLAGS, *NOTIFY) as running:
        eventually(lambda: chat.messages)
        kafka.alter_config(log["name"], DRIFT)
        eventually(lambda: any(event["kind"] == "corrected-drift" for event in chat.events))
    assert [(event["kind"], event["owner"]) for event in chat.events] == [
        ("failure", other),
        *30 * [("refusal", name)],
        ("corrected-drift", name),
    ]
    first, second = (message["text"] for message in chat.messages)
    assert "&lt;!channel&gt;" in first
    assert not any(markup in first for markup in ("<", "@here", "\nRefused: z"))
    assert "5000 -&gt; 3600000" in second
    assert SECRET not in running.log


def test_many_refusals_do_not_hide_a_pending_delete(keeper, kafka, repo, chat, name, log):
    kafka.create(f"{name}.old")
    keeper.settings(deleteAfter="1h")
    repo.declare(name, log, absent(f"{name}.old"))
    repo.declare(f"{name}-other", *(topic(f"{name}.{n}") for n in range(30)))
    repo.commit()
    with daemon(keeper, *repo.flags, *FLAGS, *NOTIFY):
        [message] = eventually(lambda: chat.messages)
    assert [each["owner"] for each in chat.events if each["kind"] == "pending-delete"] == [name]
    assert f"{name}.old will be deleted" in message["text"]


@pytest.mark.parametrize("answer", [None, 503], ids=["hanging", "failing"])
def test_a_broken_server_holds_nothing_up(keeper, kafka, repo, chat, name, log, answer):
    chat.status = answer
    repo.declare(name, log, topic(f"{name}-other.log"))
    repo.commit()
    with Chat() as api:
        api.status = answer
        github = {"GITHUB_API_URL": api.url, "GITHUB_REPOSITORY": "a/b", "GITHUB_TOKEN": TOKEN}
        with daemon(keeper, *repo.flags, *FLAGS, *NOTIFY, "--commit-status", env=github) as running:
            eventually(lambda: chat.attempts and api.attempts)
            kafka.alter_config(log["name"], DRIFT)
            running.wait_for(lambda seen: any(c["cause"] == "drift" for c in seen["changes"]))
            kafka.assert_overrides(log["name"], HOUR)
    assert running.process.returncode == 0
    assert SECRET not in running.log
    assert TOKEN not in running.log


def test_a_message_waits_for_the_chat_to_come_back(keeper, repo, chat, name, closed_port):
    keeper.write("chat-url", f"http://127.0.0.1:{closed_port}/services/{SECRET}")
    repo.break_manifest(name)
    repo.commit()
    with daemon(keeper, *repo.flags, *FLAGS, *NOTIFY) as running:
        eventually(lambda: "cannot be sent yet" in running.log)
        keeper.write("chat-url.new", chat.url)
        (keeper.folder / "chat-url.new").replace(keeper.folder / "chat-url")
        [event] = eventually(lambda: chat.events)
    assert "partitons" in event["message"]
    assert SECRET not in running.log
