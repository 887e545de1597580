"""`input/recovered/`: where a repair puts whatever it displaces."""

from __future__ import annotations

import itertools
import os
import re
import shutil
from pathlib import Path

from webspace import clock
from webspace.store.layout import PRIVATE_SOURCES, Layout


class Recovered:
    """One dated folder, made when the first file goes into it. Each method gives the file's new path."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._dated = f"recovered/{re.sub(r'[-:.]', '', clock.timestamp())}"

    def copy(self, path: Path) -> str:
        name = self._free_name(path)
        shutil.copyfile(path, self._layout.root / name)
        return name

    def move(self, path: Path) -> str:
        name = self._free_name(path)
        shutil.move(path, self._layout.root / name)
        return name

    def _free_name(self, path: Path) -> str:
        is_private = self._layout.root / PRIVATE_SOURCES in path.parents
        place = f"{PRIVATE_SOURCES if is_private else 'input'}/{self._dated}"
        folder = self._layout.folder(place)
        names = itertools.chain([path.name], (f"{number}-{path.name}" for number in itertools.count(2)))
        return f"{place}/{next(name for name in names if not os.path.lexists(folder / name))}"
