"""Marks the blocks that are a page's content."""

from __future__ import annotations

from webspace.extract.select.landmarks import furniture
from webspace.extract.tree import Tree, ancestors


def select_content(tree: Tree) -> None:
    marked = furniture(tree)
    main = next((box for box in tree.boxes if box.tag == "main"), tree.boxes[0])
    for number, block in enumerate(tree.blocks):
        block.keep = main.start <= number < main.end and not marked[block.parent.index]
    if not any(block.keep and block.text for block in tree.blocks):
        for block in tree.blocks:
            block.keep = True


def headline(tree: Tree) -> str:
    return next(
        (b.text for b in tree.blocks if b.keep and any(a.tag == "h1" for a in ancestors(b.parent))), ""
    )
