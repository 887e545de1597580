"""A page of a stored PDF as it is printed, and where a passage stands on it."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from dataclasses import dataclass

from webspace.audit.captured import captured_text
from webspace.errors import WebspaceError
from webspace.review.reading.texts import is_pdf, stored_file
from webspace.review.typeset.marks import letters
from webspace.store.ledger import Row
from webspace.store.store import Store
from webspace.text.pages import PAGE_MARKER
from webspace.text.plain import plain_text

_SECONDS = 60
_MOST_LETTERS = 1500


@dataclass(frozen=True)
class PrintedPage:
    number: int
    pages: int
    #: In points.
    width: float
    height: float
    #: Left, top, right and bottom of each line of the passage, in hundredths of the page.
    boxes: list[list[float]]


def printed_page(store: Store, version: Row, number: int, words: str, line: int, nth: int) -> PrintedPage:
    """`line` is that of the words in the version's text, and `nth` counts their like earlier on it."""
    wanted = letters(words)[:_MOST_LETTERS]
    if wanted and (text := captured_text(store, version)):
        above = "\n".join(text.body.split("\n")[: max(0, line - 1)])
        page_start = max((marker.end() for marker in PAGE_MARKER.finditer(above)), default=0)
        nth += letters(plain_text(above[page_start:])).count(wanted)
    found = json.loads(_draw(store, version, "boxes", number, str(nth), wanted))
    width, height = found["size"]
    return PrintedPage(number, found["pages"], width, height, found["boxes"])


def page_picture(store: Store, version: Row, number: int) -> bytes:
    """A PNG."""
    return _draw(store, version, "picture", number)


def _draw(store: Store, version: Row, job: str, number: int, *arguments: str) -> bytes:
    failure = WebspaceError("file_not_found", f"Page {number} cannot be drawn.", "Open the stored original.")
    if not is_pdf(version) or number < 1:
        raise failure
    # -P and absolute paths keep it from importing out of the working folder, which may be a cloned space.
    command = [
        sys.executable,
        "-P",
        "-m",
        "webspace.review.reading.pdf_drawing",
        job,
        str(number),
        *arguments,
    ]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
    pdf = stored_file(store, version)[0]
    try:
        return subprocess.run(
            command, input=pdf, capture_output=True, env=environment, timeout=_SECONDS, check=True
        ).stdout
    except subprocess.SubprocessError:
        raise failure from None
