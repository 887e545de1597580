"""The authors' names that are printed under a title."""

from __future__ import annotations

import re

from webspace.extract.files.markup import without_marks
from webspace.extract.files.pdf.lines import text_rows
from webspace.extract.files.pdf.model import UNSPACED, Line, Word

_NOT_A_PERSON = re.compile(
    r"\b(?:univ|institut|depart|dept|school|college|cent(?:er|re)|laborator|lab\b|research|academy|hospital|faculty"
    r"|inc\b|ltd|gmbh|corp|company|group|team|society|foundation|council|office|ministry|agency|division|science"
    r"|technolog|engineering|report|journal|review|edition|version|draft|paper|chapter|volume|press|author|united"
    r"|project|google|microsoft|the\b|of\b|for\b|in\b|on\b|ai\b|usa\b|uk\b)|大学|研究|学院",
    re.I,
)
_NAME_WORD = re.compile(
    r"(?:d['’]|al-)?[^\W\d_a-z](?:[^\W\d_]|['’.-])*|van|von|de[rnl]?|d[aiu]|dos|l[ae]|bin|ter"
)
_DEGREE = re.compile(
    r"(?:Ph\.?D|M\.?D|[MB]\.?Sc?|MPH|MA|RN|Jr|(?:(?:Senior|Student) )?(?:Member|Fellow)|IEEE)\.?"
)


def byline(lines: list[Line], is_paper: bool) -> list[str]:
    """The names among the lines under a title. Affiliations stand among them, mostly in another font."""
    rows = text_rows([word for line in lines for word in line.words])
    for index, row in enumerate(rows[:4]):
        is_credit = row.text.lower().startswith("by ")
        model = max(row.words[is_credit:][:2] or row.words, key=lambda word: word.size)
        texts = [text for text in (_in_font_of(model, other) for other in rows[index:]) if text.strip("; ")]
        if names := _leading_names(texts):
            return names if is_paper or is_credit or names[1:] else []
    return []


def _in_font_of(model: Word, row: Line) -> str:
    """A row's text, with a semicolon for each wide gap and for whatever is in another font or size."""
    pieces = []
    for before, word in zip([row.words[0], *row.words], row.words, strict=False):
        gap = (word.left - before.right) / model.size
        # Small capitals are a smaller size of the same font, and follow their initial at once.
        is_small_capital = (
            word.text.isupper()
            and word is not before
            and gap < 0.1
            and abs(word.baseline - row.baseline) < 0.5
        )
        is_alike = word.font == model.font and (abs(word.size - model.size) < 0.3 or is_small_capital)
        pieces += [
            "; " if gap > 0.9 else " " if gap > 0.15 or word.follows_space else "",
            word.text if is_alike else ";",
        ]
    return re.sub(r"[*∗†‡§¶✉\d]+", ";", re.sub(r"(?i)^\s*(?:by|authors?:) ", "", "".join(pieces)))


def _leading_names(rows: list[str]) -> list[str]:
    """The names in the rows, up to the first row that holds anything else. A name may run on to the next."""
    names: list[str] = []
    waiting = ""
    for row in rows:
        found = split_names(re.sub(r"\([^()]*\)", ";", f"{waiting} {row}"))
        if found and all(map(_is_name, found)):
            names, waiting = names + found, ""
        elif found[1:] and all(map(_is_name, found[:-1])) and len(found[-1].split()) == 1:
            names, waiting = names + found[:-1], found[-1]
        elif found:
            break
    return list(dict.fromkeys(names))


def split_names(names: str) -> list[str]:
    parts = [part.strip() for part in re.split(r"[;·•|、，]|(?:^| )(?:and|und|&|AND) ", without_marks(names))]
    # "Lind, Ada" is one name, and "Ada Lind, Bo Chen" is two.
    is_inverted = all(re.fullmatch(r"[^ ,]+, [^,]+", part) for part in parts if part)
    parts = parts if is_inverted else [name.strip() for part in parts for name in part.split(",")]
    return [part for part in parts if part and not _DEGREE.fullmatch(part)]


def in_usual_case(name: str) -> str:
    """Some journals print names in capitals, which a bibliography should not repeat."""
    if not name.isupper():
        return name
    import nameparser

    return str(nameparser.parse(name).capitalized())


def _is_name(text: str) -> bool:
    if _NOT_A_PERSON.search(text):
        return False
    if UNSPACED.match(text):
        return 1 < len(text.replace(" ", "")) < 6
    words = text.split()
    return 1 < len(words) < 6 and all(_NAME_WORD.fullmatch(word) for word in words)
