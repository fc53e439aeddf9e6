"""Serve fixed pages on a loopback address."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any, Self


@dataclass(frozen=True)
class Page:
    body: bytes
    content_type: str | None = "text/html"
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()


@dataclass
class Site:
    """`pages` is keyed by path. `requests` collects each request's target and body as sent."""

    pages: Mapping[str, Page]
    address: str = "127.0.0.1"
    requests: list[tuple[str, bytes]] = field(default_factory=list)

    def __enter__(self) -> Self:
        try:
            self._server = _Server((self.address, 0), _Handler)
        except OSError:  # macOS answers on 127.0.0.1 alone
            self.address = "127.0.0.1"
            self._server = _Server((self.address, 0), _Handler)
        self._server.site = self
        Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def url(self, path: str = "/") -> str:
        return f"http://{self.address}:{self._server.server_port}{path}"


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    site: Site

    def handle_error(self, *_: Any) -> None:
        """A crawler that stops drops its connections, which is no error."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_GET(self) -> None:
        site = self.server.site
        site.requests.append((self.path, self.rfile.read(int(self.headers["Content-Length"] or 0))))
        page = site.pages.get(self.path.partition("?")[0], Page(b"", None, 404))
        self.send_response(page.status)
        for name, value in (("Content-Type", page.content_type), *page.headers):
            if value is not None:
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(page.body)))
        self.end_headers()
        self.wfile.write(page.body)

    do_POST = do_GET

    def log_message(self, *_: Any) -> None:
        pass
