"""When the page was published. A date of its last change stands in only when it gives no other."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import pairwise

from webspace.extract.classes import Classes
from webspace.extract.metadata.bylines import NOT_THE_ARTICLE
from webspace.extract.metadata.declared import Declared
from webspace.extract.tree import PageBlock
from webspace.text.dates import find_date

_SCHOLARLY_TAGS = (
    "citation_publication_date", "citation_date", "citation_cover_date", "prism.publicationdate",
    "prism.coverdate", "citation_online_date", "citation_year",
)  # fmt: skip
_TAGS = (
    "article:published_time", "datepublished", "dc.date.issued", "dcterms.issued", "dcterms.created",
    "dc.date", "dcterms.date", "parsely-pub-date", "pubdate", "publishdate", "publish-date", "publish_date",
    "published", "published-date", "published_time", "og:published_time", "sailthru.date", "datecreated",
    "date",
)  # fmt: skip
_CHANGE_TAGS = ("article:modified_time", "datemodified", "og:updated_time", "dcterms.modified", "ms.date")
_DATELINES = (
    "[itemprop=datePublished], [property=datePublished], time[pubdate], time.published, .published",
    "article time, main time",
    ".post-date, .entry-date, .dateline, .byline, .date, time, [class*=publish i][class*=date i]",
)
_YEAR = re.compile(r"\d{4}")
_OTHER_EVENT = re.compile(r"(?i)updat|modifi|edited|revis|review|aktualis|更新|joined|registered|since")
_IN_ADDRESS = re.compile(r"/(\d{4}[/-]\d\d[/-]\d\d)[/-]")
_LONGEST_DATELINE = 120
# What a program prints when it was given no date.
_MISSING_DATE = "1970-01-01"


def scholarly_date(declared: Declared) -> str | None:
    return _first_date(filter(None, map(declared.first, _SCHOLARLY_TAGS)), partial=True)


def read_date(classes: Classes, declared: Declared, lines: list[PageBlock], url: str | None) -> str | None:
    statements = [*declared.of_work("datePublished"), *filter(None, map(declared.first, _TAGS))]
    datelines = [line.text for line in lines if _is_dateline(line)]
    # A label such as "Updated" may be a line of its own.
    labelled = (
        text
        for label, text in pairwise(["", *datelines])
        if _YEAR.search(label) or not _OTHER_EVENT.search(label)
    )
    shown = _first_date(_OTHER_EVENT.split(text)[0] for text in labelled)
    if stated := _first_date(statements):
        # Some site builders declare the day of their last build. Nothing is shown before it is published.
        days_before = (date.fromisoformat(stated) - date.fromisoformat(shown or stated)).days
        return shown if days_before > 1 else stated
    changes = [
        *declared.of_work("dateModified"),
        *filter(None, map(declared.first, _CHANGE_TAGS)),
    ]
    is_article = declared.first("og:type") == "article" or bool(declared.of_work("headline"))
    return (
        _first_date(_marked_dates(classes, _DATELINES[:1]))
        or shown
        or _first_date(_marked_dates(classes, _DATELINES[1:]))
        or _first_date(_IN_ADDRESS.findall(url or ""))
        or _first_date(statements, partial=True)
        or _first_date(datelines)
        or (_first_date(changes) if is_article else None)
    )


def _is_dateline(line: PageBlock) -> bool:
    """A date in a sentence, a heading or a link to another story is not the page's."""
    is_sentence = line.text.endswith((".", "。", "!", "?")) and line.size > 40
    return line.size < _LONGEST_DATELINE and not is_sentence and line.parent.tag not in ("h1", "h2", "h3")


def _marked_dates(classes: Classes, selectors: Iterable[str]) -> Iterator[str]:
    for selector in selectors:
        own = (one for one in classes.select(selector)[:50] if not one.closest(NOT_THE_ARTICLE))
        if element := next(own, None):
            yield element.attr("datetime") or element.attr("content") or element.text


def _first_date(texts: Iterable[str], *, partial: bool = False) -> str | None:
    return next(filter(None, (parse_date(text, partial=partial) for text in texts)), None)


def parse_date(text: str, *, partial: bool = False) -> str | None:
    """The first date in the text as YYYY-MM-DD. Forms that could be day-first or month-first are skipped.

    With `partial`, a text that is only a month or a year gives YYYY-MM or YYYY.
    """
    found = find_date(text)
    if found is None or found.value == _MISSING_DATE:
        return None
    return found.value if found.has_day or (partial and found.is_the_whole_text) else None
