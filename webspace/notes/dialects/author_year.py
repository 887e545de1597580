"""(Author, year) and Author (year), joined to the report's list or else to the space's bibliography."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from webspace.notes.dialects.dialect import Dialect, Draft, Example, Marks
from webspace.notes.model import LINK, LINK_END, Link, NoteBlock, unlinked
from webspace.notes.references.entries import YEAR, Entry
from webspace.text.dates import ENGLISH_MONTHS

_MONTHS = frozenset(month.title() for month in ENGLISH_MONTHS)
_WORD = r"(?:[A-ZÀ-ÞĀ-žΑ-ΩА-Я][\w'’.-]{0,40}+|(?:(?!等)[\u4e00-\u9fff]){2,4}+)"
_PARTICLE = r"(?:van|von|de[rnl]?|d[aiu]|l[ae]|dos|ten|ter|of|for|on|the)"
_OTHERS = r"(?:,?\s(?:et\.?\sal\b\.?|and\s(?:colleagues|others|co-?workers)|u\.\s?a\.)|等人?|ほか)"
_JOINER = r"(?:,?\s(?:and|&|und|et|y|e)\s|,\s|\s?/\s?|[、和与])"
_NAME = rf"(?:{_PARTICLE}\s){{0,2}}(?:d['’]|al-)?{_WORD}(?:\s(?:{_PARTICLE}\s){{0,2}}{_WORD}){{0,7}}+"
_AUTHORS = rf"(?P<names>{_NAME}(?:{_JOINER}{_NAME}){{0,5}}+)(?P<others>{_OTHERS})?"
_YEARS = rf"(?P<years>(?:\d{{4}}/)?{YEAR}(?:\s?[,;]\s?(?:{YEAR}|[a-z]\b(?!\.)))*)"
_PAGES = r"(?:[,:]\s?(?:(?i:pp?|S|ch(?:ap)?|para|sec|fig|table|chapter)\.?\s?)?[\divx][\w–,\s-]{0,15})?"

_PARENTHESES = re.compile(r"[(\[（](?P<inside>[^()（）\x01\x02]{3,600}?)(?:[)）]|\](?!,))")
# "WHO [World Health Organization], 2020" gives a name in two forms.
_CITATION = re.compile(rf"(?<!\w){_AUTHORS}(?:\s\[\w+\])?(?P<comma>[,，])?\s?{_YEARS}{_PAGES}", re.VERBOSE)
_ONLY_YEARS = re.compile(rf"{_YEARS}{_PAGES}", re.VERBOSE)
_AUTHORS_BEFORE = re.compile(rf"(?<![a-zA-Z]){_AUTHORS}(?:['’]s?)?\s?$", re.VERBOSE)
_IBID = re.compile(rf"(?i:ibid|ebd|idem)\b\.?{_PAGES}", re.VERBOSE)
_SIGNALS = re.compile(
    r"\b(?:see|also|e\.g|i\.e|cf|vgl|but|and|as|cited|quoted|reviewed|in|for|a|review|example|emphasis|added)\b|\W",
    re.IGNORECASE,
)
_REPORTS = re.compile(
    r"\s(?:also\s)?(?:found|show|report|argue|note|observe|suggest|describe|propose|estimate|conclude|claim)"
)
_IN_THE_SENTENCE = rf"(?:(?![.!?]\W?\s[A-Z]|。)[^{LINK}{LINK_END}])*+"
_LINK_AFTER = re.compile(_IN_THE_SENTENCE + LINK)
_LINK_BEFORE = re.compile(rf"{LINK_END}(?!\)?\s[A-Z]){_IN_THE_SENTENCE}$")
_LONGEST_AUTHORS = 120
_LONGEST_SENTENCE = 500
_NO_WORK = (
    "No entry of the report's references, and no work of the space, matches {cited}. "
    "Add the work to the list with its address, or import it."
)
_SEVERAL_WORKS = (
    "Several works match {cited}. Tell them apart with a letter after the year, or cite one by a link."
)


@dataclass(frozen=True)
class _Cited:
    """One work, as the text names it."""

    span: tuple[int, int]
    names: str
    year: str
    has_others: bool
    #: Whether it has the form of a citation even if no work matches. "(Paris 2015)" has not.
    is_plain: bool
    #: Whether the names are words of the sentence, as in "Osei (2023) found".
    is_narrative: bool = False


def _marks(draft: Draft) -> Marks:
    previous: list[Link] = []
    for block, match in draft.find(_PARENTHESES, in_footnotes=True):
        if _IBID.fullmatch(match["inside"]):
            marks = [replace(mark, start=match.start(), end=match.end(), names="") for mark in previous[-1:]]
        else:
            marks = list(filter(None, (_mark(draft, block, cited) for cited in _cited_in(match))))
        previous = marks or previous
        yield from ((block, mark) for mark in marks)


def _cited_in(parentheses: re.Match[str]) -> Iterator[_Cited]:
    inside, start = parentheses["inside"], parentheses.start()
    if years := _ONLY_YEARS.fullmatch(inside):
        before = parentheses.string[max(0, start - _LONGEST_AUTHORS) : start]
        if authors := _AUTHORS_BEFORE.search(before):
            is_plain = bool(authors["others"] or _REPORTS.match(parentheses.string, parentheses.end()))
            for year in _each_year(years["years"]):
                yield _Cited(
                    parentheses.span(), authors["names"], year, bool(authors["others"]), is_plain, True
                )
        return
    # In "(a rise of 40%; Marlow, 2021)", the remark stays in the sentence.
    only_cites = not _SIGNALS.sub("", _CITATION.sub("", inside))
    for match in _CITATION.finditer(parentheses.string, *parentheses.span("inside")):
        has_several = bool(match["others"] or re.search(" & | and ", match["names"]))
        is_punctuated = bool(match["comma"]) or ";" in inside
        is_plain = has_several or (is_punctuated and only_cites and match["names"] not in _MONTHS)
        span = parentheses.span()
        if not only_cites:
            before = parentheses.string[start : match.start()]
            span = start + len(before.rstrip(" ;,")), match.end()
        for year in _each_year(match["years"]):
            yield _Cited(span, match["names"], year, bool(match["others"]), is_plain)


def _each_year(years: str) -> list[str]:
    """ "2019a, b" is 2019a and 2019b. Of "1859/1964", a list gives the second."""
    found: list[str] = []
    for year in re.split(r"\s?[,;]\s?", years.rpartition("/")[2]):
        found.append(found[-1][:4] + year if len(year) == 1 else year)
    return found


def _mark(draft: Draft, block: NoteBlock, cited: _Cited) -> Link | None:
    names, entries = _matching(draft, cited)
    if not entries and (not cited.is_plain or _only_names_a_link(draft, block, cited)):
        return None
    label = unlinked(f"{names}{' et al.' if cited.has_others else ''} {cited.year}")
    return Link(
        *cited.span,
        "",
        label=label,
        entry=entries[0] if len(entries) == 1 else None,
        problem=(_SEVERAL_WORKS if entries else _NO_WORK).format(cited=label),
        names=unlinked(names) if cited.is_narrative else "",
        covers_paragraph=False,
    )


def _only_names_a_link(draft: Draft, block: NoteBlock, cited: _Cited) -> bool:
    """Where a sentence cites by a link or a number, a name and a year in it only say whose work that is."""
    start, end = cited.span
    before = block.text[max(0, start - _LONGEST_SENTENCE) : start]
    is_linked = _LINK_BEFORE.search(before) or _LINK_AFTER.match(block.text, end, end + _LONGEST_SENTENCE)
    return bool(is_linked) and not draft.references.has_authors


def _matching(draft: Draft, cited: _Cited) -> tuple[str, list[Entry]]:
    """The names as far as they are the authors', and the works that they may mean."""
    words = re.sub(r"['’]s$", "", cited.names).split()
    # A sentence's first word has a capital too: "However, Osei (2023)", "See Marlow, 2021".
    readings = [
        " ".join(words[start:])
        for start in range(len(words))
        if not start or (words[start - 1] not in ("and", "&") and words[start] not in ("and", "&"))
        if not {"and", "&"} & set(words[:start])
    ]
    for names in readings:
        if listed := draft.references.by_authors(_split(names), cited.year, has_more=cited.has_others):
            break
    else:
        names, listed = cited.names, []
    if any(entry.addresses for entry in listed):
        return names, listed
    for reading in [names] if listed else readings:
        known = draft.library.bibliography.references.by_authors(
            _split(reading), cited.year, has_more=cited.has_others
        )
        # The report's own entry says which work is meant, and the space may have its text.
        known = [work for work in known if not listed or listed[0].has_title(work.reference.title)]
        if known:
            draft.references.used.update(listed)
            return reading, known
    return names, listed


def _split(names: str) -> list[str]:
    return re.split(_JOINER, names)


_LIST = (
    "\n\nIbarra, L., & Teng, P. (2019). Verges. *Field Letters*, 8(2), 40–51. https://a.example/verges"
    "\n\nOsei, K., Brandt, U., & Vik, S. (2023). Orchards. *Farm Ecology*, 5, 77–90. doi:10.1000/5"
)
DIALECT = Dialect(
    "Author and year",
    marks=_marks,
    examples=(
        Example(
            "Verges held none (see Ibarra & Teng, 2019, p. 44; Osei et al. 2023). "
            "Lanes held few (ibid., 80). "
            "However, Osei et al. (2023) found more. "
            "Hedges help (Marlow, 2021). It rained (May, 2020)." + _LIST,
            {
                "Verges held none.": ["https://a.example/verges", "doi:10.1000/5"],
                "Lanes held few.": ["doi:10.1000/5"],
                "However, Osei et al. found more.": ["doi:10.1000/5"],
                "Hedges help.": [],
            },
        ),
        Example(
            "Kim et al. (2021, Table 2) saw it. Salt harms (McCarron, 2000). 盐摄入过高（王明等，2019）。\n\n"
            "References\nKim, S., et al. (2021). Korea. https://a.example/kim\n"
            "McCarron, David A. “Sodium.” AJCN, 2000, https://a.example/mcc.\nEk, B. (2001). Fat. Pan.\n"
            "王明, 张三, 李四. 2019. 盐. 营养学报. https://a.example/wang",
            {
                "Kim et al. saw it.": ["https://a.example/kim"],
                "Salt harms.": ["https://a.example/mcc"],
                "盐摄入过高。": ["https://a.example/wang"],
            },
        ),
        Example(
            "Drains leak (Holt 2016). Sheep graze (Defra 2021; World Bank 2020).\n\n"
            "Defra (2021) *Peat plan*. Available at: https://a.example/plan (Accessed: 3 May 2024).\n\n"
            "Holt, Rita. 2014. *Peat*. Oxford: OUP. https://a.example/peat.\n\n"
            "———. 2016. *Drains*. Oxford: OUP. https://a.example/drains.\n\n"
            "World Bank. 2020. *Wool*. https://a.example/wool.",
            {
                "Drains leak.": ["https://a.example/drains"],
                "Sheep graze.": ["https://a.example/plan", "https://a.example/wool"],
            },
        ),
    ),
)
