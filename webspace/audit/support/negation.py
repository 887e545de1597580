"""Tell whether a claim says what its source does, but for a "not"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webspace.audit.quotes.ellipses import NEGATION
from webspace.audit.support import markers
from webspace.audit.support.sentence_index import Sentence
from webspace.audit.support.wording import share, size
from webspace.audit.support.words import Word
from webspace.text.terms import HIRAGANA

#: A sentence with this share of the claim's words says nearly the same, so a "not" in only one matters.
_NEARLY_THE_SAME = 0.75
#: A clause of fewer content words is too short to be compared by itself.
_SHORTEST_CLAUSE = 4
_SHORTEST_REPORT = 3
#: A negation governs at most so many content words.
_REACH = 4
_KANA = re.compile(f"[{HIRAGANA}]")
_ONLY_LOOKS_NEGATED = re.compile(
    r"""
      なければ(?:なら|なり|いけ)(?:ない|なかっ|ません) | 不得不  # "must"
    | [少危]な(?:い|かっ)                                    # "few", "dangerous"
    | 不[足到久论論管止]                                      # "less than", "soon", "whether"
    | \b(?:or[ ]not | no[ ](?:doubt|matter|surprise|wonder|secret)
         | (?:not|no)[ ](?:more|less|fewer|later)[ ]than
         | not[ ](?:until|least|surprising\w*|limited[ ]to|to[ ]mention))\b
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Negation(NamedTuple):
    """The place in the claim where the two differ."""

    start: int
    end: int
    #: Whether the claim has the negation, and not the source.
    is_added: bool


def differing_negation(
    claim: Sentence, words: Sequence[Word], closest: Sequence[Sentence]
) -> Negation | None:
    """Where the claim, or a clause of it, differs by a negation from every sentence that has its words."""
    negations = _negations(claim)
    # A Chinese verb loses its 了 when it is negated.
    words = [
        w for w in words if w.text != "了" and not any(n.start() <= w.start < n.end() for n in negations)
    ]
    clauses = [
        [word for word in words if word.clause == clause] for clause in sorted({w.clause for w in words})
    ]
    # In "The authors found that X", the source has X and need not have the rest.
    reported = [[w for w in words if w.start > that.start] for that in claim.words if that.text == "that"]
    parts = [clause for clause in clauses if size(clause) >= _SHORTEST_CLAUSE]
    parts += [part for part in reported[:1] if size(part) >= _SHORTEST_REPORT]
    for part in [words, *parts]:
        likeness = [share(part, sentence.terms) if part else 0.0 for sentence in closest]
        least = max([_NEARLY_THE_SAME, *likeness])
        found = [
            _difference(claim, part, s) for s, like in zip(closest, likeness, strict=True) if like >= least
        ]
        if found and all(found):
            return found[0]
    return None


def is_negative(sentence: Sentence) -> bool:
    return bool(_negations(sentence))


def is_negated(sentence: Sentence, position: int) -> bool:
    """Whether a negation comes straight before the content word at `position`."""
    return any(
        word.start == position for each in _negations(sentence) for word in _governed(sentence, each)[:1]
    )


def _difference(claim: Sentence, part: Sequence[Word], stated: Sentence) -> Negation | None:
    own = {word.clause for word in part}
    for _, affirmed in _denied_by_one(stated, claim):
        if affirmed[0].clause in own:
            return Negation(affirmed[0].start, affirmed[-1].end, is_added=False)
    for negation, _ in _denied_by_one(claim, stated):
        governed = _governed(claim, negation)
        if governed[0].clause in own and governed[0].root in stated.roots:
            start = next((w.start for w in claim.words if w.end > negation.start()), negation.start())
            return Negation(
                min(start, governed[0].start), max(negation.end(), governed[0].end), is_added=True
            )
    return None


def _denied_by_one(one: Sentence, other: Sentence) -> Iterator[tuple[re.Match[str], list[Word]]]:
    """Each negation of `one` whose words `other` has with no negation, and those words."""
    denied_too = {word.root for found in _negations(other) for word in _governed(other, found)}
    for negation in _negations(one):
        governed = _governed(one, negation)
        roots = {word.root for word in governed}
        affirmed = [word for word in other.words if word.root in roots]
        shared = {word.root for word in affirmed}
        if not affirmed or shared & denied_too:
            continue
        if governed[0].root not in shared and 2 * len(shared) <= len(roots):
            continue
        # "Adults improved, but children did not improve" says both.
        elsewhere = [word for word in one.content if word.root in shared and word not in governed]
        if shared == {word.root for word in elsewhere} and not _has_subject_of(one, negation, other):
            continue
        if not _may_deny(other, affirmed, one):
            yield negation, [word for word in affirmed if word.clause == affirmed[0].clause]


def _has_subject_of(one: Sentence, negation: re.Match[str], other: Sentence) -> bool:
    """Whether `other` has nothing of `one` but the clause with the negation."""
    clause = next(word.clause for word in one.words if word.end > negation.start())
    own = {word.root for word in one.content if word.clause == clause}
    return {word.root for word in other.content} & one.roots <= own


def _may_deny(sentence: Sentence, words: Sequence[Word], other: Sentence) -> bool:
    """Whether it may say "not" of these words in another way than `other` does."""
    clauses = {word.clause for word in words}
    around = [word for word in sentence.words if word.clause in clauses]
    start, end = around[0].start, around[-1].end
    if any(start <= found.start() < end for found in _negations(sentence)):
        return True
    if any(
        m[0].lower() not in other.text.lower() for m in markers.IMPLIED_NO.finditer(sentence.text, start, end)
    ):
        return True
    # "Ineffective" for "not effective".
    bare = (re.sub("^(?:un|in|im|dis)", "", word.root) for word in around if word.root not in other.roots)
    return any(root in other.roots for root in bare)


def _negations(sentence: Sentence) -> list[re.Match[str]]:
    text = _ONLY_LOOKS_NEGATED.sub(lambda found: " " * len(found[0]), sentence.text)
    found = list(NEGATION.finditer(text))
    # In Japanese, the Chinese negations are only parts of nouns: 不正, 未満, 没後.
    return [negation for negation in found if _KANA.match(negation[0])] if _KANA.search(text) else found


def _governed(sentence: Sentence, negation: re.Match[str]) -> list[Word]:
    """The content words after it in its clause. In Japanese, the stem before it."""
    if _KANA.match(negation[0]):
        return [
            word for word in sentence.words if word.end <= negation.start() and not _KANA.match(word.text)
        ][-1:]
    clause = next((word.clause for word in sentence.words if word.end > negation.start()), None)
    following = NEGATION.search(sentence.text, negation.end())
    end = following.start() if following else len(sentence.text)
    return [w for w in sentence.content if negation.end() <= w.start < end and w.clause == clause][:_REACH]
