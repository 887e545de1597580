"""One file per operation. Each takes a Context first; `Space` binds it."""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webspace.ops import (  # noqa: F401
        add,
        apis,
        browse,
        check,
        cite,
        crawl,
        diff,
        doctor,
        download,
        export,
        fetch,
        find,
        git,
        init,
        library,
        log,
        login,
        read,
        refresh,
        report,
        request,
        search,
        status,
        templates,
        verify,
    )  # fmt: skip
else:

    def __getattr__(name: str) -> ModuleType:
        """Import an operation when it is first used, so that each command pays only for its own."""
        if name.startswith("_"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
