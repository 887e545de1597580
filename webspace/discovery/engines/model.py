"""What every engine is asked, and what it answers."""

from __future__ import annotations

import email.utils
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, TypeAlias
from urllib.parse import urlencode

from webspace import urls
from webspace.errors import WebspaceError
from webspace.terminal import one_line

Kind: TypeAlias = Literal["web", "news"]
TimeRange: TypeAlias = Literal["1h", "6h", "24h", "7d", "30d", "1y"]

_PERIODS = {"1h": "day", "6h": "day", "24h": "day", "7d": "week", "30d": "month", "1y": "year"}
_EDITION = re.compile(r"([a-z]{2}) ?: ?([a-z]{2,3})(?:[-_]([a-z0-9]{2,4}))?", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Edition:
    country: str
    language: str
    #: A script or a region, as in `zh-Hant` and `es-419`.
    variant: str = ""

    @classmethod
    def parse(cls, text: str) -> Edition:
        match = _EDITION.fullmatch(text.strip())
        if match is None:
            raise WebspaceError(
                "invalid_argument",
                f"{one_line(text, 40)!r} is not an edition.",
                "Write COUNTRY:language, such as US:en or TW:zh-Hant.",
            )
        country, language, variant = match[1].upper(), match[2].lower(), (match[3] or "").upper()
        if language == "zh" and variant not in ("HANS", "HANT"):
            variant = "Hant" if (variant or country) in ("TW", "HK", "MO") else "Hans"
        return cls("GB" if country == "UK" else country, language, variant.title() if variant[2:] else "")

    @property
    def tag(self) -> str:
        return f"{self.language}-{self.variant}" if self.variant else self.language

    @property
    def locale(self) -> str:
        return f"{self.language}-{self.country}"

    @property
    def accept_language(self) -> str:
        return f"{self.locale},{self.language};q=0.9"


@dataclass(frozen=True)
class Query:
    text: str
    kind: Kind
    time_range: TimeRange | None
    edition: Edition

    @property
    def period(self) -> str | None:
        """The shortest of `day`, `week`, `month` and `year` that covers the range."""
        return _PERIODS.get(self.time_range or "")


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    snippet: str | None
    source: str
    published: str | None


def hit(
    title: object, url: object, snippet: object = None, source: object = None, published: object = None
) -> Hit | None:
    """A result from an engine's raw fields, or None if it has no web address."""
    if not isinstance(url, str) or not re.match(r"\s*https?://", url, re.IGNORECASE):
        return None
    try:
        address = urls.split_credentials(urls.parse(url))[0]
    except WebspaceError:
        return None
    return Hit(
        _text(title, 300) or one_line(address),
        address,
        _text(snippet, 500) or None,
        _text(source, 100) or urls.site(address),
        _moment(_text(published, 100)),
    )


def distinct(hits: Iterable[Hit | None]) -> list[Hit]:
    found: dict[str, Hit] = {}
    for one in filter(None, hits):
        found.setdefault(urls.normalise(one.url), one)
    return list(found.values())


def with_query(url: str, fields: dict[str, str | None]) -> str:
    given = urlencode({name: value for name, value in fields.items() if value is not None})
    return f"{url}{'&' if '?' in url else '?'}{given}"


def _text(value: object, limit: int) -> str:
    return one_line(value, limit) if isinstance(value, str) else ""


def _moment(text: str) -> str | None:
    for read in (datetime.fromisoformat, email.utils.parsedate_to_datetime):
        try:
            moment = read(text)
            return (moment.astimezone(UTC) if moment.tzinfo else moment).strftime("%Y-%m-%dT%H:%M:%SZ")
        except (ValueError, OverflowError):
            continue
    return None
