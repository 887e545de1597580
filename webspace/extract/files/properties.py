"""Tell a document's true title, author and date from what a program or a template left in its properties."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime

from webspace.terminal import one_line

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
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?|(?:\d{1,2} )?[^\W\d]{3,9} (?:\d{1,2} )?\d{4}")
_DAY_FORMS = ("%Y-%m-%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_MONTH_FORMS = ("%Y-%m", "%b %Y", "%B %Y")


def real_title(text: str) -> str:
    return "" if _NOT_A_TITLE.fullmatch(title := one_line(text)) else title


def real_author(text: str) -> str:
    return "" if _NOT_AN_AUTHOR.fullmatch(author := one_line(text, 5000)) else author


def written_date(text: str) -> str | None:
    """The date that a text starts with, as YYYY-MM-DD or YYYY-MM. 3/4/2020 is ambiguous, and gives None."""
    found = _DATE.match(re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|[.,]", "", text.strip()))
    for form in _DAY_FORMS + _MONTH_FORMS if found else ():
        with suppress(ValueError):
            return (
                datetime.strptime(found[0] if found else "", form)
                .date()
                .isoformat()[: 10 if "%d" in form else 7]
            )
    return None
