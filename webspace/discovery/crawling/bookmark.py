"""What a crawl that ran out of time leaves for the next call.

Stored pages are skipped in any case. Without this, a slow site's sitemaps and dead links could use up the
time of every call, and the crawl would never get further.
"""

from __future__ import annotations

from typing import Any

from webspace import urls
from webspace.store.cache import Cache

_KEEP_SECONDS = 1800


class Bookmark:
    def __init__(self, cache: Cache, start: str) -> None:
        self._cache, self._key = cache, f"crawl:{urls.name_id(start)}"
        saved = cache.get(self._key) or {}
        #: What each llms.txt and sitemap held, by its address. None if it could not be read.
        self.listings: dict[str, Any] = saved.get("listings", {})
        #: The code, message, hint and status of each page that failed for good, by its address.
        self.failures: dict[str, list[Any]] = saved.get("failures", {})

    def save(self) -> None:
        self._cache.put(self._key, {"listings": self.listings, "failures": self.failures}, _KEEP_SECONDS)

    def discard(self) -> None:
        self.listings, self.failures = {}, {}
        self._cache.delete(self._key)
