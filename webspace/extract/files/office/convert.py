"""Convert a prepared Office file with anydoc, and bring its Markdown into the form that sources have."""

from __future__ import annotations

import re
from itertools import groupby
from typing import TYPE_CHECKING

from webspace.escaping import CONTROLS, escape
from webspace.extract.document import Document, author_line
from webspace.extract.files import markup
from webspace.extract.files.failures import broken, encrypted, too_large, unsupported
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.office.prepared import COMMENT, END, SLIDE, Prepared
from webspace.extract.files.properties import real_author, real_title
from webspace.extract.files.symbols import from_symbol_font

if TYPE_CHECKING:
    from anydoc import Format

_ANCHOR = re.compile(r'(?<!\\)<a id="[^"<>]*"></a>')
# A link to a place within the file leads nowhere, and one that runs a script is not wanted.
_DEAD_LINK = re.compile(
    r"(?<![\\!])\[((?:[^\\\[\]\n]|\\.)*+)\]\((?!<?(?:https?|mailto):)(?:<[^>\n]*>|[^()\s]*+)\)"
)
_UPRIGHT_SIGN = re.compile(r"\\mathrm\{([^\w\\{}]+)\}")
_EMPTY_HEADER = re.compile(r"^\|(?:  \|)+\n(\|(?: --- \|)+\n)(\|.*\n)", re.MULTILINE)
_CELL = re.compile(r" ((?:[^\\|]++|\\.)*+)\|")


def to_document(file: DocumentFile, prepared: Prepared, format: Format | None) -> Document:
    text = prepared.restore(to_markdown(prepared.data, format, file.name))
    text = _DEAD_LINK.sub(r"\1", _ANCHOR.sub("", from_symbol_font(CONTROLS.sub("", text))))
    text = re.sub(r"(?<!\\)((?:\\\\)*)\\\n *", r"\1<br>", _UPRIGHT_SIGN.sub(r"\1", text))
    text = re.sub(
        f"^.*?{SLIDE}(\\d+){END}.*$", lambda mark: markup.page_marker(int(mark[1])), text, flags=re.M
    )
    kept = prepared.comments
    if not file.with_comments:
        text, kept = re.sub(f"{COMMENT}\\d+{END}", "", text), []
    referred = {int(number) for number in re.findall(f"{COMMENT}(\\d+){END}", text)}
    text = markup.with_tags(re.sub(f"{COMMENT}(\\d+){END}", r"[^c\1]", text))
    text = (
        _EMPTY_HEADER.sub(r"\2\1", text)
        if prepared.sheets is None
        else _sheets(text, prepared.sheets, file.name)
    )
    comments = [f"[^c{n}]: {comment}" if n in referred else comment for n, comment in enumerate(kept, 1)]
    text = markup.without_marks(
        markup.join_blocks([re.sub(r"\n{3,}", "\n\n", text).strip(), *prepared.extras, *comments])
    )
    heading = re.match(r"# (.{1,300})\n|<!-- page 1 -->\n\n## (.{1,300})\n", text)
    first_heading = (
        re.sub(r"\\(.)|\*+|</?su[bp]>|\[\^\w+\]", r"\1", heading[1] or heading[2]) if heading else ""
    )
    authors = [name.strip() for name in real_author(prepared.author).split(";") if name.strip()]
    return Document(
        text,
        title=real_title(prepared.title) or first_heading,
        author=author_line(authors),
        authors=tuple(authors),
        notes=prepared.all_notes(),
    )


def to_markdown(data: bytes, format: Format | None, name: str) -> str:
    import anydoc

    try:
        # Its other mode for scans would send the file to a hosted service.
        return anydoc.to_markdown_bytes(data, format, ocr="reject")
    except anydoc.EncryptedError as error:
        raise encrypted(name) from error
    except anydoc.ResourceLimitError as error:
        raise too_large(f"{name} is too large to read: {error}.") from error
    except anydoc.UnsupportedError as error:
        raise unsupported(name, f"an Office file of another kind ({error})") from error
    except anydoc.ConvertError as error:
        raise broken(name, str(error)) from error


def _sheets(text: str, names: list[str], file_name: str) -> str:
    """Give a lone sheet its heading too, and write each table as that of a CSV file is written."""
    blocks = [f"## {escape(names[0])}"] if names and text and not text.startswith("## ") else []
    for is_table, lines in groupby(text.split("\n"), lambda line: line.startswith("|")):
        if is_table:
            header, _, *body = lines
            rows = [
                [cell.strip().replace("\\|", "|") for cell in _CELL.findall(line)] for line in (header, *body)
            ]
            blocks += markup.grid(rows, file_name)
        else:
            blocks += lines
    return markup.join_blocks(blocks)
