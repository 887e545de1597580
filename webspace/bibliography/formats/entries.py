"""What the format modules read and write."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from turbohtml import parse_fragment

from webspace import urls
from webspace.context.works import keys
from webspace.context.works.fields import DATES, Fields, clean
from webspace.errors import WebspaceError
from webspace.terminal import one_line, printable
from webspace.text import dates, identifiers
from webspace.text.markup import plain_text
from webspace.text.tex import without_formulas

_HTML = re.compile(r"</(?:p|div|h\d|span|b|i|em|strong|a)>|<br ?/?>", re.IGNORECASE)
_WITH_MARKUP = ("title", "title-short", "container-title", "collection-title", "publisher", "abstract")
# Zotero keeps what it has no field for as lines of "Extra", and exports them as the note.
_EXTRA = re.compile(r"(?<!\S)(Citation Key|DOI|arXiv|PMID|PMCID): ?(\S+)(?: \[[\w.-]+\])?")


@dataclass(frozen=True)
class Reference:
    """One entry of a bibliography that is being written."""

    key: str
    fields: Fields
    #: Earlier keys of the same work.
    other_keys: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    #: The user's note. `fields["note"]` is a remark that styles print, such as "In press".
    note: str = ""
    #: Our own part of `fields["note"]`, such as "Retracted", for the formats that do not write that field.
    remark: str = ""
    id: str = ""
    file: str = ""
    #: The `file:` address of one of the user's own files.
    local_address: str = ""


@dataclass(frozen=True)
class Entry:
    """One entry of a file that is being read."""

    #: Where it starts, from 1. None if the format's library does not say.
    line: int | None
    fields: Fields
    key: str = ""
    other_keys: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    note: str = ""
    #: Paths of attached files, as written.
    files: tuple[str, ...] = ()
    #: Values that could not be kept as they were.
    warnings: tuple[str, ...] = ()
    #: Its URL as written, if that has a credential. It is for the request alone, and is never stored.
    address: str = field(default="", repr=False)

    @property
    def is_reference(self) -> bool:
        """Whether it was written to be cited. A bookmark or a feed's item is only a link."""
        return "type" in self.fields


@dataclass(frozen=True)
class Unreadable:
    """An entry that is malformed, or that holds nothing to import."""

    line: int | None
    reason: str
    #: False for what is rightly in the file but is no source, such as a bookmarklet.
    is_fault: bool = True


@dataclass
class Draft:
    """An entry as a format's reader finds it. `finish` checks and tidies it in the same way for all."""

    line: int | None
    fields: dict[str, Any] = field(default_factory=dict)
    key: str = ""
    other_keys: Iterable[str] = ()
    tags: Iterable[str] = ()
    notes: Iterable[str] = ()
    files: Iterable[str] = ()
    warnings: list[str] = field(default_factory=list)
    #: Whether its TeX has been read already, so that any dollar which is left is a dollar.
    is_from_tex: bool = False

    def finish(self) -> Entry | Unreadable:
        given = {name: value for name, value in self.fields.items() if value}
        address = str(given.pop("URL", "")).strip()
        self._take_extra(given)
        from_address = _address_fields(address, given)
        if str(given.get("title")).strip() in (address, from_address.get("URL")):
            del given["title"]
        self._read_markup(given)
        fields = clean(given | from_address)
        files = tuple(filter(None, map(str.strip, self.files)))
        if not ({"URL", "DOI", "arxiv"} & set(fields) or files):
            if "type" not in fields:
                return _without_address(self.line, address)
            if not {"title", "author", "editor"} & set(fields):
                return Unreadable(self.line, "The entry has no title, author or address.")
        if address and not from_address:
            self.warnings.append(f"{urls.redact(address)!r} is not a web address, and was left out.")
        self._warn_of_losses(given, fields)
        notes = dict.fromkeys(filter(None, map(_plain, self.notes)))
        other_keys = tuple(filter(keys.is_key, self.other_keys))
        note, tags = "\n\n".join(notes), tuple(filter(None, map(_plain, self.tags)))
        written = urls.parse(address) if "URL" in fields and urls.has_credential(address) else ""
        return Entry(
            self.line, fields, self.key, other_keys, tags, note, files, tuple(self.warnings), written
        )

    def _read_markup(self, given: dict[str, Any]) -> None:
        for name in _WITH_MARKUP:
            if isinstance(text := given.get(name), str):
                text = plain_text(text if self.is_from_tex else without_formulas(text))
                given[name] = urls.without_credentials(text)

    def _take_extra(self, given: dict[str, Any]) -> None:
        for label, value in _EXTRA.findall(str(given.get("note", ""))):
            if label == "Citation Key":
                self.key = self.key or value
            else:
                given.setdefault("arxiv" if label == "arXiv" else label, value)
        given["note"] = urls.without_credentials(without_extra(str(given.get("note", ""))))

    def _warn_of_losses(self, given: Mapping[str, Any], fields: Fields) -> None:
        if self.key and not keys.is_key(self.key):
            self.warnings.append(f"{one_line(self.key, 60)!r} cannot be a citation key, so it gets another.")
            self.key = ""
        if "DOI" in given and "DOI" not in fields:
            self.warnings.append(f"{one_line(str(given['DOI']), 60)!r} is not a DOI, and was left out.")
        for name in DATES:
            written = one_line(str(given.get(name, "")), 60)
            if dates.is_ambiguous(written):
                self.warnings.append(
                    f"{written!r} may have the day or the month first, so only its year was kept. "
                    "Write dates as 2024-02-01."
                )
            elif written and name not in fields:
                self.warnings.append(
                    f"{written!r} is not a date, and was left out. Write dates as 2024-02-01."
                )


def without_extra(note: str) -> str:
    """A note without the lines that are really fields."""
    return _EXTRA.sub("", note).strip()


def split_list(text: str) -> list[str]:
    """Tags or keywords, whichever separator was used."""
    return [item.strip() for item in re.split(r"[,;|，；\n]", text) if item.strip()]


def standard_number(text: str) -> dict[str, str]:
    """The tagged formats have one field for an ISSN and an ISBN."""
    is_issn = re.match(r"\d{4}-?\d{3}[\dX](?![\d-])", text)
    return {"ISSN" if is_issn else "ISBN": re.sub(r"\s*\(IS[SB]N\)", "", text)}


def whole_pages(pages: str) -> str:
    """PubMed writes 101-109 as 101-9."""
    match = re.fullmatch(r"([A-Za-z]*)(\d+)-(\d+)", pages)
    if not match or len(match[3]) >= len(match[2]):
        return pages
    return f"{match[1]}{match[2]}-{match[1]}{match[2][: -len(match[3])]}{match[3]}"


def _address_fields(address: str, given: Mapping[str, Any]) -> Fields:
    """People put a DOI or an arXiv id where the URL belongs."""
    if identifier := identifiers.parse(address):
        name = "DOI" if identifier.scheme == "doi" else "arxiv"
        return {name: given.get(name) or identifier.value}
    try:
        return {"URL": urls.normalise(address)} if address else {}
    except WebspaceError:
        return {}


def _without_address(line: int | None, address: str) -> Unreadable:
    if not address:
        return Unreadable(line, "The entry has no address.")
    is_other_scheme = re.match(r"(?!https?:)[a-z][a-z0-9+.-]+:", address, re.IGNORECASE)
    reason = f"{one_line(urls.redact(address), 80)!r} is not a web address."
    return Unreadable(line, reason, is_fault=not is_other_scheme)


def _plain(note: str) -> str:
    """Zotero writes its notes as HTML."""
    text = parse_fragment(note).to_text() if _HTML.search(note) else note
    return unicodedata.normalize("NFC", urls.without_credentials(printable(text))).strip()
