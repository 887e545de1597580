"""Which addresses webspace may connect to."""

from __future__ import annotations

import ipaddress
import re
import socket
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from webspace import config, urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.hints import Hint, Option
from webspace.net.background import on_thread
from webspace.net.gone import HostGone
from webspace.net.proxies import host_and_port

Address: TypeAlias = ipaddress.IPv4Address | ipaddress.IPv6Address
Resolver: TypeAlias = Callable[[str], list[str]]

# The IANA special-purpose registries, spelt out because `is_global` differs between Python releases.
_NOT_PUBLIC = [
    ipaddress.ip_network(network)
    for network in (
        *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12"),
        *("192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15"),
        *("198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3"),
        "168.63.129.16/32",  # Azure's platform address
        *("2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"),
    )
]
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# On some networks every name resolves into one of these ranges, and something else makes the real connection.
_PLACEHOLDER_RANGES = {
    ipaddress.ip_network("198.18.0.0/15"): "a fake-IP proxy, such as Clash, Surge or sing-box",
    ipaddress.ip_network("64:ff9b:1::/48"): "a local NAT64 gateway",
}
# Names that mean something only inside one network (RFC 6761, 6762, 7686 and 8375, and common use).
_LOCAL_SUFFIXES = (
    *(".localhost", ".local", ".localdomain", ".internal", ".intranet", ".lan", ".home", ".home.arpa"),
    *(".corp", ".private", ".onion"),
)


def is_public(address: Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return is_public(ipaddress.IPv4Address(int(address) & 0xFFFFFFFF))
        if address not in _GLOBAL_UNICAST:
            return False
    return not any(address in network for network in _NOT_PUBLIC)


def literal_address(host: str) -> Address | None:
    try:
        return ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return None


@dataclass(frozen=True)
class HostRule:
    """A host, `*.domain`, `host:port`, address or CIDR range."""

    name: str = ""
    network: ipaddress.IPv4Network | ipaddress.IPv6Network | None = None
    port: int | None = None

    @classmethod
    def parse(cls, text: str) -> HostRule:
        text = text.strip()
        try:
            return cls(network=ipaddress.ip_network(text, strict=False))
        except ValueError:
            pass
        match = re.fullmatch(r"(?:https?://)?(\*\.)?(\[[^\]]+\]|[^\s/:@*]+)(?::(\d{1,5}))?/?", text)
        try:
            host = urls.host(urls.parse(f"http://{match[2]}")) if match else ""
        except WebspaceError:
            host = ""
        if not match or not host:
            raise WebspaceError(
                "invalid_config",
                f"{urls.redact(text)!r} does not name a host.",
                "Write a host, host:port or a range such as 10.0.0.0/8.",
            )
        port = int(match[3]) if match[3] else None
        if address := literal_address(host):
            return cls(network=ipaddress.ip_network(address), port=port)
        return cls(name=(match[1] or "") + host.rstrip("."), port=port)

    def covers(self, host: str, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if self.network:
            address = literal_address(host)
            return address is not None and address in self.network
        name = host.lower().rstrip(".")
        return name.endswith(self.name[1:]) if self.name.startswith("*.") else name == self.name


def system_resolver(host: str) -> list[str]:
    return [str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


class Guard:
    def __init__(
        self, allowed: Iterable[str] = (), only_allowed: bool = False, resolver: Resolver = system_resolver
    ) -> None:
        self._rules = [HostRule.parse(entry) for entry in allowed]
        self._only_allowed = only_allowed
        self._resolver = resolver

    def vet(self, host: str, port: int, deadline: Deadline) -> list[str]:
        """The addresses of `host` that may be dialled. Dial these, never the name: it could change."""
        named = self._allows(host, port)
        if self._only_allowed and not named:
            raise _blocked(host, port, "is not in allowed_hosts, and only_allowed_hosts is set")
        addresses = self._addresses(host, deadline)
        vetted = [str(a) for a in addresses if named or is_public(a) or self._allows(str(a), port)]
        if vetted:
            return vetted
        if literal_address(host):
            raise _blocked(host, port, "is not a public address")
        for network, owner in _PLACEHOLDER_RANGES.items():
            if placeholder := next((address for address in addresses if address in network), None):
                raise WebspaceError(
                    "ssrf_blocked",
                    f"{host} is {placeholder} here, which is a placeholder address from {owner}.",
                    f"If the user has one, they can add this line under [network] in {config.config_file()} "
                    f'(or its range to the list that is there): allowed_hosts = ["{network}"]',
                )
        raise _blocked(host, port, f"is {addresses[0]}, not a public address")

    def vet_for_proxy(self, host: str, port: int, deadline: Deadline) -> None:
        """Like `vet`, but a name that cannot be looked up here passes: the user's proxy may know it."""
        try:
            self.vet(host, port, deadline)
        except WebspaceError as error:
            if error.code != "network_error":
                raise

    def is_local(self, host: str, port: int, deadline: Deadline) -> bool:
        """Whether the host is on this machine or a private network, allowed or not. It is not dialled."""
        if address := literal_address(host):
            return not is_public(address)
        name = host.rstrip(".")
        if "." not in name or name.endswith(_LOCAL_SUFFIXES):
            return True
        if self._only_allowed and not self._allows(host, port):
            return False  # such a name is not even looked up
        addresses = [ipaddress.ip_address(text) for text in self._look_up(host, deadline)]
        real = [a for a in addresses if not any(a in network for network in _PLACEHOLDER_RANGES)]
        return not all(map(is_public, real))

    def _allows(self, host: str, port: int) -> bool:
        return any(rule.covers(host, port) for rule in self._rules)

    def _addresses(self, host: str, deadline: Deadline) -> list[Address]:
        if address := literal_address(host):
            return [address]
        if is_loopback(host):  # RFC 6761 §6.3
            return [ipaddress.ip_address("127.0.0.1"), ipaddress.ip_address("::1")]
        if found := self._look_up(host, deadline):
            return [ipaddress.ip_address(text) for text in dict.fromkeys(found)]
        raise HostGone(
            "network_error",
            f"The name {host} could not be looked up.",
            "Check the spelling and your connection.",
        )

    def _look_up(self, host: str, deadline: Deadline) -> list[str]:
        # The system's resolver has no timeout, so it runs in a daemon thread that can be abandoned.
        try:
            return on_thread(lambda: self._resolver(host))(deadline)
        except (OSError, UnicodeError):
            return []


def is_loopback(host: str) -> bool:
    address = literal_address(host)
    return address.is_loopback if address else f".{host.rstrip('.')}".endswith(".localhost")


def _blocked(host: str, port: int, why: str) -> WebspaceError:
    return WebspaceError(
        "ssrf_blocked",
        f"{host} {why}.",
        Hint(
            "If the user trusts it, they can add ",
            Option("allow_host", host_and_port(host, port)),
            ", or list it in network.allowed_hosts.",
        ),
    )
