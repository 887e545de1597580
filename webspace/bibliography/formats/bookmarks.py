"""Read bookmarks: the HTML file that every browser exports, and Karakeep's JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any, TextIO

from webspace.bibliography.formats.entries import Draft, Entry, Unreadable, split_list

# The second form is Pocket's old export, which has the attributes but not the doctype.
START = re.compile(
    r"<!DOCTYPE NETSCAPE-Bookmark|<a\s[^<>]{0,9000}\b(?:add_date|time_added)=|<dt>\s*<a\s", re.I
)

# The folders that a browser makes by itself say nothing about a bookmark.
_BROWSERS_OWN = re.compile(
    r"(?:other |mobile )?(?:bookmarks|favou?rites)(?: (?:bar|menu|toolbar))?|unsorted(?: bookmarks)?", re.I
)
# linkding puts the user's notes between these marks, after the description.
_LINKDING_NOTES = re.compile(r"\[/?linkding-notes\]")
_BROWSERS_OWN_ATTRIBUTES = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}


def read_html(file: TextIO) -> Iterator[Entry | Unreadable]:
    parser = _Parser()
    while text := file.read(65_536):
        parser.feed(text)
        yield from parser.take()
    parser.close()
    parser.end_bookmark()
    yield from parser.take()


def read_karakeep(export: dict[str, Any]) -> Iterator[Entry | Unreadable]:
    lists = {str(item.get("id")): str(item.get("name")) for item in items_of(export, "lists", dict)}
    for bookmark in items_of(export, "bookmarks", dict):
        content = bookmark.get("content")
        if not (isinstance(content, dict) and content.get("url")):
            yield Unreadable(None, "This bookmark is a note or an upload, with no address.", is_fault=False)
            continue
        fields = {
            "URL": content["url"],
            "title": bookmark.get("title"),
            "accessed": bookmark.get("createdAt"),
        }
        tags = [
            *items_of(bookmark, "tags", str),
            *(lists.get(key, "") for key in items_of(bookmark, "lists", str)),
        ]
        yield Draft(None, fields, tags=tags, notes=[str(bookmark.get("note") or "")]).finish()


def items_of(record: dict[str, Any], name: str, kind: type) -> list[Any]:
    """The items of a JSON list that have the expected type."""
    return (
        [item for item in record[name] if isinstance(item, kind)]
        if isinstance(record.get(name), list)
        else []
    )


class _Parser(HTMLParser):
    """The format leaves most of its tags unclosed, so this follows them as they come and builds no tree."""

    def __init__(self) -> None:
        super().__init__()
        self._finished: list[Entry | Unreadable] = []
        self._folders: list[str] = []
        self._bookmark: Draft | None = None
        self._heading: list[str] = []
        self._title: list[str] = []
        self._note: list[str] = []
        #: Which of the three lists above takes the text that comes next.
        self._text: list[str] | None = None

    def take(self) -> list[Entry | Unreadable]:
        finished, self._finished = self._finished, []
        return finished

    def end_bookmark(self) -> None:
        if self._bookmark:
            self._bookmark.fields["title"] = "".join(self._title)
            self._bookmark.notes = _LINKDING_NOTES.split("".join(self._note))
            self._finished.append(self._bookmark.finish())
        self._bookmark, self._text, self._title, self._note = None, None, [], []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if tag in ("dt", "dl", "h1", "h3", "li") or (tag == "a" and self._text is not self._note):
            self.end_bookmark()
        if tag == "a" and not self._bookmark:
            fields = {"URL": attributes.get("href"), "accessed": attributes.get("add_date", "").lstrip("0")}
            fields["accessed"] = fields["accessed"] or attributes.get("time_added")
            tags = [*self._folders, *split_list(attributes.get("tags", ""))]
            tags = [name for name in tags if not name.startswith("linkding:")]  # its mark for the archive
            self._bookmark, self._text = Draft(self.getpos()[0], fields, tags=tags), self._title
        elif tag == "h3":
            self._heading = []
            self._text = None if _BROWSERS_OWN_ATTRIBUTES & set(attributes) else self._heading
        elif tag == "dl":
            name, self._heading = "".join(self._heading).strip(), []
            self._folders.append("" if _BROWSERS_OWN.fullmatch(name) else name)
        elif tag == "dd" and self._bookmark:
            self._text = self._note
        elif tag == "br":
            self.handle_data("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag == "dl":
            self.end_bookmark()
            del self._folders[-1:]
        elif tag in ("a", "h3") and self._text is not self._note:
            self._text = None

    def handle_data(self, data: str) -> None:
        if self._text is not None:
            self._text.append(data)
