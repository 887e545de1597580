"""Ask the decision model whether each claim's evidence supports it."""

from __future__ import annotations

import json
from dataclasses import replace

from webspace.audit.claim_results import Claim, Opinion
from webspace.context.context import Context
from webspace.context.decision_model import Question, is_confident
from webspace.context.judging import Judge
from webspace.errors import WebspaceError
from webspace.terminal import one_line

_CLAIM_CHARS = 600
_EVIDENCE_CHARS = 1400
#: Each group of claims gets the whole of `decision.timeout`, so a long report is not cut short.
_CLAIMS_AT_A_TIME = 4


def with_opinions(ctx: Context, claims: list[Claim]) -> tuple[list[Claim], list[str]]:
    """The claims, and a warning if the model failed. The opinions that it had given by then are kept."""
    claims = list(claims)
    asked = [
        n
        for n, claim in enumerate(claims)
        if claim.evidence and claim.status in ("quoted", "found", "doubtful")
    ]
    for start in range(0, len(asked), _CLAIMS_AT_A_TIME):
        group = asked[start : start + _CLAIMS_AT_A_TIME]
        try:
            answers = Judge(ctx).ask(
                {"task": "Check claims against evidence."}, [_question(claims[n]) for n in group]
            )
            for position, yes in zip(group, answers, strict=True):
                claims[position] = replace(claims[position], opinion=_opinion(yes))
        except WebspaceError as error:
            if error.code == "cancelled":
                raise
            return claims, [f"The decision model failed, so some claims lack its opinion. {error.message}"]
    return claims, []


def _question(claim: Claim) -> Question:
    evidence = one_line(" ".join(found.text for found in claim.evidence), _EVIDENCE_CHARS)
    material = json.dumps(
        {"claim": one_line(claim.text, _CLAIM_CHARS), "evidence": evidence}, ensure_ascii=False
    )
    return Question(
        f"Does the evidence support the claim? {material}",
        "The evidence states or implies all that the claim says.",
        "The evidence contradicts the claim, or does not say it.",
    )


def _opinion(yes: float) -> Opinion:
    return "supported" if is_confident(yes) else "unsupported" if is_confident(1 - yes) else "unsure"
