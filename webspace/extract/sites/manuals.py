"""Documentation generators mark exactly what the author wrote, and all of that is content."""

from __future__ import annotations

from webspace.extract.select.outline import Outline

_BODIES = ", ".join(
    (
        "div.body[role=main], .rst-content [itemprop=articleBody], article.bd-article",  # Sphinx
        "article#furo-main-content",
        "article.md-content__inner",  # Material for MkDocs
        ".theme-doc-markdown",  # Docusaurus
        "main .vp-doc",  # VitePress
        ".sl-markdown-content",  # Starlight
        "article.markdown-body",  # GitHub
        "#mw-content-text > .mw-parser-output",  # MediaWiki
        ".rustdoc #main-content",
    )
)


def keep_manual_body(outline: Outline, keep: list[bool]) -> bool:
    """Returns whether the page has such a body."""
    bodies = set(outline.tree.classes.select(_BODIES))
    if not bodies:
        return False
    inside = [False]
    for box in outline.tree.boxes[1:]:
        assert box.parent is not None
        navigation = box.tag == "nav" or box.role == "navigation"
        inside.append(not navigation and (inside[box.parent.index] or box.element in bodies))
    for index, block in enumerate(outline.blocks):
        is_button = block.control > 0 and block.control == block.size
        keep[index] = keep[index] or (inside[block.parent.index] and not is_button)
    return True
