"""The table of document formats. To add a format, write its reader in a file of its own and add a row.

Every reader is imported here, so each imports its libraries inside the function that uses them.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from webspace.extract import sniff
from webspace.extract.document import Document
from webspace.extract.files import delimited, epub, html, jats, mail, notebook, office, pdf, text
from webspace.extract.files.failures import MAX_PICTURED_BYTES, MAX_TEXT_BYTES, broken, unsupported
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.sample import Sample, sample_of

_BINARY_BYTE = re.compile(rb"[\x00-\x07\x0e-\x19]")


@dataclass(frozen=True)
class Format:
    #: What a message calls it.
    name: str
    suffixes: str
    read: Callable[[DocumentFile], Document]
    #: Whether the content shows that a file has this format. Asked before any suffix is looked at.
    recognise: Callable[[Sample], bool] = lambda _: False
    #: A text format can also be chosen by suffix alone.
    is_text: bool = False

    @property
    def max_bytes(self) -> int:
        return MAX_TEXT_BYTES if self.is_text else MAX_PICTURED_BYTES


HTML = Format("a web page", ".html .htm .xhtml", html.read, html.recognise, is_text=True)
TEXT = Format("text", ".txt .md .markdown", text.read, is_text=True)
FORMATS = (
    Format("a PDF", ".pdf", pdf.read, pdf.recognise),
    Format("a Word document", ".docx .docm", office.read_docx, office.is_docx),
    Format("a presentation", ".pptx .pptm .ppsx", office.read_pptx, office.is_pptx),
    Format("a workbook", ".xlsx .xlsm .xlsb", office.read_xlsx, office.is_xlsx),
    Format("an OpenDocument file", ".odt .ods .odp", office.read_opendocument, office.is_opendocument),
    Format("an RTF document", ".rtf", office.read_rtf, office.is_rtf),
    Format("an Office file", ".doc .ppt", office.read_old_format, office.is_old_format),
    Format("an EPUB book", ".epub", epub.read, epub.recognise),
    Format("a message or web archive", ".eml .mht .mhtml", mail.read, mail.recognise, is_text=True),
    Format("a notebook", ".ipynb", notebook.read, notebook.recognise, is_text=True),
    Format("a JATS article", ".nxml", jats.read, jats.recognise, is_text=True),
    HTML,
    # Many programs export tab-separated text under the name .xls.
    Format("a table", ".csv .tsv .tab .xls", delimited.read, is_text=True),
    TEXT,
)
SUFFIXES = frozenset(suffix for format in FORMATS for suffix in format.suffixes.split())


def format_of(path: Path, name: str) -> Format:
    """A file's format, by its content first and its name second. Raises if it cannot be read."""
    sample = sample_of(path, name)
    head = sample.head
    if recognised := next((format for format in FORMATS if format.recognise(sample)), None):
        return recognised
    if what := sniff.binary_format(head):
        raise unsupported(name, what)
    named = next((format for format in FORMATS if sample.suffix in format.suffixes.split()), TEXT)
    if not named.is_text:
        raise broken(name, f"its content is not that of {named.name}" if head else "it is empty")
    is_utf16 = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not is_utf16 and len(_BINARY_BYTE.findall(head)) > 1 + len(head) // 50:
        raise unsupported(name, "binary data (or UTF-16 without a byte order mark)")
    return named
