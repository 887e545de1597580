"""Set a claim beside its closest sentences, and work out how likely it is that they support it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from webspace.audit.support import features, languages
from webspace.audit.support.figure_check import check_figures
from webspace.audit.support.fitted import fitted
from webspace.audit.support.negation import differing_negation
from webspace.audit.support.outcome import SAME_WORDS, Span, Support, merged
from webspace.audit.support.retrieval import Evidence
from webspace.audit.support.sentence_index import Sentence, SentenceIndex
from webspace.audit.support.shifts import shifts_in
from webspace.audit.support.wording import Wording, lacking, share
from webspace.audit.support.words import Word
from webspace.text.terms import is_telling, terms

MAX_EVIDENCE = 6

#: No labelled claims are translations, so these are not fitted: one whose figures or names are there, and one
#: whose are not.
_TRANSLATION_FOUND, _TRANSLATION_DOUBTED = 0.5, 0.25
#: A page in two languages may have this much of the claim's words after all.
_SHARED_LANGUAGE = 0.4
#: The most support that a claim has if no sentence shares a word with it.
_UNRELATED = 0.05
#: An entailment model would not read a longer claim to its end.
_LONGEST_FOR_MODEL = 1000


def weigh(
    text: str,
    sources: Sequence[SentenceIndex],
    link_texts: Sequence[str] = (),
    *,
    starts_with_name: bool = False,
) -> Support:
    """Compare a claim with its sources. Any of them may supply a word or a figure."""
    claim = Sentence(0, text, frozenset(filter(is_telling, terms(text))))
    language = languages.language_of(text)
    wording = Wording(claim, sources, link_texts, language, starts_with_name)
    evidence = Evidence(sources, claim.terms)
    passage = evidence.best_passage(wording.words, reach=2)
    foreign = [source for source in sources if languages.differ(language, source.language)]
    other_language = bool(foreign) and share(_translatable(wording, language), passage) < _SHARED_LANGUAGE

    # With no words to go by, a figure may be anywhere.
    anywhere = [
        sentence for source in (foreign if wording.words else sources) for sentence in source.sentences
    ]
    near = list(dict.fromkeys(evidence.near + anywhere))
    figures = check_figures(claim, near, sources, same_language=not other_language)
    absent_names = [name for name in wording.names if name in wording.absent]
    closest, model = evidence.closest, fitted("words")
    if other_language:
        shown, shifts, found, negation = figures.sentences + closest, [], {}, None
        # A name may be written in another script, so its absence says little beside a figure that is there.
        is_found = figures.found > 0 or 2 * len(absent_names) < len(wording.names)
        chance = _TRANSLATION_FOUND if is_found else _TRANSLATION_DOUBTED
        gaps = _spans(wording.words, absent_names)
    else:
        shown = closest[:1] + figures.sentences + [place.sentence for place in evidence.cover] + closest
        shifts = shifts_in(claim, wording, closest)
        found = features.of_words(claim, wording, evidence, figures)
        negation = differing_negation(claim, wording.words, closest)
        chance = model.chance(found)
        gaps = _gaps(wording.words, evidence)
    is_readable = (
        not other_language and len(text) <= _LONGEST_FOR_MODEL and _is_english(language, wording, evidence)
    )
    # Beside the sentence that a claim restates, others only lead the entailment model astray.
    is_restated = found.get("in_sentence", 0) >= SAME_WORDS and bool(evidence.cover)
    premise = evidence.narrow_text if is_restated else evidence.text
    return Support(
        text=text,
        chance=chance if shown else min(chance, _UNRELATED),
        threshold=model.threshold,
        closeness=share(wording.words, passage),
        evidence=_with_sources(list(dict.fromkeys(shown))[:MAX_EVIDENCE], sources),
        figures=figures,
        missing_names=list(dict.fromkeys(text[start:end] for start, end in _names(text, absent_names))),
        other_language=other_language,
        negation=negation,
        shifts=shifts,
        gaps=gaps,
        features=found,
        sentences=sum(len(source.sentences) for source in sources),
        pair=(premise, text) if shown and is_readable else None,
    )


def _translatable(wording: Wording, language: tuple[str, str]) -> list[Word]:
    """The words that a translation would change."""
    words = (word for word in wording.words if word not in wording.names)
    return [word for word in words if not (language[0] == "CJK" and word.text.isascii())]


def _is_english(language: tuple[str, str], wording: Wording, evidence: Evidence) -> bool:
    """Whether the claim and its sources are. A short claim or a table may have no word that tells."""
    sides = [language, *(source.language for source in evidence.sources)]
    if any(script not in ("LATIN", "") for script, _ in sides):
        return False
    names = {name for _, name in sides}
    if names == {"English", ""}:
        return share(wording.words, evidence.terms) >= _SHARED_LANGUAGE
    return names == {"English"}


def _gaps(words: Sequence[Word], evidence: Evidence) -> list[Span]:
    """Where the evidence has every word, it is their combination that no sentence has."""
    absent = lacking(words, evidence.terms) or lacking(words, evidence.best_passage(words, reach=0))
    return _spans(words, absent)


def _spans(words: Sequence[Word], chosen: Iterable[Word]) -> list[Span]:
    """Chosen words that follow each other in a clause make one span, with the small words between them."""
    starts = {word.start for word in chosen}
    groups = groupby(words, key=lambda word: (word.start in starts, word.clause))
    runs = [list(run) for (is_chosen, _), run in groups if is_chosen]
    return [(run[0].start, run[-1].end) for run in runs]


def _names(text: str, words: Iterable[Word]) -> list[Span]:
    """Whole names: "Mario Balassi", and "ACTT-1" for "ACTT"."""
    numbers = {number.start(): number.end() for number in re.finditer(r"-\d+", text)}
    return merged((word.start, numbers.get(word.end, word.end)) for word in words)


def _with_sources(sentences: list[Sentence], sources: Sequence[SentenceIndex]) -> list[tuple[int, Sentence]]:
    return [(next(n for n, source in enumerate(sources) if s in source.sentences), s) for s in sentences]
