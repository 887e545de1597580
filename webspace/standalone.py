"""Fetching with no space."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from webspace.capture.fetch import FetchOptions
from webspace.capture.present import Page
from webspace.space import Space


def fetch(
    url: str,
    *,
    allow_hosts: Iterable[str] = (),
    settings: Mapping[str, Any] | None = None,
    **options: Unpack[FetchOptions],
) -> Page:
    """Give a bounded view of a page. Nothing is stored.

    Args:
        url: The page's address.
        allow_hosts: Private hosts or ranges that may be reached, besides `network.allowed_hosts`.
        settings: Settings to override, as in `{"fetch.max_chars": 4000}`.
        options: Any option of `Space.fetch`.
    """
    with Space(None, allow_hosts=allow_hosts, settings=settings) as nowhere:
        return nowhere.fetch(url, **options)
