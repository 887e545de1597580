"""Find the addresses that are written out in a block's text: URLs, DOIs and arXiv ids."""

from __future__ import annotations

import re

from webspace.notes.model import LINK, LINK_END, MASK, Link, NoteBlock
from webspace.text.identifiers import ARXIV_ID, DOI_START

_CJK = "\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_REST = rf"""(?:
    [^\s<>()"“”「」『』（）【】《》。，、；！？：↩{LINK}{LINK_END}{MASK}\ue200-\ue2ff]
    | \([^\s(){LINK}]*+\)  # as in Wikipedia's /Mercury_(planet)
)++"""
_WRITTEN = re.compile(
    rf"https?://{_REST} | (?i:doi):\ ?{DOI_START}{_REST} | (?i:arxiv:\ ?(?:{ARXIV_ID})(?:v\d+)?)", re.X
)
# A list of references may leave out the "doi:" or the "https://".
_UNLABELLED = re.compile(
    rf"(?<![\w/.])(?:(?P<doi>{DOI_START}{_REST}) | (?P<site>www\.[\w-]+\.{_REST}))"
    rf"| (?i:arxiv\ (?:preprint\ )?|abs/)(?P<arxiv>\d{{4}}\.\d{{4,5}})",
    re.X,
)
_CITABLE = re.compile(r"https?://|@|doi:|arxiv:|(?:.*[/\\])?source[/\\](?:\.private[/\\])?[^/\\]+$", re.I)
_MARK_AFTER = re.compile(r"\[\d[\d,–-]*\]")
# Such words start a part of an address only after a separator: /wiki/湿地, ?q=湿地.
_GLUED_WORDS = re.compile(rf"(?<![{_CJK}/=_+:#(&-])[{_CJK}]")
_PARTICLE = re.compile(
    r"(?<=/)(?:[的にをではがのと]|에|의|(?:报道|報導|显示|顯示|指出)$)|によ[るれ]|を参照|(?<=[\u4e00-\u9fff])的"
)
_NAMED_PAGE = re.compile(r"/(?:wiki|item|tags?|category|topics?|search|zh-\w+)/|=")
_DIGITS_IN_A_NAME = re.compile(rf"(?<=[{_CJK}])[A-Za-z\d]+(?=[{_CJK}])")


def is_citable(address: str) -> bool:
    """Whether it is on the web, an identifier, a key or a file of the space's sources."""
    return bool(_CITABLE.match(address))


def link_written_addresses(block: NoteBlock) -> None:
    text, links = block.masked(), []
    position = 0
    while match := _WRITTEN.search(text, position):
        is_glued = bool(re.match(f"[{_CJK}]", text[max(0, match.start() - 1) : match.start()]))
        address = _trimmed(match[0], is_glued)
        position = match.start() + len(address)
        links.append(Link(match.start(), position, address.replace(" ", "")))
    if links:
        block.add_links(links)


def unlabelled_address(entry: str) -> str:
    """The DOI, arXiv id or site that an entry gives without saying so; "" if it has none."""
    match = _UNLABELLED.search(entry)
    if not match:
        return ""
    scheme = {"doi": "doi:", "site": "https://", "arxiv": "arXiv:"}[str(match.lastgroup)]
    return scheme + _trimmed(match[str(match.lastgroup)], is_glued=False)


def _trimmed(address: str, is_glued: bool) -> str:
    """Without what follows it. Chinese and Japanese put no space between an address and the next word."""
    if mark := _MARK_AFTER.search(address):
        address = address if address[mark.end() : mark.end() + 1] == "=" else address[: mark.start()]
    if words := _GLUED_WORDS.search(_DIGITS_IN_A_NAME.sub(lambda match: "_" * len(match[0]), address)):
        address = address[: words.start()]
    if (
        is_glued
        and not _NAMED_PAGE.search(address)
        and (words := re.search(f"[{_CJK}]++(?![/.]\\w)", address))
    ):
        address = address[: words.start()]
    elif (particle := _PARTICLE.search(address)) and (is_glued or not _NAMED_PAGE.search(address)):
        address = address[: particle.start()]
    return address.rstrip(".,;:!?'’]*|")
