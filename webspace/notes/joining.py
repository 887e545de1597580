"""Give each mark the addresses of its entry. A mark that gets none says why, and what to do."""

from __future__ import annotations

import re
from dataclasses import replace

from webspace.notes.model import Link, NoteBlock, unlinked
from webspace.notes.references.entries import Entry
from webspace.notes.references.index import References
from webspace.notes.references.repeats import complete_repeats, is_repeat
from webspace.notes.references.shapes import is_prose
from webspace.terminal import one_line

_EXPORT_AGAIN = "Export or copy the report again with its sources, as Word or Markdown."
_RAISED = re.compile(r"[\^⁰¹²³⁴-⁹]")
_SHOWN_CHARS = 80


def join(blocks: list[NoteBlock], references: References) -> None:
    for block in blocks:
        block.links = [_with_entry(block, link, references) for link in block.links]
    _complete_footnotes(blocks, references)
    cited = [link.entry for block in blocks if not block.is_reference for link in block.links if link.entry]
    references.used.update(cited)
    footnotes = [entry for entry in cited if entry.is_footnote]
    complete_repeats([*(entry for entry in references.entries if not entry.labels), *footnotes])
    complete_repeats([entry for entry in references.entries if entry.list_line and not entry.is_footnote])
    for block in blocks:
        block.links = [found for link in block.links for found in _with_addresses(link, references)]


def _with_entry(block: NoteBlock, link: Link, references: References) -> Link:
    written = one_line(
        unlinked(block.text[link.start : link.end]).replace("<sup>", "^").replace("</sup>", "")
    )
    if link.url or link.entry:
        return replace(link, written=written)
    is_raised = bool(_RAISED.match(written))
    entry = references.labelled(link.label, block.line, is_raised=is_raised)
    # Agents write [^3] in the text, and then number their list in the ordinary way.
    if entry is None and re.fullmatch(r"\^\d+", link.label):
        entry = references.labelled(link.label[1:], block.line)
    if link.label.isdecimal() or not written:
        written = f"[{link.label}]"
    return replace(link, entry=entry, written=written)


def _complete_footnotes(blocks: list[NoteBlock], references: References) -> None:
    """A footnote may itself cite by a mark, as in "See Marlow (2021)"."""
    for block in blocks:
        note = references.labelled(block.footnote, block.line)
        marks = [link for link in block.links if link.is_mark]
        if note is None or not marks:
            continue
        references.used.update(mark.entry for mark in marks if mark.entry)
        if not note.addresses:
            for mark in marks:
                note.addresses += [mark] if mark.url else list(mark.entry.addresses if mark.entry else ())


def _with_addresses(link: Link, references: References) -> list[Link]:
    if link.url:
        return [replace(link, problem="")]
    if link.entry and link.entry.addresses:
        return [replace(link, url=found.url, title=found.title, problem="") for found in link.entry.addresses]
    if link.entry:
        shown = one_line(link.entry.text, _SHOWN_CHARS)
        problem = f'The reference "{shown}" gives no address. Add its URL or DOI, or link to its file.'
        return [replace(link, problem=problem, is_remark=_is_a_remark(link.entry))]
    return [replace(link, problem=link.problem or _why_no_entry(link, references))]


def _is_a_remark(entry: Entry) -> bool:
    return (
        entry.is_footnote and is_prose(entry.text) and not entry.reference.year and not is_repeat(entry.text)
    )


def _why_no_entry(link: Link, references: References) -> str:
    if link.label.startswith("^"):
        return f"The footnote [{link.label}] is never defined. {_EXPORT_AGAIN}"
    if references.has_numbers:
        return f"The list of references gives no address for [{link.label}]. Add that entry to it."
    return f"The report has no list of references that gives an address for [{link.label}]. {_EXPORT_AGAIN}"
