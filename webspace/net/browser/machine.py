"""What this machine has: a browser, a display, a sandbox."""

from __future__ import annotations

import os
import re
import shutil
import sys
from pathlib import Path

from webspace.errors import WebspaceError

HOW_TO_INSTALL = (
    "Install Chromium or Chrome (`apt install chromium`, `brew install --cask google-chrome`, or "
    "`python -m playwright install chromium`), or name one in browser.path."
)

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_APPLICATIONS = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    *(
        f"${{{folder}}}/Google/Chrome/Application/chrome.exe"
        for folder in ("ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA")
    ),
)
_IN_PLAYWRIGHTS_FOLDER = (
    "chrome-linux*/chrome",
    "chrome-win*/chrome.exe",
    "chrome-mac*/*.app/Contents/MacOS/*",
)


def find_browser(configured: str) -> str:
    """The setting, else one on PATH or in its usual place, else Playwright's own."""
    if configured:
        if found := shutil.which(os.path.expanduser(configured)):
            return found
        raise WebspaceError(
            "browser_missing",
            f"browser.path is {configured}, which is not a program.",
            "Correct it, or remove it so that PATH is searched.",
        )
    installed = [path for path in map(os.path.expandvars, _APPLICATIONS) if os.path.isabs(path)]
    if found := next(filter(None, map(shutil.which, (*_COMMANDS, *installed))), None) or _playwrights_own():
        return found
    raise WebspaceError("browser_missing", "No Chromium or Chrome was found.", HOW_TO_INSTALL)


def has_display() -> bool:
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def can_sandbox() -> bool:
    """Chromium refuses to start its sandbox as root."""
    return not hasattr(os, "geteuid") or os.geteuid() != 0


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
