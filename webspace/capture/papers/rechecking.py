"""Ask the registry about works that the space already has."""

from __future__ import annotations

from collections.abc import Iterable

from webspace import clock
from webspace.capture.papers.registry import Registry
from webspace.context.context import Context
from webspace.context.works.standing import standing_of
from webspace.context.works.work import Work
from webspace.store import ledger
from webspace.terminal import one_line


def recheck(
    ctx: Context, works: Iterable[Work], *, again: bool, registry: Registry | None = None
) -> tuple[list[str], list[str]]:
    """Gives a line for each new notice, and one for each service that did not answer. It commits.

    Without `again`, a work that has been asked about once is passed over.
    """
    store, registry, news = ctx.require_store(), registry or Registry(ctx), list[str]()
    try:
        for work in {work.id: work for work in works}.values():
            clock.check_cancelled()
            if registry.describe_work(work, again=again):
                before = standing_of(work.described).sentences
                now = standing_of(ledger.description(store.index.rows(work.id))).sentences
                news += [
                    f"{work.id}  {one_line(work.title, 70)}: {line}" for line in now if line not in before
                ]
    finally:
        ctx.commit()
    return news, registry.services.problems
