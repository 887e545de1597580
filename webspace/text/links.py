"""Trim the links of a view, and list a page's links."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from webspace import urls
from webspace.escaping import escape, escape_address
from webspace.hints import Command, Hint, Option, joined
from webspace.terminal import one_line
from webspace.text.blocks import blocks

Links = Literal["all", "site", "none"]


class _Link(NamedTuple):
    start: int
    #: Where the "]" after its label stands.
    label_end: int
    end: int
    address: str
    is_image: bool

    @property
    def label_start(self) -> int:
        return self.start + len("![" if self.is_image else "[")


def trim_links(markdown: str, keep: Links, page_url: str) -> str:
    """Replace unwanted links and images with their text. Code is left alone."""
    if keep == "all":
        return markdown
    cuts = []
    for link in _links(markdown):
        if keep == "none" or not urls.same_site(link.address, page_url):
            cuts += [(link.start, link.label_start), (link.label_end, link.end)]
    pieces, position = [], 0
    for start, end in sorted(cuts):
        pieces.append(markdown[position:start])
        position = end
    return "".join(pieces) + markdown[position:]


def links_in(markdown: str) -> list[tuple[str, str]]:
    """(text, address) for each link outside code. The text is as written."""
    links = (link for link in _links(markdown) if not link.is_image)
    return [(markdown[link.label_start : link.label_end], link.address) for link in links]


def _links(markdown: str) -> Iterator[_Link]:
    if "](" not in markdown:
        return
    from webspace.text.markdown import inline_tokens

    for block in blocks(markdown):
        source = markdown[block.start : block.end]
        if block.fence or "](" not in source:
            continue
        for token in inline_tokens(source, {}):
            if "place" in token.meta:
                start, label_end, end = (block.start + offset for offset in token.meta["place"])
                address = str(token.attrs.get("href") or token.attrs.get("src", ""))
                yield _Link(start, label_end, end, address, token.type == "image")


def link_list(links: Iterable[tuple[str, str]], max_chars: int) -> str:
    pending = list(links)
    lines: list[str] = []
    size = 0
    for text, url in pending:
        label = escape(one_line(text, 80)) or url
        line = f"- [{label}]({escape_address(url)})"
        size += len(line) + 1
        if size > max_chars:
            break
        lines.append(line)
    if len(lines) < len(pending):
        lines.append(
            Hint(
                f"- and {len(pending) - len(lines)} more: raise ",
                Option("max_chars"),
                ", or use ",
                Command("crawl"),
            )
        )
    return joined("\n", lines)
