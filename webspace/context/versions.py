"""Name one version of a source: by its number, its hash, a commit or a date."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta

from webspace import clock
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.store import ledger
from webspace.store.ledger import Row, Source
from webspace.store.source_file import SourceText
from webspace.store.store import Store

_AGE = re.compile(
    r"(\d{1,6}(?:\.\d+)?) ?(s|sec|second|m|min|minute|h|hour|d|day|w|week|y|year)s?(?: ago)?", re.I
)
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}
_PIN_LENGTH = 12


def pin(version: Row) -> str:
    """How a citation names a version: by its content, so that every clone agrees."""
    return str(version.get("blob") or "")[:_PIN_LENGTH]


def parse_age(text: str) -> float | None:
    """Seconds in "30m", "12h", "7d", "2w" or "1y"."""
    match = _AGE.fullmatch(text.strip())
    return float(match[1]) * _UNIT_SECONDS[match[2][0].lower()] if match else None


def parse_moment(text: str, *, end_of_day: bool = False) -> float | None:
    """An ISO date or time (UTC unless it says otherwise), or an age such as "7d", as seconds since 1970."""
    text = text.strip()
    if (age := parse_age(text)) is not None:
        return clock.now() - age
    if not re.match(r"\d{4}[-/]\d\d[-/]\d\d", text):
        return None
    try:
        moment = datetime.fromisoformat(text.replace("/", "-").upper())
        if end_of_day and len(text) == len("2026-01-31"):
            moment += timedelta(days=1, microseconds=-1)
    except (ValueError, OverflowError):
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def require_moment(name: str, text: str, *, end_of_day: bool = False) -> float:
    moment = parse_moment(text, end_of_day=end_of_day)
    if moment is None:
        raise WebspaceError(
            "invalid_argument",
            f"{name} cannot be {text!r}.",
            "Give a date such as 2026-01-31, or an age such as 7d.",
        )
    return moment


def version_with_hash(source: Source, prefix: str) -> Row | None:
    """The latest version whose git id or SHA-256 starts with `prefix`."""
    matches = (
        v
        for v in reversed(source.versions)
        if any(name.startswith(prefix.lower()) for name in (*ledger.blobs(v).values(), v.get("sha256") or ""))
    )
    return next(matches, None) if len(prefix) >= 4 else None


def version_before(source: Source, moment: float) -> Row | None:
    return next((v for v in reversed(source.versions) if clock.seconds_of(v["fetched_at"]) <= moment), None)


def pick_version(store: Store, source: Source, at: str) -> Row:
    at = at.strip()
    number = re.fullmatch(r"[vV]?(\d{1,6})", at)
    if number and 1 <= int(number[1]) <= len(source.versions):
        return source.versions[int(number[1]) - 1]
    version = version_with_hash(source, at)
    if version is None and (moment := parse_moment(at, end_of_day=True)) is not None:
        version = version_before(source, moment)
    elif version is None and not number:
        version = _version_in_commit(store, source, at)
    if version is None:
        raise WebspaceError(
            "unknown_version",
            f"Source {source.id} has no version at {at!r}.",
            Hint(
                Command("log", source.id),
                f" lists its {len(source.versions)}; give a number, a hash, a commit or a date.",
            ),
        )
    return version


def text_of(store: Store, version: Row) -> SourceText:
    text = store.version_text(version)
    if text is None:
        raise WebspaceError(
            "version_unavailable",
            f"The version of {version['fetched_at'][:19]} is not in this copy of the space, or has no text.",
            Hint(
                "A shallow clone or a copy without its history lacks old versions; get the full history. ",
                Command("check"),
                " shows whether git is damaged.",
            ),
        )
    return text


def _version_in_commit(store: Store, source: Source, revision: str) -> Row | None:
    for reader in store.history.readers():
        blob = reader.blob_at(revision, source.file)
        holding = [version for version in source.versions if blob in ledger.blobs(version).values()]
        if holding:
            return holding[-1]
    return None
