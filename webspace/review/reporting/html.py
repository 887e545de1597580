"""Write the report as one HTML file that needs nothing else."""

from __future__ import annotations

import base64
import functools
import hashlib
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from webspace import clock
from webspace.audit.captured import captured_text
from webspace.context.versions import pin
from webspace.results import Progress
from webspace.review import changes
from webspace.review.changes import Comparison
from webspace.review.reading.backings import Backing
from webspace.review.reading.holdings import Holdings, opening_words, states_of
from webspace.review.reading.rendering import asset, render, status_badge
from webspace.review.reading.texts import SetText, set_text
from webspace.review.reading.tracing import TracedClaim, Tracer, worst_first
from webspace.review.reporting import timeline
from webspace.review.reporting.coverage import Coverage, Shown
from webspace.review.reporting.pictures import Pictures
from webspace.review.reporting.review import Review
from webspace.review.reporting.withholding import Withholding
from webspace.review.typeset.page import Setting
from webspace.settings import MEGABYTE
from webspace.store.ledger import Row, Source
from webspace.store.store import Store

#: The most stored text that `cited` puts in the file, so that it can still be sent by email.
MAX_TEXT_BYTES = 10 * MEGABYTE
#: The same for the changes. The oldest are left out first.
MAX_CHANGE_CHARS = 5 * MEGABYTE
#: And for the pictures that were kept with those texts.
MAX_PICTURE_BYTES = 5 * MEGABYTE


@dataclass(frozen=True)
class Written:
    html: str
    sources: int
    changes: int
    texts: int
    texts_left_out: int


@dataclass(frozen=True)
class _SourceRow:
    source: Source
    opening: str
    shown: Shown | None
    cited: int
    is_edited: bool
    states: list[str]


class Links:
    """Where the shared templates' links lead, which in the report is always inside the file."""

    def __init__(self, tracer: Tracer, texts: list[SetText]) -> None:
        self.live = tracer.live_address
        self._marked = {key for text in texts for key in text.marked}
        self._included = {_text_id(text.source, text.version) for text in texts}

    def text(self, source: Source, version: Row) -> str | None:
        return f"#{name}" if (name := _text_id(source, version)) in self._included else None

    def passage(self, _traced: TracedClaim, backing: Backing) -> str | None:
        return (
            f"#{backing.key}" if backing.key in self._marked else self.text(backing.source, backing.version)
        )


def report_as_html(
    store: Store,
    tracer: Tracer,
    claims: list[TracedClaim],
    unread: list[str],
    withheld: Withholding,
    review: Review | None,
    texts: str,
    progress: Progress | None,
) -> Written:
    holdings = Holdings(withheld.public)
    by_hand = [edit for s in holdings.present if (edit := changes.hand_edit(store, s, for_reading=True))]
    changed = review.changed if review else list(_every_change(store, holdings.present, progress))
    pictures = Pictures(store, withheld.private, math.inf if texts == "all" else MAX_PICTURE_BYTES)
    included, left_out, lacking = _texts(store, tracer, holdings, claims, texts, pictures, progress)
    rows = list(_source_rows(store, holdings.present, claims, {edit.source.id for edit in by_hand}))
    events = timeline.events(store, holdings.sources)
    sizes = itertools.accumulate(sum(map(changes.size, c.hunks or ())) for c in by_hand + changed)
    html = render(
        "report/report.html",
        name=store.name,
        topic=store.topic,
        made=clock.timestamp(),
        review=review,
        claims=worst_first(claims),
        unread_notes=unread,
        private=sum(not source.removed for source in withheld.private.values()),
        changes=changed,
        by_hand=by_hand,
        changes_in_full=sum(texts == "all" or size <= MAX_CHANGE_CHARS for size in sizes),
        holdings=holdings,
        sources=rows,
        texts=included,
        texts_wanted=texts,
        texts_left_out=left_out,
        texts_lacking=lacking,
        pictures_left_out=pictures.left_out,
        text_megabytes=MAX_TEXT_BYTES // MEGABYTE,
        events=events,
        bars=timeline.bars(events),
        links=Links(tracer, included),
        style=asset("shared/base.css", "shared/text.css", "report/report.css"),
        **script("report/report.js"),
    )
    return Written(html, len(rows), len(changed), len(included), len(left_out))


def script(name: str) -> dict[str, str]:
    """A page's script, and its hash. The page's policy lets that one script run, and nothing be loaded."""
    code = asset("shared/marks.js", "shared/wide.js", "shared/fold.js", name)
    return {"script": code, "script_hash": base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}


def _text_id(source: Source, version: Row) -> str:
    return f"text-{source.id}-{pin(version)}"


def _every_change(store: Store, sources: list[Source], progress: Progress | None) -> Iterator[Comparison]:
    pairs = changes.steps(sources)
    for done, (source, old, new) in enumerate(pairs, 1):
        clock.check_cancelled()
        yield changes.compare(store, source, old, new, for_reading=True)
        if progress:
            progress(done, len(pairs), source.url)


def _source_rows(
    store: Store, sources: list[Source], claims: list[TracedClaim], edited: set[str]
) -> Iterator[_SourceRow]:
    coverage = Coverage(store)
    cited = Counter(name for traced in claims for name in {s.source.id for s in traced.backings})
    for source in sources:
        clock.check_cancelled()
        shown, is_edited = coverage.of(source), source.id in edited
        states = states_of(source, source.id in cited) + ["edited"] * is_edited
        states += [{0: "unseen", 100: "full"}.get(shown.percent, "part")] if shown else []
        opening = "" if is_edited else opening_words(store, source)
        yield _SourceRow(source, opening, shown, cited[source.id], is_edited, states)


def _texts(
    store: Store,
    tracer: Tracer,
    holdings: Holdings,
    claims: list[TracedClaim],
    wanted: str,
    pictures: Pictures,
    progress: Progress | None,
) -> tuple[list[SetText], list[Source], list[Source]]:
    """The texts to include, cited versions first; the sources that did not fit; those that have no text."""
    if wanted == "none":
        return [], [], []
    versions: dict[str, tuple[Source, Row]] = {}
    backings: dict[str, list[tuple[TracedClaim, Backing]]] = defaultdict(list)
    for traced in claims:
        for backing in (each for each in traced.backings if not each.source.removed):
            versions[name := _text_id(backing.source, backing.version)] = backing.source, backing.version
            backings[name].append((traced, backing))
    cited = [source for source, _ in versions.values()]
    for source in holdings.present if wanted == "all" else cited:
        versions.setdefault(_text_id(source, source.current), (source, source.current))
    included, left_out, lacking, room = [], {}, {}, MAX_TEXT_BYTES
    for done, (name, (source, version)) in enumerate(versions.items(), 1):
        clock.check_cancelled()
        if wanted == "cited":
            stored = captured_text(store, version)
            size = len(stored.body.encode(errors="replace")) if stored else 0
            if size > room:
                left_out[source.id] = source
                continue
            room -= size
        kept = functools.partial(pictures.address, source, version)
        setting = Setting(id_prefix=f"text{done}-", top_level=4, local_image=kept)
        if text := set_text(store, tracer, source, version, setting, backings[name], badge=_way_back):
            included.append(text)
        else:
            lacking[source.id] = source
        if progress:
            progress(done, len(versions), source.url)
    return included, list(left_out.values()), list(lacking.values())


def _way_back(traced: TracedClaim) -> str:
    return status_badge(traced, f"#claim-{traced.key}", in_source=True)
