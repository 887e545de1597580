"""The folder that a browser runs in: the user's profile if it is free, else a spare copy of its logins."""

from __future__ import annotations

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from webspace import config
from webspace.errors import WebspaceError
from webspace.net.browser.machine import snap_command

_LOCK = "webspace-profile.lock"
# Where sites keep a login that is not a cookie.
_SITE_STORAGE = ("Default/Local Storage", "Default/IndexedDB")
_MAX_COPIED_BYTES = 100 * 1024 * 1024
_JUST_MADE_SECONDS = 60


def profile_folder(configured: str) -> Path:
    """The profile, made if it is missing."""
    folder = config.user_folder("data") / "browser-profile"
    if configured:
        # Relative to the config that names it: the working directory is usually a space.
        folder = (config.config_file().parent / Path(configured).expanduser()).resolve()
        if space := next((p for p in (folder, *folder.parents) if (p / "webspace.toml").is_file()), None):
            raise WebspaceError(
                "invalid_config",
                f"browser.profile is inside the space {space}, where its logins could be shared by mistake.",
                "Name a folder outside every space.",
            )
    return _made(folder)


def working_folders(program: str, configured: str) -> tuple[Path, Path]:
    """The profile that `program` runs in, and the folder for spare copies of it."""
    if snap := snap_command(program):
        # A snap may not write to dot-folders. The cookie jar stays in the usual profile, for every browser.
        own = Path.home() / "snap" / Path(snap).name / "common" / "webspace"
        return profile_folder(configured) if configured else _made(
            own / "browser-profile"
        ), own / "spare-profiles"
    return profile_folder(configured), config.user_folder("cache") / "spare-profiles"


@contextmanager
def claimed(folder: Path) -> Iterator[bool]:
    """Hold a folder for one browser. False if another has it."""
    lock = FileLock(folder / _LOCK, thread_local=False)
    with suppress(Timeout):
        lock.acquire(blocking=False)
    try:
        yield lock.is_locked
    finally:
        lock.release()


@contextmanager
def spare_profile(spares: Path) -> Iterator[Path]:
    """An empty profile, which is removed afterwards."""
    spares.mkdir(mode=0o700, parents=True, exist_ok=True)
    _clear_abandoned(spares)
    folder = Path(tempfile.mkdtemp(dir=spares))
    try:
        with claimed(folder):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def copy_site_storage(profile: Path, spare: Path) -> None:
    for name in _SITE_STORAGE:
        # The browser that has the profile may be replacing these files as they are read.
        with suppress(OSError):
            if sum(path.stat().st_size for path in (profile / name).rglob("*")) <= _MAX_COPIED_BYTES:
                shutil.copytree(profile / name, spare / name)


def _made(profile: Path) -> Path:
    if not profile.is_dir():
        profile.mkdir(mode=0o700, parents=True, exist_ok=True)
        (profile / ".gitignore").write_text("*\n")
    return profile


def _clear_abandoned(spares: Path) -> None:
    """Remove the spare profiles that killed processes left behind."""
    for folder in spares.iterdir():
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _JUST_MADE_SECONDS:
                with claimed(folder) as is_abandoned:
                    pass
                if is_abandoned:
                    shutil.rmtree(folder)
