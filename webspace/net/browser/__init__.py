"""A real browser, behind the same guard as every other connection."""

from webspace.net.browser.owner import Browser

__all__ = ["Browser"]
