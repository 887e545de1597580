"""llms.txt (llmstxt.org): a site's own list of its pages, and of their Markdown copies."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from webspace import urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.settings import MEGABYTE
from webspace.text.links import links_in

if TYPE_CHECKING:
    from webspace.net.client import Client

_MAX_BYTES = 2 * MEGABYTE
_MAX_LINKS = 20_000
_BASE = re.compile(r"^Base URL:[ \t]*<?([^\s<>]+)", re.IGNORECASE | re.MULTILINE)
_PLAIN_PATH = re.compile(r"(?=/)(?:/[\w~-][\w.~-]*+)*+/?", re.ASCII)
_PLAIN_URL = re.compile(rf"https?://(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++{_PLAIN_PATH.pattern}", re.ASCII)
# Google's documentation sites name their copies `page.md.txt`.
_MARKDOWN = re.compile(r"^([^?]*)\.md(?:\.txt)?(?=\?|$)")
_HTML = re.compile(r"\s*(?:<\?xml|<(?:!doctype|html|head|body|meta|script|div|title|h1)\b)", re.IGNORECASE)


def read(client: Client, url: str, deadline: Deadline) -> list[str]:
    """The addresses in the file at `url`; none if it is missing. Raises on a 429, a 5xx or no answer."""
    response = client.request("GET", url, deadline, _MAX_BYTES, headers={"Accept": "text/plain, */*;q=0.5"})
    if response.status >= 500 or response.status == 429:
        response.raise_for_status()
    if response.status != 200:
        return []
    text = response.body.decode("utf-8-sig", "replace")
    # Some servers label every file as HTML, so a proper heading outweighs the label.
    if _HTML.match(text) or ("html" in response.media_type and not text.lstrip().startswith("# ")):
        return []
    return parse(text, response.url)


def parse(text: str, url: str) -> list[str]:
    """The normalised addresses in a file, in its own order."""
    if declared := _BASE.search(text):
        with suppress(WebspaceError):
            url = urls.normalise(urls.join(url, declared[1].rstrip("/") + "/"))
    listed: dict[str, None] = {}
    for _, address in links_in(text.replace("\r", "\n"))[:_MAX_LINKS]:
        with suppress(WebspaceError):
            listed[absolute(url, address)] = None
    return list(listed)


def absolute(base: str, address: str) -> str:
    """The normalised address that a link means. Lists are long, and most links need no parser."""
    if _PLAIN_PATH.fullmatch(address):
        return base[: base.index("/", len("https://"))] + address
    return address if _PLAIN_URL.fullmatch(address) else urls.normalise(urls.join(base, address))


def copies(listed: Iterable[str]) -> dict[str, str]:
    """The Markdown files among `listed`, in the form that `copy_of` searches."""
    return {_MARKDOWN.sub(r"\1.md", _place(url)): url for url in listed if _MARKDOWN.search(url)}


def copy_of(url: str, known: Mapping[str, str]) -> str | None:
    """The listed Markdown copy of the page at this normalised URL."""
    path, mark, query = _place(url).partition("?")
    if not known or _MARKDOWN.search(path) or "#" in url:
        return None
    stem = re.sub(r"(?:/index)?\.html?$|/$", "", path)
    own = ("index.html", "index") if path.endswith("/") else ()
    names = [*(path + name for name in own), path, re.sub(r"\.html?$", "", path)]
    names += [stem + ending for ending in ("", ".html", "/index", "/index.html")]
    return next(filter(None, (known.get(f"{name}.md{mark}{query}") for name in names)), None)


def page_of(copy: str) -> str:
    """The page that a Markdown file stands for, by the convention alone."""
    path, mark, query = copy.partition("?")
    return re.sub(r"(?:(?<=/)index(?:\.html)?)?\.md(?:\.txt)?$", "", path) + mark + query


def _place(url: str) -> str:
    return url.partition("://")[2].removeprefix("www.")
