"""HTML to Markdown: parse and normalise, select, render."""

from __future__ import annotations

import turbohtml

from webspace.errors import WebspaceError
from webspace.extract.document import Document, Engine
from webspace.extract.elements.links import Addresses, page_links
from webspace.extract.elements.refresh import prompt_redirect
from webspace.extract.metadata import declared_titles, read_metadata
from webspace.extract.normalise import normalise
from webspace.extract.parse import parse
from webspace.extract.render.markdown import render
from webspace.extract.select.content import select_content, unusual_loss
from webspace.extract.select.headline import find_headline
from webspace.extract.select.outline import Outline
from webspace.extract.sites import RULES
from webspace.extract.tree import Tree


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
    page = read_page(html, encoding)
    addresses = Addresses(page, url)
    titles = declared_titles(page)
    fragment = _fragment(page, addresses, selector) if selector else None
    chosen_by: Engine = engine if fragment is None else "full"
    for fold_menus in (chosen_by == "auto", False):
        tree = fragment or normalise(page, addresses, fold_menus=fold_menus)
        outline = Outline(tree)
        headline = find_headline(outline, titles)
        if chosen_by != "full" and tree.blocks:
            select_content(outline, headline, page, url, chosen_by)
        # A menu that turns out to be content has to be read in full.
        if not any(block.keep and block.kind == "menu" for block in tree.blocks):
            break
    about = read_metadata(page, titles, tree.blocks, headline)
    canonical = page.select_one("link[rel~=canonical i][href]")
    return Document(
        markdown=_markdown(tree, chosen_by),
        title=about.title,
        author=about.author,
        published=about.published,
        language=about.language,
        site_name=about.site_name,
        canonical=addresses.resolve(canonical.attr("href") or "") if canonical else None,
        links=page_links(page, addresses),
        selector_matched=fragment is not None if selector else None,
        left_out=unusual_loss(outline),
        redirect=prompt_redirect(page, addresses),
        has_password_field=page.select_one("input[type=password i]") is not None,
    )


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
