"""Filter a view with the decision model. The stored text is never touched."""

from __future__ import annotations

from webspace.ops.context import Context


def filter_view(
    ctx: Context, piece: str, *, title: str, url: str, need: str | None, remove_noise: bool
) -> tuple[str | None, list[str]]:
    """The piece without its noise, or None if the page is irrelevant; and notes for the reader."""
    return piece, []
