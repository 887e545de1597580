"""Write a review as Markdown that fits in a comment on a pull request."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from webspace.audit.cited_sources import is_web
from webspace.audit.claim_results import CLAIM_STATUSES
from webspace.capture.provenance import provenance
from webspace.context.versions import pin
from webspace.context.works.standing import standing_of
from webspace.escaping import escape_address, escape_line
from webspace.results import counted
from webspace.review import changes
from webspace.review.changes import Comparison
from webspace.review.reading.rendering import moment
from webspace.review.reading.tracing import TracedClaim, missing_links
from webspace.review.reading.wording import PageWording
from webspace.review.reporting.review import Review
from webspace.store.damage import Damage
from webspace.store.ledger import Source
from webspace.terminal import one_line, printable

T = TypeVar("T")

# The sections add up to under 60,000 characters. GitHub refuses a comment of over 65,536.
_LARGE_SECTION = 15_000
_SMALL_SECTION = 4_000
_CHARS_PER_CHANGE = 2_000


def review_as_markdown(review: Review, name: str, unread_notes: list[str]) -> str:
    since = f" since {_text(review.since)}" if review.since else ""
    parts = [
        f"## Review of {_text(name)}{since}",
        _summary(review),
        _section("Notes not checked", unread_notes, lambda why: f"- {_text(why)}", "`webspace audit`"),
        _section("Damage", review.damage, _damage, "`webspace check`"),
        _section("Claims broken", review.broken, _claim, "`webspace audit`", _LARGE_SECTION),
        _section("Sources changed", review.changed, _change, "`webspace diff --since`", _LARGE_SECTION),
        _section("Sources added", review.added, _source, "`webspace diff --since`"),
        _section("Sources removed", review.removed, _source, "`webspace diff --since`"),
        _section("Gone from the web", review.gone, _source, "`webspace list`"),
        _section("Claims that already needed a look", review.broken_before, _claim, "`webspace audit`"),
    ]
    return printable("\n\n".join(filter(None, parts))) + "\n"


def _summary(review: Review) -> str:
    lines = [
        f"- **Sources:** {len(review.added):,} added, {len(review.changed):,} changed, "
        f"{len(review.removed):,} removed."
    ]
    if review.reextracted:
        again = counted(len(review.reextracted), "source")
        lines[0] += f" For {again} only the extractor changed, not the page."
    tally = Counter(traced.claim.status for traced in review.claims)
    counts = ", ".join(f"{tally[status]:,} {status}" for status in CLAIM_STATUSES if tally[status])
    if review.claims:
        lines.append(f"- **Claims:** {len(review.broken):,} broken. Of all {len(review.claims):,}: {counts}.")
        if tally["found"]:
            lines[-1] += " Found means that the source has a close passage, which is not proof."
        if cleared := sum(traced.claim.is_cleared for traced in review.claims):
            lines[-1] += f" Cleared by a verdict: {cleared:,}."
        if missing := missing_links(review.claims):
            failed = sum(bool(link.answer) for link in missing)
            lines.append(
                f"- **Links with no source:** {failed:,} failed, {len(missing) - failed:,} not tried."
            )
    else:
        lines.append("- **Claims:** none was found in the notes, so nothing was checked.")
    lines.append(
        f"- **Damage:** {counted(len(review.damage), 'problem') if review.damage else 'none found'}."
    )
    return "\n".join(lines)


def _section(
    title: str, items: Sequence[T], write: Callable[[T], str], command: str, room: int = _SMALL_SECTION
) -> str:
    lines: list[str] = []
    for item in items:
        room -= len(line := write(item)) + 1
        if room < 0:
            lines.append(f"- And {len(items) - len(lines):,} more. {command} lists them.")
            break
        lines.append(line)
    return f"### {title} ({len(items):,})\n\n" + "\n".join(lines) if items else ""


def _text(text: str, limit: int = 300) -> str:
    # A word joiner keeps a page's "@name" and "#12" from notifying people on a code host.
    return re.sub(r"(?<![\w\\])[@#](?=\w)", "\\g<0>\u2060", escape_line(one_line(text, limit)))


def _code(text: str) -> str:
    return f"`{one_line(text, 200).replace('`', '')}`"


def _link(text: str, url: str) -> str:
    is_fit = is_web(url) and len(url) < 1000
    return f"[{_text(text, 120)}]({escape_address(url)})" if is_fit else _text(text, 120)


def _source(source: Source) -> str:
    remarks = filter(None, [provenance(source.current), *standing_of(source.described).sentences])
    return f"- {_link(source.title, source.url)}" + "".join(f" ({_text(remark)})" for remark in remarks)


def _damage(found: Damage) -> str:
    place = found.path + (f":{found.line}" if found.line else "")
    return f"- **{found.kind.replace('_', ' ')}** {_text(place)}: {_text(found.message)}"


def _claim(traced: TracedClaim) -> str:
    claim = traced.claim
    lines = [f"- **{claim.status}** {_text(traced.report)}, line {claim.line}: “{_text(claim.text, 400)}”"]
    lines += [_text(PageWording().word(claim.reason), 700)] if claim.reason else []
    if claim.unsupported and claim.unsupported != [claim.text]:
        lines.append(f"Not backed: {', '.join(f'“{_text(words, 100)}”' for words in claim.unsupported[:5])}")
    lines += [_text(verdict.describe(), 600) for verdict in claim.verdicts]
    for backing in traced.backings[:1]:
        link = _link(backing.source.title, backing.source.url)
        if backing.source.removed:
            lines.append(f"{link} has been removed from the space.")
        elif backing.is_outdated:
            lines.append(
                f"{link} now says: “{_text(backing.now)}”" if backing.now else f"Removed from {link}."
            )
        else:
            lines.append(f"Nearest in {link}: “{_text(backing.text)}”" if backing.text else link)
    lines += [_link(url, url) for url in claim.urls[:3] if not traced.backings]
    return "\n  - ".join(lines)


def _change(change: Comparison) -> str:
    times = " → ".join(moment(version["fetched_at"]) for version in (change.old, change.new))
    head = f"{_source(change.source)}, {times}. {change.explanation}".rstrip()
    if not change.hunks:
        lacking = "This copy of the space lacks the text of one version."
        return f"{head} {lacking if change.hunks is None else 'No word of the text differs.'}"
    shown: list[str] = []
    room, is_whole = _CHARS_PER_CHANGE, True
    for hunk in change.hunks:
        fitted = changes.clipped(hunk, _CHARS_PER_CHANGE // 2)
        is_whole &= fitted is hunk and room > 0
        if room <= 0:
            break
        shown.append(printable(fitted.marked()))
        room -= len(shown[-1])
    text = "\n".join(shown)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    block = "".join(f"\n  {line}" for line in (f"{fence}text", *text.split("\n"), fence))
    command = _code(f"webspace diff {change.source.id} --all --since {pin(change.old)}")
    return head + block + ("" if is_whole else f"\n  This is cut. For all of it: {command}")
