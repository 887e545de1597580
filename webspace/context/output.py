"""Write a report or a bibliography where the user asks, but never over a file that holds someone's work."""

from __future__ import annotations

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from webspace.context.context import Context
from webspace.context.paths import permitted
from webspace.errors import WebspaceError, require
from webspace.store import files
from webspace.store.layout import PRIVATE, Layout
from webspace.store.writer import SPACE_FILES

SIGN_WORDS = "Written by webspace"

_OWN = ("source", ".git", PRIVATE, *(name.lower() for name in SPACE_FILES))
#: One small file for each path that was written, with the digests of the new content and of the old.
_RECORDS = f"{PRIVATE}/outputs"
_HTML_SIGN = re.compile(rb'<meta name="?generator"? content="webspace')
_HEAD_BYTES = 1000
#: A larger file is not read to see who wrote it. Only its record can vouch for it.
_MAX_COMPARED_BYTES = 50_000_000


def signed(markdown: str) -> str:
    """Markdown that says that webspace wrote it, even after `>` or a clone. An edit voids the sign."""
    return f"{_sign_of(markdown)}\n{markdown}" if markdown.strip() else markdown


def is_signed(markdown: str) -> bool:
    first, _, rest = markdown.lstrip("\ufeff").partition("\n")
    return first.startswith("<!--") and first.strip() == _sign_of(rest)


def output_path(ctx: Context, output: str | os.PathLike[str], content: str | None = None) -> Path:
    """Where `output` may be written. Give the `content` if it is known: it may repeat all that is there."""
    require(str(output).strip() and "\0" not in str(output), "The output needs a file name.")
    root, given = ctx.require_store().root, Path(os.path.expanduser(output))
    path = permitted(ctx, (root if ctx.confined else Path.cwd()) / given, writing=True)
    # A link is replaced, not followed: in a cloned space it may lead anywhere.
    path = path.parent.resolve() / path.name
    require(not path.is_dir(), f"{path} is a folder.", "Name a file.")
    require(path.is_file() or not path.exists(), f"{path} is not an ordinary file.", "Name a file.")
    is_own = path.is_relative_to(root) and path.relative_to(root).parts[0].lower() in _OWN
    require(not is_own, f"{path} is one of the space's own files.", "Name another file, outside source/.")
    _require_replaceable(root, path, _as_bytes(content or ""))
    return path


def write_output(ctx: Context, path: Path, content: str | bytes) -> int:
    """Write the file whole or not at all, and return its size in bytes."""
    root, data = ctx.require_store().root, _as_bytes(content)
    # Again, because the file may have been saved while the content was being made.
    _require_replaceable(root, path, data)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Recorded first, and with what it replaces, so that a crash leaves a file that is known either way.
    digests = [hashlib.sha256(data).hexdigest()]
    if path.is_file() and not path.is_symlink():
        digests.append(files.digest(path).sha256)
    with suppress(OSError):  # A space that is read-only can still be exported.
        Layout(root).folder(_RECORDS)
        files.replace(_record(root, path), " ".join(digests).encode(), sync=False)
    try:
        files.replace(path, data)
    except OSError as error:
        error.filename = str(path)  # not the scratch file's name
        raise
    return len(data)


def _require_replaceable(root: Path, path: Path, new: bytes) -> None:
    if path.is_symlink() or not path.exists():
        return
    record = _record(root, path)
    was_written_here = record.is_file()
    if was_written_here and files.digest(path).sha256.encode() in record.read_bytes().split():
        return
    with path.open("rb") as file:
        old = file.read(_MAX_COMPARED_BYTES)
        is_whole = not file.read(1)
    if not was_written_here and _HTML_SIGN.search(old[:_HEAD_BYTES]):
        return
    # An export that came with a clone has no record. Nothing is lost if the new one has all its lines.
    if is_whole and (_lines(old) <= _lines(new) or is_signed(old.decode(errors="replace"))):
        return
    why = "it was changed after webspace wrote it" if was_written_here else "webspace did not write it"
    raise WebspaceError(
        "invalid_argument",
        f"{path} is there already, and {why}. It was left as it is.",
        "Name another file, or delete that one first.",
    )


def _record(root: Path, path: Path) -> Path:
    name = path.relative_to(root) if path.is_relative_to(root) else path
    return Layout(root).path(f"{_RECORDS}/{hashlib.sha256(os.fsencode(name)).hexdigest()[:32]}")


def _sign_of(markdown: str) -> str:
    # Without the white space, which git and shells change.
    digest = hashlib.sha256(_as_bytes("".join(markdown.split()))).hexdigest()
    return f"<!-- {SIGN_WORDS} ({digest[:12]}) -->"


def _lines(data: bytes) -> set[bytes]:
    return {line.strip().rstrip(b",") for line in data.splitlines()} - {b""}


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content
