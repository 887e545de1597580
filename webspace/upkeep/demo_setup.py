"""The demo's web site, and the folder that it may use."""

from __future__ import annotations

import itertools
import json
import logging
import os
import shutil
import socketserver
import stat
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from webspace import config
from webspace.context.spaces import place_for, spaces_folder
from webspace.errors import WebspaceError
from webspace.store import files
from webspace.store.layout import PRIVATE

log = logging.getLogger("webspace")

# A source's id comes from its address, so with this port free the ids are the same on every run.
_PORT = 8642
_RECORD = f"{PRIVATE}/demo.json"
_GIT_FOLDERS = (".git/", f"{PRIVATE}/git/")
_GIT_WORK = ("refs/", "packed-refs", "config", "hooks/")


class DemoSite(socketserver.ThreadingTCPServer):
    daemon_threads = True
    # On Windows this would let two servers share the port.
    allow_reuse_address = os.name == "posix"

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.pages = _pages("site")

    def change(self) -> None:
        self.pages |= _pages("changed")


class _Handler(BaseHTTPRequestHandler):
    server: DemoSite

    def do_GET(self) -> None:
        body = self.server.pages.get(self.path)
        if body is None:
            self.send_error(404)
            return
        etag = f'"{zlib.crc32(body):x}"'
        unchanged = self.headers.get("If-None-Match") == etag
        self.send_response(304 if unchanged else 200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("ETag", etag)
        self.end_headers()
        self.wfile.write(b"" if unchanged else body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not part of the tour."""


@contextmanager
def serving() -> Iterator[DemoSite]:
    try:
        site = DemoSite(_PORT)
    except OSError:
        site = DemoSite(0)
    # The user's proxy could not reach a site on this machine.
    exempt = os.environ.get("no_proxy")
    os.environ["no_proxy"] = site.host
    threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield site
    finally:
        os.environ.pop("no_proxy") if exempt is None else os.environ.update(no_proxy=exempt)
        site.shutdown()
        site.server_close()


@contextmanager
def demo_folder(path: str | os.PathLike[str] | None) -> Iterator[Path]:
    """Yield an empty folder, then record its contents so that the next run knows it may replace them."""
    if path is None:
        names = itertools.chain(["demo"], (f"demo-{number}" for number in itertools.count(2)))
        root = next(filter(_is_free, (spaces_folder() / name for name in names)))
        if root.name != "demo":
            log.warning(
                "%s holds work that is not the demo's, so it uses %s.", root.with_name("demo"), root.name
            )
    elif not _is_free(root := place_for(path)):
        raise WebspaceError(
            "folder_in_use", f"{root} holds work that is not the demo's.", "Name a new or an empty folder."
        )
    root.mkdir(parents=True, exist_ok=True)
    root = root.resolve()
    # The folder itself stays, as a shell may be standing in it.
    for child in list(root.iterdir()):
        shutil.rmtree(child, onerror=_delete_read_only) if child.is_dir() else child.unlink()
    try:
        yield root
    finally:
        with suppress(OSError):
            files.replace(root / _RECORD, json.dumps(_contents(root)).encode())


def _pages(folder: str) -> dict[str, bytes]:
    return {f"/{p.name}": p.read_bytes() for p in (config.bundled_templates() / "demo" / folder).iterdir()}


def _is_free(root: Path) -> bool:
    """Whether nothing would be lost: it is new, empty, or just as an earlier demo left it."""
    if root.is_symlink() or root.is_file():
        return False
    if not root.exists() or not any(root.iterdir()):
        return True
    try:
        return bool(json.loads((root / _RECORD).read_bytes()) == _contents(root))
    except (OSError, ValueError):
        return False


def _contents(root: Path) -> dict[str, str]:
    """Hashes of the files that a person could have added or changed, including git refs but not caches."""
    contents = {}
    for path in root.rglob("*"):
        name = path.relative_to(root).as_posix()
        if path.is_symlink():
            contents[name] = "link"
        elif path.is_file() and _is_work(name):
            contents[name] = files.digest(path).sha256
    return contents


def _is_work(name: str) -> bool:
    if git := next((folder for folder in _GIT_FOLDERS if name.startswith(folder)), None):
        return name.removeprefix(git).startswith(_GIT_WORK)
    return not name.startswith((f"{PRIVATE}/", "logs/raw/", "logs/webfetch-")) and name != ".DS_Store"


def _delete_read_only(_: object, path: str, __: object) -> None:
    """Windows will not delete git's objects as they are."""
    os.chmod(path, stat.S_IWRITE)
    os.unlink(path)
