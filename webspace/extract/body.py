"""A response body to a Document: HTML is converted, other text passes through, the rest is refused."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from webspace.errors import WebspaceError
from webspace.extract.document import Document, Engine
from webspace.extract.sniff import Kind
from webspace.hints import Command, Hint, Option
from webspace.text.decoding import decode, known_charset


def refuse_binary(kind: Kind, url: str) -> None:
    if kind in ("pdf", "binary"):
        raise WebspaceError(
            f"{kind}_blocked",
            f"This is a {'PDF' if kind == 'pdf' else 'binary file'}, not a page.",
            Hint(
                "Add ",
                Option("documents", True),
                " to store it as a source, or use ",
                Command("download", url, section="source"),
                ".",
            ),
        )


def extract(
    body: bytes, kind: Kind, url: str, charset: str | None, selector: str | None, engine: Engine
) -> Document:
    if kind == "html":
        from webspace.extract.convert import convert

        return convert(body, url, selector=selector, engine=engine, encoding=known_charset(charset))
    if b'"cell_type"' in body[:200]:
        from webspace.extract.files import notebook

        with suppress(WebspaceError):  # a notebook that was cut short is still text
            return replace(notebook.from_bytes(body, url), selector_matched=False if selector else None)
    text = decode(body, charset or ("utf-8" if kind == "json" else None))
    is_markdown = kind == "markdown" or (kind == "text" and url.partition("?")[0].endswith(".md"))
    heading = re.search(r"^# +(\S.*)", text[:4000], re.MULTILINE) if is_markdown else None
    return Document(
        markdown=text,
        title=heading[1].strip() if heading else "",
        selector_matched=False if selector else None,
    )
