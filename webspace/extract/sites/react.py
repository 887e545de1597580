"""React streams late content in hidden containers, and a script moves it into place. Do the same."""

from __future__ import annotations

import re
from contextlib import suppress

from turbohtml import Comment, Document, Element, Node

_MOVE = re.compile(r"""\$R[CSR]\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")
_CONTAINER = re.compile(r"(.*)S:([0-9a-f]+)")


def rewrite(page: Document) -> None:
    containers = page.select('[hidden][id*="S:"], table[hidden] [id*="S:"]')
    if not containers:
        return
    slots = {slot.attr("id"): slot for slot in page.select("template[id]")}
    moves: dict[str, str] = {}
    for script in page.select("script"):
        for first, second in _MOVE.findall(script.text):
            moves.update({first: second, second: first})
    for container in containers:
        name = _CONTAINER.fullmatch(container.attr("id") or "")
        if not name:
            continue
        # Where the scripts are gone, the numbers usually pair a container with its slot.
        candidates = (moves.get(name[0]), f"{name[1]}B:{name[2]}", f"{name[1]}P:{name[2]}")
        slot = next((slots.pop(candidate) for candidate in candidates if candidate in slots), None)
        container.attrs.pop("hidden", None)
        if slot is not None and container not in slot.ancestors:
            if "P:" not in (slot.attr("id") or ""):
                _remove_fallback(slot)
            with suppress(ValueError):
                slot.replace_with(*container.children)


def _remove_fallback(slot: Element) -> None:
    """The loading message runs from the slot to the matching <!--/$--> comment."""
    fallback: list[Node] = []
    depth = 1
    for node in slot.next_siblings:
        if isinstance(node, Comment):
            depth += node.data.startswith("$") - (node.data == "/$")
        if depth == 0:
            for part in fallback:
                part.extract()
            return
        fallback.append(node)
        if len(fallback) > 200:
            return
