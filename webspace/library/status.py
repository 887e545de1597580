"""Sum up a space."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from webspace import urls
from webspace.context.context import Context
from webspace.hints import Command, Hint, joined
from webspace.results import Result, counted
from webspace.store import nesting
from webspace.store.layout import FORMAT

_TOP_SITES = 5


@dataclass(frozen=True, kw_only=True)
class SpaceStatus(Result):
    name: str
    path: str
    topic: str
    format: int
    sources: int
    versions: int
    aliases: int
    gone: int
    bytes: int
    #: The sites with the most sources.
    sites: dict[str, int]
    last_capture: str | None
    #: The git folder; None until something is committed.
    history: str | None
    uncommitted: bool
    #: For a space inside another repository: how to keep its old versions.
    advice: str | None = None

    def __str__(self) -> str:
        lines = [
            f"Space:   {self.name} ({self.path})",
            f"Topic:   {self.topic}" if self.topic else "",
            f"Sources: {self.sources:,} ({self.bytes / 1e6:.1f} MB), {counted(self.versions, 'version')}, "
            f"{self.aliases:,} aliased" + (f", {self.gone:,} gone from the web" if self.gone else ""),
            "Sites:   " + ", ".join(f"{site} ({n:,})" for site, n in self.sites.items())
            if self.sites
            else "",
            f"Latest:  {self.last_capture[:19]}Z" if self.last_capture else "",
            f"History: {self.history or 'none yet'}",
            Hint("Some captures are not committed yet; ", Command("check", repair=True), " does it.")
            if self.uncommitted
            else "",
            self.advice or "",
        ]
        return joined("\n", lines)


def status(ctx: Context) -> SpaceStatus:
    """How much the space holds, from where, and where its history is."""
    store = ctx.require_store()
    totals: Counter[str] = Counter()
    sites: Counter[str] = Counter()
    latest = None
    for source in store.index.sources():
        latest = latest or source.current["fetched_at"]
        totals.update(versions=len(source.versions), aliases=len(source.aliases), gone=int(source.gone))
        sites[urls.site(source.url) or "own files"] += 1
    count, size = store.index.totals()
    repository = store.history.repository()
    return SpaceStatus(
        name=store.name,
        path=str(store.root),
        topic=store.topic,
        format=FORMAT,
        sources=count,
        versions=totals["versions"],
        aliases=totals["aliases"],
        gone=totals["gone"],
        bytes=size,
        sites=dict(sites.most_common(_TOP_SITES)),
        last_capture=latest,
        history=str(repository.git_dir) if repository else None,
        uncommitted=store.writer.has_unfinished_work(),
        advice=nesting.advice(store),
    )
