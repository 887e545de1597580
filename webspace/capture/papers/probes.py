"""What `doctor --online` asks each scholarly service."""

from __future__ import annotations

from webspace.capture.papers import locations, records
from webspace.capture.papers.services import (
    CROSSREF,
    EUROPE_PMC,
    OPENALEX,
    UNPAYWALL,
    Service,
    Services,
    Unanswered,
)
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.results import counted
from webspace.settings import Settings

# An open paper in PLOS ONE, which all four know.
_DOI = "10.1371/journal.pone.0033693"


def services_in_use(settings: Settings) -> list[Service]:
    services = [CROSSREF]
    if settings.resolvers.open_copies:
        services += [EUROPE_PMC, OPENALEX]
        if locations.contact_email(settings):
            services.append(UNPAYWALL)
    return [service for service in services if getattr(settings.resolvers, service.setting)]


def probe(ctx: Context, service: Service) -> str:
    """Says what worked, or raises what did not."""
    services = Services(ctx)
    try:
        if service == CROSSREF:
            return _probe_crossref(services)
        found = locations.FINDERS[service](services, _DOI)
    except Unanswered:
        out_of_time = WebspaceError("timeout", f"There was no time left to ask {service.name}.", "Try again.")
        raise services.errors.get(service, out_of_time) from None
    if not found:
        raise services.endpoint(service).unrecognised(f"a list of the open copies of doi:{_DOI}")
    return f"{service.name} names {counted(len(found), 'open location')} of doi:{_DOI}"


def _probe_crossref(services: Services) -> str:
    if records.in_crossref(services, _DOI) is None:
        raise services.endpoint(CROSSREF).unrecognised(f"the record of doi:{_DOI}")
    return f"Crossref gave the record of doi:{_DOI}"
