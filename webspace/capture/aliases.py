"""Other addresses of a source, and which of its versions each of them has really served.

An address that merely had the same text may part from its source, so it answers only for the versions that
it was seen to have. One that redirects to the source is assumed to serve its later versions too, until it is
seen to lead elsewhere. `refresh` visits the first kind every time, and the second when the source changes.
"""

from __future__ import annotations

from dataclasses import replace

from webspace import urls
from webspace.store import ledger
from webspace.store.ledger import Row, Source
from webspace.store.store import Store


def served_at(store: Store, url: str) -> Source | None:
    """The source that a link means, with only the versions that the link's own address has served.

    If the address was an alias before it got a source of its own, the versions from that time come first.
    """
    source = store.index.for_url(url)
    if source is None or url.startswith("file:"):
        return source
    url = urls.normalise(url)
    others = [other for other in reversed(store.index.aliased_by(url)) if other.id != source.id]
    earlier = [version for other in others for version in _served(store, other, url)]
    if source.url == url:
        first = source.versions[0]["fetched_at"]
        earlier = [version for version in earlier if version["fetched_at"] < first]
        return replace(source, versions=(*earlier, *source.versions))
    own = _served(store, source, url)
    if not own:
        return None
    return replace(source, versions=(*earlier, *own), gone=source.gone and own[-1] == source.current)


def first_hand(sources: list[Source]) -> list[Source]:
    """Those of a link's sources that count. Once it has a capture, a file's claim to be from it does not."""
    has_capture = any(not (source.removed or source.is_second_hand) for source in sources)
    return [source for source in sources if not (has_capture and source.is_second_hand)]


def made_by_equal_text(store: Store, source: Source) -> list[str]:
    """The aliases that are not known to be redirects. A visit to the source says nothing about them."""
    if not source.aliases:
        return []
    # Where the source's redirect once ended is a page of its own now, which no visit to the source reaches.
    end = _end(source.current)
    latest = {row["url"]: row for row in _rows(store, source) if row["event"] == "aliased"}
    return [
        url
        for url in source.aliases
        if end not in (url, latest[url].get("final_url")) and not _has_own(store, url, source)
    ]


def redirecting(store: Store, source: Source) -> list[str]:
    """The aliases that redirected to the source when they were last visited."""
    others = {_end(source.current), *made_by_equal_text(store, source)}
    return [url for url in source.aliases if url not in others and not _has_own(store, url, source)]


def needs_credential(store: Store, source: Source, url: str) -> bool:
    """Whether this alias last gave the source's text to a request with a credential."""
    rows = [row for row in _rows(store, source) if row["event"] == "aliased" and row["url"] == url]
    return bool(rows and rows[-1].get("credential"))


def record(
    store: Store, source: Source, url: str, final_url: str, query: str | None, *, credential: bool = False
) -> bool:
    """Note that `url` has just given the source's current text. True if it was not yet a name for it."""
    same_kind = [other for other in store.index.aliased_by(url) if _kind(other) == _kind(source)]
    for other in same_kind:
        if other.id != source.id and url in other.aliases:
            store.writer.write("unaliased", other.id, url)
    if url == source.url:
        return False
    is_new = url not in source.aliases
    was_by_text = url in made_by_equal_text(store, source)
    now_redirects = was_by_text and final_url == _end(source.current)
    if is_new or now_redirects or source.current not in _served(store, source, url, assume=False):
        fields = {"query": query, "final_url": final_url, "content": source.current.get("content")}
        store.writer.write("aliased", source.id, url, fields | {"credential": credential or None})
    return is_new


def present_source(store: Store, url: str, selector: str | None) -> Source | None:
    """The page for which this address is an alias now."""
    for source in store.index.aliased_by(url):
        if url in source.aliases and not source.removed and _kind(source) == (False, selector, None):
            return source
    return None


def _served(store: Store, source: Source, url: str, assume: bool = True) -> list[Row]:
    rows = _rows(store, source)
    assume = assume and url in source.aliases
    matched = {row.get("content") for row in rows if row["event"] == "aliased" and row["url"] == url} - {None}
    served: list[Row] = []
    leads_to, latest = None, None
    for row in rows:
        if ledger.stores_text(row):
            is_same_page = row.get("reason") == "extractor" and latest in served
            if _end(row) in (url, leads_to) or row.get("content") in matched or is_same_page:
                served.append(row)
            latest = row
        elif row["url"] == url and row["event"] in ("aliased", "unaliased"):
            leads_to = row.get("final_url") if assume else None
            # A row with no hash of its own matched the version that was current when it was written.
            if row["event"] == "aliased" and "content" not in row and latest and latest not in served:
                served.append(latest)
    return served


def _rows(store: Store, source: Source) -> list[Row]:
    rows = ledger.in_time_order(store.index.rows(source.id))
    return [row if ledger.stores_text(row) else _as_stored_today(row) for row in rows]


def _as_stored_today(row: Row) -> Row:
    return {**row, "url": urls.as_stored_today(row["url"])}


def _end(version: Row) -> str:
    return urls.as_stored_today(version.get("final_url") or version["url"])


def _kind(source: Source) -> tuple[bool, str | None, str | None]:
    return source.is_file, source.current.get("selector"), source.current.get("state")


def _has_own(store: Store, url: str, source: Source) -> bool:
    return any(_kind(own) == _kind(source) for own in store.index.at_url(url))
