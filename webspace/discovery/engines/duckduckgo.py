"""DuckDuckGo's HTML and Lite pages."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import parse_qs, urlsplit

import turbohtml

from webspace import urls
from webspace.clock import Deadline
from webspace.discovery.engines.model import Edition, Hit, Query, distinct, hit, with_query
from webspace.errors import WebspaceError
from webspace.net.endpoints import Endpoint

_REFUSING_STATUSES = (202, 403, 418, 429)

# Each country's regions, its usual one first.
_REGIONS = {
    region[:2].upper(): [region]
    for region in re.findall(
        r"\S+",
        "ar-es at-de au-en bg-bg br-pt cl-es cn-zh co-es cz-cs de-de dk-da ee-et fi-fi fr-fr gr-el hk-tzh "
        "hr-hr hu-hu id-en ie-en il-en in-en is-is it-it jp-jp kr-kr lt-lt lv-lv mx-es my-en nl-nl no-no "
        "nz-en pe-es ph-en pk-en pl-pl pt-pt ro-ro ru-ru se-sv sg-en sk-sk th-en tr-tr tw-tzh ua-uk vn-en "
        "za-en",
    )
} | {
    "BE": ["be-nl", "be-fr"],
    "CA": ["ca-en", "ca-fr"],
    "CH": ["ch-de", "ch-fr"],
    "ES": ["es-es", "es-ca"],
    "GB": ["uk-en"],
    "SA": ["xa-ar"],
    "SI": ["sl-sl"],
    "US": ["us-en", "us-es"],
}
_TITLES = "a.result__a, a.result-link"
_SNIPPETS = ".result__snippet, .result-snippet"
_DATES = ".result__extras__url > span:not([class]), .timestamp"
_ADS = ".result--ad, .result-sponsored"
_CHALLENGE = "#challenge-form, .anomaly-modal__modal, [data-testid=anomaly-modal], form[action*='anomaly.js']"
_OTHER_FRONT_END = {"html": "lite", "lite": "html"}
_NOTHING_FOUND = ".no-results, .result--no-result, .no-results__message"


def search(endpoint: Endpoint, query: Query, deadline: Deadline) -> list[Hit]:
    headers = {"Accept-Language": query.edition.accept_language}
    response = endpoint.request(
        "POST", endpoint.url, deadline, headers=headers, data=_fields(query) | {"b": ""}
    )
    html = response.body.decode("utf-8", "replace")
    if response.status not in _REFUSING_STATUSES and not is_challenge(html):
        endpoint.require_success(response)
    return parse(endpoint, html, response.status)


def other_front_end(endpoint: Endpoint) -> Endpoint | None:
    """The Lite page for the HTML one, or the reverse: `html.duckduckgo.com/html/` becomes `lite…/lite/`."""
    url = re.sub(
        r"(?<=/)(?:html|lite)(?=\.duckduckgo\.com/|/?$)", lambda name: _OTHER_FRONT_END[name[0]], endpoint.url
    )
    return None if url == endpoint.url else endpoint.at(url)


def page_url(endpoint: Endpoint, query: Query) -> str:
    """The same search, as an address for a browser."""
    return with_query(endpoint.url, {**_fields(query)})


def parse(endpoint: Endpoint, html: str, status: int = 200) -> list[Hit]:
    page = turbohtml.parse(html)
    hits = distinct(_hits(endpoint, page))
    if not hits and (status in _REFUSING_STATUSES or page.select_one(_CHALLENGE)):
        raise WebspaceError(
            "challenge", "DuckDuckGo sent a bot check instead of results.", "Try again later."
        )
    if not hits and not page.select_one(_NOTHING_FOUND):
        raise endpoint.unrecognised("a page of search results")
    return hits


def is_challenge(html: str) -> bool:
    return turbohtml.parse(html).select_one(_CHALLENGE) is not None


def _fields(query: Query) -> dict[str, str]:
    # A bare !bang would redirect to another site's search.
    text = re.sub(r"(?<!\S)![^\s\"]+(?!\S)", r'"\g<0>"', query.text)
    return {"q": text, "kl": _region(query.edition)} | ({"df": query.period[0]} if query.period else {})


def _region(edition: Edition) -> str:
    regions = _REGIONS.get(edition.country, ["wt-wt"])
    return next((region for region in regions if region.endswith(f"-{edition.language}")), regions[0])


def _hits(endpoint: Endpoint, page: turbohtml.Document) -> Iterator[Hit | None]:
    # The Lite page has no element round each result, so group the parts by their order.
    results: list[dict[str, str | None]] = []
    for part in page.select(f"{_TITLES}, {_SNIPPETS}, {_DATES}"):
        if part.matches(_TITLES):
            target = None if part.closest(_ADS) else _unwrapped(endpoint, part.attr("href") or "")
            results.append({"title": part.text, "url": target})
        elif results:
            results[-1]["snippet" if part.matches(_SNIPPETS) else "published"] = part.text
    return (hit(**result) for result in results)


def _unwrapped(endpoint: Endpoint, href: str) -> str | None:
    """Where a link leads, or None if that is an ad."""

    def is_own(url: str, path: str) -> bool:
        is_engine = f".{urls.host(url)}".endswith(".duckduckgo.com") or urls.origin(url) == endpoint.origin
        return is_engine and urlsplit(url).path.rstrip("/") == path

    try:
        url = urls.join(endpoint.url, href)
        if is_own(url, "/l"):
            # A plus sign is part of the target, not an escaped space.
            url = urls.parse(parse_qs(urlsplit(url).query.replace("+", "%2B")).get("uddg", [""])[0])
    except WebspaceError:
        return None
    return None if not href or is_own(url, "/y.js") else url
