"""What is known of a paper beyond its text: notices against it, a faulty DOI, and which copy we hold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from webspace.terminal import one_line

#: Fields of a `described` row by "registry" that are not printed. docs/format.md explains them.
ASKED, NOTICES, UNREGISTERED = "asked-doi", "notices", "unregistered"
COPY_VERSION, COPY_FROM, FULL_TEXT = "copy-version", "copy-from", "full-text-in"

NoticeKind = Literal["retraction", "concern", "correction"]

_MARKS = {"retraction": "retracted", "concern": "expression of concern", "correction": "corrected"}
_OPENINGS = {
    "retraction": "The paper was retracted",
    "concern": "The paper has an expression of concern",
    "correction": "The paper has a correction",
}
_VERSIONS = {
    "submitted": "a preprint, which may differ from the published paper",
    "accepted": "the accepted manuscript",
    "published": "the published version",
}
_MAX_NOTICES = 20


@dataclass(frozen=True)
class Notice:
    kind: NoticeKind
    #: As the registry has it, such as "Retraction", "Withdrawal" or "Erratum".
    label: str
    #: The notice's own DOI and date. Either may be "".
    doi: str
    date: str

    def __str__(self) -> str:
        details = [self.label or "Notice"]
        if self.doi:
            details.append(f"doi:{self.doi}")
        if self.date:
            details.append(f"of {self.date}")
        return f"{_OPENINGS[self.kind]} ({' '.join(details)})."


@dataclass(frozen=True)
class Standing:
    """All empty for an ordinary page, and for a paper with nothing against it."""

    notices: tuple[Notice, ...] = ()
    #: Its DOI, if no agency has registered that.
    unregistered_doi: str = ""
    #: For an open copy: who held it, such as "arXiv", and `submitted`, `accepted`, `published` or "".
    copy_from: str = ""
    copy_version: str = ""

    @property
    def is_retracted(self) -> bool:
        return any(notice.kind == "retraction" for notice in self.notices)

    @property
    def marks(self) -> list[str]:
        """A word or two for each thing to know, for a list or a badge."""
        kinds = {notice.kind for notice in self.notices}
        marks = [mark for kind, mark in _MARKS.items() if kind in kinds]
        if self.unregistered_doi:
            marks.append("DOI does not exist")
        if self.copy_from:
            marks.append(f"open copy, {self.copy_version or 'unknown'} version")
        return marks

    @property
    def doubts(self) -> list[str]:
        """Sentences that make a claim on this paper doubtful."""
        doubts = [str(notice) for notice in self.notices if notice.kind == "retraction"]
        if self.unregistered_doi:
            doubts.append(f"The DOI {self.unregistered_doi} does not exist: it is mistyped, or invented.")
        return doubts

    @property
    def remarks(self) -> list[str]:
        """Sentences that a reader should see, and that change no status."""
        remarks = [str(notice) for notice in self.notices if notice.kind != "retraction"]
        if self.copy_from:
            version = _VERSIONS.get(self.copy_version, "its version is not stated")
            remarks.append(f"The text is an open copy from {self.copy_from}: {version}.")
        return remarks

    @property
    def sentences(self) -> list[str]:
        return [*self.doubts, *self.remarks]


def standing_of(described: Mapping[str, Any]) -> Standing:
    """Takes `Source.described` or `Work.described`, which may come from a stranger's ledger."""
    asked = _text(described, ASKED)
    # The user has since corrected or cleared the DOI, so the answer was about another paper.
    if _text(described, "DOI").lower() != asked.lower() and "DOI" in described:
        return Standing()
    listed = described.get(NOTICES)
    if not isinstance(listed, list):
        listed = []
    notices = tuple(
        Notice(item["kind"], _text(item, "label"), _text(item, "doi"), _text(item, "date"))
        for item in listed[:_MAX_NOTICES]
        if isinstance(item, dict) and item.get("kind") in get_args(NoticeKind)
    )
    return Standing(
        notices,
        unregistered_doi=asked if described.get(UNREGISTERED) else "",
        copy_from=_text(described, COPY_FROM),
        copy_version=_text(described, COPY_VERSION),
    )


def _text(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name)
    return one_line(value, 320) if isinstance(value, str) else ""
