"""The real address of a picture, behind whatever placeholder a lazy loader left."""

from __future__ import annotations

import re

from turbohtml import Element

from webspace.extract.elements.links import Addresses
from webspace.extract.tree import Run, Style, collapse_spaces, sibling_element

_LAZY_SOURCES = (
    "data-src", "data-lazy-src", "data-original", "data-original-src", "data-actualsrc", "data-lazy",
    "data-lazyload", "data-echo", "data-url", "data-hi-res-src", "nitro-lazy-src",
)  # fmt: skip
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PLACEHOLDER = re.compile(
    r"""(?:^|[_.-])
    (?:placeholder|spacer|blank|pixel|transparent|1x1|lazy|lazyload|loading|loader|spinner|lqip|clear|gr[ae]y)
    (?:[_-]\w{1,12})?                  # a size or a hash, as in "placeholder-16x9.png"
    \.(?:gif|png|svg|jpe?g|webp)$""",
    re.VERBOSE,
)
# https://html.spec.whatwg.org/multipage/images.html#parsing-a-srcset-attribute
_CANDIDATE = re.compile(r"([^\s,]\S*?)(?:,+(?:\s|$)|\s+(?:(\d+(?:\.\d+)?)[wx])?[^,]*|$)")
_PICTURE_FILE = re.compile(r"\.(?:svg|png|jpe?g|gif|webp)(?:$|[?#])", re.I)
_ICON_PIXELS = 24
_LONGEST_ADDRESS = 300


def image_run(image: Element, style: Style, addresses: Addresses) -> Run | None:
    """A picture, or its alternative text when it has no address, or nothing for a decoration."""
    alt = collapse_spaces(image.attr("alt") or "")
    classes = image.attr("class") or ""
    if "emoji" in classes or "smil" in classes:
        return Run(alt, style) if alt else None
    lazy = _lazy_source(image)
    source = lazy or _source(image)
    if not lazy and _is_icon(image):
        # In a table of features, a tick drawn as an icon is the whole answer.
        return Run(alt, style, "image") if alt else None
    address = addresses.resolve(source) if source else None
    if address:
        return Run(alt, style, "image", address)
    following = sibling_element(image)
    return Run(alt, style, "image") if alt and not (following and following.tag == "noscript") else None


def picture_address(image: Element, addresses: Addresses) -> str:
    """The address of a picture of any size, if it has one."""
    source = _lazy_source(image) or _source(image)
    return (source and addresses.resolve(source)) or ""


def object_run(element: Element, style: Style, addresses: Addresses) -> Run | None:
    """A picture that is placed with <object> or <embed>, as vector figures often are."""
    source = element.attr("data") or element.attr("src") or ""
    is_picture = (element.attr("type") or "").startswith("image/") or _PICTURE_FILE.search(source)
    address = addresses.resolve(source) if is_picture and source and not _is_icon(element) else None
    name = collapse_spaces(element.attr("aria-label") or element.attr("title") or "")
    return Run(name, style, "image", address) if address else None


def _is_real(address: str) -> bool:
    return not _is_placeholder(address) and ("/" in address or "." in address)


def _is_placeholder(address: str) -> bool:
    address = address[:_LONGEST_ADDRESS].strip().lower()
    if address in ("", "#") or address.startswith(("data:", "blob:", "about:")):
        return True
    return _PLACEHOLDER.search(address.partition("?")[0].rpartition("/")[2]) is not None


def _lazy_source(image: Element) -> str | None:
    return next(filter(_is_real, filter(None, map(image.attr, _LAZY_SOURCES))), None)


def _source(image: Element) -> str | None:
    source = image.attr("src")
    if source and not _is_placeholder(source):
        return source
    parent = image.parent
    offers = [image]
    if isinstance(parent, Element) and parent.tag == "picture":
        offers += parent.find_all("source", limit=10)
    for offer in offers:
        for name in _SOURCE_SETS:
            candidates = [found for found in _CANDIDATE.findall(offer.attr(name) or "") if _is_real(found[0])]
            if candidates:
                return str(max(candidates, key=lambda found: float(found[1] or 1))[0])
    return None


def _is_icon(image: Element) -> bool:
    sizes = [(image.attr(name) or "").removesuffix("px") for name in ("width", "height")]
    pixels = [int(size) for size in sizes if size.isdecimal() and len(size) < 6]
    return bool(pixels) and max(pixels) <= _ICON_PIXELS


def noscript_images(noscript: Element) -> list[Element]:
    """The picture that a lazy loader offers to readers without scripts, unless it is there already."""
    if noscript.text.strip():
        return []
    neighbour = sibling_element(noscript, before=True) or sibling_element(noscript)
    if neighbour and neighbour.tag == "img" and (_source(neighbour) or _lazy_source(neighbour)):
        return []
    return [image for image in noscript.select("img") if not _is_icon(image)]
