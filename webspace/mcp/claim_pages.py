"""An audit for a model to review: a page of claims at a time, each with enough evidence to decide it."""

from __future__ import annotations

from dataclasses import replace

from webspace.audit.audited import Audited, UncitedSentence
from webspace.audit.claim_results import Claim
from webspace.audit.verdicts.recording import RecordedVerdicts
from webspace.errors import require
from webspace.mcp.replies import fenced
from webspace.results import counted
from webspace.terminal import one_line

DEFAULT_LIMIT = 25

_PAGE_CHARS = 30_000
_DECIDED_CHARS = 6000
_SUMMARY_CHARS = 6000
_PASSAGES = 3
_PASSAGE_CHARS = 600


def of_audit(audited: Audited, offset: int, limit: int) -> str:
    """The order ignores verdicts, so that recording those of one page does not shift the next.

    A claim that has been decided takes only a line or two, and does not count towards `limit`.
    """
    require(offset >= 0 and limit > 0, "offset cannot be negative, and limit must be above 0.")
    by_own_urgency = sorted(
        audited.claims, key=lambda claim: replace(claim, verdict=None, verdicts=[]).urgency
    )
    items: list[Claim | UncitedSentence] = [*by_own_urgency, *(audited.uncited_sentences or ())]
    shown: list[str] = []
    decided: list[Claim] = []
    room, end = _PAGE_CHARS, offset
    for item in items[offset:]:
        if isinstance(item, Claim) and (item.is_cleared or "unsupported" in item.standing):
            decided.append(item)
        else:
            text = _in_full(item)
            room -= len(text)
            if shown and (room < 0 or len(shown) == limit):
                break
            shown.append(text)
        end += 1
    after = []
    if end < len(items):
        after.append(f"[{len(items) - end:,} more. To go on, call again with offset={end}.]")
    page = [audited.summary()[:_SUMMARY_CHARS], *shown, *_in_brief(decided)]
    return "\n".join([fenced("\n".join(page)), *after])


def of_recorded(result: RecordedVerdicts) -> str:
    """A refusal may quote a page, so it is fenced."""
    lines, room = [], _PAGE_CHARS
    for refused in result.refused:
        line = one_line(str(refused), 1500)
        room -= len(line)
        lines.append(line if room > 0 else f"Refused {refused.claim}: {refused.error.code}")
    count = f"Recorded {counted(len(result.recorded), 'verdict')} as an agent's; {len(lines):,} refused."
    return f"{count}\n{fenced(chr(10).join(lines))}" if lines else count


def _in_full(item: Claim | UncitedSentence) -> str:
    if isinstance(item, UncitedSentence):
        return str(item)
    return item.describe(passages=_PASSAGES, passage_chars=_PASSAGE_CHARS)


def _in_brief(decided: list[Claim]) -> list[str]:
    """Those that still fail come first."""
    lines: list[str] = []
    room = _DECIDED_CHARS
    for claim in sorted(decided, key=lambda claim: claim.is_cleared):
        head = f"{claim.where}: claim {claim.id}, decided: {one_line(claim.text, 120)}"
        verdicts = [replace(verdict, evidence=None).describe() for verdict in claim.verdicts]
        text = "\n    ".join(filter(None, [head, *verdicts, claim.verdict_remark]))
        room -= len(text)
        if room < 0:
            return [*lines, f"... and {counted(len(decided) - len(lines), 'more claim')} with a verdict."]
        lines.append(text)
    return lines
