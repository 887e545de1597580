"""EPUB books. The chapters are joined into one page, which is converted as any page is."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace
from urllib.parse import unquote

from webspace.extract.document import Document, author_line
from webspace.extract.files.failures import broken, encrypted
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.package import open_package
from webspace.extract.files.properties import real_author, real_title
from webspace.extract.files.sample import Sample
from webspace.results import counted
from webspace.text.decoding import decode
from webspace.text.identifiers import doi_of

_BODY = re.compile(r"<body\b[^>]*>(.*)</body", re.DOTALL | re.IGNORECASE)
_NAMING = re.compile(r"""(?<=\s)(id|href)=(["'])([^"'<>:]*)\2(?=[^<>]*>)""")
_PAGE = (
    '<?xml version="1.0" encoding="utf-8"?><html xmlns="http://www.w3.org/1999/xhtml"><body>{}</body></html>'
)


def recognise(sample: Sample) -> bool:
    return sample.has(r"application/epub\+zip") or (
        sample.suffix == ".epub" and sample.has("META-INF/container.xml")
    )


def read(file: DocumentFile) -> Document:
    from webspace.extract.convert import convert

    with open_package(file.path, file.name) as package:
        index = next(
            (root.get("full-path", "") for root in package.xml("META-INF/container.xml").iter("{*}rootfile")),
            "",
        )
        book = package.xml(index)
        items = {item.get("id"): _resolved(index, item.get("href", "")) for item in book.iter("{*}item")}
        spine = list(dict.fromkeys(items.get(entry.get("idref"), "") for entry in book.iter("{*}itemref")))
        locked = {
            unquote(entry.get("URI", ""))
            for entry in package.xml("META-INF/encryption.xml").iter("{*}CipherReference")
        }
        if locked.intersection(spine):
            raise encrypted(file.name)
        numbers = {part: number for number, part in enumerate(spine)}
        chapters = [
            _chapter(decode(package.read(part)), part, numbers) for part in spine if part in package.names
        ]
    if not chapters:
        raise broken(file.name, "it has no chapters")

    def stated(name: str) -> list[str]:
        return [(entry.text or "").strip() for entry in book.iterfind("{*}metadata//{*}" + name)] or [""]

    page = convert(_PAGE.format("".join(chapters)).encode(), engine="full")
    authors = [name for name in map(real_author, stated("creator")) if name]
    date = re.match(r"[12]\d{3}(?:-\d\d){0,2}", stated("date")[0])
    missing = len(spine) - len(chapters)
    return replace(
        Document(
            page.markdown,
            real_title(stated("title")[0]) or page.title,
            author_line(authors),
            date[0] if date else None,
        ),
        authors=tuple(authors),
        language=stated("language")[0] or None,
        publisher=stated("publisher")[0] or None,
        doi=next(filter(None, (doi_of(text.removeprefix("urn:")) for text in stated("identifier"))), None),
        work_type="book",
        notes=(f"the file lacks {counted(missing, 'chapter')}",) if missing else (),
    )


def _resolved(part: str, reference: str) -> str:
    return (
        posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(reference))) if reference else part
    )


def _chapter(html: str, part: str, numbers: dict[str, int]) -> str:
    """A chapter's body, with ids that no other chapter has, so that each footnote finds its own text."""

    def renamed(found: re.Match[str]) -> str:
        if found[1] == "id":
            return f'id="{found[3]}-{numbers[part]}"'
        reference, _, fragment = found[3].partition("#")
        return f'href="#{fragment}-{numbers.get(_resolved(part, reference))}"'

    body = _BODY.search(html)
    return f"<section>{_NAMING.sub(renamed, body[1] if body else '')}</section>"
