"""The words that a claim asserts, and where its sources have them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence, Set

from webspace.audit.support.sentence_index import Sentence, SentenceIndex
from webspace.audit.support.words import Word, words_of
from webspace.text.terms import is_telling, terms

# Words that say where a claim comes from. The source has no reason to use them.
_ATTRIBUTION = frozenset(
    terms("according source says said states reports notes writes 根据 据悉 报道 表示 指出")
)
_COMPOUND = re.compile(r"\b[^\W_]+(?:-[^\W_]+)+")
_LONGEST_INITIALS = 6
_USES_SEEN = 20


class Wording:
    """The claim's content words, without its figures, and without the source's name in a link."""

    def __init__(
        self,
        claim: Sentence,
        sources: Sequence[SentenceIndex],
        link_texts: Sequence[str],
        language: tuple[str, str],
        starts_with_name: bool,
    ) -> None:
        in_figures = {at for figure in claim.figures for at in range(figure.start, figure.end)}
        words = [
            word
            for word in claim.words
            if word.forms and word.start not in in_figures and not word.forms & _ATTRIBUTION
        ]
        linked = {word.root for word in words_of(", ".join(link_texts))}
        outside_links = [word for word in words if word.root not in linked]
        if 2 * len(outside_links) >= len(words):
            words = outside_links
        wholes = _wholes(claim)
        self.words = [_with_kin(word, wholes.get(word.start), sources) for word in words]
        # A first word has a capital anyway, though not a second one, as BYD and OpenAI have.
        first_is_name = starts_with_name or language[0] == "CJK" or re.match("[A-Z][a-z]*[A-Z]", claim.text)
        self.names = [
            word
            for word in self.words
            # In German, every noun would be a name.
            if word.is_capitalised and language[1] != "German" and (first_is_name or not _opens(word, claim))
        ]
        self._sources = sources
        #: The words that no source has anywhere.
        self.absent = [
            word
            for word in self.words
            if not any(source.has(form) for source in sources for form in word.forms)
        ]

    def is_written_as_name(self, word: Word) -> bool:
        """Whether it has a capital here and wherever the sources have it."""
        sentences = (s for source in self._sources for s in source.having(word.root)[:_USES_SEEN])
        return word.is_capitalised and not any(
            re.search(rf"\b{re.escape(word.text)}\b", s.text) for s in sentences
        )


def size(words: Iterable[Word]) -> float:
    return sum(word.size for word in words)


def lacking(words: Iterable[Word], present: Set[str]) -> list[Word]:
    return [word for word in words if word.forms.isdisjoint(present)]


def share(words: Sequence[Word], present: Set[str]) -> float:
    """How much of these words is among the terms `present`."""
    return 1 - size(lacking(words, present)) / size(words) if words else 1.0


def _opens(word: Word, claim: Sentence) -> bool:
    """Whether it starts the claim, or follows a label or a quotation mark, as in "Cost: The"."""
    return word.start == claim.words[0].start or claim.text[: word.start].endswith((": ", '"', "“"))


def _wholes(claim: Sentence) -> dict[int, str]:
    """By each word's start, the term that a source may have for it and its neighbours: "email", "who"."""
    wholes: dict[int, str] = {}
    run: list[Word] = []
    for word in [*claim.words, None]:
        if word and word.is_capitalised and word.forms:
            run.append(word)
        elif not (word and word.text in ("of", "and", "for")):
            if 1 < len(run) <= _LONGEST_INITIALS:
                initials = "".join(terms("".join(part.text[0] for part in run))[:1])
                wholes |= {part.start: initials for part in run if _can_be_initials(initials)}
            run = []
    for compound in _COMPOUND.finditer(claim.text):
        wholes |= dict.fromkeys(range(*compound.span()), "".join(terms(compound[0])[-1:]))
    return wholes


def _can_be_initials(term: str) -> bool:
    return term in ("us", "uk", "eu", "un") or (len(term) > 2 and is_telling(term))


def _with_kin(word: Word, whole: str | None, sources: Sequence[SentenceIndex]) -> Word:
    kin = {term for source in sources for term in source.kin(word.root)}
    return word._replace(forms=word.forms | kin | ({whole} if whole else set()))
