"""Judge claims by their words and, if the user has set one, with an entailment model."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from webspace.audit.support.sentence_index import SentenceIndex
from webspace.audit.support.weighing import Support, weigh
from webspace.results import Progress

if TYPE_CHECKING:
    from webspace.context.context import Context


class Case(NamedTuple):
    """A claim and its sources."""

    text: str
    sources: Sequence[SentenceIndex]
    link_texts: Sequence[str] = ()
    starts_with_name: bool = False


class Judge:
    @classmethod
    def of(cls, ctx: Context, *, cached_only: bool = False) -> Judge:
        return cls()

    def weigh(self, case: Case) -> Support:
        return self.weigh_all([case])[0]

    def weigh_all(self, cases: Iterable[Case], progress: Progress | None = None) -> list[Support]:
        return [weigh(c.text, c.sources, c.link_texts, starts_with_name=c.starts_with_name) for c in cases]
