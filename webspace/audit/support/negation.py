"""Tell whether a claim says what its source does, but for a "not"."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set

from webspace.audit.quotes.ellipses import NEGATION
from webspace.audit.support.sentence_index import Sentence, content_words
from webspace.text.terms import HAN, HIRAGANA, terms

#: A sentence with this share of the claim's words says nearly the same, so a "not" in only one matters.
_NEARLY_THE_SAME = 0.8
_REACH = 40
_KANA = re.compile(f"[{HIRAGANA}]")
_LAST_STEM = re.compile(f"([{HAN}]{{1,2}}|[ァ-ヺー]{{2}})[{HIRAGANA}]*$")
# These look like negations, but mean "must", "few", "dangerous", "less than", "soon" and "whether".
_ONLY_LOOKS_NEGATED = re.compile(
    r"なければ(?:なら|なり|いけ)(?:ない|なかっ|ません)|[少危]な(?:い|かっ)|不得不|不[足到久论論管止]"
)


def is_negated(claim: Sentence, words: Set[str], closest: Sequence[Sentence]) -> bool:
    """Whether the sentences that have nearly all the claim's `words` differ from it by a negation."""
    words = words - set(content_words(" ".join(NEGATION.findall(claim.text))))
    # A Chinese verb loses its 了 when it is negated.
    words = {word for word in words if "了" not in word}
    alike = [s for s in closest if words and len(words & s.terms) >= _NEARLY_THE_SAME * len(words)]
    return bool(alike) and all(_differ_by_negation(claim.text, sentence.text, words) for sentence in alike)


def _differ_by_negation(one: str, other: str, words: Set[str]) -> bool:
    """Whether one has no negation, and the other negates a word that both have."""
    negations = [_negations(one), _negations(other)]
    if all(negations):
        return False
    shared = {term for term in set(terms(one)) & set(terms(other)) if term in words or len(term) == 1}
    return any(shared.intersection(_negated_word(negation)) for found in negations for negation in found)


def _negations(text: str) -> list[re.Match[str]]:
    found = list(NEGATION.finditer(_ONLY_LOOKS_NEGATED.sub("", text)))
    # In Japanese, the Chinese negations are only parts of nouns: 不正, 未満, 没後.
    return [negation for negation in found if _KANA.match(negation[0])] if _KANA.search(text) else found


def _negated_word(negation: re.Match[str]) -> list[str]:
    """The word after it, if there is one. In Japanese, the stem before it."""
    text, (start, end) = negation.string, negation.span()
    if _KANA.match(negation[0]):
        stem = _LAST_STEM.search(text, max(0, start - _REACH), start)
        return terms(stem[1])[-1:] if stem else []
    return content_words(text[end : end + _REACH])[:1]
