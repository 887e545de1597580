"""robots.txt (RFC 9309)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

from protego import Protego

from webspace import urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.net.client import Client

PRODUCT_TOKEN = "webspace"

_MAX_BYTES = 512 * 1024


@dataclass(frozen=True)
class Robots:
    """Holds only the text, so that it can be sent to a worker."""

    text: str = ""

    def allows(self, url: str) -> bool:
        return _parsed(self.text).can_fetch(url, PRODUCT_TOKEN)

    @property
    def delay(self) -> float:
        """Seconds between requests, from Crawl-delay or Request-rate."""
        rules = _parsed(self.text)
        rate = rules.request_rate(PRODUCT_TOKEN)
        asked = (rules.crawl_delay(PRODUCT_TOKEN), rate and rate.requests and rate.seconds / rate.requests)
        return max((seconds for seconds in asked if seconds and 0 < seconds < math.inf), default=0.0)

    @property
    def sitemaps(self) -> list[str]:
        return list(_parsed(self.text).sitemaps)


def read_robots(client: Client, url: str, deadline: Deadline) -> Robots:
    """The site's rules. A missing file allows everything, and a server error forbids everything (§2.3.1)."""
    try:
        response = client.request("GET", urls.join(url, "/robots.txt"), deadline, _MAX_BYTES, retries=2)
    except WebspaceError as error:
        if error.code == "too_many_redirects":
            return Robots()
        raise
    if response.status >= 500 or response.status == 429:
        raise WebspaceError(
            "robots_blocked",
            f"robots.txt of {urls.host(url)} answered HTTP {response.status}, so its rules are unknown.",
            "Crawl later, or fetch single pages.",
            response.status,
        )
    return Robots(response.body.decode("utf-8-sig", "replace") if response.status < 300 else "")


@lru_cache(maxsize=8)
def _parsed(text: str) -> Protego:
    return Protego.parse(text)
