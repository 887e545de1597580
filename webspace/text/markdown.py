"""The one reading of Markdown: GitHub's, with footnotes, formulas and page markers, by markdown-it-py.

It is slow to import, so modules that a plain fetch loads import it where they use it.
"""

from __future__ import annotations

import functools
import re
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from webspace.text.formulas import FORMULA, looks_like_formula
from webspace.text.pages import parse_marker

#: YAML between two rules, at the very top.
FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(?:.+\n)+?---(?:\n|$)")
#: A key of the parser's environment.
DOLLARS_ARE_ESCAPED = "dollars_are_escaped"

# The only HTML that is kept. None takes attributes.
_TAG = re.compile(r"<(/?(?:sup|sub|em|strong|kbd|ins|del)|br) ?/?>")
_TIMES = re.compile(r"(?<=\d)\*\d")


class _AsWritten(MarkdownIt):
    """For text that is read and never rendered. Addresses are compared with the ledger's, so they stay."""

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link

    def validateLink(self, url: str) -> bool:
        return True


def new_parser(kind: type[MarkdownIt] = MarkdownIt, *, inline_notes: bool = False) -> MarkdownIt:
    """Safe to render: other HTML is text, and a link that would run a script is no link."""
    markdown = kind("js-default", {"tasklists": True})  # tables and strikethrough, and no raw HTML
    # A text that is only read needs a footnote's mark even if its definition is missing.
    is_read = kind is _AsWritten
    markdown.use(footnote_plugin, inline=inline_notes, move_to_end=False, always_match_refs=is_read)
    markdown.use(dollarmath_plugin, allow_labels=False, allow_blank_lines=False)
    markdown.inline.ruler.at("math_inline", _formula)
    markdown.inline.ruler.before("autolink", "kept_tag", _kept_tag)
    markdown.inline.ruler.before("emphasis", "times", _times)
    markdown.block.ruler.before("paragraph", "page", _page, {"alt": ["paragraph"]})
    return markdown


@functools.cache
def note_parser() -> MarkdownIt:
    """For notes and reports, which may have HTML and pandoc's `^[inline notes]`."""
    markdown = new_parser(_AsWritten, inline_notes=True)
    markdown.options["html"] = True
    return markdown


@functools.cache
def _source_parser() -> MarkdownIt:
    """For stored texts and pieces of them. A table is read row by row, and a link knows its place."""
    markdown = new_parser(_AsWritten).disable("table")
    markdown.options["store_labels"] = True
    markdown.block.ruler.before("lheading", "row", _row, {"alt": ["paragraph", "reference"]})
    markdown.inline.ruler.at("link", _with_place(rules_inline.link))
    markdown.inline.ruler.at("image", _with_place(rules_inline.image))
    return markdown


def block_tokens(markdown: str, environment: dict[str, Any]) -> list[Token]:
    """The blocks of a stored text. `environment` takes its definitions, which `inline_tokens` needs."""
    parser = _source_parser()
    tokens: list[Token] = []
    parser.block.parse(without_front_matter(markdown).replace("\r", " "), parser, environment, tokens)
    return tokens


def inline_tokens(markdown: str, environment: dict[str, Any]) -> list[Token]:
    """What is inside a block. A character that was escaped is a `text_special`, apart from the `text`."""
    parser = _source_parser()
    return parser.inline.parse(markdown, parser, environment, [])


def cells_of(row: str) -> list[str]:
    cells: list[str] = escapedSplit(row)
    return cells


def without_front_matter(markdown: str) -> str:
    """Blank lines take its place, so that line numbers hold."""
    front = FRONT_MATTER.match(markdown)
    return "\n" * front[0].count("\n") + markdown[front.end() :] if front else markdown


def _formula(state: StateInline, silent: bool) -> bool:
    match = FORMULA.match(state.src, state.pos, state.posMax)
    # As in Pandoc, a sign with a digit after it starts a price, and so closes nothing.
    if not match or state.src[match.end() : match.end() + 1].isdigit():
        return False
    if not (state.env.get(DOLLARS_ARE_ESCAPED) or looks_like_formula(match)):
        return False
    if not silent:
        token = state.push("math_inline", "math", 0)
        token.content, token.markup = match["display"] or match["inline"], "$$" if match["display"] else "$"
    state.pos = match.end()
    return True


def _kept_tag(state: StateInline, silent: bool) -> bool:
    if not (match := _TAG.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("kept_tag", match[1], 0)
    state.pos = match.end()
    return True


def _times(state: StateInline, silent: bool) -> bool:
    """A star between two digits is text. As emphasis, it would make 3*4 and 5*6 read 34 and 56."""
    if not _TIMES.match(state.src, state.pos, state.posMax):
        return False
    if not silent:
        state.pending += "*"
    state.pos += 1
    return True


def _page(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    if not (page := parse_marker(state.src[state.bMarks[line] : state.eMarks[line]])):
        return False
    if not silent:
        token = state.push("page", "", 0)
        token.meta["page"], token.map = page, [line, line + 1]
        state.line = line + 1
    return True


def _row(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    """A piece of a table may lack its header, and a token for each cell of a long one is too many."""
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith("|", start):
        return False
    if not silent:
        token = state.push("row", "", 0)
        token.content, token.map = state.src[start : state.eMarks[line]], [line, line + 1]
        state.line = line + 1
    return True


def _with_place(rule: RuleFuncInlineType) -> RuleFuncInlineType:
    """The rule for a link or an image, which also notes its start, the end of its label, and its end."""

    def placed(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if not silent:
            token = next(each for each in state.tokens[count:] if each.type in ("link_open", "image"))
            label_end = state.md.helpers.parseLinkLabel(state, state.src.index("[", start))
            token.meta["place"] = start, label_end, state.pos
        return True

    return placed
