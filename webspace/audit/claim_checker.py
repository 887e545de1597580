"""Give a claim its status, from its quotations and from what its sources say."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from webspace import clock
from webspace.audit import claim_reasons
from webspace.audit.cited_sources import CitedSources, dated
from webspace.audit.claim_ids import claim_id
from webspace.audit.claim_links import Links
from webspace.audit.claim_reasons import together
from webspace.audit.claim_results import Claim, Evidence
from webspace.audit.quote_checker import (
    READ_DIFFERENTLY,
    CitationChecker,
    Verdict,
    is_only_reread,
    since_then,
    why_no_text,
)
from webspace.audit.quotes.successors import successor
from webspace.audit.source_texts import PreparedText, source_for
from webspace.audit.support import Case, Judge, Support
from webspace.capture.outside import is_private
from webspace.context.versions import pin
from webspace.notes.claims import NoteClaim
from webspace.notes.quotations import is_name, is_term, word_count
from webspace.results import Failure, Progress
from webspace.store.ledger import Row, Source
from webspace.urls import without_credentials

_MAX_EARLIER_VERSIONS = 20
_INDEXES_KEPT = 64
#: A true quotation excuses a sentence that was not found only if it has more than this share of its words.
_SHARE_THAT_CARRIES = 0.5
_MAX_REMARKS = 6


class ClaimChecker:
    """`failures` has the failure of each link that this audit could not capture."""

    def __init__(
        self,
        sources: CitedSources,
        judge: Judge | None = None,
        *,
        look_elsewhere: bool = True,
        failures: Mapping[str, Failure] | None = None,
    ) -> None:
        self._sources = sources
        self._judge = judge or Judge()
        self._quotes = CitationChecker(sources, look_elsewhere=look_elsewhere)
        self._links = Links(sources, failures)
        self._look_elsewhere = look_elsewhere
        self._texts: dict[tuple[str, str], PreparedText | None] = {}

    def check(self, file: str, note: NoteClaim) -> Claim:
        return self.check_all([(file, note)])[0]

    def check_all(self, found: list[tuple[str, NoteClaim]], progress: Progress | None = None) -> list[Claim]:
        """Each of `found` is the name of a report and one of its claims."""
        found = [(file, _without_credentials(note)) for file, note in found]
        # Source by source, so that few texts are held in memory.
        order = sorted(range(len(found)), key=lambda position: found[position][1].urls)
        notes = (found[position][1] for position in order)
        supports = self._judge.weigh_all((_case(note, self._current(note)) for note in notes), progress)
        claims = {}
        # Backwards, to begin with the texts that are still held.
        for position, support in reversed(list(zip(order, supports, strict=True))):
            clock.check_cancelled()
            claims[position] = self._claim(*found[position], support)
        return [claims[position] for position in range(len(found))]

    def _cited(self, note: NoteClaim) -> list[Source]:
        linked = (source for url in note.urls for source in self._sources.at(url) or ())
        # Two addresses of one source may have served different versions of it.
        return list({(source.id, pin(source.current)): source for source in linked}.values())

    def _current(self, note: NoteClaim) -> list[PreparedText]:
        clock.check_cancelled()
        texts = (self._text(source, source.current) for source in self._cited(note) if not source.removed)
        return [text for text in texts if text]

    def _claim(self, file: str, note: NoteClaim, support: Support) -> Claim:
        cited, links = self._cited(note), self._links.of(note.urls, note.marks)
        unaddressed = [mark for mark in note.marks if mark.problem]
        remarks = [mark.problem for mark in unaddressed] + [each for link in links for each in link.remarks]
        claim = Claim(
            id=claim_id(note.text, note.urls),
            file=file,
            line=note.line,
            end_line=note.end_line,
            place=note.place or None,
            text=note.text,
            urls=[link.url for link in links],
            status="uncaptured",
            links=links,
            dangling=list(dict.fromkeys(mark.written for mark in unaddressed)),
            remarks=list(dict.fromkeys(remarks)),
            quotations=[found for quote in note.quotations if (found := self._quotes.verdict(file, quote))],
        )
        if cited:
            claim = self._with_status(claim, note, cited, support)
        if claim.status in ("quoted", "found", "outdated", "uncaptured") and any(
            link.doubts for link in links
        ):
            claim = replace(claim, status="doubtful")
        if claim.status == "doubtful" and not claim.unsupported:
            claim = replace(claim, unsupported=[claim.text])
        claim = replace(claim, reason=together(claim.reason, *claim.remarks[:_MAX_REMARKS]))
        if self._look_elsewhere and claim.status in ("misquoted", "doubtful", "uncaptured"):
            return self._with_other_source(claim, note, cited)
        return claim

    def _with_status(self, claim: Claim, note: NoteClaim, cited: list[Source], support: Support) -> Claim:
        current = self._current(note)
        claim = replace(claim, evidence=_evidence(support, current), other_language=support.other_language)
        if current:
            claim = replace(
                claim, support=support.score, unsupported=support.unsupported, judge=support.judge
            )
        quotes = _statements_quoted(claim, note)
        # A translation cannot be there word for word.
        translated = [
            v for v in quotes if support.other_language and v.status == "not_found" and not v.pinned
        ]
        quotes = [v for v in quotes if v not in translated]
        missing = [figure.claimed for figure in support.missing]
        if wrong := [v for v in quotes if v.status == "not_found"]:
            return replace(
                claim,
                status="misquoted",
                support=0.0,
                unsupported=[v.quote for v in wrong if v.quote in claim.text] or [claim.text],
                missing=missing,
                reason=claim_reasons.of_misquote(wrong, support, is_quote=note.is_quote),
            )
        if unchecked := next((v for v in quotes if v.status in ("unavailable", "unknown_source")), None):
            return replace(claim, status="doubtful", reason=claim_reasons.of_unchecked(unchecked))
        if old := next((v for v in quotes if v.status == "outdated"), None):
            evidence = self._quoted(old, cited)
            return replace(claim, status="outdated", reason=old.reason, now=old.nearest, evidence=evidence)
        if quotes and not translated and (note.is_quote or _rest_holds(note, support, quotes)):
            return self._as_quoted(claim, note, cited, support, quotes)
        reason = claim_reasons.of_support(support, has_translation=bool(translated))
        if support.is_found:
            return replace(claim, status="found", reason=reason)
        instead = tuple(figure.instead for figure in support.missing if figure.instead)
        claim = replace(claim, missing=missing, _instead=instead)
        if not current:
            reason = " ".join("The source has been removed." if s.removed else why_no_text(s) for s in cited)
        return self._in_earlier(claim, note, cited, current) or replace(
            claim, status="doubtful", reason=reason
        )

    def _as_quoted(
        self, claim: Claim, note: NoteClaim, cited: list[Source], support: Support, quotes: list[Verdict]
    ) -> Claim:
        evidence = [found for verdict in quotes for found in self._quoted(verdict, cited)]
        reasons = [verdict.reason for verdict in quotes]
        if note.is_quote:
            claim = replace(claim, support=1.0)
        else:
            evidence += claim.evidence
            reasons.append(claim_reasons.of_rest(support))
        evidence = list(dict.fromkeys(evidence))
        return replace(claim, status="quoted", unsupported=[], evidence=evidence, reason=together(*reasons))

    def _in_earlier(
        self, claim: Claim, note: NoteClaim, cited: list[Source], current: list[PreparedText]
    ) -> Claim | None:
        """The claim as an earlier version of one of its sources has it; None if none does."""
        for old in self._earlier(cited):
            texts = [old, *(text for text in current if text.source is not old.source)]
            support = self._judge.weigh(_case(note, texts))
            if not support.is_found:
                continue
            if is_only_reread(old.source, old.quotable.version):
                claim = replace(
                    claim, support=support.score, unsupported=[], evidence=_evidence(support, texts)
                )
                return replace(claim, status="found", missing=[], reason=READ_DIFFERENTLY)
            new = next((text for text in current if text.source is old.source), None)
            kept = {sentence.text for sentence in new.index.sentences} if new else set()
            lost = [s for number, s in support.evidence if number == 0 and s.text not in kept]
            now = successor(lost[0].text, old.quotable.finder, new.quotable.finder) if new and lost else None
            evidence = [old.evidence(sentence.line, sentence.text) for sentence in lost]
            when = dated(old.source, old.quotable.version)
            return replace(
                claim,
                status="outdated",
                evidence=list(dict.fromkeys(evidence + _evidence(support, texts))),
                now=now,
                reason=f"The version of {when} has it.{since_then(old.source, now)}",
            )
        return None

    def _earlier(self, cited: list[Source]) -> Iterator[PreparedText]:
        for source in cited:
            versions = source.versions[::-1] if source.removed else source.versions[-2::-1]
            yield from filter(
                None, (self._text(source, version) for version in versions[:_MAX_EARLIER_VERSIONS])
            )

    def _quoted(self, verdict: Verdict, cited: list[Source]) -> list[Evidence]:
        """Where a quotation is: its whole sentence, which shows what the quotation left out."""
        source = next((source for source in cited if source.id == verdict.id), None)
        if source is None or verdict._found_in is None:
            return []
        version, passage = verdict._found_in
        if (text := self._text(source, version)) is None:
            return []
        around = (s.text for s in text.index.sentences if s.line == passage.line and passage.text in s.text)
        return [text.evidence(passage.line, next(around, passage.text))]

    def _with_other_source(self, claim: Claim, note: NoteClaim, cited: list[Source]) -> Claim:
        if quoted := next((v for v in claim.quotations if v.other_id and not is_term(v.quote)), None):
            return _elsewhere(claim, self._sources.store.source(str(quoted.other_id)))
        if claim.status == "misquoted":
            return claim
        own = {source.id for source in cited}
        found = source_for(self._sources, note.text, note.link_texts, other_than=own)
        return _elsewhere(claim, found[0].source) if found else claim

    def _text(self, source: Source, version: Row) -> PreparedText | None:
        key = (source.id, f"{pin(version)} {version.get('twin_blob')}")
        if key not in self._texts:
            if len(self._texts) >= _INDEXES_KEPT:
                del self._texts[next(iter(self._texts))]
            quotable = self._sources.text(version)
            self._texts[key] = PreparedText(source, quotable) if quotable else None
        return self._texts[key]


def _without_credentials(note: NoteClaim) -> NoteClaim:
    """A sentence may spell out an address, and a reason repeats a sentence's words."""
    quotations = [replace(each, quote=without_credentials(each.quote)) for each in note.quotations]
    return replace(note, text=without_credentials(note.text), quotations=quotations)


def _elsewhere(claim: Claim, other: Source) -> Claim:
    return replace(claim, other_id=other.id, other_url=other.url, _other_is_private=is_private(other))


def _case(note: NoteClaim, texts: list[PreparedText]) -> Case:
    return Case(note.text, [text.index for text in texts], note.link_texts, note.starts_with_name)


def _evidence(support: Support, texts: list[PreparedText]) -> list[Evidence]:
    """A table's heads say little alone, and a row little without them, so they follow its first row."""
    headers = {sentence.header for _, sentence in support.evidence}
    shown: list[Evidence] = []
    for number, sentence in support.evidence:
        text = texts[number]
        is_heads = sentence in text.table_heads.values()
        if is_heads and (shown or sentence.text in headers):
            continue
        with_heads = filter(None, (sentence, text.table_heads.get(sentence.line)))
        shown += [text.evidence(each.line, each.text) for each in with_heads]
    return list(dict.fromkeys(shown))


def _statements_quoted(claim: Claim, note: NoteClaim) -> list[Verdict]:
    """A quoted term, title or name is no statement."""
    if note.is_quote:
        return claim.quotations
    return [v for v in claim.quotations if not (is_term(v.quote) or is_name(v.quote, note.text))]


def _rest_holds(note: NoteClaim, support: Support, quotes: list[Verdict]) -> bool:
    """Whether the words around true quotations give no reason for doubt."""
    if any(all(figure.claimed not in verdict.quote for verdict in quotes) for figure in support.missing):
        return False
    if support.is_contradicted:
        return False
    quoted_words = sum(word_count(verdict.quote) for verdict in quotes)
    return support.is_found or quoted_words > _SHARE_THAT_CARRIES * word_count(note.text)
