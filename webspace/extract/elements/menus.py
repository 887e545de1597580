"""Reads each menu as one line of links. That saves time: menus hold most of the elements of a page."""

from __future__ import annotations

import re

from turbohtml import Document, Element

from webspace.extract.tree import Box

_FEWEST_LINKS_ON_PAGE = 50
_FEWEST_LINKS = 5
_LEAST_LINKED = 0.7
_MENU_TAGS = frozenset({"nav", "header", "footer", "aside"})
MENU_HOLDERS = _MENU_TAGS | {"div", "ul", "section"}
_MENU_NAMES = re.compile(r"nav|menu|footer|dropdown|drawer|sidebar|site-?header|locali[sz]ation|facet|filter")
_MENU_ROLES = frozenset({"navigation", "menu", "menubar", "banner", "contentinfo", "listbox"})
# Some forums make a post's author the first entry of a menu.
_NOT_IN_A_MENU = "h1, main, article, pre, table, [role=main], a.username"


class Menus:
    """Recognises the menus of one page."""

    def __init__(self, page: Document) -> None:
        links = len(page.select("a"))
        # Checking a candidate reads all of it, so limit the checks: nested ones would be quadratic.
        self._looks = 150 if links >= _FEWEST_LINKS_ON_PAGE else 0
        self._links = 8 * links
        self._named: dict[str, bool] = {}

    def text_of(self, element: Element, box: Box) -> str | None:
        """The text of a menu's entries, or None if this is not a menu."""
        if box.tag not in _MENU_TAGS and box.role not in _MENU_ROLES:
            if box.names not in self._named:
                self._named[box.names] = _MENU_NAMES.search(box.names.lower()) is not None
            if not self._named[box.names]:
                return None
        if self._looks <= 0 or self._links <= 0:
            return None
        entries = element.select("a, button, label")
        self._links -= len(entries)
        self._looks -= 1
        if len(entries) < _FEWEST_LINKS or element.select_one(_NOT_IN_A_MENU):
            return None
        text = " ".join(" ".join([entry.text for entry in entries]).split())
        unread = sum(len(part.text) for part in element.select("script, style, select, template"))
        whole = element.text
        squeezed = len(" ".join(whole.split()))
        return (
            text if text and len(text) >= _LEAST_LINKED * (squeezed - min(unread, 0.9 * squeezed)) else None
        )
