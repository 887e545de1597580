"""Remove control characters from page text, so that it cannot control the terminal."""

from __future__ import annotations

import re

# C0 and C1 controls other than tab and newline, the bidirectional overrides, and lone surrogates.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff]")
_COLOURS = re.compile(r"\x1b\[[0-9;]{0,40}[mK]")


def printable(text: str) -> str:
    if not _CONTROLS.search(text):
        return text
    text = _COLOURS.sub("", text).replace("\r\n", "\n")
    return _CONTROLS.sub(lambda match: "\n" if match[0] in "\r\x0b\x0c\x85" else "", text)


def one_line(text: str, limit: int = 300) -> str:
    line = " ".join(printable(text[: 20 * limit]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
