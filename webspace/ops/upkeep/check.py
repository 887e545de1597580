"""Find damage in a space; repair it, or prune old files."""

from __future__ import annotations

import os
from contextlib import nullcontext
from dataclasses import dataclass

from webspace.hints import Command, Hint, Option
from webspace.ops.common.context import Context
from webspace.ops.common.versions import require_moment
from webspace.results import Result, counted
from webspace.store import damage
from webspace.store import prune as pruning
from webspace.store.damage import Damage, Survey
from webspace.store.layout import PRIVATE
from webspace.store.repair import Repair
from webspace.store.store import Store

_MOST_SHOWN = 50


@dataclass(frozen=True, kw_only=True)
class Problem(Result):
    kind: str
    path: str
    line: int | None
    message: str
    repaired: bool
    #: What the repair did, or what is left for the user to do.
    action: str

    def __str__(self) -> str:
        place = self.path + (f":{self.line}" if self.line else "")
        return f"{place}: {self.kind}: {self.message} {self.action}".rstrip()


@dataclass(frozen=True, kw_only=True)
class Checked(Result):
    ok: bool
    sources: int
    problems: list[Problem]
    #: Old versions that this copy lacks, as a shallow clone does. They are no damage.
    unavailable_versions: int
    pruned_files: int
    pruned_bytes: int
    _repairing: bool
    _pruning: bool

    @property
    def failed(self) -> bool:
        return not self.ok

    def __str__(self) -> str:
        problems = sorted(self.problems, key=lambda problem: problem.repaired)
        lines = [str(problem) for problem in problems[:_MOST_SHOWN]]
        if len(problems) > _MOST_SHOWN:
            lines.append(
                Hint(f"and {len(problems) - _MOST_SHOWN:,} more; ", Option("json", True), " lists them all")
            )
        verdict = counted(len(problems), "problem") if problems else "no problems"
        if problems and self._repairing:
            verdict += f", {sum(problem.repaired for problem in problems):,} repaired"
        lines.append(f"Checked {counted(self.sources, 'source')}: {verdict}.")
        if problems and not self._repairing:
            lines.append(Hint(Command("check", repair=True), " mends them, and discards no text."))
        if self.unavailable_versions:
            lines.append(f"This copy's history lacks {counted(self.unavailable_versions, 'version')}.")
        if self._pruning:
            lines.append(f"Pruned {counted(self.pruned_files, 'file')} ({self.pruned_bytes / 1e6:.1f} MB).")
        return "\n".join(lines)


def check(ctx: Context, *, repair: bool = False, prune: bool = False, older_than: str = "30d") -> Checked:
    """Compare the ledger, the files and history. Alone, this changes nothing.

    `prune` deletes raw bodies that no present version came from, and screenshots older than `older_than`.
    """
    store = ctx.require_store()
    cutoff = require_moment("older_than", older_than)
    links = damage.links(store)
    actions = {}
    if repair:
        for link in links:
            (store.root / link.path).unlink()
            actions[link.path] = "Removed the link."
    elif any(not link.path.endswith(".md") for link in links):
        return _result(links, links, actions, None, repair, None)
    writes = repair or prune
    # With no private folder, or no right to write there, no writer can be at work.
    with store.writer.locked(recover=False) if writes or _may_lock(store) else nullcontext():
        survey = Survey(store)
        found = left = links + survey.damage()
        if repair and found:
            store.writer.recover()
            mending = Repair(store)
            mending.run(Survey(store))
            actions = mending.actions | actions
            survey = Survey(store)
            left = survey.damage()
        # A damaged ledger cannot say which bodies are needed.
        pruned = pruning.prune(store, cutoff) if prune and not left else None
    if pruned:
        ctx.user_cache.prune()
    return _result(found, left, actions, survey, repair, pruned)


def _may_lock(store: Store) -> bool:
    return os.access(store.root / PRIVATE, os.W_OK)


def _result(
    found: list[Damage],
    left: list[Damage],
    actions: dict[str, str],
    survey: Survey | None,
    repairing: bool,
    pruned: tuple[int, int] | None,
) -> Checked:
    unmended = set(left)
    problems = [
        Problem(**vars(item), repaired=item not in unmended, action=actions.get(item.path, ""))
        for item in dict.fromkeys(found + left)
    ]
    return Checked(
        ok=not left,
        sources=sum(not source.removed for source in survey.sources) if survey else 0,
        problems=problems,
        unavailable_versions=len(survey.unavailable()) if survey else 0,
        pruned_files=pruned[0] if pruned else 0,
        pruned_bytes=pruned[1] if pruned else 0,
        _repairing=repairing,
        _pruning=pruned is not None,
    )
