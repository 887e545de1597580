"""Give "Ibid." and short repeats, such as "Roan, Weavers, 52", the addresses of the notes that they mean."""

from __future__ import annotations

import re
from collections import defaultdict

from webspace.notes.references.entries import Entry
from webspace.notes.references.index import name_words

_SIGNAL = r"(?:(?:see(?:\ also)?|cf|vgl|siehe|voir|véase|quoted\ in|compare)[.,]?\ )?"
_IBID = re.compile(
    rf"""\W*{_SIGNAL}
    (?: (?:ibid(?:em)?|ibíd|ib|id(?:em)?|ebd|ebenda|ivi|там\ же|tamże|(?:loc|op)\.\ ?cit|a\.\ ?a\.\ ?O)\b
      | 同上|同前|同書 )""",
    re.I | re.X,
)
_NOTE_NUMBER = re.compile(
    r"(?:supra,? (?:note|n\.?)|above,? n\.?|\(n\.?|see note|\(Fn\.|前掲注|前注) ?\(?(\d{1,4})", re.I
)
# What a short repeat adds to the names: "op. cit.", "pp. 3-4", "chap. 2".
_NOT_NAMES = frozenset(
    [
        "see",
        "also",
        "cf",
        "vgl",
        "op",
        "loc",
        "cit",
        "supra",
        "above",
        "at",
        "p",
        "pp",
        "s",
        "f",
        "ff",
        "n",
        "ch",
        "chap",
        "vol",
        "no",
        "para",
        "et",
        "al",
        "and",
        "a",
        "o",
        "the",
    ]
)
# NotebookLM and Gemini list an uploaded file by its name, which repeats nothing.
_FILE_NAME = re.compile(r"\.(?:pdf|docx?|txt|md|csv|xlsx?|pptx?)\b", re.I)
_MAX_SHORT_WORDS = 10
#: A short repeat starts with an author, who is among the first words of the full entry.
_AUTHOR_WORDS = 6
_MAX_COMPARED = 200


def complete_repeats(entries: list[Entry]) -> None:
    """`entries` are in the order in which the text cites them. Unnumbered ones may be meant, too."""
    full: dict[str, list[tuple[Entry, set[str]]]] = defaultdict(list)
    for entry in entries:
        if not entry.labels:
            _remember(entry, full)
    by_number: dict[str, Entry] = {}
    previous: Entry | None = None
    for entry in (entry for entry in entries if entry.labels):
        if entry.addresses:
            _remember(entry, full)
            # "Ibid.; see also Ash, URL" cites both.
            if previous and previous is not entry and ";" in entry.text and _IBID.match(entry.text):
                entry.addresses = [*previous.addresses, *entry.addresses]
        else:
            meant = [_meant(part, previous, by_number, full) for part in entry.text.split(";")]
            found = [other for other in meant if other]
            entry.addresses = [link for other in found for link in other.addresses]
            if len(found) == 1:
                entry.names = found[0].reference
            elif not found:
                _remember(entry, full)
        by_number[entry.labels[0].removeprefix("^")] = previous = entry


def is_repeat(text: str) -> bool:
    return bool(_IBID.match(text) or _NOTE_NUMBER.search(text))


def _remember(entry: Entry, full: dict[str, list[tuple[Entry, set[str]]]]) -> None:
    words = name_words(entry.text)
    described = entry, {*words, *re.findall(r"\b\d{4}\b", entry.text)}
    for word in set(words[:_AUTHOR_WORDS]):
        full[word].append(described)


def _meant(
    text: str,
    previous: Entry | None,
    by_number: dict[str, Entry],
    full: dict[str, list[tuple[Entry, set[str]]]],
) -> Entry | None:
    if _IBID.match(text):
        return previous
    if number := _NOTE_NUMBER.search(text):
        return by_number.get(number[1])
    if _FILE_NAME.search(text):
        return None
    words = [word for word in name_words(text) if word not in _NOT_NAMES]
    if not words or len(words) > _MAX_SHORT_WORDS or len(full[words[0]]) > _MAX_COMPARED:
        return None
    # A number of four digits that is no page tells an author's works apart.
    wanted = {*words, *re.findall(r"(?<!p\. )\b(?:19|20)\d\d\b", text)}
    fitting = [entry for entry, has in full[words[0]] if wanted <= has]
    # Of two works that fit, either could be meant.
    distinct = {tuple(link.url for link in entry.addresses) for entry in fitting}
    return fitting[0] if len(distinct) == 1 else None
