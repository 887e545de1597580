"""`input/recovered/`: where a repair puts whatever it displaces."""

from __future__ import annotations

import itertools
import os
import re
import shutil
from pathlib import Path

from webspace import clock
from webspace.store.layout import Layout


class Recovered:
    """One dated folder, made when the first file goes into it. Each method gives the file's new path."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._folder = f"input/recovered/{re.sub(r'[-:.]', '', clock.timestamp())}"

    def copy(self, path: Path) -> str:
        name = self._free_name(path)
        shutil.copyfile(path, self._layout.root / name)
        return name

    def move(self, path: Path) -> str:
        name = self._free_name(path)
        shutil.move(path, self._layout.root / name)
        return name

    def _free_name(self, path: Path) -> str:
        folder = self._layout.folder(self._folder)
        names = itertools.chain([path.name], (f"{number}-{path.name}" for number in itertools.count(2)))
        return f"{self._folder}/{next(name for name in names if not os.path.lexists(folder / name))}"
