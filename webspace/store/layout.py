"""Where things are in a space, and the rule that no path leaves it."""

from __future__ import annotations

import os
import re
import stat
import unicodedata
from pathlib import Path

from webspace.errors import WebspaceError
from webspace.hints import Command, Hint

FORMAT = 1
MANIFEST = "webspace.toml"
LEDGER = "source/index.jsonl"
ATTRIBUTES = "source/.gitattributes"
PRIVATE = ".webspace"
PRIVATE_SOURCES = "source/.private"
PRIVATE_LEDGER = f"{PRIVATE_SOURCES}/index.jsonl"

_MAX_SLUG_BYTES = 60
_MAX_NAME_BYTES = 255
_NOT_IN_A_NAME = r"/\\:\x00-\x1f\ud800-\udfff"
_SOURCE_FILE = re.compile(rf"source/(?!index\.jsonl\Z|git~|\.)[^{_NOT_IN_A_NAME}]+(?<![. ])", re.I)


class Layout:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def path(self, relative: str) -> Path:
        """`relative` under the root. A space may arrive with links or pipes in it, so those are refused."""
        path = self.root
        for part in re.split(r"[/\\]", relative):
            path = path / part
            if part in ("", "..") or ":" in part or is_special(path):
                raise _unsafe(relative)
        return path

    def source_path(self, relative: str) -> Path:
        """The file that a ledger row names, which has to be directly in `source/` or its private folder."""
        if not is_source_file(public_name(relative)):
            raise _unsafe(relative)
        return self.path(relative)

    def folder(self, relative: str) -> Path:
        """The folder, made if it is missing."""
        path = self.path(relative)
        if not path.is_dir():
            path.mkdir(parents=True, exist_ok=True)
            self.keep_out_of_git(relative.partition("/")[0])
        return path

    def file_in(self, folder: str, name: str) -> Path:
        self.folder(folder)
        return self.path(f"{folder}/{name}")

    def keep_out_of_git(self, top: str) -> None:
        """Make an unversioned folder ignore itself, unless the space's .gitignore already names it."""
        own = self.path(f"{top}/.gitignore")
        if top == "source" or own.exists():
            return
        if top == PRIVATE or not self.is_named_in_gitignore(top):
            own.write_bytes(b"*\n")

    def is_named_in_gitignore(self, top: str) -> bool:
        shared = self.root / ".gitignore"
        return (
            shared.is_file()
            and not shared.is_symlink()
            and f"/{top}/".encode() in shared.read_bytes().split()
        )


def is_special(path: Path) -> bool:
    """Whether this is a link, a pipe or a device, rather than a file, a folder or nothing."""
    try:
        mode = os.lstat(path).st_mode
    except (OSError, ValueError):
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def is_source_file(relative: str) -> bool:
    fits = len(relative.encode(errors="replace")) <= len("source/") + _MAX_NAME_BYTES
    return fits and bool(_SOURCE_FILE.fullmatch(relative))


def is_private_file(relative: str) -> bool:
    return relative.startswith(f"{PRIVATE_SOURCES}/")


def public_name(file: str) -> str:
    """The path that a source's file has once it is shared."""
    if is_private_file(file):
        return "source" + file.removeprefix(PRIVATE_SOURCES)
    return file


def private_name(file: str) -> str:
    return PRIVATE_SOURCES + public_name(file).removeprefix("source")


def is_space(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def enclosing_space(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if is_space(folder)), None)


def source_name(title: str, source_id: str, suffix: str = ".md") -> str:
    """A name that is valid on Windows, macOS and Linux, and readable in any script."""
    folded = unicodedata.normalize("NFKC", title[:200]).lower()
    words = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in folded).split()
    slug = "-".join(words).encode()[:_MAX_SLUG_BYTES].decode(errors="ignore").strip("-")
    return f"source/{slug or 'source'}-{source_id}{suffix}"


def _unsafe(relative: str) -> WebspaceError:
    return WebspaceError(
        "unsafe_path",
        f"{relative!r} is a symbolic link or a special file, or leads out of its place in the space.",
        Hint("Replace it with a real file or folder; ", Command("check"), " lists such paths."),
    )
