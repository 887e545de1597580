"""Filter a view with the decision model. The stored text is never touched."""

from __future__ import annotations

import logging
import re
from typing import TYPE_CHECKING

from webspace import urls
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.hints import Hint, Option
from webspace.results import counted
from webspace.text.blocks import blocks

if TYPE_CHECKING:
    from webspace.context.judging import Judge

log = logging.getLogger("webspace")

_VERDICT_SECONDS = 30 * 86_400
_MAX_VERDICTS = 5000
# A focused view says which line each passage starts on.
_LINE_MARK = re.compile(r"(?:\[line \d+\]\n)?")


def has_model(ctx: Context) -> bool:
    settings = ctx.settings.decision
    return ctx.decision_model is not None or bool(settings.url or settings.model or settings.key)


def filter_view(
    ctx: Context,
    piece: str,
    *,
    title: str,
    url: str,
    need: str | None,
    remove_noise: bool,
    reading_on: bool = False,
) -> tuple[str | None, list[str]]:
    """The piece without its noise, or None if the page is irrelevant; and notes for the reader.

    Someone who is `reading_on` has chosen the page, so only its noise is judged.
    """
    if not has_model(ctx) or not piece.strip():
        return piece, []
    from webspace.context.judging import Judge, unfiltered_warning

    judge = Judge(ctx)
    need = (need or "").strip() or (ctx.store.topic.strip() if ctx.store else "")
    try:
        kept, notes = _without_noise(ctx, judge, piece, title, url) if remove_noise else (piece, [])
        if need and not reading_on and judge.is_irrelevant_page(need, title, url, kept):
            return None, []
    except WebspaceError as error:
        warning = unfiltered_warning(error)
        log.warning("%s", warning)
        return piece, [warning]
    return kept, notes


def _without_noise(ctx: Context, judge: Judge, piece: str, title: str, url: str) -> tuple[str, list[str]]:
    parts: list[tuple[str, str, str]] = []
    for block in blocks(piece):
        whole = piece[block.start : block.end]
        text = _LINE_MARK.sub("", whole, count=1).strip()
        parts.append((whole, text, urls.name_id(text) if text and not block.fence else ""))
    key = f"noise:{judge.name}:{urls.name_id(url)}"
    verdicts: dict[str, bool] = ctx.cache.get(key) or {}
    if unjudged := {name: text for _, text, name in parts if name and name not in verdicts}:
        try:
            verdicts.update(zip(unjudged, judge.noise(title, list(unjudged.values())), strict=True))
        finally:
            # Keep the verdicts so far even if the model timed out, so that it gets further next time.
            ctx.cache.put(key, dict(list(verdicts.items())[-_MAX_VERDICTS:]), _VERDICT_SECONDS)
    noisy = sum(verdicts.get(name, False) for _, _, name in parts)
    if not noisy:
        return piece, []
    if noisy == sum(bool(text) for _, text, _ in parts):
        return piece, ["The decision model took every block for noise, so all are shown."]
    kept = "".join(_line_mark(whole) if verdicts.get(name) else whole for whole, _, name in parts)
    whole_text = "The stored text has them" if ctx.store else Hint(Option("keep_links", True), " shows them")
    left_out = f"The decision model left {counted(noisy, 'block')} of noise out of this view. "
    return kept, [Hint(left_out, whole_text, ".")]


def _line_mark(block: str) -> str:
    mark = _LINE_MARK.match(block)
    return mark[0] if mark else ""
