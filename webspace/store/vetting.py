"""Refuse a git folder that could lead git out of the space.

`git clone` brings no such thing, but an archive can, and so can a `.webspace/git` that was force-added.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from webspace.errors import WebspaceError
from webspace.store.repository import Repository

# Each makes git use the objects or the refs of another repository.
_POINTERS = ("commondir", "objects/info/alternates")


def require_contained(repository: Repository) -> None:
    """Refuse a git folder through which git would read or write somewhere else."""
    pointers = (repository.git_dir / name for name in _POINTERS)
    if path := next(_odd_files(repository.git_dir), None) or next(filter(Path.exists, pointers), None):
        raise _refusal(repository, path)


def require_no_pipes(repository: Repository) -> None:
    """Refuse a git folder that git could never finish reading. A user's own project may well have links."""
    for path in _odd_files(repository.git_dir):
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise _refusal(repository, path)


def _refusal(repository: Repository, path: Path) -> WebspaceError:
    name = path.relative_to(repository.work_tree).as_posix()
    first = "If you cloned with --shared or --reference, first run `git repack -a -d`. "
    return WebspaceError(
        "unsafe_path",
        f"{name!r} would lead git out of the space.",
        f"{first if path.name == 'alternates' else ''}Delete it, or replace it with a real file.",
    )


def _odd_files(folder: Path, skip: str = "hooks") -> Iterator[Path]:
    """Links, pipes and devices. webspace runs no hooks, and git's file monitor keeps a socket here."""
    try:
        entries = list(os.scandir(folder))
    except FileNotFoundError:
        return  # removed by a packing in the background
    for entry in entries:
        if entry.name in (skip, "fsmonitor--daemon.ipc"):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _odd_files(Path(entry.path), skip="")
        elif not entry.is_file(follow_symlinks=False):
            yield Path(entry.path)
