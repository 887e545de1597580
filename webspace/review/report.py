"""Report on a space: as one HTML file for a co-author, or as Markdown for a pull request."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from webspace.context.context import Context
from webspace.context.output import output_path, signed, write_output
from webspace.errors import WebspaceError, require, require_choice
from webspace.hints import Hint, Option
from webspace.notes.files import Names, space_notes
from webspace.results import Progress, Result, counted

if TYPE_CHECKING:
    from webspace.notes.report import ReadReport
    from webspace.review.reading.tracing import Tracer

REPORT_FILE = "report.html"

ReportFormat = Literal["html", "markdown"]
ReportTexts = Literal["cited", "all", "none"]


@dataclass(frozen=True, kw_only=True)
class Report(Result):
    #: Empty for Markdown that was not written to a file.
    path: str
    bytes: int
    sources: int
    changes: int
    #: The quotations among the claims.
    citations: int
    claims: int = 0
    #: How many whole texts the HTML holds, and how many cited sources were too much for it.
    texts: int = 0
    texts_left_out: int = 0
    #: The Markdown, if that was asked for.
    text: str | None = None
    _advice: str = ""

    def __str__(self) -> str:
        if not self.path:
            return (self.text or "").rstrip("\n")
        parts = [
            counted(self.sources, "source"),
            counted(self.changes, "change"),
            counted(self.claims, "claim"),
        ]
        parts += [counted(self.texts, "whole text")] if self.text is None else []
        return f"Wrote {self.path}: {', '.join(parts)}. {self._advice}".rstrip()


def report(
    ctx: Context,
    files: Names = (),
    *,
    output: str | os.PathLike[str] | None = None,
    since: str | None = None,
    format: ReportFormat = "html",
    texts: ReportTexts = "cited",
    progress: Progress | None = None,
) -> Report:
    """Write the report to `output`. Without one, HTML goes to report.html and Markdown is only returned."""
    # These load the template engine and the Markdown parser, which nothing else that imports `Report` needs.
    from webspace.review.reading.tracing import Tracer
    from webspace.review.reporting.html import report_as_html
    from webspace.review.reporting.markdown import review_as_markdown
    from webspace.review.reporting.review import Past, past_of, review
    from webspace.review.reporting.withholding import Withholding

    require_choice("format", format, get_args(ReportFormat))
    require_choice("texts", texts, get_args(ReportTexts))
    require(since is None or since.strip(), "since is empty.", "Give a commit, a date or an age.")
    # The claims are checked against every source. All else is read from the space as a clone has it.
    store = ctx.public().require_store()
    path = _default_path(ctx, format) if output is None else output_path(ctx, output)
    past = past_of(store, since.strip()) if since else None
    tracer, withheld = Tracer(ctx), Withholding(ctx.require_store())
    reports, unread = _read(ctx, tracer, files, path)
    unread = list(map(withheld.prose, unread))
    claims = list(map(withheld.claim, tracer.audit(reports, look_elsewhere=format == "html")))
    if format == "markdown":
        reviewed = review(store, past or Past(), claims, withheld)
        content = signed(review_as_markdown(reviewed, store.name, unread))
        sources = sum(not source.removed for source in withheld.public)
        changes, included, left_out = len(reviewed.changed), 0, 0
    else:
        since_then = review(store, past, claims, withheld) if past else None
        page = report_as_html(store, tracer, claims, unread, withheld, since_then, texts, progress)
        content, sources, changes = page.html, page.sources, page.changes
        included, left_out = page.texts, page.texts_left_out
    size = write_output(ctx, path, content) if path else len(content.encode(errors="replace"))
    ctx.log("report", status="ok", file=path and str(path))
    return Report(
        path=str(path or ""),
        bytes=size,
        sources=sources,
        changes=changes,
        citations=sum(len(traced.claim.quotations) for traced in claims),
        claims=len(claims),
        texts=included,
        texts_left_out=left_out,
        text=content if format == "markdown" else None,
        _advice=_advice(store.root, path, left_out),
    )


def _read(
    ctx: Context, tracer: Tracer, files: Names, output: Path | None
) -> tuple[dict[str, ReadReport], list[str]]:
    """The named reports, or else the space's notes; and a line for whatever could not be checked."""
    from webspace.review.reading.tracing import named_reports

    root = ctx.require_store().root
    paths = (
        named_reports(ctx, files) if files else {p.relative_to(root).as_posix(): p for p in space_notes(ctx)}
    )
    reports, unread = {}, []
    for name, path in paths.items():
        require(
            path.resolve() != output, f"{name} is one of the reports.", "Name another file as the output."
        )
        try:
            reports[name] = tracer.read(path)
        except WebspaceError as error:
            if files:
                raise
            unread.append(error.message.replace(f"{root}{os.sep}", ""))
        else:
            unread += [f"{name}, line {each.line}: {each.message}" for each in reports[name].skipped]
    return reports, unread


def _default_path(ctx: Context, format: ReportFormat) -> Path | None:
    if format == "markdown":
        return None
    return output_path(ctx, ctx.require_store().root / REPORT_FILE)


def _advice(root: Path, path: Path | None, texts_left_out: int) -> Hint:
    parts: list[str | Option] = []
    if texts_left_out:
        too_much = f"The text of {counted(texts_left_out, 'cited source')} did not fit; "
        parts += [too_much, Option("texts", "all"), " has no limit. "]
    # Older spaces lack the line. Adding it for them would leave a change that the user did not make.
    ignored = root / ".gitignore"
    if path == root / REPORT_FILE and ignored.is_file() and REPORT_FILE.encode() not in ignored.read_bytes():
        parts.append(f"To keep it out of git, add /{REPORT_FILE} to the space's .gitignore.")
    return Hint(*parts)
