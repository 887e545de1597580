"""Find and read the Markdown notes whose citations are checked."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from webspace.context.context import Context
from webspace.context.output import SIGN_WORDS, is_signed
from webspace.context.paths import permitted
from webspace.errors import WebspaceError, file_errors, require
from webspace.settings import MEGABYTE
from webspace.store.layout import is_space
from webspace.text.decoding import decode

log = logging.getLogger("webspace")

MAX_NOTE_BYTES = 10 * MEGABYTE
NOTE_SUFFIXES = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
Names = Iterable[str | os.PathLike[str]] | str | os.PathLike[str]

_NOT_NOTES = ("source", "logs", "input", "AGENTS.md")
_START_BYTES = 400
# Spaces hold reviews from before these were signed.
_UNSIGNED_REVIEW = re.compile(rb"\W*## Review of .*\s+- \*\*Sources:\*\* [\d,]+ added, [\d,]+ changed, ")


def chosen_notes(ctx: Context, files: Names, text: str | None) -> dict[Path, str]:
    """The files to check, each with the name to show. With no files and no text, all the space's notes."""
    names = [files] if isinstance(files, str | os.PathLike) else list(files)
    require(len(text or "") <= MAX_NOTE_BYTES, "text is too long.", "Check it in parts.")
    if names or text is not None:
        return {path: shown_path(ctx, path) for name in names for path in _named(ctx, Path(name))}
    return {path: shown_path(ctx, path) for path in space_notes(ctx)}


def readable_notes(ctx: Context, paths: Iterable[Path] | None = None) -> Iterator[tuple[str, str]]:
    """The name in the space and the text of each note. One that cannot be read is skipped with a warning."""
    root = ctx.require_store().root
    for path in space_notes(ctx) if paths is None else paths:
        try:
            with file_errors():
                text = read_note(path)
        except WebspaceError as error:
            log.warning("Citations not checked. %s", error.message)
        else:
            yield path.relative_to(root).as_posix(), text


def space_notes(ctx: Context) -> Iterator[Path]:
    return _permitted_notes(ctx, ctx.require_store().root)


def _permitted_notes(ctx: Context, folder: Path) -> Iterator[Path]:
    for path in notes_under(folder):
        try:
            yield permitted(ctx, path, writing=False)
        except WebspaceError:
            continue


def _named(ctx: Context, name: Path) -> Iterator[Path]:
    """A relative name is tried from the working directory, then from the top of the space."""
    require("\0" not in str(name), "A file name cannot hold a NUL.")
    path = Path(os.path.abspath(os.path.expanduser(name)))
    if ctx.store and (ctx.confined or not os.path.exists(path)) and not name.is_absolute():
        inside = ctx.store.root / name
        path = inside if ctx.confined or os.path.exists(inside) else path
    path = permitted(ctx, path, writing=False)
    if path.is_dir():
        yield from _permitted_notes(ctx, path)
    # A hook or a glob may name stored sources too. Skip them: their quotations are not the user's.
    elif not (path.parent.name == "source" and is_space(path.parent.parent) and path.is_file()):
        yield path


def shown_path(ctx: Context, path: Path) -> str:
    """The path to show: relative to the working directory for a person, and to the space for a model."""
    base = ctx.store.root if ctx.store and ctx.confined else Path.cwd()
    shares_space = ctx.store and all(place.is_relative_to(ctx.store.root) for place in (base, path))
    if shares_space or path.is_relative_to(base):
        return Path(os.path.relpath(path, base)).as_posix()
    in_space = ctx.store and path.is_relative_to(ctx.store.root)
    return path.relative_to(ctx.store.root).as_posix() if ctx.store and in_space else str(path)


def notes_under(top: Path) -> Iterator[Path]:
    """Markdown files, leaving out hidden ones, links, a space's own files, and spaces inside a space."""
    top_is_space = is_space(top)
    for name, folders, files in os.walk(top):
        folder = Path(name)
        skipped = ("node_modules", *(_NOT_NOTES if is_space(folder) else ()))
        folders[:] = sorted(
            child
            for child in folders
            if child[0] != "." and child not in skipped and not (top_is_space and is_space(folder / child))
        )
        for file in sorted(files):
            path = folder / file
            is_markdown = file.lower().endswith(NOTE_SUFFIXES) and file[0] != "." and file not in skipped
            if is_markdown and path.is_file() and not path.is_symlink() and not _is_our_output(path):
                yield path


def _is_our_output(path: Path) -> bool:
    """Whether it is a review or an export that was saved in the space. What it links to, nobody cited."""
    try:
        with path.open("rb") as file:
            start = file.read(_START_BYTES)
        # PowerShell's `>` writes UTF-16.
        start = start.replace(b"\0", b"")
        return bool(_UNSIGNED_REVIEW.match(start)) or (
            SIGN_WORDS.encode() in start and is_signed(read_note(path))
        )
    except (OSError, WebspaceError):
        return False  # Whoever reads it as a note says what is wrong.


def read_note(path: Path) -> str:
    with path.open("rb") as file:
        return decode_note(file.read(MAX_NOTE_BYTES + 1), str(path))


def decode_note(data: bytes, name: str) -> str:
    if len(data) > MAX_NOTE_BYTES:
        raise WebspaceError(
            "too_large", f"{name} is over {MAX_NOTE_BYTES // MEGABYTE} MB.", "Split the note."
        )
    text = decode(data)
    if "\0" in text or data.startswith((b"%PDF-", b"{\\rtf")):
        raise WebspaceError(
            "unsupported_document",
            f"{name} is not a text file, or is in UTF-32 or in UTF-16 without a byte-order mark.",
            "Save the note as Markdown, in UTF-8.",
        )
    return text
