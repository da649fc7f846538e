"""How the daemon fetches: redirects, rotated tokens, and what is left when it is killed."""

import socket
from pathlib import Path

import pytest

from harness.daemon import Repository, daemon, replace_secret
from harness.forge import TOKEN, Forge
from harness.git_server import GitServer
from harness.serving import serving
from harness.topickeeper import topic
from harness.waiting import eventually

QUICK = ("--interval", "300ms")
TOKEN_FILE = {"TOPICKEEPER_GIT_TOKEN_FILE": "token"}
REFS = "/topics/.git/info/refs"


@pytest.fixture
def keeper(planted_keeper, planted):
    planted.put_topic("orders")
    planted_keeper.declare(topic("orders"))
    planted_keeper.write("token", TOKEN + "\n")
    return planted_keeper


@pytest.fixture
def repo(keeper):
    repository = Repository(keeper)
    repository.commit()
    return repository


@pytest.fixture
def server(keeper, repo):
    with serving(GitServer(keeper.folder, TOKEN)) as running:
        yield running


def source_error(running):
    return running.wait_for(lambda seen: seen["revision"]["error"])["revision"]["error"]


def each_login(test):
    logins = [("", TOKEN_FILE), (f"me:{TOKEN}@", {})]
    return pytest.mark.parametrize(("user", "env"), logins, ids=["token-file", "in-the-url"])(test)


@each_login
def test_redirects_on_the_same_origin_are_followed(keeper, repo, server, user, env):
    server.redirects = {
        "/old/info/refs": f"{server.origin}/old.git/info/refs",
        "/old.git/info/refs": REFS,
    }
    url = server.origin.replace("//", f"//{user}") + "/old"
    with daemon(keeper, "--git", url, *QUICK, env=env) as running:
        running.wait_in_sync()
        running.wait_in_sync(repo.commit())
    assert TOKEN not in running.log


@each_login
def test_another_origin_is_named_and_not_contacted(keeper, server, user, env):
    url = server.origin.replace("//", f"//{user}") + "/old"
    with serving(GitServer(keeper.folder, TOKEN)) as other:
        server.redirects = {"/old/info/refs": other.origin + REFS}
        with daemon(keeper, "--git", url, env=env) as running:
            assert source_error(running).endswith(f"use --git {other.origin}/topics/.git")
    assert other.paths == []
    assert TOKEN not in running.log


@pytest.mark.parametrize(
    ("location", "cause"),
    [("/old/info/refs", "more than 5 times"), ("/sign_in", "/sign_in, which is not a repository")],
)
def test_a_redirect_that_leads_nowhere(keeper, server, location, cause):
    server.redirects = {"/old/info/refs": location}
    with daemon(keeper, "--git", f"{server.origin}/old", env=TOKEN_FILE) as running:
        assert cause in source_error(running)


def test_a_rotated_token_serves_git_and_commit_statuses(keeper, repo, server):
    flags = ("--git", f"{server.origin}/topics/.git", "--commit-status", *QUICK)
    with Forge("gitlab") as forge:

        def await_success(commit):
            eventually(lambda: forge.status_of(commit), lambda s: s and s.state == "success")

        env = forge.daemon_variables() | TOKEN_FILE | {"GITLAB_TOKEN": ""}
        with daemon(keeper, *flags, env=env) as running:
            await_success(repo.commit())
            server.token = forge.token = f"new-{TOKEN}"
            source_error(running)
            replace_secret(keeper.folder / "token", f"\ufeffnew-{TOKEN}\r\n")
            await_success(repo.commit())


def test_clones_do_not_pile_up_and_one_in_use_is_kept(keeper, repo):
    temporary = keeper.folder / "tmp"
    env = {"TMPDIR": str(temporary)}
    unrelated = temporary / "topickeeper-notes1"
    unrelated.mkdir(parents=True)
    with daemon(keeper, *repo.flags, env=env) as survivor:
        survivor.wait_in_sync()
        kept = set(temporary.iterdir())
        for _ in range(3):
            with daemon(keeper, *repo.flags, env=env) as killed:
                killed.wait_in_sync()
                killed.process.kill()
            assert len(set(temporary.iterdir()) - kept) == 1
        assert kept < set(temporary.iterdir())
    assert unrelated in kept


def descendants(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [child for file in lists for child in file.read_text().split()]
    return children + [each for child in children for each in descendants(child)]


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_hung_git_and_its_helper_end_with_a_killed_daemon(keeper):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/topics.git"
        with daemon(keeper, "--git", url, "--timeout", "1h") as running, silent.accept()[0]:
            started = descendants(running.process.pid)
            names = [Path(f"/proc/{pid}/comm").read_text().strip() for pid in started]
            assert {"git", "git-remote-http"} <= set(names)
            running.process.kill()
            eventually(lambda: not any(map(is_running, started)))
