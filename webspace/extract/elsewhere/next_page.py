"""The next page of the same article or thread. The next article, or more of a listing, is not that."""

from __future__ import annotations

import re

from turbohtml import Document

from webspace.extract.elements.links import Addresses
from webspace.extract.select.outline import Outline

_NUMBER = re.compile(
    r"[?&;](?:page|paged|pg|pn|pagenum|page_?no|cp|p)=(?P<query>\d{1,3})(?=&|$)"
    r"|(?:/page[/-]?|/seite-|/p|[/_-])(?P<path>\d{1,3})(?=(?:-1)?(?:\.\w{3,5})?/?(?:\?|$))",
    re.I,
)
# Such a number belongs to the address of a text, which may have pages of its own.
_DIVISION = re.compile(
    r"(?i)(?<![a-z])(?:chap(?:ter|itre)?s?|ch|kapitel|cap[ií]tulo|parts?|teil|sections?|volume|vol|books?|canto"
    r"|episodes?|lessons?|lectures?|units?|modules?|exercises?|psalms?|issues?|day|week)$"
)
# Any other number in an address may as well be that of another article, a section of a law, or a day.
_CALLED_A_PAGE = re.compile(r"(?i)[?&;](?:page|paged|pg|pn|pagenum|page_?no)=\d|/(?:page[/-]?|seite-)\d")
_NUMBER_IN_SECTION = re.compile(r"(?i)/(?:(?:news|blog|posts|articles|stories)/|\?p=)\d+(?:\.\w{3,5})?/?$")
_MOST_PAGES_WITHOUT_PAGER = 9
_DAY = re.compile(r"\d{4}[/-]\d\d?[/-]\d\d?(?:\.\w{3,5})?/?$")
_OFFSET = re.compile(r"[?&;](?:start|offset)=(\d{1,6})(?=&|$)")
_NEXT_PAGE = re.compile(
    r"(?i)\W*(?:next page|nächste seite|page suivante|página siguiente|下一?[页頁]|次のページへ?|次ページ"
    r"|(?:(?:story |article )?continue[ds]?(?: reading)?|read more) (?:on|to) (?:page \d+|(?:the )?next page)"
    r"|weiter auf seite \d+)\W*"
)
_NEXT = re.compile(r"(?i)\W*(?:next|weiter|suivante?|siguiente|次へ)\W*")
_LISTING = re.compile(
    r"(?i)/(?:tags?|categor(?:y|ies)|author|archives?|search|collections?|shop)(?:[/?]|$)|comment-page|[?&][qs]="
)


def find_next_page(
    page: Document, addresses: Addresses, canonical: str | None, *, is_dated: bool
) -> str | None:
    """Shops and indexes have pagers too, and no date. On such a page the link must say "Next page"."""
    own = [url.partition("#")[0] for url in (addresses.url, canonical) if url]
    if not own:
        return None
    marked = page.select("link[rel~=next i][href], a[rel~=next i][href]")
    declared_next = {
        url.partition("#")[0]: None for one in marked if (url := addresses.resolve(one.attr("href") or ""))
    }
    stem, current = _split(own[0])
    stems = {stem, *(_split(url)[0] for url in own[1:])}
    texts: dict[str, set[str]] = {url: set() for url in declared_next}
    earlier = {"1", str(current - 1)}
    for link in page.select("a[href]"):
        text = link.text.strip()
        is_candidate = text in (*earlier, str(current + 1)) or (
            len(text) < 40 and (_NEXT_PAGE.fullmatch(text) or _NEXT.fullmatch(text))
        )
        if is_candidate and (url := addresses.resolve(link.attr("href") or "")):
            texts.setdefault(url.partition("#")[0], set()).add(text)
    leads_back = any(labels & earlier and _split(url)[0] in stems for url, labels in texts.items())
    has_pager = (current == 1 or leads_back) and not _DAY.search(own[0])
    # Some sites label the next article "Next page". Its number follows a section's name, or is high.
    is_article_number = not leads_back and (
        _NUMBER_IN_SECTION.search(own[0]) or current > _MOST_PAGES_WITHOUT_PAGER
    )
    for url, labels in texts.items():
        if not addresses.is_on_this_host(url) or _LISTING.search(url) or url in own:
            continue
        other_stem, number = _split(url)
        is_numbered = str(current + 1) in labels
        is_worded = any(map(_NEXT_PAGE.fullmatch, labels))
        is_declared = url in declared_next
        if not (is_dated or is_worded):
            continue
        if number == current + 1 and other_stem in stems:
            is_page = _CALLED_A_PAGE.search(url) or url.startswith(own[0].rstrip("/") + "/")
            if is_article_number and not is_page:
                continue
            is_next = is_declared or any(map(_NEXT.fullmatch, labels))
            if is_worded or (is_numbered and (is_page or has_pager)) or (is_next and is_page):
                return url
        elif (number == current + 1 and is_numbered and is_worded and is_declared) or (
            is_declared and _is_later_offset(url, own[0])
        ):
            return url
    return None


def _split(url: str) -> tuple[str, int]:
    """An address without its page number, and that number."""
    match = next(reversed(list(_NUMBER.finditer(url))), None)
    number = 1
    if match and not _numbers_a_division(match):
        url, number = url[: match.start()] + url[match.end() :], int(match["query"] or match["path"])
    return re.sub(r"\.\w{3,5}$|[/?&]", "", url.partition(":")[2]), number


def _numbers_a_division(number: re.Match[str]) -> bool:
    """Is it the 2 of "/chapter-2", and not that of "/chapter/page-2" or "/chapter?page=2"?"""
    is_bare = number[0][1:] == number["path"]
    return is_bare and _DIVISION.search(number.string[: number.start()]) is not None


def _is_later_offset(url: str, own: str) -> bool:
    theirs, ours = _OFFSET.search(url), _OFFSET.search(own)
    same_script = url.partition("?")[0] == own.partition("?")[0]
    return same_script and theirs is not None and int(theirs[1]) > (int(ours[1]) if ours else 0)


def is_running_text(outline: Outline) -> bool:
    """Is what was kept one text? A listing is many linked titles, prices or summaries that trail off."""
    kept = [block for block in outline.blocks if block.keep]
    prose = sum(block.size for block in kept if block.size - block.linked > 80)
    if prose <= max(200, 0.5 * sum(block.size for block in kept)):
        return False
    teasers = sum(
        block.text.endswith(("...", "…", "…]")) or (level > 0 and block.linked > 15)
        for block, level in zip(outline.blocks, outline.heading, strict=True)
        if block.keep
    )
    links = sum(block.linked > 0.6 * block.size > 0 for block in kept)
    return teasers < 3 and links < max(5, len(kept) / 8)
