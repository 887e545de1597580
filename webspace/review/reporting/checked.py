"""Write audited reports as one HTML file, with their claims marked and nothing else from the space."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from webspace import clock
from webspace.audit.claim_results import Claim
from webspace.context.context import Context
from webspace.notes.report import ReadReport
from webspace.review.reading.rendering import asset, render, status_badge
from webspace.review.reading.tracing import TracedClaim, Tracer, claim_marks, worst_first
from webspace.review.reporting.html import Links, script
from webspace.review.reporting.withholding import Withholding
from webspace.review.typeset.page import Setting, typeset
from webspace.urls import without_credentials


def checked_html(ctx: Context, reports: Mapping[str, ReadReport], claims: list[Claim]) -> str:
    """`reports` has each by the name that its claims have as their `file`."""
    tracer, withheld = Tracer(ctx), Withholding(ctx.require_store())
    texts = {}
    every: list[TracedClaim] = []
    for number, (name, report) in enumerate(reports.items(), 1):
        text = report.text
        # Which other source has a claim is the space's own knowledge.
        own = [replace(claim, other_url=None) for claim in claims if claim.file == name or len(reports) == 1]
        # The whole path would tell the author of the checker's disk.
        shown_name = "The text" if name == "-" else name.replace("\\", "/").rpartition("/")[2]
        shown_name += f" ({number})" if shown_name in texts else ""
        traced = tracer.trace(shown_name, text, own)
        badges = (status_badge(each, f"#finding-{each.key}", in_source=False) for each in traced)
        setting = Setting(id_prefix=f"text{number}-", top_level=2)
        texts[shown_name] = typeset(without_credentials(text), claim_marks(traced, badges), setting).html
        every += map(withheld.claim, traced)
    return render(
        "report/checked.html",
        name=", ".join(texts),
        made=clock.timestamp(),
        texts=texts,
        skipped=[without_credentials(each.message) for report in reports.values() for each in report.skipped],
        claims=worst_first(every),
        links=Links(tracer, []),
        style=asset("shared/base.css", "shared/text.css", "report/report.css"),
        **script("report/report.js"),
    )
