"""List public APIs that need no key."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from webspace import clock, urls
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.discovery import catalog
from webspace.errors import WebspaceError
from webspace.hints import Hint, InShell
from webspace.net.endpoints import Endpoint
from webspace.results import Result
from webspace.terminal import one_line

LIMIT_SECONDS = 30.0

# When an old copy can be used instead, a download that stalls is given up sooner.
_RENEWAL_SECONDS = 8.0
_KEEP_SECONDS = 10 * 365 * 86_400
_SHOWN = 120


@dataclass(frozen=True, kw_only=True)
class Api(Result):
    name: str
    description: str
    https: bool
    #: Its documentation.
    url: str
    category: str

    def __str__(self) -> str:
        return f"{self.name}: {self.description} (HTTPS: {'yes' if self.https else 'no'}) {self.url}"


@dataclass(frozen=True, kw_only=True)
class Apis(Result):
    #: As the catalog spells it.
    category: str | None
    #: Every category. Empty when the result lists APIs.
    categories: list[str]
    apis: list[Api]
    #: Whether the catalog could not be renewed, so that an old copy was used.
    stale: bool
    warnings: list[str]
    error: WebspaceError | None = None
    _next_step: str = field(default="", repr=False)

    @property
    def failed(self) -> bool:
        return self.error is not None

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in super().to_dict().items() if key != "error" or value}

    def __str__(self) -> str:
        lines = [f"Warning: {warning}" for warning in self.warnings]
        if self.error:
            lines.append(f"{self.error.message} {self.error.hint}")
        lines += self.categories
        category = None
        for api in self.apis[:_SHOWN]:
            if api.category != category:
                category = api.category
                lines.append(f"{category}:")
            lines.append(f"- {api}")
        if len(self.apis) > _SHOWN:
            lines.append(f"[{len(self.apis) - _SHOWN} more. {self._next_step}]")
        return "\n".join(lines if self.apis or self.categories else [*lines, "No keyless API matches."])


def apis(
    ctx: Context, category: str | None = None, *, keyword: str | None = None, force: bool = False
) -> Apis:
    """The catalog's categories; or the keyless APIs of one, or those that have every word of `keyword`."""
    asked, words = one_line(category or "", 100), (keyword or "").casefold().split()
    listed, warnings = _catalog(ctx, force)
    chosen = next((name for name in listed if asked and _folded(name) == _folded(asked)), None)
    unknown = None
    if asked and not chosen:
        unknown = WebspaceError(
            "unknown_category", f"[Not found] No category is called {asked!r}.", "Choose one of these:"
        )
    lists_apis = not unknown and bool(chosen or words)
    found = [
        Api(**entry, category=name)
        for name, entries in listed.items()
        if lists_apis and chosen in (None, name)
        for entry in entries
        if all(word in f"{entry['name']} {entry['description']} {name}".casefold() for word in words)
    ]
    status = "error" if unknown else "ok"
    ctx.log(
        "apis", category=asked or None, keyword=keyword, status=status, error=unknown and unknown.to_dict()
    )
    return Apis(
        category=chosen,
        categories=[] if lists_apis else list(listed),
        apis=found,
        stale=bool(warnings),
        warnings=warnings,
        error=unknown,
        _next_step=Hint(
            "Narrow the list with a category or more keywords", InShell("; --json gives all"), "."
        ),
    )


def _catalog(ctx: Context, force: bool) -> tuple[dict[str, list[catalog.Entry]], list[str]]:
    settings = ctx.settings.apis
    endpoint = Endpoint(ctx.settings.network, "apis.catalog_url", settings.catalog_url)
    key = f"catalog:{urls.name_id(endpoint.url)}"
    copy = ctx.user_cache.get(key)
    if copy and not force and 0 <= clock.now() - copy["at"] < settings.cache_hours * 3600:
        return copy["catalog"], []
    try:
        listed = catalog.read(endpoint, Deadline(_RENEWAL_SECONDS if copy and not force else LIMIT_SECONDS))
    except WebspaceError as error:
        if not copy or error.code == "cancelled":
            raise
        age = f"This is the catalog of {clock.readable(copy['at'])}; it could not be renewed."
        return copy["catalog"], [f"{age} {error.message}"]
    ctx.user_cache.put(key, {"at": clock.now(), "catalog": listed}, _KEEP_SECONDS)
    return listed, []


def _folded(name: str) -> str:
    return re.sub(r"\band\b|[\W_]", "", name.casefold())
