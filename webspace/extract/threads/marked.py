"""The posts of the forums that `sites/forums.py` describes."""

from __future__ import annotations

from turbohtml import Document, Element

from webspace.extract.metadata.dates import parse_date
from webspace.extract.sites.forums import FORUMS, Forum
from webspace.extract.threads.stamps import date_of_element
from webspace.extract.tree import Post, Tree, collapse_spaces

_ANY_THREAD = ", ".join(forum.thread for forum in FORUMS.values())


def marked_posts(page: Document, tree: Tree) -> list[Post]:
    marks = tree.classes.select(_ANY_THREAD)
    if not marks:
        return []
    forum = next(forum for forum in FORUMS.values() if marks[0].matches(forum.thread))
    boxes = {box.element: box for box in tree.boxes if box.element is not None}
    bodies, authors = _by_post(page, forum, forum.body), _by_post(page, forum, forum.author)
    dates = _by_post(page, forum, forum.date)
    posts: list[Post] = []
    for element in page.select(forum.post):
        body = next((boxes[one] for one in bodies.get(element, ()) if one in boxes), None)
        # A body that is an inline element has no box of its own.
        holders = (one.parent for one in bodies.get(element, ()) if isinstance(one.parent, Element))
        body = body or next((boxes[one] for one in holders if one in boxes and one != element), None)
        names = [name for one in authors.get(element, ()) if (name := collapse_spaces(one.text))]
        author = element.attr("author") or (names[-1] if names else "")
        if element in boxes and (body or author):
            date = _earliest(dates.get(element, []))
            lines = element.select(forum.title) if forum.title and not posts else []
            title = next((boxes[line] for line in reversed(lines) if line in boxes), None)
            posts.append(Post(boxes[element], body, author, date, _indent(element, forum), title))
    return posts


def _by_post(page: Document, forum: Forum, selector: str) -> dict[Element | None, list[Element]]:
    found: dict[Element | None, list[Element]] = {}
    for element in page.select(selector):
        found.setdefault(element.closest(forum.post), []).append(element)
    return found


def _earliest(stamps: list[Element]) -> str:
    """The day of a post. Any later one is that of an edit."""
    days = filter(None, map(date_of_element, reversed(stamps)))
    return min(days, key=lambda day: parse_date(day) or "unknown", default="")


def _indent(post: Element, forum: Forum) -> int:
    marker = post.select_one(forum.indent) if forum.indent else None
    depth = (marker and marker.attr("indent")) or ""
    return int(depth[:4]) if depth.isdecimal() else 0
