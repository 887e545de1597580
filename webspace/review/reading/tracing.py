"""Trace each audited claim to the passages that it rests on, in the versions that it cites."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from webspace.audit.audit import audit_reports
from webspace.audit.cited_sources import CitedSources
from webspace.audit.claim_results import Claim, ClaimLink
from webspace.audit.verdicts.standing import with_verdicts
from webspace.context.context import Context
from webspace.errors import file_errors
from webspace.notes.files import Names, chosen_notes
from webspace.notes.fragments import with_fragment
from webspace.notes.report import ReadReport, read_report
from webspace.review.reading.backings import FRAGMENT, Backing, BackingFinder
from webspace.review.typeset.marks import Mark, at_words, letters
from webspace.terminal import one_line
from webspace.text.plain import plain_text, readable

_LEAD_IN_LINES = 12


@dataclass(frozen=True)
class TracedClaim:
    #: Stays the same while the claim's words do, wherever in its note it moves.
    key: str
    #: The name of its note or report, and its place among the claims of that.
    report: str
    number: int
    claim: Claim
    backings: list[Backing]
    #: Its lines of the report.
    written: str
    #: For a block quote, the writer's own words that lead up to it.
    lead_in: str
    #: Its links that have no source, and have an address at which to ask for one.
    missing_links: list[ClaimLink]

    @property
    def is_bare_quote(self) -> bool:
        return any(letters(quoted.quote) == letters(self.claim.text) for quoted in self.claim.quotations)

    @property
    def lacks_a_source(self) -> bool:
        """Whether all that is wrong with it is that one of its several citations leads to no source."""
        is_borne_out = self.claim.status in ("found", "quoted") and not self.claim.standing
        return is_borne_out and self.claim.needs_attention

    @property
    def tone(self) -> str:
        """The classes that colour it: its status, and what a verdict has made of that."""
        if self.claim.is_cleared:
            return f"{self.claim.status} cleared"
        if "unsupported" in self.claim.standing:
            return f"{self.claim.status} rejected"
        if self.lacks_a_source:
            return f"{self.claim.status} warn"
        return self.claim.status

    def as_written(self, url: str) -> str:
        """One of its addresses with the text fragment that the note gives it.

        An address that stands twice on the claim's lines gets none, since either may be another claim's.
        """
        if self.written.count(url) != 1:
            return url
        fragment = FRAGMENT.match(self.written, self.written.index(url) + len(url))
        return url + fragment[0] if fragment else url


def worst_first(claims: Iterable[TracedClaim]) -> list[TracedClaim]:
    return sorted(claims, key=lambda traced: traced.claim.urgency)


def missing_links(claims: Iterable[TracedClaim]) -> list[ClaimLink]:
    return list({link.url: link for traced in claims for link in traced.missing_links}.values())


def claim_marks(claims: list[TracedClaim], badges: Iterable[str]) -> list[Mark]:
    """To mark the claims of one report in its text. Each has a badge, which is the HTML to put after it."""
    marks = []
    earlier_on_line: dict[int, str] = {}
    for traced, badge in zip(claims, badges, strict=True):
        claim, words = traced.claim, letters(traced.claim.text)
        earlier = earlier_on_line.get(claim.line, "")
        earlier_on_line[claim.line] = f"{earlier} {words}"
        pointer = at_words(() if claim.is_cleared else claim.unsupported)
        place = (claim.text, claim.line, claim.end_line)
        marks.append(
            Mark(
                f"claim-{traced.key}",
                *place,
                traced.tone,
                badge,
                earlier.count(words),
                pointer,
                "unsupported",
            )
        )
    return marks


def named_reports(ctx: Context, files: Names) -> dict[str, Path]:
    """These files and the notes in these folders, each under a name that tells nothing of the user's disk."""
    root = ctx.require_store().root
    named: dict[str, Path] = {}
    for path in chosen_notes(ctx, files, None) if files else ():
        if path.resolve().is_relative_to(root.resolve()):
            name = path.resolve().relative_to(root.resolve()).as_posix()
        else:
            name, count = path.name, 1
            while name in named or (root / name).exists():
                count += 1
                name = f"{path.stem} ({count}){path.suffix}"
        named[name] = path
    return named


class Tracer:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.backings = BackingFinder(ctx.require_store())

    def read(self, path: Path) -> ReadReport:
        with closing(CitedSources(self._ctx)) as sources, file_errors():
            return read_report(path, sources)

    def audit(self, reports: Mapping[str, ReadReport], *, look_elsewhere: bool = False) -> list[TracedClaim]:
        """The claims of these reports, in the order in which they stand."""
        claims = iter(audit_reports(self._ctx, reports, look_elsewhere=look_elsewhere))
        traced = []
        for name, report in reports.items():
            traced += self.trace(name, report.text, [next(claims) for _ in report.claims])
        return traced

    def trace(self, name: str, text: str, claims: list[Claim]) -> list[TracedClaim]:
        """`claims` are those that an audit found in one report, whose Markdown is `text`."""
        lines = re.split(r"\r\n?|\n", text)
        seen: Counter[str] = Counter()
        traced = []
        with closing(CitedSources(self._ctx)) as sources:
            for number, claim in enumerate(claims):
                seen[claim.text] += 1
                identity = f"{name}\n{claim.text}\n{seen[claim.text]}"
                key = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:10]
                written = "\n".join(lines[claim.line - 1 : claim.end_line])
                cited = [source for url in claim.urls for source in sources.at(url) or ()]
                found = self.backings.of(claim, cited, written)
                backings = [replace(each, key=f"passage-{key}-{n}") for n, each in enumerate(found, 1)]
                missing = [k for k in claim.links if k.state != "captured" and sources.web_address(k.url)]
                lead_in = _lead_in(lines, claim.line)
                traced.append(TracedClaim(key, name, number, claim, backings, written, lead_in, missing))
        return traced

    def with_verdicts(self, claims: list[TracedClaim]) -> list[TracedClaim]:
        """The claims of a whole report, with the verdicts that there are now."""
        with closing(CitedSources(self._ctx)) as sources:
            judged = with_verdicts(sources, [replace(t.claim, verdict=None, verdicts=[]) for t in claims])
        return [replace(traced, claim=claim) for traced, claim in zip(claims, judged, strict=True)]

    def other_source(self, report: ReadReport, traced: TracedClaim) -> str | None:
        """The address of another source that bears the claim out. This may have to build the search index."""
        alone = replace(report, claims=[report.claims[traced.number]])
        return audit_reports(self._ctx, {traced.report: alone}, look_elsewhere=True)[0].other_url

    def live_address(self, traced: TracedClaim, backing: Backing) -> str:
        """An address that opens the live page at the passage. The note's own is used if it does that."""
        source = backing.source
        if (written := traced.as_written(source.url)) != source.url:
            return written
        if backing.page:
            return f"{source.url.partition('#')[0]}#page={backing.page}"
        if source.is_file or not backing.text:
            return source.url
        if backing.fragment:
            return with_fragment(source.url, backing.fragment)
        text = self.backings.text(backing.version)
        passage = text.find(backing.text) if text else None
        return with_fragment(source.url, passage.fragment if passage else "")


def _lead_in(lines: list[str], line: int) -> str:
    """The paragraph just above the block quote that starts on `line`."""
    if not "".join(lines[line - 1 : line]).lstrip().startswith(">"):
        return ""
    above = "\n".join(lines[max(0, line - 1 - _LEAD_IN_LINES) : line - 1]).rstrip()
    paragraph = re.split(r"\n\s*\n", above)[-1]
    is_prose = not re.search(r"^\s*(?:>|#|```|---)", paragraph, re.MULTILINE)
    return one_line(readable(plain_text(paragraph)), 600) if is_prose else ""
