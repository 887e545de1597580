"""Fill in the HTML templates of the reader and the report. They share `templates/shared/`."""

from __future__ import annotations

import functools
from pathlib import PurePosixPath
from typing import Any

import jinja2

from webspace import clock, config
from webspace.audit.cited_sources import is_web
from webspace.capture.provenance import provenance
from webspace.context.versions import pin
from webspace.context.works.standing import standing_of
from webspace.results import counted
from webspace.review import changes
from webspace.review.readable_diffs import rows_of
from webspace.review.reading.holdings import site_of
from webspace.review.reading.landing import mark_id
from webspace.review.reading.texts import has_original
from webspace.review.reading.tracing import TracedClaim, missing_links, worst_first
from webspace.review.reading.wording import PageWording
from webspace.review.typeset.excerpts import excerpt, formulas_of, shortened
from webspace.review.typeset.marks import at_words
from webspace.review.word_diffs import Segment, diff_segments
from webspace.terminal import one_line, printable


def render(template: str, **values: Any) -> str:
    return printable(_environment().get_template(template).render(values))


def status_badge(traced: TracedClaim, address: str, *, in_source: bool) -> str:
    """A claim's status, as a link to stand in running text."""
    parts: Any = _environment().get_template("shared/parts.html").module
    return str(parts.status_link(traced, address, in_source)).strip()


def asset(*names: str) -> str:
    """Style sheets or scripts from the templates' folder, joined."""
    return "\n".join((config.bundled_templates() / name).read_text(encoding="utf-8") for name in names)


def moment(stamp: str) -> str:
    """To the second, so that two versions from one day can be told apart."""
    return clock.readable(clock.seconds_of(stamp))[:19]


def day(stamp: str) -> str:
    return moment(stamp)[:10]


def _contrast(quote: str, passage: str) -> tuple[list[Segment], list[Segment]]:
    """A quote and a passage, with their differences marked. Words before and after the quote are not."""
    segments = diff_segments(quote, passage)
    theirs = [segment for segment in segments if segment.kind != "removed"]
    if segments[0].kind == "added":
        theirs[0] = Segment("same", theirs[0].text)
    if [segment.kind for segment in segments[-2:]] == ["same", "added"]:
        theirs[-1] = Segment("same", theirs[-1].text)
    return [segment for segment in segments if segment.kind != "added"], theirs


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(config.bundled_templates()),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "counted": counted,
        "day": day,
        "excerpt": excerpt,
        "file_kind": lambda version: PurePosixPath(version["file"]).suffix[1:].upper() or "File",
        "formulas": formulas_of,
        "line": lambda text, limit=300: one_line(str(text), limit),
        "moment": moment,
        "missing_links": missing_links,
        "pin": pin,
        "provenance": provenance,
        "rows": rows_of,
        "sentence_case": lambda text: text[:1].upper() + text[1:],
        "shortened": shortened,
        "site": site_of,
        "standing": lambda source: standing_of(source.described),
        "thousands": "{:,}".format,
        "worded": PageWording().word,
        "worst_first": worst_first,
        "with_counts": lambda pairs: [(name, f"{name} ({count:,})") for name, count in pairs],
    }
    environment.tests |= {
        "changed": changes.has_changed,
        "document": has_original,
        "reextraction": changes.is_reextraction,
        "web": is_web,
    }
    environment.globals |= {"at_words": at_words, "contrast": _contrast, "hit_id": mark_id}
    return environment
