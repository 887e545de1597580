"""Ask the scholarly services politely, and give up quickly on one that is down."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from webspace import clock
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.context.turns import wait_for_turn
from webspace.errors import WebspaceError
from webspace.net.endpoints import Endpoint
from webspace.settings import MEGABYTE

#: The longest wait for one answer, a retry included.
ANSWER_SECONDS = 8.0

# Crossref's public pool takes five requests a second, one at a time. The others allow more.
_INTERVAL_SECONDS = 0.2
# A record with thousands of authors and references is several megabytes.
MAX_REPLY_BYTES = 20 * MEGABYTE
#: One bad reply may be about its DOI alone. This many in a row are about the service.
_BAD_REPLIES = 3
#: An answer may take this long. A service that has used up `PATIENCE_SECONDS` beyond that is given up.
USUAL_SECONDS = 2.0
PATIENCE_SECONDS = 20.0


@dataclass(frozen=True)
class Service:
    name: str
    #: Its address is this setting under `resolvers`.
    setting: str
    #: What the user goes without when it does not answer.
    loss: str


_UNCHECKED = "DOIs and retractions were not checked"
CROSSREF = Service("Crossref", "crossref_url", _UNCHECKED)
RESOLVER = Service("The DOI resolver", "doi_url", _UNCHECKED)
EUROPE_PMC = Service("Europe PMC", "europepmc_url", "its open copies were not tried")
OPENALEX = Service("OpenAlex", "openalex_url", "its open copies were not tried")
UNPAYWALL = Service("Unpaywall", "unpaywall_url", "its open copies were not tried")


class Unanswered(Exception):
    """The service is off, not allowed, or down. Nothing follows about the DOI."""


class Services:
    """Serves one operation, on one thread. A service that was down is not asked again."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        #: Why each service last failed.
        self.errors: dict[Service, WebspaceError] = {}
        self._down: set[Service] = set()
        self._bad_replies: Counter[Service] = Counter()
        self._delays = dict[Service, float]()
        #: One line for each service that has failed.
        self.problems: list[str] = []
        self._problems_taken = 0
        #: Sites that hold open copies, and that let a download run out of time.
        self.stalled_hosts: set[str] = set()

    def address(self, service: Service, path: str, **query: str) -> str:
        base: str = getattr(self.ctx.settings.resolvers, service.setting)
        if not base:
            raise Unanswered
        given = urlencode({name: value for name, value in query.items() if value})
        return f"{base.rstrip('/')}/{quote(path, safe='/:()')}{'?' if given else ''}{given}"

    def get(self, service: Service, path: str, *, key: str = "", **query: str) -> dict[str, Any] | None:
        """The service's JSON, or None if it does not know what was asked for."""
        url = self.address(service, path, **query)
        with self.asking(service) as deadline:
            endpoint = self.endpoint(service, key)
            response = endpoint.request("GET", url, deadline, max_bytes=MAX_REPLY_BYTES, retries=1)
            if response.status == 404:
                return None
            endpoint.require_success(response)
            return endpoint.json(response)

    def endpoint(self, service: Service, key: str = "") -> Endpoint:
        settings = self.ctx.settings
        base = getattr(settings.resolvers, service.setting)
        return Endpoint(settings.network, f"resolvers.{service.setting}", base, key)

    @contextmanager
    def asking(self, service: Service) -> Iterator[Deadline]:
        """Wait for the service's turn. A failure in the block is noted, and becomes `Unanswered`."""
        if self._delays.get(service, 0) > PATIENCE_SECONDS:
            self.fail(service, WebspaceError("timeout", "Its answers were too slow.", "Try again later."))
        elif not clock.budget_left():
            self.fail(service, WebspaceError("timeout", "This call's time ran out.", "Run it again."))
        if service in self._down:
            raise Unanswered
        try:
            deadline = Deadline(ANSWER_SECONDS)
            turn = f"papers-turn:{service.setting}"
            wait_for_turn(self.ctx.user_cache, turn, _INTERVAL_SECONDS, deadline, service.name)
            yield deadline
            self._note_delay(service, deadline.seconds - deadline.left() - USUAL_SECONDS)
        except WebspaceError as error:
            if error.code == "cancelled":
                raise
            self.fail(service, error)
            raise Unanswered from None

    def fail(self, service: Service, error: WebspaceError) -> None:
        # A host that the user's own list forbids is no outage, and needs no line on every fetch.
        is_forbidden = error.code == "ssrf_blocked" and self.ctx.settings.network.only_allowed_hosts
        if not (is_forbidden or service in self.errors):
            self.problems.append(f"{service.name} did not answer, so {service.loss}: {error.message}")
        self.errors[service] = error
        self._bad_replies[service] += 1
        is_bad_reply = error.code in ("http_error", "unrecognised_reply") and error.status != 429
        if not is_bad_reply or self._bad_replies[service] >= _BAD_REPLIES:
            self._down.add(service)

    def succeed(self, service: Service) -> None:
        self._bad_replies[service] = 0

    def _note_delay(self, service: Service, seconds: float) -> None:
        self._delays[service] = self._delays.get(service, 0) + max(seconds, 0)

    def take_problems(self) -> list[str]:
        """One line for each service that has failed since this was last called."""
        start, self._problems_taken = self._problems_taken, len(self.problems)
        return self.problems[start:]


def objects_in(value: object) -> list[dict[str, Any]]:
    """The objects in a part of a reply that should be one, or a list of them."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def text_in(record: object, *path: str) -> str:
    """The text at this path of a reply, or "" if it has anything else there."""
    for name in path:
        record = record.get(name) if isinstance(record, dict) else None
    return record if isinstance(record, str) else ""
