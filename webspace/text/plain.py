"""Markdown to the text that a reader sees, line for line.

Line N of the result is line N of the Markdown. Footnote markers, formulas, superscripts and the like can be
quoted in more than one way, so control characters mark them; `readable` removes those. This is one linear
pass, because a full CommonMark parse takes several times as long on a large source.
"""

from __future__ import annotations

import html
import re
import unicodedata

from webspace.text.pages import running_lines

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

_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(?:.+\n)+?---(?:\n|$)")
_CONTAINERS = re.compile(r"(?:[ \t]*+(?:>|[-*+](?: \[[ xX]\])?(?=\s|$)|(\d{1,9}[.)])(?=\s|$)))*+[ \t]*+")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}+")
_NOT_TEXT = re.compile(r"[-=*_|: ]{3,}+$|\[[^\]^][^\]]*+\]: ++\S++(?: ++[\"'(].*)?$")
_LINE_LABEL = re.compile(r"#{1,6}(?: +|$)|\[\^([^\]\s]++)\]: *")
_CELL_EDGE = re.compile(r"\\.|\|")
_TARGET = r"\((?:[^\s()]|\([^\s()]*+\))*+(?: \"[^\"\n]{0,1000}+\")?\)"
_FOOTNOTE = r"\[\^[^\[\]\s]++\](?!:)"
_RAISED_LINK = rf"\[<sup>\\?\[?\d{{1,3}}(?:[,–-] ?\d{{1,3}})*+\\?\]?</sup>\]{_TARGET}"
_MARKER = rf"(?:{_FOOTNOTE}|{_RAISED_LINK}|\[\d{{1,3}}\]{_TARGET})"
_BETWEEN = r"(?:<sup>[,–-]</sup>|[,;–-]? ?)"
# Markers in brackets of their own, as in `([3](#r3), [4](#r4))`, or a run of them, as in `[^1], [^2]`.
_MARKERS = (
    rf"\\?[\[(]{_MARKER}(?:{_BETWEEN}{_MARKER}){{0,40}}+\\?(?:\](?!\()|\))"
    rf"|(?:{_FOOTNOTE}[,–-] ?){{1,40}}{_FOOTNOTE}|{_RAISED_LINK}(?:{_BETWEEN}{_RAISED_LINK}){{0,40}}+"
)
_MARKER_MARKUP = re.compile(rf"(?<=\]){_TARGET}|</?sup>|[\\^\[\]]")
_INLINE = re.compile(
    r"(?=[\\`$\[\](!<&*_~\n⁰¹²³⁴-⁹])(?:"
    rf"(?P<markers>{_MARKERS})|"
    r"\\(?P<escaped>[!-/:-@\[-`{-~]|(?=\n))"
    r"|(?P<ticks>`{1,8}+)(?!`)(?P<code>(?:[^`\n]++|(?!(?P=ticks)(?!`))`++){1,40}+)(?P=ticks)"
    r"|(?P<unpaired>`++)"
    # Text between two dollar signs is not a formula if it holds a link or a paragraph break.
    r"|(?P<math>\$\$(?![),])(?:(?!\n\n|\]\(http)[^$]){1,4000}+\$\$"
    r"|\$(?![\s\d),])(?:(?!\]\(http)[^$\n]){1,1000}+(?<![\s\\])\$(?!\d)"
    r"|\$\d[^$\n*\[\]]{0,200}+(?<![\s\\])\$(?!\d))"
    r"|\[\^(?P<footnote>[^\[\]\s]++)\]"
    r"|(?P<open>!?\[)"
    r"|(?P<close>\](?:\((?:<[^<>\n]*+>|(?:\\.|[^\s()]|\([^\s()]*+\))*+)"
    r"(?: ++\"(?:\\.|[^\"\n]){0,1000}+\")?\))?)"
    r"|<(?P<autolink>[a-zA-Z][\w+.-]{1,30}:[^\s<>]*+|[\w.+-]++@[\w.-]++)>"
    r"|<(?P<tag>/?(?:su[pb]|br|b|i|u|s|strike|em|strong|mark|kbd|ins|del|small|code)) ?/?>"
    r"|(?P<comment><!--[^<>\n]*-->)"
    r"|(?P<entity>&#?\w{1,32};)"
    r"|(?P<emphasis>\*++|_++|~~)"
    r"|(?P<raised>[⁰¹²³⁴-⁹]++)"
    r"|(?P<paragraph>\n(?=\n)))"
)
_BRACKETED_NOTE = re.compile(rf"\[{NOTE_LABEL}\]")
_BARE_NOTE = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*|[*†‡]+")
# A superscript number is a footnote after a word or punctuation, and a power after a figure or a unit.
_BEFORE_NOTE = re.compile(r"(?:[^\W\d_]{4}|[.,;:!?\"”’%。，、\u3040-\u9fff\x02]) ?$")
_SCRIPT = re.compile(f"([{SUP}{SUB}])([^{SUP}{SUB}{SCRIPT_END}]*+){SCRIPT_END}")
_MAX_NOTE_PIECES = 24


def plain_text(markdown: str, *, excerpt: bool = False, keep_struck: bool = True) -> str:
    """The reader's text.

    An `excerpt` may have been cut inside emphasis, so unpaired marks go too. Without `keep_struck`, text
    that is struck out is left out.
    """
    markdown = CONTROLS.sub("", markdown.removeprefix("\ufeff").replace("\r\n", "\n"))
    if front := _FRONT_MATTER.match(markdown):
        markdown = "\n" * front[0].count("\n") + markdown[front.end() :]
    lines = markdown.split("\n")
    running = running_lines(lines)
    done: list[str] = []
    prose: list[str] = []
    fence, quoted = "", False
    for number, line in enumerate(lines):
        containers = _CONTAINERS.match(line)
        assert containers is not None
        body = line[containers.end() :]
        if fence:
            if body.startswith(fence) and not body.strip(fence[0] + " "):
                fence, line = "", ""
            done.append(line.lstrip("> ") if quoted else line)
        elif opening := _FENCE.match(body):
            done.append(_Inline("\n".join([*prose, ""]), excerpt, keep_struck).render())
            fence, quoted, prose = opening[0], ">" in containers[0], []
        elif number in running:
            prose.append(f"{ASIDE}{body}{ASIDE_END}")
        else:
            prose.append((f"{ASIDE}{containers[1]} {ASIDE_END}" if containers[1] else "") + _line_text(body))
    if prose:
        done.append(_Inline("\n".join(prose), excerpt, keep_struck).render())
    return unicodedata.normalize("NFC", "\n".join(done))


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


def _markers_text(markers: str) -> str:
    """Several footnote markers as one aside, in the brackets that the page puts around them."""
    labels = _MARKER_MARKUP.sub("", markers.replace("][^", ","))
    shown = labels if labels[0] == "(" or markers.startswith("[<sup>") else f"[{labels}]"
    return f"{ASIDE}{RELABELLED if '[^' in markers else ''}{shown}{ASIDE_END}"


def _line_text(body: str) -> str:
    if _NOT_TEXT.match(body):
        return ""
    if body.startswith("|"):
        return _CELL_EDGE.sub(lambda m: {"|": BREAK, "\\|": "|"}.get(m[0], m[0]), body)
    if label := _LINE_LABEL.match(body):
        return (f"{ASIDE}{label[1]} {ASIDE_END}" if label[1] else "") + body[label.end() :]
    return body


class _Inline:
    """Removes inline markup. An opener is kept as text until its closer turns up."""

    def __init__(self, source: str, excerpt: bool, keep_struck: bool) -> None:
        self.keep_struck = keep_struck
        self.source = source
        self.excerpt = excerpt
        self.pieces: list[str] = []
        self.openers: dict[str, list[int]] = {}

    def render(self) -> str:
        position = 0
        for token in _INLINE.finditer(self.source):
            if token.start() > position:
                self.pieces.append(self.source[position : token.start()])
            position = token.end()
            self.pieces.append(self._text_of(token))
        return "".join(self.pieces) + self.source[position:]

    def _text_of(self, token: re.Match[str]) -> str:
        match token.lastgroup:
            case "escaped" if token[0] not in ("\\[", "\\]"):
                return token["escaped"]
            case "escaped":
                return self._bracket(token["escaped"])
            case "code" | "unpaired" | "autolink":
                return token[token.lastgroup]
            case "math":
                return f"{MATH}{token[0]}{MATH_END}"
            case "footnote":
                return f"{ASIDE}{RELABELLED}[{token['footnote']}]{ASIDE_END}"
            case "markers":
                return _markers_text(token[0])
            case "open":
                return self._open("link", token[0])
            case "close":
                return self._close_link(token[0])
            case "tag":
                return self._tag(token["tag"])
            case "entity":
                return CONTROLS.sub("", html.unescape(token[0]).replace("\n", " "))
            case "emphasis" if token[0] == "~~" and not self.keep_struck:
                return self._tildes(token)
            case "emphasis":
                return self._emphasis(token)
            case "raised":
                return f"{ASIDE}{token[0]}{ASIDE_END}" if self._follows_word(len(self.pieces)) else token[0]
            case "paragraph":
                self.openers.clear()
                return "\n"
        return ""

    def _open(self, kind: str, text: str) -> str:
        self.openers.setdefault(kind, []).append(len(self.pieces))
        return text

    def _pop(self, kind: str) -> int | None:
        return self.openers[kind].pop() if self.openers.get(kind) else None

    def _short_text(self, start: int) -> str:
        if len(self.pieces) - start > _MAX_NOTE_PIECES:
            return ""
        return CONTROLS.sub("", "".join(self.pieces[start:]))

    def _follows_word(self, index: int) -> bool:
        before = "".join(piece[-5:] for piece in self.pieces[max(0, index - 4) : index])
        return bool(_BEFORE_NOTE.search(before[-5:]))

    def _set_aside(self, start: int) -> str:
        """Asides do not nest, so any that lie inside this one are merged into it."""
        if len(self.pieces) - start > _MAX_NOTE_PIECES:
            return ""
        self.pieces[start:] = [CONTROLS.sub("", piece) for piece in self.pieces[start:]]
        self.pieces[start] = ASIDE + self.pieces[start]
        return ASIDE_END

    def _bracket(self, bracket: str) -> str:
        return self._open("bracket", "[") if bracket == "[" else self._close_bracket(self._pop("bracket"))

    def _close_bracket(self, start: int | None) -> str:
        if start is not None and _BRACKETED_NOTE.fullmatch(self._short_text(start) + "]"):
            return "]" + self._set_aside(start)
        return "]"

    def _close_link(self, closer: str) -> str:
        start = self._pop("link")
        if closer == "]":
            return self._close_bracket(self._pop("bracket") if start is None else start)
        if start is None:
            return "" if self.excerpt else closer
        is_image = "!" in self.pieces[start]
        self.pieces[start] = ""
        return self._set_aside(start) if is_image else ""

    def _tildes(self, token: re.Match[str]) -> str:
        if self.openers.get("struck") and not self.source[token.start() - 1].isspace():
            return self._strike_out()
        return self._open("struck", "~~") if self.source[token.end() : token.end() + 1].strip() else "~~"

    def _strike_out(self) -> str:
        """Blank what the page has crossed out. It no longer says that, so it cannot be quoted."""
        if (start := self._pop("struck")) is not None:
            self.pieces[start:] = ["\n" * piece.count("\n") for piece in self.pieces[start:]]
            self.openers["struck"].clear()
        return BREAK

    def _tag(self, tag: str) -> str:
        if tag.lstrip("/") in ("s", "del", "strike") and not self.keep_struck:
            return self._strike_out() if tag[0] == "/" else self._open("struck", "")
        if tag == "sup":
            return self._open("sup", SUP)
        if tag == "/sup" and (start := self._pop("sup")) is not None:
            text = self._short_text(start).strip()
            if not _BRACKETED_NOTE.sub("", text).strip(", ") and text:
                return self._set_aside(start)
            if _BARE_NOTE.fullmatch(text) and self._follows_word(start):
                return self._set_aside(start)
        return {"br": BREAK, "sub": SUB, "/sub": SCRIPT_END, "/sup": SCRIPT_END}.get(tag, "")

    def _emphasis(self, token: re.Match[str]) -> str:
        run = token[0]
        before = self.source[token.start() - 1 : token.start()] or " "
        after = self.source[token.end() : token.end() + 1] or " "
        if run[0] == "_" and before.isalnum() and after.isalnum():
            return run
        if run == "*" and before.isdigit() and after.isdigit():
            return run
        left = len(run)
        while left and not before.isspace() and (start := self._pop(run[0])) is not None:
            self.pieces[start] = self.pieces[start].replace(run[0], "", 1)
            left -= 1
        if self.excerpt and before.isalnum() != after.isalnum():
            return ""
        if not after.isspace():
            self.openers.setdefault(run[0], []).extend([len(self.pieces)] * min(left, 4))
        return run[:left]
