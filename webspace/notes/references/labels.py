"""Where the entries of a block start, and how they are labelled."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from webspace.notes.model import LINK, LINK_END, NoteBlock
from webspace.notes.references.entries import RAISED

_NUMBER = r"(?!(?:19|20)\d\d)\d{1,4}"
_LABEL = re.compile(
    rf"""(?:^|(?<=[\s{LINK_END}])) (?:[•*-]\ )? (?:<sup>)? {LINK}? (?:<sup>)?
    (?: (?P<bracket>[\[［【]) {LINK}? (?P<name>{_NUMBER}|[A-Za-z_+]{{1,12}}[:\ ]?\d{{1,4}}[a-z]?)
        (?:†[^\]】\n]{{0,80}})? {LINK_END}? [\]］】]
      | \( (?P<round>\d{{1,3}}) \)
      | (?P<raised>[⁰¹²³⁴-⁹]{{1,3}})
      | (?P<number>{_NUMBER}) (?: [.)、．](?!\d) | \ \| | (?=</sup>|{LINK_END}) )
      | (?<={LINK}) (?P<linked>\d{{1,3}}) (?::|\ [–-]) (?=\ )  # a link that reads "3: Title"
    ) (?:</sup>)? {LINK_END}? (?:</sup>)?""",
    re.X,
)
_SURNAME = r"(?:(?:van|von|de[rnl]?|d[aiu]|l[ae])[ ])*[A-ZÀ-ÞĀ-žА-Я][\w'’-]+"
#: "Marlow, D. (2021)", "Ibarra, L., & Teng, P. 2019.", "Roan, Edda. 2014." or "Holt R, Amos T (2020) Title"
AUTHORS_AND_YEAR = re.compile(
    rf"""(?:{_SURNAME}\ [A-Z]{{1,3}},?\ ){{1,40}}+(?:et\ al\.?\ )?\(\d{{4}}[a-z]?\)\.?\ [A-Z]
    | (?:{_SURNAME}\ ?){{1,3}},\ [A-ZÀ-ÞĀ-žА-Я]  # the first author
    (?:[A-ZÀ-ÞĀ-žА-Я][\w'’-]*+ | (?<=[A-ZÀ-Þ])[a-zà-ÿ]++
     | [\s.,;&…-] | and | et\ al | van | von | de[rnl]?){{0,200}}+
    (?: \((?:\d{{4}}[a-z]?|n\.d\.)[,)] | \d{{4}}[a-z]?[.,] )""",
    re.X,
)
#: The line that stands for the authors of the entry above: "———. 2016. Title".
SAME_AUTHORS = re.compile(r"[—–_⸺⸻-]{1,12}[.,]? (?=\(?\d{4}[a-z]?[.,)])")
#: An organisation's entry. In a sentence such as "Osei (2023) found", a word in lower case follows the year.
BODY_AND_YEAR = re.compile(
    rf"""(?:[A-Z\u4e00-\u9fff][\w&'’.-]*+,?\ (?:(?:of|for|and|the|on)\ )*){{1,8}}
    (?: \((?:\d{{4}}[a-z]?|n\.d\.)[^()]{{0,20}}\) (?:\.\ \S|:?\ ['‘"“]?[A-Z])  # APA and Harvard
      | (?<=\.\ )\d{{4}}[a-z]?\.\ \S )                                       # Chicago
    | {SAME_AUTHORS.pattern.replace(" ", "[ ]")}""",
    re.X,
)
_MAY_START_ENTRY = re.compile(rf"(?:(?<=\n)|(?<=[{LINK_END}\d] )|(?<=[a-z\d){LINK_END}]\. ))(?=\w)")

# An address ends its entry, whatever the style of the next. Otherwise the one would take the other's address.
_AFTER_AN_ADDRESS = re.compile(
    rf"{LINK}(?:https?://|doi:)[^{LINK_END}]*+{LINK_END}\.?(?:\n(?=[^\W\da-z])|\ (?={_SURNAME},\ [A-Z]))"
)


@dataclass(frozen=True)
class Start:
    position: int
    #: Where its text starts, after the labels.
    end: int
    labels: tuple[str, ...] = ()
    bracket: str = ""


def first_label(text: str) -> Start | None:
    """The label that a text starts with."""
    match = _LABEL.match(text)
    return _start(match) if match else None


def entry_starts(block: NoteBlock) -> list[Start]:
    """The first is at 0. A PDF, or a list without blank lines, runs several entries together."""
    text = block.text
    starts = [first_label(text) or Start(0, 0, (block.number,) if block.number else ())]
    for match in _LABEL.finditer(text, max(1, starts[0].end)):
        start, last = _start(match), starts[-1]
        if last.end and last.bracket and start.bracket and not text[last.end : start.position].strip(" ,"):
            # ChatGPT's Word export names a page once, under all the numbers that cite it.
            starts[-1] = Start(last.position, start.end, last.labels + start.labels, last.bracket)
        elif _starts_an_entry(text, start, last):
            starts.append(start)
    if any(start.labels for start in starts):
        return starts
    places = {match.end() for match in _AFTER_AN_ADDRESS.finditer(text)} | {
        match.start()
        for match in _MAY_START_ENTRY.finditer(text)
        if AUTHORS_AND_YEAR.match(text, match.start()) or BODY_AND_YEAR.match(text, match.start())
        # A long list of authors wraps after a comma.
        if not text[max(0, match.start() - 5) : match.start()].rstrip().endswith((",", "&", " and"))
    }
    return starts + [Start(place, place) for place in sorted(places)]


def _starts_an_entry(text: str, start: Start, last: Start) -> bool:
    before = text[max(0, start.position - 2) : start.position]
    previous = [int(label) for label in last.labels if label.isdecimal()]
    is_next = bool(previous) and start.labels[0] == str(previous[0] + 1)
    if before.endswith("\n"):
        return bool(start.bracket) or is_next or not previous or before[0] == LINK_END
    if before.startswith(LINK_END):
        return is_next or bool(start.bracket and last.bracket)
    return is_next and start.bracket == last.bracket and (bool(start.bracket) or before == ". ")


def _start(match: re.Match[str]) -> Start:
    written = match["name"] or match["round"] or match["raised"] or match["number"] or match["linked"]
    label = unicodedata.normalize("NFKC", written)
    bracket = (match["bracket"] or "").replace("［", "[")
    if not bracket and (match["raised"] or "<sup>" in match[0]):
        bracket = RAISED
    return Start(match.start(), match.end(), (str(int(label)) if label.isdecimal() else label,), bracket)
