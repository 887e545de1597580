"""What kind of text a page says it is. Some rules of selection hold for one kind only."""

from __future__ import annotations

import re
from typing import Literal

from webspace.extract.metadata.declared import Declared
from webspace.extract.select.story import has_dateline
from webspace.extract.tree import Tree

#: An article is a dated piece of news or a blog post.
Genre = Literal["paper", "forum", "article", "other"]

_PAPER_TAGS = ("citation_title", "citation_journal_title", "prism.doi")
_PAPER_MARKS = "[role=doc-bibliography], .ltx_document"
_FORUM_ADDRESS = re.compile(
    r"(?i)forum|thread|topic[/.=]|discuss|question|communit|bbs|boards?[./]|answer|tieba|/comments/"
    r"|/[td]/(?:[^/]*/)?\d"
)
_FORUM_MARKS = "[itemtype*=DiscussionForumPosting], [itemtype*=QAPage]"
_SLUG = re.compile(r"[^/]*(?:-[^/-]+){3}")
_ARTICLE_NUMBER = re.compile(r"/[^?]*\d{6}")


def genre_of(tree: Tree, declared: Declared, url: str, headline: int | None) -> Genre:
    if declared.values(*_PAPER_TAGS) or tree.classes.select(_PAPER_MARKS):
        return "paper"
    types = " ".join(str(work["@type"]) for work in declared.works)
    in_address = _FORUM_ADDRESS.search(_SLUG.sub("", url[:300]))
    if in_address or "Forum" in types or "Question" in types or tree.classes.select(_FORUM_MARKS):
        return "forum"
    if "Article" in types or "BlogPosting" in types or declared.first("article:published_time"):
        return "article"
    is_article = declared.first("og:type") == "article" or _ARTICLE_NUMBER.search(url[:300])
    return "article" if is_article and has_dateline(tree.blocks, headline) else "other"
