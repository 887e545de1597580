"""Notes that are stored inside the sentence they annotate are set apart from it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from turbohtml import Element, Text

from webspace.extract.classes import Classes
from webspace.extract.tree import Replacements, Run, Style, Wrapped, parent_elements

_CANDIDATES = "span[class*=note i], small[class*=note], span[role=doc-footnote], span[role=note], d-footnote"
_NOTE_NAMES = re.compile(r"(?:foot|side|margin|end|inline)[-_]?note|ltx_note(?:\s|$)", re.I)
_MARKER = re.compile(r"[\[(]?(\d{1,3}|[*†‡§]{1,3})[\])]?[.:]?")
_SHORTEST_NOTE = 9


@dataclass
class InlineNotes:
    replacements: Replacements = field(default_factory=dict)
    #: Each note that was taken out of its sentence, as a footnote for the end of the page.
    moved: dict[Element, Wrapped] = field(default_factory=dict)
    #: Parts of notes, which pages hide until the reader points at the marker.
    shown: set[Element] = field(default_factory=set)


def find_inline_notes(classes: Classes, linked: Replacements) -> InlineNotes:
    """`linked` has the footnotes that a link points to, which are handled already."""
    notes = InlineNotes({toggle: [] for toggle in classes.select("label.margin-toggle")})
    pieces = (piece for pieces in linked.values() for piece in pieces)
    labels = {piece.label for piece in pieces if isinstance(piece, Wrapped)}
    for note in classes.select(_CANDIDATES):
        if note in notes.shown or note in linked or not _is_note(note) or not _follows_text(note):
            continue
        parts = note.select("*")
        if any(part in linked for part in parts):
            continue
        notes.shown.update(parts)
        text = note.text.strip()
        if _MARKER.fullmatch(text):
            if not note.select_one("a, sup"):
                notes.replacements[note] = [Run(text, Style(("sup",)))]
            continue
        if not _has_own_text(note, text):
            continue
        notes.shown.add(note)
        markers = _opening_markers(note)
        if not markers:
            notes.replacements[note] = [Run(" ("), note, Run(")")]
            continue
        number = markers[0].text.strip("[]().: \n")
        label = number if number.isdecimal() and number not in labels else f"note-{len(labels) + 1}"
        labels.add(label)
        notes.replacements.update((marker, []) for marker in markers)
        notes.replacements[note] = [Run(label, kind="note")]
        notes.moved[note] = Wrapped("footnote", list(note), label)
    return notes


def _is_note(element: Element) -> bool:
    return (
        element.tag == "d-footnote"
        or element.attr("role") in ("doc-footnote", "note")
        or _NOTE_NAMES.search(element.attr("class") or "") is not None
    )


def _has_own_text(note: Element, text: str) -> bool:
    """A class may as well mark a short label, such as "[a]", that stands for a note elsewhere."""
    if note.tag == "d-footnote" or note.attr("role") == "doc-footnote":
        return bool(text)
    return len(text) >= _SHORTEST_NOTE


def _follows_text(note: Element) -> bool:
    """A note that opens its paragraph is in a list of notes, not in a sentence."""
    wrappers = (one for one in parent_elements(note, 1) if one.tag in ("span", "sup", "em", "a"))
    return any(node.text.strip() for one in (note, *wrappers) for node in one.previous_siblings)


def _opening_markers(note: Element) -> list[Element]:
    """The elements before the note's text that hold only its number, which is often there several times."""
    markers: list[Element] = []
    for node in note.descendants:
        if isinstance(node, Text) and node.data.strip():
            holder = node.parent
            if not isinstance(holder, Element) or not _MARKER.fullmatch(holder.text.strip()):
                break
            markers.append(holder)
    return markers
