"""Prepare an RTF file. Tracked changes are accepted, and hidden text is left out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from webspace.extract.files.model import DocumentFile
from webspace.extract.files.office.convert import to_markdown
from webspace.extract.files.office.prepared import Prepared, script_marks, script_of_shift
from webspace.extract.files.symbols import as_drawn

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|\\'(?P<byte>[0-9a-fA-F]{2})"
    r"|\\.|[{}]|[\r\n]+|[^\\{}\r\n]+",
    re.DOTALL,
)
_SYMBOL_FONT = re.compile(
    r"\\f(\d{1,9})\\(?:[^;{}]|\{[^{}]*\}){0,200}?(?<=[ }])(Symbol|Wingdings(?: [23])?|Webdings)[;{]"
)
# Word writes an inserted symbol as a field with no result.
_SYMBOL_FIELD = re.compile(
    r'\{\\field\{\\\*\\fldinst\s*\{?[^{}]{0,200}?SYMBOL (\d{1,5}) \\\\f "([^"]{1,40})"'
    r"[^{}]*\}?\}\s*\{\\fldrslt[^{}]*\}\}"
)
# LibreOffice names its heading styles, and gives them no outline level.
_HEADING_STYLE = re.compile(r"(\{\\s\d+)(\\[^;{}]{0,600} [Hh]eading ([1-6]);)")
# Groups whose text is not the document's.
_NOT_TEXT = {"fonttbl", "colortbl", "stylesheet", "info", "pict", "fldinst", "objdata", "listtable", "moMath"}
_SIGNS = {"emdash", "endash", "bullet", "lquote", "rquote", "ldblquote", "rdblquote"}
# In tokens: far enough to tell an exponent from a passage.
_SHIFT_REACH = 50


@dataclass(frozen=True)
class _State:
    script: str = ""
    #: Like `script`, for text that is raised or lowered by its position alone.
    shift: str = ""
    font: str = ""
    is_hidden: bool = False
    is_deleted: bool = False
    is_text: bool = True
    #: How many characters follow each \\u, for readers that do not know it.
    fallback: int = 1


def prepare(file: DocumentFile) -> Prepared:
    source = file.path.read_bytes().removeprefix(b"\xef\xbb\xbf").lstrip().decode("latin-1")
    prepared = Prepared()
    header = re.match(r"(?:\{\\rtf\d?)((?:\\[a-z]+\d*\s*)*)", source)

    def plain(group: str) -> str:
        markdown = to_markdown(
            f"{{\\rtf1{header[1] if header else ''} {group}}}".encode("latin-1"), "rtf", file.name
        )
        return " ".join(re.sub(r"\\(.)|\*+", r"\1", markdown).split())

    for name in ("title", "author"):
        if found := re.search(rf"\{{\\{name} ([^{{}}]*)\}}", source):
            setattr(prepared, name, plain(found[1]))
    pieces, position, author = [], 0, ""
    for found in re.finditer(r"\{\\\*\\(annotation|atnauthor)\b", source):
        if found.start() >= position:
            end = _group_end(source, found.start())
            pieces.append(source[position : found.start()])
            text, position = plain(source[found.end() : end - 1]), end
            author = text if found[1] == "atnauthor" else author
            pieces.append(_unicode(prepared.comment(author, text)) if found[1] == "annotation" else "")
    source = _SYMBOL_FIELD.sub(
        lambda field: _unicode(as_drawn(chr(int(field[1])), field[2])), "".join([*pieces, source[position:]])
    )
    source = _HEADING_STYLE.sub(
        lambda style: f"{style[1]}\\outlinelevel{int(style[3]) - 1}{style[2]}", source
    )
    prepared.left_out["embedded object"] += len(re.findall(r"\{\\object\b", source))
    prepared.data = "".join(_spelled_out(source, prepared)).encode("latin-1")
    return prepared


def _unicode(text: str) -> str:
    return (
        "{\\uc0" + "".join(f"\\u{(ord(c) + 0x8000) % 0x10000 - 0x8000} " for c in text) + "}" if text else ""
    )


def _tokens(source: str, position: int = 0) -> Iterator[re.Match[str]]:
    """Runs of binary data are skipped: they are pictures."""
    while token := _TOKEN.match(source, position):
        position = token.end() + (max(int(token["number"] or 0), 0) if token["word"] == "bin" else 0)
        if token["word"] != "bin":
            yield token


def _group_end(source: str, start: int) -> int:
    depth = 0
    for token in _tokens(source, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if not depth:
            return token.end()
    return len(source)


def _spelled_out(source: str, prepared: Prepared) -> Iterator[str]:
    fonts = dict(_SYMBOL_FONT.findall(source[:500_000]))
    state, outer, open_script, to_skip, was_hidden = _State(), [], "", 0, False
    for token in _tokens(source):
        raw, word = token[0], token["word"]
        is_text = state.is_text and (
            word == "u" or word in _SIGNS or (not word and raw[0] not in "{}\r\n" and raw != "\\*")
        )
        script = state.script or state.shift
        if open_script and (not is_text or script != open_script):
            yield _unicode(script_marks(open_script)[1])
            open_script = ""
        if not is_text:
            if raw == "{":
                outer.append(state)
            state = outer.pop() if raw == "}" and outer else _after(state, word, token["number"], fonts)
            if word in ("up", "dn"):
                state = replace(state, shift=_shift(token))
            yield raw
            continue
        if state.is_hidden or state.is_deleted:
            prepared.left_out["hidden passage"] += state.is_hidden and not was_hidden
        else:
            if script != open_script:
                yield _unicode(script_marks(open_script := script)[0])
            if state.font and word not in _SIGNS:
                text = (
                    chr(int(token["number"] or 0) % 0x10000)
                    if word
                    else chr(int(token["byte"], 16))
                    if token["byte"]
                    else raw[-1]
                    if raw[0] == "\\"
                    else raw
                )
                raw, to_skip = (
                    _unicode(as_drawn(text if word else text[to_skip:], state.font)),
                    state.fallback if word else 0,
                )
            yield raw
        was_hidden = state.is_hidden


def _shift(start: re.Match[str]) -> str:
    """What an \\up or a \\dn makes of the text that it applies to."""
    length = depth = 0
    for token in islice(_tokens(start.string, start.end()), _SHIFT_REACH):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth < 0 or token["word"] in ("up", "dn", "plain"):
            break
        if not token["word"] and token[0][0] not in "{}\r\n":
            length += 1 if token[0][0] == "\\" else len(token[0])
    return script_of_shift(int(start["number"] or 6) * (1 if start["word"] == "up" else -1), length)


def _after(state: _State, word: str | None, number: str | None, fonts: dict[str, str]) -> _State:
    is_on = number != "0"
    match word:
        case "super" | "sub" | "nosupersub":
            return replace(state, script=word if is_on and word != "nosupersub" else "")
        case "f":
            return replace(state, font=fonts.get(number or "", ""))
        case "v":
            return replace(state, is_hidden=is_on)
        case "deleted":
            return replace(state, is_deleted=is_on)
        case "uc":
            return replace(state, fallback=int(number or 1))
        case "plain" | "footnote":
            return _State(is_text=state.is_text, fallback=state.fallback)
    return replace(state, is_text=False) if word in _NOT_TEXT else state
