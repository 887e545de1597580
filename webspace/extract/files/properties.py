"""Tell a document's true title, author and date from what a program or a template left in its properties."""

from __future__ import annotations

import re

from webspace.terminal import one_line
from webspace.text.dates import find_date

_NOBODY = r"untitled(?:[ -]?(?:\d+|document))?|unknown|\(?anonymous\)?|unspecified|none|n/a"
_NOT_A_TITLE = re.compile(
    rf"{_NOBODY}|about:blank|microsoft \w+ - .*|(?:word )?document ?\d*"
    r"|(?:powerpoint )?presentation ?\d*|slide \d+|title|main"
    r"|.*\.(?:pdf|docx?|rtf|odt|pptx?|xlsx?|dvi|tex|indd|qx[dp]|e?ps|fm|html?)"
    r"|\S*[_\\]\S*|\S*\d{4}\S*|doi:.*|.* \d+\.\.\d+",
    re.IGNORECASE,
)
_NOT_AN_AUTHOR = re.compile(
    rf"{_NOBODY}|admin(?:istrator)?|owner|author|(?:windows |microsoft office )?user"
    r"|openpyxl|python-\w+|apache poi|.*://.*",
    re.IGNORECASE,
)


def real_title(text: str) -> str:
    return "" if _NOT_A_TITLE.fullmatch(title := one_line(text)) else title


def real_author(text: str) -> str:
    return "" if _NOT_AN_AUTHOR.fullmatch(author := one_line(text, 5000)) else author


def written_date(text: str) -> str | None:
    """The date that a text starts with, as YYYY-MM-DD or YYYY-MM. 3/4/2020 is ambiguous, and gives None."""
    found = find_date(text)
    return found.value if found and found.starts_the_text and "-" in found.value else None
