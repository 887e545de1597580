"""Read a typed address, normalise it for storing, and derive a source's id from it.

An address that is requested or stored goes through this module. Code that only needs a part of an address
that is already valid, such as its path, uses `urllib.parse`. `extract/` resolves a page's links by itself.
"""

from __future__ import annotations

import functools
import hashlib
import re
from collections.abc import Callable
from urllib.parse import unquote, urlsplit

import ada_url

from webspace.errors import WebspaceError
from webspace.text import credentials, identifiers

MAX_URL_CHARS = 8192

_TRACKING = re.compile(
    r"utm_\w*|[fg]bclid|[gd]clid|gclsrc|[gw]braid|gad_source|msclkid|twclid|ttclid|yclid|igshid|srsltid"
    r"|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|mkt_tok|vero_id|oly_(?:anon|enc)_id|ref_src",
    re.IGNORECASE,
)
# A secret may also choose the page. Its hash keeps pages apart and reveals nothing.
_MASK = "redacted-"
_MASKED = re.compile(rf"[=/?]{_MASK}[0-9a-f]{{8}}(?![\w-])")
# Outside a query, as in `/cart;jsessionid=1A2B` or the route `#!token=1A2B`.
_PATH_PARAMETER = re.compile(r"([;&!])([\w.-]+)=([^/;&]*)")
_INNER_PARAMETER = re.compile(r"[?&;#]([\w.-]{1,60})=([^&;#]+)")
# ASP.NET without cookies puts its session in a folder's name.
_SESSION_FOLDER = re.compile(r"/\((?:[A-Z]\([\w-]+\))*[SF]\([\w-]{20,}\)(?:[A-Z]\([\w-]+\))*\)(?=/)")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_ADDRESS_IN_PROSE = re.compile(
    r"""https?://
        (?: [^\s<>"`()\[\]] | \( [^\s<>"()\[\]]* \) )+  # round brackets only in pairs: a link ends with one
        (?<! [.,;:!?*] )                                # the sentence's own punctuation is no part of it
    """,
    re.VERBOSE | re.IGNORECASE,
)
_UNRESERVED_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")


def parse(text: str) -> str:
    """The absolute http(s) URL that `text` means, read as a browser's address bar would."""
    typed = text.strip()
    if len(typed) > MAX_URL_CHARS:
        raise _invalid(typed[:80] + "…", f"is longer than {MAX_URL_CHARS} characters")
    # A browser would read the DOI 10.2196/14273 as the private address 10.0.8.148.
    if identifiers.parse(typed):
        raise _invalid(typed, "is the identifier of a paper, and a web address is needed here")
    if typed.lower().startswith(("doi:", "arxiv:")):
        raise WebspaceError(
            "invalid_url",
            f"{_scrub(typed)!r} is not a whole DOI or arXiv id.",
            "Write it as doi:10.2196/14273 or arXiv:2408.02509.",
        )
    has_scheme = bool(_SCHEME.match(typed))
    try:
        url = ada_url.URL(typed if has_scheme else "https://" + typed.removeprefix("//"))
    except ValueError:
        raise _invalid(typed, "is not a web address") from None
    if url.protocol not in ("http:", "https:"):
        raise _invalid(typed, "is not an http or https address")
    if not has_scheme:
        if typed.startswith((".", "~")) or re.match(r"/(?!/)", typed):
            raise _invalid(typed, "is a path, not a web address")
        is_local = url.hostname == "localhost" or url.host_type != ada_url.HostType.DEFAULT
        if "." not in url.hostname and not url.port and not is_local:
            raise _invalid(typed, "is not a web address")
        if is_local or url.port not in ("", "8443"):
            url.protocol = "http:"
    return url.href


def join(base: str, reference: str) -> str:
    try:
        return parse(ada_url.join_url(base, reference))
    except ValueError:
        raise _invalid(reference, "is not a web address") from None


@functools.lru_cache(maxsize=64)  # one operation asks about the same address many times in a row
def normalise(text: str) -> str:
    """The form in which a URL is stored and shown: no credentials, no tracking, no plain fragment."""
    url = ada_url.URL(parse(text))
    url.username = url.password = ""
    url.pathname = _public_path(_UNRESERVED_ESCAPE.sub(_tidy_escape, url.pathname))
    search = _public_query(url.search[1:])
    url.search = f"?{search}" if search else ""
    route, _, query = url.hash.partition("?")
    route, query = _public_path(route), _public_query(query)
    url.hash = route + (f"?{query}" if query else "") if route.startswith(("#/", "#!")) else ""
    return url.href


def redact(text: str) -> str:
    """`text` made safe to log, even when it is not a valid URL."""
    try:
        return normalise(text)
    except WebspaceError:
        return _scrub(text)


def as_stored_today(stored: str) -> str:
    """An address from the ledger, without a credential that was not known for one when it was written."""
    may_hold_one = stored.startswith("http") and re.search(r"[=(]|eyJ", stored)
    return redact(stored) if may_hold_one else stored


def is_redacted(url: str) -> bool:
    """Whether a secret in this address was replaced by its hash. No server knows such an address."""
    return bool(_MASKED.search(url))


def has_credential(url: str) -> bool:
    """Whether a valid address carries a password, a token or a session, or did before it was redacted."""
    return is_redacted(url) or bool(credentials_in(url))


def credentials_in(url: str) -> list[tuple[str, str]]:
    """The credentials that `normalise` takes out of a valid address, as (parameter or "", value)."""
    parsed = ada_url.URL(parse(url))
    outside_query = f"{parsed.pathname}/{parsed.hash.partition('?')[0]}"
    pairs = [pair.partition("=")[::2] for pair in re.split(r"[?&#]", parsed.search + parsed.hash)]
    pairs += [(name, value) for _, name, value in _PATH_PARAMETER.findall(outside_query)]
    # A value may have parameters of its own, as in `?next=/inbox?feed_token=…` and `?x=1;sessionid=…`.
    pairs += [
        inner for _, value in pairs for inner in _INNER_PARAMETER.findall(unquote(value)) if _kind(*inner)
    ]
    named = [(name, value) for name, value in pairs if value and _kind(name, value)]
    words = [*outside_query.split("/"), *(name for name, _ in pairs)]
    nameless = [*filter(credentials.is_issued_token, words), *_SESSION_FOLDER.findall(outside_query)]
    nameless.append(parsed.password or parsed.username)
    return named + [("", value) for value in nameless if value]


def without_credentials(prose: str) -> str:
    """Text, with no credential in any address that it holds. Other addresses stay as they are written."""

    def safe(found: re.Match[str]) -> str:
        try:
            return normalise(found[0]) if credentials_in(found[0]) else found[0]
        except WebspaceError:
            return _scrub(found[0])

    return _ADDRESS_IN_PROSE.sub(safe, prose)


def refuse_redacted(url: str) -> None:
    if is_redacted(url):
        raise lacks_credential(url)


def lacks_credential(url: str) -> WebspaceError:
    return WebspaceError(
        "needs_credential",
        f"The address at {host(url)} needs a credential, which is never stored, so it was not asked.",
        "Fetch it by its whole address, as you first had it.",
    )


def source_id(url: str, selector: str | None = None) -> str:
    identity = normalise(url) + (f"\n{selector}" if selector else "")
    return name_id(identity)


def name_id(identity: str) -> str:
    """The id for any name: the first 12 hex digits of its SHA-256."""
    return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:12]


def host(url: str) -> str:
    return urlsplit(url).hostname or ""


def origin(url: str) -> str:
    return ada_url.URL(url).origin


def port(url: str) -> int:
    parts = urlsplit(url)
    return parts.port or (443 if parts.scheme == "https" else 80)


def site(url: str) -> str:
    """The host without a leading `www.`."""
    return host(url).removeprefix("www.")


def same_site(url: str, other: str) -> bool:
    try:
        return site(url) == site(other) != ""
    except ValueError:
        return False


def site_filter(typed: str) -> Callable[[str], bool]:
    """A test of whether a URL is on a site or its subdomains. A port or a path, if typed, must match too."""
    wanted = urlsplit(parse(typed))
    domain, folder = site(wanted.geturl()), wanted.path.rstrip("/") + "/"

    def matches(url: str) -> bool:
        if domain not in url or not url.startswith("http"):
            return False
        try:
            parts = urlsplit(url)
            is_on_port = wanted.port in (None, parts.port)
        except ValueError:
            return False
        is_on_site = f".{parts.hostname}".endswith(f".{domain}")
        return is_on_site and is_on_port and f"{parts.path}/".startswith(folder)

    return matches


def split_credentials(url: str) -> tuple[str, tuple[str, str] | None]:
    """`url` without its user name and password, and those two if it had any."""
    parsed = ada_url.URL(url)
    login = (unquote(parsed.username), unquote(parsed.password))
    parsed.username = parsed.password = ""
    return parsed.href, login if any(login) else None


def _tidy_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    is_unreserved = character.isascii() and (character.isalnum() or character in "-._~")  # RFC 3986 §6.2.2
    return character if is_unreserved else match[0].upper()


def _kind(name: str, value: str) -> credentials.Kind | None:
    if _TRACKING.fullmatch(name):
        return None
    kind = credentials.kind_of(name, value)
    return None if kind == "secret" and value.startswith(_MASK) else kind


def masked(secret: str) -> str:
    return f"{_MASK}{name_id(secret)[:8]}"


def _public_query(query: str) -> str:
    kept = []
    for pair in filter(None, query.split("&")):
        name, _, value = pair.partition("=")
        kind = _kind(name, value)
        if kind == "secret":
            kept.append(f"{name}={masked(value)}")
        elif credentials.is_issued_token(pair):
            kept.append(masked(pair))
        elif kind is None and not _TRACKING.fullmatch(name):
            kept.append(pair)
    return "&".join(kept)


def _public_path(path: str) -> str:
    def public(parameter: re.Match[str]) -> str:
        separator, name, value = parameter.groups()
        kind = _kind(name, value)
        if kind == "login":
            return ""
        return f"{separator}{name}={masked(value)}" if kind else parameter[0]

    segments = _PATH_PARAMETER.sub(public, _SESSION_FOLDER.sub("", path)).split("/")
    return "/".join(masked(part) if credentials.is_issued_token(part) else part for part in segments)


def _scrub(text: str) -> str:
    """Remove whatever looks like a credential from text that is not a valid URL."""
    address, _, query = re.sub(r"^((?:[^/@]*//)?).*@", r"\1", text.strip()[:300], flags=re.S).partition("?")
    query = _public_query(query)
    return _public_path(address) + (f"?{query}" if query else "")


def _invalid(text: str, why: str) -> WebspaceError:
    return WebspaceError(
        "invalid_url", f"{_scrub(text)!r} {why}.", "Give an address such as https://example.com/page."
    )
