"""A paper's title, authors, date and identifiers, from its first page and from the file's metadata.

Metadata is often left over from a template or a typesetter, so the page has the last word. What is in doubt
stays blank. The day on which the file was made is not taken for the day of publication.
"""

from __future__ import annotations

import html
import math
import mmap
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from webspace.extract.document import Document, author_line
from webspace.extract.files.markup import SUP, SUP_END, without_marks
from webspace.extract.files.pdf.byline import byline, in_usual_case, split_names
from webspace.extract.files.pdf.model import START_OF_TEXT, UNSPACED, Line, Page, Paragraph
from webspace.extract.files.properties import real_author, real_title, written_date
from webspace.terminal import one_line
from webspace.text.identifiers import ARXIV_ID, DOI_START

# A DOI that was broken at the end of a line has a space after a slash, a dot or a hyphen.
_DOI = re.compile(rf"\b{DOI_START}(?:[^\s\"<>]*[/.-] (?=[a-z]*[\d.]))*[^\s\"<>]+")
# The stamp in the margin, as in "arXiv:2408.02509v1 [cs.CL] 5 Aug 2024".
_ARXIV = re.compile(rf"arXiv: ?({ARXIV_ID})(?:v\d+)?(?: +\[[\w.-]+\] +(.{{10,11}}))?", re.I)
_PUBLISHED = re.compile(
    r"(?:published|available online|publication date|date of publication)(?: online| on)?[: ]+(.{4,20})", re.I
)
_DATED = re.compile(r"\(?(?:dated|(?:this|draft) version|last (?:updated|revised)):? (.{4,20})", re.I)
_COPYRIGHT = re.compile(
    r"(?:©|copyright) ?(?:© ?)?(?:the author\(?s?\)?,? )?((?:19|20)\d\d)\b(?![-–,] ?\d)", re.I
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
    opening = list(takewhile(lambda paragraph: not START_OF_TEXT.match(paragraph.text), below[:25]))
    stamp = next(filter(None, (_arxiv_stamp(paragraph) for paragraph in own)), None)
    doi = _declared_doi(info, xmp) or _printed_doi(own)
    is_paper = bool(stamp or doi or len(opening) < len(below[:25]))
    names = _xmp_values(xmp, "dc:creator")
    names = [
        name
        for line in (names if names[1:] else [info["Author"] or "".join(names)])
        for name in split_names(real_author(line))
    ]
    printed_names = byline(_lines_under(heading, first), is_paper) if heading else []
    if names and all(_is_printed(name, front) for name in names):
        authors = printed_names if len(printed_names) > len(names) else names
    else:
        # Whoever wrote a true title into the metadata probably wrote the authors too.
        is_trusted = (
            bool(declared) and title == declared and not is_paper and all(" " in name for name in names)
        )
        authors = printed_names or (names if is_trusted else [])
    authors = [in_usual_case(name) for name in authors]
    return replace(
        document,
        title=title,
        authors=tuple(authors),
        author=author_line(authors),
        published=(stamp and written_date(stamp[2] or "")) or _date(own, opening, xmp, doi, is_paper),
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
    placed = [paragraph for paragraph in paragraphs if paragraph.lines and not paragraph.is_marginal]
    sizes = sorted(line.size for paragraph in placed for line in paragraph.lines)
    opening = list(takewhile(lambda paragraph: not START_OF_TEXT.match(paragraph.text), placed[:30]))
    has_abstract = 0 < len(opening) < len(placed[:30])

    def stands_out(paragraph: Paragraph) -> bool:
        line, usual = paragraph.lines[0], sizes[len(sizes) // 3]
        is_first_heading = bool(paragraph.level) and paragraph is placed[0]
        return line.size > 1.12 * usual or is_first_heading or (has_abstract and line.is_bold)

    candidates = [
        p for p in (opening if has_abstract else placed[:15]) if stands_out(p) and _could_be_title(p.text)
    ]
    largest = max(candidates, key=_size, default=None)
    if largest is None or len(largest.text.split()) > 4 or UNSPACED.search(largest.text):
        return largest
    # A journal prints its own name large, above the title.
    later = candidates[candidates.index(largest) + 1 :]
    later = [p for p in later if len(p.text.split()) > 4 and not _names_people(p)]
    is_repeated = any(p.is_marginal and _letters(largest.text) in _letters(p.text) for p in paragraphs)
    return max(later, key=_size) if later and (has_abstract or is_repeated) else largest


def _names_people(paragraph: Paragraph) -> bool:
    """Raised numbers point to affiliations. A title's own footnote has a sign, such as a star."""
    return bool(re.search(rf"{SUP}\w", paragraph.text) or byline(paragraph.lines, True))


def _size(paragraph: Paragraph) -> int:
    return round(paragraph.lines[0].size) if paragraph.lines else 0


def _could_be_title(text: str) -> bool:
    is_section = re.match(r"\d{1,2}(?:\.\d+)*\.? ", text) or (START_OF_TEXT.match(text) and len(text) < 20)
    is_masthead = _KIND_OF_ARTICLE.fullmatch(text) or re.match(
        r"(?i)arXiv:|(?:\w+ )?(?:journal|proceedings) of |[A-Z-]*\d{4}[\dA-Z-]*$", text
    )
    return 3 < len(text) < 300 and bool(re.search(r"[^\W\d]{2}", text)) and not (is_section or is_masthead)


def _lines_under(title: Paragraph, paragraphs: list[Paragraph]) -> list[Line]:
    """The lines between a title and the abstract, wherever the reading order has put them."""
    lines = [line for p in paragraphs if not p.is_marginal for line in p.lines]
    lines = [line for line in lines if title.lines and line.y > title.lines[-1].bottom]
    end = min((line.top for line in lines if START_OF_TEXT.match(line.text)), default=math.inf)
    return [line for line in lines if line.y < end]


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


def _date(
    paragraphs: list[Paragraph], opening: list[Paragraph], xmp: str, doi: str | None, is_paper: bool
) -> str | None:
    short = [paragraph.text for paragraph in paragraphs if len(paragraph.text) < 500]
    stated = [match[1] for text in short for match in _PUBLISHED.finditer(text)] if is_paper else []
    stated += [date for key in ("prism:publicationDate", "prism:coverDate") for date in _xmp_values(xmp, key)]
    lines = [line.text for paragraph in opening[:8] for line in paragraph.lines if len(line.text) < 32]
    stated += [re.sub(r"(?i)^\(?(?:dated?|published):? ", "", text) for text in lines]
    stated += [match[1] for p in paragraphs for line in p.lines if (match := _DATED.match(line.text))]
    if date := next(filter(None, map(written_date, stated)), None):
        return date
    years = {year for text in short for year in _COPYRIGHT.findall(text)}
    # The line that gives the paper's DOI, as in "Annals 160 (2008), 17–46 https://doi.org/…".
    years = years or {
        year for text in short if doi and doi in text for year in re.findall(r" \(((?:19|20)\d\d)\)", text)
    }
    margins = " ".join(paragraph.text for paragraph in paragraphs if paragraph.is_marginal)
    years = years or set(re.findall(r"(?<![\w./–-])((?:19|20)\d\d)(?![\w/–-]|\.\d)", margins))
    return years.pop() if is_paper and len(years) == 1 else None
