"""An archive's addresses and timestamps. Nothing here uses the network."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from webspace import clock, urls
from webspace.errors import WebspaceError, require
from webspace.store.ledger import Source
from webspace.store.store import Store
from webspace.text import dates

_WAYBACK = re.compile(r"https?://(?:(?:web|wayback|www)\.)?archive\.org/web/", re.IGNORECASE)
_PLAYBACK = re.compile(
    r"""(?:(?P<stamp>\d{1,14})(?:[a-z]{2}_)?/)?    # the time, or its start, and a mode such as id_ or if_
        (?:(?P<scheme>https?)(?::|%3A)/{1,2})?     # many programs fold the two slashes into one
        (?P<rest>[\w-]+\.[^*]+)                    # with a star it is a search of the archive
    """,
    re.VERBOSE | re.IGNORECASE,
)
_STAMP_FORMAT = "%Y%m%d%H%M%S"
# The middle of the year, the month or the day that a shorter timestamp names, by its length.
_TO_THE_MIDDLE = {4: "0702120000", 6: "15120000", 8: "120000"}


@dataclass(frozen=True)
class ArchiveLink:
    original: str
    #: As the link has it: up to 14 digits, or none for the newest copy.
    stamp: str


def unwrap(url: str, archive_url: str) -> ArchiveLink | None:
    """What a link to a copy names, at the Wayback Machine or in the user's own archive."""
    own = archive_url.rstrip("/") + "/"
    if wayback := _WAYBACK.match(url):
        found = _PLAYBACK.fullmatch(url, wayback.end())
    elif archive_url and url.startswith(own):
        found = _PLAYBACK.fullmatch(url, len(own))
    else:
        return None
    with suppress(WebspaceError):
        if found:
            return ArchiveLink(
                urls.parse(f"{found['scheme'] or 'http'}://{found['rest']}"), found["stamp"] or ""
            )
    return None


def stored_copies(store: Store, url: str, archive_url: str) -> list[Source]:
    """The copies in the space that are of the page and the day that a link to an archive names."""
    link = unwrap(url, archive_url)
    if link is None:
        return []
    copies = (s for s in store.index.at_url(urls.normalise(link.original)) if s.current.get("archived_at"))
    return [s for s in copies if re.sub(r"\D", "", s.current["archived_at"]).startswith(link.stamp[:8])]


def stamp_for(date: str | None) -> str:
    """The timestamp to ask for: the middle of a year, month or day, or now if there is no date."""
    digits = date or ""
    if not re.fullmatch(r"\d{6}|\d{10,14}", digits):
        digits = dates.read_date(digits).replace("-", "")
    whole = (digits + _TO_THE_MIDDLE.get(len(digits), "")).ljust(14, "0")
    return whole if seconds_of(whole) else stamp_of(clock.now())


def require_date(date: str) -> str:
    """`date` as the user typed it, if it can be read."""
    is_stamp = re.fullmatch(r"\d{14}", date) and seconds_of(date)
    found = dates.find_date(date)
    # "2020-13-01" holds a year, and is no date.
    is_date = found and (found.has_day or found.is_the_whole_text) and not dates.is_ambiguous(date)
    require(
        is_stamp or is_date,
        f"{date!r} is not a date, or could mean two.",
        "Write it as 2021, 2021-03 or 2021-03-14.",
    )
    return date


def stamp_of(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime(_STAMP_FORMAT)


def seconds_of(stamp: str) -> float | None:
    try:
        return datetime.strptime(stamp, _STAMP_FORMAT).replace(tzinfo=UTC).timestamp()
    except ValueError:
        return None
