"""The last step of a fetch, for papers only. `papers/` is not loaded until one comes."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from webspace import urls
from webspace.capture.model import Outcome, Request
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.text import identifiers

if TYPE_CHECKING:
    from webspace.capture.papers.registry import Registry

# A refresh asks about all its papers at its end, and a crawl stays on its site.
_WITHOUT_THIS_STEP = ("refresh", "crawl")


class PaperStep:
    """Serves one fetch or one batch, so that a service which is down is waited for once."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    @cached_property
    def registry(self) -> Registry:
        from webspace.capture.papers.registry import Registry

        return Registry(self._ctx)

    def after(self, request: Request, capture: Callable[[], Outcome]) -> Outcome:
        """Run `capture`. A paper then gets its record and, if its text was not given, an open copy."""
        is_stored = self._ctx.store and request.keep and not request.dry_run
        if not is_stored or request.private or request.selector or request.tool in _WITHOUT_THIS_STEP:
            return capture()
        named = identifiers.in_address(request.url, self._ctx.settings.resolvers)
        try:
            outcome = capture()
        except WebspaceError as error:
            if not (named and named.scheme == "doi") or error.is_private or self._is_withheld(request):
                raise
            from webspace.capture.papers.completing import instead_of

            return instead_of(self._ctx, self.registry, request, named.value, error)
        source = outcome.source
        if not (source and (named or source.current.get("doi") or "DOI" in source.described)):
            return outcome
        from webspace.capture.papers.completing import complete

        return complete(self._ctx, self.registry, outcome)

    def _is_withheld(self, request: Request) -> bool:
        url = urls.parse(request.url)
        return urls.has_credential(url) or (request.signed_in and self._ctx.browser.jar.is_signed_in(url))
