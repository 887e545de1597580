"""Run git as the user would, unless the repository came with someone else's programs."""

from __future__ import annotations

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from webspace.errors import WebspaceError
from webspace.store import files, vetting
from webspace.store.layout import PRIVATE, Layout
from webspace.store.repository import Repository, require_git
from webspace.store.seals import Seals
from webspace.terminal import one_line

#: In `git log -p`, whole rows would bury the pages' text. This leaves the time, event, id and URL of each.
LEDGER_IN_BRIEF = (
    r"""sed -E 's/^."v": 1, "event": "([a-z]+)", "id": "([^"]*)", "url": "([^"]*)", """
    r""""fetched_at": "([^".]*).*/\4 \1 \2 \3/'"""
)

_SEAL_OF_FOLDER, _SEAL_OF_PROGRAMS = "git-folder", "git-programs"
_HARMLESS_SETTING = re.compile(
    r"core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks"
    r"|quotepath|autocrlf|eol|safecrlf|longpaths|untrackedcache|compression)"
    r"|remote\..+\.(url|pushurl|fetch|push|prune|tagopt|promisor|partialclonefilter|gh-resolved)"
    r"|branch\..+\.(remote|pushremote|merge|rebase|description|vscode-merge-base)"
    r"|user\.(name|email)|pull\.(rebase|ff)|push\.(default|autosetupremote)|fetch\.prune|gc\.auto"
    r"|init\.defaultbranch|extensions\.(objectformat|refstorage)|lfs\.repositoryformatversion"
    r"|(color|advice)\..+"
)


def trust(layout: Layout, git_dir: Path) -> None:
    """Record that this git folder was made here. It may be renamed afterwards."""
    Seals(layout.root / PRIVATE).put(_SEAL_OF_FOLDER, str(git_dir.stat().st_ino))


def run(
    layout: Layout, repository: Repository, arguments: tuple[str, ...], capture_output: bool
) -> subprocess.CompletedProcess[str]:
    """With the user's settings, hooks and pager."""
    seals, git_dir = Seals(layout.root / PRIVATE), repository.git_dir.relative_to(layout.root).as_posix()
    # A pull in the outer repository can write into .webspace/git, but no pull can write into .git.
    if git_dir == ".git" and seals.holds(_SEAL_OF_FOLDER, str(repository.git_dir.stat().st_ino)):
        return _run(repository, arguments, capture_output)
    vetting.require_contained(repository)
    programs = _possible_programs(repository)
    if programs and not seals.holds(_SEAL_OF_PROGRAMS, files.fingerprint(programs)):
        raise WebspaceError(
            "unsafe_path",
            f"{git_dir} has settings or hooks that may have come with the space, "
            f"and could run any program: {one_line(', '.join(programs))}.",
            f"Take them out. If they are your own, run `git --git-dir={git_dir}` in the space's folder.",
        )
    done = _run(repository, arguments, capture_output)
    # Whatever the user has just set is their own.
    with suppress(OSError, WebspaceError):
        if (now := _possible_programs(repository)) != programs:
            Seals(layout.folder(PRIVATE)).put(_SEAL_OF_PROGRAMS, files.fingerprint(now))
    return done


def _run(
    repository: Repository, arguments: tuple[str, ...], capture_output: bool
) -> subprocess.CompletedProcess[str]:
    here = Path.cwd().resolve()
    return subprocess.run(
        [require_git(), *arguments],
        cwd=here if here.is_relative_to(repository.work_tree) else repository.work_tree,
        env=os.environ | repository.environment(),
        capture_output=capture_output,
        encoding="utf-8",
        errors="replace",
    )


def _possible_programs(repository: Repository) -> dict[str, str]:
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
    if key.endswith("url") and ("::" in value or not re.match(r"/|\.\./|[^/]+:", value)):
        return False
    return bool(_HARMLESS_SETTING.fullmatch(key))
