"""Import entries a few hundred at a time: record them, get their text, and join the two."""

from __future__ import annotations

import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from webspace import clock, urls
from webspace.bibliography.formats.entries import Entry
from webspace.bibliography.importing.attachments import attached_file
from webspace.bibliography.importing.from_space import import_space, space_named
from webspace.bibliography.importing.inputs import open_inputs, read_ahead
from webspace.bibliography.importing.moving import left_behind
from webspace.bibliography.importing.recorder import Recorder
from webspace.bibliography.importing.results import Imported, ImportedEntry
from webspace.bibliography.importing.tasks import Task, gather_notes, tasks_in
from webspace.capture.batch import MAX_JOBS
from webspace.capture.files.add import add_file, address_of
from webspace.capture.files.mixed_batch import MixedBatch
from webspace.capture.files.saved import SavedFile
from webspace.capture.model import Request
from webspace.capture.paper_step import PaperStep
from webspace.capture.papers.registry import unknown_doi, wrong_paper
from webspace.capture.provenance import provenance
from webspace.context.context import Context
from webspace.context.failures import failed
from webspace.context.works.standing import standing_of
from webspace.context.works.work import TEXT_IN, Work, addresses_of
from webspace.errors import WebspaceError, require
from webspace.hints import Hint, Option
from webspace.library.sources import tag_names
from webspace.results import Failure, Progress
from webspace.settings import Resolvers
from webspace.store.ledger import Source
from webspace.terminal import one_line
from webspace.text import identifiers

_ENTRIES_AT_ONCE = 250


def import_sources(
    ctx: Context,
    inputs: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    sources: Iterable[str] | str = (),
    tags: Iterable[str] = (),
    dry_run: bool = False,
    restore: bool = False,
    private: bool = False,
    signed_in: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    on_result: Callable[[ImportedEntry], None] | None = None,
) -> Imported:
    """Bring in libraries, bookmarks, folders and feeds, in one commit. What is here is not asked for."""
    ctx.require_store()
    names = [os.fspath(name) for name in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    require(names, "There is nothing to import.", "Name a file, a folder or an address.")
    require(jobs is None or 1 <= jobs <= MAX_JOBS, f"jobs must be from 1 to {MAX_JOBS}.")
    spaces = {name: root for name in names if (root := space_named(ctx, name))}
    sources = [sources] if isinstance(sources, str) else list(sources)
    require(
        not sources or len(spaces) == len(names) == 1,
        "Single sources can be chosen only from one other space.",
        "Name that space's folder, and nothing else.",
    )
    counts: Counter[str] = Counter()
    kept: list[ImportedEntry] = []
    with ExitStack() as exits:
        if not dry_run:
            exits.callback(ctx.commit)
        scratch = Path(exits.enter_context(TemporaryDirectory(prefix="webspace-")))
        others = [name for name in names if name not in spaces]
        opened = open_inputs(ctx, others, scratch) if others else []
        for root in spaces.values():
            for entry in import_space(
                ctx, root, sources, tags=tag_names(tags), dry_run=dry_run, restore=restore, private=private
            ):
                counts[entry.status] += 1
                (on_result or kept.append)(entry)
        # A progress bar needs the total, and so a second pass.
        opened = [read_ahead(origin, scratch) for origin in opened] if progress else opened
        total = sum(1 for _ in tasks_in(opened)) if progress else 0
        steps = itertools.count(1)

        def step(label: str) -> None:
            if progress:
                progress(next(steps), total, label)

        # `revisit` asks even if the address failed a moment ago: importing again is how a user retries.
        how = Request(
            "", tool="import", revisit=True, private=private, signed_in=signed_in, archived="if_dead"
        )
        recorder = Recorder(ctx, tag_names(tags), dry_run)
        run = _Run(ctx, recorder, exits, step, how, dry_run, restore, jobs, PaperStep(ctx))
        tasks = tasks_in(opened)
        while chunk := list(itertools.islice(tasks, _ENTRIES_AT_ONCE)):
            run.carry_out(chunk)
            for task in chunk:
                counts[task.status] += 1
                (on_result or kept.append)(task.result())
    ctx.log("import", status="dry-run" if dry_run else "ok", results=counts.total())
    return Imported(dry_run=dry_run, counts=dict(counts), entries=kept, attachments_left_out=run.left_out)


def _is_address_of(doi: str, url: str, resolvers: Resolvers) -> bool:
    named = identifiers.in_address(url, resolvers)
    return bool(named and named.value.lower() == doi.lower())


def _provenance(source: Source) -> list[str]:
    return [f"Its text is an {provenance(source.current)}."] if source.current.get("archived_at") else []


def _without_text(saved: SavedFile) -> WebspaceError:
    return WebspaceError("unsupported_document", " ".join([*saved.notes, f"It is kept as {saved.file}."]))


@dataclass
class _Run:
    ctx: Context
    recorder: Recorder
    exits: ExitStack
    #: Called once for each entry, when its slow part is over.
    step: Callable[[str], None]
    #: Every request is this one, with its own address and date.
    how: Request
    dry_run: bool
    restore: bool
    jobs: int | None
    papers: PaperStep
    left_out: int = 0
    _batch: MixedBatch | None = None
    #: In a dry run, what earlier entries would have captured.
    _planned: set[int] = field(default_factory=set)

    def carry_out(self, tasks: list[Task]) -> None:
        """References are recorded before their text is asked for, so that nothing can lose them."""
        gather_notes(tasks)
        moved: list[tuple[Task, Entry, Work]] = []
        for task in tasks:
            if task.entry:
                task.is_private = self.how.private or self._has_login(task.entry)
                work = self.recorder.find(task.entry)
                if work and self.recorder.has_moved(task.entry, work):
                    moved.append((task, task.entry, work))
                else:
                    self._plan(task, task.entry, work)
        if moved:
            self._plan_moved(moved)
        for task in tasks:
            if self.dry_run or not (task.files or task.addresses):
                self.step(task.origin.name)
        self.recorder.flush()
        if self.dry_run:
            return
        waiting = [task for task in tasks if task.files or task.addresses]
        try:
            for task in tasks:
                self._check_doi(task)
            for task in waiting:
                self._add_files(task)
            while asking := [task for task in waiting if task.addresses]:
                self._capture(asking)
        finally:
            self._join([task for task in waiting if task.source_ids or task.error])
        # The registry's word goes on each source too, which may have another id than the record.
        for task in waiting:
            if task.source_ids and (work := self._paper(task)):
                self.papers.registry.describe_work(work)
                task.notes += self.papers.registry.services.take_problems()

    def _paper(self, task: Task) -> Work | None:
        if not (task.record and task.entry and "DOI" in task.entry.fields) or task.is_private:
            return None
        return self.recorder.works.with_id(task.record.id)

    def _check_doi(self, task: Task) -> None:
        """A DOI that is another paper's must not be asked for, or the key would read that paper."""
        clock.check_cancelled()
        if (work := self._paper(task)) is None or not task.entry:
            return
        registry, doi = self.papers.registry, task.entry.fields["DOI"]
        is_news = registry.describe_work(work, again=bool(task.addresses))
        task.notes += registry.services.take_problems()
        if is_news:
            self.recorder.works.update(work.histories)
            work = self._paper(task) or work
        standing = standing_of(work.described)
        if standing.unregistered_doi:
            error = unknown_doi(doi)
        elif work.has_wrong_doi:
            error = wrong_paper(doi, work.record["title"])
        else:
            task.notes += standing.doubts
            return
        resolvers = self.ctx.settings.resolvers
        others = [url for url in task.addresses if not _is_address_of(doi, url, resolvers)]
        if task.addresses and not (others or task.files):
            self.step(doi)
            task.status, task.error = "failed", error
        else:
            task.notes.append(error.message)
        task.addresses = others

    def _plan_moved(self, moved: list[tuple[Task, Entry, Work]]) -> None:
        if not self.dry_run:
            self.recorder.move([(entry, work, task.is_private) for task, entry, work in moved])
        for task, entry, work in moved:
            left = left_behind(entry, work)
            task.notes += [
                f"Its address has changed. The page that it had stays as {page.id}." for page in left
            ]
            self._plan(task, entry, self.recorder.find(entry), has_moved=bool(left))
            if task.status == "same":
                task.status = "updated"

    def _plan(self, task: Task, entry: Entry, work: Work | None, has_moved: bool = False) -> None:
        stored = addresses_of(entry.fields, self.ctx.settings.resolvers)
        task.url = next(iter(stored), None)
        # What is stored has lost any credential, and the server would take us for a visitor.
        addresses = [(entry.address or url) if url == entry.fields.get("URL") else url for url in stored]
        files = {path: self._file_status(path) for path in self._files(task, entry)}
        was_removed = work.removed if work else bool(files) and set(files.values()) == {"removed"}
        if was_removed and not self.restore:
            task.status = "skipped"
            task.notes.append(
                Hint("It was removed from the space. ", Option("restore", True), " brings it back.")
            )
            return
        task.files = [path for path, status in files.items() if self.restore or status != "removed"]
        sources = work.sources if work else ()
        task.has_text = any(source.text_file for source in sources)
        # A file's word that it was saved from the entry's address is no capture of it.
        attached = work.imported.get(TEXT_IN, ()) if work else ()
        counted = [source for source in sources if source.id in attached or not source.is_second_hand]
        was_captured = any(source.text_file or source.current.get("tool") != "add" for source in counted)
        task.addresses = [] if was_captured and not has_moved else addresses
        if work or entry.is_reference:
            task.record = self.recorder.record(entry, work, task.is_private)
            task.notes += task.record.warnings
            task.status = "updated" if task.record.changed else "same"
        if not (task.files or task.addresses or sources):
            task.status = "uncaptured" if task.record else "skipped"
            task.notes.append("It has no address, and no file that could be added.")
        elif self.dry_run:
            wanted = (
                [path for path in task.files if files[path] != "present"]
                if task.files
                else task.addresses[:1]
            )
            task.status = "new" if set(map(hash, wanted)) - self._planned else task.status if work else "same"
            self._planned.update(map(hash, wanted))

    def _has_login(self, entry: Entry) -> bool:
        """An entry is recorded before its page is asked for, and must not give away a signed-in address."""
        url = entry.fields.get("URL")
        return bool(self.how.signed_in and url and self.ctx.browser.jar.is_signed_in(url))

    def _files(self, task: Task, entry: Entry) -> list[Path]:
        folder, paths = task.origin.folder, []
        for written in entry.files:
            found = (
                folder / written
                if folder and task.origin.is_documents
                else attached_file(folder, written, entry)
            )
            if isinstance(found, Path):
                paths.append(found)
            else:
                self.left_out += 1
                task.notes.append(f"Left out the attached file {one_line(written, 200)}: {found}.")
        return paths

    def _file_status(self, path: Path) -> str:
        store = self.ctx.require_store()
        address = address_of(store, path)
        source = store.index.get(urls.name_id(address)) or store.index.for_url(address)
        return "absent" if source is None else "removed" if source.removed else "present"

    def _add_files(self, task: Task) -> None:
        errors = []
        for path in task.files:
            clock.check_cancelled()
            try:
                saved = add_file(self.ctx, str(path), fields={"private": task.is_private or None})
            except WebspaceError as error:
                errors.append(failed(self.ctx, "import", path.name, error, task.is_private).error)
                continue
            task.source_ids.append(str(saved.id))
            if saved.status in ("new", "changed"):
                task.status = "new" if saved.status == "new" else "updated"
            if saved.twin:
                task.has_text, task.addresses = True, []
            else:
                errors.append(_without_text(saved))
        if errors and not (task.has_text or task.addresses):
            task.status, task.error = "failed", errors.pop(0)
        task.notes += [f"A file was not read: {error.message}" for error in errors]
        if task.files and not task.addresses:
            self.step(task.files[0].name)

    def _capture(self, tasks: list[Task]) -> None:
        """Ask for each task's next address. A task that fails keeps any others for the next round."""
        by_address: dict[str, list[Task]] = {}
        for task in tasks:
            by_address.setdefault(task.addresses.pop(0), []).append(task)
        addresses = list(by_address)
        if self._batch is None:
            self._batch = self.exits.enter_context(MixedBatch(self.ctx, self.jobs, None, len(addresses)))
            self._batch.papers = self.papers  # so that no DOI is asked for twice
        requests = (
            replace(self.how, url=url, archive_date=first.date, private=first.is_private)
            for url, (first, *_) in by_address.items()
        )
        for position, outcome in self._batch.run(requests):
            sharing = by_address[addresses[position]]
            for task in sharing:
                if isinstance(outcome, Failure):
                    task.status, task.error = "failed", task.error or outcome.error
                elif outcome.source:
                    if task.error:
                        task.notes.append(
                            f"Captured from {outcome.url}, as its URL failed: {task.error.message}"
                        )
                    is_new = task.record or (task is sharing[0] and outcome.status == "new")
                    task.status = "new" if is_new else "same"
                    task.source_ids.append(outcome.source.id)
                    task.addresses, task.error = [], None
                    news = [*standing_of(outcome.source.described).sentences, *_provenance(outcome.source)]
                    task.notes += [note for note in news if note not in task.notes]
                if not task.addresses:
                    self.step(urls.redact(addresses[position]))
            if not isinstance(outcome, Failure) and outcome.source:
                source = outcome.source
                private = source.private or outcome.request.private
                self.ctx.log("import", url=outcome.url, status=outcome.status, id=source.id, private=private)

    def _join(self, tasks: list[Task]) -> None:
        """Put each entry's description, tags and note on the source that it got, or on a record."""
        recorder = self.recorder
        for task in tasks:
            if task.record:
                recorder.link(task.record.id, task.source_ids)
        recorder.flush(source_id for task in tasks for source_id in task.source_ids)
        for task in tasks:
            assert task.entry
            held_id = task.record.id if task.record else next(iter(task.source_ids), None)
            work = recorder.works.with_id(held_id) if held_id else recorder.find(task.entry)
            if work or task.url:
                task.record = recorder.record(task.entry, work, task.is_private)
                task.status = "updated" if task.status == "same" and task.record.changed else task.status
        recorder.flush()
