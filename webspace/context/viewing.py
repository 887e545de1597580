"""A bounded view of a text, with the lines that say where the rest is."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, get_args

from webspace.context.context import Context
from webspace.errors import require, require_choice
from webspace.hints import Hint, Part, joined
from webspace.store.source_file import SourceText
from webspace.terminal import printable
from webspace.text import views
from webspace.text.blocks import headings
from webspace.text.links import Links, links_in, trim_links

Format = Literal["markdown", "html", "json"]

# A text this short is shown whole, whatever the focus.
_SHORT_CHARS = 2000


@dataclass(frozen=True)
class ViewOptions:
    format: Format = "markdown"
    links: Links = "all"
    max_chars: int | None = None
    offset: int = 0
    focus: str | None = None

    def __post_init__(self) -> None:
        require_choice("format", self.format, get_args(Format))
        require_choice("links", self.links, get_args(Links))
        require(self.max_chars is None or self.max_chars > 0, "max_chars must be above 0.")
        require(self.offset >= 0, "offset cannot be negative.")

    def budget(self, ctx: Context) -> int:
        return self.max_chars or ctx.settings.fetch.max_chars


@dataclass(frozen=True)
class Selection:
    #: Valid Markdown by itself: a code block that was cut has both of its fences.
    markdown: str
    #: The parts of the text that it shows, as offsets.
    ranges: list[tuple[int, int]]
    truncated: bool
    next_offset: int | None
    notes: list[str] = field(default_factory=list)

    @property
    def shown(self) -> int:
        return sum(end - start for start, end in self.ranges)


def select(
    ctx: Context, text: SourceText, options: ViewOptions, budget: int, url: str, stop: int | None = None
) -> Selection:
    """The part of the text to show, from `options.offset` up to `stop`."""
    body = text.body
    stop = len(body) if stop is None else stop
    require(
        options.offset <= len(body),
        f"offset {options.offset} is past the end: the text has {len(body)} characters.",
        "Use the next_offset of the previous page.",
    )
    notes = []
    if options.focus and stop - options.offset > min(budget, _SHORT_CHARS):
        first_line = text.first_line + body.count("\n", 0, options.offset)
        part = body[options.offset : stop]
        if passages := ctx.focused(part, options.focus, budget, first_line):
            ranges = [(options.offset + start, options.offset + end) for start, end, _ in passages]
            pieces = (views.piece(body, start, end).standalone(body).strip("\n") for start, end in ranges)
            marked = (
                f"[line {line}]\n{piece}\n" for (_, _, line), piece in zip(passages, pieces, strict=True)
            )
            return Selection(_shown("\n".join(marked), options, url), ranges, True, None)
        notes.append("No passage matches the focus, so this is the start of the text.")
    window = views.window(body, options.offset, budget, stop)
    markdown = _shown(window.standalone(body), options, url)
    if options.format != "markdown":
        # The HTML or JSON markup counts against the budget, so show less text.
        size = len(as_html(markdown) if options.format == "html" else as_json(markdown, {}))
        if size > budget:
            window = views.window(body, options.offset, max(1, len(markdown) * budget // size), stop)
            markdown = _shown(window.standalone(body), options, url)
    more = window.end < stop
    return Selection(markdown, [(window.start, window.end)], more, window.end if more else None, notes)


def as_html(markdown: str) -> str:
    from webspace.text.markdown import new_parser

    # Footnotes, formulas, page markers and tags need the reader's own renderer. Here they stay as text.
    plain = ["footnote_def", "footnote_ref", "math_block", "math_inline", "page", "kept_tag"]
    html: str = new_parser().disable(plain).render(markdown)
    # The only tags that the extractor writes. Any other is page text, and stays escaped.
    return re.sub(r"<code[^<]*|&lt;(/?su[bp]|br)&gt;", lambda m: f"<{m[1]}>" if m[1] else m[0], html)


def as_json(markdown: str, about: dict[str, object]) -> str:
    structure = {
        "content": markdown,
        "headings": [{"level": heading.level, "title": heading.title} for heading in headings(markdown)],
        "links": list(dict.fromkeys(url for _, url in links_in(markdown))),
    }
    return json.dumps(about | structure, ensure_ascii=False)


def footer(
    body: str,
    selection: Selection,
    budget: int,
    read_on: Callable[[int], Part],
    file: str | None,
    stop: int | None = None,
) -> tuple[str, str]:
    """The lines under a view that was cut; and the last two of them, which quote nothing from the page.

    `read_on` gives the call that continues from an offset.
    """
    if not selection.truncated:
        return "", ""
    if selection.next_offset is None:
        shown = f"[Shown: the {selection.shown:,} of {len(body):,} characters that best match the focus.]"
        step = Hint("[Read from the start: ", read_on(0), "]")
    else:
        start, end = selection.ranges[0]
        ahead = views.remaining_headings(body, end, len(body) if stop is None else stop, budget)
        shown = f"[Shown: characters {start} to {end} of {len(body)}.]"
        shown += f"\n[Still to come, with offsets: {ahead}]" if ahead else ""
        step = Hint("[Continue: ", read_on(end), "]")
    where = f"full version saved to {file}" if file else "not in a space, so nothing was saved"
    way_on = Hint(step, f"\n... (truncated; {where})")
    return joined("\n", [shown, way_on]), way_on


def _shown(markdown: str, options: ViewOptions, url: str) -> str:
    return trim_links(printable(markdown), options.links, url)
