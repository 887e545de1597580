"""Read what a person types as a query: words, a question or a paragraph, with "phrases" and OR."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass

from webspace.text.terms import BY_CHARACTER, CLAUSE_END, HAN, HIRAGANA, is_telling, spaced_terms, terms

#: The rest of a longer query is not read.
MAX_QUERY_CHARS = 2000

_TYPED = re.compile(r'["“„「『]([^"“”「」『』]*)["”“」』]|([^\s"“”„「」『』，。、；！？]+)')
_FULL_STOP = re.compile(r"[.。][\"”’」』)]*\s*$")
# Words that ask or connect, in both forms of Chinese. They split a run of characters as spaces would.
_CHINESE_STOP_WORDS = re.compile(
    "[为為]?[什甚][么麼]|怎[么麼][样樣]?|怎[样樣]|如何|[为為]何|多少|是否|可以|[请請][问問]|哪一?[个個些里裡种種位]?"
    "|[何谁誰的是了吗嗎呢]"
)
_PAIRED = f"{HAN}\uac00-\ud7a3"
_SCRIPT_RUN = re.compile(
    rf"(?P<paired>[{_PAIRED}]+)|(?P<hiragana>[{HIRAGANA}]+)"
    rf"|(?P<spelled>(?:(?![{_PAIRED}{HIRAGANA}・])[{BY_CHARACTER}])+)|(?P<spaced>[^{BY_CHARACTER}]+)"
)
# Two Chinese characters are often a word. In katakana or Thai, two are only a syllable or two.
_PROBE_CHARS = {"paired": 2, "spelled": 4, "hiragana": 4}
_MOST_KEYWORDS = 4
_LEAST_PASTED_WORDS = 8
# A term that no text has.
_NOWHERE = "__"


@dataclass(frozen=True)
class Word:
    """A word that tells what the query is about, or a run of unspaced text that may hold several."""

    typed: str
    #: A passage has the word if it has all of these.
    terms: tuple[str, ...]
    #: In an unspaced run, how many characters in a row must occur for that part to count as found.
    probe_chars: int = 0
    #: Whether it is one side of an OR, so that a passage may lack it and still be complete.
    is_alternative: bool = False

    def straddling(self, frequency: Mapping[str, int]) -> set[str]:
        """In an unspaced run, the pairs that probably lie across two words, as 改时 does in 修改时区.

        The words are taken to be the pairs that do not overlap and are, together, the most frequent.
        """
        if not self.probe_chars:
            return set()
        before_last: tuple[float, tuple[str, ...]] = (0, ())
        best = before_last
        for pair in self.terms:
            with_pair = (before_last[0] + math.log1p(frequency.get(pair, 0)), (*before_last[1], pair))
            before_last, best = best, max(best, with_pair)
        return set(self.terms) - set(best[1])

    def unknown_parts(self, occurs: Callable[[str], bool]) -> list[str]:
        """What of this word occurs nowhere. `occurs` is asked about phrases of terms."""
        if not self.probe_chars:
            return [] if all(map(occurs, self.terms)) else [self.typed]
        size = min(self.probe_chars, len(self.typed))
        known = {
            position
            for start in range(len(self.typed) - size + 1)
            if occurs(phrase_of(self.typed[start : start + size]))
            for position in range(start, start + size)
        }
        gaps = "".join(" " if position in known else c for position, c in enumerate(self.typed)).split()
        return [gap for gap in gaps if len(gap) >= size]


@dataclass(frozen=True)
class Query:
    text: str
    words: tuple[Word, ...]
    #: A hit has one phrase from each group. A phrase is terms with spaces between them.
    required: tuple[tuple[str, ...], ...]
    #: The quotations in a pasted sentence. A hit that lacks one is partial.
    quotations: tuple[str, ...]
    #: All that was in quotation marks, as it was typed.
    quoted: tuple[str, ...]
    #: Other spellings, which count where they occur: "timezone" for "time zone", "foobar" for "foo-bar".
    joined: tuple[str, ...]
    #: Single characters and grammar in unspaced text. They help to choose a sentence, but never make a hit.
    supporting: tuple[str, ...]
    #: Telling terms that were typed next to each other.
    neighbours: tuple[tuple[str, str], ...]
    #: Whether it is a few words with no grammar, whose author expects to get all of them.
    is_keywords: bool
    #: Whether it is one word, one phrase or one chain of OR.
    is_one_clause: bool

    @property
    def telling(self) -> list[str]:
        """The terms that passages are ranked by. A hit has at least one."""
        return list(dict.fromkeys([*(term for word in self.words for term in word.terms), *self.joined]))

    @property
    def expected(self) -> set[str]:
        """The terms that a complete hit has."""
        return {term for word in self.words if not word.is_alternative for term in word.terms}

    def unknown_parts(self, occurs: Callable[[str], bool]) -> list[str]:
        """The words and phrases, as they were typed, that occur nowhere."""
        occurs = functools.cache(occurs)
        words = [part for word in self.words for part in word.unknown_parts(occurs)]
        phrases = [
            f'"{typed}"' for typed in self.quoted if typed not in words and not occurs(phrase_of(typed))
        ]
        return list(dict.fromkeys([*words, *phrases]))

    def without(self, unknown: Container[str]) -> Query:
        """The query with these unspaced runs matching nothing. Their pairs would only match by chance."""
        words = tuple(
            dataclasses.replace(word, terms=(_NOWHERE,))
            if word.probe_chars and word.typed in unknown
            else word
            for word in self.words
        )
        return dataclasses.replace(self, words=words)


def parse_query(typed: str) -> Query | None:
    """None if there is nothing to search for."""
    typed = typed[:MAX_QUERY_CHARS].encode(errors="replace").decode()
    groups = _groups(typed)
    if not groups:
        return None
    words: list[Word] = []
    exact: list[tuple[str, ...]] = []
    for group in groups:
        is_exact = len(group) > 1 or group[0][1]
        if is_exact:
            exact.append(tuple(phrase_of(text) for text, _ in group))
        for text, _ in group:
            found = list(_words(text, acronyms=not typed.isupper())) or ([_whole(text)] if is_exact else [])
            words += [dataclasses.replace(word, is_alternative=len(group) > 1) for word in found]
    chunks = [text for group in groups for text, _ in group]
    has_grammar = any(_is_grammar(text) for (text, quoted), *_ in groups if not quoted)
    is_keywords = not words or (not has_grammar and len(groups) <= _MOST_KEYWORDS)
    words = words or [_whole(text) for text in chunks]
    # A sentence pasted from a text brings its quotation marks along, and its source may word them otherwise.
    is_pasted = bool(_FULL_STOP.search(typed)) and has_grammar and len(groups) >= _LEAST_PASTED_WORDS
    telling = {term for word in words for term in word.terms}
    in_order = [term for term in spaced_terms(typed)[0].split() if term in telling]
    others = [term for term in dict.fromkeys(terms(typed)) if term not in telling and term != CLAUSE_END]
    return Query(
        text=typed,
        words=tuple(dict.fromkeys(words)),
        required=tuple(group for group in exact if len(group) > 1 or not is_pasted),
        quotations=tuple(group[0] for group in exact if len(group) == 1 and is_pasted),
        quoted=tuple(text for group in groups for text, quoted in group if quoted),
        joined=tuple(dict.fromkeys(_joined(chunks))),
        supporting=tuple(term for term in others if not term.isascii()),
        neighbours=tuple(dict.fromkeys(itertools.pairwise(in_order))),
        is_keywords=is_keywords,
        is_one_clause=len(groups) == 1,
    )


def _groups(typed: str) -> list[list[tuple[str, bool]]]:
    """Each word or phrase, with whether it was quoted. Those that OR joins share a group."""
    pieces = [(match[1] or match[2] or "", match[2] is None) for match in _TYPED.finditer(typed)]
    groups: list[list[tuple[str, bool]]] = []
    for piece in pieces:
        if len(groups) > 1 and groups[-1] == [("OR", False)] and phrase_of(piece[0]):
            groups[-2:] = [[*groups[-2], piece]]
        elif phrase_of(piece[0]):
            groups.append([piece])
    return groups


def _words(text: str, *, acronyms: bool) -> Iterator[Word]:
    text = unicodedata.normalize("NFKC", text)
    for run in _SCRIPT_RUN.finditer(_CHINESE_STOP_WORDS.sub(" ", text)):
        if run.lastgroup == "spaced":
            for typed in (chunk.strip(".,;:!?()[]{}'‘’") for chunk in run[0].split()):
                # WHO and IT are not the stop words that they spell.
                is_acronym = acronyms and len(typed) > 1 and typed.isupper() and typed not in ("AND", "OR")
                if telling := [term for term in phrase_of(typed).split() if is_acronym or is_telling(term)]:
                    yield Word(typed, tuple(telling))
        elif run.lastgroup != "hiragana" or run[0] == text:
            characters, pairs = spaced_terms(run[0])
            if characters:
                yield Word(run[0], tuple((pairs or characters).split()), _PROBE_CHARS[run.lastgroup or ""])


def _whole(text: str) -> Word:
    """Stop words as a word, for when they are all that was typed or quoted."""
    return Word(text, tuple(term for term in phrase_of(text).split() if term != CLAUSE_END))


def _is_grammar(chunk: str) -> bool:
    is_stop_word = chunk.isascii() and chunk != "AND" and not any(_words(chunk, acronyms=True))
    return is_stop_word or bool(_CHINESE_STOP_WORDS.search(chunk) or re.search(f"[{HIRAGANA}].", chunk))


def _joined(chunks: list[str]) -> Iterator[str]:
    yield from (term for chunk in chunks for term in spaced_terms(chunk)[1].split() if term.isascii())
    for first, second in itertools.pairwise(chunks):
        both = first + second.rstrip(".,;:!?")
        if both.isascii() and both.isalpha() and all(map(is_telling, terms(f"{first} {second}"))):
            yield from filter(is_telling, terms(both))


def phrase_of(text: str) -> str:
    """The terms of a text's words, in order, with spaces between them."""
    return " ".join(spaced_terms(text)[0].split()).strip(f" {CLAUSE_END}")
