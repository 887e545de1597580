"""The Brave Search API."""

from __future__ import annotations

import html
import re

from webspace.clock import Deadline
from webspace.discovery.engines.model import Edition, Hit, Query, distinct, hit, with_query
from webspace.errors import WebspaceError, require
from webspace.net.endpoints import Endpoint

# Brave answers 422 to any other.
_COUNTRIES = re.findall(
    r"\S+",
    "AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU "
    "SA SE TR TW US ZA",
)


def search(endpoint: Endpoint, query: Query, deadline: Deadline) -> list[Hit]:
    if not endpoint.key:
        raise WebspaceError(
            "invalid_config", "Brave needs a key.", "Set search.brave_key, or WEBSPACE_SEARCH_BRAVE_KEY."
        )
    require(
        len(query.text) <= 400 and len(query.text.split()) <= 50,
        "Brave takes at most 400 characters and 50 words.",
        "Shorten the query.",
    )
    fields = {
        "q": query.text,
        "count": "20",
        "country": query.edition.country if query.edition.country in _COUNTRIES else "ALL",
        "search_lang": _language(query.edition),
        "freshness": query.period and f"p{query.period[0]}",
        "text_decorations": "false" if query.kind == "web" else None,
    }
    url = f"{endpoint.url.rstrip('/').removesuffix('/web/search')}/{query.kind}/search"
    headers = {"X-Subscription-Token": endpoint.key, "Accept": "application/json"}
    response = endpoint.request("GET", with_query(url, fields), deadline, headers=headers, retries=2)
    if response.status == 422 and b"search_lang" in response.body:
        fields["search_lang"] = None  # its list of languages is closed too
        response = endpoint.request("GET", with_query(url, fields), deadline, headers=headers, retries=2)
    endpoint.require_success(response, "Check search.brave_key.")
    reply = endpoint.json(response)
    # A search that finds nothing has no `web` at all.
    nothing: object = {"results": []} if reply.get("type") == "search" else None
    section = reply.get("web", nothing) if query.kind == "web" else reply
    results = section.get("results") if isinstance(section, dict) else None
    if not isinstance(results, list):
        raise endpoint.unrecognised("a list of search results")
    hits = distinct(
        hit(_plain(r.get("title")), r.get("url"), _plain(r.get("description")), None, r.get("page_age"))
        for r in results
        if isinstance(r, dict)
    )
    if results and not hits:
        raise endpoint.unrecognised("a list of search results")
    return hits


def _language(edition: Edition) -> str:
    if edition.language == "pt":
        return "pt-br" if edition.country == "BR" else "pt-pt"
    return {"zh": edition.tag.lower(), "ja": "jp", "no": "nb"}.get(edition.language, edition.language)


def _plain(text: object) -> str:
    marked = text if isinstance(text, str) else ""
    return html.unescape(marked.replace("<strong>", "").replace("</strong>", ""))
