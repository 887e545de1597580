"""`audit --uncited`: the sentences that state something checkable and cite nothing."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing

from webspace import clock
from webspace.audit.audited import UncitedSentence
from webspace.audit.cited_sources import CitedSources
from webspace.audit.figures import Quantity, figures_in
from webspace.audit.source_texts import backing_for, quoted_in
from webspace.context.context import Context
from webspace.notes.quotations import is_name, is_term, quotation_spans
from webspace.notes.report import ReadReport
from webspace.urls import without_credentials

#: "One reason is…" and "the two options" are turns of phrase, not figures that need a source.
_LARGEST_TURN_OF_PHRASE = 3
_POINTS_INSIDE = ("table", "figure", "fig.", "section", "chapter", "appendix", "step", "page", "part")


def uncited_sentences(ctx: Context, reports: Mapping[str, ReadReport]) -> list[UncitedSentence]:
    found = []
    with closing(CitedSources(ctx)) as sources:
        for label, report in reports.items():
            for sentence in report.uncited:
                clock.check_cancelled()
                text = without_credentials(sentence.text)
                figures, quotations = _figures(text), _quotations(text)
                if not figures and not quotations:
                    continue
                if quotations:
                    evidence = quoted_in(sources, max(quotations, key=len))
                else:
                    evidence = backing_for(sources, text)
                found.append(
                    UncitedSentence(
                        file=label,
                        line=sentence.line,
                        text=text,
                        states=figures + quotations,
                        evidence=[evidence] if evidence else [],
                    )
                )
    return found


def _figures(sentence: str) -> list[str]:
    written = []
    for figure in figures_in(sentence):
        word_before = "".join(sentence[: figure.start].split()[-1:]).lower().lstrip("(")
        if isinstance(figure, Quantity) and (_is_no_measure(figure) or word_before in _POINTS_INSIDE):
            continue
        written.append(sentence[figure.start : figure.end])
    return written


def _is_no_measure(figure: Quantity) -> bool:
    if figure.is_label:
        return True
    is_bare_word = figure.is_spelled and not figure.is_fraction and figure.unit is None
    return is_bare_word and figure.readings[0][0] * figure.scale <= _LARGEST_TURN_OF_PHRASE


def _quotations(sentence: str) -> list[str]:
    quoted = (sentence[start + 1 : end - 1] for start, end in quotation_spans(sentence))
    return [words for words in quoted if not is_term(words) and not is_name(words, sentence)]
