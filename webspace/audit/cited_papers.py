"""What a citation shows beyond its text: the wrong paper, an abstract alone, a key of two works."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from webspace.audit.cited_sources import CitedSources
from webspace.audit.claim_results import ClaimLink
from webspace.capture.papers.completing import has_only_abstract
from webspace.capture.papers.rechecking import recheck
from webspace.capture.papers.registry import Registry, is_withheld
from webspace.context.context import Context
from webspace.context.works.fields import Fields, first_creator
from webspace.context.works.standing import standing_of
from webspace.context.works.titles import family_names, is_another_paper, main_title, telling_words, words_of
from webspace.context.works.work import Work
from webspace.hints import Hint
from webspace.notes.model import Mark, Reference
from webspace.store.ledger import Source
from webspace.terminal import one_line
from webspace.text import dates, identifiers

if TYPE_CHECKING:
    from webspace.notes.report import ReadReport

_AUTHOR_AND_YEAR = re.compile(
    r"""
    \W*(?P<family>[A-ZÀ-Þ][^\W\d][\w'’-]+)                       # "Smith"
    (?:[ ]et[ ]al\.?|[ ](?:and|&)[ ][A-ZÀ-Þ][\w'’-]+)           # not a lone name, as in "Nature 2020"
    (?:,?[ ]\(?(?:19|20)\d\d[a-z]?)?\W*
    """,
    re.VERBOSE,
)
_QUOTED = re.compile(r"[\"“](.+?)[,.]?[\"”]")
#: With fewer words, what looks like a title may be a label, such as "Full text".
_TITLE_WORDS = 3
#: A reference with this share of a title's words has the title, wherever it stands and whatever is around it.
_TITLE_IS_THERE = 0.75


class CitedPapers:
    """Remembers what it has worked out, so it serves one audit."""

    def __init__(self, sources: CitedSources) -> None:
        self._sources = sources
        self._is_abstract: dict[str, bool] = {}

    def completed(self, link: ClaimLink, address: str, marks: Sequence[Mark]) -> ClaimLink:
        if address.startswith("@") and (clash := self._sources.works.clash(address)):
            return replace(link, remarks=[Hint(f"{clash.message} ", clash.hint)])
        present = [source for source in self._sources.at(address) or () if not source.removed]
        work = work_of(self._sources, address, present)
        if work is None:
            return link
        # Notices belong to the paper, whichever of its texts the link leads to, and if it has none.
        standing = replace(standing_of(work.described), copy_from="")
        doubts = [*standing.doubts, *_wrong_paper(work, address, marks)]
        remarks = standing.remarks
        if present and "DOI" in work.fields and not work.record and any(map(is_withheld, present)):
            remarks.append("Nobody was asked whether it is retracted, since it was read in private.")
        if present and all(map(self._has_only_abstract, present)):
            remarks.append("It was checked against the abstract alone.")
        if standing.unregistered_doi and not present:
            # The claim stays uncaptured, as it does when a link leads to such a DOI.
            doubts, remarks = [], doubts + remarks
        said = " ".join(link.remarks)
        return replace(
            link,
            doubts=link.doubts + [doubt for doubt in doubts if doubt not in said],
            remarks=[remark for remark in doubts + remarks if remark not in said] + link.remarks,
        )

    def _has_only_abstract(self, source: Source) -> bool:
        if source.id not in self._is_abstract:
            self._is_abstract[source.id] = has_only_abstract(self._sources.store, source)
        return self._is_abstract[source.id]


def work_of(sources: CitedSources, address: str, present: list[Source]) -> Work | None:
    """The work that a link cites, if it may be a paper. An ordinary page does not need the catalogue."""
    if address.startswith("@") or _is_identifier(sources, address):
        return sources.works.named(address)
    for source in present:
        if source.is_file or "DOI" in source.described or {"doi", "arxiv_id"} & source.current.keys():
            return sources.works.of(source)
    return None


def look_up_cited(ctx: Context, reports: Iterable[ReadReport], registry: Registry) -> list[str]:
    """Get the record of each cited paper that has none. Gives a line for each service that did not answer."""
    links = {url for report in reports for claim in report.claims for url in claim.urls}
    sources = CitedSources(ctx.public())
    works = [work_of(sources, link, sources.at(link) or []) for link in sorted(links)]
    return recheck(ctx, filter(None, works), again=False, registry=registry)[1]


def _is_identifier(sources: CitedSources, address: str) -> bool:
    return bool(identifiers.parse(address) or identifiers.in_address(address, sources.resolvers))


def _wrong_paper(work: Work, address: str, marks: Sequence[Mark]) -> list[str]:
    record = work.record
    if "title" not in record:
        return []
    is_wrong = address.startswith("@") and work.has_wrong_doi
    if not (is_wrong or any(_names_another(mark, record) for mark in marks if mark.url == address)):
        return []
    author = first_creator(record)
    about = ", ".join(filter(None, (author.get("family"), dates.year_of(record.get("issued", "")))))
    paper = f'"{one_line(record["title"], 200)}"' + (f" ({about})" if about else "")
    return [f"The DOI {work.described['DOI']} is of another paper than the reference names: {paper}."]


def _names_another(mark: Mark, record: Fields) -> bool:
    if mark.reference and mark.reference.text:
        entry = mark.reference
        # "Lind (2020), the Bergen cohort study" and "Bergen study of naps" describe a paper in other words.
        is_formal = bool(entry.authors or entry.year) and not entry.title[:1].islower()
        has_title = is_formal or _looks_like_a_title(entry.title)
        return _entry_names_another(entry if has_title else replace(entry, title=""), record)
    # The words of a link are mostly the author's own prose. Only a citation's forms name a paper.
    if cited := _AUTHOR_AND_YEAR.fullmatch(mark.written):
        return _has_other_authors([cited["family"]], record)
    if _looks_like_a_title(mark.written):
        return _entry_names_another(Reference(text=mark.written, title=mark.written), record)
    return False


def _looks_like_a_title(text: str) -> bool:
    long_words = [word for word in text.split() if len(word) > 3]
    is_title_case = len(long_words) > _TITLE_WORDS and all(word[0].isupper() for word in long_words)
    return is_title_case or bool(_QUOTED.fullmatch(text.strip()))


def _entry_names_another(reference: Reference, record: Fields) -> bool:
    title, words = telling_words(main_title(record["title"])), telling_words(reference.text)
    if not title or len(title & words) >= _TITLE_IS_THERE * len(title):
        return False
    # Styles in chemistry and physics give no title, and the journal may have been taken for one.
    journal = words_of(f"{record.get('container-title', '')} {record.get('publisher', '')}")
    own = {
        word for word in telling_words(reference.title) if not any(full.startswith(word) for full in journal)
    }
    if len({word for word in own - family_names(record) if not word.isdigit()}) >= _TITLE_WORDS:
        named = {"title": reference.title, "author": [{"literal": name} for name in reference.authors]}
        return is_another_paper(named, record)
    return bool(reference.year) and _has_other_authors(reference.authors, record, reference.text)


def _has_other_authors(authors: Sequence[str], record: Fields, text: str = "") -> bool:
    cited = set(words_of(" ".join([*authors, text])))
    registered = family_names(record)
    return bool(authors and registered) and all(map(str.isascii, registered)) and not cited & registered
