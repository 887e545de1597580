"""One self-contained HTML file on a space, for someone who will not open a terminal."""

from __future__ import annotations

import base64
import hashlib
import itertools
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from webspace import clock, config, urls
from webspace.errors import WebspaceError, require
from webspace.hints import Hint, Option
from webspace.ops.common.context import Context
from webspace.ops.evidence import changes
from webspace.ops.evidence.captured import captured_text, old_texts
from webspace.ops.evidence.coverage import Coverage
from webspace.ops.evidence.output import output_path, write_output
from webspace.ops.evidence.verdicts import Verdict
from webspace.ops.evidence.verify import verify_notes
from webspace.results import Progress, Result, counted
from webspace.store import ledger, source_file
from webspace.store.ledger import Row, Source
from webspace.store.source_file import SourceText
from webspace.store.store import Store
from webspace.terminal import one_line, printable
from webspace.text.diffs import Hunk, Segment, diff_segments
from webspace.text.plain import BREAK, plain_text, readable

REPORT_FILE = "report.html"

_SIGNATURE = b'<meta name="generator" content="webspace">'
_URGENCY = ("not_found", "unknown_source", "outdated", "unavailable", "ok")
_TIMELINE_EVENTS = ("added", "updated", "removed", "gone", "returned")
# These bound the file however much has changed. `webspace diff` has the rest.
_CHARS_PER_HUNK = 1_500
_CHARS_PER_CHANGE = 8_000
_CHARS_OF_CHANGES = 5_000_000
_CHANGES_AT_ONCE = 50
_BARS = 60


@dataclass(frozen=True, kw_only=True)
class Report(Result):
    path: str
    bytes: int
    sources: int
    changes: int
    citations: int

    def __str__(self) -> str:
        parts = (
            counted(self.sources, "source"),
            counted(self.changes, "change"),
            counted(self.citations, "citation"),
        )
        return f"Wrote {self.path}: {', '.join(parts)}."


@dataclass(frozen=True)
class _Change:
    source: Source
    old: Row
    new: Row
    #: None if this copy of the space lacks one of the texts.
    hunks: list[Hunk] | None
    left_out: int = 0


def report(
    ctx: Context, *, output: str | os.PathLike[str] | None = None, progress: Progress | None = None
) -> Report:
    """Write the report to `output`, or to report.html in the space."""
    store = ctx.require_store()
    path = output_path(ctx, store.root / REPORT_FILE if output is None else output)
    is_free = output is not None or not path.exists() or _is_report(path)
    require(
        is_free,
        f"{path} is there already, and webspace did not write it.",
        Hint("Name a file with ", Option("output"), "."),
    )
    everything = list(store.index.sources(removed=True))
    citations = sorted(verify_notes(ctx, look_elsewhere=True), key=lambda c: _URGENCY.index(c.status))
    sources = list(_source_rows(store, [source for source in everything if not source.removed], citations))
    changed = list(_changes(store, everything, progress))
    events = _events(store, everything)
    html = _render(
        name=store.name,
        topic=store.topic,
        made=clock.timestamp(),
        sources=sources,
        citations=citations,
        changes=changed,
        events=events,
        bars=_bars(events),
        sites=Counter(row["site"] for row in sources).most_common(),
        tags=sorted({tag for row in sources for tag in row["source"].tags}),
    )
    size = write_output(path, html)
    ctx.log("report", status="ok", file=str(path))
    return Report(
        path=str(path), bytes=size, sources=len(sources), changes=len(changed), citations=len(citations)
    )


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return _SIGNATURE in file.read(1000)


def _source_rows(store: Store, sources: list[Source], citations: list[Verdict]) -> Iterator[dict[str, Any]]:
    coverage, cited = Coverage(store), Counter(citation.id for citation in citations)
    for source in sources:
        clock.check_cancelled()
        yield {
            "source": source,
            "site": (_is_web(source.url) and urls.site(urls.redact(source.url))) or "own files",
            "opening": _opening(store, source),
            "shown": coverage.of(source),
            "cited": cited[source.id],
        }


def _opening(store: Store, source: Source) -> str:
    """The first words of the text that are not a heading."""
    with suppress(WebspaceError, OSError):
        with store.layout.source_path(source.text_file or "").open("rb") as file:
            lines = source_file.parse(file.read(4000)).body.split("\n")
        prose = [line for line in lines if not line.startswith(("#", "![", "[!["))]
        return one_line(readable(plain_text("\n".join(prose)[:1200])), 200)
    return ""


def _changes(store: Store, sources: list[Source], progress: Progress | None) -> Iterator[_Change]:
    pairs = [(source, old, new) for source in sources for old, new in itertools.pairwise(source.versions)]
    pairs = [pair for pair in pairs if ledger.blobs(pair[1]) != ledger.blobs(pair[2])]
    pairs.sort(key=lambda pair: pair[2]["fetched_at"], reverse=True)
    allowance = max(600, min(_CHARS_PER_CHANGE, _CHARS_OF_CHANGES // max(len(pairs), 1)))
    for start in range(0, len(pairs), _CHANGES_AT_ONCE):
        batch = pairs[start : start + _CHANGES_AT_ONCE]
        texts = old_texts(store, (version for _, *versions in batch for version in versions))
        for source, old, new in batch:
            clock.check_cancelled()
            before = texts.get(ledger.text_blob(old))
            after = texts.get(ledger.text_blob(new)) or (before and captured_text(store, new))
            if not (before and after):
                yield _Change(source, old, new, None if ledger.text_file(new) else [])
                continue
            # As a reader sees the text, unless only its links or markup differ.
            hunks = changes.hunks_between(old, _as_read(before), new, _as_read(after))
            hunks = hunks or changes.hunks_between(old, before, new, after)
            fitted = [changes.clipped(hunk, min(allowance, _CHARS_PER_HUNK)) for hunk in hunks]
            totals = itertools.accumulate(changes.size(hunk) + 50 for hunk in fitted)
            kept = max(1, sum(total <= allowance for total in totals))
            yield _Change(source, old, new, fitted[:kept], len(hunks[kept:]))
        if progress:
            progress(start + len(batch), len(pairs), batch[-1][0].url)


def _as_read(text: SourceText) -> SourceText:
    lines = filter(str.strip, plain_text(text.body).split("\n"))
    return SourceText(
        "\n".join(readable(line.strip().replace(BREAK, " | ")) for line in lines), text.first_line
    )


def _compared(quote: str, nearest: str) -> tuple[list[Segment], list[Segment]]:
    """A quote and a passage, with their differences marked. Words before and after the quote are not."""
    segments = diff_segments(quote, nearest)
    theirs = [segment for segment in segments if segment.kind != "removed"]
    if segments[0].kind == "added":
        theirs[0] = Segment("same", theirs[0].text)
    if [segment.kind for segment in segments[-2:]] == ["same", "added"]:
        theirs[-1] = Segment("same", theirs[-1].text)
    return [segment for segment in segments if segment.kind != "added"], theirs


def _events(store: Store, sources: list[Source]) -> list[tuple[Row, Source]]:
    """The timeline, newest first. To save time, a source captured once and never touched is not looked up."""
    events = []
    for source in sources:
        is_plain = (
            source.touched <= clock.seconds_of(source.current["fetched_at"]) and len(source.versions) == 1
        )
        rows = source.versions if is_plain else store.index.rows(source.id)
        events += [(row, source) for row in rows if row["event"] in _TIMELINE_EVENTS]
    return sorted(events, key=lambda event: clock.seconds_of(event[0]["fetched_at"]), reverse=True)


def _bars(events: list[tuple[Row, Source]]) -> list[dict[str, Any]]:
    """Captures per day, or per several days when they span too many, ending with the latest."""
    days = [(date.fromisoformat(_day(row["fetched_at"])), row["event"]) for row, _ in events]
    if not days:
        return []
    last, span = days[0][0], (days[0][0] - days[-1][0]).days + 1
    step = -(-span // _BARS)
    counts = Counter(((last - day).days // step, event) for day, event in days)
    return [
        {
            "day": last - timedelta(min(back * step, (last - date.min).days)),
            "step": step,
            "added": counts[back, "added"],
            "updated": counts[back, "updated"],
        }
        for back in reversed(range(max(14, -(-span // step))))
    ]


def _day(stamp: str) -> str:
    return clock.readable(clock.seconds_of(stamp))[:10]


def _is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def _render(**values: Any) -> str:
    import jinja2

    folder = config.bundled_templates() / "report"
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "day": _day,
        "minute": lambda stamp: clock.readable(clock.seconds_of(stamp))[:16],
        "counted": counted,
        "line": lambda text, limit=300: one_line(str(text), limit),
        "thousands": "{:,}".format,
    }
    environment.tests["web"] = _is_web
    style, script = ((folder / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    # The page's policy lets this one script run, and lets nothing be loaded.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = environment.get_template("report.html")
    return printable(
        template.render(values, style=style, script=script, script_hash=script_hash, compare=_compared)
    )
