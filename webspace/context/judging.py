"""The questions that webspace puts to a decision model."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from webspace import clock, urls
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.context.decision_model import DecisionModel, Question, RemoteModel, is_confident, probabilities
from webspace.errors import WebspaceError
from webspace.terminal import one_line

_PAGE_CHARS = 4000
_BLOCK_CHARS = 500
_PASSAGE_CHARS = 1200
_NEED_CHARS = 1000
# A stalled model would otherwise cost every page of a batch its whole timeout.
_REST_SECONDS = 60
_stalled: WeakKeyDictionary[Context, float] = WeakKeyDictionary()


class Judge:
    """Asks the model questions, all within one `decision.timeout`. Each method raises if the model fails."""

    def __init__(self, ctx: Context, within: Deadline | None = None) -> None:
        self._ctx = ctx
        seconds = ctx.settings.decision.timeout
        self._deadline = within.within(seconds) if within else Deadline(seconds)

    @property
    def name(self) -> str:
        """An id for the model, so that one model's cached verdicts are not used for another."""
        model, settings = self._ctx.decision_model, self._ctx.settings.decision
        if model is None:
            return urls.name_id(f"{settings.url} {settings.protocol} {settings.model}")
        return urls.name_id(
            f"{type(model).__module__}.{type(model).__qualname__} {getattr(model, 'name', '')}"
        )

    def irrelevant_titles(self, need: str, titles: Sequence[str]) -> Iterator[bool]:
        questions = [
            Question(
                f"Could a search result with this title serve the need? {_quoted(title)}",
                "It is on the subject of the need, or might be.",
                "It is about something else.",
            )
            for title in titles
        ]
        return self._denials({"need": one_line(need, _NEED_CHARS)}, questions)

    def irrelevant_passages(self, need: str, passages: Sequence[tuple[str, str]]) -> Iterator[bool]:
        """Each passage is its source's title, and its text."""
        questions = [
            Question(
                f"Could this passage serve the need? {_quoted(one_line(f'{title}: {text}', _PASSAGE_CHARS))}",
                "It is on the subject of the need, or might be.",
                "It is about something else.",
            )
            for title, text in passages
        ]
        return self._denials({"need": one_line(need, _NEED_CHARS)}, questions)

    def noise(self, title: str, blocks: Sequence[str]) -> Iterator[bool]:
        questions = [
            Question(
                f"Is this block part of the page's own content? {_quoted(one_line(block, _BLOCK_CHARS))}",
                "It is the page's own text, heading, data, caption, quotation or reference.",
                "It is an ad, menu, share or subscribe prompt, cookie notice, footer or related link.",
            )
            for block in blocks
        ]
        return self._denials({"title": title}, questions)

    def is_irrelevant_page(self, need: str, title: str, url: str, text: str) -> bool:
        question = Question(
            "Could this page serve the need?",
            "It is on the subject of the need, or might be.",
            "It is about something else.",
        )
        state = {"need": one_line(need, _NEED_CHARS), "title": title, "url": url, "text": text[:_PAGE_CHARS]}
        return next(self._denials(state, [question]))

    def _denials(self, state: dict[str, str], questions: list[Question]) -> Iterator[bool]:
        """For each question, whether the model confidently says no."""
        return (is_confident(1 - yes) for yes in self.ask(state, questions))

    def ask(self, state: dict[str, str], questions: list[Question]) -> Iterator[float]:
        """For each question, the probability that its answer is yes."""
        ctx = self._ctx
        if not questions:
            return
        if clock.monotonic() < _stalled.get(ctx, 0):
            raise WebspaceError(
                "model_error", "It stalled a moment ago.", "It is asked again within a minute."
            )
        model = ctx.decision_model
        if model is None:
            model = RemoteModel(ctx.settings.network, ctx.settings.decision, self._deadline)
        if not isinstance(model, DecisionModel):
            raise WebspaceError(
                "model_error", "It has no decide(state, questions).", "See docs/discovery.md."
            )
        try:
            yield from probabilities(model, state, questions, self._deadline)
        except WebspaceError as error:
            if error.code != "timeout":
                raise
            _stalled[ctx] = clock.monotonic() + _REST_SECONDS
            raise WebspaceError("timeout", error.message, "decision.timeout allows it longer.") from None


def unfiltered_warning(error: WebspaceError) -> str:
    """The warning for a model that failed. A cancellation is raised again instead."""
    if error.code == "cancelled":
        raise error
    return f"The decision model failed, so nothing was filtered. {error.message} {error.hint}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
