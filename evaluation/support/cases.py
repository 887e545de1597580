"""A labelled claim as the judge meets it in an audit, without the cost of a space."""

import functools
from collections.abc import Sequence

from tqdm import tqdm

from evaluation.support.sets import Labelled
from webspace import config
from webspace.audit.quotes.matching import QuoteFinder
from webspace.audit.support import Case, SentenceIndex
from webspace.audit.support.features import Entailment
from webspace.audit.support.judge import Answers
from webspace.audit.support.model_files import find_model
from webspace.notes.claims import NoteClaim
from webspace.notes.quotations import is_name, is_term
from webspace.notes.report import parse_report
from webspace.store.cache import Cache


def cases_of(claim: Labelled) -> list[Case]:
    """One for each of its sentences."""
    index = _index(claim.document)
    return [Case(note.text, [index], note.link_texts, note.starts_with_name) for note in _sentences(claim)]


def is_misquoted(claim: Labelled) -> bool:
    quotes = ((each.quote, note.text) for note in _sentences(claim) for each in note.quotations)
    statements = (quote for quote, text in quotes if not (is_term(quote) or is_name(quote, text)))
    return any(_finder(claim.document).find(quote) is None for quote in statements)


def model_answers(model: str, pairs: Sequence[tuple[str, str]]) -> dict[tuple[str, str], Entailment]:
    folder = config.user_folder("cache")
    folder.mkdir(parents=True, exist_ok=True)
    answers = Answers(find_model(model, config.load().network), Cache(lambda: folder / "evaluation.sqlite"))
    with tqdm(desc=model, total=len(set(pairs)), disable=None) as bar:
        return answers.to(pairs, lambda done, total, step: bar.update(done - bar.n))


@functools.lru_cache(1)
def _sentences(claim: Labelled) -> list[NoteClaim]:
    return parse_report(claim.citing("https://example.com/source")).claims


@functools.lru_cache(128)
def _finder(document: str) -> QuoteFinder:
    return QuoteFinder(document)


@functools.lru_cache(128)
def _index(document: str) -> SentenceIndex:
    return SentenceIndex(_finder(document).sentences)
