"""Write a citation as ordinary Markdown, and read citations back."""

from __future__ import annotations

import re
from urllib.parse import quote as percent_encode

from webspace.text.fragments import with_fragment
from webspace.text.notes import Citation, parse_citations

__all__ = ["Citation", "as_address", "as_text", "format_citation", "parse_citations"]

_MARKUP = re.compile(r"[\\`*\[\]<~$|]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[-+#>=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_UNSAFE_IN_ADDRESS = re.compile(r"[\s\x00-\x1f()<>\\\"`|]")


def format_citation(
    quote: str, *, title: str, url: str, version: str, fragment: str = "", page: int | None = None
) -> str:
    """A block quote and its source. `fragment` and `page` are those of the `Passage` that was found."""
    # A PDF viewer knows pages, not text fragments.
    address = f"{url.partition('#')[0]}#page={page}" if page else with_fragment(url, fragment)
    link = f'[{as_text(title.strip() or url)}]({as_address(address)} "webspace version {version}")'
    return f"> {as_text(quote)}\n>\n> — {link}" + (f", p. {page}" if page else "")


def as_address(url: str) -> str:
    """Escape a URL for use as the target of a Markdown link."""
    url = _UNSAFE_IN_ADDRESS.sub(lambda match: percent_encode(match[0]), url)
    return re.sub(r"&(?=#?\w+;)", "&amp;", url)


def as_text(text: str) -> str:
    """On one line, with nothing that Markdown would take for markup."""
    text = " ".join(re.sub(r"[\x00-\x08\x0e-\x1b\x7f-\x9f]", "", text).split())
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))
