"""Write a citation as ordinary Markdown, and read citations back."""

from __future__ import annotations

import re
from urllib.parse import quote as percent_encode

from webspace.text.fragments import with_fragment
from webspace.text.notes import Citation, parse_citations

__all__ = ["Citation", "format_citation", "parse_citations"]

_MARKUP = re.compile(r"[\\`*\[\]<~$|]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[-+#>=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_UNSAFE_IN_ADDRESS = re.compile(r"[\s\x00-\x1f()<>\\\"`|]")


def format_citation(
    quote: str, *, title: str, url: str, version: str, fragment: str = "", page: int | None = None
) -> str:
    """A block quote and its source. `fragment` and `page` are those of the `Passage` that was found."""
    # A PDF viewer knows pages, not text fragments.
    address = f"{url.partition('#')[0]}#page={page}" if page else with_fragment(url, fragment)
    address = _UNSAFE_IN_ADDRESS.sub(lambda match: percent_encode(match[0]), address)
    address = re.sub(r"&(?=#?\w+;)", "&amp;", address)
    link = f'[{_as_text(title.strip() or url)}]({address} "webspace version {version}")'
    return f"> {_as_text(quote)}\n>\n> — {link}" + (f", p. {page}" if page else "")


def _as_text(text: str) -> str:
    text = " ".join(re.sub(r"[\x00-\x08\x0e-\x1b\x7f-\x9f]", "", text).split())
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))
