"""Pick the sentences of one text that best match a query."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean

from webspace.find.indexing import indexed_passages
from webspace.find.passages import Sentence, sentences, table_header
from webspace.find.query import Query, parse_query
from webspace.find.ranking import BATCH, Candidate, Matches, bm25, score_sentences, standing, term_weights
from webspace.find.snippets import best_sentence, with_context

# Room for the "[line N]" above a piece, and for the fences around a piece of code.
_MARK_CHARS = 14
_FENCE_CHARS = 8
# A sentence that scores less than this share of the best one is irrelevant.
_LEAST_SHARE = 0.3
_CHARS_PER_CANDIDATE = 200
_LONGEST_PARAGRAPH = 1000

Range = tuple[int, int]


def focused(body: str, typed: str, max_chars: int, first_line: int) -> list[tuple[int, int, int]]:
    """The relevant pieces that fit in `max_chars`, in reading order, as (start, end, line)."""
    query = parse_query(typed)
    candidates = _candidates(body, query, max_chars) if query else []
    ranked = [(c.scores[n] * standing(c.key), c, n) for c in candidates for n in c.relevant or [0]]
    if not ranked:
        return []
    ranked.sort(key=lambda entry: -entry[0])
    relevant = [(c, n) for score, c, n in ranked if score >= _LEAST_SHARE * ranked[0][0]]
    view = _View(body, max_chars)
    for candidate, position in relevant:
        needed = with_context(candidate, position) if position == best_sentence(candidate) else [position]
        if not view.add([candidate.sentences[n] for n in needed]):
            view.add([candidate.sentences[position]])
    if not view.ranges:
        start = relevant[0][0].sentences[relevant[0][1]].start
        view.ranges = [(start, min(len(body), start + max_chars))]
    # Room that is left over completes the paragraphs, and brings in nothing new.
    for candidate, position in relevant:
        view.complete_line(candidate.sentences[position])
    pieces, line, counted = [], first_line, 0
    for start, end in view.ranges:
        line, counted = line + body.count("\n", counted, start), start
        pieces.append((start, end, line))
    return pieces


def _candidates(body: str, query: Query, max_chars: int) -> list[Candidate]:
    """The best passages, with their sentences scored. If any has the required phrases, only those count."""
    indexed = {n << 8 | passage.traits: passage for n, passage in enumerate(indexed_passages(body))}
    telling = set(query.telling)
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    under: dict[str, set[int]] = defaultdict(set)
    for key, passage in indexed.items():
        for term in filter(telling.__contains__, passage.text.split()):
            counts[term][key] += 1
        for term in telling.intersection(passage.above.split()):
            under[term].add(key)
    matches = {term: Matches(found, under[term]) for term, found in counts.items()}
    weights = term_weights(query, matches, len(indexed))
    scores = bm25(weights, matches, fmean([passage.words for passage in indexed.values()] or [1]))
    matching = [
        key for key in scores if not query.required or _has_phrases(query, indexed[key].text)
    ] or scores
    most = max(BATCH, max_chars // _CHARS_PER_CANDIDATE)
    # A sentence may come out half as long again as is asked, and the best one has to fit.
    longest = max(10, (max_chars - _MARK_CHARS) * 2 // 3)
    candidates = [
        Candidate(key, scores[key], body, sentences(body, indexed[key].span, longest))
        for key in heapq.nlargest(most, matching, key=lambda key: scores[key] * standing(key))
    ]
    score_sentences(query, candidates, weights)
    return candidates


def _has_phrases(query: Query, spaced_terms: str) -> bool:
    text = f" {' '.join(spaced_terms.split())} "
    return all(any(f" {phrase} " in text for phrase in phrases) for phrases in query.required)


class _View:
    """Ranges of a text that stay within a budget. Ranges with only white space between them are joined."""

    def __init__(self, body: str, max_chars: int) -> None:
        self.ranges: list[Range] = []
        self._body = body
        self._room = max_chars

    def add(self, sentences: list[Sentence]) -> bool:
        """Add all of the sentences, with the header of any table that they are in, or else none."""
        ranges = [(sentence.start, sentence.end) for sentence in sentences]
        ranges += filter(None, (table_header(self._body, s.start) for s in sentences if s.kind == "row"))
        return self._add(ranges, _FENCE_CHARS * any(sentence.kind == "code" for sentence in sentences))

    def complete_line(self, sentence: Sentence) -> None:
        start = self._body.rfind("\n", 0, sentence.start) + 1
        end = self._body.find("\n", sentence.end) % (len(self._body) + 1)
        if sentence.kind == "prose" and end - start <= _LONGEST_PARAGRAPH:
            self._add([(start, end)])

    def _add(self, ranges: Iterable[Range], extra: int = 0) -> bool:
        joined: list[Range] = []
        for start, end in sorted([*self.ranges, *ranges]):
            if joined and (start <= joined[-1][1] or self._is_blank(joined[-1][1], start)):
                joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
            else:
                joined.append((start, end))
        if sum(end - start + _MARK_CHARS for start, end in joined) + extra > self._room:
            return False
        self.ranges, self._room = joined, self._room - extra
        return True

    def _is_blank(self, start: int, end: int) -> bool:
        return end - start <= _MARK_CHARS and self._body[start:end].isspace()
