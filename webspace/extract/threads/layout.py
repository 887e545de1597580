"""Keeps the text of every post, under a line with its author and date. A reply is quoted, to its depth."""

from __future__ import annotations

from webspace.extract.select.outline import Outline
from webspace.extract.tree import Box, PageBlock, Post, Run, Style, Tree, weight

_STRUCTURES = frozenset({"ul", "ol", "li", "table", "blockquote"})
# Deeper replies stay at this depth: their indentation alone would grow with the square of the depth.
_DEEPEST_REPLY = 12
_LONGEST_BYLINE = 150


def keep_posts(outline: Outline, keep: list[bool], posts: list[Post]) -> None:
    """Part of a post's frame, such as a profile or a button. The author and date get a line of their own.

    Each body is kept whole. Of the rest of a post, only long paragraphs that were chosen already stay.
    """
    tree = outline.tree
    owners = _owners(tree, posts)
    for index, block in enumerate(tree.blocks):
        if (post := owners[block.parent.index]) is None:
            continue
        if post.title and post.title.start <= index < post.title.end:
            keep[index] = True
        elif post.body is None:
            is_prose = block.size - block.linked - block.control > 60
            keep[index] = (keep[index] or is_prose) and not _repeats_byline(block, post)
        elif post.body.start <= index < post.body.end:
            is_button = block.control > 0 and block.control == block.size
            is_inert = all(run.style.href == "" for run in block.runs) and 0 < block.linked < 30
            keep[index] = not (is_button or is_inert or _repeats_byline(block, post))
        else:
            keep[index] = keep[index] and block.size - block.linked > _LONGEST_BYLINE


def opening_post(tree: Tree, posts: list[Post]) -> Post | None:
    """The first post, unless the thread was opened by a text before it that has another template."""
    if not posts or not posts[0].author:
        return None
    before = tree.blocks[: posts[0].box.start]
    is_reply = any(block.keep and block.size - block.linked > _LONGEST_BYLINE for block in before)
    return None if is_reply else posts[0]


def _owners(tree: Tree, posts: list[Post]) -> list[Post | None]:
    """For each box, the innermost post around it."""
    by_box = {post.box: post for post in posts}
    owners: list[Post | None] = [None]
    for box in tree.boxes[1:]:
        assert box.parent is not None
        owners.append(by_box.get(box) or owners[box.parent.index])
    return owners


def _repeats_byline(block: PageBlock, post: Post) -> bool:
    """Is the line little more than the post's author or date?"""
    has_date = bool(post.date) and post.date in block.text
    rest = block.text.replace(post.author, "").replace(post.date, "")
    return (bool(post.author) and block.text == post.author) or (
        has_date and len(rest) < 20 and not rest.endswith((".", "?", "。"))
    )


def lay_out_posts(tree: Tree, posts: list[Post], headline: int | None) -> None:
    """Rearrange the boxes for rendering. The list of blocks, and each box's span in it, stay as they are."""
    owners = _owners(tree, posts)
    kept = [
        (block, owners[block.parent.index])
        for index, block in enumerate(tree.blocks)
        if block.keep and index != headline
    ]
    first_blocks = {post: block for block, post in reversed(kept)}
    _flatten_frames(tree, posts)
    depths: dict[Post | None, int] = {None: -1}
    for post in posts:
        box = post.box
        assert box.parent is not None
        outer = owners[box.parent.index]
        if outer not in first_blocks:
            outer = None
        depths[post] = depths[outer] + 1
        first = first_blocks.get(post)
        if first and not _is_signed(first, post):
            holds_headline = headline is not None and box.start <= headline < box.end
            # The byline goes under the title.
            holder = (post.body or first.parent) if holds_headline or post.title else box
            at = len(holder.children) if post.title and not post.body else 0
            holder.children.insert(at, _byline(holder, post))
        is_reply = outer is not None and depths[post] <= _DEEPEST_REPLY
        for _ in range(min(post.indent, _DEEPEST_REPLY) + is_reply):
            box.children = [Box("blockquote", box, children=box.children, start=box.start, end=box.end)]


def _flatten_frames(tree: Tree, posts: list[Post]) -> None:
    """Lists and tables that only arrange the posts, or the parts of one, must not be rendered as such."""
    frames = {one for post in posts for one in (post.box, post.body, post.title) if one}
    for box in reversed(tree.boxes):
        if box in frames and box.parent:
            frames.add(box.parent)
            if box.tag in _STRUCTURES:
                box.tag = "div"


def _is_signed(block: PageBlock, post: Post) -> bool:
    """Is the post one line that ends with its author's name, as a short comment often is?"""
    is_whole = post.body is not None and post.body.end - post.body.start == 1
    return is_whole and any(run.style.href and run.text.strip() == post.author for run in block.runs[1:])


def _byline(holder: Box, post: Post) -> PageBlock:
    runs = [
        Run(post.author or "(no name)", Style(("strong",))),
        *([Run(f" · {post.date}")] if post.date else []),
    ]
    text = "".join(run.text for run in runs)
    return PageBlock(holder, "text", text, runs, size=weight(text))
