"""Where a work was published, from Highwire's `citation_*` tags, PRISM, Dublin Core and schema.org."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import unquote

from turbohtml import Document

from webspace.extract.elements.links import Addresses
from webspace.extract.metadata.declared import Declared, Work, listed, texts_of
from webspace.extract.tree import collapse_spaces
from webspace.text.identifiers import ARXIV_ID, DOI_START

_DOI = re.compile(rf"(?i)(?:(?:info:)?doi[:/]\s*|https?://(?:dx\.)?doi\.org/)?({DOI_START}\S+)")
_DOI_IN_ADDRESS = re.compile(rf"/doi/(?:[a-z]+/)?({DOI_START}[^?#]+)")
_ARXIV = re.compile(rf"(?i)(?:arxiv[:.]\s*|arxiv\.org/(?:abs|pdf|html)/)({ARXIV_ID})")
_PREPRINT_SERVER = re.compile(r"(?i)\w*rxiv\b|ssrn|research square|preprints\b")
_IDENTIFIERS = ("dc.identifier.doi", "dc.identifier", "dcterms.identifier", "eprints.id_number")
#: Tags that only one kind of work has, and that kind. The first that a page has decides.
_TYPE_OF_TAG = {
    "citation_conference_title": "paper-conference",
    "citation_conference": "paper-conference",
    "citation_dissertation_institution": "thesis",
    "citation_technical_report_institution": "report",
    "citation_inbook_title": "chapter",
    "citation_book_title": "chapter",
}
_TYPE_OF_SCHEMA = {
    "Thesis": "thesis",
    "Chapter": "chapter",
    "Book": "book",
    "Dataset": "dataset",
    "Report": "report",
    "NewsArticle": "article-newspaper",
    "ReportageNewsArticle": "article-newspaper",
    "BlogPosting": "post-weblog",
    "DiscussionForumPosting": "post",
    "Question": "post",
}


class Publication(NamedTuple):
    """These are the fields of the same names in `Document`."""

    doi: str | None
    arxiv_id: str | None
    work_type: str | None
    journal: str | None
    volume: str | None
    issue: str | None
    page_range: str | None
    publisher: str | None
    pdf_url: str | None


def read_publication(page: Document, declared: Declared, addresses: Addresses) -> Publication:
    holders = _holders(declared.works)
    periodicals = [one for one in holders if re.search("Periodical|Publication|Book", str(one.get("@type")))]
    journal = declared.first(
        "citation_journal_title",
        "citation_conference_title",
        "citation_conference",
        "citation_inbook_title",
        "citation_book_title",
        "prism.publicationname",
        "eprints.publication",
    ) or next((name for one in reversed(periodicals) for name in texts_of(one.get("name"))), None)
    doi = _doi(declared, addresses.url if journal else None)
    doi = doi or _doi(declared, declared.first("og:url") if journal else None)

    def detail(schema_name: str, *tags: str) -> str | None:
        stated = (value for one in holders for value in texts_of(one.get(schema_name)))
        found = declared.first(*tags) or next(stated, None)
        marked = f"[property={schema_name}], [itemprop={schema_name}]"
        element = page.select_one(f":is({marked}):not(li *, [role=listitem] *)") if journal else None
        return found or (element and collapse_spaces(element.text[:40])) or None

    first = detail("pageStart", "citation_firstpage", "prism.startingpage")
    last = detail("pageEnd", "citation_lastpage", "prism.endingpage")
    # Some journals give an article's number as its first page, and its length as its last.
    is_range = first and last and (len(last) != len(first) or last > first)
    pages = f"{first}-{last}" if is_range else first
    arxiv_id = _arxiv_id(declared, doi, addresses.url)
    pdf = addresses.resolve(declared.first("citation_pdf_url") or "#")
    publisher = declared.first(
        "citation_publisher",
        "citation_dissertation_institution",
        "citation_technical_report_institution",
        "dc.publisher",
        "dcterms.publisher",
    )
    return Publication(
        doi=doi,
        arxiv_id=arxiv_id,
        work_type=_work_type(declared, journal, arxiv_id),
        journal=journal,
        volume=detail("volumeNumber", "citation_volume", "prism.volume"),
        issue=detail("issueNumber", "citation_issue", "prism.number", "prism.issueidentifier"),
        page_range=pages
        or detail("pagination", "citation_pages", "prism.pagerange", "citation_article_number"),
        publisher=publisher or (next(iter(declared.of_work("publisher")), None) if doi or journal else None),
        pdf_url=pdf if declared.first("citation_pdf_url") and pdf and pdf.startswith("http") else None,
    )


def _holders(works: list[Work]) -> list[Work]:
    """The main work, then the issue, volume and journal that it is part of."""
    found = works[:1]
    while 0 < len(found) < 4:
        holder = next(iter(listed(found[-1].get("isPartOf"))), None)
        if not isinstance(holder, dict):
            break
        found.append(holder)
    return found


def _doi(declared: Declared, url: str | None) -> str | None:
    candidates = [
        value
        for key in ("citation_doi", "prism.doi", "doi", "publication_doi", *_IDENTIFIERS)
        for value in declared.values(key)
    ]
    for work in declared.works[:1]:
        candidates += [text for key in ("identifier", "sameAs", "@id") for text in texts_of(work.get(key))]
    for candidate in candidates:
        if match := _DOI.fullmatch(candidate):
            return unquote(match[1]) if candidate.startswith("http") else match[1]
    in_address = _DOI_IN_ADDRESS.search(unquote(url or ""))
    return in_address[1].rstrip("/") if in_address else None


def _arxiv_id(declared: Declared, doi: str | None, url: str | None) -> str | None:
    candidates = (f"arxiv:{declared.first('citation_arxiv_id')}", doi or "", (url or "").partition("?")[0])
    return next((match[1] for match in map(_ARXIV.search, candidates) if match), None)


def _work_type(declared: Declared, journal: str | None, arxiv_id: str | None) -> str | None:
    if tagged := next((kind for tag, kind in _TYPE_OF_TAG.items() if declared.values(tag)), None):
        return tagged
    schemas = (str(name) for work in declared.works[:1] for name in listed(work["@type"]))
    described = next((_TYPE_OF_SCHEMA[name] for name in schemas if name in _TYPE_OF_SCHEMA), None)
    if journal and _PREPRINT_SERVER.match(journal):
        return "article"
    if journal:
        return "chapter" if described == "chapter" else "article-journal"
    if arxiv_id:
        return "article"
    return "book" if declared.values("citation_isbn") else described
