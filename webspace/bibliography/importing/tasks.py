"""Each entry of an import, and what has become of it so far."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from webspace import clock
from webspace.bibliography.formats.entries import Entry, Unreadable
from webspace.bibliography.formats.feeds import Subscription
from webspace.bibliography.importing.inputs import Input
from webspace.bibliography.importing.recorder import Recorded
from webspace.bibliography.importing.results import ImportedEntry, ImportStatus
from webspace.errors import WebspaceError
from webspace.text import dates


@dataclass
class Task:
    """One entry on its way in."""

    origin: Input
    line: int | None
    entry: Entry | None = None
    status: ImportStatus = "same"
    #: What is still to be tried. Files come first, and addresses only if no file gave text.
    files: list[Path] = field(default_factory=list)
    addresses: list[str] = field(default_factory=list)
    url: str | None = None
    #: The id that holds its description, once it has one.
    record: Recorded | None = None
    source_ids: list[str] = field(default_factory=list)
    has_text: bool = False
    #: Whether its description, as well as its text, stays on this machine.
    is_private: bool = False
    error: WebspaceError | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def date(self) -> str | None:
        """When its page was read, or else written. An archived copy from near then is the likeliest."""
        fields = self.entry.fields if self.entry else {}
        return next(
            (fields[name] for name in ("accessed", "issued") if dates.parts_of(fields.get(name, ""))), None
        )

    def result(self) -> ImportedEntry:
        entry = self.entry or Entry(None, {})
        return ImportedEntry(
            origin=self.origin.name,
            line=self.line,
            status=self.status,
            title=entry.fields.get("title") or next(iter(entry.files), ""),
            # The report can be imported again, and would then ask for the address without its credential.
            url=None if entry.address and self.error else self.url,
            id=self.record.id if self.record else None,
            key=self.record.key if self.record else None,
            error=self.error,
            notes=[*self.notes, *entry.warnings],
        )


def tasks_in(inputs: list[Input]) -> Iterator[Task]:
    for origin in inputs:
        if origin.error:
            url = origin.name if origin.name.startswith(("http://", "https://")) else None
            yield Task(origin, None, status="failed" if url else "unreadable", url=url, error=origin.error)
        for item in origin.items():
            clock.check_cancelled()
            if isinstance(item, Unreadable) and item.is_fault:
                error = WebspaceError(
                    "unreadable_entry", item.reason, "Correct it and import the file again."
                )
                yield Task(origin, item.line, status="unreadable", error=error)
            elif isinstance(item, Unreadable):
                yield Task(origin, item.line, status="skipped", notes=[item.reason])
            elif not isinstance(item, Subscription):
                yield Task(origin, item.line, replace(item, tags=(*item.tags, *origin.tags)))


def gather_notes(tasks: list[Task]) -> None:
    """Readwise writes a row for each highlight. The first row of a page takes the notes of all."""
    rows_of: dict[str, list[Task]] = {}
    for task in tasks:
        if task.entry and task.entry.note and "URL" in task.entry.fields:
            fields = task.entry.fields
            name = f"{task.entry.key} {fields}" if task.entry.is_reference else fields["URL"]
            rows_of.setdefault(name, []).append(task)
    for first, *others in rows_of.values():
        if first.entry and others:
            notes = (task.entry.note for task in (first, *others) if task.entry)
            first.entry = replace(first.entry, note="\n\n".join(notes))
