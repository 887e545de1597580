"""Find a quote in a stored text. Only white space, markup and styles of punctuation may differ."""

from __future__ import annotations

import functools
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from webspace.audit.quotes.boundaries import is_boundary
from webspace.audit.quotes.ellipses import ELLIPSIS, hides_a_negation, passes_for_the_sources
from webspace.audit.quotes.nearest import nearest_span
from webspace.notes.fragments import text_fragment
from webspace.text.folding import Folded
from webspace.text.pages import Page, parse_marker
from webspace.text.plain import (
    ASIDE,
    ASIDE_END,
    ASIDES,
    BREAK,
    CONTROLS,
    RELABELLED,
    SCRIPT_END,
    plain_text,
    readable,
)
from webspace.text.sentences import sentence_spans

#: The most characters that one ellipsis may skip. Without a limit, any sentence could be pieced together.
MAX_SKIPPED = 10_000

_MAX_OCCURRENCES = 5_000
_LINE_END_HYPHEN = re.compile(r"(?<=[^\W\d_])[-‐\xad][ \t]*+\r?\n\s*+(?=[^\W\d_])")
# A browser copies a raised note number as a plain digit.
_COPIED_NOTE = re.compile(r"(?:(?<=[a-z]{2}[.,;”\"])|(?<=[a-z]{4}))\d{1,3}(?=\s|$|[.,](?!\d))")
_NOTES_IN_PARENTHESES = re.compile(r"\(\d{1,3}(?:[,–-] ?\d{1,3})*\)")
_FIRST_LETTER = re.compile(r"^\[([^\W\d_])\](?=[^\W\d_])")
_ASIDE_BEFORE = re.compile(rf"{ASIDES.pattern}\s*$")
_ASIDES_AFTER = re.compile(rf"(?:[\s.,]?{ASIDES.pattern})+")
_SENTENCE_EDGE = re.compile(r"[.!?][\"”’)]?(?=\s|\x01)|[。！？\n\x1f]")
_SENTENCE_REACH = 160

Span = tuple[int, int]


@dataclass(frozen=True)
class Passage:
    """A stretch of a stored text."""

    #: As a reader sees it, on one line, with whatever an ellipsis skipped.
    text: str
    #: Lines of the Markdown, counted from 1.
    line: int
    end_line: int
    #: The page on which it starts, in a PDF.
    page: int | None
    #: The `:~:text=...` directive that opens the live page here, or "".
    fragment: str
    #: 1.0 for a match; less for a passage that is only the nearest.
    similarity: float = 1.0
    #: The number that is printed on `page`, which may be "iii" or "A-12".
    page_label: str | None = None
    #: Whether any of it was read from an image.
    ocr: bool = False
    #: What stands before it on its line, as `plain_text` has it.
    before: str = ""


class QuoteFinder:
    """One Markdown text, prepared for any number of look-ups. Struck-out text counts only if asked for."""

    def __init__(self, markdown: str, *, keep_struck: bool = False) -> None:
        self._plain = plain_text(markdown, keep_struck=keep_struck)
        self._line_ends = [match.start() for match in re.finditer("\n", self._plain)]
        self._pages = [
            (line, page) for line, text in enumerate(markdown.split("\n"), 1) if (page := parse_marker(text))
        ]
        self._views: dict[bool, Folded] = {}

    @functools.cached_property
    def sentences(self) -> list[tuple[int, str]]:
        """The line and the text of each sentence or table row, without footnote markers."""
        found = []
        for number, line in enumerate(self._plain.split("\n"), 1):
            is_row = line.startswith(BREAK) and line.rstrip(" ").endswith(BREAK)
            pieces = [line] if is_row else [line[start:end] for start, end in sentence_spans(line)]
            for piece in pieces:
                parts = (ASIDES.sub("", piece) or piece).split(BREAK)
                if text := (" | " if is_row else " ").join(filter(None, map(readable, parts))):
                    found.append((number, text))
        return found

    def pages_of(self, line: int, end_line: int) -> list[Page]:
        """The pages that these lines are on; none in a text without pages."""
        first, last = (bisect_right(self._pages, at, key=lambda marker: marker[0]) for at in (line, end_line))
        return [page for _, page in self._pages[max(0, first - 1) : last]]

    def find(self, quote: str) -> Passage | None:
        """The first passage that says exactly this. An ellipsis in the quote may skip text."""
        return next(self.find_all(quote), None)

    def find_all(self, quote: str) -> Iterator[Passage]:
        """Each passage that says it, in order; with an ellipsis, the shortest first."""
        for wording in _wordings(quote):
            for asides in (True, False) if ASIDE in self._plain else (True,):
                if first := next(spans := self._locate(wording, asides), None):
                    for span in chain([first], spans):
                        yield self._passage(span, asides and self._is_aside(span))
                    return

    def nearest(self, quote: str) -> Passage | None:
        """The sentences most like a quote that `find` did not find; None when nothing is like it."""
        view = self._view(asides=False)
        wanted = self._key(plain_text(quote, excerpt=True), asides=False)
        found = nearest_span(view.key, wanted) if wanted else None
        if found is None:
            return None
        start, end = view.span(found[0], found[1])
        reach = max(0, start - _SENTENCE_REACH)
        edges = [edge.end() for edge in _SENTENCE_EDGE.finditer(self._plain, reach, min(start + 3, end - 1))]
        start = edges[-1] if edges else start if reach else 0
        edge = _SENTENCE_EDGE.search(self._plain, max(start + 1, end - 3), end + _SENTENCE_REACH)
        end = edge.end() if edge else end
        while start > reach and not is_boundary(self._plain, start):
            start -= 1
        text = self._plain[start:end]
        span = (end - len(text.lstrip()), start + len(text.rstrip()))
        return self._passage(span, False, min(found[2], 0.99))

    def _view(self, asides: bool) -> Folded:
        asides = asides or ASIDE not in self._plain
        if asides not in self._views:
            self._views[asides] = self._fold(self._plain, asides)
        return self._views[asides]

    def _fold(self, plain: str, asides: bool) -> Folded:
        # A PDF does not say whether a hyphen at the end of a line belongs to the word.
        return Folded(plain, asides=asides, hyphens=not self._pages)

    def _key(self, plain: str, asides: bool) -> str:
        return self._fold(plain, asides).key

    def _locate(self, wording: str, asides: bool) -> Iterator[Span]:
        view = self._view(asides)
        whole, parts = [wording], [part for part in ELLIPSIS.split(wording) if re.search(r"\w", part)]
        is_bracketed = all(mark[0] in "[(" for mark in ELLIPSIS.findall(wording))
        for pieces in [whole] if parts == whole else [whole, parts]:
            keys = [self._key(piece, asides) for piece in pieces]
            if not keys or not all(key and key in view.key for key in keys):
                continue
            for span in self._chains(view, keys, is_bracketed):
                if asides or self._notes_agree(wording, span):
                    yield span

    def _chains(self, view: Folded, keys: list[str], is_bracketed: bool) -> Iterator[Span]:
        """Stretches that hold the keys in order, shortest first. `[…]` is plainly the writer's ellipsis."""
        everywhere = [(0, len(view.key))]
        if len(keys) == 1:
            yield from self._occurrences(view, keys[0], everywhere)
            return
        # A part may be as common as "the", so search only near the occurrences of the rarest part.
        reach = sum(len(key) + MAX_SKIPPED for key in keys)
        windows: list[Span] = []
        for position in _positions(view.key, min(keys, key=view.key.count), everywhere):
            low = windows.pop()[0] if windows and windows[-1][1] >= position - reach else position - reach
            windows.append((max(0, low), position + reach))
        chains = list(self._occurrences(view, keys[0], windows))
        for key in keys[1:]:
            ends = [end for _, end in chains]
            longer = []
            for start, end in self._occurrences(view, key, windows) if chains else ():
                index = bisect_right(ends, start) - 1
                if index < 0 or start - ends[index] > MAX_SKIPPED:
                    continue
                if not is_bracketed and passes_for_the_sources(self._plain[ends[index] : start]):
                    continue
                if not hides_a_negation(self._plain, ends[index], start):
                    longer.append((chains[index][0], end))
            chains = longer
        yield from sorted(chains, key=lambda span: span[1] - span[0])

    def _occurrences(self, view: Folded, key: str, windows: list[Span]) -> Iterator[Span]:
        for position in islice(_positions(view.key, key, windows), _MAX_OCCURRENCES):
            start, end = view.span(position, position + len(key))
            # One character can fold to several (½, ﬁ), and a match must take them all.
            last = position + len(key)
            if position and view.span(position - 1, position)[1] > start and view.key[position - 1] != " ":
                continue
            if last < len(view.key) and view.span(last, last + 1)[0] < end:
                continue
            if is_boundary(self._plain, start) and is_boundary(self._plain, end):
                yield start, end

    def _notes_agree(self, wording: str, span: Span) -> bool:
        """A quote may leave a marker out, but may not make one up or change its number."""
        start, end = span
        lead = _ASIDE_BEFORE.search(self._plain[max(0, start - 24) : start])
        tail = _ASIDES_AFTER.match(self._plain, end)
        stretch = self._plain[start - len(lead[0]) if lead else start : tail.end() if tail else end]
        elided = bool(ELLIPSIS.search(wording))
        present = _notes(stretch)
        for place, label, is_footnote in _notes(wording):
            here = [(other, relabelled) for at, other, relabelled in present if elided or at == place]
            if is_footnote:
                # If the source has no footnote here, the marker belongs to the note's writer.
                labels = [other for other, relabelled in here if relabelled]
                agrees = elided or not labels or label in labels
            else:
                agrees = any(relabelled or other == label for other, relabelled in here)
            if not agrees:
                return False
        return True

    def _is_aside(self, span: Span) -> bool:
        """Whether the stretch begins or ends inside an aside, as a quoted image description does."""
        return any(
            self._plain.rfind(ASIDE, 0, edge) > self._plain.rfind(ASIDE_END, 0, edge)
            for edge in (span[0] + 1, span[1])
        )

    def _passage(self, span: Span, in_aside: bool, similarity: float = 1.0) -> Passage:
        start, end = span
        text = self._plain[start : end + self._plain.startswith(SCRIPT_END, end)]
        line = bisect_left(self._line_ends, start) + 1
        end_line = bisect_left(self._line_ends, end - 1) + 1
        pages = self.pages_of(line, end_line)
        before = self._plain[self._plain.rfind("\n", 0, start) + 1 : start]
        if in_aside:
            start = max(start, self._plain.find(ASIDE_END, start, end) + 1) if _opens_aside(text) else start
            opening = self._plain.rfind(ASIDE, start, end)
            end = opening if opening > self._plain.rfind(ASIDE_END, start, end) else end
        return Passage(
            text=readable(text if in_aside else ASIDES.sub("", text)),
            line=line,
            end_line=end_line,
            page=pages[0].number if pages else None,
            fragment=text_fragment(self._plain, start, end) if start < end else "",
            similarity=similarity,
            page_label=pages[0].label if pages else None,
            ocr=any(page.is_ocr for page in pages),
            before=before,
        )


def find_quote(markdown: str, quote: str) -> Passage | None:
    """One look-up. For several in the same text, keep a `QuoteFinder`."""
    return QuoteFinder(markdown).find(quote)


def _positions(text: str, key: str, windows: list[Span]) -> Iterator[int]:
    for position, end in windows:
        while (position := text.find(key, position, end)) >= 0:
            yield position
            position += 1


def _opens_aside(text: str) -> bool:
    return ASIDE not in text.partition(ASIDE_END)[0]


def _notes(plain: str) -> list[tuple[int, str, bool]]:
    """Each aside's place, in letters and digits from the start; its label; and whether it is a `[^note]`."""

    def letters(text: str) -> str:
        return re.sub(r"\W", "", unicodedata.normalize("NFKC", text))

    notes = []
    place = position = 0
    for aside in ASIDES.finditer(plain):
        place, position = place + len(letters(plain[position : aside.start()])), aside.end()
        notes.append((place, letters(aside[0]), RELABELLED in aside[0]))
    return notes


def _wordings(quote: str) -> Iterator[str]:
    """The ways to read a quote, most literal first."""
    quote = CONTROLS.sub("", quote).strip()
    literal = unicodedata.normalize("NFC", quote)
    readings = [literal, plain_text(quote), plain_text(quote, excerpt=True)]
    readings.append(plain_text(quote, keep_struck=False))
    readings.append(_LINE_END_HYPHEN.sub("", literal))
    readings.append(re.sub(r"^\[[ xX]\] ", "", literal))  # an item of a task list
    readings.append(plain_text(quote.replace(" | ", " "), excerpt=True))  # cells of a table row
    readings.append(_COPIED_NOTE.sub(lambda note: ASIDE + note[0] + ASIDE_END, literal))
    readings.append(_NOTES_IN_PARENTHESES.sub(lambda note: ASIDE + note[0] + ASIDE_END, literal))
    readings = [reading for reading in dict.fromkeys(readings) if readable(reading)]
    # Writers fit a quote to their sentence, so the first letter's case and the final stop may differ.
    trimmed = [re.sub(r"(?<=[^.\s])[.,。，]$", "", _FIRST_LETTER.sub(r"\1", reading)) for reading in readings]
    recased = [
        reading[0].swapcase() + reading[1:]
        for reading in readings + trimmed
        if re.match(r"[^\W\d_][^\W\d_A-Z]*+(?!\w)", reading) and " " in reading
    ]
    yield from dict.fromkeys(readings + trimmed + recased)
