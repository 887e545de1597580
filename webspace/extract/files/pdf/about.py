"""A paper's title, authors, date and identifiers, from its first page and from the file's metadata.

Metadata is often left over from a template or a typesetter, so the page has the last word. What is in doubt
stays blank. The day on which the file was made is not taken for the day of publication.
"""

from __future__ import annotations

import html
import mmap
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from webspace.extract.document import Document, author_line
from webspace.extract.files.markup import SUP, SUP_END, without_marks
from webspace.extract.files.pdf.lines import line_of
from webspace.extract.files.pdf.model import UNSPACED, Page, Paragraph
from webspace.extract.files.properties import real_author, real_title, written_date
from webspace.terminal import one_line

_DOI = re.compile(r"\b10\.\d{4,9}/(?:[^\s\"<>]*[/.-] (?=[a-z]*[\d.]))*[^\s\"<>]+")
_ARXIV = re.compile(
    r"arXiv: ?(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?(?: +\[[\w.-]+\] +(.{10,11}))?", re.I
)
_PUBLISHED = re.compile(
    r"(?:published|available online|publication date|date of publication)(?: online| on)?[: ]+(.{4,20})", re.I
)
_COPYRIGHT = re.compile(
    r"(?:©|copyright) ?(?:© ?)?(?:the author\(?s?\)?,? )?((?:19|20)\d\d)\b(?![-–,] ?\d)", re.I
)
_START_OF_TEXT = re.compile(
    r"\W*(?:a ?b ?s ?t ?r ?a ?c ?t|summary|(?:[1I]\.? )?introduction|key ?words"
    r"|摘 ?要|概要|zusammenfassung|résumé|resumen)",
    re.I,
)
_REFERENCES = re.compile(
    r"\W*(?:\d+\.? )?(?:references|bibliography|works cited|literature|further reading)\W*$", re.I
)
_OF_ANOTHER_WORK = re.compile(
    r"^\W*\d|\b(?:see|data(?:set)?s?|code|erratum|correction|comment on|based on|described|reported)\b", re.I
)
_KIND_OF_ARTICLE = re.compile(
    r"(?:(?:original|research|review|open|short|brief) )*(?:articles?|paper|access|report|letters?|review)"
    r"|contents|table of contents",
    re.I,
)
_NOT_A_PERSON = re.compile(
    r"\b(?:univ|institut|depart|dept|school|college|cent(?:er|re)|laborator|lab\b|research|academy|hospital|faculty"
    r"|inc\b|ltd|gmbh|corp|company|group|team|society|foundation|council|office|ministry|agency|division|science"
    r"|technolog|engineering|report|journal|review|edition|version|draft|paper|chapter|volume|press|author|united"
    r"|google|microsoft|the\b|of\b|for\b|in\b|on\b|ai\b|usa\b|uk\b)|大学|研究|学院",
    re.I,
)
_NAME_WORD = re.compile(
    r"(?:d['’]|al-)?[^\W\d_a-z](?:[^\W\d_]|['’.-])*|van|von|de[rnl]?|d[aiu]|dos|l[ae]|bin|ter"
)
_DEGREE = re.compile(
    r"(?:Ph\.?D|M\.?D|[MB]\.?Sc?|MPH|MA|RN|Jr|(?:(?:Senior|Student) )?(?:Member|Fellow)|IEEE)\.?"
)


def with_about(document: Document, pages: list[Page], info: Mapping[str, str], path: Path) -> Document:
    first = next((page.paragraphs for page in pages[:3] if page.paragraphs), [])
    front = _letters(" ".join(paragraph.text for page in pages[:3] for paragraph in page.paragraphs))
    xmp = _xmp(path)
    declared = real_title(info["Title"]) or real_title(next(iter(_xmp_values(xmp, "dc:title")), ""))
    heading = _title_paragraph(first)
    printed = (
        one_line(re.sub(f"{SUP}[^\\d{SUP_END}]*{SUP_END}|[*∗†‡]+$", "", heading.text)) if heading else ""
    )
    printed = without_marks(printed)
    is_stale = _letters(declared) not in front and len(printed.split()) > 3
    is_cut = _letters(declared) != _letters(printed) and _letters(printed).startswith(_letters(declared))
    title = printed if printed and (is_stale or is_cut) else declared
    heading = next((p for p in first if _letters(p.text) == _letters(title) and not p.is_marginal), heading)

    own = list(takewhile(lambda paragraph: not _REFERENCES.match(paragraph.text), first))
    own += [paragraph for paragraph in first[len(own) :] if paragraph.is_marginal]
    below = first[first.index(heading) + 1 :] if heading else []
    opening = list(takewhile(lambda paragraph: not _START_OF_TEXT.match(paragraph.text), below[:25]))
    stamp = next(filter(None, (_arxiv_stamp(paragraph) for paragraph in own)), None)
    doi = _declared_doi(info, xmp) or _printed_doi(own)
    is_paper = bool(stamp or doi or len(opening) < len(below[:25]))
    names = _xmp_values(xmp, "dc:creator")
    names = [
        name
        for line in (names if names[1:] else [info["Author"] or "".join(names)])
        for name in _split(real_author(line))
    ]
    byline = _byline(opening, is_paper)
    if names and all(_is_printed(name, front) for name in names):
        authors = byline if len(byline) > len(names) else names
    else:
        # Whoever wrote a true title into the metadata probably wrote the authors too.
        is_trusted = (
            bool(declared) and title == declared and not is_paper and all(" " in name for name in names)
        )
        authors = byline or (names if is_trusted else [])
    return replace(
        document,
        title=title,
        authors=tuple(authors),
        author=author_line(authors),
        published=(stamp and written_date(stamp[2] or "")) or _date(own, opening, xmp, is_paper),
        doi=doi,
        arxiv_id=stamp[1] if stamp else None,
        journal=next(iter(_xmp_values(xmp, "prism:publicationName")), None),
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def _xmp(path: Path) -> str:
    """The last packet of XMP that describes a PDF. Pictures in the file may have packets of their own."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = len(data)
        for _ in range(50):
            if (start := data.rfind(b"<x:xmpmeta", 0, end)) < 0:
                break
            packet = data[start : start + 200_000].partition(b"</x:xmpmeta>")[0].decode(errors="replace")
            if re.search(r"application/pdf|xmlns:(?:pdf|prism)=", packet) and "xmpTPg:" not in packet:
                return packet
            end = start
    return ""


def _xmp_values(xmp: str, name: str) -> list[str]:
    found = re.search(rf"<{name}(?: [^>]*)?>(.*?)</{name}>|\s{name}=\"([^\"]*)\"", xmp, re.DOTALL)
    texts = re.split(r"<[^>]*>", found[1] or found[2] or "") if found else []
    return [one_line(html.unescape(text)) for text in texts if text.strip()]


def _title_paragraph(paragraphs: list[Paragraph]) -> Paragraph | None:
    """The largest text near the top of the page, unless it names the journal or a section."""
    placed = [p for p in paragraphs if p.lines and not p.is_marginal]
    sizes = sorted(line.size for paragraph in placed for line in paragraph.lines)
    margins = _letters(" ".join(p.text for p in paragraphs if p.is_marginal))
    opening = (
        list(takewhile(lambda paragraph: not _START_OF_TEXT.match(paragraph.text), placed[:15]))
        or placed[:15]
    )
    candidates = [
        paragraph
        for paragraph in opening
        if 3 < len(paragraph.text) < 300
        and (
            paragraph.lines[0].size > 1.12 * sizes[len(sizes) // 3]
            or (paragraph.level and paragraph is placed[0])
        )
        and not (
            _KIND_OF_ARTICLE.fullmatch(paragraph.text)
            or (_START_OF_TEXT.match(paragraph.text) and len(paragraph.text) < 20)
        )
        and not re.match(
            r"\d{1,2}(?:\.\d+)*\.? |arXiv:|(?:\w+ )?(?:journal|proceedings) of ", paragraph.text, re.I
        )
        and re.search(r"[^\W\d]{2}", paragraph.text)
    ]
    largest = max(candidates, key=lambda paragraph: round(paragraph.lines[0].size), default=None)
    if largest and len(largest.text.split()) < 5 and not UNSPACED.search(largest.text):
        # A journal prints its own name large, above the title.
        later = [
            p
            for p in candidates[candidates.index(largest) + 1 :]
            if len(p.text.split()) > 4 and not _names(p)
        ]
        elsewhere = margins + _letters(
            " ".join(p.text for p in placed[:3] if p is not largest and p not in later)
        )
        if later and (_letters(largest.text) in elsewhere or len(opening) < len(placed[:15])):
            return max(later, key=lambda paragraph: round(paragraph.lines[0].size))
    return largest


def _byline(opening: list[Paragraph], is_paper: bool) -> list[str]:
    """The names under the title. Affiliations may stand among them, in a font of their own."""
    names: list[str] = []
    style = None
    for index, paragraph in enumerate(p for p in opening if p.lines and not p.is_marginal):
        line = paragraph.lines[0]
        if len(paragraph.text) > 300 and not _names(paragraph):
            break
        if style is None and index < 3 and (found := _names(paragraph)):
            if is_paper or found[1:] or paragraph.text.lower().startswith("by "):
                names, style = found, (line.font, round(line.size))
        elif style == (line.font, round(line.size)):
            names += _names(paragraph)
    return list(dict.fromkeys(names))


def _names(paragraph: Paragraph) -> list[str]:
    """The names that a paragraph starts with, if its first line holds nothing else."""
    lines = [
        "; ".join(line_of(part).text for part in line.parts(0.9))
        for line in paragraph.lines
        if line.font == paragraph.lines[0].font
    ]
    best: list[str] = []
    for count in range(1, min(len(lines), 30) + 1):
        for separator in ("; ", " "):
            text = re.sub(f"{SUP}.*?{SUP_END}|[*∗†‡§¶✉\\d]+", ";", separator.join(lines[:count]))
            found = _split(re.sub(r"^(?:by|authors?:) ", "", text, flags=re.I))
            if len(found) >= len(best) and all(map(_is_name, found)):
                best = found
                break
    return best


def _split(names: str) -> list[str]:
    parts = [part.strip() for part in re.split(r"[;·•|、，]|(?:^| )(?:and|und|&|AND) ", without_marks(names))]
    # "Lind, Ada" is one name, and "Ada Lind, Bo Chen" is two.
    is_inverted = all(re.fullmatch(r"[^ ,]+, [^,]+", part) for part in parts if part)
    parts = parts if is_inverted else [name.strip() for part in parts for name in part.split(",")]
    return [part for part in parts if part and not _DEGREE.fullmatch(part)]


def _is_name(text: str) -> bool:
    if _NOT_A_PERSON.search(text):
        return False
    if UNSPACED.match(text):
        return 1 < len(text.replace(" ", "")) < 6
    words = text.split()
    return 1 < len(words) < 6 and all(_NAME_WORD.fullmatch(word) for word in words)


def _is_printed(name: str, front: str) -> bool:
    words = [_letters(word) for word in name.split()]
    return (len(words) > 1 or bool(UNSPACED.match(name))) and all(word in front for word in words)


def _arxiv_stamp(paragraph: Paragraph) -> re.Match[str] | None:
    """An id that stands by itself. One within a sentence is that of another paper."""
    stamp = _ARXIV.search(paragraph.text)
    return stamp if stamp and (stamp[2] or paragraph.is_marginal or not stamp.start()) else None


def _dois(text: str) -> list[str]:
    found = [
        match[0].replace(" ", "").rstrip(".,;:]")
        for match in _DOI.finditer(re.sub(f"{SUP}.*?{SUP_END}", " ", text))
    ]
    found = [doi.rstrip(").") if doi.count(")") > doi.count("(") else doi for doi in found]
    # Templates come with a DOI such as 10.1145/nnnnnnn.nnnnnnn.
    return [doi for doi in found if not re.search(r"(?i)x{4}|n{4}|/1122445\.1122456", doi)]


def _declared_doi(info: Mapping[str, str], xmp: str) -> str | None:
    keys = ("prism:doi", "pdfx:doi", "crossmark:DOI", "dc:identifier")
    fields = [
        *(value for key in keys for value in _xmp_values(xmp, key)),
        info["doi"],
        info["Subject"],
        info["Title"],
    ]
    return next(iter(_dois(" ; ".join(fields))), None)


def _printed_doi(paragraphs: list[Paragraph]) -> str | None:
    """The page's only DOI that is in a margin or on a line of its own, or else its only DOI at all."""
    alone = [
        p.text
        for p in paragraphs
        if p.is_marginal or re.match(r"\W*(?:doi\b|https?://(?:dx\.)?doi|digital object)", p.text, re.I)
    ]
    alone += [
        p.text
        for p in paragraphs
        if re.match(r"citation:|(?:to|how to|please) cite|cite (?:this|as)", p.text, re.I)
    ]
    others = [p.text for p in paragraphs if len(p.text) < 400 and not _OF_ANOTHER_WORK.search(p.text)]
    for texts in (alone, others):
        if found := {doi.lower(): doi for text in texts for doi in _dois(text)}:
            return found.popitem()[1] if len(found) == 1 else None
    return None


def _date(paragraphs: list[Paragraph], opening: list[Paragraph], xmp: str, is_paper: bool) -> str | None:
    short = [paragraph.text for paragraph in paragraphs if len(paragraph.text) < 500]
    stated = [match[1] for text in short for match in _PUBLISHED.finditer(text)] if is_paper else []
    stated += [date for key in ("prism:publicationDate", "prism:coverDate") for date in _xmp_values(xmp, key)]
    lines = [line.text for paragraph in opening[:8] for line in paragraph.lines if len(line.text) < 32]
    stated += [re.sub(r"(?i)^\(?(?:dated?|published):? ", "", text) for text in lines]
    if date := next(filter(None, map(written_date, stated)), None):
        return date
    years = {year for text in short for year in _COPYRIGHT.findall(text)}
    margins = " ".join(paragraph.text for paragraph in paragraphs if paragraph.is_marginal)
    years = years or set(re.findall(r"(?<![\w./–-])((?:19|20)\d\d)(?![\w/–-]|\.\d)", margins))
    return years.pop() if is_paper and len(years) == 1 else None
