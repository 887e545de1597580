"""Office documents: Word, PowerPoint, Excel, OpenDocument and RTF.

anydoc converts them all. It does not see raised, hidden or deleted text, symbol fonts or comments, so a
module for each family first edits a copy of the file to spell those out. `convert.py` does the rest.
"""

from __future__ import annotations

from webspace.extract.document import Document
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.office import convert, old_formats, opendocument, rtf, slides, word, workbook
from webspace.extract.files.sample import Sample
from webspace.extract.sniff import OLD_OFFICE, binary_format


def is_docx(sample: Sample) -> bool:
    return sample.has(word.MAIN_PART)


def read_docx(file: DocumentFile) -> Document:
    return convert.to_document(file, word.prepare(file), "docx")


def is_pptx(sample: Sample) -> bool:
    return sample.has(r"ppt/presentation\.xml")


def read_pptx(file: DocumentFile) -> Document:
    return convert.to_document(file, slides.prepare(file), "pptx")


def is_xlsx(sample: Sample) -> bool:
    return sample.has(r"xl/workbook\.(xml|bin)")


def read_xlsx(file: DocumentFile) -> Document:
    return convert.to_document(file, workbook.prepare(file), "xlsx")


def is_opendocument(sample: Sample) -> bool:
    return sample.has(r"application/vnd\.oasis\.opendocument\.(text|spreadsheet|presentation).*")


def read_opendocument(file: DocumentFile) -> Document:
    return convert.to_document(file, opendocument.prepare(file), None)


def is_rtf(sample: Sample) -> bool:
    return sample.head.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{\\rtf")


def read_rtf(file: DocumentFile) -> Document:
    return convert.to_document(file, rtf.prepare(file), "rtf")


def is_old_format(sample: Sample) -> bool:
    is_named = sample.suffix in (".doc", ".xls", ".ppt") and binary_format(sample.head) == OLD_OFFICE
    return is_named or sample.has("WordDocument|PowerPoint Document|Workbook|Book")


def read_old_format(file: DocumentFile) -> Document:
    return convert.to_document(file, old_formats.prepare(file), None)
