"""An entry of a list of references, and the names that it gives its work."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property

from webspace.notes.model import Link, Reference
from webspace.text import identifiers

#: A year of publication, with the letter that tells an author's works of one year apart.
YEAR = r"(?:(?<![\d/.-])(?:1[5-9]|20)\d\d[a-z]?(?![\da-zA-Z])|n\.\ ?d\.(?:-[a-z])?|in\ press|forthcoming)"
#: In place of a bracket, for a label that is raised, as that of a footnote in a PDF is.
RAISED = "^"

_YEAR = re.compile(YEAR, re.X)
_ADDRESS = re.compile(r"(?:https?://|(?i:doi|arxiv): ?|www\.)\S+")
_ACCESSED = re.compile(r"[,.;(\[]? ?\b(?:last )?(?:accessed|retrieved|viewed|available)\b.*", re.I)
# A stop ends the authors unless it follows an initial: "Holt R. Marsh notes" is told by `_VANCOUVER`.
_END_OF_AUTHORS = re.compile(
    rf"""[(（]?{YEAR} | ["“‘「《] | (?<![A-Z])(?<!\bal)(?<!\b[Ee]d)[.。](?:\ |$)""", re.X
)
_VANCOUVER = re.compile(r"(?:(?:[^\W\d_][\w'’-]+ ){1,3}[A-Z]{1,3}(?:, |(?=\.)))+(?:et al)?\.")
_BETWEEN_AUTHORS = re.compile(r"[,;&，、]| (?:and|und|y|et) (?!al\b)")
_INITIALS = re.compile(
    r"(?<![\w'’])(?:[A-ZÀ-Þ]\.-?)+|(?<=\w )[A-Z]{1,3}$|^[A-Z]$|\bet al\b\.?|\(?\b[Ee]ds?\.\)?"
)
_QUOTED_TITLE = re.compile(r"""["“「《](.{4,}?)[,.]?["”」》] | (?<=\ )[‘'](.{4,}?)[’'](?=[,.])""", re.X)
_MAX_NAME_WORDS = 8
_MINOR_WORD = re.compile(r"of|for|the|on|and|van|von|de[rnl]?|d[aiu]|l[ae]|dos|ten|ter|für")


@dataclass(eq=False)
class Entry:
    #: What marks call it: "3", "^note", "@key" or "web:1". Empty in a list that is ordered by author.
    labels: list[str]
    #: Without its label.
    text: str
    #: Only `url` and `title` of each count.
    addresses: list[Link]
    line: int = 0
    #: The line on which its list starts. None if no sentence has to cite that list, as with a .bib file.
    list_line: int | None = None
    #: How its label is written: "[", "【", `RAISED`, or "" for a bare number.
    bracket: str = ""
    #: Its names, where a file gives them field by field.
    names: Reference | None = field(default=None, repr=False)

    @property
    def is_footnote(self) -> bool:
        return self.bracket == RAISED or any(label.startswith("^") for label in self.labels)

    def has_title(self, title: str) -> bool:
        """Whether its text has a work's title, up to any subtitle."""
        words = re.findall(r"\w+", title.partition(":")[0].casefold())
        return bool(words) and set(words) <= set(re.findall(r"\w+", self.text.casefold()))

    @cached_property
    def reference(self) -> Reference:
        return self.names or _read_names(self.text, self.addresses)


def _read_names(text: str, addresses: list[Link]) -> Reference:
    words = _ACCESSED.sub("", _ADDRESS.sub("", text)).strip(" ,.-–")
    year = _YEAR.search(words)
    authors, rest = _split_at_authors(words)
    dois = (identifiers.doi_of(link.url) for link in addresses)
    if quoted := _QUOTED_TITLE.search(words):
        title = quoted[1] or quoted[2]
    else:
        rest = re.sub(rf"^[\W_]*{YEAR}[^()]{{0,20}}?[).,:）]", "", rest, flags=re.X).lstrip(" .,:;)")
        title = re.split(r"(?<=\w\w)[.?!] |。", rest, maxsplit=1)[0]
    return Reference(
        text, title.strip(" ,.-–"), authors, year[0] if year else "", next(filter(None, dois), "")
    )


def _split_at_authors(words: str) -> tuple[tuple[str, ...], str]:
    """The family names that an entry starts with, and what follows them."""
    if vancouver := _VANCOUVER.match(words):
        end = vancouver.end()
    elif stop := _END_OF_AUTHORS.search(words):
        end = stop.start()
    else:
        return (), words
    parts = [part.strip() for part in _BETWEEN_AUTHORS.split(words[:end])]
    names = [
        name
        for part in parts
        if (name := _INITIALS.sub("", part.rstrip(".") if vancouver else part).strip(" .("))
    ]
    if names and all(map(_is_a_name, names)):
        return tuple(names), words[end:]
    return (), words


def _is_a_name(text: str) -> bool:
    words = text.split()
    return len(words) <= _MAX_NAME_WORDS and all(
        not word.islower() or _MINOR_WORD.fullmatch(word) for word in words
    )
