"""A chat's incoming webhook on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from harness.topickeeper import Json

SECRET = "hook-5ecre7"


class Chat:
    """Serves inside a `with` block. Its errors repeat the URL's secret, as a proxy's may."""

    def __init__(self) -> None:
        self.messages: list[Json] = []
        self.attempts = 0
        self.status: int | None = 200  # None never answers
        self._closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}/services/{SECRET}"

    def __enter__(self) -> "Chat":
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def events(self) -> list[Json]:
        return [event for message in self.messages for event in message["events"]]

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        chat = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status = chat.status
                chat.attempts += 1
                if status is None:
                    chat._closed.wait()
                    return
                if status == 200:
                    chat.messages.append(message)
                self.send_response(status)
                self.end_headers()
                self.wfile.write(b"ok" if status == 200 else f"cannot POST {self.path}".encode())

            def log_message(self, *_: Any) -> None:
                pass

        return Handler
