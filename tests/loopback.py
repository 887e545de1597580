"""A web server for tests, and pages to put on it."""

import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HTML = {"Content-Type": "text/html; charset=utf-8"}


@dataclass
class Hit:
    method: str
    path: str
    headers: dict
    body: bytes


class Site:
    """`routes` maps a path to (status, headers, body), or to a function of the handler.

    The function returns such a triple, or None if it has written the response itself.
    """

    def __init__(self, tls=None):
        self.routes = {}
        self.hits = []
        self.closing = threading.Event()
        site = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def answer(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                site.hits.append(
                    Hit(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, self.body)
                )
                route = site.routes.get(self.path) or site.routes.get(
                    self.path.split("?")[0], (404, {}, b"no")
                )
                reply = route(self) if callable(route) else route
                if reply is None:
                    self.close_connection = True
                    return
                status, headers, body = reply
                body = body.encode() if isinstance(body, str) else body
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(body)

            do_HEAD = do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = answer

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *_):
                """Clients hang up on purpose."""

        self._server = Server(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.base = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def serve(self, path, body, status=200, headers=HTML):
        """Put a body, or a function, at a path. Gives its URL."""
        self.routes[path] = body if callable(body) else (status, headers, body)
        return self.base + path

    def count(self, path):
        return sum(hit.path.split("?")[0] == path for hit in self.hits)

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


def article(title="Tide tables", *paragraphs):
    """An ordinary page, long enough not to look like a shell."""
    paragraphs = paragraphs or (f"This is what is known about {title}, set down for the record.",)
    body = "".join(text if text.startswith("<") else f"<p>{text}</p>" for text in paragraphs)
    return f"""<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title></head><body>
<header><nav><a href="/">Home</a> <a href="/about">About</a>
<a href="/login">Member sign-in</a></nav></header>
<main><article><h1>{title}</h1>{body}
<p>The harbour office keeps these notes so that anyone planning a crossing can check the details beforehand.
They are revised whenever the timetable changes, and printed copies are kept in the kiosk by the slipway.</p>
</article></main><footer>All rights reserved.</footer></body></html>"""


def long_article(title="A long read", sections=12):
    parts = []
    for section in range(sections):
        parts.append(f"<h2>Part {section}</h2>")
        parts += [
            f"Paragraph {section}.{n} says that the tide rose again, and says it at length. " * 4
            for n in range(8)
        ]
    return article(title, *parts)
