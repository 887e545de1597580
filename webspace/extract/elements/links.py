"""Addresses: absolute, without credentials, and never scripts or embedded data."""

from __future__ import annotations

import re

from turbohtml import Document, Element

from webspace.extract.tree import collapse_spaces

_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_UNSAFE_SCHEMES = frozenset({"javascript", "vbscript", "data", "blob", "about", "file"})
# Addresses that the URL parser would leave as they are, which is most of them.
_PLAIN_PATH = r"(?:/[\w%~+,=@:-][\w%~+,=@:.-]*)*/?(?:\?[\w%~+,=@:./&-]*)?(?:#[\w%.-]*)?"
_PLAIN_ABSOLUTE = re.compile(rf"https?://(?:[a-z0-9-]+\.)+[a-z]+(?=/){_PLAIN_PATH}", re.ASCII)
_PLAIN_ROOTED = re.compile(rf"(?=/){_PLAIN_PATH}", re.ASCII)
_PLAIN_RELATIVE = re.compile(rf"\w[\w.-]*{_PLAIN_PATH}", re.ASCII)
_PERMALINK_TEXTS = frozenset(
    {"", "#", "¶", "§", "🔗", "\U0001f517\ufe0e", "∞", "⚓", "link", "permalink", "anchor"}
)


class Addresses:
    """Resolves the addresses on one page. Without a base, relative ones stay as they are."""

    def __init__(self, page: Document, url: str | None) -> None:
        self._resolved: dict[str, str | None] = {}
        self.url = _join(None, url) if url else None
        base = page.select_one("base[href]")
        self.base = (base and _join(self.url, base.attr("href") or "")) or self.url
        origin = re.match(r"https?://[^/]+", self.base or "")
        self._origin = origin[0] if origin else None
        folder = re.match(r"https?://[^?#]*/", self.base or "")
        self._folder = folder[0] if folder else None

    def resolve(self, address: str) -> str | None:
        if address not in self._resolved:
            self._resolved[address] = self._resolve(address)
        return self._resolved[address]

    def _resolve(self, address: str) -> str | None:
        if _PLAIN_ABSOLUTE.fullmatch(address):
            return address
        if self._origin and _PLAIN_ROOTED.fullmatch(address):
            return self._origin + address
        if self._folder and _PLAIN_RELATIVE.fullmatch(address):
            return self._folder + address
        address = collapse_spaces(re.sub(r"[\t\r\n]", "", address))
        if self.base or _SCHEME.match(address):
            return _join(self.base, address)
        return re.sub(r"^//[^/]*@", "//", address) or None

    def is_on_this_host(self, url: str) -> bool:
        return url.split("/")[2:3] == (self.url or "").split("/")[2:3]

    def fragment(self, href: str) -> str | None:
        """The id that a link names, if it points into this page."""
        path, mark, fragment = href.partition("#")
        if mark and (not path or (self.url and self.resolve(path) == self.url.partition("#")[0])):
            return fragment
        return None


def _join(base: str | None, address: str) -> str | None:
    from ada_url import URL

    try:
        url = URL(address, base) if base else URL(address)
    except ValueError:
        return None
    href = url.href
    scheme = href.partition(":")[0]
    if scheme in _UNSAFE_SCHEMES and not (scheme == "file" and _is_local(base)):
        return None
    if "@" in href and (url.username or url.password):
        url.username = url.password = ""
        return url.href
    return href


def _is_local(base: str | None) -> bool:
    return base is None or base.startswith("file:")


def is_permalink(link: Element) -> bool:
    """The ¶ or # that documentation generators put beside each heading."""
    text = collapse_spaces(link.text).lower()
    if text in _PERMALINK_TEXTS:
        return link.select_one("img") is None
    return text.startswith(("permalink to", "link to this", "direct link to", "section titled"))


def page_links(page: Document, addresses: Addresses) -> tuple[tuple[str, str], ...]:
    """Every web link as (text, URL). A URL appears once, with the first text that it was given."""
    found: dict[str, str] = {}
    # The parser has an index for a selector of one tag, and few pages have an image map.
    for link in page.select("a[href], area[href]" if page.select_one("area") else "a[href]"):
        url = addresses.resolve(link.attr("href") or "")
        if url and url.startswith(("http://", "https://")) and not found.get(url):
            found[url] = collapse_spaces(link.text[:2000]) or _spoken_name(link)
    return tuple((text, url) for url, text in found.items())


def _spoken_name(link: Element) -> str:
    image = link.select_one("img[alt]") or link
    return collapse_spaces(link.attr("aria-label") or link.attr("title") or image.attr("alt") or "")
