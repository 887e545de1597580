"""What to say of a version that is not what it seems: not what its address served, or not private."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from webspace.hints import Command, Hint
from webspace.store.ledger import Source
from webspace.terminal import one_line


def provenance(version: Mapping[str, Any]) -> str | None:
    """A few words to show beside a version's address, such as "archived copy of 2019-03-04".

    None for an ordinary capture, and for a file that makes no claim to an address.
    """
    if archived_at := version.get("archived_at"):
        return f"archived copy of {one_line(str(archived_at))[:10]}"
    name = one_line(str(version.get("name") or "a file"), 80)
    if version.get("stands_for"):
        return f"your file {name}, which stands for this link"
    if version.get("saved_from"):
        return f"the file {name}, which claims to be saved from this address; not a capture"
    return None


def already_public(source: Source) -> Hint:
    """For a source that was asked to be private, and is not."""
    purge = Command("remove", source.id, purge=True)
    return Hint(
        "This is NOT private: the same text was committed before. ", purge, " takes it out of history."
    )
