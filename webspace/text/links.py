"""Trim the links of a view, and list a page's links."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal

from webspace import urls
from webspace.escaping import escape, escape_address
from webspace.hints import Command, Hint, Option, joined
from webspace.terminal import one_line
from webspace.text.blocks import blocks

Links = Literal["all", "site", "none"]

_TARGET = (
    r"\((?:<(?P<bracketed>[^<>\n]*)>|(?P<bare>(?:\\.|[^()\s\\]|\([^()\s]*\))*+))"
    r"(?: \"(?:\\.|[^\"\\\n])*+\")?\)"
)
_LABEL = r"(?:\\.|[^\[\]\\\n]|\[(?:\\.|[^\[\]\\\n])*+\])*+"
_INLINE = re.compile(rf"\\.|(?P<ticks>`++)[^\n]{{1,2000}}?(?P=ticks)|!?\[(?P<label>{_LABEL})\]{_TARGET}")


def trim_links(markdown: str, keep: Links, page_url: str) -> str:
    """Replace unwanted links and images with their text. Code is left alone."""
    if keep == "all":
        return markdown

    def trimmed(match: re.Match[str]) -> str:
        if match["label"] is None:
            return match[0]
        label = _INLINE.sub(trimmed, match["label"])
        if keep == "site" and urls.same_site(match["bracketed"] or match["bare"] or "", page_url):
            return (
                match.string[match.start() : match.start("label")] + label + match[0][_after_label(match) :]
            )
        return label

    pieces = ((markdown[block.start : block.end], block.fence) for block in blocks(markdown))
    return "".join(piece if fence else _INLINE.sub(trimmed, piece) for piece, fence in pieces)


def links_in(markdown: str) -> list[tuple[str, str]]:
    """(text, address) for each link outside code, as written."""
    return [
        (match["label"], match["bracketed"] or match["bare"] or "")
        for block in blocks(markdown)
        if not block.fence
        for match in _INLINE.finditer(markdown, block.start, block.end)
        if match["label"] is not None and not match[0].startswith("!")
    ]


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


def _after_label(match: re.Match[str]) -> int:
    return match.end("label") - match.start()
