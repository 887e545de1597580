"""Judge claims by their words and, if the user has set one, with an entailment model."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from webspace import clock
from webspace.audit.support.features import Entailment
from webspace.audit.support.model_files import ModelFiles, find_model
from webspace.audit.support.outcome import Support
from webspace.audit.support.sentence_index import SentenceIndex
from webspace.audit.support.weighing import weigh
from webspace.errors import WebspaceError
from webspace.results import Progress

if TYPE_CHECKING:
    from webspace.audit.support.entailment import EntailmentModel, Pair
    from webspace.context.context import Context
    from webspace.store.cache import Cache

_KEPT_SECONDS = 365 * 86_400


class Case(NamedTuple):
    """A claim and its sources."""

    text: str
    sources: Sequence[SentenceIndex]
    link_texts: Sequence[str] = ()
    starts_with_name: bool = False


class Answers:
    """An entailment model's answers, from the cache if it has them."""

    def __init__(self, files: ModelFiles, cache: Cache) -> None:
        self._files = files
        self._cache = cache

    def check_model(self) -> None:
        """Raise if it cannot be loaded. That takes seconds, so files that once loaded are not tried again."""
        if not self._cache.get(self._key()):
            self._model()
            self._cache.put(self._key(), True, _KEPT_SECONDS)

    def cached(self, pairs: Iterable[Pair]) -> dict[Pair, Entailment]:
        found = ((pair, self._cache.get(self._key(*pair))) for pair in pairs)
        return {pair: Entailment(*answer) for pair, answer in found if answer}

    def to(self, pairs: Sequence[Pair], progress: Progress | None = None) -> dict[Pair, Entailment]:
        """Each answer is cached as it comes, so an audit that was stopped goes on from there."""
        answers, total = self.cached(pairs), len(set(pairs))
        if len(answers) == total:
            return answers
        if progress:
            progress(len(answers), total, "loading the model")
        for pair, answer in self._model().read([pair for pair in pairs if pair not in answers]):
            answers[pair] = answer
            self._cache.put(self._key(*pair), answer, _KEPT_SECONDS)
            clock.check_cancelled()
            if progress:
                progress(len(answers), total, "the model reads the claims")
        return answers

    def _model(self) -> EntailmentModel:
        from webspace.audit.support import entailment

        return entailment.load(*self._files)

    def _key(self, *texts: str) -> str:
        return "entailment:" + hashlib.sha256(json.dumps([self._files.id, *texts]).encode()).hexdigest()


class Judge:
    """With no `model`, it goes by words alone."""

    def __init__(self, model: str = "", answers: Answers | None = None, *, cached_only: bool = False) -> None:
        self._model = model
        self._answers = answers
        self._cached_only = cached_only

    @classmethod
    def of(cls, ctx: Context, *, cached_only: bool = False) -> Judge:
        """With `cached_only`, nothing is downloaded or loaded, and a claim that lacks an answer says so."""
        model = ctx.settings.audit.model.strip()
        if not model:
            return cls()
        if not cached_only:
            answers = Answers(find_model(model, ctx.settings.network), ctx.user_cache)
            answers.check_model()
            return cls(model, answers)
        try:
            return cls(model, Answers(find_model(model, None), ctx.user_cache), cached_only=True)
        except WebspaceError:
            return cls(model)

    def weigh(self, case: Case) -> Support:
        return self.weigh_all([case])[0]

    def weigh_all(self, cases: Iterable[Case], progress: Progress | None = None) -> list[Support]:
        supports = [
            weigh(c.text, c.sources, c.link_texts, starts_with_name=c.starts_with_name) for c in cases
        ]
        if not self._model:
            return supports
        answers = self._answers_to([support.pair for support in supports if support.pair], progress)
        for position, support in enumerate(supports):
            if support.pair in answers:
                supports[position] = support.with_meaning(answers[support.pair], self._model)
            elif support.pair:
                supports[position] = replace(support, awaits_model=True)
        return supports

    def _answers_to(self, pairs: Sequence[Pair], progress: Progress | None) -> dict[Pair, Entailment]:
        if self._answers is None:
            return {}
        if self._cached_only:
            return self._answers.cached(pairs)
        return self._answers.to(pairs, progress)
