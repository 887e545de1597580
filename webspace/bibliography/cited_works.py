"""Which works the space's notes cite, and by which keys."""

from __future__ import annotations

from dataclasses import dataclass, field

from webspace.bibliography.for_reports import SpaceBibliography
from webspace.context.context import Context
from webspace.context.works.work import Work
from webspace.notes.files import readable_notes
from webspace.notes.reading import references_in


@dataclass(frozen=True)
class CitedWorks:
    #: For the id of each work that is cited, the keys that the notes use. Empty if they only link to it.
    keys: dict[str, list[str]] = field(default_factory=dict)
    unknown_keys: list[str] = field(default_factory=list)


class _Library:
    def __init__(self, ctx: Context) -> None:
        self._works = ctx.works
        self.bibliography = SpaceBibliography(ctx, lambda: self._works)

    def is_known(self, address: str) -> bool:
        return address.startswith("@") and bool(self._works.named(address))


def cited_works(ctx: Context, *, keys_only: bool) -> CitedWorks:
    """With `keys_only`, links and identifiers are not followed."""
    cited = CitedWorks()
    for reference in _references(ctx, keys_only):
        key = reference[1:] if reference.startswith("@") else None
        if work := (key or not keys_only) and _work(ctx, reference):
            cited.keys.setdefault(work.id, []).extend([key] if key else [])
        elif key:
            cited.unknown_keys.append(key)
    return cited


def _references(ctx: Context, keys_only: bool) -> list[str]:
    library = _Library(ctx)
    found: dict[str, None] = {}
    for _, note in readable_notes(ctx):
        if "@" in note or "cite" in note or not keys_only:
            found |= dict.fromkeys(references_in(note, library))
    return list(found)


def _work(ctx: Context, reference: str) -> Work | None:
    if "source/" in reference and "://" not in reference:
        source = ctx.require_store().index.with_file(
            f"source/{reference.partition('#')[0].rpartition('/')[2]}"
        )
        return ctx.works.of(source) if source and not source.removed else None
    return ctx.works.named(reference)
