"""Secrets by name: put into a request only for their own hosts, and taken out of whatever comes back."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Mapping
from functools import cached_property
from html.entities import html5
from typing import Any
from urllib.parse import quote

from webspace import config, urls
from webspace.errors import WebspaceError
from webspace.net.guard import HostRule, literal_address
from webspace.settings import Secret

REFERENCE = re.compile(r"\{\{\s*secret:\s*([^{}\s]{1,100})\s*\}\}", re.IGNORECASE)
# A shorter piece of base64 would also match ordinary text by chance.
_MIN_ENCODED_CHARS = 6
_ESCAPES = {"\n": r"\\n", "\r": r"\\r", "\t": r"\\t", " ": r"\+"}


class Secrets:
    """The user's secrets, as one request to `url` may use them."""

    def __init__(self, configured: Mapping[str, Secret], url: str) -> None:
        self._configured = configured
        self._values = {name: value for name, secret in configured.items() if (value := _value_of(secret))}
        self._url = url
        #: The names that have been filled in.
        self.used: list[str] = []

    def fill(self, value: Any) -> Any:
        """`value` with every reference in its strings replaced."""
        if isinstance(value, str):
            return REFERENCE.sub(lambda match: self._take(match[1]), value)
        if isinstance(value, Mapping):
            return {key: self.fill(item) for key, item in value.items()}
        return [self.fill(item) for item in value] if isinstance(value, list | tuple) else value

    def fill_url(self, typed: str) -> str:
        url = urls.parse(REFERENCE.sub(lambda match: quote(self._take(match[1]), safe=""), typed))
        if urls.origin(url) != urls.origin(self._url):
            raise WebspaceError(
                "secret_refused",
                "A secret cannot be part of a host name.",
                "Put it in a header or the query.",
            )
        return url

    def hide(self, text: str) -> str:
        """Hide every secret, even one that this request did not use: a server may repeat an earlier one."""
        for name, pattern in self._patterns:
            text = pattern.sub(f"[secret:{name}]".replace("\\", "\\\\"), text)
        return text

    def hide_bytes(self, data: bytes) -> bytes:
        return self.hide(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    @property
    def longest_echo(self) -> int:
        """The most bytes that a secret can take up once escaped."""
        return max((12 * len(value.encode()) for value in self._values.values()), default=0)

    @cached_property
    def _patterns(self) -> list[tuple[str, re.Pattern[str]]]:
        longest_first = sorted(self._values.items(), key=lambda item: -len(item[1]))
        return [(name, _echoes(value)) for name, value in longest_first]

    def _take(self, name: str) -> str:
        secret, path = self._configured.get(name), config.config_file()
        if secret is None:
            raise WebspaceError(
                "unknown_secret",
                f"There is no secret called {name!r}. Known: {', '.join(self._configured) or 'none'}.",
                f"The user can add [secrets.{name}] to {path}, with `hosts` and `env` or `value`.",
            )
        host, port = urls.host(self._url), urls.port(self._url)
        entries = [entry for entry in secret.hosts if HostRule.parse(entry).covers(host, port)]
        if not entries:
            raise WebspaceError(
                "secret_refused",
                f"The secret {name} may go to {', '.join(secret.hosts) or 'no host'}, not to {host}:{port}.",
                f"Check the address. Only the user should add a host, under [secrets.{name}] in {path}.",
            )
        is_direct = host == "localhost" or literal_address(host)
        if self._url.startswith("http:") and not (is_direct or any(e.startswith("http:") for e in entries)):
            raise WebspaceError(
                "secret_refused",
                f"The secret {name} would cross the network unencrypted.",
                f'Use https, or list the host as "http://{host}" under [secrets.{name}].',
            )
        if name not in self._values:
            missing = f"${secret.env} is not set" if secret.env else "it has neither `env` nor `value`"
            raise WebspaceError(
                "unknown_secret", f"The secret {name} is empty: {missing}.", "Set it and retry."
            )
        if name not in self.used:
            self.used.append(name)
        return self._values[name]


def without_references(typed: str) -> str:
    """An address that can be parsed, shown and logged."""
    return REFERENCE.sub(lambda match: f"secret-{quote(match[1], safe='')}", typed)


def _value_of(secret: Secret) -> str:
    value = (os.environ.get(secret.env, "") if secret.env else "").strip() or secret.value.strip()
    return value.encode(errors="replace").decode()


def _echoes(value: str) -> re.Pattern[str]:
    """The value as it is, escaped for a URL, JSON or HTML, or in base64 or hex; in either letter case."""
    data = value.encode()
    forms = {value, data.decode("latin-1")}
    encoded = {data.hex()}
    for shift in range(3):
        # Inside a longer text, as in Basic authentication, the characters at each end vary.
        text = base64.b64encode(bytes(shift) + data).decode()
        core = text[(0, 2, 3)[shift] : (shift + len(data)) * 4 // 3]
        encoded |= {core, core.translate(str.maketrans("+/", "-_"))}
    forms |= {form for form in encoded if len(form) >= _MIN_ENCODED_CHARS}
    spelt = ("".join(map(_spellings, form)) for form in sorted(forms, key=len, reverse=True))
    return re.compile("|".join(spelt), re.IGNORECASE)


def _spellings(character: str) -> str:
    code = ord(character)
    ways = [
        re.escape(character),
        "".join(f"%(?:25)?{byte:02x}" for byte in character.encode()),
        r"\\{1,2}u" + character.encode("utf-16-be").hex(" ", 2).replace(" ", r"\\{1,2}u"),
        f"&#(?:0{{0,4}}{code}|x0{{0,4}}{code:x});",
    ]
    if not (character.isascii() and character.isalnum()):
        ways += [_ESCAPES.get(character, r"\\{1,3}" + re.escape(character))]
        ways += [f"&{name}" for name, text in html5.items() if text == character and name.endswith(";")]
    # The longest first, so that no end of an escape is left showing.
    return f"(?:{'|'.join(reversed(ways))})"
