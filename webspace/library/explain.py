"""What extraction leaves out of a stored page, and why."""

from __future__ import annotations

from webspace.capture.bodies import parse_content_type
from webspace.context.context import Context
from webspace.errors import WebspaceError, require
from webspace.extract import explain as pages
from webspace.extract.document import EXTRACTOR_VERSION, Engine
from webspace.extract.sniff import sniff
from webspace.hints import Command, Hint
from webspace.text.decoding import known_charset


def explain(
    ctx: Context, source: str, *, selector: str | None = None, engine: Engine | None = None
) -> pages.Explanation:
    store = ctx.require_store()
    found = store.source(source)
    row = found.current
    require(not found.is_file, "This source is a file. Only what was captured as an HTML page has blocks.")
    bodies = [(row.get("final_url") or found.url, row.get("raw"), row.get("content_type"))]
    bodies += [(part["url"], part["raw"], part["content_type"]) for part in row.get("parts", ())]
    selector = selector or row.get("selector")
    engine = engine or row.get("engine", "auto")
    explained = []
    for url, sha256, content_type in bodies:
        body = store.logs.load_raw(sha256 or "")
        if body is None:
            raise WebspaceError(
                "raw_missing",
                "The body that this source came from is not in logs/raw.",
                Hint("Clones do not have it. ", Command("fetch", found.url, force=True), " gets it again."),
            )
        media_type, charset = parse_content_type(content_type or "")
        if sniff(body, media_type, charset) == "html":
            encoding = known_charset(charset)
            explained.append(pages.explain(body, url, selector=selector, engine=engine, encoding=encoding))
    require(bool(explained), "This source was not an HTML page, so no block of it was dropped.")
    notes = [note for one in explained for note in one.notes]
    if row.get("extractor") != EXTRACTOR_VERSION:
        again = Command("refresh", found.id, offline=True)
        notes.append(
            Hint("An older extractor made the stored text. ", again, " stores what is explained here.")
        )
    return pages.Explanation(
        kept=sum(one.kept for one in explained),
        dropped=[block for one in explained for block in one.dropped],
        notes=list(dict.fromkeys(notes)),
    )
