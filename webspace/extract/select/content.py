"""Marks the blocks that are a page's content."""

from __future__ import annotations

from dataclasses import dataclass

from turbohtml import Document

from webspace.extract.document import Engine
from webspace.extract.metadata.declared import Declared
from webspace.extract.select.apparatus import keep_apparatus
from webspace.extract.select.captions import describe_pictures
from webspace.extract.select.features import block_features
from webspace.extract.select.genre import Genre, genre_of
from webspace.extract.select.model import shipped_model
from webspace.extract.select.outline import Outline
from webspace.extract.select.plain import is_plain, plain_choice
from webspace.extract.select.story import has_dateline
from webspace.extract.select.structure import choose, keep_standfirst, keep_whole
from webspace.extract.select.trimming import (
    drop_after_main,
    drop_comments,
    drop_empty_labels,
    drop_page_footer,
    drop_preamble,
    drop_recommended_links,
    drop_repeated_buttons,
    drop_second_copies,
    drop_teasers,
)
from webspace.extract.sites.manuals import keep_manual_body
from webspace.extract.threads.layout import keep_posts
from webspace.extract.threads.lone import lone_post
from webspace.extract.threads.marked import marked_posts
from webspace.extract.threads.repeated import repeated_posts
from webspace.extract.tree import Post

# A page with more blocks is a book or a data dump, unlike anything that the model learnt from.
_MOST_BLOCKS_FOR_MODEL = 12_000
# The view warns when this many bytes of running text are dropped, and this share of it.
_MUCH_PROSE = 2000
_MUCH_OF_THE_PROSE = 0.3
# It warns of this many whatever their share.
_VERY_MUCH_PROSE = 10_000


@dataclass(frozen=True)
class Page:
    """What selection knows of a page."""

    dom: Document
    declared: Declared
    url: str | None
    outline: Outline
    headline: int | None


def select_content(page: Page, engine: Engine) -> list[Post]:
    """Set `keep` on each block. Returns the posts, if the page is a thread."""
    outline, headline = page.outline, page.headline
    blocks = outline.blocks
    posts: list[Post] = []
    if engine == "readability":
        from webspace.extract.select.readability import readability_choice

        keep = readability_choice(outline.tree)
    else:
        genre = genre_of(page.dom, page.declared, page.url or "", blocks, headline)
        keep, chances = _first_choice(page, genre)
        drop_recommended_links(outline, keep, headline)
        keep_apparatus(outline, keep, headline, genre)
        if not keep_manual_body(outline, keep, page.dom):
            posts = marked_posts(page.dom, outline.tree)
            if not posts and genre in ("forum", "other"):
                posts = repeated_posts(outline, chances, on_a_forum=genre == "forum")
                if genre == "forum":
                    posts = lone_post(outline, keep, headline, posts) + posts
    if posts:
        keep_posts(outline.tree, posts, keep)
    if not any(keep[index] and block.text and index != headline for index, block in enumerate(blocks)):
        keep = _last_resort(outline, headline)
    if headline is not None:
        keep[headline] = True
    keep_whole(outline, keep)
    for block, chosen in zip(blocks, keep, strict=True):
        block.keep = chosen
    describe_pictures(blocks)
    return posts


def _first_choice(page: Page, genre: Genre) -> tuple[list[bool], list[float]]:
    """Which blocks to keep, and each one's chance of being content."""
    outline, headline = page.outline, page.headline
    if len(outline.blocks) > _MOST_BLOCKS_FOR_MODEL or is_plain(outline, page.dom):
        keep = plain_choice(outline, headline)
        return keep, [float(chosen) for chosen in keep]
    features = block_features(outline, headline, page.dom, page.declared, page.url)
    chances = shipped_model().predict(outline, features)
    keep = choose(outline, chances, is_article=genre == "article")
    keep_standfirst(outline, keep, chances, headline)
    if genre == "article":
        drop_comments(outline, keep, chances, headline)
    drop_preamble(outline, keep, headline)
    if genre == "article" and has_dateline(outline.blocks, headline):
        drop_teasers(outline, keep, headline)
    drop_after_main(outline, keep, headline)
    drop_page_footer(outline, keep)
    drop_repeated_buttons(outline, keep)
    if genre in ("article", "other"):
        drop_second_copies(outline, keep)
    drop_empty_labels(outline, keep, headline)
    return keep, chances


def _last_resort(outline: Outline, headline: int | None) -> list[bool]:
    """Nothing was chosen: keep all that is not furniture, or else all."""
    keep = [not marked for marked in outline.furniture]
    found = any(
        keep[index] and block.text and index != headline for index, block in enumerate(outline.blocks)
    )
    return keep if found else [True] * len(keep)


def measure_loss(outline: Outline) -> tuple[int, float | None]:
    """The characters of running text that were dropped and, if they are many, the share of all text lost."""
    blocks = outline.blocks
    kept_texts = {block.text for block in blocks if block.keep}
    dropped = {
        block.text: size
        for block, size, marked in zip(blocks, outline.unlinked, outline.furniture, strict=True)
        if size > 60 and not marked and block.text not in kept_texts
    }
    kept, lost = sum(block.size for block in blocks if block.keep), sum(dropped.values())
    is_much = lost >= _VERY_MUCH_PROSE or lost >= max(_MUCH_PROSE, _MUCH_OF_THE_PROSE * (lost + kept))
    return sum(map(len, dropped)), 1 - kept / sum(outline.sizes) if is_much else None
