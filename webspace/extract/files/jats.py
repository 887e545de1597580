"""Journal articles in JATS, the XML that Europe PMC serves. They are turned into a page and converted."""

from __future__ import annotations

import re
from dataclasses import replace
from html import escape
from typing import Any

from webspace.extract.document import Document, author_line
from webspace.extract.files.failures import broken
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.sample import Sample
from webspace.text import dates, identifiers

_START = re.compile(
    rb"(?:\xef\xbb\xbf|\s|<[?!][^>]*>)*<article[\s>](?:[^<]|<(?!front)[^>]*>){0,3000}?<front[\s>]"
)
_HTML_TAGS = {
    **{name: name for name in ("p", "sup", "sub", "table", "thead", "tbody", "tr", "td", "th")},
    **dict.fromkeys(("fig", "table-wrap", "caption", "table-wrap-foot", "fn", "disp-formula"), "div"),
    **dict.fromkeys(("ref", "def-item"), "p"),
    "italic": "em",
    "bold": "strong",
    "monospace": "code",
    "list": "ul",
    "list-item": "li",
    "disp-quote": "blockquote",
    "preformat": "pre",
}
_SECTIONS = {
    "abstract": "Abstract",
    "ack": "Acknowledgements",
    "ref-list": "References",
    "sec": "",
    "app": "",
}
# These carry no spaces or punctuation of their own between their parts.
_IN_PARTS = ("element-citation", "person-group", "name")
_NOT_TEXT = ("object-id", "graphic", "inline-graphic", "media", "alt-text")
_MATHML = "{http://www.w3.org/1998/Math/MathML}"


def recognise(sample: Sample) -> bool:
    return bool(_START.match(sample.head))


def read(file: DocumentFile) -> Document:
    from lxml import etree

    from webspace.extract.convert import convert

    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        article = etree.fromstring(file.path.read_bytes(), parser)
    except etree.XMLSyntaxError as error:
        raise broken(file.name, f"its XML is not well-formed ({error.msg})") from None

    def text(path: str, within: Any = article) -> str:
        found = within.find(path)
        return "" if found is None else " ".join("".join(found.itertext()).split())

    meta = "front/article-meta"
    title = text(f"{meta}/title-group/article-title")
    parts = (f"{meta}/abstract", "body", "floats-group", "back")
    body = "".join(_html(element, 1) for path in parts for element in article.iterfind(path))
    page = f"<!doctype html><html><body><h1>{escape(title)}</h1>{body}</body></html>"
    authors = tuple(
        text("collab", person)
        or ", ".join(filter(None, (text(".//surname", person), text(".//given-names", person))))
        for person in article.iterfind(f"{meta}//contrib")
        if person.get("contrib-type", "author") == "author"
    )
    return replace(
        convert(page, file.url, engine="full"),
        title=title,
        authors=tuple(filter(None, authors)),
        author=author_line([name for name in authors if name]),
        published=dates.from_parts(*(text(f"{meta}/pub-date[1]/{part}") for part in ("year", "month", "day")))
        or None,
        doi=identifiers.doi_of(text(f"{meta}/article-id[@pub-id-type='doi']")),
        journal=text("front/journal-meta//journal-title") or None,
        work_type="article-journal",
    )


def _html(element: Any, level: int) -> str:
    """`level` is that of the heading above the element."""
    from lxml import etree

    if not isinstance(element.tag, str):
        return str(element.text)  # an entity of the DTD, such as &nbsp;, which HTML knows too
    name = element.tag
    if name in _NOT_TEXT:
        return ""
    if name.startswith(_MATHML):
        markup = etree.tostring(element, encoding="unicode", with_tail=False)
        return re.sub(r"(</?)\w+:", r"\1", markup)
    if name == "alternatives":
        # The same formula or table in several forms. The TeX is a whole document, with its preamble.
        forms = (_html(child, level) for child in sorted(element, key=lambda child: child.tag == "tex-math"))
        return next(filter(None, forms), "")
    level = min(level + (name in _SECTIONS), 6)
    between = " " if name in _IN_PARTS else ""
    inner = escape(element.text or "") + between.join(
        _html(child, level) + escape(child.tail or "") for child in element
    )
    if name == "title":
        tag = f"h{level}" if element.getparent().tag in _SECTIONS else "p"
        return f"<{tag}>{inner}</{tag}>"
    if name == "label":
        return f"{inner} "
    if _SECTIONS.get(name) and element.find("title") is None:
        return f"<h{level}>{_SECTIONS[name]}</h{level}>{inner}"
    if tag := _HTML_TAGS.get(name, ""):
        spans = "".join(
            f' {key}="{escape(element.get(key))}"' for key in ("colspan", "rowspan") if element.get(key)
        )
        return f"<{tag}{spans}>{inner}</{tag}>"
    return inner
