"""What every operation works with: settings, the space if there is one, and shared connections."""

from __future__ import annotations

import copy
import dataclasses
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webspace import config, urls
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint, Option
from webspace.store.cache import CACHE_FILE, Cache
from webspace.store.store import Store
from webspace.text import identifiers

if TYPE_CHECKING:
    from webspace.context.works.catalogue import Works
    from webspace.net.browser import Browser
    from webspace.net.client import Client

#: Takes a text, a query, a budget and the number of its first line. Gives pieces as (start, end, line).
Focus = Callable[[str, str, int, int], list[tuple[int, int, int]]]


class Context:
    def __init__(
        self,
        root: Path | None,
        focused: Focus,
        allow_hosts: Iterable[str] = (),
        settings: Mapping[str, Any] | None = None,
        decision_model: object | None = None,
    ) -> None:
        self.store = Store(root) if root else None
        loaded = config.load(self.store.settings if self.store else None, settings)
        extra = (allow_hosts,) if isinstance(allow_hosts, str) else tuple(allow_hosts)
        network = dataclasses.replace(loaded.network, allowed_hosts=loaded.network.allowed_hosts + extra)
        self.settings = dataclasses.replace(loaded, network=network)
        self.decision_model = decision_model
        #: Picks what a view with a `focus` shows. Ranking belongs to `find`, which lies above the views.
        self.focused = focused
        #: Shared by all of the user's spaces.
        self.user_cache = Cache(_user_cache_file)
        self.cache = self.store.cache if self.store else self.user_cache
        #: The caller is a model, so the files that it names have to pass `paths.permitted`.
        self.confined = False
        #: Whether a batch may extract in child processes. Those import `__main__`, so only the CLI sets it.
        self.may_spawn = False
        self._lock = threading.Lock()
        self._http: Client | None = None
        self._browser: Browser | None = None
        self._works: Works | None = None
        if self.store:
            self.store.by_other_name = lambda name: self.works.source_named(name)

    @property
    def http(self) -> Client:
        from webspace.net.client import Client

        with self._lock:
            self._http = self._http or Client(self.settings.network)
            return self._http

    @property
    def browser(self) -> Browser:
        from webspace.net.browser import Browser

        with self._lock:
            self._browser = self._browser or Browser(self.settings)
            return self._browser

    @property
    def works(self) -> Works:
        """The space's bibliography. It is read again whenever the ledger has changed."""
        from webspace.context.works.catalogue import Works

        index, works = self.require_store().index, self._works
        if works is None or works.stamp != index.stamp():
            works = self._works = Works(index, self.settings.resolvers)
        return works

    def public(self) -> Context:
        """This context with the space as a clone has it. What is to be passed on is read from here."""
        if self.store is None:
            return self
        view = copy.copy(self)
        view.store = self.store.public()
        view.store.by_other_name = lambda name: view.works.source_named(name)
        if view.store.index is not self.store.index:
            view._works = None
        return view

    def address(self, text: str) -> str:
        """The resolver's address if `text` is a DOI or an arXiv id, and otherwise `text` itself."""
        return identifiers.address(text, self.settings.resolvers)

    def require_store(self) -> Store:
        if self.store is None:
            raise WebspaceError(
                "no_space",
                "This needs a space, and none is at or above this folder.",
                Hint("Pass ", Option("space", "PATH"), ", or make one with ", Command("init", "NAME"), "."),
            )
        return self.store

    def commit(self) -> None:
        """Commit whatever has been written to the space, if there is one."""
        if self.store:
            self.store.writer.commit()

    def log(self, tool: str, **fields: Any) -> None:
        """Add a record to the space's call log. Pass URLs through `urls.redact` first."""
        if query := fields.get("query"):
            fields["query"] = urls.without_credentials(query)
        if self.store:
            self.store.logs.record(tool, **fields)

    def close(self) -> None:
        browser, self._browser = self._browser, None
        for part in (browser, self._http, self.store, self.user_cache):
            if part:
                part.close()


def _user_cache_file() -> Path:
    folder = config.user_folder("cache")
    folder.mkdir(parents=True, exist_ok=True)
    return folder / CACHE_FILE
