"""Say in plain sentences why a claim has its status."""

from __future__ import annotations

from collections.abc import Iterator

from webspace.audit.quote_checker import Verdict
from webspace.audit.support import Support
from webspace.audit.support.figure_check import MAX_FIGURES
from webspace.audit.support.shifts import Kind
from webspace.hints import Command, Hint, joined
from webspace.terminal import one_line

_MAX_NAMED = 5
#: A passage with less of a claim's words is not close to it.
_CLOSE = 0.5
_LIKELY = 0.5
_MODEL_DISAGREES = "The entailment model reads the evidence as saying otherwise."
_SHIFTS: dict[Kind, str] = {
    "hedge": 'It is surer than the source, which says "{theirs}".',
    "scope": 'It claims more than the source, which says "{theirs}".',
    "cause": 'It gives a cause ("{ours}") where the source gives only a link ("{theirs}").',
    "direction": 'It says "{ours}", but the closest sentence says "{theirs}".',
    "roles": 'It differs in who did what: the source says "{theirs}".',
    "name": "It names {ours}, but the closest sentence says this of {theirs}.",
}


def together(*sentences: str | None) -> str | None:
    return joined(" ", dict.fromkeys(filter(None, sentences))) or None


def of_support(support: Support, *, has_translation: bool = False) -> str | None:
    sentences = list(_of_checks(support))
    names = ", ".join(support.missing_names[:_MAX_NAMED])
    if support.other_language:
        sentences.append(
            "It is in another language than its source, so only figures and names were compared."
        )
        if has_translation:
            sentences.append("Its quotation could not be checked.")
        if not (support.is_close or support.missing or names):
            sentences.append("It has too few to compare.")
    elif support.lacks_words or not (support.is_close or sentences):
        sentences.append(_of_low_chance(support))
    if names:
        sentences.append(f"The source does not mention {names}.")
    if support.figures.unmatched and support.is_found:
        sentences.append(f"Not confirmed: {', '.join(support.figures.unmatched[:_MAX_NAMED])}.")
    if support.awaits_model:
        sentences.append(
            Hint("The entailment model has not read it yet; ", Command("audit"), " has it do so.")
        )
    return together(*sentences)


def of_misquote(wrong: list[Verdict], support: Support, *, is_quote: bool) -> str | None:
    sentences: list[str | None] = []
    for verdict in wrong[:_MAX_NAMED]:
        quote = "The quotation" if is_quote else f'"{one_line(verdict.quote, 80)}"'
        sentences += [f"{quote} is not in the source.", verdict.reason]
    return together(*sentences, *_of_figures(support))


def of_rest(support: Support) -> str | None:
    """What a true quotation leaves open about the sentence around it."""
    names = ", ".join(support.missing_names[:_MAX_NAMED])
    return together(
        None if support.is_close else "Only its quotation was found: no passage is close to the rest.",
        f"The source does not mention {names}." if names else None,
    )


def of_unchecked(verdict: Verdict) -> str | None:
    """A link that was never captured gets its own sentence, from `of_absent`."""
    return together("Its quotation could not be checked.", verdict.reason if verdict.id else None)


def _of_low_chance(support: Support) -> str:
    if support.closeness < _CLOSE or not support.evidence:
        return "No passage of the source is close to it."
    if support.answer and support.answer.contradicted > _LIKELY:
        return _MODEL_DISAGREES
    if support.answer and not support.lacks_words:
        return "The source has much of its wording, but the entailment model does not find that it says this."
    return "The closest passages back only a part of it."


def _of_checks(support: Support) -> Iterator[str]:
    yield from _of_figures(support)
    if support.negation and support.negation.is_added:
        yield "It has a negation that the closest sentence does not."
    elif support.negation:
        yield "The closest sentence has a negation that it leaves out."
    if support.is_denied_by_model and not (support.missing or support.negation or support.shifts):
        yield _MODEL_DISAGREES
    for shift in support.shifts:
        ours = one_line(support.text[shift.start : shift.end], 80)
        if shift.instead:
            yield _SHIFTS[shift.kind].format(ours=ours, theirs=one_line(shift.instead, 120))
        else:
            yield f'It says "{ours}", and the closest sentence does not.'


def _of_figures(support: Support) -> Iterator[str]:
    if support.figures.has_too_many:
        yield f"It has over {MAX_FIGURES} figures, so they were not checked. Split it."
    for figure in support.figures.reversed[:_MAX_NAMED]:
        yield f"One of the two gives {figure.claimed} as a rise, and the other as a fall."
    for figure in support.missing[:_MAX_NAMED]:
        if figure.instead:
            yield f"It says {figure.claimed} where the source has {figure.instead}."
        else:
            place = "in the source" if support.other_language else "in or near the closest sentences"
            yield f"{figure.claimed} is not {place}."
