"""Footnotes of any style become GFM's `[^1]` and `[^1]: text`."""

from __future__ import annotations

import re
from urllib.parse import unquote

from turbohtml import Document, Element

from webspace.extract.elements.links import Addresses
from webspace.extract.tree import (
    Replacements,
    Run,
    Style,
    Wrapped,
    child_elements,
    collapse_spaces,
    names_of,
    parent_elements,
    sibling_element,
)

_MARKER = re.compile(
    r"[\[(]?\s*((?:note |nb |注 ?)?\d{1,4}|[a-z]|[ivx]{1,5}|[*†‡§]{1,3}|[¹²³⁴⁵⁶⁷⁸⁹⁰]+)\s*[\])]?\.?"
)
_NOTE_NAMES = re.compile(r"foot|note|^#?_?(?:fn|ftn|edn)|[-_]fn")
_BACKLINK_NAMES = re.compile(r"backref|backlink|reversefootnote|footnote-(?:back|return)")
_BACKLINK_TEXTS = ("↩", "↑", "^", "⤴", "↵")
_NOTE_TAGS = frozenset({"li", "p", "div", "aside", "dd", "td", "section"})
_LONGEST_NOTE = 6000


def replace_footnotes(page: Document, ids: dict[str, Element], addresses: Addresses) -> Replacements:
    replacements: Replacements = {}
    labels: dict[Element, str] = {}
    taken: set[str] = set()
    markers: set[Element] = set()
    for link in page.select("a[href*='#']"):
        marker = _MARKER.fullmatch(link.text.strip())
        if marker is None or link in replacements:
            continue
        fragment = addresses.fragment(link.attr("href") or "") or ""
        target = ids.get(fragment) or ids.get(unquote(fragment))
        # A link to a marker that was already seen is the way back from a note.
        is_marker = target is not None and target not in markers and _is_reference(link, fragment)
        note = _note_around(target) if target is not None and is_marker else None
        if target is None or note is None or note in parent_elements(link, 6):
            if _follows_figure(link):
                replacements[link] = [Run(link.text, Style(("sup",)))]
            continue
        markers.update((link, *(one for one in parent_elements(link, 2) if one.tag in ("sup", "span"))))
        if note not in labels:
            label = marker[1].replace(" ", "-") if marker[1].isascii() and marker[1][0].isalnum() else "note"
            labels[note] = label if label not in taken else f"{label}-{len(labels) + 1}"
            taken.add(labels[note])
            replacements.update((part, []) for part in _labels_and_backlinks(note, target, marker[1]))
            replacements[note] = [Wrapped("footnote", [note], labels[note])]
        replacements[link] = [Run(labels[note], kind="note")]
    return replacements


def _is_reference(link: Element, fragment: str) -> bool:
    if link.attr("role") == "doc-backlink" or _BACKLINK_NAMES.search(names_of(link)):
        return False
    raised = any(one.tag == "sup" for one in (*parent_elements(link, 2), *child_elements(link)))
    names = f"{fragment.lower()} {names_of(link)} {link.attr('role')} {link.attr('rel')}"
    return (
        raised
        or _follows_figure(link)
        or link.text.lstrip().startswith("[")
        or _NOTE_NAMES.search(names) is not None
    )


def _follows_figure(link: Element) -> bool:
    """Would the link's number be read as more digits of the figure before it?"""
    before = link.previous_sibling
    return before is not None and before.text[-1:].isdecimal() and link.text.isdecimal()


def _note_around(target: Element) -> Element | None:
    """The element that holds a note's text, given the one that the marker points at."""
    note: Element | None = target
    if target.tag == "dt":
        note = sibling_element(target)
    elif target.tag not in _NOTE_TAGS and len(target.text.strip()) < 8:
        note = next((one for one in parent_elements(target, 3) if one.tag in _NOTE_TAGS), None)
        # An anchor in the middle of a paragraph is not the start of a note.
        if (
            note is None
            or len(note) > 60
            or not note.text.lstrip(" \n\t[(").startswith(target.text.strip(" [("))
        ):
            return None
        if sibling_element(target, before=True) or len(note.select("a[name], br")) > 3:
            return None
    if note is None or note.tag not in (*_NOTE_TAGS, "span", "cite") or note.select_one("h1, h2, h3, h4"):
        return None
    return note if 0 < len(note.text.strip()) < _LONGEST_NOTE else None


def _labels_and_backlinks(note: Element, target: Element, marker: str) -> list[Element]:
    parts = [target] if target.tag == "dt" else []
    opening = note.text.lstrip()
    for element in note.select("a, span, sup"):
        text = collapse_spaces(element.text)
        backlink = element.attr("role") == "doc-backlink" or _BACKLINK_NAMES.search(names_of(element))
        inward = "#" in (element.attr("href") or "")
        is_label = text.strip("[]().: ") == marker and (inward or opening.startswith(text))
        if is_label or (backlink and len(text) < 40) or (inward and text.startswith(_BACKLINK_TEXTS)):
            parts.append(element)
    return parts
