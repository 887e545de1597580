"""Fetching with no space."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from webspace.ops.capture.fetch import FetchOptions
from webspace.ops.capture.present import Page
from webspace.space import Space


def fetch(
    url: str,
    *,
    allow_hosts: Iterable[str] = (),
    settings: Mapping[str, Any] | None = None,
    **options: Unpack[FetchOptions],
) -> Page:
    """A bounded view of a page, with the options of `Space.fetch`. Nothing is stored."""
    with Space(None, allow_hosts=allow_hosts, settings=settings) as nowhere:
        return nowhere.fetch(url, **options)
