"""Search by meaning: blend an embedding model's opinion into the ranking by words."""

from __future__ import annotations

import heapq
import statistics
from contextlib import ExitStack, closing
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.find.passage_index import Scored, index_of
from webspace.find.query import Query
from webspace.find.shelves import NoteShelf, SourceShelf
from webspace.hints import Command, Hint, joined
from webspace.results import Progress, Result, counted
from webspace.store.passages.index import PassageIndex

if TYPE_CHECKING:
    from webspace.find.meaning.embedder import Embedder

#: How long one search may spend on passages that have no vector yet.
CATCH_UP_SECONDS = 3.0

_PACKAGES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
# The share of a passage's score that comes from its meaning.
_MEANING_SHARE = 0.3
# A passage with none of the words is a hit only if it is among the nearest, and at least this near.
_MOST_WITHOUT_WORDS = 40
_LEAST_COSINE = 0.35


@dataclass(frozen=True, kw_only=True)
class Embedded(Result):
    model: str
    #: How many passages the sources and notes have, and how many of them this call embedded.
    passages: int
    added: int

    def __str__(self) -> str:
        return (
            f"Embedded {self.added:,} of {counted(self.passages, 'passage')} with {self.model}; none is left."
        )


def embed(ctx: Context, *, progress: Progress | None = None) -> Embedded:
    store = ctx.require_store()
    if not ctx.settings.find.model:
        hint = 'Put model = "Xenova/all-MiniLM-L6-v2" under [find] in your config.toml; see docs/find.md.'
        raise WebspaceError("invalid_config", "find.model is not set.", hint)
    model = _model(ctx, may_download=True)
    from webspace.find.meaning.similarity import Similarity

    passages = added = 0
    for shelf in (SourceShelf(store), NoteShelf(ctx, store)):
        with ExitStack() as exits:
            index = exits.enter_context(closing(index_of(shelf, progress)))
            added += exits.enter_context(closing(Similarity(index, model))).catch_up(progress=progress)[0]
            passages += index.totals()[0]
    ctx.log("embed", status="ok", model=ctx.settings.find.model, passages=passages, added=added)
    return Embedded(model=ctx.settings.find.model, passages=passages, added=added)


def blend_in_meaning(
    ctx: Context, index: PassageIndex, query: Query, scored: Scored, seconds: float
) -> list[str]:
    """Raise the scores of passages that mean what the query does. Gives notes on what could not be done."""
    try:
        model = _model(ctx, may_download=False)
    except WebspaceError as error:
        return [joined(" ", ["Searched by words alone.", error.message, error.hint])]
    if not model.can_read(query.text):
        return [f"Searched by words alone: {ctx.settings.find.model} cannot read this script."]
    from webspace.find.meaning.similarity import Similarity

    with closing(Similarity(index, model)) as similarity:
        _, left = similarity.catch_up(seconds)
        _blend(scored, similarity.of(query.text, scored.files))
    if not left:
        return []
    behind = f"{left:,} of {counted(index.totals()[0], 'passage')} were searched by words alone. "
    return [Hint(behind, Command("embed"), " completes the search by meaning.")]


def _blend(scored: Scored, cosines: dict[int, float]) -> None:
    if not cosines:
        return
    # Models differ in their range of cosines, so closeness runs from the typical passage to the nearest.
    nearest = max(*cosines.values(), _LEAST_COSINE)
    typical = statistics.fmean([0, *cosines.values()])
    best_by_words = max(scored.scores.values(), default=1)
    allowed = cosines.keys() if scored.with_phrases is None else cosines.keys() & scored.with_phrases
    for key in heapq.nlargest(_MOST_WITHOUT_WORDS, allowed, key=cosines.__getitem__):
        if cosines[key] >= _LEAST_COSINE:
            scored.scores.setdefault(key, 0)
    for key, score in scored.scores.items():
        # A passage with no vector yet is taken to be as close in meaning as it is in words.
        closeness = (
            (cosines[key] - typical) / (nearest - typical) if key in cosines else score / best_by_words
        )
        # A weighted mean keeps the scale of the scores, and so their balance with those of the sentences.
        scored.scores[key] = (1 - _MEANING_SHARE) * score + _MEANING_SHARE * best_by_words * max(closeness, 0)


def _model(ctx: Context, *, may_download: bool) -> Embedder:
    if not all(map(find_spec, _PACKAGES)):
        hint = "In webspace's folder, run: pip install '.[meaning]'"
        raise WebspaceError("missing_extra", "find.model needs the `meaning` extra.", hint)
    from webspace.find.meaning import embedder

    if may_download:
        embedder.download(ctx.settings.find.model, ctx.settings.network)
    return embedder.load(ctx.settings.find.model)
