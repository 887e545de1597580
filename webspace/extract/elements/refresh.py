"""`<meta http-equiv=refresh>`, when it forwards the reader rather than reloads the page."""

from __future__ import annotations

import re

from turbohtml import Document

from webspace.extract.elements.links import Addresses

# https://html.spec.whatwg.org/multipage/semantics.html#shared-declarative-refresh-steps
_REFRESH = re.compile(
    r"""\s*(\d{1,9}|(?=\.))[\d.]*[;,\s]+(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))""", re.I | re.S
)
_LONGEST_WAIT_SECONDS = 10


def prompt_redirect(page: Document, addresses: Addresses) -> str | None:
    for meta in page.select("meta[http-equiv=refresh i][content]:not(noscript *)"):
        match = _REFRESH.match(meta.attr("content") or "")
        if match is None or int(match[1] or 0) > _LONGEST_WAIT_SECONDS:
            continue
        address = (match[2] or match[3] or match[4] or "").strip()
        target = addresses.resolve(address) if address else None
        if not target or (
            re.match(r"[a-z][a-z0-9+.-]*:", target) and not target.startswith(("http:", "https:"))
        ):
            continue
        if target.partition("#")[0] not in ("", (addresses.url or "").partition("#")[0]):
            return target
    return None
