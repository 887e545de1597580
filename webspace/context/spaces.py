"""Find spaces: the one that is meant, and all of them."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from webspace import config
from webspace.errors import WebspaceError, file_errors
from webspace.hints import Command, Hint
from webspace.results import Result, counted
from webspace.store import files
from webspace.store.layout import enclosing_space, is_space
from webspace.store.store import Store


@dataclass(frozen=True, kw_only=True)
class SpaceEntry(Result):
    name: str
    path: str
    topic: str
    sources: int
    #: Why the space could not be opened.
    problem: str | None = None

    def __str__(self) -> str:
        about = self.problem or "  ".join(filter(None, (counted(self.sources, "source"), self.topic)))
        return f"{self.name}  {self.path}  {about}"


def spaces() -> list[SpaceEntry]:
    """The spaces in `spaces/`, the one around the working directory, and those made elsewhere with `init`."""
    return [_entry(root) for root in space_roots()]


def space_roots() -> list[Path]:
    folder = spaces_folder()
    listed = sorted(folder.iterdir()) if folder.is_dir() else []
    made = [Path(str(record.get("path"))) for record in files.read_records(_registry())]
    roots = (root.resolve() for root in (*listed, current_space(), *made) if root and is_space(root))
    return list(dict.fromkeys(roots))


def spaces_folder() -> Path:
    """Where bare names live: the `spaces_dir` setting, else the `spaces/` that we are in or beside."""
    if configured := config.load().spaces_dir:
        return Path(configured).expanduser()
    here = Path.cwd()
    around = enclosing_space(here) or here
    for folder in (around, around.parent):
        if folder.name == "spaces" and not (here / "spaces").is_dir():
            return folder
    return here / "spaces"


def place_for(name: str | os.PathLike[str]) -> Path:
    """A bare NAME means spaces/NAME, unless a space of that name is right here. Anything else is a path."""
    path = Path(name).expanduser()
    is_bare = isinstance(name, str) and re.fullmatch(r"[^/\\~.][^/\\]*", name)
    if not is_bare or (is_space(path) and not is_space(spaces_folder() / name)):
        return path.absolute()
    return spaces_folder() / name


def existing_space(name: str | os.PathLike[str]) -> Path:
    root = place_for(name)
    if not is_space(root):
        raise WebspaceError(
            "no_space",
            f"{root} is not a space: it has no webspace.toml.",
            Hint(Command("spaces"), " lists the spaces; ", Command("init"), " makes one."),
        )
    return root


def current_space() -> Path | None:
    named = os.environ.get("WEBSPACE_SPACE")
    with file_errors():
        return existing_space(named) if named else enclosing_space(Path.cwd())


def register(root: Path) -> None:
    # Only a convenience for `spaces`, so a home that cannot be written to is no reason to fail.
    with suppress(OSError):
        if all(record.get("path") != str(root) for record in files.read_records(_registry())):
            _registry().parent.mkdir(parents=True, exist_ok=True)
            files.append_line(_registry(), files.json_line({"path": str(root)}))


def _registry() -> Path:
    return config.user_folder("data") / "spaces.jsonl"


def _entry(root: Path) -> SpaceEntry:
    try:
        store = Store(root)
        try:
            return SpaceEntry(
                name=store.name, path=str(root), topic=store.topic, sources=store.index.totals()[0]
            )
        finally:
            store.close()
    except WebspaceError as error:
        return SpaceEntry(name=root.name, path=str(root), topic="", sources=0, problem=error.message)
