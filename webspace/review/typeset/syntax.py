"""The Markdown that sources and notes are written in: GitHub's, with footnotes, formulas and page markers."""

from __future__ import annotations

import functools
import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

from webspace.text.pages import parse_marker

# The only HTML that is kept. None takes attributes.
_TAG = re.compile(r"<(/?(?:sup|sub|em|strong|kbd|ins|del)|br) ?/?>")
_FORMULA = re.compile(
    r"\$\$(?P<display>[^$]{1,4000}+)\$\$|\$(?P<inline>[^\s$][^$\n]{0,1000}+)(?<![\s\\])\$(?!\d)"
)
_TIMES = re.compile(r"(?<=\d)\*\d")
_WORDS_OR_LINK = re.compile(r"^[^\\]*?[^\W\d_]{4}[^\\]*+$|\]\(http")


@functools.cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("js-default", {"tasklists": True})  # tables and strikethrough, and no raw HTML
    markdown.use(gfm_autolink_plugin)
    markdown.use(footnote_plugin, inline=False, move_to_end=False)
    markdown.use(dollarmath_plugin, allow_labels=False, allow_blank_lines=False)
    markdown.inline.ruler.at("math_inline", _formula)
    markdown.inline.ruler.before("autolink", "kept_tag", _kept_tag)
    markdown.inline.ruler.before("emphasis", "times", _times)
    markdown.block.ruler.before("paragraph", "page", _page, {"alt": ["paragraph"]})
    return markdown


def _formula(state: StateInline, silent: bool) -> bool:
    """Stricter than the plugin's rule, because most dollar signs on the web are prices or shell variables."""
    match = _FORMULA.match(state.src, state.pos, state.posMax)
    tex = match and (match["display"] or match["inline"])
    if not match or not tex or _WORDS_OR_LINK.search(tex) or not re.search(r"[\w\\]", tex):
        return False
    if not silent:
        token = state.push("math_inline", "math", 0)
        token.content, token.markup = tex, "$$" if match["display"] else "$"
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
