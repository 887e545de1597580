"""A page often repeats the credential of its own address, in its links. That must not be stored either."""

from __future__ import annotations

import re
from urllib.parse import quote, unquote

from webspace import urls

# A shorter value may be an ordinary word or number of the page, so it counts only after its parameter's name.
_DISTINCT_CHARS = 12


class Echoes:
    """The credentials of some addresses, wherever they turn up."""

    def __init__(self, *addresses: str) -> None:
        found = [pair for address in addresses for pair in urls.credentials_in(address)]
        self._secrets = {urls.masked(secret): secret for _, secret in found}
        self._patterns = [
            (_pattern(name, secret), urls.masked(secret))
            for name, secret in found
            if name or len(secret) >= _DISTINCT_CHARS
        ]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def hide(self, text: str) -> str:
        for pattern, mask in self._patterns:
            text = pattern.sub(mask, text)
        return text

    def hide_bytes(self, data: bytes) -> bytes:
        if not self:
            return data
        # Latin-1 turns any bytes into text and back unchanged.
        return self.hide(data.decode("latin-1")).encode("latin-1")

    def restore(self, address: str) -> str:
        """A redacted address, with those of its credentials that are known here put back."""
        for mask, secret in self._secrets.items():
            address = address.replace(mask, secret)
        return address


def _pattern(name: str, secret: str) -> re.Pattern[str]:
    plain = unquote(secret)
    spellings = "|".join(map(re.escape, (secret, plain, quote(plain, safe=""))))
    if len(secret) >= _DISTINCT_CHARS:
        return re.compile(spellings)
    return re.compile(rf"(?<=\b{re.escape(name)}=)(?:{spellings})(?![\w-])")
