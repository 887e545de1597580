"""HTML to Markdown: parse and normalise, select, render."""

from __future__ import annotations

from dataclasses import replace

import turbohtml

from webspace.errors import WebspaceError
from webspace.extract.document import Document, Engine, next_page_link
from webspace.extract.elements.frames import frame_with_the_text
from webspace.extract.elements.links import Addresses, page_links
from webspace.extract.elements.refresh import prompt_redirect
from webspace.extract.elsewhere.embedded import embedded_text
from webspace.extract.elsewhere.next_page import find_next_page, is_running_text
from webspace.extract.metadata.declared import Declared
from webspace.extract.metadata.read import read_metadata
from webspace.extract.normalise import normalise
from webspace.extract.parse import parse
from webspace.extract.render.markdown import render
from webspace.extract.select.content import Page, measure_loss, select_content
from webspace.extract.select.headline import find_headline
from webspace.extract.select.model import Model
from webspace.extract.select.outline import Outline
from webspace.extract.sites import RULES
from webspace.extract.threads.layout import lay_out_posts, opening_post
from webspace.extract.tree import Tree

_FROM_DATA = "The page's markup lacks this text. It comes from data that the page carries for its scripts."


def convert(
    html: bytes | str,
    url: str | None = None,
    *,
    selector: str | None = None,
    engine: Engine = "auto",
    encoding: str | None = None,
) -> Document:
    """Turn a page into clean Markdown, and read what it says about itself. Needs no space and no network.

    Args:
        html: The page. Give bytes if you have them, so that its own encoding is used.
        url: The page's address, to make its links absolute.
        selector: A CSS selector. Only the elements that match are converted, if any do.
        engine: "auto" keeps the content, "readability" readability-lxml's choice, "full" all that is visible.
        encoding: The charset that the server named, if any.
    """
    return convert_with_tree(html, url, selector, engine, encoding)[0]


def convert_with_tree(
    html: bytes | str,
    url: str | None,
    selector: str | None = None,
    engine: Engine = "auto",
    encoding: str | None = None,
    model: Model | None = None,
) -> tuple[Document, Tree]:
    """The document, and the page's blocks with what became of each."""
    page = read_page(html, encoding)
    addresses, declared = Addresses(page, url), Declared(page)
    fragment = _fragment(page, addresses, selector) if selector else None
    chosen_by: Engine = engine if fragment is None else "full"
    for fold_menus in (chosen_by == "auto", False):
        tree = fragment or normalise(page, addresses, fold_menus=fold_menus)
        outline = Outline(tree)
        headline = find_headline(outline, declared.titles)
        posts = []
        if chosen_by != "full" and tree.blocks:
            posts = select_content(Page(page, declared, url, outline, headline, model), chosen_by)
        # A menu that turns out to be content has to be read in full.
        if not any(block.keep and block.kind == "menu" for block in tree.blocks):
            break
    about = read_metadata(page, declared, addresses, tree, headline, opening_post(tree, posts))
    prose_left_out, left_out = measure_loss(outline)
    embedded = None if fragment else embedded_text(page, declared, addresses, about.title, outline, headline)
    is_one_text = not fragment and (bool(posts) or is_running_text(outline))
    is_dated = bool(posts or about.published)
    next_page = find_next_page(page, addresses, about.canonical, is_dated=is_dated) if is_one_text else None
    if posts:
        lay_out_posts(tree, posts, headline)
    parts = [_markdown(one, chosen_by) for one in (tree, embedded) if one]
    parts += [next_page_link(next_page) + "\n"] if next_page else []
    document = replace(
        about,
        markdown="\n".join(filter(None, parts)),
        links=page_links(page, addresses),
        selector_matched=fragment is not None if selector else None,
        left_out=left_out,
        prose_left_out=prose_left_out,
        redirect=prompt_redirect(page, addresses),
        has_password_field=page.select_one("input[type=password i]") is not None,
        notes=(_FROM_DATA,) if embedded else (),
        next_page=next_page,
        frame_url=None if embedded else frame_with_the_text(tree),
    )
    return document, tree


def read_page(html: bytes | str, encoding: str | None) -> turbohtml.Document:
    """The DOM, with the content in place that the page's scripts would have put there."""
    page = parse(html, encoding)
    for rewrite in RULES:
        rewrite(page)
    return page


def _markdown(tree: Tree, engine: Engine) -> str:
    if engine != "readability":
        return render(tree)
    from webspace.extract.render.markdownify import render_with_markdownify

    return render_with_markdownify(tree)


def _fragment(page: turbohtml.Document, addresses: Addresses, selector: str) -> Tree | None:
    """The outermost matches of a selector, unless they hold no text."""
    try:
        matches = page.select(selector)
    except ValueError as error:
        hint = "Use a CSS selector, such as 'article' or '#content'."
        raise WebspaceError("invalid_selector", f"{str(error).removesuffix('.')}.", hint) from error
    matched = set(matches)
    outermost = [match for match in matches if matched.isdisjoint(match.ancestors)]
    tree = normalise(page, addresses, outermost) if outermost else None
    return tree if tree and any(block.text for block in tree.blocks) else None
