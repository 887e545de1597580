"""Find where a claim keeps a sentence's words and changes its meaning."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from webspace.audit.support import markers, roles
from webspace.audit.support.negation import is_negated
from webspace.audit.support.sentence_index import Sentence
from webspace.audit.support.wording import Wording, share

Kind = Literal["hedge", "scope", "cause", "direction", "roles", "name"]

#: A sentence with less of the claim's words is about something else.
_ALIKE = 0.6
#: A second sentence that is nearly as close must show the same shift.
_AS_CLOSE = 0.1
#: A marker governs so many content words.
_REACH = 2
_WIDEST = re.compile(r"(?<!not )(?<!at )\b(?:all|every|always|only)\b", re.IGNORECASE)
#: Aligning two sentences takes time with the product of their lengths.
_MOST_WORDS = 300


class Shift(NamedTuple):
    kind: Kind
    #: Where it is in the claim.
    start: int
    end: int
    #: What the source says there. Empty if it says nothing of the kind.
    instead: str


def shifts_in(claim: Sentence, wording: Wording, closest: Sequence[Sentence]) -> list[Shift]:
    """At most one of each kind, and one in each place."""
    short = (sentence for sentence in closest if len(sentence.words) <= _MOST_WORDS)
    likeness = {sentence: share(wording.words, sentence.terms) for sentence in short}
    best = max(likeness.values(), default=0.0)
    if best < _ALIKE or not wording.words or len(claim.words) > _MOST_WORDS:
        return []
    alike = sorted((s for s in likeness if likeness[s] >= best - _AS_CLOSE), key=lambda s: -likeness[s])
    first, *others = [{shift.kind: shift for shift in _between(claim, wording, s)} for s in alike]
    shifts = (shift for kind, shift in first.items() if all(kind in other for other in others))
    return list({shift.start: shift for shift in shifts}.values())


def _between(claim: Sentence, wording: Wording, stated: Sentence) -> Iterator[Shift]:
    yield from _dropped_hedges(claim, stated)
    yield from _widened(claim, stated)
    yield from _opposites(claim, stated)
    yield from _causes(claim, stated)
    if claim.is_row or stated.is_row:
        return
    for change in roles.other_name(claim, wording, stated):
        yield Shift("name", *change)
    for change in (*roles.other_doer(claim, stated), *roles.exchanged(claim, stated)):
        yield Shift("roles", *change)


def _dropped_hedges(claim: Sentence, stated: Sentence) -> Iterator[Shift]:
    """As in "The drug reduces pain", from "The drug may reduce pain"."""
    for ours, theirs in _in_one_place(claim, markers.PROOF, stated, markers.HINT):
        yield Shift("hedge", *ours.span(), theirs[0])
    doubts = (found[0].lower() for found in markers.ANY_DOUBT.finditer(claim.text))
    if any(doubt not in stated.text.lower() for doubt in doubts):
        return
    kept_hedges = [hedge[0].lower() for hedge in _hedges(claim)]
    if any(hedge not in stated.text.lower() for hedge in kept_hedges):
        return
    for hedge in _hedges(stated):
        governed = _after(stated, hedge)
        kept = [word for word in claim.content if word.root in governed]
        if not kept or hedge[0].lower() in kept_hedges:
            continue
        has_its_subject = _before(stated, hedge)[-1:] == _roots_before(claim, kept[0].start)[-1:]
        if has_its_subject or {word.root for word in kept} == set(governed):
            yield Shift("hedge", kept[0].start, kept[0].end, hedge[0])


def _hedges(sentence: Sentence) -> Iterator[re.Match[str]]:
    for hedge in markers.HEDGE.finditer(sentence.text):
        is_comparison = sentence.text.endswith(("more ", "less "), 0, hedge.start())
        if (
            hedge[0] != "May"
            and not is_comparison
            and not sentence.text.startswith("could not", hedge.start())
        ):
            yield hedge


def _widened(claim: Sentence, stated: Sentence) -> Iterator[Shift]:
    """As in "all patients", from "some patients"."""
    for ours in _WIDEST.finditer(claim.text):
        kind = markers.ONLY if ours[0].lower() == "only" else markers.WHOLE
        is_of_a_number = any(figure.start == ours.end() + 1 for figure in claim.figures)
        around = {*_before(claim, ours), *_after(claim, ours)}
        if (
            not (is_of_a_number or kind.search(stated.text) or "each" in stated.roots)
            and around <= stated.roots
        ):
            yield Shift("scope", *ours.span(), "")
    for wide, narrow in ((markers.WHOLE, markers.PART), (markers.MOST, markers.FEW)):
        for ours, theirs in _in_one_place(claim, wide, stated, narrow):
            yield Shift("scope", *ours.span(), theirs[0])
    for part in markers.MINORITY.finditer(stated.text):
        # "Patients recovered", from "Some patients recovered".
        opening = [word.root for word in claim.words[:_REACH]]
        if opening == _after(stated, part) and not markers.PART.search(claim.text):
            yield Shift("scope", claim.words[0].start, claim.words[0].end, part[0])


def _causes(claim: Sentence, stated: Sentence) -> Iterator[Shift]:
    """As in "Coffee prevents strokes", from "Coffee is associated with fewer strokes"."""
    link = markers.LINK.search(stated.text)
    if markers.LINK.search(claim.text):
        return
    if link is None:
        yield from _added_causes(claim, stated)
        return
    stated_effects = [_after(stated, cause) for cause in markers.CAUSE.finditer(stated.text)]
    for cause in markers.CAUSE.finditer(claim.text):
        if _after(claim, cause) not in stated_effects:
            yield Shift("cause", *cause.span(), link[0])
    linked = _after(stated, link, 2 * _REACH)
    for effect in markers.EFFECT.finditer(claim.text):
        follows_subject = any(word.end + 1 == effect.start() for word in claim.content)
        if follows_subject and set(_after(claim, effect)) & set(linked):
            yield Shift("cause", *effect.span(), link[0])


def _added_causes(claim: Sentence, stated: Sentence) -> Iterator[Shift]:
    """As in "Sales fell because of the strike", from "Sales fell after the strike"."""
    if any(kind.search(stated.text) for kind in (markers.CAUSE, markers.EFFECT, markers.REASON)):
        return
    for cause in markers.CAUSE.finditer(claim.text):
        before, after = _before(claim, cause), _after(claim, cause)
        if before and after and {*before, *after} <= stated.roots:
            yield Shift("cause", *cause.span(), "")


def _opposites(claim: Sentence, stated: Sentence) -> Iterator[Shift]:
    """As in "Prices rose", from "Prices fell"."""
    for one, other in markers.OPPOSITES:
        for ours, theirs in (
            *_in_one_place(claim, one, stated, other),
            *_in_one_place(claim, other, stated, one),
        ):
            # "Excludes" says what "does not include" does.
            if is_negated(claim, ours.start()) == is_negated(stated, theirs.start()):
                yield Shift("direction", *ours.span(), theirs[0])


def _in_one_place(
    claim: Sentence, ours: re.Pattern[str], stated: Sentence, theirs: re.Pattern[str]
) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """Where the claim has one kind of word, and the source has the other kind among the same words."""
    for own in ours.finditer(claim.text):
        fit, other = _best_placed(claim, own, stated, theirs)
        if other is None or fit <= _best_placed(claim, own, stated, ours)[0]:
            continue
        # The claim may have the source's word as well, and in a better place.
        if fit > _best_placed(stated, other, claim, theirs)[0]:
            yield own, other


def _best_placed(
    sentence: Sentence, marker: re.Match[str], other: Sentence, kind: re.Pattern[str]
) -> tuple[int, re.Match[str] | None]:
    """The word of this kind in `other` that has most of the marker's neighbours, and how many it has."""
    around = {*_before(sentence, marker), *_after(sentence, marker)}
    fits = (
        (len(around & {*_before(other, found), *_after(other, found)}), found)
        for found in kind.finditer(other.text)
    )
    return max(fits, key=lambda fit: fit[0], default=(0, None))


def _after(sentence: Sentence, marker: re.Match[str], count: int = _REACH) -> list[str]:
    return [word.root for word in sentence.content if word.start >= marker.end()][:count]


def _before(sentence: Sentence, marker: re.Match[str]) -> list[str]:
    return _roots_before(sentence, marker.start())


def _roots_before(sentence: Sentence, position: int) -> list[str]:
    return [word.root for word in sentence.content if word.end <= position][-_REACH:]
