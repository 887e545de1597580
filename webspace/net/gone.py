"""The failure that shows a site to be gone, as opposed to slow or broken."""

from webspace.errors import WebspaceError


class HostGone(WebspaceError):
    """A `network_error` in which the name does not resolve, or nothing at it takes a connection."""
