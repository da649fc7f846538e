"""Serves the repositories in a folder over HTTP on loopback, with git's own back end."""

import base64
import os
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class GitServer(ThreadingHTTPServer):
    """Wants `token` as the password, and redirects each path that is a key of `redirects`."""

    def __init__(self, root: Path, token: str) -> None:
        super().__init__(("127.0.0.1", 0), _GitHandler)
        self.root = root
        self.token = token
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.redirects: dict[str, str] = {}
        self.paths: list[str] = []  # of every request


class _GitHandler(BaseHTTPRequestHandler):
    server: GitServer

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, _, query = self.path.partition("?")
        self.server.paths.append(path)
        login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic "))
        if location := self.server.redirects.get(path):
            self.send_response(301)
            self.send_header("Location", f"{location}?{query}")
            self.end_headers()
        elif login.decode().partition(":")[2] != self.server.token:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()
        else:
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + self._back_end(path, query, body))

    do_POST = do_GET  # noqa: N815

    def _back_end(self, path: str, query: str, body: bytes) -> bytes:
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        command = ["git", "http-backend"]
        return subprocess.run(command, env=env, input=body, capture_output=True).stdout

    def log_message(self, *_: object) -> None:
        pass
