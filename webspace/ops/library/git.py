"""Run git on the space's history, wherever it lives."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from webspace.ops.common.context import Context
from webspace.results import Result


@dataclass(frozen=True, kw_only=True)
class GitRun(Result):
    returncode: int
    stdout: str
    stderr: str

    @property
    def failed(self) -> bool:
        return self.returncode != 0

    def __str__(self) -> str:
        return self.stdout


def git(ctx: Context, *arguments: str, capture_output: bool = True) -> GitRun:
    """Run git as the user would. Without `capture_output` it has the terminal, pager and all."""
    store = ctx.require_store()
    repository = store.history.repository()
    if repository is None:
        with store.writer.locked():
            repository = store.writer.repository()
    here = Path.cwd().resolve()
    folder = here if here.is_relative_to(store.root) else store.root
    done = store.history.run_for_user(repository, arguments, folder, capture_output)
    return GitRun(returncode=done.returncode, stdout=done.stdout or "", stderr=done.stderr or "")
