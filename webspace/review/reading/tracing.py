"""Trace each audited claim to the passages that it rests on, in the versions that it cites."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from webspace.audit.audit import audit_notes
from webspace.audit.captured import Quotable, quotable
from webspace.audit.cited_sources import CitedSources
from webspace.audit.claim_checker import ClaimChecker
from webspace.audit.claim_results import Claim, ClaimStatus
from webspace.audit.quote_checker import Verdict
from webspace.context.context import Context
from webspace.context.versions import version_with_hash
from webspace.errors import WebspaceError, file_errors
from webspace.hints import Option, Wording
from webspace.notes.claims import claims_in
from webspace.notes.files import read_note, space_notes
from webspace.notes.fragments import with_fragment
from webspace.review.typeset.marks import letters
from webspace.store import ledger
from webspace.store.ledger import Row, Source
from webspace.terminal import one_line
from webspace.text.plain import plain_text, readable

#: What is known to be wrong comes before what was not checked, of which a new report can have hundreds.
_WORST_FIRST: tuple[ClaimStatus, ...] = ("misquoted", "doubtful", "outdated", "uncaptured", "found", "quoted")
_TEXTS_KEPT = 32
_FRAGMENT = re.compile(r"#?:~:text=[^\s<>\")]+")
_MOST_EVIDENCE = 3
_LEAD_IN_LINES = 12


@dataclass(frozen=True)
class Backing:
    """A passage that a claim rests on, or the nearest to it."""

    #: Unique in the space, and fit to be an HTML id.
    key: str
    source: Source
    version: Row
    #: Empty, and `line` None, when the source has nothing like the claim.
    text: str
    line: int | None
    page: int | None = None
    page_label: str | None = None
    #: The note's wording, if it misquotes the passage.
    misquote: str | None = None
    #: Whether the current version lacks the passage, and what it has in its place, if anything.
    is_outdated: bool = False
    now: str | None = None


@dataclass(frozen=True)
class TracedClaim:
    #: Stays the same while the claim's words do, wherever in its note it moves.
    key: str
    claim: Claim
    backings: list[Backing]
    #: For a block quote, the writer's own words that lead up to it.
    lead_in: str
    #: For each of the claim's addresses to which the note adds a text fragment, the two together.
    as_written: dict[str, str]

    @property
    def needs_a_look(self) -> bool:
        return self.claim.status not in ("quoted", "found")

    @property
    def is_bare_quote(self) -> bool:
        return any(letters(quoted.quote) == letters(self.claim.text) for quoted in self.claim.quotations)


def worst_first(claims: Iterable[TracedClaim]) -> list[TracedClaim]:
    return sorted(claims, key=lambda traced: _WORST_FIRST.index(traced.claim.status))


class _AuditWording(Wording):
    """The audit's advice names its own options. Away from that command, the command has to be named too."""

    def option(self, option: Option) -> str:
        return f"“webspace audit {super().option(option)}”"


class Tracer:
    """Keeps the last few texts that it has searched."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._store = store = ctx.require_store()
        # By a version's row as JSON, because a dict cannot be a key.
        self._texts = functools.lru_cache(_TEXTS_KEPT)(lambda row: quotable(store, json.loads(row)))

    def claims(
        self, notes: Iterable[Path] | None = None, *, look_elsewhere: bool = False
    ) -> list[TracedClaim]:
        """The claims of these notes, or of all the space's notes, in the order in which they stand."""
        lines_of = functools.lru_cache(1)(
            lambda file: re.split(r"\r\n?|\n", read_note(self._store.root / file))
        )
        seen: Counter[tuple[str, str]] = Counter()
        traced = []
        with closing(CitedSources(self._ctx)) as sources:
            for claim in audit_notes(self._ctx, notes, look_elsewhere=look_elsewhere):
                claim = replace(claim, reason=claim.reason and _AuditWording().word(claim.reason))
                seen[claim.file, claim.text] += 1
                identity = f"{claim.file}\n{claim.text}\n{seen[claim.file, claim.text]}"
                key = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:10]
                found = self._backings(
                    claim, [source for url in claim.urls for source in sources.at(url) or ()]
                )
                backings = [replace(each, key=f"passage-{key}-{n}") for n, each in enumerate(found, 1)]
                lines = lines_of(claim.file)
                traced.append(
                    TracedClaim(key, claim, backings, _lead_in(lines, claim.line), _as_written(lines, claim))
                )
        return traced

    def other_source(self, claim: Claim) -> str | None:
        """The address of another source that bears the claim out. This may have to build the search index."""
        with closing(CitedSources(self._ctx)) as sources:
            note = claims_in(read_note(self._store.root / claim.file), sources.is_known)
            same = (each for each in note.claims if (each.line, each.text) == (claim.line, claim.text))
            written = next(same, None)
            return ClaimChecker(sources).check(claim.file, written).other_url if written else None

    def unread_notes(self) -> list[str]:
        """Why each note that the audit had to skip could not be read."""
        problems = []
        for path in space_notes(self._ctx):
            try:
                with file_errors():
                    read_note(path)
            except WebspaceError as error:
                problems.append(error.message.replace(f"{self._store.root}{os.sep}", ""))
        return problems

    def line_in(self, version: Row, backing: Backing) -> int | None:
        """The line of the passage in any version of its source, or None if that version lacks it."""
        if ledger.text_blob(version) == ledger.text_blob(backing.version):
            return backing.line
        found = self._locate(version, backing.text) if backing.text else None
        return found.line if found else None

    def live_address(self, traced: TracedClaim, backing: Backing) -> str:
        """An address that opens the live page at the passage. The note's own is used if it does that."""
        source = backing.source
        if written := traced.as_written.get(source.url):
            return written
        if backing.page:
            return f"{source.url.partition('#')[0]}#page={backing.page}"
        text = self._text(backing.version) if backing.text and not source.is_file else None
        passage = text.find(backing.text) if text else None
        return with_fragment(source.url, passage.fragment if passage else "")

    def _backings(self, claim: Claim, cited: list[Source]) -> list[Backing]:
        """The one that explains the claim's status comes first."""
        found = []
        if claim.status in ("quoted", "outdated", "misquoted"):
            found = list(filter(None, (self._of_quotation(claim, each, cited) for each in claim.quotations)))
            found.sort(key=lambda backing: (not backing.misquote, not backing.is_outdated))
        if not found or (claim.status == "outdated" and not found[0].is_outdated):
            found = list(self._of_evidence(claim, cited))
        return found or [Backing("", *self._stored(source.current), "", None) for source in cited]

    def _of_quotation(self, claim: Claim, verdict: Verdict, cited: list[Source]) -> Backing | None:
        source = next((source for source in cited if source.id == verdict.id), None)
        if source is None:
            return None
        if has_it := version_with_hash(source, verdict.version or ""):
            backing = Backing("", *self._stored(has_it), verdict.quote, verdict.source_line)
            pinned = version_with_hash(source, verdict.pinned or "")
            if pinned and pinned != has_it and (place := self._locate(pinned, verdict.quote)):
                backing = place
            else:
                backing = replace(backing, page=verdict.page, page_label=verdict.page_label)
            is_outdated = verdict.status == "outdated"
            return replace(backing, is_outdated=is_outdated, now=verdict.nearest if is_outdated else None)
        is_misquote = claim.status == "misquoted" and verdict.nearest
        nearest = self._locate(source.current, verdict.nearest or "") if is_misquote else None
        return nearest and replace(nearest, misquote=verdict.quote)

    def _of_evidence(self, claim: Claim, cited: list[Source]) -> Iterator[Backing]:
        for number, evidence in enumerate(claim.evidence[:_MOST_EVIDENCE]):
            versions = (version_with_hash(s, evidence.version) for s in cited if s.id == evidence.id)
            if version := next(filter(None, versions), None):
                backing = Backing(
                    "",
                    *self._stored(version),
                    evidence.text,
                    evidence.line,
                    evidence.page,
                    evidence.page_label,
                )
                is_outdated = claim.status == "outdated" and number == 0
                yield replace(backing, is_outdated=True, now=claim.now) if is_outdated else backing

    def _locate(self, version: Row, words: str) -> Backing | None:
        text = self._text(version)
        if text is None or not (passage := text.find(words)):
            return None
        return Backing(
            "", *self._stored(version), words, text.line_of(passage), passage.page, passage.page_label
        )

    def _stored(self, version: Row) -> tuple[Source, Row]:
        """A version with the source that stores it. A link may have served versions of several sources."""
        return self._store.source(version["id"], removed=True), version

    def _text(self, version: Row) -> Quotable | None:
        return self._texts(json.dumps(version))


def _as_written(lines: list[str], claim: Claim) -> dict[str, str]:
    """An address that stands twice on the claim's lines is left out, since either may be another claim's."""
    text = "\n".join(lines[claim.line - 1 : claim.end_line])
    once = (url for url in claim.urls if ":~:text=" in text and text.count(url) == 1)
    found = ((url, _FRAGMENT.match(text, text.index(url) + len(url))) for url in once)
    return {url: url + fragment[0] for url, fragment in found if fragment}


def _lead_in(lines: list[str], line: int) -> str:
    """The paragraph just above the block quote that starts on `line`."""
    if not "".join(lines[line - 1 : line]).lstrip().startswith(">"):
        return ""
    above = "\n".join(lines[max(0, line - 1 - _LEAD_IN_LINES) : line - 1]).rstrip()
    paragraph = re.split(r"\n\s*\n", above)[-1]
    is_prose = not re.search(r"^\s*(?:>|#|```|---)", paragraph, re.MULTILINE)
    return one_line(readable(plain_text(paragraph)), 600) if is_prose else ""
