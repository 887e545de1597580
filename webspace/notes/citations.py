"""Write a citation as ordinary Markdown, and recognise one wherever it was pasted."""

from __future__ import annotations

import re

from webspace.escaping import escape_address, escape_line
from webspace.notes.fragments import with_fragment

#: What a citation says of words that were read from an image, and so may be misread.
OCR_REMARK = "text read by OCR"

_ATTRIBUTION = re.compile(r'[ \t>]*+— \[.*?\]\(\S+ "webspace version [\w.:-]+"\)')
_EMPTY_QUOTE_LINE = re.compile(r"[ \t>]*>[ \t]*")
_CONTAINERS = re.compile(r"(?:[ \t>]|[-*+] |\d{1,9}[.)] )*")
# What `escape_line` leaves in no quote.
_MARKUP = re.compile(r"\\.|(</?[A-Za-z][^<>]*>|-->|[*`\[\]])")


def format_citation(
    quote: str,
    *,
    title: str,
    url: str,
    version: str,
    fragment: str = "",
    page: int | None = None,
    page_label: str | None = None,
    ocr: bool = False,
    provenance: str | None = None,
) -> str:
    """A block quote and its source. It gives a page's printed label, and links to its sheet in the file."""
    address = with_fragment(f"{url.partition('#')[0]}#page={page}" if page else url, fragment)
    link = f'[{escape_line(title.strip() or url)}]({escape_address(address)} "webspace version {version}")'
    place = f", p. {page_label or page}" if page else ""
    remarks = "; ".join(filter(None, (provenance, OCR_REMARK if ocr else "")))
    return f"> {escape_line(quote)}\n>\n> — {link}{place}" + (f" ({escape_line(remarks)})" if remarks else "")


def set_citations_apart(note: str) -> tuple[str, list[int]]:
    """Put blank lines around each citation, and give the number that each line had before.

    Appended to a file, a citation may start in the middle of a line or run into its neighbours.
    """
    lines = note.split("\n")
    pieces = [[line] for line in lines]
    for index in range(2, len(lines)):
        if not (_ATTRIBUTION.match(lines[index]) and _EMPTY_QUOTE_LINE.fullmatch(lines[index - 1])):
            continue
        prefix, first = lines[index - 1].rstrip(), pieces[index - 2]
        above = lines[index - 3] if index > 2 else ""
        if (start := _glued_start(first[0], prefix)) is not None:
            first[:] = [first[0][:start], "", prefix + first[0][start + 1 :]]
        elif prefix == ">" and above.strip() and not above.lstrip().startswith(">"):
            first.insert(0, "")
        if index + 1 < len(lines) and lines[index + 1].strip():
            pieces[index].append("")
    numbers = [number for number, parts in enumerate(pieces, 1) for _ in parts]
    return "\n".join(part for parts in pieces for part in parts), numbers


def _glued_start(line: str, prefix: str) -> int | None:
    """Where the citation starts, if other text comes before it on its line."""
    containers = _CONTAINERS.match(line)
    opening = containers[0].rstrip() if containers else ""
    if ">" in opening and not _ATTRIBUTION.match(line):
        # After "- ", the first line is in a list and the others are not, unless they were indented.
        is_astray = opening.endswith(">") and len(opening) > len(prefix) + 1
        return len(opening) - 1 if is_astray else None
    after_markup = max((match.end() for match in _MARKUP.finditer(line) if match[1]), default=0)
    start = re.compile(r"(?<![\s\\])> ").search(line, after_markup) or re.compile("> ").search(
        line, after_markup
    )
    return start.start() if start else None
