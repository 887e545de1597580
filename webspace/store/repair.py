"""Mend a space from its ledger and history. Whatever is displaced is kept."""

from __future__ import annotations

import re
import shutil
from contextlib import suppress
from pathlib import Path

from webspace import clock, config, urls
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.store import files, source_file
from webspace.store.damage import Survey
from webspace.store.history import unfinished
from webspace.store.layout import ATTRIBUTES, FORMAT, LEDGER, is_source_file
from webspace.store.store import Store

_SUBJECT = "Repair the space"


class Repair:
    """The caller holds the space's lock."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._layout = store.layout
        self._aside = f"input/recovered/{re.sub(r'[-:.]', '', clock.timestamp())}"
        #: What was done about each path.
        self.actions: dict[str, str] = {}

    def run(self, survey: Survey) -> None:
        self._layout.folder("source")
        if not (attributes := self._layout.path(ATTRIBUTES)).is_file():
            shutil.copyfile(config.bundled_templates() / "space/source/gitattributes", attributes)
        if self._mend_ledger(survey):
            survey = Survey(self._store)
        for damage in list(survey.file_damage()):
            if damage.kind == "unlisted_file":
                self._take_away(damage.path, survey)
            else:
                self._restore(damage.path, survey)
        self._commit(survey)

    def _mend_ledger(self, survey: Survey) -> bool:
        known = len(survey.rows)
        strays = sorted(filter(is_source_file, survey.on_disk.keys() - survey.named))
        for file in strays:
            self._rows_from_history(file, survey)
        for file in strays:
            if file in survey.named or self._row_from_front_matter(file, survey):
                self.actions[file] = "Listed in the ledger again."
        if not survey.ledger_damage and len(survey.rows) == known:
            return False
        path = self._layout.path(LEDGER)
        self.actions[LEDGER] = "Rewrote the ledger."
        if any(damage.kind in ("torn_row", "unsafe_path") for damage in survey.ledger_damage):
            self.actions[LEDGER] += f" The old one is {self._copy_aside(path)}."
        files.replace(path, b"".join(line for line, _ in survey.rows.values()))
        return True

    def _rows_from_history(self, file: str, survey: Survey) -> None:
        """A file's rows are in the ledger of the commit that last changed it."""
        for reader in self._store.history.readers():
            commit = file not in survey.named and reader.last_change(file)
            data = commit and reader.file_at(commit, LEDGER)
            for line in data.split(b"\n") if data else ():
                survey.add_row(line)

    def _row_from_front_matter(self, file: str, survey: Survey) -> bool:
        """Rebuild a page's row from its file, if the id in the name is that of the URL inside."""
        path = self._layout.path(file)
        about = source_file.front_matter(path.read_bytes()) if file.endswith(".md") and path.is_file() else {}
        try:
            url = urls.normalise(about.get("url", ""))
        except WebspaceError:
            return False
        source_id = urls.source_id(url)
        if not file.endswith(f"-{source_id}.md") or self._store.index.get(source_id):
            return False
        row = {"v": FORMAT, "event": "added", "id": source_id, "url": url}
        row |= {"fetched_at": clock.timestamp(path.stat().st_mtime), "title": about.get("title", url)}
        row |= {"file": file, "final_url": url, "tool": "fetch", "reason": "recovered"}
        return survey.add_row(files.json_line(row | vars(files.digest(path)))) is None

    def _restore(self, file: str, survey: Survey) -> None:
        data = self._store.history.read_blob(survey.expected[file])
        if data is None:
            self.actions[file] = Hint(
                "History lacks this version. ", Command("remove"), " the source and fetch it again."
            )
            return
        kept = self._keep(file, survey) if file in survey.on_disk else ""
        files.replace(self._layout.source_path(file), data)
        self.actions[file] = f"Restored from history. {kept}".strip()

    def _take_away(self, file: str, survey: Survey) -> None:
        self.actions[file] = f"Taken out of source/. {self._keep(file, survey)}"
        (self._store.root / file).unlink(missing_ok=True)

    def _keep(self, file: str, survey: Survey) -> str:
        """Make sure that the file's present text outlives it, and say where."""
        if survey.on_disk[file] in survey.in_history:
            return "The version that it held is in history."
        # The copy below is enough where git is busy, or the name is one that no source may have.
        with suppress(WebspaceError):
            self._store.writer.keep_in_history([file])
        return f"What it held is in {self._copy_aside(self._store.root / file)}."

    def _copy_aside(self, path: Path) -> str:
        target = self._layout.folder(self._aside) / path.name
        shutil.move(path, target) if path.is_dir() else shutil.copyfile(path, target)
        return f"{self._aside}/{path.name}"

    def _commit(self, survey: Survey) -> None:
        writer = self._store.writer
        repository = writer.repository()
        reader = self._store.history.reader(repository)
        committed = reader.sources_at("HEAD")
        state = unfinished(repository)
        unmerged = reader.unmerged() if state else {}
        on_disk = Survey(self._store).on_disk
        # A file that could not be restored stays as it was committed.
        settled = (
            file
            for file in {*survey.expected, *committed, *unmerged}
            if is_source_file(file) and on_disk.get(file) == survey.expected.get(file)
        )
        paths = [
            LEDGER,
            ATTRIBUTES,
            *(f for f in settled if f in unmerged or committed.get(f) != on_disk.get(f)),
        ]
        if state is None:
            writer.commit_paths(paths, _SUBJECT)
        elif state == "MERGE_HEAD" and set(unmerged) <= set(paths):
            writer.commit_paths(paths, "Merge, keeping the newest capture of each source", merging=True)
        else:
            # A rebase drops the commit that it replays, and that may be the older version's only copy.
            outdone = {f: b for f, b in unmerged.items() if b in survey.versions and b != on_disk.get(f)}
            if outdone and state != "MERGE_HEAD":
                self._store.history.commit_blobs(repository, outdone, "Keep the captures that others outdid")
            self._store.history.stage(repository, paths)
            self.actions[".git"] = "The sources are settled and staged. Finish the rest with git."
