"""A source's text made ready for claims, and the search of the whole space for a passage that backs one."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from webspace.audit.captured import Quotable
from webspace.audit.cited_sources import CitedSources
from webspace.audit.claim_results import Evidence
from webspace.audit.quotes.matching import QuoteFinder
from webspace.audit.support import Sentence, SentenceIndex, likely_part, weigh
from webspace.context.versions import pin
from webspace.store.ledger import Source
from webspace.terminal import one_line

_MAX_EVIDENCE_CHARS = 1000
_MAX_SOURCES_TRIED = 3
#: Among many sources one is bound to be a little like any claim, so one that is not cited has to be closer.
_CLOSE_ELSEWHERE = 0.7
_LINE_OF_TITLE = 2


@dataclass(frozen=True)
class PreparedText:
    """One version of a source."""

    source: Source
    quotable: Quotable

    @functools.cached_property
    def index(self) -> SentenceIndex:
        return self.index_of(self.quotable.finder)

    @functools.cached_property
    def table_heads(self) -> dict[int, Sentence]:
        """By the line of each row of a table, that table's first row."""
        heads: dict[int, Sentence] = {}
        for above, row in itertools.pairwise(self.index.sentences):
            if row.header:
                heads[row.line] = heads.get(above.line, above)
        return heads

    def index_of(self, part: QuoteFinder) -> SentenceIndex:
        version = self.quotable.version
        host = self.source.url.partition("://")[2].partition("/")[0]
        return SentenceIndex(
            part.sentences,
            title=version.get("title") or "",
            about=" ".join(filter(None, (version.get("author"), version.get("site_name"), host))),
            published=version.get("published") or "",
        )

    def evidence(self, line: int, text: str) -> Evidence:
        """`line` is counted in the body, and is 0 for the title."""
        pages = self.quotable.finder.pages_of(line, line)
        page = next(iter(pages), None)
        return Evidence(
            id=self.source.id,
            line=self.quotable.text.first_line + line - 1 if line else _LINE_OF_TITLE,
            text=one_line(text, _MAX_EVIDENCE_CHARS),
            url=self.source.url,
            version=pin(self.quotable.version),
            page=page.number if page else None,
            page_label=page.label if page else None,
            ocr=any(page.is_ocr for page in pages),
        )


def source_for(
    sources: CitedSources, sentence: str, link_texts: Sequence[str] = (), other_than: Collection[str] = ()
) -> tuple[PreparedText, str] | None:
    """A source that bears the sentence out, and its closest sentence. `other_than` has ids to leave out."""
    for text in _likely(sources, sentence, other_than):
        part = QuoteFinder(likely_part(text.quotable.text.body, sentence))
        support = weigh(sentence, [text.index_of(part)], link_texts)
        is_close = not support.other_language and support.closeness >= _CLOSE_ELSEWHERE
        if support.is_found and is_close and support.evidence:
            return text, support.evidence[0][1].text
    return None


def backing_for(sources: CitedSources, sentence: str) -> Evidence | None:
    found = source_for(sources, sentence)
    return _located(*found) if found else None


def quoted_in(sources: CitedSources, quotation: str) -> Evidence | None:
    found = (_located(text, quotation) for text in _likely(sources, quotation))
    return next(filter(None, found), None)


def _located(text: PreparedText, words: str) -> Evidence | None:
    passage = text.quotable.find(words)
    return text.evidence(passage.line, passage.text) if passage else None


def _likely(sources: CitedSources, words: str, other_than: Collection[str] = ()) -> list[PreparedText]:
    likely = sources.likely_to_have(words, _MAX_SOURCES_TRIED + len(other_than))
    others = [source for source in likely if source.id not in other_than][:_MAX_SOURCES_TRIED]
    return [PreparedText(source, text) for source in others if (text := sources.text(source.current))]
