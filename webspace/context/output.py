"""Write a report or a bibliography where the user asks, but never over the space's own files."""

from __future__ import annotations

import os
from pathlib import Path

from webspace.context.context import Context
from webspace.context.paths import permitted
from webspace.errors import require
from webspace.store import files
from webspace.store.layout import PRIVATE
from webspace.store.writer import SPACE_FILES

_OWN = ("source", ".git", PRIVATE, *(name.lower() for name in SPACE_FILES))


def output_path(ctx: Context, output: str | os.PathLike[str]) -> Path:
    require(str(output).strip() and "\0" not in str(output), "The output needs a file name.")
    root, given = ctx.require_store().root, Path(os.path.expanduser(output))
    path = permitted(ctx, (root if ctx.confined else Path.cwd()) / given, writing=True)
    # A link is replaced, not followed: in a cloned space it may lead anywhere.
    path = path.parent.resolve() / path.name
    require(not path.is_dir(), f"{path} is a folder.", "Name a file.")
    require(path.is_file() or not path.exists(), f"{path} is not an ordinary file.", "Name a file.")
    is_own = path.is_relative_to(root) and path.relative_to(root).parts[0].lower() in _OWN
    require(not is_own, f"{path} is one of the space's own files.", "Name another file, outside source/.")
    return path


def write_output(path: Path, text: str) -> int:
    """Write the file, and return its size in bytes."""
    data = text.encode(errors="replace")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        files.replace(path, data)
    except OSError as error:
        error.filename = str(path)  # not the scratch file's name
        raise
    return len(data)
