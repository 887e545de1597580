"""Where open copies of a paper are said to be."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from webspace import urls
from webspace.capture.papers.services import (
    EUROPE_PMC,
    OPENALEX,
    UNPAYWALL,
    Services,
    Unanswered,
    objects_in,
    text_in,
)
from webspace.errors import WebspaceError
from webspace.settings import Resolvers, Settings
from webspace.text import identifiers
from webspace.text.identifiers import Identifier

# The best first.
_VERSIONS = {"publishedVersion": "published", "acceptedVersion": "accepted", "submittedVersion": "submitted"}


@dataclass(frozen=True)
class Location:
    url: str
    #: Who holds the copy, such as "arXiv" or a host.
    holder: str
    #: `published`, `accepted`, `submitted`, or "" if nobody says.
    version: str


def locations_of(services: Services, doi: str, preprint: Identifier | None) -> Iterator[Location]:
    """A service is asked only when those before it have named no copy that would do."""
    for service, source in FINDERS.items() if doi else ():
        with suppress(Unanswered):
            found = source(services, doi)
            services.succeed(service)
            yield from found
    if preprint and (location := at_arxiv(preprint, services.ctx.settings.resolvers)):
        yield location


def at_arxiv(preprint: Identifier, resolvers: Resolvers) -> Location | None:
    # The PDF, because arXiv's HTML is often missing, and is sometimes another document.
    before, marker, name = preprint.address(resolvers).rpartition("/abs/")
    return Location(f"{before}/pdf/{name}", "arXiv", "submitted") if marker else None


def in_europe_pmc(services: Services, doi: str) -> list[Location]:
    query = f'DOI:"{doi.replace(chr(34), "")}"'
    reply = services.get(EUROPE_PMC, "search", query=query, format="json", resultType="core") or {}
    # It answers 200 to a query that it cannot read.
    if "resultList" not in reply:
        services.fail(EUROPE_PMC, services.endpoint(EUROPE_PMC).unrecognised("a list of results"))
        raise Unanswered
    results = [
        item for listed in objects_in(reply.get("resultList")) for item in objects_in(listed.get("result"))
    ]
    return [
        Location(
            services.address(EUROPE_PMC, f"{result['pmcid']}/fullTextXML"),
            "Europe PMC",
            "accepted" if "Y" in (result.get("authMan"), result.get("nihAuthMan")) else "published",
        )
        for result in results
        if text_in(result, "doi").lower() == doi.lower()
        and re.fullmatch(r"PMC\d+", text_in(result, "pmcid"))
        and "Y" in (result.get("isOpenAccess"), result.get("inEPMC"))
    ]


def in_openalex(services: Services, doi: str) -> list[Location]:
    key = services.ctx.settings.resolvers.openalex_key
    fields = "doi,open_access,best_oa_location,locations"
    reply = services.get(OPENALEX, f"works/doi:{doi}", key=key, select=fields, api_key=key) or {}
    places = objects_in(reply.get("best_oa_location"))
    places += [place for place in objects_in(reply.get("locations")) if place.get("is_oa")]
    places.append({"pdf_url": text_in(reply, "open_access", "oa_url")})
    return _read(places, ("pdf_url", "landing_page_url"), services.ctx.settings.resolvers)


def in_unpaywall(services: Services, doi: str) -> list[Location]:
    email = contact_email(services.ctx.settings)
    if not email:
        raise Unanswered
    reply = services.get(UNPAYWALL, doi, email=email) or {}
    places = objects_in(reply.get("best_oa_location")) + objects_in(reply.get("oa_locations"))
    return _read(places, ("url_for_pdf", "url", "url_for_landing_page"), services.ctx.settings.resolvers)


#: In the order in which they are asked.
FINDERS = {EUROPE_PMC: in_europe_pmc, OPENALEX: in_openalex, UNPAYWALL: in_unpaywall}


def contact_email(settings: Settings) -> str:
    """Unpaywall answers only those who give one. "" if the user's contact is none, or a web page."""
    contact = settings.network.contact.strip()
    if "@" in contact and "://" not in contact:
        return contact
    return ""


def _read(places: list[dict[str, Any]], url_fields: tuple[str, ...], resolvers: Resolvers) -> list[Location]:
    found: dict[str, Location] = {}
    for place in places:
        try:
            url = urls.parse(next(filter(None, (text_in(place, name) for name in url_fields)), ""))
        except WebspaceError:
            continue
        version = _VERSIONS.get(text_in(place, "version"), "")
        named = identifiers.in_address(url, resolvers)
        if named and named.scheme == "arxiv":
            url = (at_arxiv(named, resolvers) or Location(url, "", "")).url
            found.setdefault(url, Location(url, "arXiv", version or "submitted"))
        elif not (named and urls.site(url).endswith("doi.org")):  # the DOI leads to the page that refused
            found.setdefault(url, Location(url, urls.site(url), version))
    order = [*_VERSIONS.values(), ""]
    return sorted(found.values(), key=lambda location: order.index(location.version))
