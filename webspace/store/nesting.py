"""Advice for a space inside another repository, where its own history is easily lost."""

from __future__ import annotations

from webspace.hints import shell_word
from webspace.programs import find_program
from webspace.store.layout import PRIVATE
from webspace.store.store import Store


def advice(store: Store) -> str | None:
    """How to keep the old versions, or None if the space is not nested."""
    own, outer = store.history.repository(), store.history.outer()
    if outer is None or outer == own:
        return None
    risk = (
        f"This space is inside another repository, so its old versions go to {PRIVATE}/git, which "
        "`git clone` leaves out and `git clean -x` deletes. To keep them, commit source/ after each capture"
    )
    first = store.history.reader(own).first_commit() if own and find_program("git") else None
    # git cannot fetch from a SHA-1 repository into a SHA-256 one.
    if own is None or first is None or outer.uses_sha256():
        return f"{risk}."
    # Named after its first commit, so that a history that was started again never replaces an earlier one.
    branch = f"refs/heads/webspace-history-{first[:8]}"
    words = ["git", "-C", str(outer.work_tree), "fetch", str(own.git_dir), f"HEAD:{branch}"]
    command = " ".join(map(shell_word, words))
    return f"{risk}, or run this from time to time and push the branch that it makes:\n  {command}"
