"""`verdicts/`: one small JSON file for each verdict, never changed, so that any two clones merge."""

from __future__ import annotations

import getpass
import json
import logging
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from webspace import clock
from webspace.errors import WebspaceError
from webspace.store import files
from webspace.store.private import DATA

if TYPE_CHECKING:
    from webspace.store.store import Store

log = logging.getLogger("webspace")

VERDICTS = "verdicts"
PRIVATE_VERDICTS = f"{DATA}/verdicts"

_NAME = re.compile(r"[0-9a-f]{12}-[0-9a-f]{8}\.json")
_MAX_BYTES = 1_000_000


@dataclass(frozen=True, kw_only=True)
class VerdictRecord:
    """What a verdict's file holds, in the order in which a pull request shows it."""

    text: str
    verdict: str
    by: str
    at: str
    agent: bool = False
    comment: str = ""
    #: The words that the reviewer gave, and the id of the source that has them.
    evidence: str = ""
    source: str = ""
    #: The claim's id and addresses.
    claim: str
    cites: list[str] = field(default_factory=list)
    #: The version of each of its sources, by the source's id.
    versions: dict[str, str] = field(default_factory=dict)
    #: With no `evidence`: the passages that the audit showed the reviewer.
    shown: list[str] = field(default_factory=list)
    #: Those of `cites` that were in doubt at the time, as a retracted paper is.
    doubted: list[str] = field(default_factory=list)
    #: The file names of this reviewer's earlier verdicts on the claim, as far as their clone had them.
    replaces: list[str] = field(default_factory=list)

    @property
    def reviewer(self) -> str:
        return self.by.casefold()


def read_verdicts(store: Store) -> Iterator[tuple[str, VerdictRecord]]:
    """Each verdict with its file, private ones included. A damaged one is named in a warning."""
    for file in (*_files_in(store, VERDICTS), *_files_in(store, PRIVATE_VERDICTS)):
        try:
            with store.layout.path(file).open("rb") as opened:
                record = _record(json.loads(opened.read(_MAX_BYTES)))
        except (WebspaceError, OSError, ValueError, TypeError, OverflowError, RecursionError):
            log.warning("%s is damaged, so it counts for nothing. Restore it from git, or delete it.", file)
        else:
            yield file, record


def write_verdict(store: Store, record: VerdictRecord, *, private: bool) -> str:
    """Write the file and give its name. The caller holds the space's lock, and calls `commit_verdicts`."""
    fields = {name: value for name, value in asdict(record).items() if value}
    name = f"{record.claim}-{files.fingerprint(fields)[:8]}.json"
    if private:
        file = f"{PRIVATE_VERDICTS}/{name}"
        store.private.hide_from_git()
        store.layout.folder(PRIVATE_VERDICTS)
    else:
        file = f"{VERDICTS}/{name}"
        store.layout.path(VERDICTS).mkdir(exist_ok=True)
    text = json.dumps(fields, ensure_ascii=False, indent=2) + "\n"
    files.replace(store.layout.path(file), text.encode(errors="replace"))
    return file


def commit_verdicts(store: Store, message: str) -> None:
    """Commit the verdicts that git lacks, with any that it was too busy for last time."""
    try:
        present = _files_in(store, VERDICTS)
        committed = store.history.reader(store.writer.repository()).files_at("HEAD", VERDICTS)
        if new := [file for file in present if file not in committed]:
            store.writer.commit_paths(new, message)
    except WebspaceError as error:
        log.warning("Saved, but not yet committed. %s %s", error.message, error.hint)


def files_about(store: Store, source_ids: Collection[str]) -> list[str]:
    """The files of the verdicts that rest on any of these sources, and so may hold their words."""
    return [file for file, record in read_verdicts(store) if record.versions.keys() & source_ids]


def share_verdicts(store: Store, is_shared: Callable[[str], bool]) -> None:
    """Commit the private verdicts whose sources, given by id, are all shared. The caller holds the lock."""
    private = [(file, record) for file, record in read_verdicts(store) if file.startswith(PRIVATE_VERDICTS)]
    freed = [
        (file, record) for file, record in private if record.versions and all(map(is_shared, record.versions))
    ]
    for file, record in freed:
        write_verdict(store, record, private=False)
        store.layout.path(file).unlink()
    if freed:
        commit_verdicts(store, "Share the verdicts on sources that are no longer private")


def user_name(store: Store) -> str:
    """The name under which the user commits, or else that of their account."""
    repository = store.history.outer() or store.history.repository()
    with suppress(WebspaceError):
        if repository and (name := repository.run("var", "GIT_AUTHOR_IDENT").partition(" <")[0]):
            return name
    with suppress(WebspaceError):
        if repository and (name := repository.run("config", "user.name")):
            return name
    # A container may run under a number that has no account.
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "unknown"


def _files_in(store: Store, folder: str) -> list[str]:
    path = store.layout.path(folder)
    if not path.is_dir():
        return []
    return sorted(f"{folder}/{child.name}" for child in path.iterdir() if _NAME.fullmatch(child.name))


def _record(fields: Any) -> VerdictRecord:
    """The file may have come with a clone, so nothing in it is taken on trust. Unknown keys are skipped."""
    blank = asdict(VerdictRecord(text="", verdict="", by="", at="", claim=""))
    known = {name: value for name, value in dict(fields).items() if name in blank}
    for name, value in known.items():
        if type(value) is not type(blank[name]):
            raise TypeError(name)
        items = value.values() if isinstance(value, dict) else value
        if isinstance(value, list | dict) and not all(isinstance(item, str) for item in items):
            raise TypeError(name)
    record = VerdictRecord(**known)
    clock.seconds_of(record.at)
    if record.verdict not in ("supported", "unsupported"):
        raise ValueError(record.verdict)
    return record
