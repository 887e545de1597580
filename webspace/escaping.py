"""Backslash escapes that keep text from being read as Markdown markup.

`escape` makes a piece of text safe whatever is put around it, and `escape_line` does so for a whole line.

Stored pages get only the backslashes that they need. Whether `*` or `[` needs one depends on the rest of
the line, so this takes two passes. `disguise` swaps the text's special characters for control characters,
which page text never holds. The caller adds its markup. `finish` then judges each one in the complete line.
"""

from __future__ import annotations

import re
import unicodedata

_SPECIAL = "\\*_~`[]<&$"
STAND_INS = "\x01\x02\x03\x04\x05\x06\x07\x08\x0e\x10"
_DISGUISE = str.maketrans(_SPECIAL, STAND_INS)
_REVEAL = str.maketrans(STAND_INS, _SPECIAL)
_ANY_SPECIAL = re.compile(f"[{re.escape(_SPECIAL)}]")
_ANY_STAND_IN = re.compile(f"[{STAND_INS}]")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_TAG_START = re.compile(r"<(?:[A-Za-z/!?]|[^\s<>@]{1,64}@)")
_BLOCK_START = re.compile(
    r"^(?:\d{1,9}(?=[.)](?: |$))|(?=#{1,6}(?: |$)|>|[-+\x02](?: |$)|[-=]+ *$|(?:[-\x02\x03] *){3,}$"
    r"|\x04{3}|\x05{3}|[|:][-|: ]*-[-|: ]*$|-[-: ]*\|[-|: ]*$|\x08[A-Za-z/!?]|\x06[ xX]\x07 ))",
    re.M,
)
_ASCII_PUNCTUATION = frozenset("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~")
# Marks the next character as one that must have a backslash.
_FORCE = "\x0f"
CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_COULD_BE_MARKUP = re.compile(
    r"[\\`*\[\]~]|<(?=[A-Za-z/!?]|$)|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\$(?![\d ])|(?<=\S)\$(?= )"
)
_COULD_START_BLOCK = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[>|]|#{1,6}(?: |$)|[-+](?: |$)|[-=][-= ]*$))")
# As in Pandoc, a formula opens with a dollar before a non-space, and closes with one that no digit follows.
_OPENS_FORMULA = re.compile(r"\x10\S|\$\x10")
_CLOSES_FORMULA = re.compile(r"(?<=\S)\$(?!\d)")
_UNSAFE_IN_ADDRESS = re.compile(r"[\s\x00-\x1f<>\\`|]|&(?=#?\w+;)")
_BALANCED = re.compile(r"[^()]*(?:\([^()]*\)[^()]*)*")


def escape(text: str) -> str:
    """Text that is safe inside a line, a link's label or emphasis. Control characters are dropped."""
    return _COULD_BE_MARKUP.sub(r"\\\g<0>", CONTROLS.sub("", text))


def as_paragraph(markdown: str) -> str:
    """Escaped text as one line that cannot be taken for a heading, a list, a quote, a rule or a table."""
    return _COULD_START_BLOCK.sub(r"\g<0>\\", " ".join(markdown.split()))


def escape_line(text: str) -> str:
    """Any text as one line of Markdown that reads back as that text."""
    return as_paragraph(escape(text))


def escape_address(url: str) -> str:
    """An address that is safe as the target of a link."""
    url = _UNSAFE_IN_ADDRESS.sub(
        lambda m: "&amp;" if m[0] == "&" else "".join(f"%{b:02X}" for b in m[0].encode()), url
    )
    return url if _BALANCED.fullmatch(url) else url.replace("(", "%28").replace(")", "%29")


def disguise(text: str) -> str:
    return text.translate(_DISGUISE) if _ANY_SPECIAL.search(text) else text


def reveal(text: str) -> str:
    return text.translate(_REVEAL)


def guard_brackets(text: str) -> str:
    """In the disguised label of a link, mark the brackets for a backslash unless they pair up."""
    if "\x06" not in text and "\x07" not in text:
        return text
    if re.fullmatch(r"[^\x06\x07]*(?:\x06[^\x06\x07]*\x07(?!\()[^\x06\x07]*)*", text):
        return text
    return text.replace("\x06", _FORCE + "\x06").replace("\x07", _FORCE + "\x07")


def is_punctuation(character: str) -> bool:
    """Is this punctuation to CommonMark? That decides whether a delimiter beside it can open or close."""
    if character.isascii():
        return character in _ASCII_PUNCTUATION or character in STAND_INS or character == _FORCE
    return unicodedata.category(character)[0] in "PS"


def finish(line: str, *, starts_block: bool = True) -> str:
    """Put the page's special characters back, with a backslash where one is needed."""
    if starts_block and (_BLOCK_START.match(line) or "\n" in line):
        line = _BLOCK_START.sub(rf"\g<0>{_FORCE}", line)
    if _ANY_STAND_IN.search(line) is None:
        return line.replace(_FORCE, "\\")
    plain = reveal(line)
    risky = _risky_delimiters(line, plain)
    ticks = plain.count("`") > 1
    last_angle = plain.rfind(">")
    opener = _OPENS_FORMULA.search(line)
    could_be_formula = opener is not None and _CLOSES_FORMULA.search(plain, opener.start() + 1) is not None

    def restore(match: re.Match[str]) -> str:
        at = match.start()
        character, following = plain[at], plain[at + 1 : at + 2]
        if at and line[at - 1] == _FORCE:
            return character
        if character == "\\":
            needed = (
                following in _ASCII_PUNCTUATION
                or following in ("", "\n", _FORCE)
                or plain[at + 1 : at + 4] == "  \n"
            )
        elif character == "`":
            needed = ticks
        elif character == "[":
            needed = following == "^" or (at == 0 and re.match(r"\[(?:[^\]]|\\\])*\]:", plain) is not None)
        elif character == "]":
            needed = following == "("
        elif character == "<":
            needed = at < last_angle and _TAG_START.match(plain, at) is not None
        elif character == "$":
            needed = could_be_formula
        elif character == "&":
            needed = _ENTITY.match(plain, at) is not None
        else:
            needed = at in risky
        return "\\" + character if needed else character

    return _ANY_STAND_IN.sub(restore, line).replace(_FORCE, "\\")


def _risky_delimiters(line: str, plain: str) -> set[int]:
    """Positions of the page's `*`, `_` and `~` that could pair up into emphasis."""
    risky: set[int] = set()
    for character, stand_in in zip("*_~", "\x02\x03\x04", strict=True):
        if stand_in not in line:
            continue
        # Only `*` and `~` are used for markup; an underscore in an address or in code is inert.
        pattern = "\x03+" if character == "_" else f"[{character}{stand_in}]+"
        runs = [(match.start(), match.end()) for match in re.finditer(pattern, line)]
        sides = [_sides(plain, start, end, character) for start, end in runs]
        last_closer = max((number for number, side in enumerate(sides) if side[1]), default=-1)
        has_markup = character != "_" and character in line
        for number, ((start, end), (opens, closes)) in enumerate(zip(runs, sides, strict=True)):
            forced = start > 0 and line[start - 1] == _FORCE
            touches_markup = character in line[start:end] and stand_in in line[start:end]
            if (
                forced
                or touches_markup
                or (opens and number < last_closer)
                or (has_markup and (opens or closes))
            ):
                risky.update(range(start, end))
    return risky


def _sides(text: str, start: int, end: int, character: str) -> tuple[bool, bool]:
    """Can this delimiter run open, and can it close? https://spec.commonmark.org/0.31.2/#delimiter-run"""
    before, after = text[start - 1] if start else " ", text[end : end + 1] or " "
    if character == "_" and before.isalnum() and after.isalnum():
        return False, False
    left = not after.isspace() and (not is_punctuation(after) or before.isspace() or is_punctuation(before))
    right = not before.isspace() and (not is_punctuation(before) or after.isspace() or is_punctuation(after))
    return left, right
