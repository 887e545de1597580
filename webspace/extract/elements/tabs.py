"""Each tab's label goes above its own panel, so that the reader knows which is which."""

from __future__ import annotations

from turbohtml import Document, Element

from webspace.extract.tree import (
    Replacements,
    Run,
    Style,
    Wrapped,
    child_elements,
    collapse_spaces,
    parent_elements,
)


def label_panels(page: Document, ids: dict[str, Element]) -> Replacements:
    groups: dict[Element, list[Element]] = {}
    for tab in page.select("[role=tab], [data-toggle=tab], [data-bs-toggle=tab], .tabbed-labels > label"):
        around = list(parent_elements(tab, 2))
        if around:
            groups.setdefault(around[-1] if around[0].tag == "li" else around[0], []).append(tab)
    labelled = {
        panel.attr("aria-labelledby"): panel for panel in page.select("[role=tabpanel][aria-labelledby]")
    }
    replacements: Replacements = {}
    for strip, tabs in groups.items():
        panels = [ids.get(_target(tab)) or labelled.get(tab.attr("id")) for tab in tabs]
        if not any(panels):
            panels = [*_panels_after(strip, len(tabs))]
        for tab, panel in zip(tabs, panels, strict=False):
            label = collapse_spaces(tab.text)
            # An accordion's header is already in the right place.
            if panel and label and len(tabs) > 1 and len(label) < 120 and tab.parent != panel.parent:
                replacements[tab] = []
                heading = Wrapped("p", [Run(label, Style(("strong",)))])
                replacements[panel] = [heading, panel] if panel.text.strip() else [panel]
    return replacements


def _target(tab: Element) -> str:
    target = tab.attr("aria-controls") or tab.attr("data-bs-target") or tab.attr("href") or ""
    return target.removeprefix("#")


def _panels_after(strip: Element, count: int) -> list[Element]:
    """Panels that nothing ties to their tabs but their order."""
    for holder in parent_elements(strip, 2):
        if len(holder) > 4 * count + 20:
            break
        children = child_elements(holder)
        for siblings in (children, *map(child_elements, children)):
            panels = [
                one for one in siblings if one.attr("role") == "tabpanel" or one.has_class("tabbed-block")
            ]
            if len(panels) == count:
                return panels
    return []
