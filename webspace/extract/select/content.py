"""Marks the blocks that are a page's content."""

from __future__ import annotations

from typing import NamedTuple

from turbohtml import Document

from webspace.extract.document import Engine
from webspace.extract.metadata.declared import Declared
from webspace.extract.select.apparatus import keep_apparatus
from webspace.extract.select.captions import describe_pictures
from webspace.extract.select.choice import Choice
from webspace.extract.select.features import block_features
from webspace.extract.select.genre import Genre, genre_of
from webspace.extract.select.model import Model, shipped_model
from webspace.extract.select.outline import Outline
from webspace.extract.select.plain import choose_by_landmarks, drop_furniture, is_plain
from webspace.extract.select.rescue import keep_lost_prose
from webspace.extract.select.story import has_dateline
from webspace.extract.select.structure import choose_by_model, keep_standfirst, keep_whole
from webspace.extract.select.trimming import (
    drop_after_main,
    drop_comments,
    drop_consent_notices,
    drop_empty_labels,
    drop_other_headlines,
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


class Page(NamedTuple):
    """What selection knows of a page."""

    dom: Document
    declared: Declared
    url: str | None
    outline: Outline
    headline: int | None
    #: Cross-validation gives one that has not seen the page's site. Otherwise it is the shipped one.
    model: Model | None = None


def select_content(page: Page, engine: Engine) -> list[Post]:
    """Set `keep` on each block. Returns the posts, if the page is a thread."""
    outline, headline = page.outline, page.headline
    choice = Choice(outline)
    posts: list[Post] = []
    if engine == "readability":
        from webspace.extract.select.readability import choose_by_readability

        choice.apply(choose_by_readability)
    else:
        posts = _choose(page, choice)
    if not _has_text(choice, headline):
        choice = _last_resort(outline, headline)
    if headline is not None:
        choice.keep[headline] = True
    choice.apply(keep_whole)
    for block, chosen in zip(outline.blocks, choice.keep, strict=True):
        block.keep = chosen
    describe_pictures(outline.blocks)
    return posts


def _choose(page: Page, choice: Choice) -> list[Post]:
    outline, headline = page.outline, page.headline
    genre = genre_of(outline.tree, page.declared, page.url or "", headline)
    if len(outline.blocks) > _MOST_BLOCKS_FOR_MODEL or is_plain(outline, page.dom):
        choose_by_landmarks(choice, headline)
        chances = [float(chosen) for chosen in choice.keep]
    else:
        features = block_features(outline, headline, page.dom, page.declared, page.url)
        chances = (page.model or shipped_model()).predict(outline, features)
        choose_by_chances(choice, chances, headline, genre)
    choice.apply(drop_recommended_links, headline)
    choice.apply(drop_other_headlines, headline)
    choice.apply(keep_lost_prose)
    choice.apply(keep_apparatus, headline, genre)
    if keep_manual_body(outline, choice.keep):
        return []
    posts = _posts(page, choice, chances, genre)
    if posts:
        choice.apply(keep_posts, posts)
    return posts


def choose_by_chances(choice: Choice, chances: list[float], headline: int | None, genre: Genre) -> None:
    """The model's choice, and the rules that mend it."""
    for block, chance in zip(choice.outline.blocks, chances, strict=True):
        block.chance = chance
    is_dated = has_dateline(choice.outline.blocks, headline)
    choice.apply(
        choose_by_model, chances, is_article=genre == "article", has_story=is_dated or genre != "other"
    )
    choice.apply(keep_standfirst, chances, headline)
    if genre == "article":
        choice.apply(drop_comments, chances, headline)
    choice.apply(drop_preamble, headline)
    if genre == "article" and is_dated:
        choice.apply(drop_teasers, headline)
    choice.apply(drop_after_main, headline)
    choice.apply(drop_page_footer)
    choice.apply(drop_consent_notices)
    choice.apply(drop_repeated_buttons)
    if genre in ("article", "other"):
        choice.apply(drop_second_copies)
    choice.apply(drop_empty_labels, headline)


def _posts(page: Page, choice: Choice, chances: list[float], genre: Genre) -> list[Post]:
    posts = marked_posts(page.dom, page.outline.tree)
    if posts or genre not in ("forum", "other"):
        return posts
    posts = repeated_posts(page.outline, chances, on_a_forum=genre == "forum")
    if genre == "forum":
        return lone_post(page.outline, choice.keep, page.headline, posts) + posts
    return posts


def _has_text(choice: Choice, headline: int | None) -> bool:
    blocks = enumerate(choice.outline.blocks)
    return any(choice.keep[index] and block.text and index != headline for index, block in blocks)


def _last_resort(outline: Outline, headline: int | None) -> Choice:
    """Nothing was chosen: keep all that is not furniture, or else all."""
    choice = Choice(outline)
    choice.apply(drop_furniture)
    return choice if _has_text(choice, headline) else Choice(outline)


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
