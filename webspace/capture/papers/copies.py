"""Download the first open copy that proves to be the whole of the right paper."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from webspace import urls
from webspace.capture.files import documents, receive
from webspace.capture.papers.locations import Location
from webspace.capture.papers.services import Services
from webspace.capture.papers.texts import is_abstract_alone, is_the_paper
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.context.turns import wait_for_turn
from webspace.context.works.fields import Fields
from webspace.errors import WebspaceError, file_errors
from webspace.extract.files import read_file
from webspace.store.ledger import Source

_MAX_DOWNLOADS = 5
_DOWNLOAD_SECONDS = 30.0
_TOTAL_SECONDS = 60.0
_ARXIV_PAUSE_SECONDS = 1.0
# These are about this machine, and another copy would fare no better.
_NOT_THE_COPYS_FAULT = ("cancelled", "disk_full", "permission_denied", "space_busy")


@dataclass
class Search:
    source: Source | None = None
    location: Location | None = None
    is_new: bool = False
    #: A sentence for each copy that was passed over.
    refusals: list[str] = field(default_factory=list)


def find_copy(services: Services, locations: Iterable[Location], doi: str, known: Fields) -> Search:
    ctx, stalled = services.ctx, services.stalled_hosts
    search, deadline, tried = Search(), Deadline(_TOTAL_SECONDS), set[str]()
    for listed in locations:
        if listed.holder in stalled:
            continue
        waiting = deque([listed])
        while waiting and (location := waiting.popleft()).url not in tried:
            tried.add(location.url)
            try:
                with file_errors():
                    _try(ctx, location, doi, known, deadline.within(_DOWNLOAD_SECONDS), search, waiting)
            except WebspaceError as error:
                if error.code in _NOT_THE_COPYS_FAULT:
                    raise
                if error.code == "timeout":
                    stalled.add(listed.holder)
                search.refusals.append(f"The open copy at {location.holder} was not taken: {error.message}")
            if search.source or len(tried) >= _MAX_DOWNLOADS or not deadline.left():
                return search
    return search


def _try(
    ctx: Context,
    location: Location,
    doi: str,
    known: Fields,
    deadline: Deadline,
    search: Search,
    waiting: deque[Location],
) -> None:
    """Put the copy in `search`, or the PDF that its page links to in `waiting`, or raise why not."""
    store, url, megabytes = (
        ctx.require_store(),
        urls.normalise(location.url),
        ctx.settings.download.max_source_mb,
    )
    limit = receive.Limit(megabytes, documents.over_source_limit("The file", megabytes))
    if location.holder == "arXiv":
        wait_for_turn(ctx.user_cache, "papers-turn:arxiv", _ARXIV_PAUSE_SECONDS, deadline, "arXiv")
    with documents.scratch_in(store) as scratch:
        # Plain HTTP through the guard: the address is a stranger's word, so no browser and no login.
        got = receive.over_http(ctx, location.url, scratch, deadline, limit)
        document = read_file(scratch, got.name, got.final_url, ctx.settings.ocr)
        if not is_the_paper(document, doi, known):
            raise WebspaceError("wrong_paper", "It is not the same paper, or does not show its title.")
        with scratch.open("rb") as file:
            is_pdf = b"%PDF-" in file.read(1024)
        if not is_pdf and is_abstract_alone(document.markdown):
            if not document.pdf_url:
                raise WebspaceError("wrong_paper", "It has only the abstract.")
            waiting.append(replace(location, url=document.pdf_url))
            return
        # The id that `download` would give it, so that `refresh` finds it again.
        source_id = urls.name_id(f"{url}\ndownload\nfile")
        fields = {"final_url": got.final_url, "content_type": got.media_type or None}
        arrival = documents.Arrival(scratch, got.name, source_id, url, "download", fields, document)
        status, search.source = documents.keep(ctx, arrival, accept=False)
    search.location, search.is_new = location, status == "new"
