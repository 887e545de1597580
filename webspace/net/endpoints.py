"""Send requests to a service whose address is in the user's settings, such as a search engine."""

from __future__ import annotations

import json
from contextlib import closing
from typing import Any

from webspace import urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.net.client import Client
from webspace.net.guard import Guard, is_loopback
from webspace.net.proxies import host_and_port
from webspace.net.response import Response
from webspace.settings import Network
from webspace.terminal import one_line


class Endpoint:
    """The guard lets these requests reach the service's host and port, unless `only_allowed_hosts` is set.

    A service on this machine is never asked through the user's proxy, which could not reach it.
    """

    def __init__(self, network: Network, setting: str, url: str, key: str = "") -> None:
        try:
            self.url = urls.parse(url)
        except WebspaceError:
            raise WebspaceError(
                "invalid_config",
                f"{setting} is {'not a web address' if url else 'not set'}.",
                "Give the service's address in your config.toml; see docs/settings.md.",
            ) from None
        self.setting, self.key = setting, key.strip()
        self.origin = urls.origin(self.url)
        self._network = network

    def at(self, url: str) -> Endpoint:
        """The same service at another of its addresses."""
        return Endpoint(self._network, self.setting, url, self.key)

    def request(self, method: str, url: str, deadline: Deadline, **options: Any) -> Response:
        """The answer, whatever its status. `options` are those of `Client.request`."""
        network, host = self._network, urls.host(self.url)
        own = host_and_port(host, urls.port(self.url))
        allowed = network.allowed_hosts if network.only_allowed_hosts else (*network.allowed_hosts, own)
        guard = Guard(allowed, network.only_allowed_hosts)
        # A client of its own, so that no page's request can reuse a connection that was allowed here.
        with closing(Client(network, guard, self.origin if is_loopback(host) else None)) as client:
            try:
                return client.request(method, url, deadline, **options)
            except WebspaceError as error:
                if error.code != "timeout":
                    raise
                raise WebspaceError(
                    "timeout", error.message, f"Try again later, or check {self.setting}."
                ) from None

    def require_success(self, response: Response, if_refused: str = "") -> None:
        if 200 <= response.status < 300:
            return
        hint, why = f"Try again later, or check {self.setting}.", self._explanation(response)
        raise WebspaceError(
            "http_error",
            f"{urls.host(response.url)} answered HTTP {response.status}{f': {why}' if why else ''}.",
            if_refused if if_refused and response.status in (400, 401, 403, 404, 422) else hint,
            response.status,
            response.retry_after,
        )

    def json(self, response: Response) -> dict[str, Any]:
        try:
            reply = json.loads(response.body)
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            raise self.unrecognised("a JSON object")
        return reply

    def _explanation(self, response: Response) -> str:
        """What a JSON error says, in any of the usual places. Some services quote the key in it."""
        try:
            found: object = self.json(response)
        except WebspaceError:
            return ""
        for name in ("error", "message", "detail"):
            if isinstance(found, dict) and name in found:
                found = found[name]
        text = found if isinstance(found, str) else ""
        return one_line(text.replace(self.key, "[key]") if self.key else text, 300).rstrip(".")

    def unrecognised(self, expected: str) -> WebspaceError:
        return WebspaceError(
            "unrecognised_reply",
            f"The reply from {urls.host(self.url)} is not {expected}.",
            f"Try again later, or check {self.setting}.",
        )
