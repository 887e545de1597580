"""`audit -o`: the report as its author gets it back, with its claims marked."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from webspace.audit.audited import UncitedSentence
from webspace.audit.claim_results import Claim
from webspace.capture.outside import is_private
from webspace.context.context import Context
from webspace.context.output import output_path, write_output
from webspace.errors import require
from webspace.notes.report import ReadReport

#: Gives one page of these reports. Typesetting belongs to `review`, which lies above.
AsHtml: TypeAlias = Callable[[Context, Mapping[str, ReadReport], list[Claim]], str]


def checked_path(
    ctx: Context, output: str | os.PathLike[str], reports: Mapping[str, Path], *, has_text: bool
) -> Path:
    """Where the result will go. Call this first, so that a wrong name costs no audit."""
    name = Path(os.path.expanduser(output))
    require(
        name.suffix.lower() in (".docx", ".html", ".htm"),
        f"The audit cannot be written as {name.name!r}.",
        "Name a .docx or a .html file.",
    )
    if name.suffix.lower() == ".docx":
        is_one_docx = [path.suffix.lower() for path in reports.values()] == [".docx"] and not has_text
        require(is_one_docx, "Word comments need one report, which is a .docx.", "Name a .html file instead.")
    for report in reports.values():
        is_input = name.exists() and report.exists() and name.samefile(report)
        require(
            not is_input, f"{name} is the report itself, which is never overwritten.", "Name another file."
        )
    return output_path(ctx, output)


def hand_back(
    ctx: Context,
    path: Path,
    reports: Mapping[str, ReadReport],
    inputs: Mapping[str, Path],
    claims: list[Claim],
    uncited: list[UncitedSentence],
    as_html: AsHtml | None,
) -> None:
    claims = [_with_own_verdicts(claim).public() for claim in claims]
    if path.suffix.lower() == ".docx":
        from webspace.audit.handing_back.word_comments import with_comments

        (label,) = reports
        uncited = [_with_public_evidence(ctx, sentence) for sentence in uncited]
        write_output(ctx, path, with_comments(inputs[label], reports[label], claims, uncited))
    elif as_html:
        write_output(ctx, path, as_html(ctx, reports, claims))
    else:
        raise TypeError("Writing HTML needs as_html.")


def _with_own_verdicts(claim: Claim) -> Claim:
    """A verdict on other words may be on a like sentence of someone else's report, and would quote it."""
    own = [verdict for verdict in claim.verdicts if verdict.claim == claim.id]
    return replace(claim, verdicts=own, verdict=next(iter(own), None))


def _with_public_evidence(ctx: Context, sentence: UncitedSentence) -> UncitedSentence:
    store = ctx.require_store()
    public = [found for found in sentence.evidence if not is_private(store.source(found.id))]
    return replace(sentence, evidence=public)
