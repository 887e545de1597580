"""The public-apis catalog (github.com/public-apis/public-apis): a README with one table per category."""

from __future__ import annotations

import html
import re
from typing import TypedDict

from webspace.clock import Deadline
from webspace.net.endpoints import Endpoint
from webspace.terminal import one_line

_INDEX = re.compile(r"^## +Index\b", re.IGNORECASE | re.MULTILINE)
_HEADING = re.compile(r"(#{1,3}) +(\S.*)")
_NAME = re.compile(r"\[(.{1,300}?)\] ?\( *<?(https?://[^\s<>]+)>? *(?:\"[^\"]*\" *)?\)")


class Entry(TypedDict):
    name: str
    description: str
    https: bool
    url: str


def read(endpoint: Endpoint, deadline: Deadline) -> dict[str, list[Entry]]:
    response = endpoint.request("GET", endpoint.url, deadline, retries=1)
    endpoint.require_success(response)
    catalog = parse(response.body.decode("utf-8-sig", "replace"))
    if response.cut or not any(catalog.values()):
        raise endpoint.unrecognised("the public-apis catalog")
    return catalog


def parse(text: str) -> dict[str, list[Entry]]:
    """Every category that has a table, with its APIs that need no key."""
    index = _INDEX.search(text)  # sponsors come before it
    catalog: dict[str, list[Entry]] = {}
    category = ""
    for line in text[index.start() if index else 0 :].splitlines():
        if heading := _HEADING.match(line):
            category = one_line(heading[2], 100) if len(heading[1]) == 3 else ""
            continue
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))]
        link = _NAME.match(cells[0])
        if not (category and link and len(cells) >= 4):
            continue
        entries = catalog.setdefault(category, [])
        if _word(cells[2]) == "no":
            https = _word(cells[3]) == "yes"
            entries.append(
                Entry(
                    name=_text(link[1]), description=_text(cells[1]), https=https, url=one_line(link[2], 2000)
                )
            )
    return catalog


def _word(cell: str) -> str:
    return cell.strip("`* ").lower()


def _text(cell: str) -> str:
    return one_line(html.unescape(cell.replace("\\|", "|")))
