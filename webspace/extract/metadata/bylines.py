"""The short lines around a headline, where a page shows its authors and its date."""

from __future__ import annotations

import re
from itertools import islice

from webspace.extract.tree import PageBlock, ancestors

#: A name or a date in one of these belongs to someone's comment, or to another article.
NOT_THE_ARTICLE = (
    "[class*=comment i]:not(html, body, main, article, [class*=has-comment], [class*=comments-open]), "
    "#comments, [itemtype*=Comment], [itemprop=review], [class*=related i]:not(html, body)"
)
_NOT_THE_ARTICLE = re.compile(r"comment|related|recommend|teaser|testimonial|reviewer", re.I)
_LONGEST_LINE = 220
_MOST_LINES_AFTER = 24
_MOST_LINES_BEFORE = 5
_MOST_PARAGRAPHS = 2


def credit_lines(blocks: list[PageBlock], headline: int | None) -> list[PageBlock]:
    """The short lines from the headline to where the text has begun, then those just above the headline."""
    if headline is None:
        return []
    lines, paragraphs = [], 0
    for block in blocks[headline + 1 : headline + 1 + _MOST_LINES_AFTER]:
        paragraphs += block.size > _LONGEST_LINE
        if paragraphs > _MOST_PARAGRAPHS:
            break
        lines.append(block)
    lines += blocks[max(headline - _MOST_LINES_BEFORE, 0) : headline]
    return [block for block in lines if is_credit_line(block, headline)]


def is_credit_line(block: PageBlock, headline: int) -> bool:
    if block.kind != "text" or not 0 < block.size <= _LONGEST_LINE:
        return False
    around = (box for box in islice(ancestors(block.parent), 12) if not box.start <= headline < box.end)
    return not any(
        box.tag in ("nav", "figcaption", "blockquote", "table") or _NOT_THE_ARTICLE.search(box.names)
        for box in around
    )
