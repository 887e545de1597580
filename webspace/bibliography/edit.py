"""Correct how a source is cited. The correction is a row of the ledger; the captured text stays as it is."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from webspace import urls
from webspace.context.context import Context
from webspace.context.works import keys
from webspace.context.works.fields import TYPES, clean
from webspace.context.works.work import ENTRY, KEY, RELEASED_KEYS, TEXT_IN, Work, site_of
from webspace.errors import require, require_choice
from webspace.library.sources import targets
from webspace.results import Result
from webspace.terminal import one_line
from webspace.text import dates, identifiers, names

#: The options of `edit`, and the fields that they set.
_FIELDS = {
    "title": "title",
    "authors": "author",
    "date": "issued",
    "type": "type",
    "journal": "container-title",
    "volume": "volume",
    "issue": "issue",
    "pages": "page",
    "publisher": "publisher",
    "doi": "DOI",
    "url": "URL",
}
_TYPE_NAMES = {"preprint": "article", "online": "webpage", "inproceedings": "paper-conference"}


@dataclass(frozen=True, kw_only=True)
class WorkEntry(Result):
    """A source's entry in the bibliography. What is not known is None."""

    id: str
    key: str
    title: str
    #: Each as "Lind, Ada", or whole.
    authors: list[str]
    date: str | None
    type: str
    journal: str | None
    volume: str | None
    issue: str | None
    pages: str | None
    publisher: str | None
    doi: str | None
    url: str | None
    #: The ids of all the sources that are this work.
    sources: list[str]
    #: The options whose value this call changed.
    changed: list[str]

    def __str__(self) -> str:
        values = {name: getattr(self, name) for name in ("key", *_FIELDS, "sources")}
        shown = {
            name: "; ".join(value) if isinstance(value, list) else value for name, value in values.items()
        }
        lines = [f"{name:<10} {value}" for name, value in shown.items() if value]
        return "\n".join(
            [*lines, f"Changed: {', '.join(self.changed)}." if self.changed else "Nothing changed."]
        )


def edit(
    ctx: Context,
    source: str,
    *,
    title: str | None = None,
    authors: Iterable[str] | str | None = None,
    date: str | None = None,
    doi: str | None = None,
    type: str | None = None,
    url: str | None = None,
    key: str | None = None,
    journal: str | None = None,
    volume: str | None = None,
    issue: str | None = None,
    pages: str | None = None,
    publisher: str | None = None,
    reset: Iterable[str] | str = (),
) -> WorkEntry:
    """Set fields of a source's entry. None leaves a field alone, and "" leaves it out of the bibliography."""
    texts = {"title": title, "journal": journal, "volume": volume, "issue": issue, "pages": pages}
    given: dict[str, Any] = texts | {
        "publisher": publisher,
        "authors": None if authors is None else _authors(authors),
        "date": date and _date(date),
        "doi": doi and _doi(doi),
        "type": type and _type(type),
        "url": url and urls.normalise(ctx.address(url)),
    }
    require(title is None or title.strip(), "The title cannot be empty.")
    wanted = {_FIELDS[name]: value for name, value in given.items() if value is not None}
    wanted = dict.fromkeys(wanted, "") | clean(wanted)
    for name in [reset] if isinstance(reset, str) else reset:
        option = "authors" if name == "author" else name
        require_choice("reset", option, _FIELDS)
        require(given[option] is None, f"{option} cannot be both set and reset.")
        wanted[_FIELDS[option]] = None
    store = ctx.require_store()
    with store.writer.locked():
        source_id, source_url = targets(ctx, source)[0]
        before = _work(ctx, source_id)
        if key is not None:
            _settle_clashes(ctx, key.strip().removeprefix("@"), before)
        if key:
            _join_entry_without_text(ctx, key.strip().removeprefix("@"), before)
        changes = {field: value for field, value in wanted.items() if before.edited.get(field) != value}
        if key is not None:
            new_key = _key(ctx, key, _work(ctx, source_id), clean(before.fields | changes))
            changes |= {} if before.edited.get(KEY) == new_key else {KEY: new_key}
        if changes:
            store.writer.write("described", source_id, source_url, {"by": "edit", "fields": changes})
        store.writer.commit()
        after = _work(ctx, source_id)
    ctx.log("edit", status="ok", id=source_id)
    return _entry(source_id, before, after)


def _work(ctx: Context, source_id: str) -> Work:
    work = ctx.works.with_id(source_id)
    assert work, "an id that `targets` gave has text or a description"
    return work


def _settle_clashes(ctx: Context, key: str, work: Work) -> None:
    """A work that asks for a contested key gets it from its rivals. One that asks for another gives it up."""
    rows = []
    for clash in ctx.works.contested():
        if work.id not in (rival.id for rival in clash.works):
            continue
        if key != clash.key:
            _key(ctx, key, work, work.fields)  # a key that is refused must settle nothing
        for rival in clash.works:
            if (rival.id == work.id) == (key == clash.key):
                continue
            # It keeps the key that it had during the clash, which notes may have been corrected to.
            fields = {RELEASED_KEYS: [clash.key], KEY: rival.key}
            rows += [
                ("described", member_id, history[0]["url"], {"by": "edit", "fields": fields})
                for member_id, history in rival.histories.items()
            ]
    ctx.require_store().writer.write_rows(rows)


def _join_entry_without_text(ctx: Context, key: str, work: Work) -> None:
    """A source that is given the key of an imported entry with no text becomes that entry's text."""
    entry = ctx.works.named(f"@{key}")
    if entry and not entry.sources and work.sources and ENTRY not in work.imported:
        link = {"by": "import", "fields": {TEXT_IN: [work.id]}}
        tags, note = entry.tags_and_note
        notes = "\n\n".join(filter(None, (work.sources[0].note, note)))
        ctx.require_store().writer.write_rows(
            [
                ("described", entry.id, entry.url, link),
                ("described", work.id, work.url, {"by": "import", "fields": entry.imported}),
                ("annotated", work.id, work.url, {"add_tags": list(tags), "note": notes}),
            ]
        )


def _authors(given: Iterable[str] | str) -> list[names.Name]:
    lines = [given] if isinstance(given, str) else given
    return [name for line in lines if line.strip() for name in names.split_byline(line)]


def _date(text: str) -> str:
    advice = "Write it as 2024, 2024-02 or 2024-02-01."
    require(not dates.is_ambiguous(text), f"{text!r} may have the day or the month first.", advice)
    date = dates.read_date(text)
    # A date that lost one of its parts in the reading, such as 30 February, was mistyped.
    is_whole = len(dates.parts_of(date)) >= min(3, len(re.findall(r"\d+|[a-zA-Z]{3,}", text)))
    require(date and is_whole, f"{one_line(text, 60)!r} is not a date.", advice)
    return date


def _doi(text: str) -> str:
    doi = identifiers.doi_of(text)
    require(doi, f"{one_line(text, 80)!r} is not a DOI.", "A DOI looks like 10.2196/14273.")
    return str(doi)


def _type(text: str) -> str:
    kind = _TYPE_NAMES.get(text.lower(), text.lower())
    require_choice("type", kind, TYPES)
    return kind


def _key(ctx: Context, typed: str, work: Work, fields: dict[str, Any]) -> str:
    """The key that was typed, if it is free. For "", a readable one made from the corrected fields."""
    key = typed.strip().removeprefix("@")
    if not key:
        made = keys.readable_key(fields, site_of(fields.get("URL", ""))) or keys.id_key(work.id)
        return ctx.works.claim_key(made, work.id)
    require(
        keys.is_key(key),
        f"{one_line(key, 60)!r} cannot be a citation key.",
        'A key has no spaces and none of , { } \\ " # % ~ = @.',
    )
    holder = ctx.works.key_holder(key)
    require(
        holder is None or holder in work.histories,
        f"The key {key} belongs, or once belonged, to {holder}.",
        "Choose another, so that citations of that source keep their meaning.",
    )
    return key


def _entry(source_id: str, before: Work, after: Work) -> WorkEntry:
    values: dict[str, Any] = {option: after.fields.get(field) for option, field in _FIELDS.items()}
    values["authors"] = [names.in_sorting_order(name) for name in after.fields.get("author", ())]
    changed = [
        option for option, field in _FIELDS.items() if before.fields.get(field) != after.fields.get(field)
    ]
    return WorkEntry(
        id=source_id,
        key=after.key,
        sources=[source.id for source in after.sources],
        changed=changed + (["key"] if before.key != after.key else []),
        **values,
    )
