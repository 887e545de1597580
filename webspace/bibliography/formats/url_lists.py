"""Read the addresses, DOIs and arXiv ids from a plain list, a Markdown list or a CSV file."""

from __future__ import annotations

import re
from collections.abc import Iterator

from webspace.text import identifiers

_BULLET = re.compile(r"(?:(?:[-*+•>]|\d+[.)]|\[[ xX]\])\s+)+")
_ADDRESS = re.compile(
    r"\]\(\s*<(?P<bracketed>[^<>]+)>"
    r"|\[https?://[^\]\s]*\](?=\()"  # a link's label, not its target
    r"|\]\(\s*(?P<linked>(?:[^()\s]|\([^()\s]*\))++)"
    r"|(?P<bare>\b[a-z][a-z0-9+.-]{0,20}://(?:(?![,;|]\s*https?://)[^\s<>\"“”`，。、）」])+)",
    re.IGNORECASE,
)
_SCHEMELESS = re.compile(
    r"(?:(?:[\w-]+\.)+(?:[^\W\d]{2,}|\d+)|localhost|\[[0-9a-f:]+\])(?::\d+)?(?:[/?#]\S*)?", re.I
)
# As a reference ends: "Ward Stud. 2021;13:1-9. doi: 10.5555/b."
_LABELLED_DOI = re.compile(rf"\bdoi:? ?({identifiers.DOI_START}\S+)", re.IGNORECASE)
_SEPARATORS = ",;\t"


def read_urls(text: str) -> tuple[list[str], list[int]]:
    """The addresses in order, and the numbers of the lines that are neither an address nor a comment."""
    lines = list(urls_by_line(text))
    return [url for _, found in lines for url in found], [number for number, found in lines if not found]


def urls_by_line(text: str) -> Iterator[tuple[int, list[str]]]:
    """The number and the addresses of each line that is not blank or a comment."""
    lines = [_BULLET.sub("", line.strip(" \t\xa0\u200b\ufeff\u3000"), count=1) for line in text.splitlines()]
    separator = _column_separator(lines)
    for number, line in enumerate(lines, 1):
        if not line.strip(_SEPARATORS + ' "-=') or line.startswith(("#", "<!--", "// ")):
            continue
        uncommented = re.split(r"\s#", line, maxsplit=1)[0].strip()
        if not separator and identifiers.parse(uncommented):
            yield number, [uncommented]
            continue
        line = uncommented if line.lower().startswith("http") else line
        cells = _cells(line, separator) if separator else [line]
        addresses = [address for cell in cells for address in _addresses(cell)]
        addresses = addresses or [word for cell in cells for word in _schemeless(cell)][:1]
        yield number, addresses or [_unwrapped(doi) for doi in _LABELLED_DOI.findall(line)]


def _column_separator(lines: list[str]) -> str | None:
    """A comma may be part of an address, so it separates columns only under a header that names them."""
    for line in lines[:5]:
        for separator in _SEPARATORS:
            names = [cell.strip().lower() for cell in _cells(line[:1000], separator)]
            if len(names) > 1 and {"url", "urls", "link", "links", "address"} & set(names):
                return separator
    return None


def _cells(line: str, separator: str) -> list[str]:
    import csv

    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])


def _addresses(text: str) -> list[str]:
    found = (
        m["bracketed"] or m["linked"] or (m["bare"] and _unwrapped(m["bare"]))
        for m in _ADDRESS.finditer(text)
    )
    return [address for address in found if address]


def _schemeless(text: str) -> list[str]:
    words = [_unwrapped(word.lstrip("<\"'`(")) for word in text.split()[:1]]
    return [word for word in words if _SCHEMELESS.fullmatch(word) or identifiers.parse(word)]


def _unwrapped(address: str) -> str:
    """The address without the punctuation that follows it in a sentence or list."""
    address = address.rstrip(".,;:!'\"`>*|")
    for opening, closing in ("()", "[]"):
        surplus = address.count(closing) - address.count(opening)
        while surplus > 0 and address.endswith(closing):
            address, surplus = address[:-1], surplus - 1
    return address
