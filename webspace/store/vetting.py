"""What in a git folder could lead out of the space or run a program.

`git clone` brings no such thing, but an archive can, and so can a `.webspace/git` that was force-added.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from webspace.errors import WebspaceError
from webspace.store import files
from webspace.store.repository import Repository

#: In `git log -p`, whole rows would bury the pages' text. This leaves the time, event, id and URL of each.
LEDGER_IN_BRIEF = (
    r"""sed -E 's/^."v": 1, "event": "([a-z]+)", "id": "([^"]*)", "url": "([^"]*)", """
    r""""fetched_at": "([^".]*).*/\4 \1 \2 \3/'"""
)

# Each makes git use the objects or the refs of another repository.
_POINTERS = ("commondir", "objects/info/alternates")
_HARMLESS_SETTING = re.compile(
    r"core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks"
    r"|quotepath|autocrlf|eol|safecrlf|longpaths|untrackedcache|compression)"
    r"|remote\..+\.(url|pushurl|fetch|push|prune|tagopt|promisor|partialclonefilter|gh-resolved)"
    r"|branch\..+\.(remote|pushremote|merge|rebase|description|vscode-merge-base)"
    r"|user\.(name|email)|pull\.(rebase|ff)|push\.(default|autosetupremote)|fetch\.prune|gc\.auto"
    r"|init\.defaultbranch|extensions\.objectformat|lfs\.repositoryformatversion|(color|advice)\..+"
)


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


def possible_programs(repository: Repository) -> dict[str, str]:
    """The repository's hooks, and those of its settings not known to be harmless, each with its content."""
    listing = repository.run("config", "--file", str(repository.git_dir / "config"), "--list", "-z")
    found: dict[str, str] = {}
    for key, _, value in (entry.partition("\n") for entry in listing.split("\0") if entry):
        if not _is_harmless(key, value):
            found[key] = f"{found.get(key, '')}\n{value}"
    hooks = repository.git_dir / "hooks"
    for hook in sorted(hooks.iterdir()) if hooks.is_dir() else ():
        if hook.suffix != ".sample" and hook.is_file():
            found[f"hooks/{hook.name}"] = files.digest(hook).sha256
    return found


def _is_harmless(key: str, value: str) -> bool:
    if key == "diff.ledger.textconv":
        return value == LEDGER_IN_BRIEF
    # A remote may be a helper program, or a repository that came inside the space with hooks of its own.
    if key.endswith(("url", "remote")) and ("::" in value or value.startswith(("./", ".webspace", ".git"))):
        return False
    return bool(_HARMLESS_SETTING.fullmatch(key))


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
