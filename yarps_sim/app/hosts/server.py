"""The page on this machine alone. It listens on loopback, and answers only its own page."""

import json
import multiprocessing
import os
import select
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from yarps_sim.app import page
from yarps_sim.app.hosts.folder import Folder
from yarps_sim.app.views import html

MOST_BYTES = 40_000_000  # of a message, which may carry several files
CAN_INTERRUPT = os.name != "nt"
PATIENCE = 5 if CAN_INTERRUPT else 0.5  # seconds for which unwanted work may go on, before its process is replaced
FILES = {"/page.css": "text/css", "/page.js": "text/javascript", "/server.js": "text/javascript"}


def _respond(message: str) -> str | None:
    try:
        return page.respond(message)
    except KeyboardInterrupt:
        return None


class Background:
    """Long answers are worked out in another process, which is interrupted when the page no longer wants one."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._start()

    def _start(self) -> None:
        self._pool = multiprocessing.get_context("spawn").Pool(1, page.stop_only_in_the_engine)
        self._process = self._pool.apply_async(os.getpid)

    def respond(self, message: str, is_wanted: Callable[[], bool]) -> str | None:
        with self._turn:
            if not is_wanted():
                return None
            reply, wanted_at = self._pool.apply_async(_respond, (message,)), time.monotonic()
            while not reply.ready():
                reply.wait(0.02)
                if is_wanted():
                    wanted_at = time.monotonic()
                elif time.monotonic() - wanted_at > PATIENCE:
                    self.close()
                    self._start()
                    return None
                elif CAN_INTERRUPT and self._process.ready():
                    with suppress(ProcessLookupError):
                        os.kill(self._process.get(), signal.SIGINT)
            return reply.get()

    def close(self) -> None:
        self._pool.terminate()


class Server(ThreadingHTTPServer):
    """`first` is a file or an example for the page to open, once."""

    daemon_threads = True
    allow_reuse_address = os.name != "nt"  # on Windows it would let two servers share a port

    def __init__(self, folder: Folder, port: int, first: str | None = None) -> None:
        self.background: Background | None = None
        super().__init__(("127.0.0.1", port), Handler)
        self.folder, self.turn, self.background = folder, threading.Lock(), Background()
        start = {"name": first, "at": time.time()} if first else None
        self.shell = html.shell("server.js", home=str(folder.path), start=start)

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/"

    def server_close(self) -> None:
        super().server_close()
        if self.background:
            self.background.close()


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal stays quiet."""

    def _send(self, status: HTTPStatus, text: str = "", kind: str = "text/plain") -> None:
        body = (text or status.phrase).encode()
        with suppress(ConnectionError):  # the page has been closed, or has moved on
            self.send_response(status)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Cache-Control", "no-store")
            self.send_header("X-Content-Type-Options", "nosniff")
            self.send_header("Content-Security-Policy", "frame-ancestors 'none'")
            self.send_header("Cross-Origin-Resource-Policy", "same-origin")
            self.end_headers()
            self.wfile.write(body)

    def _is_own_page(self) -> bool:
        """Whether our page sent the request. Another site can reach loopback, but cannot forge these headers."""
        host = self.headers.get("Host")
        is_own_name = host in [f"{name}:{self.server.server_port}" for name in ("127.0.0.1", "localhost")]
        return is_own_name and self.headers.get("Origin", f"http://{host}") == f"http://{host}"

    def _is_waiting(self) -> bool:
        """Whether the page is still connected. It sends nothing more, so a readable socket means that it has left."""
        return not select.select([self.connection], [], [], 0)[0]

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if not self._is_own_page():
            self._send(HTTPStatus.FORBIDDEN)
        elif path == "/":
            self._send(HTTPStatus.OK, self.server.shell, "text/html")
        elif path in FILES:
            self._send(HTTPStatus.OK, (html.STATIC / path[1:]).read_text(encoding="utf-8"), FILES[path])
        else:
            self._send(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not self._is_own_page() or self.headers.get_content_type() != "application/json":
            self._send(HTTPStatus.FORBIDDEN)
        elif self.path not in ("/quick", "/slow"):
            self._send(HTTPStatus.NOT_FOUND)
        elif not length.isdecimal() or len(length) > 9 or int(length) > MOST_BYTES:
            self._send(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        else:
            self._answer(self.rfile.read(int(length)).decode(errors="replace"))

    def _answer(self, message: str) -> None:
        assert self.server.background
        try:
            if self.path == "/slow":
                reply = self.server.background.respond(message, self._is_waiting)
            else:
                with self.server.turn:  # the engine is not made for threads
                    reply = page.respond(message, self.server.folder)
        except Exception as error:
            self._send(HTTPStatus.BAD_REQUEST, json.dumps({"failure": repr(error)}), "application/json")
        else:
            self._send(HTTPStatus.OK, reply or "{}", "application/json")
