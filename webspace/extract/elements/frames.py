"""A frame that shows a document becomes a link to it. Players, maps, forms and adverts stay out."""

from __future__ import annotations

import re

from turbohtml import Document, Element

from webspace.extract.elements.links import Addresses
from webspace.extract.elements.visibility import Visibility
from webspace.extract.parse import parse
from webspace.extract.tree import Replacements, Run, Style, Tree, Wrapped, collapse_spaces, names_of

_NOT_TEXT = re.compile(
    r"video|player|youtu|vimeo|spotify|podcast|audio|maps?\b|forms?\b|captcha|widget|plugin|comment|chat"
    r"|login|sign-?(?:in|up)|subscri|newsletter|calend|banner|doubleclick|syndication|track|pixel|consent"
    r"|instagram|twitter|tiktok|facebook|(?<![a-z])ad[sv]?(?![a-z])|advert",
    re.I,
)
_DOCUMENT = re.compile(r"\.pdf\b|/(?:document|spreadsheets|presentation)/d/|viewer", re.I)
_MAIN = re.compile(r"main|content|body|text|article", re.I)
_HEIGHT = re.compile(r"(?<![-\w])(?:min-)?height\s*:\s*([\d.]+(?:%|vh)?)")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_LITTLE_TEXT = 1000
_LEAST_INLINE_TEXT = 400
_LEAST_HEIGHT = 400
_LEAST_HEIGHT_ELSEWHERE = 700


def replace_frames(page: Document, addresses: Addresses) -> Replacements:
    replacements: Replacements = {}
    for frame in page.select("iframe[src], embed[type='application/pdf'], object[type='application/pdf']"):
        url = _address(frame, addresses)
        if url and _shows_a_document(frame, url, addresses):
            replacements[frame] = [_link(frame, url)]
    frames = [(frame, url) for frame in page.select("frameset frame") if (url := _address(frame, addresses))]
    # Menus and banners come first in a frameset, so the text is in the last frame unless a name says more.
    frames.reverse()
    frames.sort(key=lambda pair: not _MAIN.search(pair[0].attr("name") or ""))
    if frames and (frameset := page.select_one("frameset")):
        replacements[frameset] = [_link(frame, url) for frame, url in frames]
    return replacements


def replace_inline_frames(page: Document, visibility: Visibility) -> Replacements:
    """A frame that carries running text in its `srcdoc` is read in place."""
    replacements: Replacements = {}
    for frame in page.select("iframe[srcdoc]"):
        if _is_hidden(frame, visibility) or _NOT_TEXT.search(f"{names_of(frame)} {frame.attr('title')}"):
            continue
        inner = parse(frame.attr("srcdoc") or "")
        if sum(len(paragraph.text) for paragraph in inner.select("p")) > _LEAST_INLINE_TEXT:
            inner_visibility = Visibility(inner)
            replacements |= {one: [] for one in inner.select("body *") if _is_hidden(one, inner_visibility)}
            replacements[frame] = [Wrapped("div", [node for body in inner.select("body") for node in body])]
    return replacements


def _is_hidden(element: Element, visibility: Visibility) -> bool:
    return visibility.hides(element, element.attr("class") or "")


def frame_with_the_text(tree: Tree) -> str | None:
    """The address of the first frame in the kept text, if there is little other text."""
    kept = [block for block in tree.blocks if block.keep]
    if sum(block.size - block.linked for block in kept) > _LITTLE_TEXT:
        return None
    return next(
        (block.runs[0].style.href for block in kept if block.parent.tag == "frame" and block.runs), None
    )


def _address(frame: Element, addresses: Addresses) -> str | None:
    source = (frame.attr("src") or frame.attr("data") or "").strip()
    url = addresses.resolve(source) if source else None
    return url if url and url.startswith(("http://", "https://")) and url != addresses.url else None


def _link(frame: Element, url: str) -> Wrapped:
    return Wrapped("frame", [Run(collapse_spaces(frame.attr("title") or "") or "Frame", Style(href=url))])


def _shows_a_document(frame: Element, url: str, addresses: Addresses) -> bool:
    style = frame.attr("style") or ""
    if frame.attr("hidden") is not None or _HIDDEN.search(style):
        return False
    if frame.tag != "iframe" or _DOCUMENT.search(url.partition("?")[0]):
        return True
    if _NOT_TEXT.search(f"{url.partition('?')[0]} {names_of(frame)} {frame.attr('title')}"):
        return False
    declared = _HEIGHT.search(style)
    height = declared[1] if declared else (frame.attr("height") or "").removesuffix("px")
    is_ours = addresses.is_on_this_host(url)
    if height.isdecimal():
        return int(height[:6]) >= (_LEAST_HEIGHT if is_ours else _LEAST_HEIGHT_ELSEWHERE)
    fills_window = height in ("100%", "100vh")
    return (is_ours and (fills_window or bool(_MAIN.search(names_of(frame))))) or height == "100vh"
