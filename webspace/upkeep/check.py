"""Find damage in a space; repair it, or prune old files."""

from __future__ import annotations

import os
from contextlib import closing, nullcontext
from dataclasses import dataclass

from webspace.context.context import Context
from webspace.context.versions import require_moment
from webspace.context.works.catalogue import Works
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint, Option, joined
from webspace.library.sources import SourceEntry
from webspace.results import Result, counted
from webspace.store import damage, prune as pruning
from webspace.store.damage import Damage, Survey
from webspace.store.index import Index
from webspace.store.layout import LEDGER, PRIVATE
from webspace.store.private_damage import PrivateSurvey
from webspace.store.repair import Repair
from webspace.store.store import Store
from webspace.terminal import one_line

_MOST_SHOWN = 50
_NOT_FOR_REPAIR = ("key_clash", "private_in_git")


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
        return joined(" ", [f"{place}: {self.kind}:", self.message, self.action])


@dataclass(frozen=True, kw_only=True)
class Checked(Result):
    ok: bool
    sources: int
    problems: list[Problem]
    #: Versions that the ledger names but this copy lacks, as a shallow clone does. They leave `ok` true.
    unavailable_versions: int
    #: Rows that a wrong clock dated in the future. They leave `ok` true.
    future_rows: int
    #: Sources that were captured while signed in and are in git, though never shared. They leave `ok` true.
    signed_in: list[SourceEntry]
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
        lines += [f"signed in: {s.id}  {one_line(s.title, 70)}  {s.url}" for s in self.signed_in]
        lines.append(f"Checked {counted(self.sources, 'source')}: {self._verdict()}.")
        if not self._repairing and any(problem.kind not in _NOT_FOR_REPAIR for problem in problems):
            lines.append(Hint(Command("check", repair=True), " mends what it can, and discards no text."))
        if self.unavailable_versions:
            lines.append(
                "Quotes from a missing version cannot be checked. Get the full history from where the space "
                "was made; in a shallow clone, run `git fetch --unshallow`."
            )
        if self.signed_in:
            purge, share = Command("remove", "SOURCE", purge=True), Command("share", "SOURCE")
            lines.append(
                Hint(
                    "Every clone has those. ",
                    purge,
                    " takes one out of history; ",
                    share,
                    " says that it may stay.",
                )
            )
        if self.future_rows:
            lines.append("Either this machine's clock is wrong, or the clock that dated them was.")
        if self._pruning:
            lines.append(f"Pruned {counted(self.pruned_files, 'file')} ({self.pruned_bytes / 1e6:.1f} MB).")
        return "\n".join(lines)

    def _verdict(self) -> str:
        findings = [counted(len(self.problems), "problem")] if self.problems else []
        if self.problems and self._repairing:
            findings[0] += f", {sum(problem.repaired for problem in self.problems):,} repaired"
        if self.unavailable_versions:
            findings.append(f"this copy's history lacks {counted(self.unavailable_versions, 'version')}")
        if self.signed_in:
            findings.append(f"git has {counted(len(self.signed_in), 'source')} captured while signed in")
        if self.future_rows:
            findings.append(f"the ledger has {counted(self.future_rows, 'row')} dated in the future")
        return "; ".join(findings) or "no problems"


def check(ctx: Context, *, repair: bool = False, prune: bool = False, older_than: str = "30d") -> Checked:
    """Compare the ledger, the files and history. Alone, this changes nothing.

    `prune` deletes raw bodies that no present version came from, and screenshots older than `older_than`.
    """
    store = ctx.require_store()
    cutoff = require_moment("older_than", older_than)
    unsafe = damage.unsafe_paths(store)
    mending = Repair(store)
    if repair:
        mending.remove_unsafe(unsafe)
    elif any(not found.path.endswith(".md") for found in unsafe):
        return _result(unsafe, unsafe, {}, None, None, repair, None)
    writes = repair or prune
    # A check alone takes the lock only if it can: it must work on a read-only space, and create nothing.
    with store.writer.locked(recover=False) if writes or _may_lock(store) else nullcontext():
        survey, private = Survey(store), PrivateSurvey(store)
        found = left = unsafe + survey.damage() + private.damage()
        if repair and found:
            stopped = _attempt(mending, survey)
            mending.actions |= PrivateSurvey(store).mend()
            survey, private = Survey(store), PrivateSurvey(store)
            left = survey.damage() + private.damage() + stopped + mending.lost_versions(found, survey)
        # A damaged ledger cannot say which bodies are needed.
        pruned = pruning.prune(store, cutoff) if prune and not left else None
        clashes = _key_clashes(ctx, store) if survey.has_descriptions or private.sources else []
    if pruned:
        ctx.user_cache.prune()
    return _result(found, left + clashes, mending.actions, survey, private, repair, pruned)


def _key_clashes(ctx: Context, store: Store) -> list[Damage]:
    with closing(Index(store.layout, in_memory=True)) as index:
        clashes = Works(index, ctx.settings.resolvers).contested()
        return [Damage("key_clash", LEDGER, joined(" ", [clash.message, clash.hint])) for clash in clashes]


def _attempt(mending: Repair, survey: Survey) -> list[Damage]:
    """Run the repair. If git stops it, give that as one more problem, beside those that were found."""
    try:
        mending.run(survey)
    except WebspaceError as error:
        if error.code != "git_error":
            raise
        advice = "Restore the git folder from a clone or a backup, or move it away to start a new history."
        return [Damage("damaged_history", ".", f"The repair stopped. {error.message} {advice}")]
    return []


def _may_lock(store: Store) -> bool:
    return os.access(store.root / PRIVATE, os.W_OK)


def _result(
    found: list[Damage],
    left: list[Damage],
    actions: dict[str, str],
    survey: Survey | None,
    private: PrivateSurvey | None,
    repairing: bool,
    pruned: tuple[int, int] | None,
) -> Checked:
    unmended = set(left)
    problems = [
        Problem(
            **vars(item),
            repaired=item not in unmended,
            action="" if item.kind in _NOT_FOR_REPAIR else actions.get(item.path, ""),
        )
        for item in dict.fromkeys(found + left)
    ]
    sources = [*survey.sources, *private.sources] if survey and private else []
    return Checked(
        ok=not left,
        sources=len({source.id for source in sources if not source.removed}),
        problems=problems,
        unavailable_versions=len(survey.unavailable() | private.unavailable()) if survey and private else 0,
        future_rows=survey.future_rows if survey else 0,
        signed_in=[SourceEntry.of(source) for source in survey.signed_in] if survey else [],
        pruned_files=pruned[0] if pruned else 0,
        pruned_bytes=pruned[1] if pruned else 0,
        _repairing=repairing,
        _pruning=pruned is not None,
    )
