"""Prepare a pptx file. Each slide is a page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from webspace.extract.files.model import DocumentFile
from webspace.extract.files.office.prepared import END, SLIDE, Prepared, spelled_out
from webspace.extract.files.package import Package, attribute, open_package, text_of

if TYPE_CHECKING:
    from lxml.etree import _Element

# A title, since anydoc writes a slide's titles before its other shapes.
_MARKER_SHAPE = """<p:sp xmlns:p="{slides}" xmlns:a="{drawing}">
<p:nvSpPr><p:cNvPr id="0" name=""/><p:cNvSpPr/><p:nvPr><p:ph type="title"/></p:nvPr></p:nvSpPr>
<p:txBody><a:p><a:r><a:t>{mark}</a:t></a:r></a:p></p:txBody></p:sp>"""
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"


def prepare(file: DocumentFile) -> Prepared:
    prepared = Prepared()
    roots: dict[str, _Element] = {}
    with open_package(file.path, file.name) as package:
        parts = package.related("ppt/presentation.xml")
        authors = {
            author.get("id", ""): author.get("name", "")
            for part in ("ppt/commentAuthors.xml", "ppt/authors.xml")
            for author in package.xml(part)
        }
        for number, entry in enumerate(
            package.xml("ppt/presentation.xml").iterfind("{*}sldIdLst/{*}sldId"), 1
        ):
            part = parts.get(attribute(entry, "id"), "")
            slide = roots[part] = package.xml(part)
            _add_marker(slide, number)
            if slide.get("show") in ("0", "false"):
                prepared.notes.append(f"slide {number} is hidden in the presentation")
            prepared.left_out["embedded object"] += len(slide.findall(".//{*}graphicData[{*}oleObj]"))
            for related in package.related(part).values():
                if "/notesSlides/" in related:
                    roots[related] = package.xml(related)
                elif "/comments/" in related:
                    _keep_comments(package, related, authors, f"slide {number}", prepared)
        for root in roots.values():
            _spell_out(root)
        prepared.read_properties(package)
        prepared.count_parts(
            package,
            {
                "chart drawing": r"ppt/charts/chart(Ex)?\d*\.xml",
                "SmartArt drawing": r"ppt/diagrams/data\d*\.xml",
            },
        )
        prepared.data = package.copy_with(roots)
    return prepared


def _add_marker(slide: _Element, number: int) -> None:
    from lxml import etree

    if (shapes := slide.find("{*}cSld/{*}spTree")) is not None:
        namespaces = {"slides": etree.QName(slide).namespace, "drawing": slide.nsmap.get("a", _DRAWING)}
        shapes.insert(0, etree.fromstring(_MARKER_SHAPE.format(mark=f"{SLIDE}{number}{END}", **namespaces)))


def _keep_comments(
    package: Package, part: str, authors: dict[str, str], place: str, prepared: Prepared
) -> None:
    for comment in package.xml(part).iter("{*}cm", "{*}reply"):
        body = comment.find("{*}txBody")
        text = comment.findtext("{*}text") or ("" if body is None else text_of(body))
        prepared.comment(authors.get(comment.get("authorId", ""), ""), text, place)


def _spell_out(root: _Element) -> None:
    for run in root.iter("{*}r"):
        properties, text = run.find("{*}rPr"), run.find("{*}t")
        if properties is not None and text is not None:
            rise = properties.get("baseline", "0").lstrip("0%")
            script = "sub" if rise.startswith("-") else "super" if rise else ""
            font = properties.find("{*}latin")
            text.text = spelled_out(text.text or "", "" if font is None else font.get("typeface", ""), script)
