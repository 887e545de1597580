"""Sitemaps (sitemaps.org): XML, RSS, Atom or plain text, gzipped or not, and their indexes."""

from __future__ import annotations

import io
import itertools
from contextlib import suppress
from typing import TypedDict

from lxml import etree

from webspace.clock import Deadline
from webspace.net.client import Client
from webspace.net.compression import inflate

# The protocol's own limits.
_MAX_BYTES = 52_428_800
_MAX_ENTRIES = 50_000
_ENTRIES = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")


class Sitemap(TypedDict):
    pages: list[str]
    sitemaps: list[str]


def read(client: Client, url: str, deadline: Deadline) -> Sitemap:
    with client.open("GET", url, deadline, retries=2) as response:
        response.raise_for_status()
        chunks, head = response.chunks(), b""
        while len(head) < 2 and (chunk := next(chunks, None)) is not None:
            head += chunk
        chunks = itertools.chain([head], chunks)
        response.read(_MAX_BYTES, rest=inflate(chunks) if head.startswith(b"\x1f\x8b") else chunks)
    return parse(response.body)


def parse(data: bytes) -> Sitemap:
    """Addresses as written. A damaged file gives what can be read, and anything else gives none."""
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if data.startswith(b"http"):
        lines = (line.strip().decode("utf-8", "replace") for line in io.BytesIO(data))
        return Sitemap(pages=list(itertools.islice(filter(None, lines), _MAX_ENTRIES)), sitemaps=[])
    found = Sitemap(pages=[], sitemaps=[])
    whole = data[: data.rfind(b">") + 1]  # a file that was cut short may end in half an address
    entries = etree.iterparse(io.BytesIO(whole), tag=_ENTRIES, recover=True, resolve_entities=False)
    with suppress(etree.XMLSyntaxError):
        for _, entry in itertools.islice(entries, _MAX_ENTRIES):
            if address := _address(entry).strip():
                (found["sitemaps"] if entry.tag.endswith("sitemap") else found["pages"]).append(address)
            entry.clear()
    return found


def _address(entry: etree._Element) -> str:
    """A sitemap's `loc`, the text of an RSS `link`, or the `href` of an Atom one."""
    links = (link for link in entry.iterfind("{*}link") if link.get("rel", "alternate") == "alternate")
    return entry.findtext("{*}loc") or next((link.get("href") or link.text or "" for link in links), "")
