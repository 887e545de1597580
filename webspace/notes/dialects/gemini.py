"""Gemini's bare digits. Google Docs raises them, and its Markdown export or a copy puts them on the line.

Any of them could be a figure. So the report has to show first that it cites in this way, with digits where no
figure can stand. Digits in the middle of a sentence count only then, and only if the list has their number.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from webspace.notes.dialects.dialect import Dialect, Draft, Example, Marks
from webspace.notes.dialects.numbers import numbered
from webspace.notes.model import LINK_END, MASK, NoteBlock

_CJK = "\u3040-\u9fff\uac00-\ud7a3"
#: What a figure at the start of a Chinese or Japanese sentence is followed by.
_COUNTERS = (
    "年月日时時分秒天周週岁歳个個つ人名位家社国种種次回度倍成割万亿億千百"
    "号番件台条项点本枚部章级代元円米克吨至到か"
)
_NUMBER = r"[1-9]\d{0,2}"
# "3", "3, 4" or "3 4". A further number that a word in lower case follows is a figure.
_DIGITS = rf"""(?P<digits>{_NUMBER}
    (?: ,\ ?{_NUMBER}(?=[.,]|\s+(?![a-z])|$) | \ {_NUMBER}(?=\ \d|\ [A-Z][a-z]*[\ ,]|\ *$) ){{0,20}})"""
_CLOSER = rf"""[)\]"”’'»」』）%{LINK_END}{MASK}]"""
_END = r"(?=\ *(?:$|\n|\|))"
_OPENER = r"(?=\ (?:Th(?:e|is|ese|at|ey|ere|eir)|Its?|In|An?|For|However|When|While|By|As|But|Such)[\ ,])"

_AFTER_STOP = re.compile(
    rf"""(?: (?<![\d\s.])\.{_CLOSER}* | [!?।۔؟]{_CLOSER}* | \d\.{_CLOSER}+  # "geese.1", with any quote
           | (?<=[a-z]\ )\.(?=\d+(?:\ [A-Z][a-z]|$))                     # a picture stood before the stop
           | (?<=[^\W\d]{{3}}):(?=\d+\ *$)                               # "as follows:3"
         ) {_DIGITS} (?=\s|$)
       | [。！？]{_CLOSER}* (?P<wide>{_NUMBER}) (?=\s|$|(?![{_COUNTERS}])[{_CJK}])""",
    re.VERBOSE,
)
# "in 2023.4 Sales" and "GPT-4.1 The model": only what follows tells these from a decimal.
_AFTER_FIGURE = re.compile(
    rf"""(?:(?<![\d.,$€£])(?:1[5-9]|20)\d\d|\d,\d{{3}})\. (?P<wide>{_NUMBER}(?:,\ ?{_NUMBER})*)
         (?:{_END}|(?=\ [A-Z][a-z]*[\ ,]))
       | [^\d\s.][^\n\d]{{0,2}}(?!(?:1[5-9]|20)\d\d\.)\d[\d.]{{0,8}}\. {_DIGITS} (?:{_OPENER}|(?P<last>$))""",
    re.VERBOSE,
)
_BEFORE_STOP = re.compile(
    rf"""(?P<word>(?<![^\W\d_])[^\W\d_]{{2,40}}+|[{_CJK}]|{_CLOSER}) {_DIGITS}
         (?: (?P<stop>[.!?](?=\s|$|{_CLOSER})|[。！？]) | (?=[,;:]\s|[，；：]) | {_END} )""",
    re.VERBOSE,
)
_SPACED = re.compile(
    rf"""(?P<word>(?<![^\W\d_])[^\W\d_]{{2,40}}+|[{_CJK}]|{_CLOSER}|[a-z]\.(?=\ \d+\ *(?:$|\|)))\ {_DIGITS}
         (?: (?P<stop>\.(?=\s|$)|。) | (?=[,;:](?:\s|$)|[)，；：]) | {_END} | (?=\ (?P<next>[a-z]+)) )""",
    re.VERBOSE,
)
_AFTER_YEAR = re.compile(
    rf"(?P<word>\b(?:[Ii]n|since|by|until|early|late)\ (?:19|20)\d\d){_DIGITS}(?=[.,]\s|\.$)", re.X
)
_SET_OFF = re.compile(rf"[a-z]{{3}}{_CLOSER}*\.\s{_DIGITS}(?:(?P<opener>{_OPENER})|(?=\s+[A-Z][a-z]))", re.X)
_CELL = re.compile(rf"(?:\ \|\ )?(?P<digits>{_NUMBER}(?:[,\ ]+{_NUMBER})*)")

_EMPHASIS = re.compile(r"(\*{1,3})[^\s*][^*\n]{0,1000}+(?:(?<=\W)\1(?P<digit>(?=\d))|\1)")

_ABBREVIATION = re.compile(r"\b(?:(?i:figs?|nos?|nr|vol|pp|ch|eq|sec|tab|approx|rs|ver)|Art|[pv]|ca?)\.$")
#: A number after one of these words is a figure or a name: "rose to 12", "in Phase 3".
_TAKES_A_NUMBER = re.compile(
    rf"""an?|the|of|to|in|on|at|by|for|from|with|and|or|nor|than|as|is|are|was|were|be|been|ha[sd]|have|per|but
    |about|around|over|under|after|before|between|within|only|just|nearly|almost|roughly|approximately|exactly
    |all|every|each|top|first|last|next|another|these|those|its|their|least|most|above|below|through|until|since
    |reach(?:ed|es)?|hit|scor(?:ed?|es)|total(?:l?ed|s)?|equals?|aged?|turned|plus|minus|times|versus|vs|size
    |phase|step|stage|level|layer|tier|class|type|group|part|chapter|section|table|figure|fig|page|line|row|rule
    |version|number|no|rank|grade|round|turn|cycle|day|week|month|year|option|case|item|system|category|scenario
    |article|appendix|equation|objective|question|example|episode|season|act|zone|route|room|ward|gen|generation
    |jan(?:uary)?|feb(?:ruary)?|march|april|may|june|july|aug(?:ust)?|sept(?:ember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?
    |de|del|en|el|la|le|les|los|las|um|auf|von|bis|und|mit|et|em|di|da|al
    |[{_CJK}]*[为為是至到达達约約第有于於了和或图圖表はがのを]""",
    re.VERBOSE | re.IGNORECASE,
)
#: A number before one of these words counts nothing: "the algorithm 24 is fast".
_COUNTS_NOTHING = re.compile(
    r"""and|or|but|is|are|was|were|has|have|can|may|will|which|that|whe(?:re|n)|whil[es]t?|with|for|as|an?|the|also
    |found|finds|(?:not|stat|argu|conclud|estimat)e[sd]|reported
    |(?:provid|demonstrat|indicat|utiliz|enabl|creat|propos|introduc|defin|describ|requir|ensur|serv)e[sd]?
    |(?:suggest|show|offer|allow|reveal|confirm|highlight|prevent|explain|represent)(?:s|ed)?""",
    re.VERBOSE,
)
_NAME_WITH_NUMBER = re.compile(r"[^\W\d_]{2,40}+[ -]?\d{1,3}(?!\d)")
_KNOWN_NAME = re.compile(r"(?i)(?:base|sha|utf|int|float|web|mp|ipv|python|covid|omega|log|co|no|so|pm)\d")
#: With no list, or beside other marks, fewer digits after stops may be slips of the keyboard.
_MIN_UNLISTED = 3
#: The list is in the order of first citation, and a mark hides up to about this many further sources.
_MAX_LEAP = 12


@dataclass(frozen=True)
class _Digits:
    block: NoteBlock
    span: tuple[int, int]
    numbers: list[str]

    @classmethod
    def of(cls, block: NoteBlock, match: re.Match[str]) -> _Digits:
        group = "digits" if match["digits"] else "wide"
        return cls(block, match.span(group), re.findall(r"\d+", match[group]))


def _repair(text: str) -> str:
    """Markdown does not close bold between a stop and a digit, as in "**geese.**1". A comment parts them."""
    return _EMPHASIS.sub(lambda run: run[0] if run["digit"] is None else f"{run[0]}<!---->", text)


def _marks(draft: Draft) -> Marks:
    found = _after_stops(draft)
    other_marks = draft.count_numbered_marks()
    if not draft.references.has_numbers or other_marks > len(found):
        if len(found) < _MIN_UNLISTED:
            found = [each for each in found if _are_listed(draft, each)]
    else:
        found += _inside_sentences(draft, found) + _in_source_columns(draft)
    for each in sorted(found, key=lambda each: (each.block.line, each.span)):
        yield from ((each.block, mark) for mark in numbered(each.span, each.numbers))


def _after_stops(draft: Draft) -> list[_Digits]:
    found = []
    for block, match in draft.find(_AFTER_STOP):
        if not _ABBREVIATION.search(match.string[max(0, match.start() - 8) : match.start() + 1]):
            found.append(_Digits.of(block, match))
    # "fell. 3 Geese left" may start a sentence with a figure, but no report does so often.
    set_off = [(_Digits.of(block, match), match["opener"]) for block, match in draft.find(_SET_OFF)]
    is_a_habit = len(set_off) >= max(_MIN_UNLISTED, len(found))
    found += [
        each for each, opener in set_off if (is_a_habit or opener is not None) and _are_listed(draft, each)
    ]
    cited = {each.block for each in found}
    for block, match in draft.find(_AFTER_FIGURE):
        # A paragraph ends with a stop, so its last "4.2" is "4." and a mark. An item or a cell need not.
        may_be_figure = match["last"] is not None and not (block.kind == "paragraph" and block in cited)
        digits = _Digits.of(block, match)
        if block.kind != "heading" and not may_be_figure and _are_listed(draft, digits):
            found.append(digits)
    return found


def _inside_sentences(draft: Draft, after_stops: list[_Digits]) -> list[_Digits]:
    """Digits before a stop, and those in the middle of a sentence, in the style that the report has."""
    names = _names_with_numbers(draft)
    glued, spaced = _candidates(draft, _BEFORE_STOP, names), _candidates(draft, _SPACED, names)
    glued_stops = [_Digits.of(block, match) for block, match in glued if match["stop"]]
    spaced_stops = [_Digits.of(block, match) for block, match in spaced if match["stop"]]
    if glued_stops and _MIN_UNLISTED * len(glued_stops) >= len(after_stops):
        found = [_Digits.of(block, match) for block, match in [*glued, *draft.find(_AFTER_YEAR)]]
        return [each for each in found if _are_listed(draft, each)]
    cites_before_stops = len(spaced_stops) > len(after_stops) and (
        len(spaced_stops) >= _MIN_UNLISTED or spaced_stops[0].numbers == ["1"]
    )
    sure = after_stops + (spaced_stops if cites_before_stops else [])
    highest = _highest_so_far(draft, sure)
    inside = [
        _Digits.of(block, match)
        for block, match in spaced
        if sure
        and not match["stop"]
        and _stands_apart(match)
        and int(_Digits.of(block, match).numbers[0]) <= highest[block]
    ]
    return inside + (spaced_stops if cites_before_stops else [])


def _candidates(
    draft: Draft, pattern: re.Pattern[str], names: set[str]
) -> list[tuple[NoteBlock, re.Match[str]]]:
    found = []
    for block, match in draft.find(pattern):
        written = match.string[match.start() : match.end("digits")]
        is_name = written.casefold() in names or _KNOWN_NAME.match(written)
        takes_number = " " in written or not match["word"].isascii()
        if block.kind == "heading" or is_name or (takes_number and _TAKES_A_NUMBER.fullmatch(match["word"])):
            continue
        if _are_listed(draft, _Digits.of(block, match)):
            found.append((block, match))
    return found


def _stands_apart(match: re.Match[str]) -> bool:
    """Whether digits between spaces follow something complete, or precede a word that they cannot count."""
    if not match["word"][-1].isalpha():
        return True
    if match["next"]:
        return bool(_COUNTS_NOTHING.fullmatch(match["next"]))
    # "Hurdle 3:" is a label, and "| Atari 57 |" a name.
    if match["word"][0].islower() or match.string.startswith((",", ")"), match.end()):
        return True
    follows_a_word = re.fullmatch(r"[\w)] ", match.string[max(0, match.start() - 2) : match.start()])
    return bool(follows_a_word) and not match.string.startswith(":", match.end())


def _names_with_numbers(draft: Draft) -> set[str]:
    """Such as "Qwen3" and "Llama 3": titles in the list have them, or the text has them before a noun."""
    titles = " ".join(entry.text for entry in draft.references.entries)
    names = {name.casefold() for name in _NAME_WITH_NUMBER.findall(titles) if not name.islower()}
    glued = {
        match[0].casefold()
        for _, match in draft.find(_NAME_WITH_NUMBER)
        if " " not in match[0] and re.match(r" [a-z]|[-_/]|\.\d", match.string[match.end() : match.end() + 2])
    }
    return names | glued


def _highest_so_far(draft: Draft, sure: list[_Digits]) -> dict[NoteBlock, int]:
    """The highest number that a mark in each block can have."""
    in_block: dict[NoteBlock, int] = {}
    for each in sure:
        in_block[each.block] = max(in_block.get(each.block, 0), *map(int, each.numbers))
    highest, so_far = {}, 0
    for block in draft.prose:
        so_far = max(so_far, in_block.get(block, 0))
        highest[block] = so_far + _MAX_LEAP
    return highest


def _in_source_columns(draft: Draft) -> list[_Digits]:
    cells = (
        (block, _CELL.fullmatch(block.text, *span)) for block in draft.prose for span in block.source_cells
    )
    found = [_Digits.of(block, match) for block, match in cells if match]
    return [each for each in found if _are_listed(draft, each)]


def _are_listed(draft: Draft, digits: _Digits) -> bool:
    return all(number in draft.references for number in digits.numbers)


_LIST = "\n\n#### **Obras citadas**\n\n" + "".join(
    f"{n}. Page {n} \\- Office, fecha de acceso: mayo 3, 2026, [https://a.example/{n}](https://a.example/{n})\n"
    for n in (1, 2, 3)
)
DIALECT = Dialect(
    "Gemini",
    repair=_repair,
    marks=_marks,
    examples=(
        Example(
            "**Reeds fell.**1 *Geese left.*2 जंगल कम हो गए हैं।3 आग बढ़ी है।1" + _LIST,
            {
                "Reeds fell.": ["https://a.example/1"],
                "Geese left.": ["https://a.example/2"],
                "जंगल कम हो गए हैं।": ["https://a.example/3"],
                "आग बढ़ी है।": ["https://a.example/1"],
            },
        ),
        Example(
            "Reeds fell to **geese**.1 They came back in 2019.2 The pool is in zone 3. It is 1.2 m.\n\n"
            "* **Fencing:** A field survey 2, done in Phase 1, praised it.3\n\n"
            "| Site | Depth | Source |\n|-|-|-|\n| North | 2 | 3 |" + _LIST,
            {
                "Reeds fell to geese.": ["https://a.example/1"],
                "They came back in 2019.": ["https://a.example/2"],
                "Fencing: A field survey, done in Phase 1, praised it.": [
                    "https://a.example/2",
                    "https://a.example/3",
                ],
                "North | 2": ["https://a.example/3"],
            },
        ),
        Example(
            "Sprouting slows below four degrees1. Growers share one barn3. It stores CO2." + _LIST,
            {
                "Sprouting slows below four degrees.": ["https://a.example/1"],
                "Growers share one barn.": ["https://a.example/3"],
            },
        ),
        Example(
            "芦苇面积增加了一倍 1。候鸟数量为 3。水位保持稳定 2。" + _LIST,
            {"芦苇面积增加了一倍。": ["https://a.example/1"], "水位保持稳定。": ["https://a.example/2"]},
        ),
    ),
)
