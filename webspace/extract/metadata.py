"""Title, author, date, language and site name, from what the page declares and what it shows."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from datetime import date
from typing import Any

from turbohtml import Document, unescape

from webspace.extract.tree import PageBlock, collapse_spaces

TITLE_SEPARATOR = re.compile(r" +(?:[-–—·•»/]|::) +| *[|｜／] *|(?<=[^ -~])_|_(?=[^ -~])")
_AUTHOR_KEYS = (
    "citation_author",
    "author",
    "article:author",
    "dc.creator",
    "dcterms.creator",
    "parsely-author",
    "byl",
)
_DATE_KEYS = (
    "article:published_time", "citation_publication_date", "citation_date", "datepublished", "dc.date.issued",
    "dcterms.issued", "dcterms.created", "dc.date",
    "parsely-pub-date", "pubdate", "publishdate", "publish-date", "date",
)  # fmt: skip
_BYLINES = (
    "[itemprop=author] [itemprop=name]",
    "a[rel~=author], [itemprop=author]:not(meta)",
    ".author-name, .byline__name, .byline .author, .author .fn",
    ".byline, .author, .post-author, .entry-author",
)
_DATELINES = (
    "[itemprop=datePublished], time[pubdate], time.published, .published",
    "article time, main time",
    ".post-date, .entry-date, .dateline, .byline, .date, time",
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE_FORMS = (
    r"(?P<y>\d{4})[-/.年] ?(?P<m>\d\d?)[-/.月] ?(?P<d>\d\d?)",
    r"(?P<m>[a-z]{3})[a-z]*\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{4})",
    r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)? (?P<m>[a-z]{3})[a-z]*\.?,? (?P<y>\d{4})",
    r"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4})",
)
_CREDIT = re.compile(
    r"^(?:(?:Written |Posted )[Bb]y:?|By:?|Author:) ([A-Z].*)"
    r"|(?:作者|记者|記者|著者|撰文)[ :：/／]+([^\s|｜]+)"
)
_SCRIPTS = ("[\u4e00-\u9fff]", "[\u3040-\u30ff]", "[\uac00-\ud7a3]")
_WORKS = re.compile(r"Article|Posting|Report|Recipe|Review|WebPage|Question|Book")


@dataclass(frozen=True)
class Metadata:
    title: str
    author: str | None
    published: str | None
    language: str | None
    site_name: str | None


def declared_titles(page: Document) -> list[str]:
    """What the page calls itself in its head, the social title first."""
    social = page.select_one("meta[property='og:title'], meta[name='og:title'], meta[name='twitter:title']")
    title = page.select_one("title:not(svg *)")
    texts = ((social and social.attr("content")) or "", title.text if title else "")
    return [title for title in (collapse_spaces(text[:1000]) for text in texts) if title]


def read_metadata(
    page: Document, titles: list[str], blocks: list[PageBlock], headline: int | None
) -> Metadata:
    meta: dict[str, list[str]] = {}
    for tag in page.select("meta[content]"):
        key = tag.attr("property") or tag.attr("name") or tag.attr("itemprop") or tag.attr("http-equiv") or ""
        if value := collapse_spaces((tag.attr("content") or "")[:1000]):
            meta.setdefault(key.lower(), []).append(value)
    works = _linked_data(page)
    site = next(
        iter(meta.get("og:site_name") or meta.get("application-name") or _names(works, "publisher")), None
    )
    title, rest = _title(titles, "" if headline is None else blocks[headline].text, site)
    credits = [] if headline is None else _credit_lines(blocks, headline)
    author = _author(page, meta, works) or next(filter(None, map(_credited, credits)), None)
    published = _published(page, meta, works) or next(filter(None, map(parse_date, credits)), None)
    return Metadata(title, author, published, _language(page, meta) or _by_script(blocks), site or rest)


def _credit_lines(blocks: list[PageBlock], headline: int) -> list[str]:
    """The short lines under the headline, and the one above it. A date in a sentence is not the page's."""
    near = [*blocks[headline + 1 : headline + 5], *blocks[max(headline - 1, 0) : headline]]
    return [
        block.text
        for block in near
        if block.kind == "text" and 0 < block.size < 100 and not block.text.endswith((".", "。"))
    ]


def _credited(line: str) -> str | None:
    match = _CREDIT.search(line)
    return _person(match[1] or match[2]) if match else None


def _title(titles: list[str], headline: str, site: str | None) -> tuple[str, str | None]:
    """The title without the site's name, and that name if it was part of the title."""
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


def _linked_data(page: Document) -> list[dict[str, Any]]:
    """The JSON-LD objects that describe a work, with references to other objects filled in."""
    objects: list[dict[str, Any]] = []
    for script in page.select("script[type='application/ld+json']")[:20]:
        try:
            data = json.loads(script.text, strict=False)
        except (ValueError, RecursionError):
            continue
        for item in _listed(data):
            if isinstance(item, dict):
                objects += [one for one in (item, *_listed(item.get("@graph"))) if isinstance(one, dict)]
    by_id = {str(one["@id"]): one for one in objects if "@id" in one and "name" in one}
    works = [one for one in objects if _WORKS.search(str(one.get("@type")))]
    for work in works:
        for key in ("author", "publisher"):
            work[key] = [
                by_id.get(str(v.get("@id")), v) if isinstance(v, dict) else v for v in _listed(work.get(key))
            ]
    return sorted(works, key=lambda work: "WebPage" in str(work["@type"]))


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _names(works: list[dict[str, Any]], key: str) -> list[str]:
    for work in works:
        values = (value.get("name") if isinstance(value, dict) else value for value in work[key])
        if names := [
            name for value in values if isinstance(value, str) and (name := collapse_spaces(unescape(value)))
        ]:
            return names
    return []


def _author(page: Document, meta: dict[str, list[str]], works: list[dict[str, Any]]) -> str | None:
    for values in (_names(works, "author"), *(meta.get(key, []) for key in _AUTHOR_KEYS)):
        if names := [name for name in map(_person, values) if name]:
            return ("; " if any("," in name for name in names) else ", ").join(dict.fromkeys(names[:20]))
    for selector in _BYLINES:
        element = page.select_one(selector)
        if (
            element
            and not element.closest("[class*=comment]:not(body, article), #comments")
            and (name := _person(element.text[:400]))
        ):
            return name
    return None


def _person(text: str) -> str | None:
    name = re.sub(r"(?i)^.{0,40}?\bby:? |^(?:author|von|par):? ", "", collapse_spaces(text))
    name = re.split(r" [|·•–—-] |,? (?:on|am) |,? (?:\w+ \d|\d)", name)[0].strip(" ,")
    return name if 1 < len(name) <= 80 and "/" not in name else None


def _published(page: Document, meta: dict[str, list[str]], works: list[dict[str, Any]]) -> str | None:
    declared = [
        *(work.get("datePublished") for work in works),
        *(meta.get(key, [""])[0] for key in _DATE_KEYS),
    ]
    for value in declared:
        if isinstance(value, str) and value and (day := parse_date(value)):
            return day
    for selector in _DATELINES:
        element = page.select_one(selector)
        if element and (
            day := parse_date(element.attr("datetime") or element.attr("content") or element.text)
        ):
            return day
    return None


def parse_date(text: str) -> str | None:
    """The first date in the text as YYYY-MM-DD. Forms that could be day-first or month-first are skipped."""
    text = collapse_spaces(text[:300]).lower()
    for form in _DATE_FORMS:
        if match := re.search(form, text):
            try:
                month = int(match["m"]) if match["m"].isdecimal() else _MONTHS.index(match["m"]) + 1
                day = date(int(match["y"]), month, int(match["d"]))
            except ValueError:
                continue
            if day.year > 1000:
                return day.isoformat()
    return None


def _by_script(blocks: list[PageBlock]) -> str | None:
    """Chinese, Japanese and Korean show in their letters; other languages share theirs."""
    sample = "".join(block.text[:200] for block in blocks[:500] if block.keep)
    han, kana, hangul = (len(re.findall(script, sample)) for script in _SCRIPTS)
    if 2 * (han + kana + hangul) <= len(sample):
        return None
    return "ko" if hangul > han else "ja" if 10 * kana > han else "zh"


def _language(page: Document, meta: dict[str, list[str]]) -> str | None:
    root = page.root
    declared = (
        root and (root.attr("lang") or root.attr("xml:lang")),
        *meta.get("content-language", ()),
        *meta.get("og:locale", ()),
    )
    for value in declared:
        if match := re.match(r"\s*([A-Za-z]{2,3})((?:[-_][A-Za-z0-9]{2,8})*)(?![\w-])", value or ""):
            return match[1].lower() + match[2].replace("_", "-")
    return None
