"""Turn text into TeX that prints it, and the TeX of a BibTeX field back into text."""

from __future__ import annotations

import functools
import re
import unicodedata

from webspace.text.markup import SUBSCRIPTS, SUPERSCRIPTS, subscript, superscript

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
    r"\^{}": "^",
    r"\~{}": "~",
    r"\textbar": "|",
    r"\textquotesingle": "'",
    r"\textquotedbl": '"',
    r"\textunderscore": "_",
    r"\less": "<",
    r"\greater": ">",
    r"\mathsemicolon": ";",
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
_MATH = r"""
    \$(?=[^$\s]|\s+\\)(?:[^$\\]|\\.){1,200}?(?<!\s)\$(?!\d)     # "$x$", but not the prices in "$5 or $10"
    | \$(?![\d\s])[^$\s]{1,200}(?<!\\)\$                        # "$\sim$20", where a digit follows
    | \$\s*(?=[^$\s]{0,20}\s?\\[a-zA-Z])[^$]{1,200}(?<!\\)\$    # "$2 \times$10" and "$ \alpha $"
    | \\\(.{1,200}?\\\)
"""
_MARKUP = re.compile(
    rf"""
    \\url\s*\{{(?P<url>[^{{}}]*)\}}
    | \\(?:href|noopsort)\s*\{{[^{{}}]*\}}
    | \\text(?P<script>super|sub)script\s*(?:\{{(?P<group>(?:[^{{}}]|\{{[^{{}}]*\}})*)\}}|(?P<char>\w))
    | \\ensuremath\s*\{{(?P<ensured>(?:[^{{}}]|\{{[^{{}}]*\}})*)\}}
    | (?P<math>{_MATH})
    | \\(?:[`'^"~=.]|[bcdHkrtuv](?![a-zA-Z]))\s*                # an accent, and the letter under it
      (?:\{{\s*\\?\w?\s*\}}|\\[ij](?![a-zA-Z])[ ]?|\w)
    | \\text(?:less|greater)(?!equal)                           # Zotero and Mendeley glue the next word on
    | \\[a-zA-Z]+[ ]? | \\. | [{{}}~] | ---? | `` | ''
    """,
    re.VERBOSE,
)
_SCRIPT = re.compile(r"(?<!\\)([_^])\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\}|(\\[a-zA-Z]+|[^\s{}]))")
_UNICODE_SCRIPT = re.compile(f"(?P<super>[{SUPERSCRIPTS}]+)|(?P<sub>[{SUBSCRIPTS}]+)")
# What shows that a title which is not BibTeX holds TeX all the same, as those from arXiv do.
_TEX_IN_TEXT = re.compile(
    rf"(?P<math>{_MATH})|\\text(?:superscript|subscript|it|bf)\{{[^{{}}]*\}}", re.VERBOSE
)


def to_tex(text: str) -> str:
    if _SPECIAL.search(text):
        text = re.sub(r"([-`'])(?=\1)", r"\1{}", text.translate(_TRANSLATION))
        # pandoc does not know the named braces, so those that pair up are escaped in the usual way.
        text = re.sub(r"\{\\textbraceleft\}(.*?)\{\\textbraceright\}", r"\\{\1\\}", text)
    # pdfLaTeX has no glyphs for most raised and lowered digits.
    return _UNICODE_SCRIPT.sub(_script_command, text)


def from_tex(tex: str) -> str:
    if not _SPECIAL.search(tex):
        return tex
    # pylatexenc takes 2 ms for a title, too long for a large library. It gets each command once, by itself.
    return _MARKUP.sub(_replacement, _QUOTED.sub(r"“\1”", tex))


def without_formulas(text: str) -> str:
    """Plain text with any TeX in it read. Other dollars, braces and backslashes stay."""

    def read(match: re.Match[str]) -> str:
        is_formula = re.search(r"[\\^_<>=]|^\$[a-zA-Z]\$$", match[0])
        return from_tex(match[0]) if is_formula else match[0]

    return _TEX_IN_TEXT.sub(read, text)


def _script_command(match: re.Match[str]) -> str:
    plain = unicodedata.normalize("NFKC", match[0]).replace("−", "-")
    return rf"\text{match.lastgroup}script{{{plain}}}"


def _replacement(match: re.Match[str]) -> str:
    if match["url"] is not None:
        return match["url"]
    if match["script"]:
        write = superscript if match["script"] == "super" else subscript
        return write(from_tex(match["group"] or match["char"] or ""))
    if match["math"]:
        return _formula(re.sub(r"^\$|\$$|^\\\(|\\\)$", "", match["math"]))
    if match["ensured"] is not None:
        return _formula(match["ensured"])
    return _text_of(match[0])


def _formula(tex: str) -> str:
    if tex.strip() in _KNOWN:  # Crossref writes "<" as $\less$
        return _KNOWN[tex.strip()]

    def scripted(match: re.Match[str]) -> str:
        text = _formula(match[2] or match[3] or "")
        if text == "∘":
            return "{°}"
        return f"{{{superscript(text) if match[1] == '^' else subscript(text)}}}"

    tex = re.sub(r"(?<!\\)%", r"\\%", _SCRIPT.sub(scripted, tex))
    return _text_of(f"${tex}$") if tex.strip() else ""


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
