"""Cookies, and the cookies.txt format that curl and browser extensions write."""

from __future__ import annotations

import re
import time
from typing import Any, TypeAlias
from urllib.parse import urlsplit

from webspace.errors import WebspaceError

#: As Playwright gives and takes it.
Cookie: TypeAlias = dict[str, Any]

_SESSION = -1
_LATEST_EXPIRY = 253_402_300_799  # the end of the year 9999, past which Playwright refuses a cookie
_LINE = re.compile(
    r"(#HttpOnly_)?([^\s#]+)[ \t]+(TRUE|FALSE)[ \t]+(/\S*)[ \t]+(TRUE|FALSE)"
    r"(?:[ \t]+(-?\d{1,20})(?:\.\d+)?(?:\t| +)|\t\t)([^\s;=]*)(?:(?:\t| +)([^\x00-\x1f]*))?\s*",
    re.IGNORECASE,
)
_HOW_TO_EXPORT = "Export the cookies in the Netscape format, as curl -c and cookies.txt extensions write it."


def key_of(cookie: Cookie) -> str:
    return "\t".join(str(cookie.get(part) or "") for part in ("domain", "path", "name", "partitionKey"))


def is_expired(cookie: Cookie) -> bool:
    return bool(0 <= cookie.get("expires", _SESSION) < time.time())


def is_for_host(cookie: Cookie, host: str) -> bool:
    domain: str = cookie["domain"]
    return f".{host}".endswith(domain) if domain.startswith(".") else host == domain


def is_sent_to(cookie: Cookie, url: str) -> bool:
    """RFC 6265 §5.4."""
    parts = urlsplit(url)
    under_path = f"{parts.path}/".startswith(cookie["path"].rstrip("/") + "/")
    is_safe = parts.scheme == "https" or not cookie.get("secure")
    return is_for_host(cookie, parts.hostname or "") and under_path and is_safe


def parse_cookies_txt(text: str) -> tuple[list[Cookie], list[int]]:
    """The cookies, expired ones included, and the numbers of the lines that could not be read."""
    cookies, unread = [], []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = line.lstrip()
        if match := _LINE.fullmatch(line):
            cookies.append(_cookie(*match.groups("")))
        elif line and (not line.startswith("#") or line.lower().startswith("#httponly_")):
            unread.append(number)
    if not cookies:
        is_json = text.lstrip().startswith(("[", "{"))
        why = "is JSON" if is_json else f"has no cookie on line {unread[0]}" if unread else "has no cookies"
        raise WebspaceError("invalid_cookies", f"The cookie file {why}.", _HOW_TO_EXPORT)
    return cookies, unread


def _cookie(
    http_only: str, domain: str, subdomains: str, path: str, secure: str, expiry: str, name: str, value: str
) -> Cookie:
    host = re.sub(r":\d+$", "", domain.lower().lstrip("."))
    is_name = "." in host and not host.replace(".", "").isdecimal()
    is_shared = (subdomains.upper() == "TRUE" or domain.startswith(".")) and not name.startswith("__Host-")
    return {
        "name": name,
        "value": value.strip(),
        "domain": f".{host}" if is_shared and is_name else host,
        "path": path,
        "expires": min(int(expiry), _LATEST_EXPIRY) if int(expiry or 0) > 0 else _SESSION,
        "httpOnly": bool(http_only),
        "secure": secure.upper() == "TRUE",
    }
