"""Fill in the HTML templates of the reader and the report. They share `templates/shared/`."""

from __future__ import annotations

import functools
from pathlib import PurePosixPath
from typing import Any

import jinja2

from webspace import clock, config
from webspace.audit.cited_sources import is_web
from webspace.context.versions import pin
from webspace.results import counted
from webspace.review import changes
from webspace.review.reading.holdings import site_of
from webspace.review.reading.texts import has_original
from webspace.review.word_diffs import Segment, diff_segments
from webspace.terminal import one_line, printable


def render(template: str, **values: Any) -> str:
    return printable(_environment().get_template(template).render(values))


def status_badge(status: str, address: str, title: str, *, in_source: bool) -> str:
    """A claim's status, as a link to stand in running text."""
    parts: Any = _environment().get_template("shared/parts.html").module
    return str(parts.status_link(status, address, title, in_source)).strip()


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
        "file_kind": lambda version: PurePosixPath(version["file"]).suffix[1:].upper() or "File",
        "line": lambda text, limit=300: one_line(str(text), limit),
        "moment": moment,
        "pin": pin,
        "site": site_of,
        "thousands": "{:,}".format,
        "with_counts": lambda pairs: [(name, f"{name} ({count:,})") for name, count in pairs],
    }
    environment.tests |= {
        "changed": changes.has_changed,
        "document": has_original,
        "reextraction": changes.is_reextraction,
        "web": is_web,
    }
    environment.globals["contrast"] = _contrast
    return environment
