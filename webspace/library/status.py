"""Sum up a space."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from webspace import urls
from webspace.context.context import Context
from webspace.context.works.standing import standing_of
from webspace.hints import Command, Hint, joined
from webspace.results import Result, counted
from webspace.store import nesting
from webspace.store.layout import FORMAT, PRIVATE_SOURCES
from webspace.store.ledger import Source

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
    #: How many of the sources are private, archived copies, and retracted papers.
    private: int
    archived: int
    retracted: int
    #: The user's files that stand for a link, and those that only claim to be saved from an address.
    stand_ins: int
    claimed: int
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
            f"Of them: {self._kinds()}" if self._kinds() else "",
            f"Private: {self.private:,}, only in {PRIVATE_SOURCES}/. No push or clone is a backup of those."
            if self.private
            else "",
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

    def _kinds(self) -> str:
        kinds = {
            "retracted": self.retracted,
            "from an archive": self.archived,
            "standing for a link": self.stand_ins,
            "only claiming an address": self.claimed,
        }
        return ", ".join(f"{count:,} {words}" for words, count in kinds.items() if count)


def status(ctx: Context) -> SpaceStatus:
    """How much the space holds, from where, and where its history is."""
    store = ctx.require_store()
    totals: Counter[str] = Counter()
    sites: Counter[str] = Counter()
    latest = None
    for source in store.index.sources():
        latest = latest or source.current["fetched_at"]
        totals.update(versions=len(source.versions), aliases=len(source.aliases), gone=int(source.gone))
        totals.update(_kinds_of(source))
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
        private=totals["private"],
        archived=totals["archived"],
        retracted=totals["retracted"],
        stand_ins=totals["stand_in"],
        claimed=totals["claimed"],
        bytes=size,
        sites=dict(sites.most_common(_TOP_SITES)),
        last_capture=latest,
        history=str(repository.git_dir) if repository else None,
        uncommitted=store.writer.has_unfinished_work(),
        advice=nesting.advice(store),
    )


def _kinds_of(source: Source) -> list[str]:
    row = source.current
    kinds = {
        "private": source.private,
        "archived": row.get("archived_at"),
        "retracted": standing_of(source.described).is_retracted,
        "stand_in": row.get("stands_for"),
        "claimed": row.get("saved_from") and not row.get("stands_for"),
    }
    return [kind for kind, applies in kinds.items() if applies]
