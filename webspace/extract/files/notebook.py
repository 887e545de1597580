"""Jupyter notebooks: the text of their cells, their code, and what the code printed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from webspace.extract.document import Document, author_line
from webspace.extract.files.failures import broken
from webspace.extract.files.markup import join_blocks
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.sample import Sample
from webspace.results import counted
from webspace.terminal import one_line, printable

_START = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells"\s*:\s*\[\s*\{\s*"(?:cell_type|attachments)"|nbformat"\s*:\s*4)'
)
_INLINE_PICTURE = re.compile(r"!\[([^\]\n]*)\]\((?:data|attachment):[^)]*\)")


def recognise(sample: Sample) -> bool:
    return bool(_START.match(sample.head))


def read(file: DocumentFile) -> Document:
    return from_bytes(file.path.read_bytes(), file.name)


def from_bytes(data: bytes, name: str) -> Document:
    pictures: list[object] = []
    try:
        notebook = json.loads(data)
        about = notebook.get("metadata", {})
        language = (
            about.get("language_info", {}).get("name") or about.get("kernelspec", {}).get("language") or ""
        )
        blocks = [
            block
            for cell in notebook["cells"]
            for block in _cell(cell, re.sub(r"[^\w+#-]", "", language), pictures)
        ]
        authors = [
            one_line(author["name"] if isinstance(author, dict) else author)
            for author in about.get("authors", [])
        ]
        first = next(
            (_text(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "markdown"), ""
        )
        heading = re.search(r"^# +(.+)", first, re.MULTILINE)
        title = one_line(about.get("title") or (heading[1] if heading else ""))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise broken(name, f"it is not a notebook of version 4 ({type(error).__name__}: {error})") from error
    notes = (f"left out of the text: {counted(len(pictures), 'picture')}",) if pictures else ()
    return Document(join_blocks(blocks), title, author_line(authors), authors=tuple(authors), notes=notes)


def _text(lines: str | list[str]) -> str:
    return printable("".join(lines)).strip("\n")


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}" if text.strip() else ""


def _cell(cell: dict[str, Any], language: str, pictures: list[object]) -> Iterator[str]:
    source = _text(cell["source"])
    if cell["cell_type"] == "markdown":
        pictures += _INLINE_PICTURE.findall(source)
        yield _INLINE_PICTURE.sub(r"\1", source)
        return
    yield _fenced(source, language if cell["cell_type"] == "code" else "")
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if any(kind.startswith("image/") for kind in data):
            pictures.append(output)
        elif rich := data.get("text/markdown") or data.get("text/latex"):
            yield _text(rich)
        elif "<table" in (html := _text(data.get("text/html", ""))):
            from webspace.extract.convert import convert

            yield convert(html, engine="full").markdown.strip()
        elif "ename" in output:
            yield _fenced(_text(f"{output['ename']}: {output.get('evalue', '')}"), "output")
        else:
            yield _fenced(_text(output.get("text") or data.get("text/plain", "")), "output")
