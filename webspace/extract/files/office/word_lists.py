"""Count a docx file's list items as Word does.

Lists that share a definition share a counter. A restart is a new list that only its first item may name,
and anydoc, which counts each list apart, would number the items after it from where the old list stopped.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from webspace.extract.files.package import attribute

if TYPE_CHECKING:
    from lxml.etree import _Element


def continue_restarted_lists(document: _Element, numbering: _Element, styles: _Element) -> None:
    """Move the items that follow a restart into the list that it began."""
    lists = {attribute(own, "numId"): own for own in numbering.iterfind("{*}num")}
    of_style = {attribute(style, "styleId"): style.find("{*}pPr/{*}numPr") for style in styles}
    running: dict[str, str] = {}
    for properties in document.iterfind(".//{*}p/{*}pPr"):
        inherited = of_style.get(attribute(properties.find("{*}pStyle"), "val"))
        list_id = _value(properties.find("{*}numPr"), "numId") or _value(inherited, "numId")
        if list_id not in lists:
            continue
        definition = _value(lists[list_id], "abstractNumId")
        if lists[list_id].find("{*}lvlOverride") is not None:
            running[definition] = list_id
        elif definition in running:
            level = _value(properties.find("{*}numPr"), "ilvl") or _value(inherited, "ilvl") or "0"
            _put_in_list(properties, running[definition], level)


def _value(parent: _Element | None, name: str) -> str:
    return "" if parent is None else attribute(parent.find("{*}" + name), "val")


def _put_in_list(properties: _Element, list_id: str, level: str) -> None:
    from lxml import etree

    word = str(properties.tag).removesuffix("pPr")
    for old in properties.findall("{*}numPr"):
        properties.remove(old)
    place = etree.SubElement(properties, f"{word}numPr")
    etree.SubElement(place, f"{word}ilvl", {f"{word}val": level})
    etree.SubElement(place, f"{word}numId", {f"{word}val": list_id})
