"""Which addresses belong to a crawl."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit

from webspace import urls
from webspace.capture import llms_txt
from webspace.net.robots import Robots

_PAGE_NAME = re.compile(
    r"[^/]*\.(?:[sx]?html?|php|aspx?|jsp|cgi|md|txt|xml|xml\.gz|rss|atom)$", re.IGNORECASE
)
_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|bmp|tiff?|css|woff2?|[ot]tf|eot|mp[34]|webm|mov|avi|ogg|wav|pdf|epub"
    r"|docx?|xlsx?|pptx?|zip|t?gz|bz2|xz|7z|rar|tar|zst|whl|exe|dmg|msi|deb|rpm|iso|wasm|rss|atom)$"
    # Copies of pages that the crawl gets anyway: Sphinx's sources, and the whole site as one file.
    r"|/_sources/.+\.txt$|/llms(?:-full|-small|-ctx|-ctx-full)?\.txt$|/sitemap[^/]*\.xml$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Scope:
    """The host, path, patterns and robots.txt rules of one crawl. It can be pickled for a worker."""

    origin: str
    #: Ends with a slash.
    folder: str
    robots: Robots
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def local(self, url: str) -> str | None:
        """`url` with the crawl's scheme and host, since links vary in `http` and `www`. None if off site."""
        origin = urls.origin(url)
        return self.origin + url[len(origin) :] if _site(origin) == _site(self.origin) else None

    def contains(self, url: str) -> bool:
        return url.startswith(f"{self.origin}/") and f"{urlsplit(url).path}/".startswith(self.folder)

    def objection(self, url: str) -> str | None:
        """Why a local address is not collected: `outside`, `not_a_page`, `excluded` or `robots`."""
        if not self.contains(url):
            return "outside"
        if _NOT_A_PAGE.search(urlsplit(url).path):
            return "not_a_page"
        if not self.is_wanted(url):
            return "excluded"
        return None if self.robots.allows(url) else "robots"

    def is_wanted(self, url: str) -> bool:
        return (not self.include or self._matches(url, self.include)) and not self._matches(url, self.exclude)

    def may_follow(self, target: str) -> bool:
        """Whether a redirect or a Markdown copy may be asked for."""
        url = self.local(urls.normalise(target))
        if url is None or not self.robots.allows(url) or self._matches(url, self.exclude):
            return False
        return self.contains(url) or self.contains(llms_txt.page_of(url))

    def may_start_at(self, target: str) -> bool:
        """Whether the start URL may redirect to `target`: anywhere, unless robots.txt forbids it."""
        url = self.local(urls.normalise(target))
        return url is None or self.robots.allows(url)

    def _matches(self, url: str, patterns: tuple[str, ...]) -> bool:
        path = url.removeprefix(self.origin)
        forms = {url, path, path[1:], path.removeprefix(self.folder)}
        forms |= set(map(unquote, forms))
        return any(
            fnmatchcase(form, pattern.replace("?", "[?]"))
            if "*" in pattern
            else pattern in unquote(path) + path
            for pattern in (pattern.removeprefix(self.origin) for pattern in patterns)
            for form in forms
        )


def folder_of(url: str) -> str:
    """`/docs`, `/docs/` and `/docs/intro.html` all mean `/docs/`."""
    return _PAGE_NAME.sub("", urlsplit(url).path).rstrip("/") + "/"


def _site(origin: str) -> str:
    return origin.partition("://")[2].removeprefix("www.")
