"""Hidden text stays out, unless a reader can open it: tabs, accordions, "read more"."""

from __future__ import annotations

import re

from turbohtml import Document, Element

from webspace.extract.tree import names_of, parent_elements, sibling_element, words

_HIDING_STYLE = re.compile(
    r"""(?:^|;) \s* (?:
        display \s*:\s* none
        | (?:content-)?visibility \s*:\s* (?:hidden|collapse)
        | (?:left|top|text-indent) \s*:\s* -\d{4,}                              # moved off the screen
        | clip \s*:\s* rect\( \s* [01](?:px)? [ ,]+ [01](?:px)? [ ,]+ [01]      # cut down to one pixel
    )""",
    re.I | re.VERBOSE,
)
# These also hide, but animations start from them and grids use them, so only plain text counts.
_FADING_STYLE = re.compile(
    r"(?:^|;)\s*(?:font-size|opacity)\s*:\s*0(?:\.0+)?(?:px|pt|r?em|%)?\s*(?:!|;|$)", re.I
)
_SPOKEN_ONLY = words(
    "sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only screenreader-only "
    "u-visually-hidden element-invisible a-offscreen show-for-sr govuk-visually-hidden skip-link "
    "mw-editsection mw-cite-backlink mw-jump-link"
)
_HIDING_CLASSES = frozenset({"hidden", "d-none", "is-hidden", "hide", "u-hidden", "display-none"})
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table|contents)")
_PANEL_NAMES = re.compile(
    r"""accordi | collaps | expand | disclosure | toggle[-_]?[cb]      # "toggle-content", "toggle-body"
    | (?<![a-z])tabs?(?![a-z]) | tab(?:bed|panel|pane|content|item)   # but not "table"
    | faq | answer | spoiler
    | (?:read|show|see)[-_]?more | more[-_]?(?:text|content) | full[-_]?(?:text|desc)
    | figure-wrap                                                     # a journal's further figures
    """,
    re.VERBOSE,
)
_POPUP_NAMES = re.compile(r"modal|dialog|popup|popover|tooltip|menu|dropdown|cookie|consent|drawer|nav")
_REFERENCE_LISTS = "[role=doc-bibliography], [role=doc-endnotes], .references, .ref-list, #references"
_SUSPECTS = "[style], [hidden], [aria-hidden=true], noscript, dialog"
_CONTROL_ATTRIBUTES = ("aria-controls", "data-target", "data-bs-target")
_SIMPLE_SELECTOR = re.compile(r"(?:div|p|span|section)?([.#][\w-]+)")
# A big style sheet belongs to an application, whose scripts show what the sheet hides.
_SMALL_STYLE_SHEET = 4000
# A button, or the question of a FAQ, is no longer than this.
_LONGEST_OPENER = 200


class _Verdicts(dict[str, str]):
    """For each class attribute: "hidden", "spoken" if it is for screen readers only, or else ""."""

    def __init__(self, hiding_selectors: set[str]) -> None:
        self._hiding = _HIDING_CLASSES | {name[1:] for name in hiding_selectors if name[0] == "."}

    def __missing__(self, classes: str) -> str:
        names, verdict = classes.split(), ""
        if not _SPOKEN_ONLY.isdisjoint(names) and "not-sr-only" not in classes.replace("focus:not", ""):
            verdict = "spoken"
        elif not self._hiding.isdisjoint(names) and not _SHOWN_WHEN_WIDE.search(classes):
            verdict = "hidden"
        self[classes] = verdict
        return verdict


class Visibility:
    """Says which elements of one page a reader cannot see."""

    def __init__(self, page: Document) -> None:
        controls = page.select(", ".join(f"[{name}]" for name in _CONTROL_ATTRIBUTES))
        self._controlled = {
            target.lstrip("#")
            for control in controls
            for name in _CONTROL_ATTRIBUTES
            for target in (control.attr(name) or "").split()
        }
        self._hiding_selectors = _hiding_selectors(page)
        self.by_class = _Verdicts(self._hiding_selectors)
        hidden_ids = (name for name in self._hiding_selectors if name[0] == "#")
        #: Every element with a style, and every one that something other than its class may hide.
        self.suspects = page.select(", ".join([_SUSPECTS, *hidden_ids]))

    def hides(self, element: Element, classes: str) -> bool:
        """The page hides it, by an attribute, a class, a style or <noscript>, and no control opens it."""
        verdict, identifier = self.by_class[classes], element.attr("id") or ""
        if verdict == "spoken":
            # A page's only headline is often kept for screen readers alone.
            return element.tag != "h1"
        hidden = element.attr("hidden")
        style = element.attr("style")
        if (
            verdict
            or (hidden is not None and hidden.lower() != "until-found")
            or (identifier and f"#{identifier}" in self._hiding_selectors)
            or (style and _hidden_by_style(element, style))
            or (element.attr("aria-hidden") == "true" and _is_small_aside(element))
        ):
            return not self._can_be_opened(element, identifier)
        return False

    def _can_be_opened(self, element: Element, identifier: str) -> bool:
        role, names = element.attr("role"), names_of(element)
        # A long list of references shows its first few, and a button shows the rest.
        if (role == "listitem" or element.tag == "li") and element.closest(_REFERENCE_LISTS):
            return True
        if role == "tabpanel" or (role == "region" and element.attr("aria-labelledby")):
            return True
        if role in ("dialog", "menu", "tooltip", "listbox") or _POPUP_NAMES.search(names):
            return False
        if identifier in self._controlled or _PANEL_NAMES.search(names):
            return True
        if element.tag in ("span", "a", "button", "label", "img"):
            return False
        opener = sibling_element(element, before=True)
        if opener is not None and _opens_what_follows(opener):
            return True
        if element.attr("x-show") is not None or element.attr("data-state") in ("closed", "inactive"):
            return True
        return any(
            _PANEL_NAMES.search(names_of(parent))
            for parent in parent_elements(element, 2)
            if parent.tag != "body"
        )


def _is_small_aside(element: Element) -> bool:
    """Is this `aria-hidden` element decoration?

    Not always. Scripts also set the attribute on slides, and on the whole page behind a dialog. Visible text
    has it too when there is a second copy for screen readers; we drop that copy, so this one must stay.
    """
    if element.tag not in ("span", "i", "p", "div") or element.select_one("div, p, li, img, h1, h2, h3"):
        return False
    if element.tag in ("p", "div"):
        return not any("slide" in names_of(one) for one in (element, *parent_elements(element, 1)))
    neighbours = (
        sibling_element(element, before=True),
        sibling_element(element),
        *parent_elements(element, 1),
    )
    return not any(
        other and (other.attr("aria-label") or re.search("sr-|hidden|screen", other.attr("class") or ""))
        for other in neighbours
    )


def _opens_what_follows(element: Element) -> bool:
    text = element.text.strip()
    if not 0 < len(text) < _LONGEST_OPENER:
        return False
    if element.tag == "button" or element.attr("aria-expanded") or element.select_one("[aria-expanded]"):
        return True
    return element.tag != "p" and text.endswith(("?", "？"))


def _hidden_by_style(element: Element, style: str) -> bool:
    if _HIDING_STYLE.search(style):
        return True
    animated = "trans" in style or "will-change" in style or element.attr("data-w-id") is not None
    return (
        bool(_FADING_STYLE.search(style))
        and not animated
        and element.tag != "img"
        and element.select_one("*") is None
    )


def _hiding_selectors(page: Document) -> set[str]:
    """Classes and ids that the page's own style elements hide on every screen."""
    sheet = "".join(style.text for style in page.select("style:not([media]):not(noscript > *)"))
    if len(sheet) > _SMALL_STYLE_SHEET:
        return set()
    hiding: set[str] = set()
    showing: set[str] = set()
    depth = 0
    for rule in re.sub(r"/\*.*?\*/", "", sheet, flags=re.S).split("}"):
        *heads, body = rule.split("{")
        depth += len(heads) - 1
        if not heads:
            continue
        if not _HIDING_STYLE.search(body):
            if "display" in body or "visibility" in body:
                showing.update(re.findall(r"[.#][\w-]+", heads[-1]))
        elif depth == 0:
            simple = (_SIMPLE_SELECTOR.fullmatch(selector.strip()) for selector in heads[-1].split(","))
            hiding.update(match[1] for match in simple if match)
    # A class on the page's wrappers hides them only until its scripts have loaded.
    return {
        name
        for name in hiding - showing
        if re.fullmatch(r"[.#][A-Za-z][\w-]*", name, re.ASCII)
        and not page.select_one(f"{name} :is(h1, main, article, {name})")
    }
