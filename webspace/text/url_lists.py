"""Read the addresses from a plain list, a Markdown list or a CSV file."""

from __future__ import annotations

import re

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
_SEPARATORS = ",;\t"


def read_urls(text: str) -> tuple[list[str], list[int]]:
    """The addresses in order, and the numbers of the lines that are neither an address nor a comment."""
    lines = [_BULLET.sub("", line.strip(" \t\xa0\u200b\ufeff\u3000"), count=1) for line in text.splitlines()]
    found: list[str] = []
    skipped: list[int] = []
    separator = _column_separator(lines)
    for number, line in enumerate(lines, 1):
        if not line.strip(_SEPARATORS + ' "-=') or line.startswith(("#", "<!--", "// ")):
            continue
        line = re.split(r"\s#", line, maxsplit=1)[0] if line.lower().startswith("http") else line
        cells = _cells(line, separator) if separator else [line]
        addresses = [address for cell in cells for address in _addresses(cell)]
        if addresses := addresses or [word for cell in cells for word in _schemeless(cell)][:1]:
            found += addresses
        else:
            skipped.append(number)
    return found, skipped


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
    return [word for word in words if _SCHEMELESS.fullmatch(word)]


def _unwrapped(address: str) -> str:
    """The address without the punctuation that follows it in a sentence or list."""
    address = address.rstrip(".,;:!'\"`>*|")
    for opening, closing in ("()", "[]"):
        surplus = address.count(closing) - address.count(opening)
        while surplus > 0 and address.endswith(closing):
            address, surplus = address[:-1], surplus - 1
    return address
