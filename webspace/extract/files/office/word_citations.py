"""The citation fields that Zotero and Mendeley put in a Word file. Each holds its works, as CSL JSON."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from webspace.escaping import escape_address, escape_line
from webspace.extract.files.office.prepared import END, Prepared
from webspace.extract.files.package import attribute

if TYPE_CHECKING:
    from lxml.etree import _Element

# Like the marks in `prepared.py`, it passes through anydoc as text, and encloses a number with END.
_WORK = "\ufdda"
_MENDELEY_CITE = "MENDELEY_CITATION_v3_"
_LIST_OF_WORKS = re.compile(r"ZOTERO_BIBL|CSL_BIBLIOGRAPHY|MENDELEY_BIBLIOGRAPHY")
# "(Harker, 2019)", "[1], [2]" or a raised "1,2". Other text is part of a sentence or of a footnote.
_ONLY_CITES = re.compile(r"\s*(?:[(\[].*[)\]]|[\d\s,;–-]+)\s*", re.DOTALL)
_LAST_PARENTHESES = re.compile(r" ?\([^()]*\)$")


@dataclass
class _Field:
    instruction: str = ""
    #: The `w:t` elements of what it shows.
    texts: list[_Element] = field(default_factory=list)


def citations_as_footnotes(roots: Iterable[_Element], prepared: Prepared) -> None:
    """Put a footnote for each cited work in the place of its field."""
    fields = [found for root in roots for found in _fields(root) if found.texts]
    numbers: dict[str, int] = {}
    for each in fields:
        if works := _works(each.instruction):
            marks = [f"{_WORK}{numbers.setdefault(work, len(numbers) + 1)}{END}" for work in works]
            _show(each, _own_words("".join(text.text or "" for text in each.texts)) + "".join(marks))
    if not numbers:
        return
    # The footnotes take the place of the list that was made from the same fields.
    for each in fields:
        if _LIST_OF_WORKS.search(each.instruction):
            _show(each, "")
    prepared.extras += [f"[^work-{number}]: {work}" for work, number in numbers.items()]
    prepared.restore = lambda text: re.sub(rf"{_WORK}(\d+){END}", r"[^work-\1]", text)


def _own_words(shown: str) -> str:
    return "" if _ONLY_CITES.fullmatch(shown) else _LAST_PARENTHESES.sub("", shown)


def _show(found: _Field, words: str) -> None:
    for text in found.texts:
        text.text = ""
    first = found.texts[0]
    first.text = words
    # A raised footnote would be wrapped in tags.
    for run in first.iterancestors("{*}r"):
        for properties in run.findall("{*}rPr"):
            run.remove(properties)


def _fields(root: _Element) -> Iterator[_Field]:
    """Word has three kinds: between two `fldChar`s, a `fldSimple`, and a content control."""
    opened: list[_Field] = []
    for element in root.iter("{*}fldChar", "{*}instrText", "{*}t", "{*}fldSimple", "{*}sdt"):
        name, edge = str(element.tag).rpartition("}")[2], attribute(element, "fldCharType")
        if name == "fldSimple":
            yield _Field(attribute(element, "instr"), list(element.iter("{*}t")))
        elif name == "sdt":
            yield _Field(attribute(element.find("{*}sdtPr/{*}tag"), "val"), list(element.iter("{*}t")))
        elif edge == "begin":
            opened.append(_Field())
        elif opened and edge == "end":
            yield opened.pop()
        elif opened and name == "instrText":
            opened[-1].instruction += element.text or ""
        elif opened and name == "t":
            opened[0].texts.append(element)


def _works(instruction: str) -> list[str]:
    """Each work as a line of Markdown. Empty for any other field, whose text then stays as it is shown."""
    try:
        if instruction.startswith(_MENDELEY_CITE):
            instruction = base64.b64decode(instruction.removeprefix(_MENDELEY_CITE) + "==").decode()
        elif "CSL_CITATION" not in instruction:
            return []
        citation, _ = json.JSONDecoder(strict=False).raw_decode(instruction, instruction.index("{"))
        return [_described(item["itemData"]) for item in citation["citationItems"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def _described(work: dict[str, Any]) -> str:
    authors = ", ".join(name.get("family") or name.get("literal", "") for name in work.get("author", ()))
    dates = work.get("issued", {}).get("date-parts") or [[]]
    year = f"({dates[0][0]})" if dates[0] else ""
    words = escape_line(". ".join(filter(None, (f"{authors} {year}".strip(), work.get("title", "")))))
    if re.match(r"https?://", work.get("URL", "")):
        return f"{words}. <{escape_address(work['URL'])}>"
    if doi := work.get("DOI"):
        return f"{words}. {escape_line(doi if doi.startswith('http') else f'doi:{doi}')}"
    return words
