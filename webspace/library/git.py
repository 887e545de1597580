"""Run git on the space's history, wherever it lives."""

from __future__ import annotations

from dataclasses import dataclass

from webspace.context.context import Context
from webspace.results import Result
from webspace.store import user_git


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
    done = user_git.run(store.layout, repository, arguments, capture_output)
    return GitRun(returncode=done.returncode, stdout=done.stdout or "", stderr=done.stderr or "")
