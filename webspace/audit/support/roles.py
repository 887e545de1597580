"""Compare who did what in a claim and in a sentence, by the order of their words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from webspace.audit.support.sentence_index import Sentence
from webspace.audit.support.wording import Wording, size
from webspace.audit.support.words import Word

_LONGEST_NAME = 3
#: With less of the rest in the same order, the two are a paraphrase, and their places say little.
_LINED_UP = 0.8
_ARTICLES = frozenset(("a", "an", "the"))
_BE = frozenset(("is", "are", "was", "were", "been", "be", "being"))
_AUXILIARIES = frozenset(("has", "have", "had", "also", "will", "would", "then"))
#: What these join may come in either order.
_EITHER_WAY = frozenset([*["and", "or", "with", "between", "nor", "meet", "marri"], *"和与與及或と"])

_Pair = tuple[Word, Word]


class Change(NamedTuple):
    """A place in the claim, and what the source has there."""

    start: int
    end: int
    instead: str


class _Act(NamedTuple):
    """A verb, and the content words of its clause: those that say who did it, and the others."""

    verb: Word
    doer: list[Word]
    rest: list[Word]


def exchanged(claim: Sentence, stated: Sentence) -> Iterator[Change]:
    """As in "Acme bought Zenith", from "Zenith bought Acme"."""
    runs = _shared_runs(claim, stated)
    for first, middle, last in zip(runs, runs[1:], runs[2:], strict=False):
        if last[0][1].start < middle[0][1].start < first[0][1].start:
            ours = _between(claim, first[-1][0], last[0][0])
            theirs = _between(stated, last[-1][1], first[0][1])
            if ours == theirs and ours[0] not in _EITHER_WAY and ours[-1] not in _EITHER_WAY:
                instead = stated.text[last[0][1].start : first[-1][1].end]
                yield Change(first[0][0].start, last[-1][0].end, instead)


def other_doer(claim: Sentence, stated: Sentence) -> Iterator[Change]:
    """As in "Ann signed it" or "It was signed by Ann", from "Ann wrote it, and Bo signed it"."""
    acts = list(_acts(stated))
    for ours in _acts(claim):
        same = [act for act in acts if act.verb.root == ours.verb.root]
        if len(same) != 1 or ours.verb.root in _EITHER_WAY:
            continue
        theirs, doer = same[0], _roots(ours.doer)
        if doer & _roots(theirs.doer):
            continue
        # In "B held 17% against 37% for A", the figures have changed places too.
        if _number_after(claim, ours.verb) != _number_after(stated, theirs.verb):
            continue
        is_reversed = doer <= _roots(theirs.rest) and _roots(theirs.doer) <= _roots(ours.rest)
        did_another_thing = (
            any(doer <= _roots(act.doer) for act in acts)
            and bool(_roots(ours.rest) & _roots(theirs.rest))
            and not _roots(theirs.doer) & claim.roots
        )
        if is_reversed or did_another_thing:
            words = sorted([theirs.verb, *theirs.doer])
            yield Change(ours.doer[0].start, ours.doer[-1].end, stated.text[words[0].start : words[-1].end])


def other_name(claim: Sentence, wording: Wording, stated: Sentence) -> Iterator[Change]:
    """A name that stands where the source has another, in a sentence that is otherwise the same."""
    ours, theirs = claim.words, stated.words
    matcher = SequenceMatcher(None, [w.root for w in ours], [w.root for w in theirs], autojunk=False)
    steps = matcher.get_opcodes()
    kept = size(w for step, start, end, _, _ in steps if step == "equal" for w in ours[start:end] if w.forms)
    asserted = {word.start: word for word in wording.words}
    for step, start, end, their_start, their_end in steps:
        new = [asserted[word.start] for word in ours[start:end] if word.start in asserted]
        old = [word for word in theirs[their_start:their_end] if word.forms]
        # A claim may begin or end in the middle of the sentence.
        if start == 0:
            old = old[-len(new) :]
        elif end == len(ours):
            old = old[: len(new)]
        if step != "replace" or not (new and old) or max(size(new), size(old)) > _LONGEST_NAME:
            continue
        if kept < max(_LONGEST_NAME, _LINED_UP * (size(claim.content) - size(new))):
            continue
        are_names = all(wording.is_written_as_name(word) for word in (*new, *old))
        if are_names and not _are_the_same(new, old, claim, stated):
            yield Change(new[0].start, new[-1].end, stated.text[old[0].start : old[-1].end])


def _acts(sentence: Sentence) -> Iterator[_Act]:
    """Only a past form can be told for a verb by its look."""
    for verb in sentence.content:
        if not verb.is_past:
            continue
        clause = [word for word in sentence.words if word.clause == verb.clause]
        before = [word for word in clause if word.start < verb.start and word.text not in _AUXILIARIES]
        after = [word for word in clause if word.start > verb.start and word.text not in _ARTICLES]
        is_passive = bool(before) and before[-1].text in _BE
        if is_passive and after and after[0].text == "by":
            doer = _leading_content(after[1:])
        else:
            doer = _leading_content(before[::-1])[::-1]
        if doer:
            yield _Act(verb, doer, [word for word in clause if word.forms and word not in (verb, *doer)])


def _leading_content(words: Sequence[Word]) -> list[Word]:
    """Up to the first word of grammar, but for the "of" of "Ministry of Health"."""
    content = []
    for word in words:
        if word.forms:
            content.append(word)
        elif word.text != "of":
            break
    return content


def _number_after(sentence: Sentence, verb: Word) -> str:
    following = next((word.text for word in sentence.words if word.start > verb.start), "")
    return following if following.isdigit() else ""


def _roots(words: Sequence[Word]) -> set[str]:
    return {word.root for word in words}


def _are_the_same(new: Sequence[Word], old: Sequence[Word], claim: Sentence, stated: Sentence) -> bool:
    """Whether they are other forms of the words, or the words have only been put in another order."""
    if any(word.forms & other.forms for word in new for other in old):
        return True
    is_one_name = any(
        left.is_capitalised and right.is_capitalised and left.end + 1 == right.start
        for left, right in pairwise(claim.content)
        if (left in new) != (right in new)
    )
    return is_one_name or (old[0].root in claim.roots and new[0].root in stated.roots)


def _between(sentence: Sentence, left: Word, right: Word) -> list[str]:
    words = (word for word in sentence.words if left.end <= word.start < right.start)
    return [word.root if word.forms else word.text for word in words if word.text not in _ARTICLES]


def _shared_runs(claim: Sentence, stated: Sentence) -> list[list[_Pair]]:
    """The words that each has once, paired, in runs that have the same order in both."""
    ours, theirs = (Counter(word.root for word in sentence.content) for sentence in (claim, stated))
    shared = [word for word in stated.content if ours[word.root] == theirs[word.root] == 1]
    ranks = {word.root: rank for rank, word in enumerate(shared)}
    runs: list[list[_Pair]] = []
    for word in claim.content:
        if word.root not in ranks:
            continue
        if not runs or ranks[runs[-1][-1][0].root] + 1 != ranks[word.root]:
            runs.append([])
        runs[-1].append((word, shared[ranks[word.root]]))
    return runs
