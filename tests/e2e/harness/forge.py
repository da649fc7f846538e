"""A fake GitHub or GitLab on loopback, with pull request comments and commit statuses."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from harness.private_ca import serve_over_tls
from harness.topickeeper import Json

TOKEN = "forge-token-5ecre7"
ACTIONS = {"id": 1, "login": "github-actions[bot]", "type": "Bot"}
TOKEN_HOLDER = {"id": 2, "login": "keeper", "type": "User"}
CONTRIBUTOR = {"id": 3, "login": "contributor", "type": "User"}


@dataclass(frozen=True)
class Reply:
    status: int
    body: object = None
    headers: dict[str, str] = field(default_factory=dict)


NOT_ACCESSIBLE = Reply(403, {"message": "Resource not accessible by integration"})


@dataclass
class Comment:
    id: int
    author: Json
    body: str


@dataclass(frozen=True)
class Status:
    commit: str
    name: str
    state: str
    description: str


class Forge:
    """Serves pull request 7 of one project inside a `with` block. `kind` is github or gitlab."""

    def __init__(self, kind: str, certificate: Path | None = None) -> None:
        self.github = kind == "github"
        self.identity = ACTIONS if self.github else TOKEN_HOLDER
        self.comments: list[Comment] = []
        self.statuses: list[Status] = []  # those that were accepted, oldest first
        self.writes: list[str] = []  # the HTTP method of each attempted write
        self.next_replies: list[Reply] = []  # sent instead of the normal replies
        self.read_only = False
        self.loses_next_write_reply = False
        self._server = HTTPServer(("127.0.0.1", 0), self._handler())
        if certificate:
            serve_over_tls(self._server, certificate)
        self.origin = f"{'https' if certificate else 'http'}://127.0.0.1:{self._server.server_port}"
        self.token = TOKEN
        self.links_to = self.origin
        self._api = "/api/v3" if self.github else "/api/v4"

    def __enter__(self) -> "Forge":
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def job_variables(self, folder: Path) -> dict[str, str]:
        """The environment of a CI job for the pull request. Its files are dotfiles in `folder`."""
        if not self.github:
            return {
                "CI_API_V4_URL": self.origin + self._api,
                "CI_MERGE_REQUEST_PROJECT_ID": "42",
                "CI_MERGE_REQUEST_IID": "7",
                "GITLAB_TOKEN": TOKEN,
            }
        (folder / ".event").write_text(json.dumps({"pull_request": {"number": 7}}))
        return {
            "GITHUB_API_URL": self.origin + self._api,
            "GITHUB_REPOSITORY": "shop/topics",
            "GITHUB_EVENT_PATH": str(folder / ".event"),
            "GITHUB_STEP_SUMMARY": str(folder / ".summary"),
            "GITHUB_TOKEN": TOKEN,
        }

    def daemon_variables(self) -> dict[str, str]:
        """The environment for `run --commit-status`."""
        if self.github:
            names = ("GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_TOKEN")
        else:
            names = ("CI_API_V4_URL", "CI_PROJECT_PATH", "GITLAB_TOKEN")
        return dict(zip(names, (self.origin + self._api, "shop/topics", TOKEN), strict=True))

    def status_of(self, commit: str, name: str = "topickeeper") -> Status | None:
        matching = (s for s in self.statuses[::-1] if (s.commit, s.name) == (commit, name))
        return next(matching, None)

    def add(self, author: Json, body: str) -> Comment:
        self.comments.append(Comment(1000 + len(self.comments), author, body))
        return self.comments[-1]

    @property
    def own_bodies(self) -> list[str]:
        return [comment.body for comment in self.comments if comment.author == self.identity]

    def _answer(self, method: str, target: str, token: str, body: bytes) -> Reply:
        if self.next_replies:
            return self.next_replies.pop(0)
        if token != (f"Bearer {self.token}" if self.github else self.token):
            return Reply(401, {"message": f"Bad credentials: {token}"})
        url = urlsplit(target)
        path = url.path.removeprefix(self._api)
        if (method, path) == ("GET", "/user"):
            return NOT_ACCESSIBLE if self.identity == ACTIONS else Reply(200, self.identity)
        project = "/repos/shop/topics" if self.github else "/projects/shop%2Ftopics"
        if route := re.fullmatch(f"POST {project}/statuses/([0-9a-f]{{40}})", f"{method} {path}"):
            return self._set_status(route[1], json.loads(body))
        if self.github:
            issues = "(?:/repos/shop/topics|/repositories/42)/issues"
            thread, edit = f"{issues}/7/comments", rf"PATCH {issues}/comments/(\d+)"
        else:
            thread = "/projects/42/merge_requests/7/notes"
            edit = rf"PUT {thread}/(\d+)"
        if re.fullmatch(f"GET {thread}", f"{method} {path}"):
            return self._page({key: int(value[0]) for key, value in parse_qs(url.query).items()})
        if route := re.fullmatch(f"POST {thread}|{edit}", f"{method} {path}"):
            self.writes.append(method)
            return self._write(route[1], json.loads(body)["body"])
        return Reply(404, {"message": "Not Found"})

    def _set_status(self, commit: str, fields: Json) -> Reply:
        name = fields.get("context" if self.github else "name", "default")
        status = Status(commit, name, fields["state"], fields.get("description", ""))
        refusal = self._github_refusal(status) if self.github else self._gitlab_refusal(status)
        if refusal:
            return Reply(422 if self.github else 400, {"message": refusal})
        self.statuses.append(status)
        return Reply(201, fields)

    def _github_refusal(self, status: Status) -> str | None:
        if status.state not in ("pending", "success", "failure", "error"):
            return "State is not included in the list"
        if len(status.description) > 140:
            return "Description is too long (maximum is 140 characters)"
        if any(ord(character) > 0xFFFF for character in status.description):
            return "Description doesn't accept 4-byte Unicode"
        return None

    def _gitlab_refusal(self, status: Status) -> str | None:
        if status.state not in ("pending", "running", "success", "failed", "canceled", "skipped"):
            return "state does not have a valid value"
        if len(status.description) > 255:
            return "description is too long (maximum is 255 characters)"
        before = self.status_of(status.commit, status.name)
        if status.state == "pending" and before and before.state in ("pending", "running"):
            return f"Cannot transition status via :enqueue from :{before.state}"
        return None

    def _page(self, query: dict[str, int]) -> Reply:
        size, page = min(query.get("per_page", 20), 100), query.get("page", 1)
        ordered = self.comments if self.github else self.comments[::-1]
        shown = [self._to_json(comment) for comment in ordered[(page - 1) * size : page * size]]
        more = page * size < len(ordered)
        if not self.github:
            return Reply(200, shown, {"X-Next-Page": str(page + 1) if more else ""})
        url = f"{self.links_to}{self._api}/repositories/42/issues/7/comments?per_page={size}"
        links = [f'<{url}&page=1>; rel="first"'] + more * [f'<{url}&page={page + 1}>; rel="next"']
        return Reply(200, shown, {"Link": ", ".join(links)})

    def _write(self, comment_id: str | None, body: str) -> Reply:
        if self.read_only:
            return NOT_ACCESSIBLE
        if len(body) > (65_536 if self.github else 1_000_000):
            return Reply(422, {"message": "Validation Failed"})
        if comment_id is None:
            return Reply(201, self._to_json(self.add(self.identity, body.strip())))
        [comment] = [comment for comment in self.comments if comment.id == int(comment_id)]
        comment.body = body.strip()
        return Reply(200, self._to_json(comment))

    def _to_json(self, comment: Comment) -> Json:
        author = "user" if self.github else "author"
        return {"id": comment.id, "body": comment.body, author: comment.author}

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        forge = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                token = self.headers.get("Authorization" if forge.github else "PRIVATE-TOKEN", "")
                reply = forge._answer(self.command, self.path, token, body)
                if body and forge.loses_next_write_reply:
                    forge.loses_next_write_reply = False
                    return
                self.send_response(reply.status)
                for name, value in reply.headers.items():
                    self.send_header(name, value)
                sent = json.dumps(reply.body).encode()
                self.send_header("Content-Length", str(len(sent)))
                self.end_headers()
                self.wfile.write(sent)

            do_GET = do_POST = do_PATCH = do_PUT = serve  # noqa: N815

            def log_message(self, *_: Any) -> None:
                pass

        return Handler
