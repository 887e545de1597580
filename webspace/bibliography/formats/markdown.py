"""Write a bibliography as a Markdown list."""

from __future__ import annotations

from collections.abc import Sequence

from webspace.bibliography.formats.entries import Reference
from webspace.escaping import escape_address, escape_line
from webspace.text import names


def write(references: Sequence[Reference]) -> str:
    return "".join(map(_item, references))


def _item(reference: Reference) -> str:
    fields = reference.fields
    people = fields.get("author") or fields.get("editor", ())
    authors = ", ".join("et al." if name == names.OTHERS else names.in_reading_order(name) for name in people)
    title, target = escape_line(fields.get("title", "")), fields.get("URL") or reference.file
    volume = fields.get("volume", "") + (f"({fields['issue']})" if "issue" in fields else "")
    holder = fields.get("container-title") or fields.get("publisher")
    parts = (
        escape_line(authors),
        f"[{title}]({escape_address(target)})" if target else title,
        escape_line(", ".join(filter(None, (holder, volume, fields.get("page"), fields.get("issued"))))),
        escape_line(f"doi:{fields['DOI']}") if "DOI" in fields else "",
        f"Accessed {fields['accessed']}" if "accessed" in fields else "",
        escape_line(reference.remark),
    )
    sentence = " ".join(f"{part.rstrip('.')}." for part in parts if part)
    return f"- {sentence} {escape_line(reference.note)}".rstrip() + "\n"
