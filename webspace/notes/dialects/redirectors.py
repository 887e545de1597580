"""Links that a program has wrapped in its own, as Google Docs does in an export and Outlook in a message."""

from __future__ import annotations

import re
from urllib.parse import unquote

from webspace.notes.dialects.dialect import Dialect, Example

_WRAPPED = re.compile(
    r"""https?://(?: (?:www\.)?google(?:\.com?)?(?:\.[a-z]{2})?/(?:url|search)  # Gemini uses the search
                   | [\w.-]+\.safelinks\.protection\.outlook\.com/
                   | (?:www\.)?youtube\.com/redirect
                   | lm?\.facebook\.com/l\.php
                   | duckduckgo\.com/l/ )
        \?(?:[^#]*?&)??(?:q|url|u|uddg)=(?P<target>https?(?::|%3A)[^&#\s]+)""",
    re.VERBOSE | re.IGNORECASE,
)
# In Google Docs, Zotero and Paperpile link each mark and each entry to their own site, which is no source.
_PLUGINS_LINK = re.compile(
    r"(?<=\]\()https?://(?:www\.)?(?:zotero\.org/google-docs/|paperpile\.com/[bc]/)[^\s()]*"
)
_MAX_WRAPPERS = 4


def _unwrapped(url: str) -> str:
    for _ in range(_MAX_WRAPPERS):
        if wrapped := _WRAPPED.match(url):
            url = unquote(wrapped["target"])
    return url


DIALECT = Dialect(
    "Redirectors",
    repair=lambda text: _PLUGINS_LINK.sub("#", text),
    address=_unwrapped,
    examples=(
        Example(
            "Gulls left [(Amos, 2019)](https://www.zotero.org/google-docs/?a1).\n\n"
            "[Amos, T. (2019). Gulls.](https://www.zotero.org/google-docs/?b2) https://a.example/1",
            {"Gulls left.": ["https://a.example/1"]},
        ),
        Example(
            "The list has [400 names](https://www.google.com/url?q=https://a.example/1?id%3D2&sa=D&usg=AOv).",
            {"The list has 400 names.": ["https://a.example/1?id=2"]},
        ),
    ),
)
