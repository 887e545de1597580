"""A page's characters, from PDFium, as words with a place, a size and a font."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from webspace.extract.files.pdf.model import RIGHT_TO_LEFT, UNSPACED, Box, Word, edges, turned
from webspace.extract.files.pdf.right_to_left import from_the_right
from webspace.extract.files.symbols import from_symbol_font

#: The key for text that runs along no edge of the page, such as a watermark.
SLANTED = 4
_DOWNWARDS = 3
_TOKEN = re.compile(r"[^\s\x02]+\x02?|\x02")
_BOLD = re.compile(
    r"bold|black|heavy|demi|semib|-medi$|-mediital|[-.]bd?$|^(?:cm|sf|ec)(?:ss)?bx|^cmb\d", re.I
)
_FORCE_BOLD_FLAG = 1 << 18
# Many journals are set with fonts that give their signs the codes of letters: "p = 0.05" comes as "p ¼ 0.05".
_MATH_SIGN_FONT = re.compile(r"AdvP4C4E74|AdvMacMthSy|TeX_?CM_?Maths_?Symbols", re.IGNORECASE)
_MATH_SIGNS = str.maketrans("¼þðÞ½", "=+()[")
_DOUBLED = re.compile("([\U0001d400-\U0001d7ff])\\1")
_ALEF_LAM = re.compile("[آأإا]ل")
_ARABIC_WORD = re.compile("[\u0621-\u064a\u066e-\u06d3]{2,}")
_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
# How far an accent may be from its letter, in characters. PDFium may move it to the other end of the line.
_ACCENT_STEPS = [step for distance in range(1, 150) for step in (distance, -distance)]


class _Style(NamedTuple):
    size: float
    font: str
    is_bold: bool
    turns: int
    baseline: float
    is_invisible: bool


def _characters(text: pdfium.PdfTextPage) -> list[str]:
    """The characters, at the indices that their boxes have."""
    count, whole = text.count_chars(), text.get_text_range()
    # The whole text is quick to get, but it may lack characters, and has U+FFFE in place of some.
    is_complete = len(whole) == count
    characters = list(whole) if is_complete else [""] * count
    for index in [match.start() for match in re.finditer("\ufffe", whole)] if is_complete else range(count):
        code = raw.FPDFText_GetUnicode(text.raw, index)
        characters[index] = chr(code) if 0 < code <= 0x10FFFF else "\ufffd"
    return characters


class PageText:
    def __init__(self, text: pdfium.PdfTextPage) -> None:
        self._sheets = [turned(text.page.get_bbox(), turns) for turns in range(4)]
        self._handle = text.raw
        self._characters = _characters(text)
        self._styles: dict[bytes, _Style] = {}
        self._fonts: dict[bytes, tuple[str, bool]] = {}
        self._rectangle, self._x, self._y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()

    @property
    def is_invisible(self) -> bool:
        """Whether nearly all that `words` gave is not painted, like the text that OCR lays over a scan."""
        return sum(style.is_invisible for style in self._styles.values()) > 0.9 * len(self._styles)

    def words(self) -> dict[int, list[Word]]:
        """The words in the order of drawing, by the quarter turns of their direction."""
        text = "".join(self._characters)
        if _ALEF_LAM.search(text):
            self._turn_ligatures_round(text)
            text = "".join(self._characters)
        accents = {match.start() for match in _ACCENT.finditer(text) if self._attach_accent(match.start())}
        vertical = self._vertical(text)
        found: dict[int, list[Word]] = defaultdict(list)
        previous: _Style | None = None
        for token in _TOKEN.finditer(text):
            indices: Sequence[int] = range(*token.span())
            if accents and not (indices := [index for index in indices if index not in accents]):
                continue
            for run, style in self._runs(indices, previous, bool(vertical)):
                previous = style
                is_vertical = run[0] in vertical
                turns = _DOWNWARDS if is_vertical else style.turns
                word = self._word(run, style, turns % SLANTED, is_vertical)
                word.follows_space = run[0] == indices[0] and self._follows_space(token.start(), is_vertical)
                if self._sheets[turns % SLANTED].holds(word):  # the rest is cropped away
                    found[turns].append(word)
        return found

    def _turn_ligatures_round(self, text: str) -> None:
        """PDFium reverses a line of Arabic letter by letter, also within a glyph that stands for several.

        Whether it does depends on how the font names the glyph. No font has one glyph for alef then lam,
        so where that comes out, the font's ligatures are all reversed.
        """
        glyphs = [
            indices
            for word in _ARABIC_WORD.finditer(text)
            for _, same_box in groupby(range(*word.span()), lambda index: edges([self._box(index, 0)]))
            if len(indices := list(same_box)) > 1
        ]
        fonts = {
            self._style(glyph[0]).font
            for glyph in glyphs
            if _ALEF_LAM.fullmatch(text, glyph[0], glyph[-1] + 1)
        }
        for glyph in glyphs:
            if self._style(glyph[0]).font in fonts:
                place = slice(glyph[0], glyph[-1] + 1)
                self._characters[place] = reversed(self._characters[place])

    def _follows_space(self, index: int, only_drawn: bool) -> bool:
        """PDFium's own line breaks do not count: it also puts them around raised text."""
        if not index or not self._characters[index - 1].isspace():
            return False
        if self._characters[index - 1] == "\n":
            return index > 2 and self._characters[index - 3] == " "
        is_guess = only_drawn or (index > 1 and not self._characters[index - 2])
        return not (is_guess and raw.FPDFText_IsGenerated(self._handle, index - 1))

    def _runs(
        self, indices: Sequence[int], previous: _Style | None, one_by_one: bool
    ) -> list[tuple[Sequence[int], _Style]]:
        """Divide a token where the text object changes. Each object has a `_Style` of its own."""
        if one_by_one:
            return [([index], self._style(index)) for index in indices]
        style = self._style(indices[-1])
        if style is previous or len(indices) == 1 or self._style(indices[0]) is style:
            return [(indices, style)]
        runs = [list(run) for _, run in groupby(indices, lambda index: id(self._style(index)))]
        return [(run, self._style(run[0])) for run in runs]

    def _word(self, run: Sequence[int], style: _Style, turns: int, is_vertical: bool) -> Word:
        text, ends = "".join(self._characters[run[0] : run[-1] + 1]), run
        if not text.isascii() and RIGHT_TO_LEFT.search(text):
            text = "".join(self._characters[index] for index in self._from_the_right(run, turns))
            ends = sorted(run, key=lambda index: self._box(index, turns).x)
        first = self._box(ends[0], turns)
        last = self._box(ends[-1], turns) if len(run) > 1 else first
        size = style.size
        if size < 3 and first.height > 2 * size:  # a Type 3 font has a scale of its own
            size = first.height
        size = max(size, 0.1)
        baseline = first.y + 0.3 * size if is_vertical else style.baseline
        if not text.isascii():
            text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
            text = from_symbol_font(text) if "symbol" in style.font.lower() else text
            text = text.translate(_MATH_SIGNS) if _MATH_SIGN_FONT.search(style.font) else text
            # Word maps each letter of an equation to that letter twice.
            text = (
                _DOUBLED.sub(r"\1", text)
                if first.width and last.right - first.left < 0.25 * size * len(run)
                else text
            )
        left, right = min(first.left, last.left), max(first.right, last.right)
        top, bottom = baseline - 0.75 * size, baseline + 0.15 * size
        return Word(left, top, right, bottom, text, size, baseline, style.font, style.is_bold, False, run[0])

    def _from_the_right(self, run: Sequence[int], turns: int) -> list[int]:
        """A vowel mark has no width to be placed by, so it stays after its letter."""
        letters: list[list[int]] = []
        for index in run:
            if not letters or not any(map(unicodedata.combining, self._characters[index])):
                letters.append([])
            letters[-1].append(index)
        ordered = from_the_right(
            letters, lambda letter: self._box(letter[0], turns).x, lambda letter: self._characters[letter[0]]
        )
        return [index for letter in ordered for index in letter]

    def _attach_accent(self, index: int) -> bool:
        """TeX draws an accent as a character of its own, over or under its letter."""
        turns = self._style(index).turns % SLANTED
        accent = self._box(index, turns)
        # Code and formulas are full of ^, ~ and `, which would make the long search slow.
        steps = _ACCENT_STEPS[:8] if self._characters[index].isascii() else _ACCENT_STEPS
        for other in (index + step for step in steps):
            if not (0 <= other < len(self._characters) and self._characters[other][:1].isalpha()):
                continue
            box = self._box(other, turns)
            if (
                self._characters[other] not in _ACCENTS
                and box.left < accent.x < box.right
                and box.shared_height(accent) > 0.3 * min(box.height, accent.height)
            ):
                letter = self._characters[other].replace("ı", "i").replace("ȷ", "j")
                self._characters[other] = unicodedata.normalize(
                    "NFC", letter + _ACCENTS[self._characters[index]]
                )
                self._characters[index] = ""
                return True
        return False

    def _vertical(self, text: str) -> set[int]:
        """The characters of Chinese or Japanese that is set in columns: each stands under the one before."""
        if len(UNSPACED.findall(text)) < 4:
            return set()
        boxes = [(index, self._box(index, 0)) for index, letter in enumerate(text) if not letter.isspace()]

        def is_under(pair: tuple[tuple[int, Box], tuple[int, Box]]) -> bool:
            (_, above), (_, box) = pair
            em = max(above.width, box.width)
            return abs(box.x - above.x) < 0.7 * em and 0.3 * em < box.y - above.y < 1.7 * em

        runs = [list(run) for under, run in groupby(pairwise(boxes), is_under) if under]
        columns = [{index for pair in run for index, _ in pair} for run in runs]
        found = {i for column in columns if any(UNSPACED.match(text[i]) for i in column) for i in column}
        if len(found) < 0.3 * len(boxes):  # just the narrow cells of a table, or a label
            return set()
        # A column may hold a single character, such as the full stop that ends a paragraph.
        for (_, before), (index, box), (_, after) in zip(
            boxes, boxes[1:], [*boxes[2:], boxes[0]], strict=False
        ):
            is_next_column = 0.8 * box.width < before.x - box.x < 3 * box.width and box.y < before.y
            if is_next_column and (after is boxes[0][1] or after.x < box.x):
                found.add(index)
        return found

    def _box(self, index: int, turns: int) -> Box:
        rectangle = self._rectangle
        raw.FPDFText_GetLooseCharBox(self._handle, index, rectangle)
        if not turns:
            return Box(rectangle.left, -rectangle.top, rectangle.right, -rectangle.bottom)
        return turned((rectangle.left, rectangle.bottom, rectangle.right, rectangle.top), turns)

    def _style(self, index: int) -> _Style:
        drawn_by = raw.FPDFText_GetTextObject(self._handle, index)
        # A pointer's bytes are the address that it holds.
        if known := self._styles.get(bytes(drawn_by)):
            return known
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
        size = raw.FPDFText_GetFontSize(self._handle, index) * scale
        quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2) + (2 if size < 0 else 0)
        if not (math.isfinite(quarters) and math.isfinite(size)):
            quarters, size = 0, 1
        turns = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else SLANTED
        font_key = bytes(raw.FPDFTextObj_GetFont(drawn_by))
        if font_key not in self._fonts:
            self._fonts[font_key] = self._font(index)
        font, is_bold = self._fonts[font_key]
        mode = raw.FPDFTextObj_GetTextRenderMode(drawn_by)
        is_bold = is_bold or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        x, y = self._x.value, self._y.value
        baseline = (-y, x, y, -x)[turns % SLANTED]
        style = _Style(abs(size), font, is_bold, turns, baseline, mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        self._styles[bytes(drawn_by)] = style
        return style

    def _font(self, index: int) -> tuple[str, bool]:
        buffer, flags = ctypes.create_string_buffer(256), ctypes.c_int()
        raw.FPDFText_GetFontInfo(self._handle, index, buffer, len(buffer), flags)
        name = buffer.value.decode("latin-1").rpartition("+")[2]
        return name, bool(_BOLD.search(name) or flags.value & _FORCE_BOLD_FLAG)
