"""Fonts such as Symbol keep their glyphs at the codes of other characters: its "m" is drawn as µ."""

from __future__ import annotations

import re

# Adobe's Symbol encoding, from 0x20 and from 0xA0. Pieces of tall brackets have no equal, and are blank.
_SYMBOL_LOW = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
)
_SYMBOL_HIGH = (
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
)
_SYMBOL = dict(enumerate(_SYMBOL_LOW, 0x20)) | dict(enumerate(_SYMBOL_HIGH, 0xA0))
# The Wingdings that carry meaning in text: ticks, boxes, arrows, bullets and faces.
_WINGDINGS = dict(
    zip(
        b"\xfb\xfc\xfd\xfe\xa8oqx\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xf0ln\xa7\xd8v\xabJKL ",
        "✗✓☒☑☐☐☐☒←→↑↓←→↑↓⇨●■▪➢❖★☺😐☹ ",
        strict=True,
    )
)
_FONTS = {"symbol": _SYMBOL, "wingdings": _WINGDINGS}
# Programs also store these codes moved up into the private use area.
_PRIVATE = 0xF000
_PRIVATE_SYMBOLS = {_PRIVATE + code: character for code, character in _SYMBOL.items()}
_SYMBOL_FONT = re.compile(r"symbol|wingdings(?: [23])?|webdings", re.IGNORECASE)


def is_symbol_font(font: str) -> bool:
    return bool(_SYMBOL_FONT.fullmatch(font))


def as_drawn(text: str, font: str) -> str:
    """What text in a symbol font looks like. A glyph that we do not know becomes U+FFFD."""
    table = _FONTS.get(font.lower(), {})

    def drawn(character: str) -> str:
        code = ord(character)
        code -= _PRIVATE if _PRIVATE <= code <= _PRIVATE + 0xFF else 0
        return table.get(code, "\ufffd") if 0x20 < code <= 0xFF else chr(code)

    return "".join(map(drawn, text))


def from_symbol_font(text: str) -> str:
    """Replace only Symbol's codes in the private use area."""
    return text.translate(_PRIVATE_SYMBOLS)
