"""What happened in a space: commits, a source's versions, or calls."""

from __future__ import annotations

from collections import deque
from dataclasses import asdict, dataclass
from typing import Any

from webspace.capture.provenance import provenance
from webspace.context.context import Context
from webspace.errors import require
from webspace.results import Result
from webspace.terminal import one_line


@dataclass(frozen=True, kw_only=True)
class CommitEntry(Result):
    id: str
    time: str
    author: str
    subject: str

    def __str__(self) -> str:
        return f"{self.id[:8]}  {self.time[:16].replace('T', ' ')}  {self.subject}"


@dataclass(frozen=True, kw_only=True)
class VersionEntry(Result):
    id: str
    #: From 1, the oldest.
    version: int
    blob: str
    fetched_at: str
    event: str
    #: `extractor` when the page's bytes were the same and only their extraction changed.
    reason: str | None
    tool: str
    bytes: int
    title: str
    private: bool = False
    #: As in `SourceEntry`.
    provenance: str | None = None

    def __str__(self) -> str:
        what = "extracted again" if self.reason == "extractor" else self.event
        when = self.fetched_at[:19].replace("T", " ")
        marks = "".join(f"  ({mark})" for mark in (self.private and "private", self.provenance) if mark)
        return f"v{self.version}  {self.blob[:12]}  {when}  {what}  {self.bytes} bytes  {self.title}{marks}"


@dataclass(frozen=True, kw_only=True)
class CallEntry(Result):
    #: The line of logs/webfetch-history.jsonl.
    record: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return self.record

    def __str__(self) -> str:
        call = self.record
        error = call.get("error")
        parts = [
            str(call.get("timestamp", ""))[:19].replace("T", " "),
            call.get("tool"),
            error.get("code") if isinstance(error, dict) else call.get("status"),
            f"shown {call.get('shown', 0)} of {call['chars']}" if "chars" in call else None,
            call.get("url") or call.get("query") or call.get("file"),
        ]
        return "  ".join(one_line(str(part), 2000) for part in parts if part)


def log(
    ctx: Context, source: str | None = None, *, fetches: bool = False, limit: int | None = None
) -> list[CommitEntry | VersionEntry | CallEntry]:
    """Newest first: the commits; a source's versions; or, with `fetches`, the call log."""
    require(limit is None or limit >= 0, "limit cannot be negative.")
    store = ctx.require_store()
    found = store.source(source, removed=True) if source else None
    if fetches:
        calls = (
            c for c in store.logs.calls() if not found or found.id == c.get("id") or found.url == c.get("url")
        )
        return [CallEntry(record=call) for call in reversed(deque(calls, maxlen=limit))]
    if found is None:
        return [CommitEntry(**asdict(commit)) for commit in store.history.commits(limit)]
    return [
        VersionEntry(
            id=found.id,
            version=number,
            blob=row.get("blob") or "",
            fetched_at=row["fetched_at"],
            event=row["event"],
            reason=row.get("reason"),
            tool=row.get("tool") or "",
            bytes=row.get("bytes", 0),
            title=one_line(row.get("title") or ""),
            private=bool(row.get("private")),
            provenance=provenance(row),
        )
        for number, row in list(enumerate(found.versions, 1))[::-1][:limit]
    ]
