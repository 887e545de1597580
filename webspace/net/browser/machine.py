"""What this machine has: a browser, a display, a sandbox."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from webspace.errors import WebspaceError
from webspace.programs import find_program

_COMMANDS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    *("microsoft-edge", "microsoft-edge-stable", "msedge"),
)
_MAC_APPLICATIONS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_WINDOWS_FOLDERS = ("ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA")
_IN_PLAYWRIGHTS_FOLDER = (
    "chrome-linux*/chrome",
    "chrome-win*/chrome.exe",
    "chrome-mac*/*.app/Contents/MacOS/*",
)
_SNAP_COMMAND = re.compile(r"[\w/.-]*/snap/bin/[\w.-]+")
_USER_NAMESPACE_RULE = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_ON_UBUNTU = "Install Google Chrome from its .deb, or run `sudo snap install chromium`."


def find_browser(configured: str) -> str:
    """The setting; else an installed Chromium, Chrome or Edge; else a snap; else Playwright's own."""
    if configured:
        if found := find_program(os.path.expanduser(configured)):
            return found
        raise WebspaceError(
            "browser_missing",
            f"browser.path is {configured}, which is not a program.",
            "Correct it, or remove it so that PATH is searched.",
        )
    installed = list(filter(None, map(find_program, (*_COMMANDS, *_usual_places()))))
    ordinary = (program for program in installed if not snap_command(program))
    # Ubuntu's chromium-browser script is there even when the snap that it starts is not.
    snaps = (program for program in installed if os.path.exists(snap_command(program) or ""))
    if found := next(ordinary, None) or next(snaps, None) or _playwrights_own():
        return found
    raise WebspaceError("browser_missing", "No Chromium, Chrome or Edge was found.", _how_to_install())


def snap_command(program: str) -> str | None:
    """The command in /snap/bin that `program` is, links to or starts. None if it is no snap."""
    with suppress(OSError):
        path = Path(program)
        for name in (path, path.parent / path.readlink() if path.is_symlink() else path):
            if _SNAP_COMMAND.fullmatch(str(name)):
                return str(name)
        with path.open("rb") as file:
            start = file.read(8192).decode(errors="replace")
        if start.startswith("#!") and (started := _SNAP_COMMAND.search(start)):
            return started[0]
    return None


def has_display() -> bool:
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def can_sandbox() -> bool:
    """Chromium refuses to start its sandbox as root."""
    return not hasattr(os, "geteuid") or os.geteuid() != 0


def how_to_get_a_sandbox() -> str:
    if _denies_downloads_a_sandbox():
        return f"Ubuntu allows one only to packaged browsers, and not to Playwright's own. {_ON_UBUNTU}"
    return (
        "Allow unprivileged user namespaces, or install your system's own Chromium with its sandbox "
        "(`apt install chromium chromium-sandbox`)."
    )


def _how_to_install() -> str:
    if _denies_downloads_a_sandbox():
        return _ON_UBUNTU
    package = {"darwin": "brew install --cask google-chrome", "win32": "winget install Google.Chrome"}
    return (
        f"Install one (`{package.get(sys.platform, 'apt install chromium')}`, or "
        "`python -m playwright install chromium`), or name one in browser.path."
    )


def _denies_downloads_a_sandbox() -> bool:
    """True on Ubuntu 23.10 and later."""
    with suppress(OSError):
        return _USER_NAMESPACE_RULE.read_text().strip() == "1"
    return False


def _usual_places() -> Iterator[str]:
    """Where macOS and Windows install browsers, which is not on PATH."""
    for name in _MAC_APPLICATIONS:
        for folder in ("/Applications", os.path.expanduser("~/Applications")):
            yield f"{folder}/{name}.app/Contents/MacOS/{name}"
    for program in _WINDOWS_PROGRAMS:
        for folder in filter(None, map(os.environ.get, _WINDOWS_FOLDERS)):
            yield str(Path(folder, program))


def _playwrights_own() -> str | None:
    # Asking Playwright would mean starting its driver, half a second on every fetch that finds no browser.
    import platformdirs

    home = os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or platformdirs.user_cache_dir(
        "ms-playwright", appauthor=False, opinion=False
    )
    builds = [path for path in Path(home).glob("chromium-*") if re.fullmatch(r"chromium-\d+", path.name)]
    builds.sort(key=lambda path: -int(path.name.partition("-")[2]))
    programs = (path for build in builds for name in _IN_PLAYWRIGHTS_FOLDER for path in build.glob(name))
    return next(map(str, programs), None)
