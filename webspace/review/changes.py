"""What changed between two versions of a source, and why."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from webspace import clock
from webspace.audit.captured import captured_text
from webspace.errors import WebspaceError
from webspace.review.readable_diffs import readable_hunks
from webspace.review.word_diffs import Hunk, Segment, diff_words
from webspace.store import ledger
from webspace.store.ledger import Row, Source
from webspace.store.source_file import SourceText
from webspace.store.store import Store

#: What made the texts differ. `both` is the page and the extractor; `hand` is an edit to the stored file.
Cause = Literal["page", "extractor", "both", "hand"]

EXPLANATIONS: dict[Cause, str] = {
    "page": "",
    "extractor": "The page did not change. Only webspace's extractor did, so its text was extracted again.",
    "both": "The extractor changed between these captures, so some edits may not be the page's.",
    "hand": "The stored file was edited by hand after its capture. The page did not say this.",
}


@dataclass(frozen=True)
class Comparison:
    source: Source
    old: Row
    #: The same as `old` for an edit by hand.
    new: Row
    cause: Cause
    #: None if this copy of the space lacks one of the texts.
    hunks: list[Hunk] | None

    @property
    def explanation(self) -> str:
        return EXPLANATIONS[self.cause]


def compare(store: Store, source: Source, old: Row, new: Row, *, for_reading: bool = False) -> Comparison:
    """Compare two versions. `for_reading` gives more context, and no markup."""
    hunks: list[Hunk] | None = []
    if ledger.text_file(old) and ledger.text_file(new) and old != new:
        before, after = captured_text(store, old), captured_text(store, new)
        titles = [f"title: {version.get('title') or ''}" for version in (old, new)]
        # The title is on the second line of the file.
        in_title = [dataclasses.replace(hunk, old_line=2, new_line=2) for hunk in diff_words(*titles)]
        hunks = in_title + _hunks(before, after, for_reading) if before and after else None
    return Comparison(source, old, new, cause_of(source, old, new), hunks)


def hand_edit(store: Store, source: Source, *, for_reading: bool = False) -> Comparison | None:
    """How the source's file differs from what was captured; None if it does not."""
    if source.removed or not is_edited(store, source):
        return None
    captured = captured_text(store, source.current)
    hunks = _hunks(captured, store.text(source), for_reading) if captured else None
    return Comparison(source, source.current, source.current, "hand", hunks)


def is_edited(store: Store, source: Source) -> bool:
    """Like `Store.is_edited`, but one row with a bad path does not end a survey of the whole space."""
    try:
        return store.is_edited(source)
    except WebspaceError as error:
        if error.code == "unsafe_path":
            return False
        raise


def cause_of(source: Source, old: Row, new: Row) -> Cause:
    if old not in source.versions or new not in source.versions:  # as on a branch that lacks a version
        return "page"
    first, last = sorted(source.versions.index(version) for version in (old, new))
    by_extractor = [is_reextraction(version) for version in source.versions[first + 1 : last + 1]]
    if by_extractor and all(by_extractor):
        return "extractor"
    # A clone has no raw bodies to extract again, so there an upgrade arrives together with the next change.
    extractors = {version["extractor"] for version in (old, new) if version.get("extractor")}
    return "both" if any(by_extractor) or len(extractors) > 1 else "page"


def is_reextraction(version: Row) -> bool:
    return version.get("reason") == "extractor"


def steps(sources: Iterable[Source]) -> list[tuple[Source, Row, Row]]:
    """Each time that a page was seen to change, newest first: its source, the old version and the new."""
    found = [
        (source, old, new)
        for source in sources
        for old, new in itertools.pairwise(source.versions)
        if ledger.blobs(old) != ledger.blobs(new) and not is_reextraction(new)
    ]
    return sorted(found, key=lambda step: clock.seconds_of(step[2]["fetched_at"]), reverse=True)


def has_changed(source: Source) -> bool:
    return len(source.versions) > 1 and bool(steps([source]))


def _hunks(old: SourceText, new: SourceText, for_reading: bool) -> list[Hunk]:
    hunks = (readable_hunks if for_reading else diff_words)(old.body, new.body)
    return [_placed(hunk, old.first_line, new.first_line) for hunk in hunks]


def _placed(hunk: Hunk, old_start: int, new_start: int) -> Hunk:
    """Number a hunk's lines as in the file, and drop the blank lines around an added or removed paragraph."""
    segments, old_line, new_line = list(hunk.segments), hunk.old_line, hunk.new_line
    if (first := segments[0]).kind != "same" and first.text.strip():
        segments[0] = Segment(first.kind, first.text.lstrip("\n"))
        new_line += (len(first.text) - len(segments[0].text)) * (first.kind == "added")
    if (last := segments[-1]).kind != "same" and last.text.strip():
        segments[-1] = Segment(last.kind, last.text.rstrip("\n"))
    return dataclasses.replace(
        hunk, segments=tuple(segments), old_line=old_line + old_start - 1, new_line=new_line + new_start - 1
    )


def size(hunk: Hunk) -> int:
    return sum(len(segment.text) for segment in hunk.segments)


def clipped(hunk: Hunk, max_chars: int) -> Hunk:
    """Cut a hunk to about `max_chars`, with a mark at each cut that says how much is left out."""
    if size(hunk) <= max_chars:
        return hunk
    segments: list[Segment] = []
    room, most = max_chars, max(20, max_chars // 3)
    for position, segment in enumerate(hunk.segments):
        if room <= 0:
            rest = sum(len(later.text) for later in hunk.segments[position:])
            segments.append(Segment("same", _left_out(rest)))
            break
        extra = len(segment.text) - most
        segments.append(
            Segment(segment.kind, segment.text[:most] + _left_out(extra)) if extra > 40 else segment
        )
        room -= len(segments[-1].text)
    return dataclasses.replace(hunk, segments=tuple(segments))


def _left_out(chars: int) -> str:
    return f" … ({chars:,} more characters)"
