"""Check the citations in Markdown notes."""

from __future__ import annotations

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from webspace import clock
from webspace.errors import WebspaceError, file_errors, require
from webspace.hints import Command, Hint, InShell
from webspace.ops.common.context import Context
from webspace.ops.common.paths import permitted
from webspace.ops.evidence.note_files import MAX_NOTE_BYTES, notes_under, read_note
from webspace.ops.evidence.verdicts import STATUSES, CitationChecker, Verdict
from webspace.results import Result, counted
from webspace.store.layout import enclosing_space, is_space
from webspace.store.store import Store
from webspace.text.notes import Citation, parse_citations

log = logging.getLogger("webspace")

MAX_LISTED = 20
_SEE_THE_REST = Hint(
    InShell("`citations` has them all", Hint("fix these and call ", Command("verify"), " again"))
)


@dataclass(frozen=True, kw_only=True)
class Verified(Result):
    citations: list[Verdict]
    #: The notes that were read.
    files: list[str]
    #: How many citations have each status.
    counts: dict[str, int]
    _see_the_rest: str = field(default=_SEE_THE_REST, repr=False)

    @property
    def failed(self) -> bool:
        return any(citation.failed for citation in self.citations)

    def summary(self) -> str:
        seen = f"{counted(len(self.citations), 'citation')} in {counted(len(self.files), 'file')}"
        if not self.citations:
            return f"Saw {seen}: nothing was checked. A citation is a quotation followed by a link."
        return f"Checked {seen}: {', '.join(f'{n:,} {status}' for status, n in self.counts.items() if n)}."

    def describe(self, most: int | None = None) -> str:
        """The citations that need a look, then the counts."""
        listed = [citation for citation in self.citations if citation.status != "ok" or citation.reason]
        if most is None or len(listed) <= most:
            return "\n".join([*map(str, listed), self.summary()])
        worst = sorted(listed, key=lambda citation: -STATUSES.index(citation.status))[:most]
        more = f"... and {len(listed) - most:,} more: {self._see_the_rest}."
        return "\n".join([*map(str, worst), more, self.summary()])

    def __str__(self) -> str:
        return self.describe(MAX_LISTED)


def verify(
    ctx: Context,
    files: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = (),
    *,
    text: str | None = None,
    strict: bool = False,
) -> Verified:
    """Check every citation in these files and folders and in `text`; with neither, in all the space's notes.

    With `strict`, an outdated citation fails too. When no space is open, each file is checked against the
    space that contains it.
    """
    names = [files] if isinstance(files, str | os.PathLike) else list(files)
    require(len(text or "") <= MAX_NOTE_BYTES, "text is too long.", "Check it in parts.")
    paths = (
        [path for name in names for path in _named(ctx, Path(name))]
        if names or text is not None
        else list(_space_notes(ctx))
    )
    notes = {path: _label(ctx, path) for path in paths}
    by_space: dict[Path | None, list[tuple[str, Citation]]] = defaultdict(list)
    for path, label in notes.items():
        root = None if ctx.store else enclosing_space(path.resolve().parent)
        for citation in parse_citations(read_note(path)):
            by_space[root].append((label, citation))
    for citation in parse_citations(text or ""):
        by_space[None].append(("-", citation))
    verdicts = []
    for root, citations in by_space.items():
        with closing(Store(root)) if root else nullcontext(ctx.require_store()) as store:
            verdicts += _verdicts(CitationChecker(store, strict=strict), citations)
    tally = Counter(verdict.status for verdict in verdicts)
    result = Verified(
        citations=verdicts,
        files=[*notes.values(), *([] if text is None else ["-"])],
        counts={status: tally[status] for status in STATUSES},
    )
    ctx.log(
        "verify", status="failed" if result.failed else "ok", files=result.files[:50], counts=result.counts
    )
    return result


def verify_notes(ctx: Context, *, look_elsewhere: bool = False) -> list[Verdict]:
    """Check the citations in all the space's notes. An unreadable note is skipped with a warning."""
    store = ctx.require_store()
    citations: list[tuple[str, Citation]] = []
    for path in _space_notes(ctx):
        try:
            with file_errors():
                found = parse_citations(read_note(path))
            citations += [(path.relative_to(store.root).as_posix(), citation) for citation in found]
        except WebspaceError as error:
            log.warning("Citations not checked. %s", error.message)
    return _verdicts(CitationChecker(store, look_elsewhere=look_elsewhere), citations)


def _verdicts(checker: CitationChecker, citations: list[tuple[str, Citation]]) -> list[Verdict]:
    verdicts: dict[int, Verdict | None] = dict.fromkeys(range(len(citations)))
    with closing(checker):
        # Source by source, so that each text is prepared once and few are held in memory.
        for position in sorted(verdicts, key=lambda position: citations[position][1].url):
            clock.check_cancelled()
            verdicts[position] = checker.verdict(*citations[position])
    return [verdict for verdict in verdicts.values() if verdict]


def _space_notes(ctx: Context) -> Iterator[Path]:
    return _permitted_notes(ctx, ctx.require_store().root)


def _permitted_notes(ctx: Context, folder: Path) -> Iterator[Path]:
    for path in notes_under(folder):
        try:
            yield permitted(ctx, path, writing=False)
        except WebspaceError:
            continue


def _named(ctx: Context, name: Path) -> Iterator[Path]:
    """A relative name is tried from the working directory, then from the top of the space."""
    require("\0" not in str(name), "A file name cannot hold a NUL.")
    path = Path(os.path.abspath(os.path.expanduser(name)))
    if ctx.store and (ctx.confined or not os.path.exists(path)) and not name.is_absolute():
        inside = ctx.store.root / name
        path = inside if ctx.confined or os.path.exists(inside) else path
    path = permitted(ctx, path, writing=False)
    if path.is_dir():
        yield from _permitted_notes(ctx, path)
    # A hook or a glob may name stored sources too. Skip them: their quotations are not the user's.
    elif not (path.parent.name == "source" and is_space(path.parent.parent) and path.is_file()):
        yield path


def _label(ctx: Context, path: Path) -> str:
    """The path to show: relative to the working directory for a person, and to the space for a model."""
    base = ctx.store.root if ctx.store and ctx.confined else Path.cwd()
    shares_space = ctx.store and all(place.is_relative_to(ctx.store.root) for place in (base, path))
    if shares_space or path.is_relative_to(base):
        return Path(os.path.relpath(path, base)).as_posix()
    in_space = ctx.store and path.is_relative_to(ctx.store.root)
    return path.relative_to(ctx.store.root).as_posix() if ctx.store and in_space else str(path)
