"""Write a Markdown note in the space."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from webspace.context.context import Context
from webspace.context.paths import permitted
from webspace.errors import WebspaceError, require
from webspace.hints import Hint, Option
from webspace.notes.files import MAX_NOTE_BYTES, NOTE_SUFFIXES, decode_note, shown_path
from webspace.results import Result
from webspace.settings import MEGABYTE
from webspace.store import files
from webspace.store.layout import PRIVATE, Layout, is_space
from webspace.text.decoding import is_mostly_utf8

# Agents take their orders from these, and from variants such as CLAUDE.local.md.
_INSTRUCTIONS = re.compile(r"(?:agents?|claude|gemini)(?:\..*)?\.md", re.I)
# Other kinds of note, such as R Markdown, can run code.
_PLAIN_SUFFIXES = (".md", ".markdown")
_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LOCK_SECONDS = 60


@dataclass(frozen=True, kw_only=True)
class SavedNote(Result):
    file: str
    status: Literal["created", "appended", "replaced", "same"]
    #: The size of the whole note.
    bytes: int

    def __str__(self) -> str:
        return f"{self.status}  {self.file}  ({self.bytes:,} bytes)"


def save_note(
    ctx: Context, path: str | os.PathLike[str], text: str, *, append: bool = False, overwrite: bool = False
) -> SavedNote:
    """Write a note inside the space. One that exists is changed only with `append` or `overwrite`."""
    require(not (append and overwrite), "A note cannot be both appended to and overwritten.", "Choose one.")
    require(text.strip() and "\0" not in text, "The text is empty, or holds a NUL.", "Give some Markdown.")
    root = ctx.require_store().root
    target = note_path(ctx, path, base=root)
    if not target.is_relative_to(root):
        raise _refused(path, "is outside the space")
    data = (text if text.endswith("\n") else text + "\n").encode(errors="replace")
    _require_room(len(data))
    status: Literal["created", "appended", "replaced", "same"]
    target.parent.mkdir(parents=True, exist_ok=True)
    with one_writer(ctx):
        if append and target.exists():
            append_to_note(target, text)
            status = "appended"
        elif not target.exists() and _create(target, data):
            status = "created"
        elif target.stat().st_size == len(data) and target.read_bytes() == data:
            status = "same"
        elif overwrite:
            files.replace(target, data)
            status = "replaced"
        else:
            raise WebspaceError(
                "file_exists",
                f"{shown_path(ctx, target)} exists, and was left as it is.",
                Hint("Use another name, ", Option("append", True), " or ", Option("overwrite", True), "."),
            )
    saved = SavedNote(file=target.relative_to(root).as_posix(), status=status, bytes=target.stat().st_size)
    ctx.log("save_note", status=status, file=saved.file)
    return saved


def note_path(ctx: Context, name: str | os.PathLike[str], base: Path | None = None) -> Path:
    """Where a note of this name may be written. A relative name starts at `base`, if one is given.

    Otherwise it starts at the working directory if that is in the space, and else at the top of the space.
    """
    require("\0" not in str(name), "A file name cannot hold a NUL.")
    root = ctx.require_store().root
    is_here = not ctx.confined and (Path.cwd().is_relative_to(root) or os.path.exists(name))
    named = (base or (Path.cwd() if is_here else root)) / os.path.expanduser(name)
    path = Path(os.path.realpath(permitted(ctx, named, writing=True)))
    if ctx.confined and not path.is_relative_to(root):
        raise _refused(name, "is outside the space")
    if not path.name.lower().endswith(_PLAIN_SUFFIXES if ctx.confined or base else NOTE_SUFFIXES):
        raise WebspaceError(
            "invalid_argument", f"{str(name)!r} is not a Markdown file.", "End its name with .md."
        )
    is_managed = any(
        folder.name.casefold() in ("source", "logs", ".git", ".webspace") and is_space(folder.parent)
        for folder in path.parents
    )
    if is_managed or _INSTRUCTIONS.fullmatch(path.name):
        raise _refused(name, "is one of a space's own files")
    if path.exists() and not path.is_file():
        raise _refused(name, "is not an ordinary file")
    return path


@contextmanager
def one_writer(ctx: Context) -> Iterator[None]:
    """Keep other threads and processes from changing the space's notes."""
    from filelock import FileLock, Timeout

    lock = FileLock(Layout(ctx.require_store().root).file_in(PRIVATE, "notes.lock"))
    try:
        lock.acquire(timeout=_LOCK_SECONDS, poll_interval=0.01)
    except Timeout as error:
        raise WebspaceError("timeout", "Another process is writing a note.", "Try again.") from error
    try:
        yield
    finally:
        lock.release()


def append_to_note(path: Path, text: str) -> None:
    """Add Markdown after a blank line, in the note's own encoding and line endings: all of it, or nothing.

    The caller holds `one_writer`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    is_new, stored = not path.exists(), b""
    if not is_new:
        _require_room(path.stat().st_size)
        stored = path.read_bytes()
    note = decode_note(stored, str(path))
    encoding = _ENCODINGS.get(stored[:2], "utf-8")
    if encoding == "utf-8" and not (stored.isascii() or is_mostly_utf8(stored)):
        raise WebspaceError(
            "unsupported_document", f"{path.name} is not in UTF-8 or UTF-16.", "Save it as UTF-8 first."
        )
    ending = note[len(note.rstrip("\r\n")) :].count("\n")
    gap = "\n" * max(0, 2 - ending) if note else ""
    added = gap + text.replace("\r\n", "\n").rstrip("\n") + "\n"
    data = added.replace("\n", "\r\n" if "\r\n" in note else "\n").encode(encoding, "replace")
    _require_room(len(stored) + len(data))
    size = len(stored)
    try:
        with path.open("ab") as file:
            size = file.tell()
            file.write(data)
            file.flush()
            files.sync_descriptor(file.fileno())
    except BaseException:
        # A full disk takes a part of it. Cutting the file back needs no room.
        with suppress(OSError):
            if is_new:
                path.unlink()
            else:
                os.truncate(path, size)
        raise


def _create(path: Path, data: bytes) -> bool:
    """False if the file exists. Two writers cannot both create it."""
    try:
        files.write_synced(path, data)
    except FileExistsError:
        return False
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return True


def _require_room(size: int) -> None:
    if size > MAX_NOTE_BYTES:
        raise WebspaceError(
            "too_large", f"The note would be over {MAX_NOTE_BYTES // MEGABYTE} MB.", "Split it."
        )


def _refused(name: str | os.PathLike[str], why: str) -> WebspaceError:
    return WebspaceError(
        "unsafe_path", f"{str(name)!r} {why}.", "Name a note in the space, such as notes.md."
    )
