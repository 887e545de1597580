"""What the comments in a checked Word document say."""

from __future__ import annotations

from webspace.audit.audited import UncitedSentence
from webspace.audit.claim_results import Claim, Evidence
from webspace.notes.model import Skipped

_OPENINGS = {
    "misquoted": "Misquoted.",
    "doubtful": "Doubtful.",
    "outdated": "Outdated.",
    "uncaptured": "Not checked.",
}


def of_claim(claim: Claim) -> list[str]:
    opening = _OPENINGS.get(claim.status, "One of its citations was not checked.")
    if "unsupported" in claim.standing:
        opening = "A reviewer found this unsupported."
    lines = [f"{opening} {claim.reason or ''}"]
    if claim.unsupported and claim.unsupported != [claim.text]:
        lines.append(f"Not backed: {', '.join(f'“{words}”' for words in claim.unsupported)}")
    says = "The source said" if claim.status == "outdated" else "The source says"
    lines += [_passage(says, found) for found in claim.telling_evidence]
    if claim.now:
        lines.append(f"It now says: “{claim.now}”")
    lines += [f"Link: {url}" for url in claim.urls]
    if claim.other_url:
        lines.append(f"Another source has it: {claim.other_url}")
    for verdict in claim.verdicts:
        text = verdict.describe()
        lines.append(text[0].upper() + text[1:])
    if claim.verdict_remark:
        lines.append(claim.verdict_remark)
    return [*lines, f"Claim {claim.id}"]


def of_uncited(sentence: UncitedSentence) -> list[str]:
    lines = [f"No citation for {', '.join(f'“{words}”' for words in sentence.states)}."]
    for found in sentence.evidence:
        lines += [f"It could cite {found.url}", _passage("That source says", found)]
    return lines


def of_skipped(skipped: list[Skipped]) -> list[str]:
    opening = "Part of this document was not checked, so a sentence with no comment may still be wrong."
    return [opening, *dict.fromkeys(each.message for each in skipped)]


def _passage(says: str, found: Evidence) -> str:
    page = f" (p. {found.page_label})" if found.page_label else ""
    return f"{says}{page}: “{found.text}”"
