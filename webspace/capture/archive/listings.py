"""Read an archive's list of its copies of one address, in any of the three usual forms."""

from __future__ import annotations

import json
import re
from urllib.parse import urlencode, urljoin

from webspace.capture.archive.links import seconds_of, stamp_of
from webspace.net.response import seconds_of_date

_MOST_ROWS = 2000
_TIMEMAP_DATE = re.compile(r'\bdatetime="([^"]{20,40})"')


def addresses(archive_url: str, url: str) -> list[str]:
    """Where the list may be: the Wayback Machine's CDX server, pywb's, and a TimeMap (RFC 7089)."""
    # A page that died has mostly errors among its last copies, so the server is asked to leave those out.
    wayback = {"url": url, "output": "json", "filter": "statuscode:200", "collapse": "digest"}
    return [
        urljoin(archive_url, "../cdx/search/cdx?" + urlencode(wayback | {"limit": str(-_MOST_ROWS)})),
        f"{archive_url}cdx?{urlencode({'url': url, 'output': 'json'})}",
        f"{archive_url}timemap/link/{url}",
    ]


def good_stamps(body: bytes) -> list[str] | None:
    """The timestamps of the copies that are not known to be errors. None if this is no such list."""
    text = body.decode(errors="replace").strip()
    if text.startswith("<") and 'rel="original"' in text:
        moments = map(seconds_of_date, _TIMEMAP_DATE.findall(text))
        return [stamp_of(moment) for moment in moments if moment]
    try:
        if text.startswith("["):
            header, *rows = json.loads(text) or [[]]
            # A resume key comes as two short rows at the end.
            records = [dict(zip(header, row, strict=True)) for row in rows if len(row) == len(header)]
        else:
            records = [json.loads(line) for line in text.splitlines()]
        good = [r for r in records if r.get("statuscode", r.get("status", "200")) in ("200", "-")]
        return [record["timestamp"] for record in good if seconds_of(record["timestamp"])]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
