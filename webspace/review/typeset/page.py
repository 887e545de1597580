"""Write parsed Markdown as HTML, with an outline and with chosen passages marked."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from typing import Any
from urllib.parse import quote, unquote

import pygments
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from webspace.review.typeset.formulas import formula_html
from webspace.review.typeset.marks import Mark, Stretch, letters, place_marks
from webspace.terminal import one_line, printable
from webspace.text.markdown import DOLLARS_ARE_ESCAPED, new_parser, without_front_matter

Tokens = Sequence[Token]
#: Gives the address at which to find something that a text links to, or None to leave the link as it is.
Resolver = Callable[[str], str | None]

_WEB = re.compile(r"https?://", re.IGNORECASE)
_NUMBERED_REFERENCE = re.compile(r"\[\d{1,3}\] ")
_NUMBERED_BLOCKS = ("paragraph_open", "list_item_open", "tr_open", "fence", "code_block")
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


@dataclass(frozen=True, kw_only=True)
class Setting:
    #: A first heading that only repeats this is left out.
    title: str = ""
    #: Keeps apart the ids of several texts on one page.
    id_prefix: str = ""
    #: No heading gets a tag above this.
    top_level: int = 2
    #: For the reader's script: a remote image is a button and not a link, and each block has its line.
    is_interactive: bool = False
    #: Whether the text's writer left no pair of dollar signs bare, unless it is a formula's.
    dollars_are_escaped: bool = False
    #: May give another target for a link. Otherwise only links to the web, email and headings are kept.
    local_address: Resolver | None = None
    #: An image is shown only if this gives an address for it.
    local_image: Resolver | None = None
    #: Where the label of a page leads.
    page_address: Callable[[int], str] | None = None


@functools.cache
def _parser() -> MarkdownIt:
    return new_parser().use(gfm_autolink_plugin)


def typeset(markdown: str, marks: Sequence[Mark] = (), setting: Setting | None = None) -> Typeset:
    setting = setting or Setting()
    # `printable` would turn a form feed into a new line, and marks go by line numbers.
    markdown = printable(re.sub("[\x0b\x0c\x85]", " ", markdown))
    tokens = _parser().parse(
        without_front_matter(markdown), {DOLLARS_ARE_ESCAPED: setting.dollars_are_escaped}
    )
    place_marks(tokens, marks)
    if tokens and tokens[0].type == "heading_open" and _only_repeats(tokens[1], setting.title):
        del tokens[:3]
    for token in tokens if setting.is_interactive else ():
        if token.map and token.type in _NUMBERED_BLOCKS:
            token.attrs["data-line"] = token.map[0] + 1
    return _Writer(setting).write(tokens)


def _only_repeats(heading: Token, title: str) -> bool:
    is_marked = any("stretches" in part.meta for part in heading.children or ())
    return bool(title) and letters(_words_of(heading)) == letters(title) and not is_marked


def _words_of(token: Token) -> str:
    return "".join(part.content for part in token.children or () if part.type != "image")


def _anchor(heading: str) -> str:
    """What GitHub calls a heading, and so what a table of contents links to."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _with_pointed(text: str, start: int, end: int, stretches: list[Stretch]) -> str:
    """A part of a token's text, with a mark of their own around the words that are pointed at."""
    html = ""
    for first, last, name in sorted((*span, s.mark.pointed_class) for s in stretches for span in s.pointed):
        first, last = max(first, start), min(last, end)
        if first < last:
            html += escape(text[start:first], quote=False)
            html += f'<mark class="pointed {name}">{escape(text[first:last], quote=False)}</mark>'
            start = last
    return html + escape(text[start:end], quote=False)


class _Writer(RendererHTML):
    """markdown-it calls the method that is named after a token's type."""

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self._setting = setting
        self._prefix = setting.id_prefix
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
        return Typeset(self.render(tokens, _parser().options, {}), outline)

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
        opening = f'<pre tabindex="0" dir="ltr"{self.renderAttrs(token)}>'
        return f"{opening}<code>{code or self._marked(token)}</code></pre>\n"

    code_block = fence  # type: ignore[assignment]

    def math_inline(self, tokens: Tokens, index: int, *_: Any) -> str:
        token = tokens[index]
        return self._wrapped(
            formula_html(token.content.strip(), token.markup), token.meta.get("stretches", [])
        )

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
        if self._setting.page_address:
            label = f'<a href="{escape(self._setting.page_address(page.number))}">{label}</a>'
        return f'<p class="page-break not-text" id="{self._prefix}page-{page.number}">{label}</p>\n'

    def heading_open(self, tokens: Tokens, index: int, *_: Any) -> str:
        level = int(tokens[index].tag[1])
        name = self._heading_id(tokens[index])
        return f'<h{max(level, self._setting.top_level)} id="{name}" class="level-{level}">'

    def heading_close(self, tokens: Tokens, index: int, *_: Any) -> str:
        return f"</h{max(int(tokens[index].tag[1]), self._setting.top_level)}>\n"

    def table_open(self, *_: Any) -> str:
        return '<div class="table" tabindex="0"><table>\n'

    def table_close(self, *_: Any) -> str:
        return "</table></div>\n"

    def link_open(self, tokens: Tokens, index: int, *_: Any) -> str:
        address = str(tokens[index].attrs["href"])
        if local := self._setting.local_address and self._setting.local_address(address):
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
        if described == "formula":
            label = "A formula, which the page gave only as a picture"
        if local := self._setting.local_image and self._setting.local_image(address):
            return f'<img src="{escape(local)}" alt="{described}">'
        if _WEB.match(address) and self._setting.is_interactive:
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
            pieces.append(self._wrapped(_with_pointed(token.content, start, end, stretches), here))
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
