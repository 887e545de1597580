"""The Markdown that sources and notes are written in: GitHub's, with footnotes, formulas and page markers."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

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
    r"""\$\$(?P<display>[^$]{1,4000}+)\$\$
      | \$(?P<inline>[^\s$](?:\\[^\n]|[^$\n]){0,1000}+)(?<![\s\\])\$  # no space just inside either sign""",
    re.VERBOSE,
)
_TIMES = re.compile(r"(?<=\d)\*\d")
_TEX_SIGN = re.compile(r"\\[a-zA-Z]|[_^]\{|\^\w")
_NOT_MATHEMATICS = re.compile(
    r"""[^\W\d_]{4}           # a word, as in $HOME/bin:$PATH
      | ["“”`]                # the quotation marks of "$1" is "$2"
      | ^[^\w(\[{|+<>=~±−-]   # what follows a sign that ends a price: 5$, or 6$
      | [,;:/(\[–—-]$         # what leads up to a sign that starts one: $5/$6
      | \b[A-Z]{2,3}$         # a currency, as in $5/US$""",
    re.VERBOSE,
)
#: A key of the parser's environment.
DOLLARS_ARE_ESCAPED = "dollars_are_escaped"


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


def formulas_in(text: str) -> Iterator[re.Match[str]]:
    """The formulas in a text that has no other markup. The TeX is in the group `display` or `inline`."""
    position = 0
    while match := _FORMULA.search(text, position):
        if _looks_like_formula(match):
            yield match
            position = match.end()
        else:
            position = match.start() + 1


def _looks_like_formula(match: re.Match[str]) -> bool:
    """For notes, documents and older captures. Most dollar signs are prices or shell variables."""
    tex = (match["display"] or match["inline"]).strip()
    before, after = (
        match.string[match.start() - 1 : match.start()],
        match.string[match.end() : match.end() + 1],
    )
    if "](http" in tex or after.isdigit() or not re.search(r"[\w\\]", tex):
        return False
    if _TEX_SIGN.search(tex):
        return True
    # US$5 and A$ have a letter before the sign; ${HOME} and $(date) have a bracket after it.
    is_attached = bool(re.match(r"[A-Za-z0-9]", before) and tex[0] not in "_^") or after in ("{", "(")
    return not is_attached and not _NOT_MATHEMATICS.search(tex)


def _formula(state: StateInline, silent: bool) -> bool:
    match = _FORMULA.match(state.src, state.pos, state.posMax)
    # As in Pandoc, a sign with a digit after it starts a price, and so closes nothing.
    if not match or state.src[match.end() : match.end() + 1].isdigit():
        return False
    if not (state.env.get(DOLLARS_ARE_ESCAPED) or _looks_like_formula(match)):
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
