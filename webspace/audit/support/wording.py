"""A claim's words, and how large a share of them a source has."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set

from webspace.audit.support.sentence_index import Sentence, content_words
from webspace.text.terms import HAN, terms

#: The least closeness that counts as a close passage. docs/evidence.md has what they were set by.
_CLOSE_ENOUGH, _CLOSE_ENOUGH_UNSPACED = 0.46, 0.38
_NAME_WEIGHT = 2
_NAME = re.compile(r"(?<![A-Za-z])[A-ZÀ-Þ][\wÀ-ÿ]*", re.ASCII)
_HAN_PAIR = re.compile(f"[{HAN}]{{2}}")
_KATAKANA = re.compile("[ァ-ヺー]+")
# Words that say where a claim comes from. The source has no reason to use them.
_ATTRIBUTION = frozenset(
    terms("according source says said states reports notes writes 根据 据悉 报道 表示 指出")
)


class Wording:
    """The claim's content words, without its figures, and without the source's name in a link."""

    def __init__(
        self, claim: Sentence, link_texts: Sequence[str], language: tuple[str, str], starts_with_name: bool
    ) -> None:
        text = claim.text
        for figure in claim.figures:
            text = text[: figure.start] + "," * (figure.end - figure.start) + text[figure.end :]
        words = set(content_words(text)) - _ATTRIBUTION
        outside_links = words - set(content_words(", ".join(link_texts)))
        self.words = outside_links if 2 * len(outside_links) >= len(words) else words
        self._is_unspaced = language[0] == "CJK"
        self.close_enough = _CLOSE_ENOUGH_UNSPACED if self._is_unspaced else _CLOSE_ENOUGH
        # A first word has a capital anyway, though not a second one, as BYD and OpenAI have.
        first = 0 if starts_with_name or self._is_unspaced or re.match("[A-Z][a-z]*[A-Z]", text) else 1
        # In German, every noun would be a name.
        names = _NAME.findall(text, first) if language[1] != "German" else []
        #: The capitalised words, each with its terms.
        self.names = self._with_terms(names)
        self._name_terms = {term for found in self.names.values() for term in found}
        self._loanwords = self._with_terms(_KATAKANA.findall(text))

    def closeness(self, anywhere: Set[str], together: Set[str], figures: int) -> float:
        """The share of the words that are in the source, and in one passage. `figures` were found too."""
        whole = self._weight(self.words)
        if not whole:
            return 1.0
        if self._is_unspaced:
            # A long page has most of the common pairs of characters somewhere, so only the passage counts.
            return (self._weight(together) + figures) / whole
        return ((self._weight(anywhere) + self._weight(together)) / 2 + _NAME_WEIGHT * figures) / whole

    def shares_language(self, together: Set[str]) -> bool:
        """Whether a passage has enough of the words that a translation would change."""
        own = {word for word in self.words - self._name_terms if not (self._is_unspaced and word.isascii())}
        return self._weight(own & together) >= self.close_enough * self._weight(own)

    def _weight(self, found: Set[str]) -> float:
        """How many words these terms make.

        Chinese and Japanese terms are overlapping pairs of characters. Half of the pairs straddle two words,
        and a paraphrase loses those, so two Han characters count as a word. A run of katakana is one word.
        """
        characters = {character for term in found if _HAN_PAIR.fullmatch(term) for character in term}
        loanwords = sum(pairs <= found for pairs in self._loanwords.values())
        spaced = {term for term in found if not (_HAN_PAIR.match(term) or _KATAKANA.search(term))}
        named = spaced & self._name_terms
        return len(characters) / 2 + loanwords + len(spaced - named) + _NAME_WEIGHT * len(named)

    def _with_terms(self, words: list[str]) -> dict[str, set[str]]:
        return {word: found for word in words if (found := set(content_words(word)) & self.words)}
