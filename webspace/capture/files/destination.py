"""Where a download goes, and under what name."""

from __future__ import annotations

import filecmp
import itertools
import mimetypes
import os
import re
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from webspace import urls
from webspace.context.context import Context
from webspace.context.paths import output_folder, permitted
from webspace.errors import WebspaceError, require
from webspace.hints import Hint, Option
from webspace.store import files
from webspace.store.layout import MANIFEST, PRIVATE, enclosing_space

_MAX_NAME_BYTES = 150
_SUFFIX = re.compile(r"(?:\.tar)?\.[a-z0-9]{1,10}\Z", re.IGNORECASE)
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|\Z)", re.IGNORECASE)
# Programs act on a file with one of these names just because it is there.
_ACTED_ON = (MANIFEST, "agents.md", "claude.md", "gemini.md", "desktop.ini")
_SPACES_OWN = ("source", "logs", ".git", PRIVATE, MANIFEST)
# Far longer than any download may run.
_ABANDONED_SECONDS = 3600


@dataclass(frozen=True)
class Destination:
    folder: Path
    #: None leaves the name to the server.
    name: str | None


def destination(ctx: Context, output: str | os.PathLike[str] | None) -> Destination:
    typed = os.fspath(output) if output is not None else ""
    require("\0" not in typed, "The output is not a file name.")
    path = Path(os.path.expanduser(typed))
    if not path.is_absolute():
        home = ctx.store.layout.folder("input") if ctx.store else output_folder(ctx)
        path = Path(os.path.normpath(home / path))
        if ctx.store and path.is_relative_to(ctx.store.root):
            path = ctx.store.layout.path(path.relative_to(ctx.store.root).as_posix())
    if not typed or typed.endswith(("/", os.sep)) or path.is_dir():
        return Destination(_writable(ctx, path / "download").parent, None)
    path = _writable(ctx, path)
    require(path.is_file() or not path.exists(), f"{path} is not an ordinary file.", "Name a file to write.")
    return Destination(path.parent, path.name)


@contextmanager
def incoming(folder: Path) -> Iterator[Path]:
    """A hidden temporary name to download under. Also deletes old files left by killed downloads."""
    folder.mkdir(parents=True, exist_ok=True)
    for leftover in folder.glob(".webspace-*.part"):
        with suppress(OSError):
            if time.time() - leftover.stat().st_mtime > _ABANDONED_SECONDS:
                leftover.unlink()
    with files.scratch_file(folder) as scratch:
        yield scratch


def place(ctx: Context, scratch: Path, where: Destination, offered_name: str) -> tuple[str, Path]:
    """Give a complete download its name. Says whether the file is `new`, the `same` or `changed`."""
    if where.name:
        path = where.folder / where.name
        if _same_bytes(scratch, path):
            return "same", path
        status = "changed" if path.exists() else "new"
        if status == "changed":
            scratch.chmod(path.stat().st_mode & 0o777)
        scratch.replace(path)
        return status, path
    stem, suffix = split_name(offered_name)
    for number in itertools.count(1):
        path = where.folder / (offered_name if number == 1 else f"{stem}-{number}{suffix}")
        if _same_bytes(scratch, path):
            return "same", path
        if not os.path.lexists(path) and _claim(scratch, _writable(ctx, path)):
            break
    return "new", path


def offered_name(url: str, filename: str | None, media_type: str) -> str:
    """A plain file name from what the server said, valid on Windows, macOS and Linux."""
    address = urlsplit(urls.redact(url))  # Java sites serve "thesis.pdf;jsessionid=…"
    from_path = unquote(address.path.rstrip("/").rpartition("/")[2])
    name = _plain(filename or "") or _plain(from_path) or _plain(address.hostname or "").replace(".", "-")
    stem, suffix = split_name(name or "download")
    # "2401.12345" and "view.php" end in no suffix that describes the file.
    is_telling = re.search("[a-z]", suffix, re.I) and not re.fullmatch(r"\.(?:php|aspx?|jsp|cgi|do)", suffix)
    known = media_type != "application/octet-stream" and mimetypes.guess_extension(media_type)
    if known and not is_telling and not (filename and media_type == "text/plain"):
        stem, suffix = stem + suffix, known
    name = stem.encode()[:_MAX_NAME_BYTES].decode(errors="ignore") + suffix
    return f"downloaded-{name}" if _WINDOWS_DEVICE.match(name) or name.casefold() in _ACTED_ON else name


def split_name(name: str) -> tuple[str, str]:
    suffix = match[0] if (match := _SUFFIX.search(name, 1)) else ""
    return name.removesuffix(suffix), suffix


def _plain(name: str) -> str:
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    visible = "".join(c for c in last if unicodedata.category(c)[0] != "C")
    return re.sub(r'[<>:"|?*~]', "_", " ".join(visible.split())).lstrip(". -").rstrip(". ")


def _writable(ctx: Context, path: Path) -> Path:
    real = Path(os.path.realpath(permitted(ctx, path, writing=True)))
    root = enclosing_space(real.parent)
    if root and real.relative_to(root).parts[0].casefold().rstrip(". ") in _SPACES_OWN:
        raise WebspaceError(
            "unsafe_path",
            f"Only webspace writes to {real.relative_to(root).parts[0]} in a space.",
            Hint(
                "Use ", Option("section", "source"), " to make the file a source, or name a place in input/."
            ),
        )
    return real


def _same_bytes(scratch: Path, path: Path) -> bool:
    return not path.is_symlink() and path.is_file() and filecmp.cmp(scratch, path, shallow=False)


def _claim(scratch: Path, path: Path) -> bool:
    """Take a name, unless another download has just taken it."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    scratch.replace(path)
    return True
