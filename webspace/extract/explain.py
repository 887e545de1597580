"""Says for each block of a page that is not in its Markdown which rule dropped it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

from turbohtml import Element

from webspace.extract.convert import convert_with_tree
from webspace.extract.document import Engine
from webspace.extract.elements.visibility import Visibility
from webspace.extract.tree import Box, PageBlock, ancestors, collapse_spaces
from webspace.results import Result, counted
from webspace.terminal import one_line

_NAMED_BOXES_SHOWN = 2
_NAMES_SHOWN = 2
_LONGEST_PLACE = 200
_LONGEST_TEXT = 120
_HIDING_ATTRIBUTES = ("id", "class", "style", "hidden", "aria-hidden")


@dataclass(frozen=True, kw_only=True)
class Dropped(Result):
    """A paragraph, list item, cell, picture or hidden element that is not in the Markdown."""

    #: The function that dropped it, and that function's file in the package.
    rule: str
    file: str
    why: str
    #: The elements around it, as in `aside.related li`.
    place: str
    text: str
    #: Its chance of being content, from 0 to 1, if the model was asked.
    chance: float | None = None


@dataclass(frozen=True, kw_only=True)
class Explanation(Result):
    """What extraction left out of a page, in the page's order. Hidden elements come last."""

    kept: int
    dropped: list[Dropped]
    notes: list[str]

    def __str__(self) -> str:
        lines = [f"Kept {counted(self.kept, 'block')} and dropped {len(self.dropped):,}.", *self.notes]
        for (rule, file, why), blocks in groupby(self.dropped, lambda one: (one.rule, one.file, one.why)):
            lines += ["", f"{rule} in {file}: {why}"]
            for place, alike in groupby(blocks, lambda one: one.place):
                lines.append(f"  {place}")
                lines += map(_line, alike)
        return "\n".join(lines)


def _line(block: Dropped) -> str:
    text = one_line(block.text, _LONGEST_TEXT)
    return f"    {text}" if block.chance is None else f"    {block.chance:.2f}  {text}"


def explain(
    html: bytes | str,
    url: str | None = None,
    *,
    selector: str | None = None,
    engine: Engine = "auto",
    encoding: str | None = None,
) -> Explanation:
    """Say what `convert` leaves out of a page, and which rule drops each block.

    Args:
        html: The page.
        url: The page's address. It helps to tell a thread from an article.
        selector: A CSS selector. Only the elements that match are read, if any do.
        engine: As for `convert`.
        encoding: The charset that the server named, if any.
    """
    document, tree = convert_with_tree(html, url, selector, engine, encoding)
    blocks = [block for block in tree.blocks if block.kind != "rule"]
    dropped = [_dropped(block) for block in blocks if not block.keep]
    notes = list(document.notes)
    if document.selector_matched:
        notes.append(f"Nothing outside the selector {selector!r} was read.")
    elif selector:
        notes.append(f"The selector {selector!r} matched nothing, so this is the whole page.")
    return Explanation(
        kept=len(blocks) - len(dropped), dropped=[*dropped, *_hidden(tree.hidden)], notes=notes
    )


def _dropped(block: PageBlock) -> Dropped:
    assert block.dropped_by is not None
    text = block.text or " ".join(f"[{run.kind}] {run.text} {run.target}" for run in block.runs)
    return _by(block.dropped_by, _place(block.parent), text, block.chance)


def _hidden(elements: list[Element]) -> Iterator[Dropped]:
    for element in elements:
        text = element.text
        for unread in element.select("script, style"):
            text = text.replace(unread.text, "", 1)
        if text := collapse_spaces(text):
            values = ((name, element.attr(name)) for name in _HIDING_ATTRIBUTES)
            attributes = "".join(f' {name}="{value}"' for name, value in values if value is not None)
            yield _by(Visibility.hides, f"<{element.tag}{attributes}>", text, None)


def _by(rule: Callable[..., object], place: str, text: str, chance: float | None) -> Dropped:
    return Dropped(
        rule=rule.__qualname__,
        file=rule.__module__.removeprefix("webspace.").replace(".", "/") + ".py",
        why=(inspect.getdoc(rule) or "").partition("\n")[0],
        place=one_line(place, _LONGEST_PLACE),
        text=text,
        chance=None if chance is None else round(chance, 2),
    )


def _place(home: Box) -> str:
    """The block's own element, after the nearest ones around it that have a name or a telling tag."""
    steps: list[str] = []
    for box in ancestors(home):
        if box.element is None:
            continue
        step = box.element.tag + "".join(f".{name}" for name in box.classes.split()[:_NAMES_SHOWN])
        if identifier := box.attr("id"):
            step += f"#{identifier}"
        if not steps or step not in ("div", "ul", "li", "tr", "tbody"):
            steps.append(step)
        if len(steps) > _NAMED_BOXES_SHOWN:
            break
    return " ".join(reversed(steps)) or "body"
