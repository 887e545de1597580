"""One walk over the DOM that yields the normalised tree. It uses no recursion, so depth is harmless."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from turbohtml import Document, Element, Text

from webspace.extract.blocks import make_block
from webspace.extract.classes import Classes
from webspace.extract.elements import code, footnotes, frames, images, math, noscript, tables, tabs
from webspace.extract.elements.inline_notes import find_inline_notes
from webspace.extract.elements.links import Addresses, is_permalink
from webspace.extract.elements.menus import MENU_HOLDERS, Menus
from webspace.extract.elements.styled import marks_from_styles
from webspace.extract.elements.visibility import Visibility
from webspace.extract.tree import (
    HEADINGS,
    PLAIN,
    Box,
    PageBlock,
    Piece,
    Replacements,
    Run,
    Style,
    Tree,
    Verbatim,
    Wrapped,
    visible_characters,
    weight,
    words,
)

_BOXES = HEADINGS | words(
    "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form header hgroup html legend li main menu nav noscript ol p search "
    "section summary table tbody td tfoot th thead tr ul"
)
# Ruby readings (rt, rp, rtc) are dropped, so that a sentence can be searched and quoted as it is written.
_UNREAD = words(
    "applet audio canvas colgroup datalist frameset head iframe link map meta meter noembed "
    "noframes progress rp rt rtc script select source style svg template textarea title track video"
)
_PREFORMATTED = frozenset({"pre", "xmp", "listing", "plaintext"})
_MARKS = {
    **dict.fromkeys(("b", "strong"), "strong"),
    **dict.fromkeys(("i", "em", "var", "dfn"), "em"),
    **dict.fromkeys(("s", "del", "strike"), "del"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "code"),
    "sup": "sup",
    "sub": "sub",
}
_SPECIAL = _PREFORMATTED | {"br", "hr", "img", "amp-img", "input", "code", "q", "object", "embed"}
_NOTHING_WHEN_EMPTY = frozenset({"div", "span", "i", "p", "a", "button"})
_DESCRIBED = "[id], [itemprop], [data-testid], [aria-label], [role]"
_LISTS = frozenset({"ul", "ol", "menu", "dir"})
_NESTING = _LISTS | {"blockquote", "li", "table", "footnote"}
# Deeper lists and quotes are flattened: their indentation alone would grow with the square of the depth.
_DEEPEST_NESTING = 32
# Style sheets often set such neighbours apart, with no space between them in the source.
_SEPARATE_ITEMS = frozenset({"a", "span", "time", "button", "label", "small"})
_KEEPS_LINES = re.compile(r"white-?space\s*[:-]\s*(?:pre|break-spaces)")
_BREAK = Run("", kind="break")
# What a script would show may itself be inside <noscript>, and hold a hidden article.
_MOST_WALKS = 3


def normalise(
    page: Document, addresses: Addresses, roots: Sequence[Element] = (), *, fold_menus: bool = False
) -> Tree:
    """The visible content of the page, or of just the given elements."""
    ids = {element.attr("name") or "": element for element in page.select("a[name]")}
    ids.update((element.attr("id") or "", element) for element in reversed(page.select("[id]")))
    ids.pop("", None)
    linked_notes = footnotes.replace_footnotes(page, ids, addresses)
    classes = Classes(page)
    inline_notes = find_inline_notes(classes, linked_notes)
    visibility, marks = Visibility(page), marks_from_styles(page, classes)
    replacements = {
        **tabs.label_panels(page, ids),
        **frames.replace_frames(page, addresses),
        **frames.replace_inline_frames(page, visibility),
        **linked_notes,
        **inline_notes.replacements,
        **code.replace_code(page, classes),
        **math.replace_math(classes, addresses),
    }
    shown = {*roots, *page.select("html"), *page.select("body"), *inline_notes.shown}
    pieces: list[Piece] = [_as_root(root, replacements) for root in roots] or [
        *(page.select("html > body") or page.select("html > frameset"))[:1]
    ]
    described = set(page.select(_DESCRIBED))
    for _ in range(_MOST_WALKS):
        menus = Menus(page) if fold_menus else None
        walk = _Walk(addresses, dict(replacements), marks, visibility, described, shown, menus)
        # A note whose marker was read is no longer among the walk's replacements.
        notes = (note for marker, note in inline_notes.moved.items() if marker not in walk.replacements)
        walk.run(chain(pieces, notes))
        tree = Tree(walk.boxes, walk.blocks, classes, walk.withheld)
        withheld = noscript.real_content(tree)
        if not withheld:
            break
        shown |= withheld
    return tree


def _as_root(element: Element, replacements: Replacements) -> Piece:
    if replacements.get(element) == []:
        del replacements[element]
    if element.tag == "code" and element.closest("pre"):
        return code.code_block(element)
    if element.tag in ("title", "textarea"):
        return Wrapped("div", [Run(element.text)])
    return Wrapped("table" if element.tag in ("thead", "tbody", "tr") else "div", [element])


class _Walk:
    def __init__(
        self,
        addresses: Addresses,
        replacements: Replacements,
        marks: dict[Element, str],
        visibility: Visibility,
        described: set[Element],
        shown: set[Element],
        menus: Menus | None,
    ) -> None:
        self.menus = menus
        self.addresses = addresses
        self.replacements = replacements
        self.marks = marks
        self.visibility = visibility
        self.hidden_classes = visibility.by_class
        # The parser finds these quickly, so the walk need not ask every element for every attribute.
        self.unusual = {*replacements, *marks, *visibility.suspects}
        self.described = described
        self.shown = shown
        self.withheld: list[Element] = []
        self.box = Box("root")
        self.boxes = [self.box]
        self.blocks: list[PageBlock] = []
        self.runs: list[Run] = []
        self.style = PLAIN
        self.keeps_lines = False
        self.nesting = 0
        self.item_just_ended = False
        # What is left to read, and how to leave the element: its tag, box, and the state outside it.
        self.stack: list[tuple[Iterator[Piece], str, Box | None, Style, bool]] = []

    def run(self, pieces: Iterable[Piece]) -> None:
        self._push(pieces)
        stack = self.stack
        while stack:
            reading = stack[-1]
            for piece in reading[0]:
                if type(piece) is Text:
                    text = piece.data
                    if self.runs or not text.isspace():
                        self._text(text)
                    continue
                if type(piece) is Element:
                    self._element(piece)
                elif type(piece) is Run:
                    self.runs.append(piece._replace(style=self.style) if piece.style is PLAIN else piece)
                elif type(piece) is Verbatim:
                    self._verbatim(piece)
                elif type(piece) is Wrapped:
                    self._push(piece.pieces, box=self._open(Box(piece.tag, label=piece.label)))
                if stack[-1] is not reading:
                    break
            else:
                _, tag, box, self.style, self.keeps_lines = stack.pop()
                self.item_just_ended = tag in _SEPARATE_ITEMS
                if box is not None:
                    self._close(box)
        self._flush()
        self.box.end = len(self.blocks)

    def _push(self, pieces: Iterable[Piece], tag: str = "", box: Box | None = None) -> None:
        self.stack.append((iter(pieces), tag, box, self.style, self.keeps_lines))

    def _text(self, text: str) -> None:
        self.item_just_ended = False
        if self.keeps_lines and "\n" in text:
            for number, line in enumerate(text.split("\n")):
                if number:
                    self._line_break()
                self.runs.append(Run(line, self.style))
        else:
            self.runs.append(Run(text, self.style))

    def _line_break(self) -> None:
        """Add a line break. Two in a row end the paragraph."""
        while self.runs and self.runs[-1].kind == "text" and not self.runs[-1].text.strip():
            self.runs.pop()
        if self.runs and self.runs[-1] is _BREAK:
            self._flush()
        elif self.runs:
            self.runs.append(_BREAK)

    def _element(self, element: Element) -> None:
        is_unusual = element in self.unusual
        if is_unusual and element in self.replacements:
            # Taken out first, since a replacement may hold the element itself.
            self._push(self.replacements.pop(element))
            return
        tag = element.tag
        if tag in _UNREAD:
            return
        has_shadow = "-" in tag or element.shadow_root is not None
        children = element.flattened_children if has_shadow else element.children
        if not children and tag in _NOTHING_WHEN_EMPTY:
            if self.runs and tag in _BOXES:
                self._flush()
            return
        classes = element.attr("class") or ""
        if (is_unusual or self.hidden_classes[classes]) and self._withhold(element, tag, classes):
            return
        if tag in _SPECIAL and self._special(element, tag):
            return
        href = element.attr("href") if tag == "a" else None
        if href and "#" in href and is_permalink(element):
            return
        if tag in _BOXES or (tag not in _MARKS and _holds_boxes(children)):
            if element in self.described:
                box = _described_box(element, tag, classes)
            else:
                box = Box(tag, None, element, classes, "", classes)
            if tag in MENU_HOLDERS and self.menus and (entries := self.menus.text_of(element, box)):
                self._fold(box, entries)
                return
            self._push(children, tag, self._open(box))
            if tag not in _BOXES:
                self._restyle(tag, "", href)
        else:
            if self.item_just_ended and tag in _SEPARATE_ITEMS:
                self._separate(element)
            self._push([Run("“"), *children, Run("”")] if tag == "q" else children, tag)
            self._restyle(tag, classes, href)
        if is_unusual:
            self._follow_styles(element)

    def _follow_styles(self, element: Element) -> None:
        if (mark := self.marks.get(element)) and mark not in self.style.marks:
            self.style = self.style._replace(marks=(*self.style.marks, mark))
        if _KEEPS_LINES.search(element.attr("style") or ""):
            self.keeps_lines = True

    def _withhold(self, element: Element, tag: str, classes: str) -> bool:
        """Pass over an element that a reader does not see. Returns False for any other."""
        is_closed = tag == "noscript" or (tag == "dialog" and element.attr("open") is None)
        if not (is_closed or self.visibility.hides(element, classes)) or element in self.shown:
            return False
        self.withheld.append(element)
        if tag == "noscript":
            self._push(images.noscript_images(element))
        return True

    def _special(self, element: Element, tag: str) -> bool:
        """Handle an element whose children are not walked. Returns False for any other element."""
        if tag == "br":
            self._line_break()
        elif tag == "hr":
            self._flush()
            self._add(PageBlock(self.box, "rule", ""))
        elif tag in ("img", "amp-img", "object", "embed"):
            read = images.image_run if "img" in tag else images.object_run
            if run := read(element, self.style, self.addresses):
                self.runs.append(run)
        elif tag == "input":
            if element.attr("type") == "checkbox" and element.attr("disabled") is not None:
                self.runs.append(Run("[ ] " if element.attr("checked") is None else "[x] ", kind="task"))
        elif tag in _PREFORMATTED or (tag == "code" and code.is_code_block(element)):
            self._verbatim(code.code_block(element), element)
        else:
            return False
        return True

    def _separate(self, element: Element) -> None:
        before = self.runs[-1] if self.runs else None
        if before is None or before.kind != "text" or len(before.text) < 2 or "code" in self.style.marks:
            return
        last, after = before.text[-1], element.text[:2]
        if len(after) < 2 or not (last.isalnum() or last in ".:!?)]%") or not last.isascii():
            return
        linked = before.style.href is not None and element.tag == "a"
        if (
            linked
            or (after[0].isupper() and last != ".")
            or after[0] in "$€£"
            or (after[0].isdigit() and last.isalpha())
        ):
            self.runs.append(Run(" ", self.style))

    def _restyle(self, tag: str, classes: str, href: str | None) -> None:
        marks, link, control, names = self.style
        mark = _MARKS.get(tag)
        if mark and mark not in marks and "code" not in marks:
            marks += (mark,)
        if href is not None:
            # An empty address is a link that leads nowhere worth printing.
            inert = href in ("", "#") or (
                self.box.tag in HEADINGS and self.addresses.fragment(href) is not None
            )
            if not inert:
                link = self.addresses.resolve(href) or ""
            elif self.box.tag not in HEADINGS:
                link = ""
        elif tag in ("button", "label"):
            control = True
        elif not mark and not classes:
            return
        self.style = Style(marks, link, control, classes or names)

    def _verbatim(self, piece: Verbatim, element: Element | None = None) -> None:
        if piece.text.strip():
            names = (element and element.attr("class")) or ""
            box = self._open(Box("pre", element=element, names=names, classes=names))
            self._add(
                PageBlock(box, piece.kind, piece.text, language=piece.language, size=weight(piece.text))
            )
            self._close(box)

    def _fold(self, box: Box, entries: str) -> None:
        text = visible_characters(entries)
        self._open(box)
        self._add(PageBlock(box, "menu", text, [Run(text, Style(href=""))], "", weight(text), weight(text)))
        self._close(box)

    def _flush(self) -> None:
        if self.runs:
            block = make_block(self.box, self.runs)
            self.runs = []
            if block is not None:
                self._add(block)

    def _add(self, block: PageBlock) -> None:
        self.box.children.append(block)
        self.blocks.append(block)

    def _open(self, box: Box) -> Box:
        if self.runs:
            self._flush()
        if box.tag in _NESTING:
            if self.nesting >= _DEEPEST_NESTING and box.tag != "table":
                box.tag = "div"
            else:
                self.nesting += 1
        box.parent, box.index, box.start = self.box, len(self.boxes), len(self.blocks)
        self.box.children.append(box)
        self.boxes.append(box)
        self.box = box
        return box

    def _close(self, box: Box) -> None:
        if self.runs:
            self._flush()
        assert box.parent is not None
        self.box, box.end = box.parent, len(self.blocks)
        self.nesting -= box.tag in _NESTING
        if box.start == box.end and box.tag not in ("td", "th", "tr"):
            self.box.children.pop()
            del self.boxes[box.index :]
        elif box.tag == "table" and (
            self.nesting >= _DEEPEST_NESTING
            or tables.is_layout(box, self.boxes[box.index + 1 :], self.blocks)
        ):
            tables.dissolve(box)
        elif box.tag in ("menu", "dir"):
            box.tag = "ul"


def _described_box(element: Element, tag: str, classes: str) -> Box:
    """A box with what its attributes say that it is for."""
    attr = element.attr
    identifier = attr("id") or ""
    purpose = attr("itemprop") or attr("data-testid") or attr("aria-label") or ""
    names = f"{classes} {identifier} {purpose}".strip() if identifier or purpose else classes
    box = Box(tag, None, element, names, attr("role") or "", classes)
    if box.role == "heading" and tag not in HEADINGS and not element.select_one("p"):
        heading = f"h{attr('aria-level')}"
        box.tag = heading if heading in HEADINGS else "h2"
    return box


def _holds_boxes(children: Iterable[Piece]) -> bool:
    for child in children:  # noqa: SIM110  (a generator would double the cost of a very hot call)
        if type(child) is Element and child.tag in _BOXES:
            return True
    return False
