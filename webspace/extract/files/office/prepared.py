"""An edited copy of an Office file, and what was learned while editing it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from webspace.escaping import escape_line
from webspace.extract.files.markup import STRUCK, STRUCK_END, SUB, SUB_END, SUP, SUP_END
from webspace.extract.files.package import Package
from webspace.extract.files.symbols import as_drawn, is_symbol_font
from webspace.results import counted

#: Like those in `markup.py`, these pass through anydoc as text. Each pair encloses a number.
COMMENT, SLIDE, DATE, END = "\ufdd6\ufdd7\ufdd8\ufdd9"
_SCRIPTS = {"super": (SUP, SUP_END), "sub": (SUB, SUB_END)}
# In half-points. A smaller shift only aligns text, and a longer text is no exponent or index.
_LEAST_SHIFT, _LONGEST_SCRIPT = 4, 8


@dataclass
class Prepared:
    data: bytes = b""
    title: str = ""
    author: str = ""
    notes: list[str] = field(default_factory=list)
    #: As Markdown. Those that no mark in the text refers to are listed at the end.
    comments: list[str] = field(default_factory=list)
    #: Paragraphs of Markdown to put after the text.
    extras: list[str] = field(default_factory=list)
    #: How many there are of each kind of thing that is left out.
    left_out: Counter[str] = field(default_factory=Counter)
    #: For a workbook, the names of the sheets that have cells.
    sheets: list[str] | None = None
    #: Undoes in the Markdown whatever was done to the file only to get it through anydoc.
    restore: Callable[[str], str] = str

    def comment(self, author: str, text: str, place: str = "") -> str:
        """Keep a comment. Gives the mark to put in the text that it is about."""
        lead = "Comment" + (f" on {place}" if place else "") + (f" by {author}" if author.strip() else "")
        self.comments.append(escape_line(f"{lead}: {text}"))
        return f"{COMMENT}{len(self.comments)}{END}"

    def all_notes(self) -> tuple[str, ...]:
        missing = ", ".join(counted(count, what) for what, count in self.left_out.items() if count)
        return (*self.notes, *([f"left out of the text: {missing}"] if missing else []))

    def read_properties(self, package: Package) -> None:
        about = package.xml("meta.xml" if "meta.xml" in package.names else "docProps/core.xml")
        self.title = about.findtext(".//{*}title") or ""
        self.author = about.findtext(".//{*}initial-creator") or about.findtext(".//{*}creator") or ""

    def count_parts(self, package: Package, patterns: dict[str, str]) -> None:
        for what, pattern in patterns.items():
            self.left_out[what] += sum(bool(re.fullmatch(pattern, part)) for part in package.names)


def spelled_out(text: str, font: str = "", script: str = "", is_struck: bool = False) -> str:
    """Text as it is drawn. `script` starts with "super" or "sub" for text that is raised or lowered."""
    text = as_drawn(text, font) if is_symbol_font(font) else text
    if not text.strip():
        return text
    start, end = script_marks(script)
    return f"{STRUCK}{start}{text}{end}{STRUCK_END}" if is_struck else f"{start}{text}{end}"


def script_marks(script: str) -> tuple[str, str]:
    return next((marks for name, marks in _SCRIPTS.items() if script.startswith(name)), ("", ""))


def script_of_shift(half_points: int, length: int) -> str:
    """Whether so many characters, moved up by so much, are raised ("super") or lowered ("sub")."""
    if abs(half_points) < _LEAST_SHIFT or length > _LONGEST_SCRIPT:
        return ""
    return "super" if half_points > 0 else "sub"
