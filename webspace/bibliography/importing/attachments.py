"""Find an entry's attached file. A library may be a stranger's, and may name any file of the reader's."""

from __future__ import annotations

import os
import re
import tempfile
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

import platformdirs

from webspace.bibliography.formats.entries import Entry
from webspace.context.works.fields import first_creator
from webspace.context.works.titles import main_title, telling_words, words_of
from webspace.errors import WebspaceError
from webspace.extract.files import read_file
from webspace.extract.files.formats import SUFFIXES
from webspace.settings import Ocr
from webspace.store.layout import is_space
from webspace.text import dates

_PROGRAMS_LAYOUT = re.compile(
    r"""
    (?:^|/)(?: files/\d+                # Zotero's "Export Files"
             | storage/[A-Z0-9]{8}      # Zotero's data folder
             | [^/]+\.Data/PDF/\d+      # EndNote's
    )/[^/]+$
    """,
    re.VERBOSE,
)
# Folders that hold whatever comes, so that lying in one says nothing about a file.
_CATCH_ALL_NAMES = ("downloads", "download", "desktop", "documents", "my documents", "inbox", "tmp", "temp")
_PUBLICATION_SUFFIXES = (".pdf", ".epub")
#: A shorter title, such as "Tax return", could be a guess at the name of a private file.
_TELLING_TITLE_WORDS = 3
_FIRST_PAGE_CHARS = 5000


def attached_file(folder: Path | None, written: str, entry: Entry) -> Path | str:
    """The file that `written` names, or else why it is left out. `folder` is the export's."""
    if folder is None:
        return "a library from the web cannot name files on this machine"
    found = list(dict.fromkeys(_candidates(folder, written)))
    documents = [path for path in found if path.suffix.lower() in SUFFIXES]
    if own := next((path for path in documents if _is_entrys_own(path, folder, entry)), None):
        return own
    if documents:
        return "nothing shows that the file of that name belongs to this entry"
    if found:
        return "it is not a kind of document that is read"
    return "it is missing, or not under the export's folder"


def _candidates(folder: Path, written: str) -> list[Path]:
    """The visible files under `folder` that the path could mean, the likeliest first."""
    text = written
    if written.startswith("file:"):
        text = unquote(re.sub(r"^file:(?://(?:localhost)?)?", "", written))
    if "\0" in text:
        return []
    if text.startswith("internal-pdf://"):
        places = [data / "PDF" / text.removeprefix("internal-pdf://") for data in folder.glob("*.Data")]
    else:
        # An export that was moved, or made on another machine, still has the last parts of each path.
        # Mendeley leaves out the first slash, so a path that looks relative may be absolute too.
        parts = PureWindowsPath(text).parts
        places = [folder / text, *(folder / Path(*parts[start:]) for start in range(len(parts)))]
    paths = (Path(os.path.realpath(place)) for place in places)
    return [
        path
        for path in paths
        if path.is_relative_to(folder)
        and os.path.isfile(path)
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def _is_entrys_own(path: Path, folder: Path, entry: Entry) -> bool:
    inside = path.relative_to(folder)
    if _PROGRAMS_LAYOUT.search(inside.as_posix()):
        return True
    is_pdf = path.suffix.lower() == ".pdf"
    is_among_others = _is_catch_all(folder) or any(_is_catch_all(folder / up) for up in inside.parents[:-1])
    # The sender chooses an entry's names, and could fit them to "passwords-2024.csv".
    if is_among_others and path.suffix.lower() not in _PUBLICATION_SUFFIXES:
        return False
    # In a folder made for the library, a PDF needs less to show for itself.
    if is_pdf and not is_among_others:
        named = f"{entry.key} {entry.fields.get('title', '')} {_family_name(entry)}"
        if len(inside.parts) > 1 or telling_words(path.stem) & telling_words(named):
            return True
    return _is_named_for(path.stem, entry) or (is_pdf and _opens_with(path, entry))


def _is_catch_all(folder: Path) -> bool:
    # The desktop's own names for them are in the user's language.
    usual = (
        platformdirs.user_downloads_dir(),
        platformdirs.user_documents_dir(),
        platformdirs.user_desktop_dir(),
    )
    return (
        folder.name.lower() in _CATCH_ALL_NAMES
        or Path.home().resolve().is_relative_to(folder)
        or folder in (Path(place).resolve() for place in (*usual, tempfile.gettempdir()))
        or (folder.name == "input" and is_space(folder.parent))
    )


def _is_named_for(name: str, entry: Entry) -> bool:
    """As JabRef and Mendeley name files: by the author with the year or the title, or by an identifier."""
    letters, fields = _letters(name), entry.fields
    family, title = _letters(_family_name(entry)), main_title(fields.get("title", ""))
    words = re.findall(r"[^\W\d]+", " ".join(words_of(name)))
    if family and (family in words or (len(family) > 3 and letters.startswith(family))):
        rest = letters.replace(family, "", 1)
        details = [dates.year_of(fields.get("issued", "")), *(w for w in telling_words(title) if len(w) > 3)]
        if any(detail and detail in rest for detail in details):
            return True
    if len(words_of(title)) >= _TELLING_TITLE_WORDS and _letters(title) in letters:
        return True
    identifiers = (fields.get("DOI", "").partition("/")[2], fields.get("arxiv", ""))
    return any(re.search(r"\d{5}", _letters(one)) and _letters(one) in letters for one in identifiers)


def _opens_with(path: Path, entry: Entry) -> bool:
    """Whether its first page has the entry's DOI, or its title."""
    try:
        document = read_file(path, path.name, None, Ocr(enabled=False))
    except WebspaceError as error:
        if error.code == "cancelled":
            raise
        return False
    page = _letters(f"{document.title} {document.markdown[:_FIRST_PAGE_CHARS]}")
    doi, title = _letters(entry.fields.get("DOI", "")), main_title(entry.fields.get("title", ""))
    return bool(doi and doi in page) or (
        len(words_of(title)) >= _TELLING_TITLE_WORDS and _letters(title) in page
    )


def _family_name(entry: Entry) -> str:
    person = first_creator(entry.fields)
    return "".join((person.get("family") or person.get("literal", "")).split()[-1:])


def _letters(text: str) -> str:
    return "".join(words_of(text))
