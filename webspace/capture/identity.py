"""Which source a page belongs to."""

from __future__ import annotations

from webspace import urls
from webspace.store.ledger import Source
from webspace.store.store import Store


def page_source(
    store: Store, url: str, selector: str | None, *, removed: bool = False, state: str | None = None
) -> Source | None:
    """The page that is stored under this address. Aliases and downloaded files do not count."""
    for source in store.index.at_url(url):
        if (
            not source.is_file
            and source.current.get("selector") == selector
            and source.current.get("state") == state
            and (removed or not source.removed)
        ):
            return source
    return None


def redirect_target(store: Store, final_url: str, selector: str | None) -> Source | None:
    """The source of the page that a redirect led to. An alias made by equal text does not count."""
    ends_there = (
        source
        for source in store.index.aliased_by(final_url)
        if not (source.removed or source.is_file or source.current.get("archived_at"))
        and (source.current.get("final_url"), source.current.get("selector")) == (final_url, selector)
    )
    return page_source(store, final_url, selector) or next(ends_there, None)


def new_id(store: Store, url: str, selector: str | None, state: str | None) -> str:
    source_id = urls.source_id(url, selector)
    if state:
        source_id = urls.name_id(f"{source_id}\n{state}")
    return urls.name_id(f"{source_id}\npage") if store.index.get(source_id) else source_id


def address_to_ask(source: Source) -> str:
    """Where a source can be had again. Raises if that takes a credential which the space does not hold."""
    first = source.versions[0]["url"]
    if first != source.url and not urls.is_redacted(first):
        return first  # it was stored whole, before its credential was known for one
    if source.current.get("credential") or urls.is_redacted(source.url):
        raise urls.lacks_credential(source.url)
    return source.url
