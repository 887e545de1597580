"""Advice for a space inside another repository, where its own history is easily lost."""

from __future__ import annotations

import shlex
from contextlib import suppress

from webspace.errors import WebspaceError
from webspace.store.layout import PRIVATE
from webspace.store.store import Store


def advice(store: Store) -> str | None:
    """How to keep the old versions, or None if the space is not nested."""
    private, outer = store.root / PRIVATE / "git", store.history.outer()
    if outer is None or not private.is_dir():
        return None
    first = None
    with suppress(WebspaceError):  # git may be missing, or the folder refused
        first = (repository := store.history.repository()) and store.history.reader(repository).first_commit()
    # Named after its first commit, so that a history that was started again never replaces an earlier one.
    branch = f"webspace-history-{(first or '')[:8]}".rstrip("-")
    command = shlex.join(
        ["git", "-C", str(outer.work_tree), "fetch", str(private), f"HEAD:refs/heads/{branch}"]
    )
    return (
        f"This space is inside another repository, so its old versions are in {PRIVATE}/git, which "
        "`git clone` leaves out and `git clean -x` deletes. To keep them, commit source/ after each capture, "
        f"or run this from time to time and push the branch that it makes:\n  {command}"
    )
