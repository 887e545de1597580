"""Put words together into lines, and lines into running text."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise
from statistics import median

from webspace.escaping import CONTROLS
from webspace.extract.files.markup import STRUCK, STRUCK_END, SUB, SUB_END, SUP, SUP_END
from webspace.extract.files.pdf.model import (
    ITEM_MARK,
    LINE_END_HYPHEN,
    RIGHT_TO_LEFT,
    UNSPACED,
    Box,
    Line,
    Word,
    edges,
)
from webspace.extract.files.pdf.right_to_left import from_the_right
from webspace.text.identifiers import DOI_START

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_SPELLED_OUT = str.maketrans({**_LIGATURES, "\xad": "", "\u2010": "-", "\u2011": "-", LINE_END_HYPHEN: "-"})
# Fonts often give a Han character as the radical that looks the same, and punctuation in its vertical form.
_VARIANTS = re.compile("[\u2f00-\u2fd5\ufe10-\ufe19\ufe35-\ufe44]")
# Writers who cannot find the degree sign raise a letter o.
_DEGREE_SIGN = re.compile(rf"(?<=\d)( ?){SUP}o{SUP_END}(?= ?[CF]\b)")
_HYPHEN_AT_END = re.compile(r"\x02$|[^\W\d][-\u2010]$")
_ADDRESS = re.compile(rf"://|\bwww\.|\bhttps?:$|\b{DOI_START}")
#: The narrowest gap between columns, in font sizes.
GUTTER = 0.75
#: The narrowest space between words, in font sizes.
_WORD_GAP = 0.15
_LONGEST_JUMP = 4


def lines_of(words: list[Word]) -> list[Line]:
    """Words that were drawn one after another on one baseline, however far apart."""
    groups: list[list[Word]] = []
    base: Word | None = None
    for word in words:
        if base is None or not _continues(groups[-1], base, word):
            groups.append([])
            base = word
        elif abs(word.baseline - base.baseline) < 0.2 * base.size or (
            word.size > 1.1 * base.size and word.text[0].isalnum()
        ):
            base = word
        groups[-1].append(word)
    return [line for line in map(line_of, groups) if CONTROLS.sub("", line.text).strip()]


def _continues(group: list[Word], base: Word, word: Word) -> bool:
    last = group[-1]
    if word.baseline == base.baseline and word.left > last.left:
        return True
    size = max(base.size, word.size)
    drop, gap = abs(word.baseline - base.baseline), word.left - last.right
    if last.text.endswith(LINE_END_HYPHEN) and drop > 0.3 * size:
        return False
    # In a line that runs from the right, the pen jumps over each number, and within words.
    if drop < 0.3 * size and RIGHT_TO_LEFT.search(group[0].text):
        return -word.shared_width(Box(*edges(group[-20:]))) < _LONGEST_JUMP * size
    if drop < 0.55 * size and (drop < 0.9 * min(base.size, word.size) or abs(gap) < size):
        return gap > -1.5 * size or -word.shared_width(last) < size
    if abs(word.baseline - last.baseline) < 0.5 * last.size and -0.2 * size < gap < 0.6 * size:
        return True
    is_script = min(word.size, last.size) < 0.85 * max(word.size, last.size) and drop < 0.8 * size
    if is_script and -0.2 * size < gap < 0.4 * size:
        return True
    # A tall symbol hangs from a baseline of its own.
    is_symbol = not (word.text[0].isalnum() and last.text[-1].isalnum())
    return is_symbol and drop < 1.2 * size and -0.2 * size < gap < 0.6 * size and word.left > last.left


def line_of(words: list[Word]) -> Line:
    first = words[0]
    size, font = first.size, first.font
    if any(word.size != size or word.font != font for word in words):
        size, font = _main_style(words)
    baseline = median([word.baseline for word in words if word.size == size])
    # In a script that runs from right to left, the next word is on the other side.
    gaps = [b.left - a.right if b.left >= a.left else a.left - b.right for a, b in pairwise(words)]
    pieces = [_with_stroke(first, _with_script(first, size, baseline))]
    for (before, word), gap in zip(pairwise(words), gaps, strict=True):
        text = _with_stroke(word, word.text if word.size == size else _with_script(word, size, baseline))
        pieces.append(f" {text}" if _are_apart(before, word, gap) else text)
    text = "".join(pieces).replace(SUP_END + SUP, "").replace(SUB_END + SUB, "")
    if not text.isascii() and 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text)) > 0:
        text = _text_from_the_right(words, size, baseline)
    is_bold = any(word.is_bold for word in words) and all(
        word.is_bold for word in words if word.size >= 0.9 * size and word.text[0].isalpha()
    )
    left, right = min([word.left for word in words]), max([word.right for word in words])
    top, bottom = baseline - 0.75 * size, baseline + 0.15 * size
    return Line(left, top, right, bottom, words, text, size, baseline, font, is_bold, gaps)


def _text_from_the_right(words: list[Word], size: float, baseline: float) -> str:
    """The words were drawn in another order, so only the gaps between them show where the spaces are."""
    ordered = from_the_right(words, lambda word: word.x, lambda word: word.text)
    text = ""
    for before, word in zip([None, *ordered], ordered, strict=False):
        if before and -word.shared_width(before) > _WORD_GAP * size:
            text += " "
        text += _with_stroke(word, _with_script(word, size, baseline))
    # A bracket is drawn as its mirror image, and some producers name it as it is drawn.
    if -1 < text.find(")") < text.find("(") and text.rfind(")") < text.rfind("("):
        text = text.translate(str.maketrans("()", ")("))
    return text.replace(SUP_END + SUP, "").replace(SUB_END + SUB, "")


def _main_style(words: list[Word]) -> tuple[float, str]:
    """The size that covers the most paper, and the font of the most characters."""
    sizes: dict[float, float] = defaultdict(float)
    fonts: dict[str, int] = defaultdict(int)
    for word in words:
        sizes[word.size] += len(word.text) * word.size**2
        fonts[word.font] += len(word.text)
    return max(sizes, key=sizes.__getitem__), max(fonts, key=fonts.__getitem__)


def _with_script(word: Word, size: float, baseline: float) -> str:
    """Mark a small word above or below the line. Otherwise 10⁸ would be stored as 108."""
    rise = (baseline - word.baseline) / size if word.size < 0.9 * size else 0
    return (
        f"{SUP}{word.text}{SUP_END}"
        if rise > 0.2
        else f"{SUB}{word.text}{SUB_END}"
        if rise < -0.08
        else word.text
    )


def _with_stroke(word: Word, text: str) -> str:
    if not word.is_struck:
        return text
    # The hyphen stays last, where `running_text` looks for it.
    letters, hyphen, rest = text.partition(LINE_END_HYPHEN)
    return f"{STRUCK}{text}{STRUCK_END}" if rest else f"{STRUCK}{letters}{STRUCK_END}{hyphen}"


def _are_apart(before: Word, word: Word, gap: float) -> bool:
    if word.size < 0.9 * before.size and abs(word.baseline - before.baseline) > 0.08 * before.size:
        return gap > 0.25 * before.size
    if not word.text.isascii() and UNSPACED.match(before.text[-1]) and UNSPACED.match(word.text):
        return gap > (0.2 if word.follows_space else 0.7) * word.size
    return word.follows_space or gap > _WORD_GAP * max(before.size, word.size)


def join_drop_caps(words: list[Word]) -> list[Word]:
    """Move each large initial to the start of the first line beside it."""
    usual = median(word.size for word in words)
    caps = [
        w for w in words if w.size > 1.8 * usual and len(w.text.lstrip("“‘\"'")) == 1 and w.text.isupper()
    ]
    for cap in caps[:20]:
        beside = [
            word
            for word in words
            if word.size < 0.6 * cap.size
            and cap.top - word.size < word.y < cap.bottom
            and -0.2 * cap.size < word.left - cap.right < 1.5 * word.size
        ]
        if beside:
            first = min(beside, key=lambda word: (round(word.baseline / word.size), word.left))
            is_word = cap.text in "AI" and first.follows_space and _is_word(first.text, words, first)
            first.text = cap.text + (" " if is_word else "") + first.text
            first.left = cap.left
            words = [word for word in words if word is not cap]
    return words


def _is_word(text: str, words: list[Word], itself: Word) -> bool:
    return text.istitle() or any(w.text.lower() == text.lower() and w is not itself for w in words)


def split_at_gutters(lines: list[Line]) -> list[Line]:
    """Divide the lines of columns that were drawn row by row, straight across the page."""
    # By where the text after a gap starts: the text before each such gap, and all the text that starts there.
    befores: dict[int, list[list[Word]]] = defaultdict(list)
    afters: dict[int, list[list[Word]]] = defaultdict(list)
    for line in lines:
        parts = line.parts(GUTTER)
        for before, after in zip([None, *parts], parts, strict=False):
            afters[round(after[0].left / 3)].append(after)
            befores[round(after[0].left / 3)] += [before] if before else []
    gutters = []
    for place, starting in afters.items():
        ending = befores[place]
        is_text_before = _is_prose(ending) if ending[2:] else ending and _is_wide(ending)
        if is_text_before and len(starting) > 2 and _is_prose(starting):
            gutters.append(Box(*edges(part[0] for part in starting)))
    return [part for line in lines for part in _split(line, gutters)]


def _is_wide(parts: list[list[Word]]) -> bool:
    return median((part[-1].right - part[0].left) / part[0].size for part in parts) > 8


def _is_prose(parts: list[list[Word]]) -> bool:
    runs_on = sum(part[0].text[0].isalpha() and not part[0].text[0].isupper() for part in parts)
    full_stops = sum(part[-1].text.endswith(".") for part in parts)
    return _is_wide(parts) and (runs_on >= 0.3 * len(parts) or full_stops >= 0.8 * len(parts))


def _split(line: Line, gutters: list[Box]) -> Iterator[Line]:
    reach = 5 * line.size
    places = [edge.left - 1 for edge in gutters if edge.top - reach < line.y < edge.bottom + reach]
    parts = line.parts(GUTTER) if places else [line.words]
    groups = [list(parts[0])]
    for before, after in pairwise(parts):
        if any(before[-1].right < x < after[0].left for x in places):
            groups.append([])
        groups[-1] += after
    for group in groups:
        part = line_of(group) if groups[1:] else line
        part.was_split = len(groups) > 1
        yield part


def without_line_numbers(lines: list[Line]) -> list[Line]:
    """A manuscript counts its lines in the left margin. The numbers would end up within its sentences."""
    firsts = [min(line.words, key=lambda word: word.left) for line in lines]
    numbers = [word for word in firsts if re.fullmatch("[0-9]{1,5}", word.text)]
    edge = min((word.left for line in lines for word in line.words if not word.text.isdecimal()), default=0)
    numbers = sorted((word for word in numbers if word.right < edge - 2), key=lambda word: word.top)
    steps = Counter(int(b.text) - int(a.text) for a, b in pairwise(numbers))
    if max(steps[1] / 15, steps[5] / 5) < 1:
        return lines
    return lines_of([word for line in lines for word in line.words if word not in numbers])


def join_neighbours(lines: list[Line]) -> list[Line]:
    """Join the pieces of a line that were drawn at different times, such as an item and its bullet."""
    by_height = sorted(lines, key=lambda line: line.baseline)
    heights = [line.baseline for line in by_height]
    following: dict[Line, Line] = {}
    taken: set[Line] = set()
    for line in lines:
        low, high = (bisect_left(heights, line.baseline + side * 0.3 * line.size) for side in (-1, 1))
        reach = (3 if ITEM_MARK.fullmatch(line.text) else 0.5) * line.size
        near = [
            o for o in by_height[low:high][:200] if o.left > line.left and -1 < o.left - line.right < reach
        ]
        if near and (other := min(near, key=lambda o: o.left)) not in taken:
            following[line] = other
            taken.add(other)
    joined = []
    for line in (line for line in lines if line not in taken):
        chain = [line]
        while chain[-1] in following:
            chain.append(following[chain[-1]])
        joined.append(line_of([word for part in chain for word in part.words]) if chain[1:] else line)
    return joined


def text_rows(words: list[Word]) -> list[Line]:
    """The words on each baseline, from left to right."""
    rows: list[list[Line]] = []
    parts = [
        line if len(part) == len(line.words) else line_of(part)
        for line in lines_of(sorted(words, key=lambda w: w.order))
        for part in line.parts(0.7)
    ]
    for part in sorted(parts, key=lambda part: part.baseline):
        if not rows or part.baseline - rows[-1][0].baseline > 0.4 * part.size:
            rows.append([])
        rows[-1].append(part)
    return [
        line_of([w for part in sorted(row, key=lambda p: p.left) for w in part.words]) if row[1:] else row[0]
        for row in rows
    ]


def compounds_in(text: str) -> set[str]:
    return {pair.lower() for pair in re.findall(r"\b(?=(\w++-\w++))", text)}


def running_text(lines: list[str], compounds: Collection[str] = ()) -> str:
    """Lines as one text. A hyphen at a line's end stays if the word is among the document's compounds."""
    pieces = lines[:1]
    for above, line in pairwise(lines):
        last_word = above.rpartition(" ")[2]
        if _ADDRESS.search(last_word):
            pieces.append("" if _address_goes_on(last_word, line.partition(" ")[0]) else " ")
        elif _HYPHEN_AT_END.search(above[-2:]) and re.match(r"(?:and|or|to) \w+-\w", line):
            pieces.append(" ")  # as in "short- and long-term"
        elif _HYPHEN_AT_END.search(above[-2:]):
            head, tail = above[-40:-1].removesuffix(STRUCK_END), line[:40].removeprefix(STRUCK)
            start, end = re.split(r"\W", head)[-1], re.split(r"\W", tail)[0]
            is_compound = not tail[0].islower() or f"{start}-{end}".lower() in compounds
            if above[-2:-1].isupper() and end.isupper() and start.isalpha() and len(start) > 4:
                is_compound = f"{start}-{end}".lower() in compounds
            pieces[-1] = pieces[-1][:-1] + ("-" if is_compound else "")
        elif not (
            re.search(r"\xad$|\S[-‐–—/]$", above[-2:]) or (UNSPACED.match(above[-1]) and UNSPACED.match(line))
        ):
            pieces.append(" ")
        pieces.append(line)
    text = "".join(pieces).replace(f"{STRUCK_END} {STRUCK}", " ").translate(_SPELLED_OUT)
    text = _DEGREE_SIGN.sub(r"\1°", text)
    return _VARIANTS.sub(lambda variant: unicodedata.normalize("NFKC", variant[0]), text)


def _address_goes_on(address: str, next_word: str) -> bool:
    """Whether a URL or a DOI at the end of a line was broken there. Its hyphens are its own."""
    if address.endswith(("-", LINE_END_HYPHEN, "_", "=", "//", "www.", "http:", "https:")):
        return True
    is_part = re.search(r"[/_=#]|\w[.-]\w", next_word) and not _ADDRESS.search(next_word)
    return bool(is_part) and (address.endswith("/") or (address.endswith(".") and not next_word[0].isupper()))
