"""What follows the capture of a paper, or the publisher's refusal: its record, and an open copy."""

from __future__ import annotations

from dataclasses import replace

from webspace import urls
from webspace.capture import answers
from webspace.capture.model import Outcome, Request
from webspace.capture.papers.copies import Search, find_copy
from webspace.capture.papers.locations import locations_of
from webspace.capture.papers.records import Record, look_up
from webspace.capture.papers.registry import Registry, is_withheld, unknown_doi
from webspace.capture.papers.services import Services, Unanswered
from webspace.capture.papers.texts import is_abstract_alone
from webspace.context.context import Context
from webspace.context.works.fields import Fields, clean, of_version
from webspace.context.works.standing import ASKED, COPY_FROM, COPY_VERSION, FULL_TEXT, standing_of
from webspace.context.works.titles import is_another_paper
from webspace.errors import WebspaceError
from webspace.hints import joined
from webspace.store import ledger
from webspace.store.ledger import Source
from webspace.store.store import Store
from webspace.text import identifiers
from webspace.text.identifiers import Identifier

# The ways in which a publisher does not give a paper. Any other failure is not the publisher's doing.
_REFUSALS = (
    *("http_error", "challenge", "login_required", "empty_page", "error_page", "timeout", "network_error"),
    *(
        "dead_link",
        "never_archived",
        "no_good_copy",
        "archive_unavailable",
        "too_many_redirects",
        "ssrf_blocked",
    ),
)
# These have DOIs too, and their page is short because there is no more to read.
_WITHOUT_FULL_TEXT = ("dataset", "software", "webpage", "post", "post-weblog", "entry", "figure", "graphic")


def has_only_abstract(store: Store, source: Source) -> bool:
    """Whether this is the page of a paper, without the paper. It uses no network."""
    row, described = source.current, source.described
    is_paper = row.get("doi") or row.get("arxiv_id") or described.get("DOI") or described.get("arxiv")
    if (
        not is_paper
        or (source.is_file and not row.get("html"))
        or row.get("selector")
        or COPY_FROM in described
    ):
        return False
    if (described.get("type") or row.get("work_type")) in _WITHOUT_FULL_TEXT:
        return False
    text = store.version_text(row)
    return bool(text and is_abstract_alone(text.body))


def names_a_site(ctx: Context, doi: str, title: str) -> bool:
    """Whether a DOI is meant to lead to the home page with this title, as that of a database is."""
    try:
        record = look_up(Services(ctx), doi)
    except Unanswered:
        return False
    is_about_it = bool(title and record.fields) and not is_another_paper({"title": title}, record.fields)
    return is_about_it or record.fields.get("type") in _WITHOUT_FULL_TEXT


def complete(ctx: Context, registry: Registry, outcome: Outcome) -> Outcome:
    """The outcome with what the registry says, or that of an open copy if the page has only the abstract."""
    store, request, source = ctx.require_store(), outcome.request, outcome.source
    if source is None or is_withheld(source):
        return outcome
    notes: list[str] = []
    copy = _stored_copy(store, source.id)
    is_new = False
    if not outcome.cached:
        record = None
        if outcome.status != "same" or request.force or ASKED not in source.described:
            record = registry.describe_source(source)
            source = store.source(source.id)
        lacks_text = source.current.get("teaser") or has_only_abstract(store, source)
        if lacks_text and not copy and (outcome.status != "same" or request.force or record):
            known = of_version(source.current) | clean(source.described)
            search = _take_copy(ctx, registry, registry.doi_of(source)[0], record, known, source)
            copy, is_new, notes = search.source, search.is_new, search.refusals
            if copy:
                registry.write(source.id, source.url, {FULL_TEXT: copy.id})
                source = store.source(source.id)
    notes += registry.services.take_problems()
    # Whoever gives an identifier wants the paper. Whoever gives a page's address wants that page.
    if copy and _is_identifier(ctx, request.url):
        return _outcome_of(request, copy, is_new, notes)
    if copy:
        notes.append(f"This page has only the abstract. The full text is source {copy.id}, an open copy.")
    notes += standing_of(source.described).sentences
    return replace(outcome, source=source, notes=(*outcome.notes, *notes))


def instead_of(ctx: Context, registry: Registry, request: Request, doi: str, error: WebspaceError) -> Outcome:
    """An open copy of a paper that could not be captured. Without one, keep its record and raise."""
    store, url = ctx.require_store(), Identifier("doi", doi).address(ctx.settings.resolvers)
    held = store.index.for_url(request.url)
    if error.code not in _REFUSALS or (held and not held.removed):
        raise error
    # The id that the publisher's page will have, if it is ever captured.
    record_id, url = urls.source_id(url), urls.normalise(url)
    if copy := _stored_copy(store, record_id):
        answers.forget(store, request.url)
        return _outcome_of(request, copy, False, [])
    record, notes = registry.record_of(doi), list[str]()
    if record and not record.exists:
        raise unknown_doi(doi)
    if record and record.fields:
        registry.write_record(record_id, url, record)
        search = _take_copy(ctx, registry, doi, record, record.fields, None)
        notes = search.refusals
        if search.source:
            registry.write(record_id, url, {FULL_TEXT: search.source.id})
            answers.forget(store, request.url)
            notes = [f"The publisher did not give the paper: {error.message}", *notes]
            return _outcome_of(
                request, search.source, search.is_new, notes + registry.services.take_problems()
            )
        notes += standing_of(ledger.description(store.index.rows(record_id))).sentences
        notes.append("Its record is kept in the bibliography.")
    if notes := notes + registry.services.take_problems():
        hint = joined(" ", [error.hint, *notes])
        raise WebspaceError(error.code, error.message, hint, error.status, error.retry_after)
    raise error


def _take_copy(
    ctx: Context, registry: Registry, doi: str, record: Record | None, known: Fields, page: Source | None
) -> Search:
    if not ctx.settings.resolvers.open_copies:
        return Search()
    named = identifiers.in_address(page.url, ctx.settings.resolvers) if page else None
    arxiv_id = known.get("arxiv") or (record.arxiv_id if record else "")
    preprint = Identifier("arxiv", arxiv_id) if arxiv_id else None
    if named and named.scheme == "arxiv":
        # The link is to the preprint itself, perhaps to one version of it.
        preprint, doi = named, ""
    search = find_copy(registry.services, locations_of(registry.services, doi, preprint), doi, known)
    if search.source and search.location:
        copy = search.source
        if record and record.exists:
            registry.write_record(copy.id, copy.url, record)
        about = {COPY_FROM: search.location.holder, COPY_VERSION: search.location.version}
        names = {"title": known.get("title"), "arxiv": preprint and not doi and preprint.value}
        if doi and not record:
            names["DOI"] = doi
        registry.write(copy.id, copy.url, about | {name: value for name, value in names.items() if value})
        search.source = ctx.require_store().source(copy.id)
    return search


def _stored_copy(store: Store, member_id: str) -> Source | None:
    copy_id = ledger.description(store.index.rows(member_id), "registry").get(FULL_TEXT)
    copy = store.index.get(copy_id) if isinstance(copy_id, str) else None
    return copy if copy and not copy.removed and store.has_files(copy) else None


def _is_identifier(ctx: Context, url: str) -> bool:
    named = identifiers.in_address(url, ctx.settings.resolvers)
    return bool(named and urls.normalise(named.address(ctx.settings.resolvers)) == urls.normalise(url))


def _outcome_of(request: Request, copy: Source, is_new: bool, notes: list[str]) -> Outcome:
    sentences = (*notes, *standing_of(copy.described).sentences)
    return Outcome(request, "new" if is_new else "same", copy.url, copy, notes=sentences)
