"""Which of the user's proxies, if any, a request goes through."""

from __future__ import annotations

import base64
import ipaddress
import urllib.request
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit

from webspace import urls
from webspace.errors import WebspaceError

# GNOME writes plain `socks`, and means SOCKS5.
_USUAL_PORTS = {"http": 80, "https": 443} | dict.fromkeys(
    ("socks", "socks4", "socks4a", "socks5", "socks5h"), 1080
)


@dataclass(frozen=True)
class Proxy:
    scheme: str
    host: str
    port: int
    login: tuple[str, str] | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, text: str) -> Proxy:
        with suppress(ValueError):
            parts = urlsplit(text if "://" in text else f"http://{text}")
            if parts.hostname and parts.scheme in _USUAL_PORTS:
                login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
                return cls(parts.scheme, parts.hostname, parts.port or _USUAL_PORTS[parts.scheme], login)
        raise WebspaceError(
            "invalid_config",
            f"The proxy {urls.redact(text)} is not an HTTP or SOCKS proxy.",
            "Set network.proxy, or HTTPS_PROXY, to an address such as http://proxy.example:3128 or "
            "socks5://127.0.0.1:1080.",
        )

    @property
    def is_socks(self) -> bool:
        return self.scheme.startswith("socks")

    def __str__(self) -> str:
        return f"{self.scheme}://{host_and_port(self.host, self.port)}"


def proxy_for(url: str, configured: str) -> Proxy | None:
    """The proxy for `url`: the setting, else HTTP_PROXY and its relatives, unless NO_PROXY exempts it."""
    proxies = urllib.request.getproxies()
    proxy = configured or proxies.get(url.partition(":")[0]) or proxies.get("all")
    if not proxy:
        return None
    host, port = urls.host(url), urls.port(url)
    exceptions = proxies.get("no", "").lower().replace(",", " ").split()
    # urllib knows the exceptions in the system's own settings, but not ranges or wildcards in NO_PROXY.
    if any(_exempts(entry, host, port) for entry in exceptions) or urllib.request.proxy_bypass(
        host_and_port(host, port)
    ):
        return None
    return Proxy.parse(proxy.strip())


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def basic_auth(login: tuple[str, str]) -> str:
    return "Basic " + base64.b64encode(":".join(login).encode()).decode()


def _exempts(entry: str, host: str, port: int) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    patterns = (entry, f"*.{entry.lstrip('.')}")
    return any(fnmatchcase(name, pattern) for name in (host, f"{host}:{port}") for pattern in patterns)
