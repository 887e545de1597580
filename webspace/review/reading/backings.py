"""The passages that a claim rests on, with the one that explains its status first."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from webspace.audit.captured import Quotable, quotable
from webspace.audit.claim_results import Claim
from webspace.audit.quote_checker import Verdict
from webspace.audit.quotes.matching import Passage
from webspace.context.versions import version_with_hash
from webspace.review.reading.table_rows import TableRow, row_at
from webspace.review.typeset.excerpts import formulas_of
from webspace.review.typeset.marks import Pointer, at_words, letters
from webspace.store import ledger
from webspace.store.ledger import Row, Source
from webspace.store.store import Store
from webspace.text.formulas import formulas_in

FRAGMENT = re.compile(r"#?(:~:text=[^\s<>\")]+)")

_TEXTS_KEPT = 32
_MOST_EVIDENCE = 3
_MOST_PLACES = 200
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# A figure as short as "5" stands somewhere in any source, and means nothing there.
_LEAST_TELLING_FIGURE = 3


@dataclass(frozen=True)
class Backing:
    """A passage that a claim rests on, or the nearest to it."""

    source: Source
    version: Row
    #: Empty, and `line` None, when the source has nothing like the claim.
    text: str = ""
    line: int | None = None
    page: int | None = None
    page_label: str | None = None
    #: How often the same words stand earlier on the line.
    nth: int = 0
    #: The directive that opens the live page here, if it is known already.
    fragment: str = ""
    #: The figures in it that the claim's reason names.
    figures: tuple[str, ...] = ()
    #: Those of its source, if it seems to have any.
    formulas: frozenset[str] = frozenset()
    #: If it is a row of a table: that, and the column that the claim is about.
    row: TableRow | None = None
    column: int | None = None
    #: The note's wording, if it misquotes the passage.
    misquote: str | None = None
    #: Whether the current version lacks the passage, and what it has in its place, if anything.
    is_outdated: bool = False
    now: str | None = None
    #: Unique in the space, and fit to be an HTML id.
    key: str = ""

    @property
    def pointer(self) -> Pointer:
        """Finds the part of it to open on."""
        if self.row and self.column is not None:
            return functools.partial(self.row.place_of, self.column)
        return at_words(self.figures)


class BackingFinder:
    """Keeps the last few texts that it has searched."""

    def __init__(self, store: Store) -> None:
        self._store = store
        # By a version's row as JSON, because a dict cannot be a key.
        self._texts = functools.lru_cache(_TEXTS_KEPT)(lambda row: quotable(store, json.loads(row)))

    def text(self, version: Row) -> Quotable | None:
        return self._texts(json.dumps(version))

    def of(self, claim: Claim, cited: list[Source], written: str) -> list[Backing]:
        """At least one for each cited source. `written` is the claim's lines of the note, with its links."""
        found = []
        if claim.status in ("quoted", "outdated", "misquoted"):
            quoted = (self._of_quotation(claim, each, cited, written) for each in claim.quotations)
            found = sorted(filter(None, quoted), key=lambda each: (not each.misquote, not each.is_outdated))
        if not found or (claim.status == "outdated" and not found[0].is_outdated):
            found = self._with_figures(claim, list(self._of_evidence(claim, cited)))
        shown = {backing.version["id"] for backing in found}
        others = {
            source.current["id"]: source.current for source in cited if source.current["id"] not in shown
        }
        return [*map(self._with_formulas, found), *map(self._at, others.values())]

    def in_version(self, version: Row, backing: Backing) -> Backing | None:
        """The passage in any version of its source, or None if that version lacks it."""
        if ledger.text_blob(version) == ledger.text_blob(backing.version):
            return backing if backing.line else None
        return self._locate(version, backing.text) if backing.text else None

    def _of_quotation(
        self, claim: Claim, verdict: Verdict, cited: list[Source], written: str
    ) -> Backing | None:
        source = next((source for source in cited if source.id == verdict.id), None)
        if source is None:
            return None
        if has_it := version_with_hash(source, verdict.version or ""):
            pinned = version_with_hash(source, verdict.pinned or "") or has_it
            places = (self._locate(version, verdict.quote, written, claim) for version in (pinned, has_it))
            backing = next(filter(None, places), None)
            is_outdated = verdict.status == "outdated"
            now = verdict.nearest if is_outdated else None
            return backing and replace(backing, is_outdated=is_outdated, now=now)
        is_misquote = claim.status == "misquoted" and verdict.nearest
        nearest = self._locate(source.current, verdict.nearest or "") if is_misquote else None
        return nearest and replace(nearest, misquote=verdict.quote)

    def _of_evidence(self, claim: Claim, cited: list[Source]) -> Iterator[Backing]:
        for number, evidence in enumerate(claim.evidence[:_MOST_EVIDENCE]):
            versions = (version_with_hash(s, evidence.version) for s in cited if s.id == evidence.id)
            if version := next(filter(None, versions), None):
                backing = replace(self._at(version), text=evidence.text, line=evidence.line)
                backing = replace(backing, page=evidence.page, page_label=evidence.page_label)
                is_outdated = claim.status == "outdated" and number == 0
                yield replace(backing, is_outdated=True, now=claim.now) if is_outdated else backing

    def _with_figures(self, claim: Claim, found: list[Backing]) -> list[Backing]:
        """Put first the passage with the figure that the reason names, which need not be the closest one."""
        sought = claim._instead or [each for each in claim.missing if len(each) >= _LEAST_TELLING_FIGURE]
        if sought and not any(_figures_in(backing.text, sought[:1]) for backing in found):
            with_it = (self._nearest_with(backing, sought[0], claim) for backing in found)
            found = [*islice(filter(None, with_it), 1), *found]
        marked = [self._pointed(backing, claim) for backing in found]
        # A title or a table's heads say little by themselves, and a row is shown under its heads.
        marked = [each for each in marked if each.is_outdated or not _is_label(each)] or marked
        return sorted(marked, key=lambda backing: not _figures_in(backing.text, sought[:1]))

    def _pointed(self, backing: Backing, claim: Claim) -> Backing:
        """With the figures that the reason names, and in a table the cell that the claim is about."""
        figures = _figures_in(backing.text, [*claim._instead, *claim.missing])
        text = self.text(backing.version) if " | " in backing.text else None
        row = row_at(text.text.body, (backing.line or 0) - text.text.first_line + 1) if text else None
        if row is None:
            return replace(backing, figures=figures)
        if not claim.missing:
            figures = _figures_in(backing.text, _NUMBER.findall(claim.text))
        return replace(backing, figures=figures, row=row, column=row.column_for(claim.text, figures))

    def _with_formulas(self, backing: Backing) -> Backing:
        if any(formulas_in(backing.text)) and (text := self.text(backing.version)):
            return replace(backing, formulas=formulas_of(text.text.body))
        return backing

    def _nearest_with(self, near: Backing, figure: str, claim: Claim) -> Backing | None:
        if (text := self.text(near.version)) is None:
            return None
        first_line, pointer = text.text.first_line, at_words([figure])
        having = [
            (line, words)
            for line, words in text.finder.sentences
            if any(pointer(words)) or (claim._instead and _figures_in(words, [figure]))
        ]
        if not having:
            return None
        line, words = min(having, key=lambda each: abs(first_line + each[0] - 1 - (near.line or 0)))
        backing = replace(self._at(near.version), text=words, line=first_line + line - 1)
        for page in text.finder.pages_of(line, line)[:1]:
            backing = replace(backing, page=page.number, page_label=page.label)
        return backing

    def _locate(
        self, version: Row, words: str, written: str = "", claim: Claim | None = None
    ) -> Backing | None:
        text = self.text(version)
        if text is None or not (passage := text.find(words)):
            return None
        if claim and (places := list(islice(text.finder.find_all(words), _MOST_PLACES))):
            passage = max(places, key=lambda place: _fit(place, written, claim))
        return replace(
            self._at(version),
            text=words,
            line=text.line_of(passage),
            page=passage.page,
            page_label=passage.page_label,
            nth=letters(passage.before).count(letters(words)),
            fragment=passage.fragment,
        )

    def _at(self, version: Row) -> Backing:
        """With the source that stores the version. A link may have served versions of several sources."""
        return Backing(self._store.source(version["id"], removed=True), version)


def _is_label(backing: Backing) -> bool:
    if backing.figures and not backing.row:
        return False
    is_title = letters(backing.text) == letters(backing.version.get("title") or "")
    return is_title or bool(backing.row and backing.row.is_header)


def _fit(place: Passage, written: str, claim: Claim) -> tuple[bool, bool, int]:
    """Ranks places with a quotation's words: the one that its link names, else the most like the claim."""
    is_named = place.fragment in FRAGMENT.findall(written)
    is_on_page = str(place.page) in re.findall(r"#page=(\d+)", written)
    own_words = set(re.findall(r"\w+", claim.text.lower())) - set(re.findall(r"\w+", place.text.lower()))
    lead = re.split(r"[.!?。] ", place.before)[-1]
    return is_named, is_on_page, len(own_words.intersection(re.findall(r"\w+", lead.lower())))


def _figures_in(text: str, figures: list[str] | tuple[str, ...]) -> tuple[str, ...]:
    """Those that the text has. In a table the unit may be in the column's head, so the number will do."""
    found = []
    for figure in figures:
        forms = [figure, *_NUMBER.findall(figure)[:1]] if " | " in text else [figure]
        found += [form for form in forms if any(at_words([form])(text))][:1]
    return tuple(found)
