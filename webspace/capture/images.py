"""Keep the pictures that a page's text shows, so that it can be read offline.

They lie in `input/images/ID/`, which is not versioned: a picture is large, and may be a private source's.
"""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from webspace import clock, urls
from webspace.capture.dead_links import ArchiveUse
from webspace.capture.model import Outcome
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.results import counted
from webspace.settings import MEGABYTE
from webspace.store import files
from webspace.store.ledger import Row, Source
from webspace.store.store import Store

FOLDER = "input/images"
MAX_PICTURES = 100
MAX_PICTURE_MB = 5

_PICTURE_SECONDS = 15
_PAGE_SECONDS = 90
# Told by the bytes, because servers give pictures every Content-Type and error pages a picture's.
_KINDS = {
    ".png": ("image/png", rb"\x89PNG\r\n"),
    ".jpg": ("image/jpeg", rb"\xff\xd8\xff"),
    ".gif": ("image/gif", rb"GIF8[79]a"),
    ".webp": ("image/webp", rb"RIFF.{4}WEBP"),
    ".avif": ("image/avif", rb".{4}ftypavi[fs]"),
    ".svg": ("image/svg+xml", rb"(?:\xef\xbb\xbf)?\s*(?:<(?:\?xml|!--|!DOCTYPE svg)[^>]*>\s*)*<svg\b"),
}
_SIGNATURE_BYTES = 2000


def kept_image(store: Store, source_id: str, url: str) -> tuple[Path, str] | None:
    """The file and the media type of a picture of this source, if it was kept. Uses no network."""
    try:
        stem = f"{FOLDER}/{source_id}/{urls.source_id(url)}"
        found = ((store.layout.path(stem + suffix), kind[0]) for suffix, kind in _KINDS.items())
        return next((picture for picture in found if picture[0].is_file()), None)
    except WebspaceError:
        return None


def has_kept_images(store: Store, source_id: str) -> bool:
    with suppress(WebspaceError):
        return store.layout.path(f"{FOLDER}/{source_id}").is_dir()
    return False


def keep_images(ctx: Context, outcome: Outcome, use: ArchiveUse) -> Outcome:
    """Get the source's pictures, and say in a note how that went. A picture never fails the page."""
    store, source = ctx.store, outcome.source
    if not (store and source and source.text_file):
        return _noted(outcome, "No pictures were kept: they are kept only with a source in a space.")
    listed = _pictures_in(store.text(source).body, source.current)
    if not listed:
        return _noted(outcome, "The page's text shows no pictures, so none were kept.")
    room, deadline = int(ctx.settings.fetch.max_images_mb * MEGABYTE), Deadline(_PAGE_SECONDS)
    # A new version may show another chart at the same address.
    asks_again = outcome.status == "changed" or outcome.request.force
    kept, reasons = 0, []
    if len(listed) > MAX_PICTURES:
        reasons.append(f"those after the first {MAX_PICTURES}")
    for url in listed[:MAX_PICTURES]:
        held = kept_image(store, source.id, url)
        try:
            if held is None or asks_again:
                room -= _keep(store, source, url, _get(ctx, source, url, room, deadline, use))
            else:
                room -= held[0].stat().st_size
            kept += 1
        except WebspaceError as error:
            clock.check_cancelled()
            reasons.append(error.message.rstrip("."))
    note = f"Kept {kept} of {counted(len(listed), 'picture')} in {FOLDER}/{source.id}/."
    why = "; ".join(list(dict.fromkeys(reasons))[:3])
    return _noted(outcome, f"{note} Left out: {why}." if why else note)


def picture_address(version: Row, written: str) -> str | None:
    """The web address of a picture in this version's text. A site's own Markdown has relative ones."""
    try:
        return urls.join(version.get("markdown_url") or version.get("final_url") or version["url"], written)
    except WebspaceError:
        return None


def _pictures_in(markdown: str, version: Row) -> list[str]:
    from markdown_it import MarkdownIt

    tokens = (token for block in MarkdownIt("js-default").parse(markdown) for token in block.children or ())
    found = (picture_address(version, str(token.attrs["src"])) for token in tokens if token.type == "image")
    return list(dict.fromkeys(filter(None, found)))


def _get(ctx: Context, source: Source, url: str, room: int, deadline: Deadline, use: ArchiveUse) -> bytes:
    limit = min(room, MAX_PICTURE_MB * MEGABYTE)
    deadline.check()
    if archived_at := source.current.get("archived_at"):
        from webspace.capture.archive.copies import picture_from_archive

        response = picture_from_archive(ctx, url, archived_at, use)
    else:
        headers = {"Accept": "image/*"}
        # Some sites give their pictures only to their own pages.
        if urls.same_site(url, source.url):
            headers["Referer"] = urls.origin(source.url) + "/"
        response = ctx.http.request("GET", url, deadline.within(_PICTURE_SECONDS), limit, headers=headers)
        response.raise_for_status()
    if response.cut or len(response.body) > limit:
        page_limit = ctx.settings.fetch.max_images_mb
        message = f"over {MAX_PICTURE_MB} MB a picture or {page_limit:g} MB a page (fetch.max_images_mb)"
        raise WebspaceError("too_large", message)
    return response.body


def _keep(store: Store, source: Source, url: str, data: bytes) -> int:
    start = data[:_SIGNATURE_BYTES]
    suffix = next((suffix for suffix, kind in _KINDS.items() if re.match(kind[1], start, re.DOTALL)), None)
    if suffix is None:
        raise WebspaceError("unsupported_document", f"{urls.host(url)} did not answer with a picture.")
    if old := kept_image(store, source.id, url):
        old[0].unlink()
    files.replace(
        store.layout.file_in(f"{FOLDER}/{source.id}", urls.source_id(url) + suffix), data, sync=False
    )
    return len(data)


def _noted(outcome: Outcome, note: str) -> Outcome:
    return replace(outcome, notes=(*outcome.notes, note))
