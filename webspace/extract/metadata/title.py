"""The title of a page, without the name of its site."""

from __future__ import annotations

import re

TITLE_SEPARATOR = re.compile(r" +(?:[-–—·•»/]|::) +| *[|｜／] *|(?<=[^ -~])_|_(?=[^ -~])")
_STANDING = (
    r"(?:retracted|withdrawn|corrected|superseded|deprecated|obsolete|retraction|expression of concern)"
    r"(?: article)?|zurückgezogen|rétracté|retractado|已?撤[稿回]"
)
# A publisher may put such a label in the page's title alone, and leave the headline as it was.
_LABEL = re.compile(rf"^({_STANDING}) ?(?:[:：]|[-–—] )|[\[(（【]({_STANDING})[\])）】]", re.IGNORECASE)


def read_title(titles: list[str], headline: str, site: str | None) -> tuple[str, str | None]:
    """The title without the site's name, and that name if it was part of the title."""
    title, site_in_title = _without_site(titles, headline, site)
    for match in filter(None, map(_LABEL.search, titles)):
        label = match[1] or match[2]
        if label.casefold() not in title.casefold():
            title = f"{label}: {title}"
    return title, site_in_title


def _without_site(titles: list[str], headline: str, site: str | None) -> tuple[str, str | None]:
    for title in reversed(titles):
        parts = TITLE_SEPARATOR.split(title)
        named_after_site = (
            len(parts) > 1 and headline == (site or parts[-1]) and len(parts[0]) > len(headline)
        )
        if headline and headline.casefold() in title.casefold() and not named_after_site:
            leads = (
                title.casefold().startswith(headline.casefold())
                and parts[-1].casefold() not in headline.casefold()
            )
            return headline, parts[-1] if len(parts) > 1 and leads else None
    if not titles or (len(headline) > 20 and headline != site):
        return headline, None
    title = titles[0]
    separators = list(TITLE_SEPARATOR.finditer(title))
    if separators and site and title[: separators[0].start()].casefold() == site.casefold():
        return title[separators[0].end() :] or title, None
    if separators:
        head, tail = title[: separators[-1].start()], title[separators[-1].end() :]
        if head and (tail.casefold() == (site or "").casefold() or "|" in separators[-1][0]):
            return head, tail or None
    return title, None
