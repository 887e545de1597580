"""Which addresses may be named to an outside service, such as an archive or Crossref."""

from __future__ import annotations

from webspace import urls
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.net.guard import Guard
from webspace.store.ledger import Source

_LOOKUP_SECONDS = 5


def may_send(ctx: Context, address: str) -> bool:
    return why_withheld(ctx, address) is None


def why_withheld(ctx: Context, address: str) -> str | None:
    """What keeps this address on this machine, worded to follow "it". None if nothing does.

    Give the address as it was written: normalising takes some credentials out without a trace.
    """
    try:
        url = urls.parse(address)
    except WebspaceError:
        return "is not a web address"
    stored = _sources_at(ctx, url)
    if urls.has_credential(url) or any(source.current.get("credential") for source in stored):
        return "carries a credential"
    if any(map(is_private, stored)) or (
        ctx.store and ctx.store.index.is_private_address(urls.normalise(url))
    ):
        return "is that of a private source"
    if ctx.browser.jar.is_signed_in(url):
        return "is on a site that you are signed in to"
    if any(version.get("signed_in") for source in stored for version in source.versions):
        return "was read with a login"
    network = ctx.settings.network
    guard = Guard(network.allowed_hosts, network.only_allowed_hosts)
    try:
        if guard.is_local(urls.host(url), urls.port(url), Deadline(_LOOKUP_SECONDS)):
            return "is on this machine or a private network"
    except WebspaceError as error:
        if error.code != "timeout":
            raise
        return "could not be looked up in time, and may be on a private network"
    return None


def is_private(source: Source) -> bool:
    """Until it is shared, nothing of such a source is passed on, not even a DOI that its text gives."""
    return source.private or source.signed_in_unshared


def _sources_at(ctx: Context, url: str) -> list[Source]:
    if ctx.store is None:
        return []
    name = urls.normalise(url)
    return ctx.store.index.at_url(name) + ctx.store.index.aliased_by(name)
