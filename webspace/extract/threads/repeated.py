"""The posts of any forum: boxes from one template, each with a speaker's name and a text of its own."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from itertools import accumulate, islice

from webspace.extract.select.outline import Outline, first_class
from webspace.extract.threads.speakers import Speaker, dated_speakers, marked_speakers
from webspace.extract.threads.stamps import date_among
from webspace.extract.tree import HEADINGS, Box, PageBlock, Post, ancestors, words

#: A box's tag and first class, without digits.
Template = tuple[str, str]

_RUNNING_TEXT = HEADINGS | words("p ul ol dl pre blockquote table figure")
_FARTHEST_POST = 14
#: The body is the innermost part of the template that has this share of the posts' likely content.
_BODY_SHARE = 0.8
#: The share of the page's likely content that must be in the posts. Comments under an article have less.
_LEAST_SHARE_ON_A_FORUM = 0.3
_LEAST_SHARE_ELSEWHERE = 0.85


def repeated_posts(outline: Outline, chances: Sequence[float], *, on_a_forum: bool) -> list[Post]:
    """The posts, if they are what the page is for. `chances` has each block's chance of being content."""
    amounts = (size * chance for size, chance in zip(outline.unlinked, chances, strict=True))
    likely = [0.0, *accumulate(amounts)]
    speakers = marked_speakers(outline.blocks)
    posts = _posts_of(outline, speakers, likely, on_a_forum=on_a_forum)
    if posts or not on_a_forum:
        return posts
    speakers = dated_speakers(outline.blocks)
    posts = _posts_of(outline, speakers, likely, on_a_forum=True)
    # Labels such as "Posted" stand before dates too, but they do not vary as names do.
    are_names = len({post.author for post in posts}) > max(1, len(posts) / 4)
    return posts if are_names and all(post.date for post in posts if post.author) else []


def _posts_of(
    outline: Outline, speakers: list[Speaker], likely: list[float], *, on_a_forum: bool
) -> list[Post]:
    if len(speakers) < 2:
        return []
    authors = _with_their_like(outline, _best_template(outline, speakers, likely), speakers, likely)
    boxes = list(authors)
    least = _LEAST_SHARE_ON_A_FORUM if on_a_forum else _LEAST_SHARE_ELSEWHERE
    if not boxes or _content_in(boxes, likely) < least * likely[-1] or _are_teasers(outline, boxes):
        return []
    bodies = _bodies(boxes, likely)
    # Where that found a part with the profile in it too, go by the template of the box that has the text.
    unclear = [
        box for box, body in bodies.items() if not body or _opens_with_name(outline, body, authors[box])
    ]
    bodies |= _text_boxes(outline, authors, unclear, likely) if unclear else {}
    posts = [
        Post(box, body, authors[box], date_among(*_lines_around(box, body, authors)))
        for box, body in bodies.items()
    ]
    is_dated = 2 * sum(bool(post.date) for post in posts) > len(posts)
    has_bodies = 2 * sum(bool(post.body) for post in posts) > len(posts)
    return posts if (is_dated and len(posts) > 2) or (on_a_forum and (is_dated or has_bodies)) else []


def _template(box: Box) -> Template:
    return box.tag, first_class(box.classes)


def _best_template(outline: Outline, speakers: list[Speaker], likely: list[float]) -> dict[Box, str]:
    """The boxes of the template that holds the most content, in page order, each with its speaker."""
    found: dict[tuple[Template, Template, int], dict[Box, Speaker]] = defaultdict(dict)
    for speaker in speakers:
        path: list[Template] = []
        for box in islice(ancestors(outline.blocks[speaker.line].parent), _FARTHEST_POST):
            if box.tag == "blockquote" or not box.element:
                break
            path.append(_template(box))
            # In every post the name stands at the same depth, in the same kind of box.
            if box.end - box.start > 1:
                found[path[0], path[-1], len(path)].setdefault(box, speaker)
    candidates = [
        (dict(sorted(authors.items(), key=lambda pair: pair[0].index)), depth)
        for (_, _, depth), authors in found.items()
        if _are_several(list(authors))
    ]
    amounts = [_content_in(list(authors), likely) for authors, _ in candidates]
    # A list of posts holds as much as the posts do, so of those that hold nearly all, take the most boxes.
    enough = 0.7 * max(amounts, default=0)
    counts = [
        len(authors) * (amount > enough) for (authors, _), amount in zip(candidates, amounts, strict=True)
    ]
    # Of those with about as many, take the outermost, which has the replies in it too.
    most = 0.9 * max(counts, default=0)
    scores = [(count >= most, depth) for count, (_, depth) in zip(counts, candidates, strict=True)]
    if not candidates:
        return {}
    best = candidates[scores.index(max(scores))][0]
    return _first_names(best, [authors for authors, _ in candidates])


def _are_several(boxes: list[Box]) -> bool:
    """Two boxes, of which one is inside the other, are usually the wrappers of one post."""
    if len(boxes) != 2:
        return len(boxes) > 2
    first, second = boxes
    return first.end <= second.start or second.end <= first.start


def _first_names(posts: dict[Box, Speaker], fields: list[dict[Box, Speaker]]) -> dict[Box, str]:
    """A rank or a "View profile" link is marked much as a name is, but the name comes first."""
    # A field that only some posts have may name the person who is replied to.
    common = [field for field in fields if len(field.keys() & posts.keys()) > 0.85 * len(posts)]
    return {
        box: min((field[box] for field in common if box in field), key=lambda speaker: speaker.line).name
        for box in posts
    }


def _with_their_like(
    outline: Outline, authors: dict[Box, str], speakers: list[Speaker], likely: list[float]
) -> dict[Box, str]:
    """Add the posts whose name is marked differently, or missing. They would pass for someone else's."""
    kinds = {(_template(box), _template(box.parent or box)) for box in authors}
    tags = {box.tag for box in authors}
    starts = {box.start for box in authors}
    names = {speaker.line: speaker.name for speaker in speakers}
    found = {}
    for box in outline.tree.boxes if authors else ():
        if box in authors:
            found[box] = authors[box]
        elif (
            box.tag in tags
            and box.start not in starts
            and _template(box)[1]
            and (_template(box), _template(box.parent or box)) in kinds
        ):
            lines = range(box.start, min(box.end, box.start + 10))
            name = next(filter(None, map(names.get, lines)), "")
            is_content = likely[box.end] - likely[box.start] > max(
                20, 0.3 * sum(outline.sizes[box.start : box.end])
            )
            if len(lines) > 1 and (name or is_content):
                found[box] = name
    # So many boxes without a name are a common part of the layout, not posts.
    return found if 2 * sum(map(bool, found.values())) > len(found) else {}


def _content_in(boxes: list[Box], likely: list[float]) -> float:
    """The likely content of these boxes, which are in page order. What is nested counts once."""
    total, end = 0.0, 0
    for box in boxes:
        if box.start >= end:
            total, end = total + likely[box.end] - likely[box.start], box.end
    return total


def _are_teasers(outline: Outline, boxes: list[Box]) -> bool:
    """Cards that lead to other pages have authors too, but each has a linked title of its own."""
    titles = set()
    for box in boxes:
        for index in range(box.start, min(box.end, box.start + 8)):
            block = outline.blocks[index]
            is_link = block.kind != "menu" and block.linked > 0.9 * block.size
            if is_link and block.linked > (20 if outline.heading[index] else 40):
                titles.add(block.text)
                break
    return len(titles) > max(2, len(boxes) / 2)


def _bodies(posts: list[Box], likely: list[float]) -> dict[Box, Box | None]:
    """Go down the template, in all posts at once, for as long as one part holds most of their content."""
    with_replies = {box for post in posts for box in islice(ancestors(post), _FARTHEST_POST)}
    bodies = {post: post for post in posts}
    descending = posts
    for _ in range(_FARTHEST_POST):
        amounts: dict[Template, float] = defaultdict(float)
        parts: dict[Template, dict[Box, Box]] = defaultdict(dict)
        total = 0.0
        for post in descending:
            box = bodies[post]
            if box is not post and any(map(_is_paragraph, box.children)):
                continue
            replies = [child for child in box.children if isinstance(child, Box) and child in with_replies]
            total += likely[box.end] - likely[box.start] - _content_in(replies, likely)
            for template, part in _distinct_parts(box).items():
                if part not in with_replies:
                    amounts[template] += likely[part.end] - likely[part.start]
                    parts[template][post] = part
        best = max(amounts, key=amounts.__getitem__, default=None)
        if best is None or amounts[best] < _BODY_SHARE * total or 2 * len(parts[best]) < len(posts):
            break
        bodies |= parts[best]
        descending = list(parts[best])
    return {post: None if body is post else body for post, body in bodies.items()}


def _is_paragraph(node: Box | PageBlock) -> bool:
    """Is this a part of running text, so that the box around it is the body already?"""
    if isinstance(node, PageBlock):
        return node.size - node.linked > 60
    return node.tag in ("pre", "blockquote") or (node.tag == "p" and any(map(_is_paragraph, node.children)))


def _distinct_parts(box: Box) -> dict[Template, Box]:
    """The children that no sibling resembles, by their first class or else by their first two."""
    children = [child for child in box.children if isinstance(child, Box) and child.tag not in _RUNNING_TEXT]
    copies = Counter(map(_template, children))
    templates = [
        _template(child) if copies[_template(child)] == 1 else (child.tag, str(child.classes.split()[:2]))
        for child in children
    ]
    copies = Counter(templates)
    return {
        template: child for template, child in zip(templates, children, strict=True) if copies[template] == 1
    }


def _opens_with_name(outline: Outline, body: Box, author: str) -> bool:
    return any(block.text == author for block in outline.blocks[body.start : min(body.end, body.start + 4)])


def _text_boxes(
    outline: Outline, authors: dict[Box, str], wanted: list[Box], likely: list[float]
) -> dict[Box, Box | None]:
    """For each wanted post, its first box of the template that directly holds the most of all posts' text."""
    posts = list(authors)
    amounts: dict[Template, float] = defaultdict(float)
    for index in range(posts[0].start, max(post.end for post in posts)):
        holder = next(box for box in ancestors(outline.blocks[index].parent) if box.tag not in _RUNNING_TEXT)
        amounts[_template(holder)] += likely[index + 1] - likely[index]
    best = max(amounts, key=amounts.__getitem__)
    bodies: dict[Box, Box | None] = dict.fromkeys(wanted)
    for box in outline.tree.boxes if best[1] else ():
        if box.tag == best[0] and box not in authors and _template(box) == best:
            post = next((one for one in islice(ancestors(box), _FARTHEST_POST) if one in authors), None)
            if post in bodies and bodies[post] is None:
                is_the_name = box.end - box.start == 1 and outline.blocks[box.start].text == authors[post]
                bodies[post] = None if is_the_name else box
    return bodies


def _lines_around(
    post: Box, body: Box | None, posts: Container[Box]
) -> tuple[list[PageBlock], list[PageBlock]]:
    """The blocks of a post before its text, and after it. Those of its replies are in neither."""
    before: list[PageBlock] = []
    after: list[PageBlock] = []
    lines, pending = before, post.children[::-1]
    while pending:
        node = pending.pop()
        if node is body or (body is None and isinstance(node, PageBlock) and _is_paragraph(node)):
            lines = after
        if isinstance(node, PageBlock):
            lines.append(node)
        elif node is not body and node not in posts:
            pending += node.children[::-1]
    return before, after
