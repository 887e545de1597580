"""The pages that a site lists itself, in llms.txt and sitemaps."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast
from urllib.parse import urlsplit

from webspace import clock
from webspace.capture import llms_txt, locate
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.discovery.crawling import sitemaps
from webspace.discovery.crawling.bookmark import Bookmark
from webspace.discovery.crawling.pace import Pace
from webspace.discovery.crawling.scope import Scope
from webspace.errors import WebspaceError
from webspace.net.client import Client

T = TypeVar("T")

_LLMS_SECONDS = 5
_SITEMAP_SECONDS = 30
_MAX_LLMS_FILES = 20
_MAX_SITEMAPS = 200
_MAX_PAGES = 200_000


def is_listing(url: str) -> bool:
    return bool(re.search(r"/llms\.txt$|\.(?:xml|xml\.gz|rss|atom)$", urlsplit(url).path))


class Listings:
    def __init__(
        self, ctx: Context, scope: Scope, pace: Pace, start: str, warnings: list[str], bookmark: Bookmark
    ) -> None:
        self._ctx, self._scope, self._pace, self._start, self._warnings = ctx, scope, pace, start, warnings
        self._already_read = bookmark.listings
        #: Whether the caller's time budget ended before every list was read.
        self.is_unfinished = False
        #: The Markdown copies that the site lists, in the form that `llms_txt.copy_of` takes.
        self.copies: dict[str, str] = {}

    def from_llms_txt(self) -> list[str]:
        """The pages in the site's llms.txt files. Their Markdown copies are cached for the fetches."""
        scope = self._scope
        if not (self._ctx.settings.fetch.llms_txt or self._start.endswith("/llms.txt")):
            return []
        root = f"{scope.origin}/llms.txt"
        files = list(dict.fromkeys([f"{scope.origin}{scope.folder}llms.txt", root]))
        pages: list[str] = []
        for file in files:  # grows: a large site's file lists one for each of its parts
            for url in self._read(llms_txt.read, file, _LLMS_SECONDS) or ():
                if not url.endswith("/llms.txt"):
                    pages.append(url)
                elif scope.contains(url) and url not in files and len(files) < _MAX_LLMS_FILES:
                    files.append(url)
        if self._ctx.settings.fetch.llms_txt:
            # The first file is the most specific, and wins.
            self.copies = llms_txt.copies(reversed(pages))
            earlier = locate.remembered_copies(self._ctx, root)
            locate.remember_copies(self._ctx, root, earlier | self.copies)
        return pages

    def from_sitemaps(self) -> list[str]:
        scope = self._scope
        named = [self._start] if is_listing(self._start) and "/llms.txt" not in self._start else []
        usual = [f"{scope.folder}sitemap.xml", *([] if scope.robots.sitemaps else ["/sitemap.xml"])]
        # robots.txt or an index may name a sitemap on another host. The pages in it must still be in scope.
        promised = set(self._absolute(f"{scope.origin}/", scope.robots.sitemaps))
        waiting = deque(self._absolute(f"{scope.origin}/", [*named, *scope.robots.sitemaps, *usual]))
        pages: list[str] = []
        seen: set[str] = set()
        while waiting:
            if (url := waiting.popleft()) in seen:
                continue
            if len(seen) == _MAX_SITEMAPS or len(pages) >= _MAX_PAGES:
                self._warnings.append(f"Only the first {len(seen)} sitemaps were read.")
                break
            seen.add(url)
            if sitemap := self._read(sitemaps.read, url, _SITEMAP_SECONDS, url in promised):
                pages += filter(scope.contains, self._absolute(url, sitemap["pages"]))
                parts = self._absolute(url, sitemap["sitemaps"])
                waiting += parts
                promised.update(parts)
                if url in promised and not (sitemap["pages"] or parts):
                    self._warnings.append(f"The sitemap {url} lists no pages in a form that webspace reads.")
        return pages

    def _read(
        self, read: Callable[[Client, str, Deadline], T], url: str, seconds: float, is_promised: bool = False
    ) -> T | None:
        """None if it cannot be read. That deserves no warning if the file is missing and was only a guess."""
        if self._scope.local(url) and not self._scope.robots.allows(url):
            return None
        if url in self._already_read:
            return cast("T | None", self._already_read[url])
        self._pace.wait()
        try:
            self._already_read[url] = listing = read(self._ctx.http, url, Deadline(seconds))
            return listing
        except WebspaceError as error:
            if error.code == "cancelled":
                raise
            if not clock.budget_left():
                self.is_unfinished = True
                return None
            self._already_read[url] = None
            if error.status == 429:
                self._pace.slow_down(error.retry_after)
            if is_promised or error.status not in (401, 403, 404, 410):
                self._warnings.append(f"{url} could not be read. {error.message}")
            return None
        finally:
            self._pace.answered()

    def _absolute(self, base: str, addresses: list[str]) -> list[str]:
        found = []
        for address in addresses:
            with suppress(WebspaceError):
                url = llms_txt.absolute(base, address)
                found.append(self._scope.local(url) or url)
        return found
