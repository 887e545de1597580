"""Compare a space with what it was at a commit or a date, as the reviewer of a pull request would."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from webspace import clock
from webspace.capture.outside import is_private
from webspace.context.versions import parse_moment
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.notes.files import NOTE_SUFFIXES, decode_note
from webspace.review import changes
from webspace.review.changes import Comparison
from webspace.review.reading.tracing import TracedClaim, worst_first
from webspace.review.reporting.withholding import Withholding
from webspace.store import files, ledger
from webspace.store.damage import Damage, Survey, unsafe_paths
from webspace.store.layout import LEDGER, is_private_file
from webspace.store.ledger import Row, Source
from webspace.store.reading import Reader
from webspace.store.store import Store


@dataclass(frozen=True)
class Past:
    """A space as it was. With no arguments, as it was before anything was captured."""

    #: What it was called, with the commit or the time that this stands for.
    label: str = ""
    sources: dict[str, Source] = field(default_factory=dict)
    #: Gives a file's bytes, or None if it was not there. A date has no files, so all claims count as new.
    file: Callable[[str], bytes | None] = lambda _: None


@dataclass(frozen=True)
class Review:
    since: str
    added: list[Source]
    changed: list[Comparison]
    #: Only the extractor changed.
    reextracted: list[Source]
    removed: list[Source]
    #: They have begun to answer 404 or 410.
    gone: list[Source]
    claims: list[TracedClaim]
    #: The claims that need a look: those that are new or cite a source that has changed, and the others.
    broken: list[TracedClaim]
    broken_before: list[TracedClaim]
    damage: list[Damage]


def past_of(store: Store, since: str) -> Past:
    if (moment := parse_moment(since)) is not None:
        found = (_source_at(store, source, moment) for source in store.index.sources(removed=True))
        return Past(clock.readable(max(0, moment)), {source.id: source for source in found if source})
    for reader in _readers(store):
        if commit := reader.object_id(f"{since}^{{commit}}"):
            rows: dict[str, list[Row]] = defaultdict(list)
            for record in files.parse_records((reader.file_at(commit, LEDGER) or b"").splitlines()):
                if ledger.is_row(record):
                    rows[record["id"]].append(record)
            sources = {source.id: source for source in map(ledger.fold, rows.values()) if source}
            label = commit[:10] if commit.startswith(since) else f"{since} ({commit[:10]})"
            return Past(label, sources, functools.partial(reader.file_at, commit))
    raise WebspaceError(
        "unknown_version",
        f"{since!r} is not a commit of this space, a date or an age.",
        Hint(Command("log"), " lists the commits; a shallow clone lacks older ones. An age looks like 7d."),
    )


def review(store: Store, past: Past, claims: list[TracedClaim], withheld: Withholding) -> Review:
    before = {s.id: s for s in past.sources.values() if not (s.removed or is_private(s))}
    now = {source.id: source for source in withheld.public if not source.removed}
    added = [source for source in now.values() if source.id not in before]
    removed = [source for source in before.values() if source.id not in now]
    changed, reextracted = [], []
    for source in now.values():
        clock.check_cancelled()
        old = before[source.id].current if source.id in before else source.current
        if ledger.blobs(old) == ledger.blobs(source.current):
            continue
        if changes.cause_of(source, old, source.current) == "extractor":
            reextracted.append(source)
        else:
            changed.append(changes.compare(store, source, old, source.current, for_reading=True))
    touched = {source.id for source in (*added, *removed, *reextracted, *(c.source for c in changed))}
    broken, broken_before = _split(past, touched, removed, claims)
    return Review(
        since=past.label,
        added=added,
        changed=changed,
        reextracted=reextracted,
        removed=removed,
        gone=[s for s in now.values() if s.gone and not (s.id in before and before[s.id].gone)],
        claims=claims,
        broken=worst_first(broken),
        broken_before=worst_first(broken_before),
        damage=[found for found in _damage(store) if not is_private_file(found.path)],
    )


def _damage(store: Store) -> list[Damage]:
    """What `check` finds. If one of the space's folders is a link, nothing is read through it."""
    unsafe = unsafe_paths(store)
    return unsafe + (Survey(store).damage() if all(found.path.endswith(".md") for found in unsafe) else [])


def _readers(store: Store) -> list[Reader]:
    """A space inside a repository has two histories. A pull request's `main` is that of the outer one."""
    readers = store.history.readers()
    return readers[::-1] if readers and readers[-1].blob_at("HEAD", LEDGER) else readers


def _source_at(store: Store, source: Source, moment: float) -> Source | None:
    if source.touched <= moment:
        return source
    return ledger.fold(
        [r for r in store.index.rows(source.id) if clock.seconds_of(r["fetched_at"]) <= moment]
    )


def _split(
    past: Past, touched: set[str], removed: list[Source], claims: list[TracedClaim]
) -> tuple[list[TracedClaim], list[TracedClaim]]:
    """The claims that need a look: those that the change touched, and the others."""

    @functools.lru_cache(1)
    def wording(file: str) -> str:
        """Every claim of a Word file or a PDF counts as new."""
        is_text = file.lower().endswith((*NOTE_SUFFIXES, ".txt"))
        return " ".join(decode_note((past.file(file) if is_text else None) or b"", file).split())

    lost = {source.url for source in removed}
    broken: list[TracedClaim] = []
    broken_before: list[TracedClaim] = []
    for traced in (traced for traced in claims if traced.claim.needs_attention):
        claim = traced.claim
        earlier = wording(traced.report)
        addresses = {url.partition("#")[0] for url in claim.urls}
        # A footnote or a numbered reference keeps the address far from the claim.
        parts = [" ".join(traced.written.split()), *addresses]
        is_new = not all(part in earlier for part in parts)
        cites_change = addresses & lost or any(backing.source.id in touched for backing in traced.backings)
        (broken if is_new or cites_change else broken_before).append(traced)
    return broken, broken_before
