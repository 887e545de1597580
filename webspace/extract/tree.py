"""The normalised page: boxes that nest, holding blocks of styled text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from turbohtml import Element, Node

from webspace.extract.classes import Classes

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
#: Sizes of text, in bytes. A label, a byline or a price is short; a paragraph has a full sentence or more.
LONGEST_LABEL = 60
SHORTEST_PARAGRAPH = 80
_SHARE_OF_A_LINK = 0.6

_BLANKS = "[\t\n\x0b\x0c\r\x1c-\x1f\x85\xa0\u2028\u2029]"
# Controls, soft hyphens, zero-width spaces, direction overrides, icon-font glyphs, lone surrogates.
_INVISIBLE = (
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ud800-\uf8ff\ufeff]"
)


class Style(NamedTuple):
    """What the inline elements around a piece of text say about it."""

    #: Any of strong, em, del, code, sup and sub, outermost first.
    marks: tuple[str, ...] = ()
    href: str | None = None
    #: Inside a button or a form label.
    control: bool = False
    #: Classes of the nearest inline element that has any.
    names: str = ""


PLAIN = Style()


class Run(NamedTuple):
    """A piece of a line. For an image, `text` is the alternative text and `target` the address.

    A `formula` is one that the page gave only as a picture, which may have no address.
    """

    text: str
    style: Style = PLAIN
    kind: Literal["text", "break", "image", "math", "formula", "note", "task"] = "text"
    target: str = ""


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element."""

    tag: str
    parent: Box | None = field(default=None, repr=False)
    element: Element | None = None
    #: Class, id and other attributes that say what the element is for.
    names: str = ""
    role: str = ""
    classes: str = ""
    #: A footnote's label.
    label: str = ""
    index: int = 0
    children: list[Box | PageBlock] = field(default_factory=list, repr=False)
    #: The page's blocks from `start` up to `end` are inside this box.
    start: int = 0
    end: int = 0

    def attr(self, name: str) -> str:
        return (self.element.attr(name) or "") if self.element else ""


@dataclass(slots=True, eq=False)
class PageBlock:
    """One paragraph's worth of content, which is kept or dropped whole."""

    parent: Box = field(repr=False)
    #: A menu stands for many blocks that were not read one by one.
    kind: Literal["text", "code", "math", "image", "rule", "menu"]
    text: str
    runs: list[Run] = field(default_factory=list, repr=False)
    language: str = ""
    #: Weight of all the text, and of the part inside links and inside controls.
    size: int = 0
    linked: int = 0
    control: int = 0
    keep: bool = True
    #: For `convert --explain`: the last rule that dropped it, and the model's chance that it is content.
    dropped_by: Callable[..., object] | None = field(default=None, repr=False)
    chance: float | None = None

    @property
    def is_link(self) -> bool:
        """Is it mostly the text of links?"""
        return self.linked > _SHARE_OF_A_LINK * self.size


class Tree(NamedTuple):
    """Boxes and blocks in document order; the first box is the root."""

    boxes: list[Box]
    blocks: list[PageBlock]
    classes: Classes
    #: The elements that were not read, because a reader of the page does not see them.
    hidden: list[Element]


@dataclass(slots=True, eq=False)
class Post:
    """One person's contribution to a thread."""

    box: Box
    #: What the person wrote, without their profile or the buttons around it. None if that is not marked off.
    body: Box | None
    author: str
    #: As the page prints it, or YYYY-MM-DD where it prints an age such as "3 days ago". May be empty.
    date: str
    #: How far a reply is indented, on pages that do not put it inside the post that it answers.
    indent: int = 0
    #: The title of the thread, if it is in this post and is no heading.
    title: Box | None = None


class Verbatim(NamedTuple):
    """A code block or a displayed formula."""

    kind: Literal["code", "math"]
    text: str
    language: str = ""


class Wrapped(NamedTuple):
    """Content to put in a box of its own."""

    tag: str
    pieces: list[Piece]
    label: str = ""


Piece = Node | Run | Verbatim | Wrapped
#: What to put in the place of an element. An empty list drops it.
Replacements = dict[Element, list[Piece]]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def visible_characters(text: str) -> str:
    """Turn every kind of line break into a space, and drop characters that nobody can see."""
    if not text.isprintable():
        text = re.sub(_BLANKS, " ", text)
    return text if text.isprintable() else re.sub(_INVISIBLE, "", text)


def collapse_spaces(text: str) -> str:
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(visible_characters(text).split())


def weight(text: str) -> int:
    """Length in UTF-8 bytes: a Chinese character says about as much as three Latin letters."""
    return len(text) if text.isascii() else len(text.encode())


def ancestors(box: Box | None) -> Iterator[Box]:
    """The box itself, then each one around it."""
    while box is not None:
        yield box
        box = box.parent


def has_more_children(element: Element, count: int) -> bool:
    """Like `len(element) > count`, but without walking every child as `len` does."""
    try:
        element[count]
    except IndexError:
        return False
    return True


def names_of(element: Element) -> str:
    return f"{element.attr('class') or ''} {element.attr('id') or ''}".lower()


def child_elements(node: Node) -> list[Element]:
    return [child for child in node if isinstance(child, Element)]


def parent_elements(node: Node, limit: int) -> Iterator[Element]:
    """At most `limit` elements around a node, nearest first."""
    for _ in range(limit):
        parent = node.parent
        if not isinstance(parent, Element):
            return
        yield parent
        node = parent


def sibling_element(node: Node, *, before: bool = False) -> Element | None:
    """The element next to a node, unless text comes between them."""
    for sibling in node.previous_siblings if before else node.next_siblings:
        if isinstance(sibling, Element):
            return sibling
        if sibling.text.strip():
            break
    return None
