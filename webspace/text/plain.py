"""Markdown to the text that a reader sees, line for line.

Line N of the result is line N of the Markdown. Footnote markers, formulas, superscripts and the like can be
quoted in more than one way, so control characters mark them; `readable` removes those.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from webspace.text.pages import running_lines

if TYPE_CHECKING:
    from markdown_it.token import Token

#: Around what a quote may leave out: footnote markers, list numbers, running heads, image descriptions.
ASIDE, ASIDE_END = "\x01", "\x02"
MATH, MATH_END = "\x03", "\x04"
SUP, SUB, SCRIPT_END = "\x05", "\x06", "\x07"
#: Follows ASIDE in a footnote marker whose label may differ from the one on the page.
RELABELLED = "\x08"
#: Between table cells, and for `<br>`. Python counts it as white space.
BREAK = "\x1f"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋"
ASIDES = re.compile(f"{ASIDE}[^{ASIDE}{ASIDE_END}]*+{ASIDE_END}")
CONTROLS = re.compile("[\x00-\x08]")
NOTE_LABEL = r"(?:[1-9]\d{0,2}(?:[,–-] ?\d{1,3}){0,9}|[a-z]|(?:note|nb|注|註|注釈) ?\d{1,3}|citation needed)"

# While a block is being written, these stand around a footnote's label and around a link that is a number.
_FOOTNOTE_START, _NUMBER_START, _END = "\x0e", "\x10", "\x0f"
_WORKING = re.compile("[\x0e-\x10]")
_NUMBERS = r"\d{1,3}(?:[,–-] ?\d{1,3})*+"
_FOOTNOTE = f"{_FOOTNOTE_START}[^{_END}]*+{_END}"
_RAISED_LINK = f"{_NUMBER_START}{SUP}[^{_END}]*+{_END}"
_MARKER = f"[{_FOOTNOTE_START}{_NUMBER_START}][^{_END}]*+{_END}"
_BETWEEN = f"(?:{SUP}[,–-]{SCRIPT_END}|[,;–-]?[ ]?)"
_NOTE = re.compile(
    rf"""(?P<markers> [\[(]{_MARKER}(?:{_BETWEEN}{_MARKER}){{0,40}}+[\])]  # in brackets of their own
                    | (?:{_FOOTNOTE}[,–-]\ ?){{0,40}}{_FOOTNOTE}
                    | {_RAISED_LINK}(?:{_BETWEEN}{_RAISED_LINK}){{0,40}}+ )
    | {SUP}(?P<script>[^{SUP}{SCRIPT_END}\n]{{1,200}}+){SCRIPT_END}
    | (?P<raised>[⁰¹²³⁴-⁹]++)
    | \[{NOTE_LABEL.replace(" ", "[ ]")}\]""",
    re.VERBOSE,
)
_LINKED_NUMBER = re.compile(rf"\d{{1,3}}|{SUP}\[?{_NUMBERS}\]?{SCRIPT_END}")
_BRACKETED_NOTES = re.compile(rf"(?:\[{NOTE_LABEL}\][, ]*)+")
_BARE_NOTE = re.compile(rf"{_NUMBERS}|[*†‡]+")
# A superscript number is a footnote after a word or punctuation, and a power after a figure or a unit.
_BEFORE_NOTE = re.compile(rf"(?:[^\W\d_]{{4}}|[.,;:!?\"”’%\]。，、\u3040-\u9fff{_END}{SCRIPT_END}]) ?$")
_SCRIPT = re.compile(f"([{SUP}{SUB}])([^{SUP}{SUB}{SCRIPT_END}]*+){SCRIPT_END}")

# Most lines have none of these, and need not be parsed.
_MAY_BE_MARKUP = re.compile(r"[\\`*_~\[\]<&$]")
_TABLE_RULE = re.compile(r"[|: ]*+-[-|: ]*+")
# Markdown files that people wrote have more HTML than the reader shows.
_OTHER_HTML = re.compile(r"<(/?(?:b|i|u|s|strike|mark|small|code))>|<!--[^<>\n]*-->")
_HALF_MARKUP = re.compile(
    r"""(?<![^\W_])(?:\*++|_++|~~)(?=\w) | (?<=[^\W_])(?:\*++|_++|~~)(?![^\W_])  # emphasis
    | \]\((?:[^\s()]|\([^\s()]*+\))*+(?:\ "[^"\n]*+")?\)                         # a link's end
    | \[(?P<words>[^\[\]\n]*[^\W\d][^\[\]\n]*+)\]\[[^\[\]\n]*+\]                 # a link, with no definition
    """,
    re.VERBOSE,
)
_SIGNS_OF_TAGS = {"br": BREAK, "sup": SUP, "sub": SUB, "/sub": SCRIPT_END, "/sup": SCRIPT_END}


def plain_text(markdown: str, *, excerpt: bool = False, keep_struck: bool = True) -> str:
    """The reader's text.

    An `excerpt` may have been cut inside emphasis, so unpaired marks go too. Without `keep_struck`, text
    that is struck out is left out.
    """
    from webspace.text.markdown import block_tokens

    markdown = _WORKING.sub("", CONTROLS.sub("", markdown.removeprefix("\ufeff").replace("\r\n", "\n")))
    written = markdown.split("\n")
    lines = [""] * len(written)
    environment: dict[str, Any] = {}
    tokens = block_tokens(markdown, environment)
    for first, text in _texts(tokens, _Inline(environment, excerpt, keep_struck)):
        for number, line in enumerate(text.split("\n"), first):
            lines[number] += line
    for number in running_lines(written):
        lines[number] = _aside(lines[number]) if lines[number] else ""
    return unicodedata.normalize("NFC", "\n".join(lines))


def _texts(tokens: list[Token], inline: _Inline) -> Iterator[tuple[int, str]]:
    """The text of each block, with the index of its first line."""
    from webspace.text.markdown import cells_of

    label = ""
    for token in tokens:
        if token.type == "footnote_reference_open":
            label = _aside(f"{token.meta['label']} ")
        if not token.map:
            continue
        first = token.map[0]
        if token.type == "list_item_open" and token.info:
            yield first, _aside(f"{token.info}{token.markup} ")
        elif token.type == "fence":
            yield first + 1 if token.content else first, token.content.removesuffix("\n")
        elif token.type == "math_block":
            yield first, f"{MATH}$${token.content}$${MATH_END}"
        elif token.type == "row" and not _TABLE_RULE.fullmatch(token.content):
            yield first, inline.text_of(BREAK.join(cells_of(token.content)))
        # In a text file, an indented paragraph is prose.
        elif token.type in ("inline", "code_block"):
            yield first, label + inline.text_of(token.content.removesuffix("\n"))
            label = ""


def readable(plain: str) -> str:
    """A piece of `plain_text` as one line of ordinary text."""
    return " ".join(CONTROLS.sub("", _SCRIPT.sub(_script_text, plain)).split())


def _script_text(match: re.Match[str]) -> str:
    raised, text = match[1] == SUP, match[2]
    if not text.strip("0123456789+-−"):
        digits = SUPERSCRIPTS if raised else SUBSCRIPTS
        return text.replace("−", "-").translate(str.maketrans("0123456789+-", digits))
    return f"^{text}" if raised and is_power(match.string, match.start()) else text


def is_power(plain: str, position: int) -> bool:
    """Whether the superscript or subscript at `position` follows a digit, so that 10² would read as 102."""
    return plain[position - 1 : position].isdecimal() and bool(
        re.match(r"[-−–+]?\d|[-−–+(]?[nkxi]\b", plain[position + 1 : position + 4])
    )


def _aside(text: str) -> str:
    """Asides do not nest, so any that lie inside this one are merged into it."""
    return f"{ASIDE}{_WORKING.sub('', CONTROLS.sub('', text))}{ASIDE_END}"


def _set_aside(note: re.Match[str]) -> str:
    """A match of `_NOTE` as an aside, if it is a footnote marker."""
    if markers := note["markers"]:
        labels = _aside(markers.replace(_END + _FOOTNOTE_START, ","))[1:-1].replace("[", "").replace("]", "")
        shown = labels if markers[0] in ("(", _NUMBER_START) else f"[{labels}]"
        return f"{ASIDE}{RELABELLED if _FOOTNOTE_START in markers else ''}{shown}{ASIDE_END}"
    follows_word = _BEFORE_NOTE.search(_WORKING.sub("", note.string[max(0, note.start() - 6) : note.start()]))
    if note["raised"] and not follows_word:
        return note[0]
    if note["script"]:
        script = _WORKING.sub("", note["script"]).strip()
        if not (_BRACKETED_NOTES.fullmatch(script) or (follows_word and _BARE_NOTE.fullmatch(script))):
            return SUP + _NOTE.sub(_set_aside, note["script"]) + SCRIPT_END
    return _aside(note[0])


class _Inline:
    """Writes what is inside a block."""

    def __init__(self, environment: dict[str, Any], excerpt: bool, keep_struck: bool) -> None:
        self._environment = environment
        self._excerpt = excerpt
        self._keep_struck = keep_struck
        self._pieces: list[str] = []
        #: The indices of the pieces that are code or formulas, in which nothing is a footnote.
        self._literal: list[int] = []
        #: The index of the first piece of the link, and of the struck-out text, that is open.
        self._link_start = 0
        self._struck_start: int | None = None
        self._link_label = ""

    def text_of(self, markdown: str) -> str:
        from webspace.text.markdown import inline_tokens

        if not _MAY_BE_MARKUP.search(markdown):
            return _NOTE.sub(_set_aside, markdown)
        self._pieces, self._literal, self._struck_start = [], [], None
        for token in inline_tokens(markdown, self._environment):
            self._add(token)
        parts, position = [], 0
        for index in [*self._literal, len(self._pieces)]:
            parts.append(_NOTE.sub(_set_aside, "".join(self._pieces[position:index])))
            parts += self._pieces[index : index + 1]
            position = index + 1
        return _WORKING.sub("", "".join(parts))

    def _add(self, token: Token) -> None:
        match token.type:
            case "text":
                self._add_text(token.content)
            case "text_special":
                self._pieces.append(_WORKING.sub("", CONTROLS.sub("", token.content)).replace("\n", " "))
            case "softbreak" | "hardbreak":
                self._pieces.append("\n")
            case "code_inline":
                self._add_literal(token.content)
            case "math_inline":
                self._add_literal(f"{MATH}{token.markup}{token.content}{token.markup}{MATH_END}")
            case "image":
                inner = _Inline(self._environment, self._excerpt, self._keep_struck)
                self._add_literal(_aside(inner.text_of(token.content)))
            case "footnote_ref":
                self._pieces.append(f"{_FOOTNOTE_START}{token.meta['label']}{_END}")
            case "link_open":
                self._link_start, self._link_label = len(self._pieces), token.meta.get("label", "")
            case "link_close":
                self._close_link()
            case "kept_tag":
                self._add_tag(token.tag)
            case "s_open" | "s_close":
                self._add_tag("s" if token.type == "s_open" else "/s")

    def _add_literal(self, text: str) -> None:
        self._literal.append(len(self._pieces))
        self._pieces.append(text)

    def _add_text(self, text: str) -> None:
        if self._excerpt:
            text = _HALF_MARKUP.sub(lambda markup: markup["words"] or "", text)
        position = 0
        for html in _OTHER_HTML.finditer(text):
            self._pieces.append(text[position : html.start()])
            self._add_tag(html[1] or "")
            position = html.end()
        self._pieces.append(text[position:])

    def _add_tag(self, tag: str) -> None:
        if tag.lstrip("/") not in ("s", "del", "strike") or self._keep_struck:
            self._pieces.append(_SIGNS_OF_TAGS.get(tag, ""))
        elif not tag.startswith("/"):
            self._struck_start = len(self._pieces) if self._struck_start is None else self._struck_start
        elif (start := self._struck_start) is not None:
            # The page no longer says what it has crossed out, so that cannot be quoted.
            self._pieces[start:] = ["\n" * piece.count("\n") for piece in self._pieces[start:]]
            self._pieces.append(BREAK)
            self._struck_start = None

    def _close_link(self) -> None:
        start = self._link_start
        words = "".join(self._pieces[start:])
        if not _LINKED_NUMBER.fullmatch(words):
            return
        # With `[1]: URL` below, Markdown makes a link of the mark "[1]", and one link of "[1][2]".
        if self._link_label.isdecimal() and words.isdecimal():
            marks = "".join(f"[{number}]" for number in dict.fromkeys((words, self._link_label)))
        else:
            marks = f"{_NUMBER_START}{words}{_END}"
        self._pieces[start:] = [marks] + [""] * (len(self._pieces) - start - 1)
