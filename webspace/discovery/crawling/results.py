"""What a crawl reports."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from webspace.errors import WebspaceError
from webspace.results import Result, counted
from webspace.terminal import one_line

_SHOWN = 40
_SHOWN_FAILURES = 15
_SKIPPED = {
    "outside": "outside the start path",
    "not_a_page": "not pages",
    "excluded": "excluded",
    "robots": "barred by robots.txt",
    "too_deep": "past the depth",
    "redirected": "redirected out of the crawl",
    "trap": "in link traps",
    "credential": "with a credential of their own",
}


@dataclass(frozen=True, kw_only=True)
class CrawledPage(Result):
    #: A fetch's status, or `failed`, or `kept` if the space had the page and it was not requested.
    status: str
    url: str
    depth: int
    id: str | None = None
    title: str | None = None
    file: str | None = None
    #: The source stays on this machine until it is shared.
    private: bool = False
    error: WebspaceError | None = None

    @property
    def failed(self) -> bool:
        return self.error is not None

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in super().to_dict().items() if key != "error" or value}

    def __str__(self) -> str:
        about = f"{self.error.code}: {self.error.message}" if self.error else one_line(self.title or "", 70)
        return f"{self.status:9} " + "  ".join(filter(None, [self.id, self.url, about]))


@dataclass(frozen=True, kw_only=True)
class Crawled(Result):
    #: The host and path that were crawled.
    url: str
    dry_run: bool
    pages: list[CrawledPage]
    #: How many of the site's addresses were passed over, by reason.
    skipped: dict[str, int]
    #: Addresses that were found and not reached.
    remaining: int
    warnings: list[str]
    _all_pages: str = field(default="", repr=False)

    @property
    def failed(self) -> bool:
        return any(page.failed for page in self.pages)

    def summary(self) -> str:
        counts = Counter(page.status for page in self.pages)
        done = ", ".join(f"{count:,} {status}" for status, count in counts.items()) or "nothing to collect"
        opening = "Dry run, nothing stored." if self.dry_run else "Crawled"
        lines = [f"{opening} {counted(len(self.pages), 'page')} of {self.url}: {done}."]
        if private := sum(page.private for page in self.pages):
            lines.append(f"Private, and so out of git, reports and exports: {counted(private, 'page')}.")
        if self.skipped:
            lines.append(
                f"Skipped: {', '.join(f'{n:,} {_SKIPPED[why]}' for why, n in self.skipped.items())}."
            )
        return "\n".join([*lines, *(f"Warning: {warning}" for warning in self.warnings)])

    def __str__(self) -> str:
        listed = [page for page in self.pages if not page.failed][:_SHOWN]
        listed += [page for page in self.pages if page.failed][:_SHOWN_FAILURES]
        rest = len(self.pages) - len(listed)
        return "\n".join(
            [*map(str, listed), *([f"[{rest:,} more. {self._all_pages}]"] * bool(rest)), self.summary()]
        )
