"""Turn text into TeX that prints it, and the TeX of a BibTeX field back into text."""

from __future__ import annotations

import functools
import re

_ESCAPES = {
    **{char: f"\\{char}" for char in "&%$#_"},
    # BibTeX counts even escaped braces, so one without its partner would swallow the rest of the file.
    "{": r"{\textbraceleft}",
    "}": r"{\textbraceright}",
    "\\": r"{\textbackslash}",
    "~": r"{\textasciitilde}",
    "^": r"{\textasciicircum}",
    "<": r"{\textless}",
    ">": r"{\textgreater}",
}
_TRANSLATION = str.maketrans(_ESCAPES)
_SPECIAL = re.compile(f"[{re.escape(''.join(_ESCAPES))}`'-]")
# Our own escapes, and what else pylatexenc would drop or misread.
_KNOWN = {
    **{escape.strip("{}"): char for char, escape in _ESCAPES.items()},
    "\\{": "{",
    "\\}": "}",
    r"\textbar": "|",
    r"\TeX": "TeX",
    r"\LaTeX": "LaTeX",
    r"\BibTeX": "BibTeX",
    "{": "",
    "}": "",
    "~": " ",
    "--": "–",
    "---": "—",
    "``": "“",
    "''": "”",
    "\\\\": " ",
}
_QUOTED = re.compile(r"\\(?:enquote|mkbibquote)\s*\{((?:[^{}]|\{[^{}]*\}){0,300})\}")
_MARKUP = re.compile(
    r"\\url\s*\{(?P<url>[^{}]*)\}"
    r"|\\(?:href|noopsort)\s*\{[^{}]*\}"
    r"|(?P<math>\$(?!\s)[^$]{1,200}(?<![\s\\])\$(?!\d))"
    r"|\\(?:[`'^\"~=.]|[bcdHkrtuv](?![a-zA-Z]))\s*(?:\{\s*\\?\w?\s*\}|\\[ij](?![a-zA-Z]) ?|\w)"  # an accent
    r"|\\[a-zA-Z]+ ?|\\.|[{}~]|---?|``|''"
)


def to_tex(text: str) -> str:
    if not _SPECIAL.search(text):
        return text
    text = re.sub(r"([-`'])(?=\1)", r"\1{}", text.translate(_TRANSLATION))
    # pandoc does not know the named braces, so those that pair up are escaped in the usual way.
    return re.sub(r"\{\\textbraceleft\}(.*?)\{\\textbraceright\}", r"\\{\1\\}", text)


def from_tex(tex: str) -> str:
    if not _SPECIAL.search(tex):
        return tex
    tex = _QUOTED.sub(r"“\1”", tex)
    # pylatexenc takes 2 ms for a title, too long for a large library. It gets each command once, by itself.
    return _MARKUP.sub(lambda match: match["url"] or _text_of(match[0]), tex)


@functools.lru_cache(maxsize=4096)
def _text_of(markup: str) -> str:
    if markup.rstrip() in _KNOWN:
        return _KNOWN[markup.rstrip()]
    if markup.startswith((r"\href", r"\noopsort", r"\url")):
        return ""
    from pylatexenc.latex2text import LatexNodes2Text

    try:
        # A command such as \emph gets an empty argument here. Its real one follows, as ordinary text.
        return str(LatexNodes2Text().latex_to_text(markup + "{}{}"))
    except (IndexError, KeyError, AttributeError, TypeError, ValueError):  # how it fails on broken TeX
        return markup
