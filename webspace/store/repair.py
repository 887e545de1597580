"""Mend a space from its ledger and history. Whatever is displaced is kept."""

from __future__ import annotations

import itertools
from collections import defaultdict
from contextlib import suppress

from webspace import clock, config, urls
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.store import files, source_file
from webspace.store.damage import Damage, Survey
from webspace.store.git_repair import LOST, GitRepair
from webspace.store.history import unfinished
from webspace.store.layout import ATTRIBUTES, FORMAT, LEDGER, is_source_file, is_special
from webspace.store.recovered import Recovered
from webspace.store.store import Store

_SUBJECT = "Repair the space"


class Repair:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._layout = store.layout
        self._recovered = Recovered(store.layout)
        #: What was done about each path.
        self.actions: dict[str, str] = {}

    def remove_unsafe(self, unsafe: list[Damage]) -> None:
        """This comes before taking the lock, which may itself be one of them."""
        # input/ goes first, since the others may be moved into it.
        for damage in sorted(unsafe, key=lambda damage: damage.path != "input"):
            path = self._store.root / damage.path
            if is_special(path):
                path.unlink()
                self.actions[damage.path] = "Removed it."
            elif damage.path == "input":
                self.actions[damage.path] = f"Renamed it {path.rename(f'{path}-{int(clock.now())}').name}."
            else:
                self.actions[damage.path] = f"Moved it to {self._recovered.move(path)}."

    def run(self, survey: Survey) -> None:
        """The caller holds the space's lock."""
        if survey.refusal:
            return
        history = self._store.history
        self._layout.folder("source")
        git = survey.repository and GitRepair(self._layout, history, survey.repository, self._recovered)
        if git:
            git.make_usable()
        # An interrupted write is finished on a whole ledger, and before its file can be taken for a stray.
        self._mend_ledger(Survey(self._store), rebuild=False)
        self._store.writer.recover()
        self._mend_ledger(survey := Survey(self._store), rebuild=True)
        self._store.writer.guard.accept()
        if git:
            git.restore_objects(survey.versions)
            root = self._store.root
            self.actions |= {path.relative_to(root).as_posix(): done for path, done in git.actions.items()}
        survey = Survey(self._store)
        self._mend_skeleton(survey)
        self._mend_files(survey)
        self._commit(Survey(self._store))

    def lost_versions(self, found: list[Damage], after: Survey) -> list[Damage]:
        """The damaged objects that held a version which is still missing. git may no longer miss them."""
        missing = after.unavailable()
        lost = [damage for damage in found if "".join(damage.path.split("/")[-2:]) in missing]
        self.actions |= {damage.path: LOST for damage in lost}
        return lost

    def _mend_ledger(self, survey: Survey, *, rebuild: bool) -> None:
        """With `rebuild`, pages that no row names are listed again too."""
        strays = sorted(filter(is_source_file, survey.on_disk.keys() - survey.rows.named)) if rebuild else ()
        listed = [file for file in strays if self._row_from_front_matter(file, survey)]
        self.actions |= dict.fromkeys(listed, "Listed in the ledger again.")
        if not (survey.ledger_damage or listed):
            return
        path = self._layout.path(LEDGER)
        self.actions.setdefault(LEDGER, "Rewrote the ledger.")
        if any(damage.kind in ("torn_row", "unsafe_path") for damage in survey.ledger_damage):
            self.actions[LEDGER] += f" The old one is {self._recovered.copy(path)}."
        files.replace(path, b"".join(survey.rows.lines()))
        for file in survey.conflict_copies:
            self.actions[file] = (
                f"Merged it, and moved it to {self._recovered.move(self._store.root / file)}."
            )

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
        return survey.rows.add(files.json_line(row | vars(files.digest(path)))) is None

    def _mend_skeleton(self, survey: Survey) -> None:
        for damage in list(survey.skeleton_damage()):
            template = config.bundled_templates() / "space/source/gitattributes"
            data = survey.last_committed(damage.path) or template.read_bytes()
            files.replace(self._layout.path(damage.path), data)
            self.actions[damage.path] = "Restored it."

    def _mend_files(self, survey: Survey) -> None:
        # A version's only copy may be a file under any name, such as a sync client's conflict copy.
        for file, blob in survey.on_disk.items():
            if blob in survey.versions and blob not in survey.in_history:
                self._store.history.store_again(self._store.writer.repository(), self._store.root / file)
                survey.in_history.add(blob)
        for damage in list(survey.file_damage()):
            if damage.kind == "unlisted_file":
                self.actions[damage.path] = f"Taken out of source/. {self._keep(damage.path, survey)}".strip()
                (self._store.root / damage.path).unlink(missing_ok=True)
            else:
                self._restore(damage.path, survey)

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

    def _keep(self, file: str, survey: Survey) -> str:
        """Make sure that the file's present text outlives it, and say where."""
        path = self._store.root / file
        if survey.on_disk[file] in survey.in_history:
            return "The version that it held is in history."
        if path.is_file() and not path.stat().st_size:
            return ""
        if file in survey.expected:
            with suppress(WebspaceError):  # if git is busy, the copy below is enough
                self._store.writer.keep_in_history([file])
        kept = self._recovered.move(path) if path.is_dir() else self._recovered.copy(path)
        return f"What it held is in {kept}."

    def _commit(self, survey: Survey) -> None:
        writer = self._store.writer
        repository = writer.repository()
        reader = self._store.history.reader(repository)
        committed = reader.files_at("HEAD")
        state = unfinished(repository)
        unmerged = reader.unmerged() if state else {}
        on_disk = survey.on_disk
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
            if self._commit_old_versions(survey):
                paths += [file for file, blob in survey.expected.items() if on_disk.get(file) == blob]
                paths += [file for file in survey.versions.values() if file not in on_disk]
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

    def _commit_old_versions(self, survey: Survey) -> bool:
        """Commit the old versions that are in no commit, so that git keeps them. Gives whether it did."""
        by_file = defaultdict(list)
        for blob in survey.in_no_commit():
            if survey.on_disk.get(survey.versions[blob]) != blob:
                by_file[survey.versions[blob]].append(blob)
        for layer in itertools.zip_longest(*by_file.values()):
            blobs = {file: blob for file, blob in zip(by_file, layer, strict=True) if blob}
            repository = self._store.writer.repository()
            self._store.history.commit_blobs(repository, blobs, "Keep versions that no commit had")
        return bool(by_file)
