"""The public facade: a space, with one method per operation."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from pathlib import Path
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from webspace.errors import file_errors
from webspace.ops.common.context import Context
from webspace.ops.common.failures import logged
from webspace.ops.common.spaces import current_space, existing_space

P = ParamSpec("P")
R = TypeVar("R")


class _Operation(Generic[P, R]):
    """A function from `ops` as a method, with its own signature, imported on first use."""

    def __init__(self, load: Callable[[], Callable[Concatenate[Context, P], R]]) -> None:
        self._load = load

    def __get__(self, space: Space | None, owner: type[Space]) -> Callable[P, R]:
        return self._method if space is None else MethodType(self._method, space)  # type: ignore[return-value]

    @functools.cached_property
    def _method(self) -> Callable[Concatenate[Space, P], R]:
        operation = self._load()

        def method(space: Space, /, *arguments: P.args, **options: P.kwargs) -> R:
            with file_errors():
                return operation(space._context, *arguments, **options)

        return functools.update_wrapper(method, operation)


class Space:
    """A folder of sources. Safe to share between threads; close it to end its browser and connections.

    `allow_hosts` adds to `network.allowed_hosts`. `settings` overrides any setting, as in
    `{"fetch.max_chars": 4000}`. `decision_model` replaces the one in the user's config.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None,
        *,
        allow_hosts: Iterable[str] = (),
        settings: Mapping[str, Any] | None = None,
        decision_model: object | None = None,
    ) -> None:
        """Open the space at a path or bare name. With None there is no folder, and nothing is stored."""
        with file_errors():
            root = None if path is None else existing_space(path)
            self._context = Context(root, allow_hosts, settings, decision_model)

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None = None, **options: Any) -> Self:
        """Open a space: this one, else WEBSPACE_SPACE, else the nearest at or above the working directory."""
        space = cls(current_space() if path is None else path, **options)
        space._context.require_store()
        return space

    @classmethod
    def create(
        cls, path: str | os.PathLike[str], *, topic: str = "", mcp: bool = False, **options: Any
    ) -> Self:
        """Make a space, overwriting nothing, and open it."""
        return cls(
            Path(import_module("webspace.ops.upkeep.init").init(path, topic=topic, mcp=mcp).path), **options
        )

    @property
    def path(self) -> Path:
        return self._context.require_store().root

    @property
    def name(self) -> str:
        return self._context.require_store().name

    @property
    def topic(self) -> str:
        return self._context.require_store().topic

    def close(self) -> None:
        self._context.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Space({str(self.path) if self._context.store else None!r})"

    status = _Operation(lambda: import_module("webspace.ops.library.status").status)

    fetch = _Operation(lambda: import_module("webspace.ops.capture.fetch").fetch)
    fetch_many = _Operation(lambda: import_module("webspace.ops.capture.fetch").fetch_many)
    browse = _Operation(lambda: import_module("webspace.ops.capture.browse").browse)
    login = _Operation(lambda: import_module("webspace.ops.capture.login").login)
    download = _Operation(lambda: import_module("webspace.ops.files.download").download)
    request = _Operation(lambda: import_module("webspace.ops.files.request").request)
    add = _Operation(lambda: import_module("webspace.ops.files.add").add)

    read = _Operation(lambda: import_module("webspace.ops.library.read").read)
    list = _Operation(lambda: import_module("webspace.ops.library.sources").list_sources)
    find = _Operation(lambda: logged(import_module("webspace.ops.library.find").find))
    tag = _Operation(lambda: import_module("webspace.ops.library.sources").tag)
    remove = _Operation(lambda: import_module("webspace.ops.library.sources").remove)

    search = _Operation(lambda: import_module("webspace.ops.discovery.search").search)
    crawl = _Operation(lambda: import_module("webspace.ops.discovery.crawl").crawl)
    apis = _Operation(lambda: import_module("webspace.ops.discovery.apis").apis)

    cite = _Operation(lambda: logged(import_module("webspace.ops.evidence.cite").cite))
    verify = _Operation(lambda: logged(import_module("webspace.ops.evidence.verify").verify))
    refresh = _Operation(lambda: import_module("webspace.ops.evidence.refresh").refresh)
    diff = _Operation(lambda: logged(import_module("webspace.ops.evidence.diff").diff))
    log = _Operation(lambda: import_module("webspace.ops.library.log").log)
    git = _Operation(lambda: import_module("webspace.ops.library.git").git)

    report = _Operation(lambda: logged(import_module("webspace.ops.evidence.report").report))
    export = _Operation(lambda: logged(import_module("webspace.ops.evidence.export").export))
    templates = _Operation(lambda: import_module("webspace.ops.evidence.templates").templates)

    check = _Operation(lambda: import_module("webspace.ops.upkeep.check").check)
    doctor = _Operation(lambda: import_module("webspace.ops.upkeep.doctor").doctor)
