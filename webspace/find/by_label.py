"""Put the sources that a query finds by title, tag or note among the passages that it finds."""

from __future__ import annotations

import dataclasses
import heapq
import math
from collections.abc import Collection, Iterator

from webspace import clock
from webspace.find.best_passages import Found, Rank, best_passages
from webspace.find.labels import Labelled
from webspace.find.passage_index import Scored
from webspace.find.passages import Sentence, Span, passages, sentences
from webspace.find.query import Query
from webspace.find.ranking import Candidate
from webspace.find.snippets import chosen_sentences
from webspace.store.passages.index import PassageIndex
from webspace.store.passages.model import FILE_SHIFT, Place
from webspace.store.source_file import SourceText

# A tag that 200 sources share must not bury the passages that have its word.
_MOST_LEADING = 3
_AFTER_COMPLETE_PASSAGES: Rank = (True, -math.inf)
_LAST: Rank = (True, math.inf)


def with_labelled(
    index: PassageIndex, query: Query, scored: Scored, labelled: list[Labelled], in_no_text: Collection[str]
) -> Iterator[Found]:
    """Every hit, best first. A source that has a hit already gets no other for its labels."""
    by_text = best_passages(index, query, scored)
    if not labelled:
        yield from by_text
        return
    numbers = {file.id: file.number for file in index.files()}
    shown: set[str] = set()
    shown_for_label: set[tuple[str, int]] = set()
    ranked: Iterator[tuple[Rank, Found | Labelled]] = ((found.rank, found) for found in by_text)
    for rank, item in heapq.merge(_ranked(labelled, in_no_text), ranked, key=lambda pair: pair[0]):
        if isinstance(item, Found):
            if (item.place.id, item.place.start) not in shown_for_label:
                shown.add(item.place.id)
                yield item
        elif item.id not in shown:
            found = _best_of(index, query, scored, numbers.get(item.id)) or _opening(index, item.id)
            found.rank, found.is_by_label = rank, True
            found.is_complete |= item.is_complete
            shown_for_label.add((item.id, found.place.start))
            yield found


def _ranked(labelled: list[Labelled], in_no_text: Collection[str]) -> list[tuple[Rank, Labelled]]:
    """A typed title leads. So do a few tags or notes that have every word, or a word that no text has."""
    ranked: list[tuple[Rank, Labelled]] = []
    leading = 0
    for each in sorted(labelled, key=lambda each: (-each.as_title, not each.is_complete, -len(each.words))):
        is_telling = each.is_complete or not each.words.isdisjoint(in_no_text)
        if each.as_title:
            ranked.append(((False, -math.inf), each))
        elif each.own_terms and is_telling and leading < _MOST_LEADING:
            leading += 1
            ranked.append(((False, -math.inf), each))
        else:
            ranked.append((_AFTER_COMPLETE_PASSAGES if each.is_complete else _LAST, each))
    return sorted(ranked, key=lambda pair: pair[0])


def _best_of(index: PassageIndex, query: Query, scored: Scored, number: int | None) -> Found | None:
    scores = {key: score for key, score in scored.scores.items() if key >> FILE_SHIFT == number}
    return next(best_passages(index, query, dataclasses.replace(scored, scores=scores)), None)


def _opening(index: PassageIndex, source_id: str) -> Found:
    """The start of a source whose text has no word of the query. It is empty for a file with no text."""
    clock.check_cancelled()
    source = index.shelf.store.source(source_id, removed=True)
    text = index.shelf.text(source.text_file) if source.text_file else SourceText("", 1)
    span = next(passages(text.body), Span(0, 0, "", False))
    candidate = Candidate(0, 0, text.body, sentences(text.body, span) or [Sentence(0, 0, "prose")])
    candidate.scores = [0] * len(candidate.sentences)
    file = source.text_file or source.file
    place = Place(file, source.id, source.url, source.title, span.start, span.end, span.heading, False, 0)
    return Found(index.shelf, place, text, candidate, False, [], chosen_sentences(candidate, 0))
