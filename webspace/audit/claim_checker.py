"""Give a claim its status, from its quotations and from what its sources say."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from webspace.audit import claim_reasons
from webspace.audit.captured import Quotable
from webspace.audit.cited_sources import CitedSources, dated, shown_address
from webspace.audit.claim_results import Claim, Evidence
from webspace.audit.quote_checker import (
    READ_DIFFERENTLY,
    CitationChecker,
    Verdict,
    is_only_reread,
    since_then,
    why_no_text,
)
from webspace.audit.quotes.matching import QuoteFinder
from webspace.audit.quotes.successors import successor
from webspace.audit.support import SentenceIndex, Support, likely_part, weigh
from webspace.context.versions import pin
from webspace.errors import WebspaceError
from webspace.notes.claims import NoteClaim
from webspace.notes.quotations import is_name, is_term, word_count
from webspace.store.ledger import Row, Source
from webspace.terminal import one_line

_MAX_EVIDENCE_CHARS = 1000
_MAX_EARLIER_VERSIONS = 20
_MAX_OTHER_SOURCES = 3
_INDEXES_KEPT = 64
#: Among many sources one is bound to be a little like any claim, so another source has to be closer.
_CLOSE_ELSEWHERE = 0.7
#: A shorter quotation, as in scare quotes, does not excuse a sentence that is close to no passage.
_WORDS_THAT_CARRY = 3


@dataclass(frozen=True)
class _Text:
    """One version of a source, prepared for claims."""

    source: Source
    quotable: Quotable
    index: SentenceIndex

    def evidence(self, line: int, text: str) -> Evidence:
        pages = self.quotable.finder.pages_of(line, line)
        return Evidence(
            id=self.source.id,
            line=self.quotable.text.first_line + line - 1 if line else 2,
            text=one_line(text, _MAX_EVIDENCE_CHARS),
            url=self.source.url,
            version=pin(self.quotable.version),
            page=pages[0].number if pages else None,
            page_label=pages[0].label if pages else None,
            ocr=any(page.is_ocr for page in pages),
        )


class ClaimChecker:
    """`failures` has the error of each address that could not be fetched."""

    def __init__(
        self,
        sources: CitedSources,
        *,
        strict: bool = False,
        look_elsewhere: bool = True,
        failures: Mapping[str, WebspaceError] | None = None,
    ) -> None:
        self._sources = sources
        self._quotes = CitationChecker(sources, strict=strict, look_elsewhere=look_elsewhere)
        self._strict = strict
        self._look_elsewhere = look_elsewhere
        self._failures = failures or {}
        self._texts: dict[tuple[str, str], _Text | None] = {}

    def check(self, file: str, note: NoteClaim) -> Claim:
        linked = (source for url in note.urls for source in self._sources.at(url) or ())
        # Two addresses of one source may have served different versions of it.
        cited = list({(source.id, pin(source.current)): source for source in linked}.values())
        claim = Claim(
            file=file,
            line=note.line,
            end_line=note.end_line,
            text=note.text,
            urls=[shown_address(url) for url in note.urls],
            status="uncaptured",
            quotations=[found for quote in note.quotations if (found := self._quotes.verdict(file, quote))],
            _strict=self._strict,
        )
        if cited:
            claim = self._judge(claim, note, cited)
        absent = [url for url in note.urls if not self._sources.at(url)]
        remarks = claim_reasons.of_absent(absent, note.dangling, self._failures, are_all=not cited)
        claim = replace(claim, reason=claim_reasons.together(claim.reason, *remarks))
        if self._look_elsewhere and claim.status in ("misquoted", "doubtful", "uncaptured"):
            return self._with_other_source(claim, note, cited)
        return claim

    def _judge(self, claim: Claim, note: NoteClaim, cited: list[Source]) -> Claim:
        current = [
            text for source in cited if not source.removed and (text := self._text(source, source.current))
        ]
        support = _weigh(note, current)
        claim = replace(
            claim,
            evidence=_evidence(support, current),
            other_language=support.other_language,
            _closeness=support.closeness,
        )
        # A quoted term, title or name is no statement. Nor can a translation be there word for word.
        quotes = [
            v
            for v in claim.quotations
            if note.is_quote or not (is_term(v.quote) or is_name(v.quote, note.text))
        ]
        translated = [
            v for v in quotes if support.other_language and v.status == "not_found" and not v.pinned
        ]
        quotes = [v for v in quotes if v not in translated]
        missing = [figure.claimed for figure in support.missing]
        if wrong := [v for v in quotes if v.status == "not_found"]:
            reason = claim_reasons.of_misquote(wrong, support, is_quote=note.is_quote)
            return replace(claim, status="misquoted", missing=missing, reason=reason)
        if unchecked := next((v for v in quotes if v.status in ("unavailable", "unknown_source")), None):
            return replace(claim, status="doubtful", reason=claim_reasons.of_unchecked(unchecked))
        if old := next((v for v in quotes if v.status == "outdated"), None):
            evidence = self._quoted(old, cited)
            return replace(claim, status="outdated", reason=old.reason, now=old.nearest, evidence=evidence)
        if quotes and not translated and (note.is_quote or _rest_holds(support, quotes)):
            evidence = [found for verdict in quotes for found in self._quoted(verdict, cited)]
            evidence += [] if note.is_quote else claim.evidence
            rest = None if note.is_quote else claim_reasons.of_rest(support)
            reason = claim_reasons.together(*(verdict.reason for verdict in quotes), rest)
            return replace(claim, status="quoted", evidence=list(dict.fromkeys(evidence)), reason=reason)
        reason = claim_reasons.of_support(support, has_translation=bool(translated))
        if support.is_found:
            return replace(
                claim, status="found", reason=claim_reasons.together(reason, *claim_reasons.of_gone(cited))
            )
        claim = replace(claim, missing=missing)
        if not current:
            reason = " ".join("The source has been removed." if s.removed else why_no_text(s) for s in cited)
        return self._in_earlier(claim, note, cited, current) or replace(
            claim, status="doubtful", reason=reason
        )

    def _in_earlier(
        self, claim: Claim, note: NoteClaim, cited: list[Source], current: list[_Text]
    ) -> Claim | None:
        """The claim as an earlier version of one of its sources has it; None if none does."""
        for old in self._earlier(cited):
            texts = [old, *(text for text in current if text.source is not old.source)]
            support = _weigh(note, texts)
            if not support.is_found:
                continue
            if is_only_reread(old.source, old.quotable.version):
                evidence = _evidence(support, texts)
                return replace(claim, status="found", missing=[], evidence=evidence, reason=READ_DIFFERENTLY)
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

    def _earlier(self, cited: list[Source]) -> Iterator[_Text]:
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
            return replace(claim, other_id=quoted.other_id, other_url=quoted.other_url)
        if claim.status == "misquoted":
            return claim
        own = {source.id for source in cited}
        likely = self._sources.likely_to_have(note.text, _MAX_OTHER_SOURCES + len(own))
        for source in [source for source in likely if source.id not in own][:_MAX_OTHER_SOURCES]:
            if text := self._sources.text(source.current):
                part = QuoteFinder(likely_part(text.text.body, note.text))
                support = weigh(note.text, [_index(source, text.version, part)], note.link_texts)
                if support.is_found and not support.other_language and support.closeness >= _CLOSE_ELSEWHERE:
                    return replace(claim, other_id=source.id, other_url=source.url)
        return claim

    def _text(self, source: Source, version: Row) -> _Text | None:
        key = (source.id, f"{pin(version)} {version.get('twin_blob')}")
        if key not in self._texts:
            if len(self._texts) >= _INDEXES_KEPT:
                del self._texts[next(iter(self._texts))]
            quotable = self._sources.text(version)
            self._texts[key] = (
                _Text(source, quotable, _index(source, version, quotable.finder)) if quotable else None
            )
        return self._texts[key]


def _index(source: Source, version: Row, text: QuoteFinder) -> SentenceIndex:
    known_as = (
        version.get("author"),
        version.get("site_name"),
        source.url.partition("://")[2].partition("/")[0],
    )
    return SentenceIndex(
        text.sentences,
        title=version.get("title") or "",
        about=" ".join(filter(None, known_as)),
        published=version.get("published") or "",
    )


def _weigh(note: NoteClaim, texts: list[_Text]) -> Support:
    return weigh(
        note.text, [text.index for text in texts], note.link_texts, starts_with_name=note.starts_with_name
    )


def _evidence(support: Support, texts: list[_Text]) -> list[Evidence]:
    return [texts[number].evidence(sentence.line, sentence.text) for number, sentence in support.evidence]


def _rest_holds(support: Support, quotes: list[Verdict]) -> bool:
    """Whether the words around true quotations give no reason for doubt."""
    if any(all(figure.claimed not in verdict.quote for verdict in quotes) for figure in support.missing):
        return False
    if support.is_negated or support.reversed or support.has_too_many_figures:
        return False
    return support.is_close or sum(word_count(verdict.quote) for verdict in quotes) >= _WORDS_THAT_CARRY
