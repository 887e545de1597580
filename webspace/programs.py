"""Find a program on PATH, never in the working folder, which may be a clone of someone else's space."""

from __future__ import annotations

import os
import shutil
import sys


def find_program(name: str, folders: list[str] | None = None) -> str | None:
    """The program's full path. `folders` stand in for PATH, and a name that has a folder is taken as it is.

    On Windows `shutil.which` looks in the working folder first, so it is only ever given a whole path.
    """
    if os.path.dirname(name):
        return shutil.which(name)
    names = [name]
    if sys.platform == "win32" and not os.path.splitext(name)[1]:
        names = [name + suffix for suffix in os.environ.get("PATHEXT", ".EXE").lower().split(";")]
    # "." and an empty entry both mean the working folder.
    for folder in filter(os.path.isabs, folders or os.get_exec_path()):
        for candidate in names:
            if found := shutil.which(os.path.join(folder, candidate)):
                return found
    return None
