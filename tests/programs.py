"""Tests that need another program are skipped without it, except in CI, where they fail."""

import os
import shutil

import pytest

from webspace import WebspaceError
from webspace.net.browser.machine import find_browser


def need(name):
    """The program's path."""
    try:
        found = find_browser("") if name == "chromium" else shutil.which(name)
    except WebspaceError:
        found = None
    return found or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
