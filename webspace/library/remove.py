"""Take sources and library entries out of the space."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from webspace.context.context import Context
from webspace.library.purge import purge_ids
from webspace.library.sources import SourceEntry, entry_of, targets
from webspace.store.ledger import Source


def remove(
    ctx: Context,
    sources: Iterable[str] | str,
    *,
    purge: bool = False,
    confirm: Callable[[str], bool] | None = None,
) -> list[SourceEntry]:
    """One commit, after which history keeps their text. `purge` takes them out of history too."""
    store = ctx.require_store()
    with store.writer.locked():
        names = [sources] if isinstance(sources, str) else list(sources)
        ids = list(dict.fromkeys(id_ for name in names for id_, _ in targets(ctx, name, removed=purge)))
        if purge and ids:
            # An address is purged with all that was captured from it: parts, downloads, archived copies.
            at_addresses = (s.id for name in names if "://" in name for s in _at_address(ctx, name))
            return purge_ids(ctx, list(dict.fromkeys([*ids, *at_addresses])), confirm)
        try:
            for source_id in ids:
                store.writer.remove(source_id)
        finally:
            store.writer.commit()
        return [entry_of(ctx, source_id) for source_id in ids]


def _at_address(ctx: Context, url: str) -> list[Source]:
    index = ctx.require_store().index
    source = index.for_url(url.strip())
    return index.at_url(source.url) if source else []
