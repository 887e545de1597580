"""Who wrote the page: every author, in order, as the name is printed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from webspace.extract.classes import Classes
from webspace.extract.metadata.bylines import NOT_THE_ARTICLE
from webspace.extract.metadata.declared import Declared
from webspace.extract.tree import PageBlock, ancestors, collapse_spaces

_TAGS = (
    "author", "article:author", "dc.creator", "dcterms.creator", "parsely-author", "byl", "sailthru.author",
    "cxenseparse:author",
)  # fmt: skip
_EXACT_NAMES = "[itemprop=author] [itemprop=name], .ltx_personname"
_MARKED_NAMES = (
    "a[rel~=author], [itemprop=author]:not(meta)",
    ".author-name, .byline__name, .byline .author, .author .fn",
    "[class*=author i][class*=name i]",
    ".byline, .author, .post-author, .entry-author",
)
_BY = (
    r"(?:(?:written|posted|text|words|story|article|recipe|authored|published|reported) )?by"
    r"|authors?|contributors?|von|par|por|autor(?:in)?|auteur"
)
_CREDIT = re.compile(rf"(?:^|(?<=\d{{4}}) ?|[|·•—–] ?)(?i:{_BY})(?::? |:|(?=[A-Z][a-z])|$)(.*)")
_CJK_CREDIT = re.compile(r"(?:作者|记者|記者|著者|撰文|撰稿|执笔)[ :：/／]+([^|｜()（）\d]+)")
_AUTHOR_NAMES = re.compile(r"author|byline|writer", re.I)
_AUTHOR_ADDRESS = re.compile(r"/(?:authors?|autor(?:en)?|by|writers?|contributors?|staff|profiles?|people)/.")
_AFTER_NAMES = re.compile(r" ?[|·•⋅»<] ?| [–—-] |,? (?:on|am) |[,.]? (?:[A-Z][a-z]{2,8}\.? \d|\d)| \S+@")
_AFTER_PERSON = re.compile(r" (?:in|for|at|/) | ?\(")
_BETWEEN_NAMES = re.compile(r",? (?:and|und|et|&) |[,;] |、")
_PARTICLE = re.compile(r"van|von|de[rnl]?|d[aiu]|dos|l[ae]|bin|al|ten|ter")
_NOT_A_NAME = re.compile(
    r"(?i)\b(?:by|written|posted|published|updated|reviewed|authors?|about|share|read|more|view|posts?|articles?"
    r"|admin|default|follow|home|blog|contact|bio|min|our|all|editor|writer|reporter|expert|manager|director|founder|senior|the"
    r"|analyst|specialist|correspondent|columnist|marketing|content|department|university|institute|services)\b"
)
_LONGEST_NAME = 80


def scholarly_authors(declared: Declared, *, is_paper: bool) -> list[str]:
    """Two authors of a paper may share a name, so a repeat is dropped only when the whole list repeats."""
    names = declared.values("citation_author", "eprints.creators_name")
    if not names and (joined := declared.first("citation_authors")):
        names = joined.split(";" if ";" in joined or joined.count(",") == 1 else ",")
    if not names and is_paper:
        names = declared.values("dc.creator", "dcterms.creator", "dc.creator.personalname", "dc.contributor")
    if len(names) == 1:
        names = names[0].split(";")
    names = list(filter(None, map(str.strip, names)))
    half = len(names) // 2
    return names[:half] if names[:half] == names[half:] else names


def read_authors(classes: Classes, declared: Declared, lines: list[PageBlock], site: str | None) -> list[str]:
    stated = [names for values in _statements(declared) if (names := _names_in_values(values))]
    # Many sites name themselves as the author of everything, and the writer only in the byline.
    own = next((names for names in stated if not _is_the_site(names[0], site)), [])
    shown = next(filter(None, _bylines(lines)), [])
    if own:
        return shown if len(shown) > len(own) and set(own) <= set(shown) else own
    return (
        shown
        or _marked_names(classes, _EXACT_NAMES)
        or next(filter(None, _marked_in(lines)), [])
        or _marked_names(classes, *_MARKED_NAMES)
        or next(iter(stated), [])
    )


def _statements(declared: Declared) -> Iterator[list[str]]:
    yield declared.of_work("author")
    yield from map(declared.values, _TAGS)
    if (declared.first("twitter:label1") or "").lower() == "written by":
        yield declared.values("twitter:data1")


def _is_the_site(name: str, site: str | None) -> bool:
    name, site = name.casefold(), (site or "").casefold()
    return name in ("admin", "administrator") or bool(site and (name in site or name.startswith(site)))


def _names_in_values(values: list[str]) -> list[str]:
    """A declared value is one name, unless it plainly lists several people."""
    names: list[str] = []
    for value in values:
        text = _names_part(value)
        parts = _BETWEEN_NAMES.split(text)
        people = list(takewhile(_is_full_name, parts))
        has_job_title = bool(people) and text.startswith(f"{people[0]},") and bool(_NOT_A_NAME.search(text))
        if len(people) > 1 or has_job_title:
            names += people
        elif 1 < len(text) <= _LONGEST_NAME and "/" not in text and not text.isdecimal():
            names.append(text)
    return list(dict.fromkeys(names))


def _names_part(text: str) -> str:
    credit = _CREDIT.match(text)
    # In "Contributors to Wikimedia projects", the first word is part of the name.
    is_labelled = credit and not re.match("(?:to|of|at|for) ", credit[1])
    return _AFTER_NAMES.split(credit[1] if credit and is_labelled else text)[0].strip(" ,")


def _is_full_name(text: str) -> bool:
    """Is it written as a person's name is: two to five capitalised words, or a few Chinese characters?"""
    if re.fullmatch("[\u4e00-\u9fff]{2,4}", text):
        return True
    parts = [word for word in text.split() if not _PARTICLE.fullmatch(word)]
    capitalised = all(word[0].isupper() and re.fullmatch(r"(?:[^\W\d]|[.'’-])+", word) for word in parts)
    return 2 <= len(parts) <= 5 and capitalised and not text.isupper() and not _NOT_A_NAME.search(text)


def _people(text: str, *, credited: bool = False) -> list[str]:
    """The names that a line opens with. After "By", a single word or a team counts too."""
    parts = _BETWEEN_NAMES.split(_AFTER_PERSON.split(_names_part(text))[0])
    people = list(takewhile(_is_full_name, parts))
    first = parts[0]
    if people or not credited or not 1 < len(first) < 30 or _NOT_A_NAME.search(first.removeprefix("The ")):
        return people
    # "By focusing on the tiles" opens a sentence, but "by mudlark on 3 May" names a user.
    is_user = " " not in first and (text.endswith(first) or re.search(r"\d", text) is not None)
    is_team = first[0].isupper() and first.count(" ") < 3 and not first.endswith(".")
    return [first] if is_user or is_team else []


def _bylines(lines: list[PageBlock]) -> Iterator[list[str]]:
    """The names in each line that says "By"."""
    for number, line in enumerate(lines):
        if credit := _CREDIT.search(line.text):
            text = credit[1] or "".join(one.text for one in lines[number + 1 : number + 2])
            linked = [
                run.text.strip() for run in line.runs if run.style.href and _is_full_name(run.text.strip())
            ]
            people = _people(text, credited=True)
            yield linked if linked and text.startswith(linked[0]) and len(people) < 2 else people
        elif credit := _CJK_CREDIT.search(line.text):
            yield list(takewhile(re.compile("[^:：，。]{2,8}").fullmatch, re.split("[ 、]+", credit[1])))


def _marked_in(lines: list[PageBlock]) -> Iterator[list[str]]:
    """The names in each line that a class or a link marks as an author's."""
    for line in lines:
        marked = (
            run.text.strip()
            for run in line.runs
            if _AUTHOR_NAMES.search(run.style.names) or _AUTHOR_ADDRESS.search(run.style.href or "")
        )
        yield list(dict.fromkeys(name for text in marked for name in _people(text)))
        holders = (box for box in islice(ancestors(line.parent), 3) if box.end - box.start < 8)
        if any(_AUTHOR_NAMES.search(box.names) for box in holders):
            yield _people(line.text) or _people(line.runs[0].text)


def _marked_names(classes: Classes, *selectors: str) -> list[str]:
    """The first name that is marked as an author's anywhere on the page, with the names beside it."""
    for selector in selectors:
        elements = [one for one in classes.select(selector)[:50] if not one.closest(NOT_THE_ARTICLE)]
        if not elements:
            continue
        beside = set(islice(elements[0].ancestors, 2))
        together = (one for one in elements if not beside.isdisjoint(islice(one.ancestors, 2)))
        texts = (collapse_spaces(one.text[:400]) for one in together)
        if names := [name for text in texts for name in _people(text, credited=True)]:
            return list(dict.fromkeys(names))
    return []
