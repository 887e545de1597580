"""What `import` gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from webspace.errors import WebspaceError
from webspace.results import Result, counted
from webspace.terminal import one_line

ImportStatus = Literal["new", "updated", "same", "uncaptured", "failed", "unreadable", "skipped"]

_MEANINGS: dict[ImportStatus, str] = {
    "new": "new",
    "updated": "updated",
    "same": "already here",
    "uncaptured": "without an address",
    "failed": "not captured",
    "unreadable": "unreadable",
    "skipped": "skipped",
}


@dataclass(frozen=True, kw_only=True)
class ImportedEntry(Result):
    """What became of one entry. Its `str()` is a line that `import` reads: an address, or a comment."""

    #: The file, folder or feed that holds it.
    origin: str
    line: int | None = None
    #: `uncaptured` has no address or file, and `failed` could not be captured. Both are in the bibliography.
    status: ImportStatus
    title: str = ""
    url: str | None = None
    id: str | None = None
    key: str | None = None
    #: Why it is `failed` or `unreadable`.
    error: WebspaceError | None = None
    #: Why it is `skipped` or `uncaptured`, and any value that could not be kept as it was.
    notes: list[str] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return self.error is not None

    @property
    def needs_attention(self) -> bool:
        return bool(self.error or self.notes)

    def __str__(self) -> str:
        place = f"{self.origin}, line {self.line}" if self.line else self.origin
        label = f"@{self.key}" if self.key else one_line(self.title, 60)
        reasons = [str(self.error)] if self.error else []
        outcome = " ".join([*reasons, *self.notes]) or _MEANINGS[self.status]
        comment = one_line(f"# {place}{f' ({label})' if label else ''}: {outcome}", 1000)
        return f"{self.url}  {comment}" if self.url and self.status in ("new", "failed") else comment


@dataclass(frozen=True, kw_only=True)
class Imported(Result):
    dry_run: bool
    #: How many entries had each status.
    counts: dict[str, int]
    #: In the order read. Empty if they went to `on_result`.
    entries: list[ImportedEntry]
    #: Attached files that were not added. Each is named in the notes of its entry.
    attachments_left_out: int

    @property
    def failed(self) -> bool:
        return bool(self.counts.get("failed") or self.counts.get("unreadable"))

    def summary(self) -> str:
        total = sum(self.counts.values())
        parts = ", ".join(
            f"{self.counts[name]:,} {words}" for name, words in _MEANINGS.items() if self.counts.get(name)
        )
        lines = [f"{total:,} {'entry' if total == 1 else 'entries'}{': ' if parts else ''}{parts}."]
        if self.attachments_left_out:
            lines.append(
                f"Left out {counted(self.attachments_left_out, 'attached file')}: missing, or not plainly "
                "the entry's own."
            )
        if self.dry_run:
            lines.append("This was a dry run: nothing was captured or written.")
        elif self.counts.get("failed"):
            lines.append("What was not captured keeps its metadata. Import it again to retry.")
        return "\n".join(f"# {line}" for line in lines)

    def __str__(self) -> str:
        return "\n".join([*(str(entry) for entry in self.entries if entry.needs_attention), self.summary()])
