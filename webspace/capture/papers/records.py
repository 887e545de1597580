"""A DOI's record: from Crossref, or by negotiation with the resolver if another agency registered it."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any

from webspace import urls
from webspace.capture.papers.services import (
    CROSSREF,
    MAX_REPLY_BYTES,
    RESOLVER,
    Services,
    objects_in,
    text_in,
)
from webspace.context.works import csl
from webspace.context.works.fields import Fields, clean
from webspace.context.works.standing import Notice, NoticeKind
from webspace.net.response import Response
from webspace.terminal import one_line
from webspace.text import identifiers
from webspace.text.identifiers import Identifier
from webspace.text.markup import plain_text
from webspace.text.tex import without_formulas

_CSL = "application/vnd.citationstyles.csl+json"
# The abstract is left out: it is the publisher's text, and would be most of the ledger.
_KEPT = (
    *("type", "title", "author", "editor", "issued", "container-title", "volume", "issue", "page", "number"),
    *("publisher", "language", "version"),
)
# Crossmark's types of update. A new version or edition says nothing against the old one.
_KINDS: dict[str, NoticeKind] = {
    "retraction": "retraction",
    "partial_retraction": "retraction",
    "withdrawal": "retraction",
    "removal": "retraction",
    "expression_of_concern": "concern",
    "correction": "correction",
    "corrigendum": "correction",
    "erratum": "correction",
    "addendum": "correction",
    "clarification": "correction",
}
_RETRACTED_TITLE = re.compile(r"(?:RETRACTED(?: ARTICLE)?|WITHDRAWN):")


@dataclass(frozen=True)
class Record:
    doi: str
    #: False if no agency knows the DOI.
    exists: bool = True
    #: Empty for a DOI whose agency gives no record.
    fields: Fields = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    #: The arXiv id of its preprint, if the publisher gave one.
    arxiv_id: str = ""


def look_up(services: Services, doi: str) -> Record:
    """Raises `Unanswered` if the services could not say."""
    return in_crossref(services, doi) or _negotiate(services, doi)


def in_crossref(services: Services, doi: str) -> Record | None:
    """None if Crossref did not register the DOI. Another agency may have."""
    url, endpoint = services.address(CROSSREF, f"works/{doi}"), services.endpoint(CROSSREF)
    record = None
    with services.asking(CROSSREF) as deadline:
        response = endpoint.request("GET", url, deadline, max_bytes=MAX_REPLY_BYTES, retries=1)
        # Crossref's own 404 is a line of text. A page is a proxy's, or that of a wrong address.
        if response.status != 404 or response.media_type == "text/html":
            endpoint.require_success(response)
            item = next(iter(objects_in(endpoint.json(response).get("message"))), {})
            record = read_record(doi, item)
            # A DOI that was merged into another is redirected to it.
            is_of_another = text_in(item, "DOI").lower() != doi.lower() and not _was_forwarded(url, response)
            if record is None or is_of_another:
                raise endpoint.unrecognised(f"the record of doi:{doi}")
    services.succeed(CROSSREF)
    return record


def read_record(doi: str, item: dict[str, Any]) -> Record | None:
    """From Crossref's JSON or from CSL JSON. None if it is neither."""
    given = csl.fields_of(item)
    for name in ("title", "container-title", "publisher"):
        given[name] = plain_text(without_formulas(text_in(given, name)))
    fields = clean({name: given.get(name) for name in _KEPT})
    if not (fields.get("title") or identifiers.doi_of(text_in(item, "DOI"))):
        return None
    if fields.get("number") == fields.get("page"):
        fields.pop("number", None)
    return Record(doi, True, fields, _notices(doi, item, fields.get("title", "")), _preprint(item))


def _negotiate(services: Services, doi: str) -> Record:
    url = Identifier("doi", doi).address(services.ctx.settings.resolvers)
    with services.asking(RESOLVER) as deadline:
        response = services.ctx.http.request("GET", url, deadline, headers={"Accept": _CSL})
        was_forwarded = _was_forwarded(url, response)
        # After a redirect, a 404 is the publisher's or the agency's: the resolver did know the DOI.
        if response.status == 404 and not was_forwarded:
            return Record(doi, exists=False)
        is_passing = response.status == 429 or response.status >= 500
        if is_passing or not (was_forwarded or response.status == 406):
            response.raise_for_status()
    services.succeed(RESOLVER)
    try:
        item = json.loads(response.body)
    except (ValueError, RecursionError):
        return Record(doi)  # some agencies send the landing page whatever is asked for
    return read_record(doi, next(iter(objects_in(item)), {})) or Record(doi)


def _was_forwarded(url: str, response: Response) -> bool:
    return urls.normalise(response.url) != urls.normalise(url)


def _notices(doi: str, item: dict[str, Any], title: str) -> tuple[Notice, ...]:
    # A notice lists what it updates. Some publishers file a retraction under the paper's own DOI.
    targets = objects_in(item.get("update-to"))
    own = [update for update in targets if text_in(update, "DOI").lower() == doi.lower()]
    updates = sorted([*objects_in(item.get("updated-by")), *own], key=_date)
    notices: dict[tuple[str, str], Notice] = {}
    for update in updates:
        name = re.sub(r"[ -]", "_", text_in(update, "type").lower())
        if name == "reinstatement":
            notices = {key: notice for key, notice in notices.items() if notice.kind != "retraction"}
        elif kind := _KINDS.get(name):
            label = one_line(text_in(update, "label"), 60) or name.replace("_", " ").capitalize()
            notice_doi = identifiers.doi_of(text_in(update, "DOI")) or ""
            # The publisher and Retraction Watch often report the same notice.
            notices.setdefault((kind, notice_doi.lower()), Notice(kind, label, notice_doi, _date(update)))
    is_retracted = any(notice.kind == "retraction" for notice in notices.values())
    if _RETRACTED_TITLE.match(title) and not (is_retracted or targets):
        return (*notices.values(), Notice("retraction", "its registered title says so", "", ""))
    return tuple(notices.values())


def _date(update: dict[str, Any]) -> str:
    return str(clean({"issued": csl.date_of(update.get("updated"))}).get("issued", ""))


def _preprint(item: dict[str, Any]) -> str:
    for relations in objects_in(item.get("relation")):
        for preprint in objects_in(relations.get("has-preprint")):
            if arxiv_id := identifiers.arxiv_id_of(text_in(preprint, "id")):
                return arxiv_id
    return ""
