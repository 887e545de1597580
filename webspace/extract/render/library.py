"""Imports markdownify without two slow modules that Beautiful Soup loads and rendering never uses."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


class _Deferred(ModuleType):
    """Stands in for a module, and imports it when something in it is first used."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), name)


@contextmanager
def _deferring(*names: str) -> Iterator[None]:
    stand_ins = [sys.modules.setdefault(name, _Deferred(name)) for name in names]
    try:
        yield
    finally:
        for name, module in zip(names, stand_ins, strict=True):
            if isinstance(module, _Deferred) and sys.modules.get(name) is module:
                del sys.modules[name]


# Together they are more than half of the import's time.
with _deferring("soupsieve", "chardet"):
    from markdownify import ATX, MarkdownConverter

__all__ = ["ATX", "MarkdownConverter"]
