"""Write parsed Markdown as HTML, with an outline and with chosen passages marked."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from typing import Any
from urllib.parse import quote, unquote

import pygments
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from webspace.review.typeset.formulas import mathml
from webspace.review.typeset.marks import Mark, Stretch, letters, place_marks
from webspace.review.typeset.syntax import parser
from webspace.terminal import one_line, printable

Tokens = Sequence[Token]
#: Gives the address at which to find something that a text links to, or None to leave the link as it is.
Resolver = Callable[[str], str | None]

_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(?:.+\n){1,200}?---(?:\n|$)")
_WEB = re.compile(r"https?://", re.IGNORECASE)
_NUMBERED_REFERENCE = re.compile(r"\[\d{1,3}\] ")
# Colouring is slow, so code beyond this much in one text stays plain.
_MAX_COLOURED_CHARS = 100_000


@dataclass(frozen=True)
class OutlineEntry:
    level: int
    text: str
    id: str


@dataclass(frozen=True)
class Typeset:
    html: str
    outline: list[OutlineEntry]


def typeset(
    markdown: str,
    *,
    marks: Sequence[Mark] = (),
    title: str = "",
    id_prefix: str = "",
    top_level: int = 2,
    image_buttons: bool = False,
    local_address: Resolver | None = None,
    local_image: Resolver | None = None,
) -> Typeset:
    """Set a text. A remote image becomes a link to it or, with `image_buttons`, a button.

    A first heading that only repeats `title` is left out. No heading gets a tag above `top_level`.
    `id_prefix` keeps apart the ids of several texts on one page. `local_address` may give another target
    for a link; without one, only links to the web, to email and to the text's own headings are kept.
    An image is shown only if `local_image` gives an address for it.
    """
    # `printable` would turn a form feed into a new line, and marks go by line numbers.
    markdown = printable(re.sub("[\x0b\x0c\x85]", " ", markdown))
    if front := _FRONT_MATTER.match(markdown):
        markdown = "\n" * front[0].count("\n") + markdown[front.end() :]
    tokens = parser().parse(markdown)
    place_marks(tokens, marks)
    if tokens and tokens[0].type == "heading_open" and _only_repeats(tokens[1], title):
        del tokens[:3]
    writer = _Writer(id_prefix, top_level, image_buttons, local_address, local_image)
    return writer.write(tokens)


def _only_repeats(heading: Token, title: str) -> bool:
    is_marked = any("stretches" in part.meta for part in heading.children or ())
    return bool(title) and letters(_words_of(heading)) == letters(title) and not is_marked


def _words_of(token: Token) -> str:
    return "".join(part.content for part in token.children or () if part.type != "image")


def _anchor(heading: str) -> str:
    """What GitHub calls a heading, and so what a table of contents links to."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


class _Writer(RendererHTML):
    """markdown-it calls the method that is named after a token's type."""

    def __init__(
        self,
        id_prefix: str,
        top_level: int,
        image_buttons: bool,
        local_address: Resolver | None,
        local_image: Resolver | None,
    ) -> None:
        super().__init__()
        self._prefix = id_prefix
        self._top_level = top_level
        self._image_buttons = image_buttons
        self._local_address = local_address
        self._local_image = local_image
        self._heading_ids: dict[str, str] = {}
        self._open_tags: list[str] = []
        self._colouring_left = _MAX_COLOURED_CHARS
        #: Inside a link, what will close it. A link cannot hold another, so a mark's `after` waits here too.
        self._link_end: list[str] = []

    def write(self, tokens: Tokens) -> Typeset:
        outline = [
            OutlineEntry(int(token.tag[1]), words, self._heading_id(token))
            for token, content in pairwise(tokens)
            if token.type == "heading_open" and (words := one_line(_words_of(content), 120))
        ]
        self._heading_ids = {f"#{_anchor(entry.text)}": entry.id for entry in reversed(outline)}
        return Typeset(self.render(tokens, parser().options, {}), outline)

    def renderInline(self, *arguments: Any) -> str:
        """A tag that is left open ends with its paragraph."""
        html = super().renderInline(*arguments)
        unclosed, self._open_tags = self._open_tags, []
        return html + "".join(f"</{tag}>" for tag in reversed(unclosed))

    def softbreak(self, tokens: Tokens, index: int, *_: Any) -> str:
        """Reports list their references one to a line, which Markdown would run together."""
        following = "".join(token.content for token in tokens[index + 1 : index + 2])
        return "<br>\n" if _NUMBERED_REFERENCE.match(following) else "\n"

    def text(self, tokens: Tokens, index: int, *_: Any) -> str:
        return self._marked(tokens[index])

    def code_inline(self, tokens: Tokens, index: int, *_: Any) -> str:
        return f"<code>{self._marked(tokens[index])}</code>"

    def fence(self, tokens: Tokens, index: int, *_: Any) -> str:
        token = tokens[index]
        code = None if "stretches" in token.meta else self._coloured(token)
        return f'<pre tabindex="0" dir="ltr"><code>{code or self._marked(token)}</code></pre>\n'

    code_block = fence  # type: ignore[assignment]

    def math_inline(self, tokens: Tokens, index: int, *_: Any) -> str:
        token = tokens[index]
        tex, is_display = token.content.strip(), token.markup == "$$"
        written = escape(f"{token.markup}{tex}{token.markup}")
        formula = mathml(tex, is_display) or f"<code>{written}</code>"
        html = f'<span class="{"formula display" if is_display else "formula"}" data-tex="{written}">'
        return self._wrapped(f"{html}{formula}</span>", token.meta.get("stretches", []))

    def math_block(self, tokens: Tokens, index: int, *_: Any) -> str:
        return f"<p>{self.math_inline(tokens, index)}</p>\n"

    def kept_tag(self, tokens: Tokens, index: int, *_: Any) -> str:
        tag = tokens[index].tag
        if tag.startswith("/"):
            if tag[1:] not in self._open_tags:
                return ""
            self._open_tags.remove(tag[1:])
        elif tag != "br":
            self._open_tags.append(tag)
        return f"<{tag}>"

    def page(self, tokens: Tokens, index: int, *_: Any) -> str:
        page = tokens[index].meta["page"]
        label = f"Page {escape(page.label)}{', read from an image by OCR' if page.is_ocr else ''}"
        return f'<p class="page-break not-text" id="{self._prefix}page-{page.number}">{label}</p>\n'

    def heading_open(self, tokens: Tokens, index: int, *_: Any) -> str:
        level = int(tokens[index].tag[1])
        name = self._heading_id(tokens[index])
        return f'<h{max(level, self._top_level)} id="{name}" class="level-{level}">'

    def heading_close(self, tokens: Tokens, index: int, *_: Any) -> str:
        return f"</h{max(int(tokens[index].tag[1]), self._top_level)}>\n"

    def table_open(self, *_: Any) -> str:
        return '<div class="table" tabindex="0"><table>\n'

    def table_close(self, *_: Any) -> str:
        return "</table></div>\n"

    def link_open(self, tokens: Tokens, index: int, *_: Any) -> str:
        address = str(tokens[index].attrs["href"])
        if local := self._local_address and self._local_address(address):
            opening = f'<a href="{escape(local)}" class="stored" title="Stored in this space">'
        elif heading := self._heading_ids.get(unquote(address).lower()):
            opening = f'<a href="#{heading}">'
        elif _WEB.match(address) or address.startswith("mailto:"):
            opening = f'<a href="{escape(address)}" rel="noreferrer" target="_blank">'
        else:
            opening = ""
        self._link_end = ["</a>" if opening else ""]
        return opening

    def link_close(self, *_: Any) -> str:
        closing, self._link_end = "".join(self._link_end), []
        return closing

    def image(self, tokens: Tokens, index: int, *_: Any) -> str:
        address, described = str(tokens[index].attrs["src"]), escape(_words_of(tokens[index]))
        label = f"Image: {described}" if described else "Image"
        if local := self._local_image and self._local_image(address):
            return f'<img src="{escape(local)}" alt="{described}">'
        if _WEB.match(address) and self._image_buttons:
            about = f'data-src="{escape(address)}" data-alt="{described}" title="Load {escape(address)}"'
            return f'<button type="button" class="image not-text" {about}>{label}</button>'
        if _WEB.match(address) and not self._link_end:
            return f'<a class="image not-text" href="{escape(address)}" rel="noreferrer">{label}</a>'
        return f'<span class="image not-text">{label}</span>'

    def footnote_ref(self, tokens: Tokens, index: int, *_: Any) -> str:
        label = tokens[index].meta["label"]
        name = f"{self._prefix}note-{quote(label, safe='')}"
        back = "" if tokens[index].meta["subId"] else f' id="{name}-mark"'
        link = escape(label) if self._link_end else f'<a href="#{name}">{escape(label)}</a>'
        return f'<sup class="note-mark not-text"{back}>{link}</sup>'

    def footnote_reference_open(self, tokens: Tokens, index: int, *_: Any) -> str:
        label = tokens[index].meta["label"]
        name = f"{self._prefix}note-{quote(label, safe='')}"
        back = f'<a class="not-text" href="#{name}-mark" title="Back to the text">{escape(label)}</a>'
        return f'<div class="footnote" id="{name}">{back}<div>'

    def footnote_reference_close(self, *_: Any) -> str:
        return "</div></div>\n"

    def _heading_id(self, heading: Token) -> str:
        return f"{self._prefix}line-{(heading.map or [0])[0] + 1}"

    def _marked(self, token: Token) -> str:
        """The token's text, cut wherever a mark starts or ends, so that marks may overlap."""
        stretches: list[Stretch] = token.meta.get("stretches", [])
        if not stretches:
            return escape(token.content, quote=False)
        edges = {0, len(token.content), *(edge for each in stretches for edge in (each.start, each.end))}
        pieces = []
        for start, end in pairwise(sorted(edges)):
            here = [
                Stretch(s.mark, start, end, s.is_first and s.start == start, s.is_last and s.end == end)
                for s in stretches
                if s.start <= start < s.end
            ]
            pieces.append(self._wrapped(escape(token.content[start:end], quote=False), here))
        return "".join(pieces)

    def _wrapped(self, html: str, stretches: list[Stretch]) -> str:
        if not stretches:
            return html
        starts = "".join(f'<span id="{escape(s.mark.id)}"></span>' for s in stretches if s.is_first)
        classes = escape(" ".join(dict.fromkeys(s.mark.css_class for s in stretches)))
        names = escape(" ".join(s.mark.id for s in stretches))
        after = "".join(s.mark.after for s in stretches if s.is_last)
        if self._link_end:
            self._link_end.append(after)
            after = ""
        return f'{starts}<mark class="{classes}" data-marks="{names}">{html}</mark>{after}'

    def _coloured(self, token: Token) -> str | None:
        if not token.info.strip() or len(token.content) > self._colouring_left:
            return None
        try:
            lexer = get_lexer_by_name(token.info.split()[0], stripnl=False)
        except ClassNotFound:
            return None
        self._colouring_left -= len(token.content)
        return str(pygments.highlight(token.content, lexer, HtmlFormatter(nowrap=True, classprefix="code-")))
