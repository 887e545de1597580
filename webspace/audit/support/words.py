"""A sentence's words with their places, and the other forms that each may take."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from webspace.text.terms import BY_CHARACTER, HAN, HIRAGANA, is_telling, terms

_TOKEN = re.compile(
    rf"""
      (?P<unspaced>[{BY_CHARACTER}]+)
    | (?:[A-Z]\.){{2,}}                                             # U.S.
    | [^\W_{BY_CHARACTER}]                                          # a word, with its vowel marks
      (?:[^\W_{BY_CHARACTER}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])*
      (?:['’](?:t|s|d|m|ll|re|ve)\b)?
    """,
    re.VERBOSE,
)
_CLAUSE_EDGE = re.compile(r"[,;:，；：、()（）—–|]|\s-+\s")
_CONJUNCTIONS = frozenset(
    ["and", "but", "while", "whereas", "although", "though", "which", "who", "because", "however", "yet"]
)
_IS_HAN = re.compile(f"[{HAN}]").match
_IS_HIRAGANA = re.compile(f"[{HIRAGANA}]").match
#: Two Han characters say about as much as a word, and so do four of a script that spells sounds.
_HAN_SIZE, _SYLLABLE_SIZE = 0.5, 0.25

# Forms of one word that have no stem in common. The first stands for them all.
_IRREGULAR_VERBS = """
    arise arose arisen|beat beaten|become became|begin began begun|break broke broken|bring brought
    build built|buy bought|catch caught|choose chose chosen|come came|draw drew drawn|drive drove driven
    eat ate eaten|fall fell fallen|feed fed|feel felt|fight fought|find found|flee fled|fly flew flown
    get got gotten|give gave given|hear heard|hide hid hidden|hold held|keep kept|know knew known|lead led
    leave left|make made|mean meant|meet met|pay paid|rise rose risen|run ran|say said|see saw seen
    seek sought|sell sold|send sent|shoot shot|show shown|shrink shrank shrunk|sing sang sung|sink sank sunk
    sit sat|sleep slept|speak spoke spoken|spend spent|stand stood|steal stole stolen|strike struck
    take took taken|teach taught|tell told|think thought|throw threw thrown|wear wore worn|win won
    withdraw withdrew withdrawn|write wrote written
"""
_PAST_FORMS = frozenset(form for verb in re.split(r"[|\n]", _IRREGULAR_VERBS) for form in verb.split()[1:])
_IRREGULAR = f"""{_IRREGULAR_VERBS}
    birth born|child children|die died dead death|foot feet|go went gone goes|grow grew grown growth
    life lives|lose lost loss|man men|mouse mice|person people|sell sold sale|tooth teeth|woman women
    america american usa|belgium belgian|britain british uk|denmark danish|england english|finland finnish
    france french|greece greek|ireland irish|netherlands dutch|norway norwegian|philippines filipino
    poland polish|portugal portuguese|scotland scottish|spain spanish|sweden swedish|switzerland swiss
    thailand thai|turkey turkish|wales welsh|israel israeli|mexico mexican|europe european eu
"""
_SHORT_NAMES = {"US": "america", "U.S.": "america", "U.K.": "britain"}


class Word(NamedTuple):
    """A word or, in a script without spaces, a character."""

    start: int
    end: int
    #: In lower case.
    text: str
    #: The same for all its forms: "find" for "found".
    root: str
    #: The terms of a source that count as this word. Empty for a number or a word of grammar.
    forms: frozenset[str]
    #: Its clause, counted from 0.
    clause: int
    #: How much of a word it is.
    size: float = 1.0
    is_capitalised: bool = False

    @property
    def is_past(self) -> bool:
        """Whether it looks like the past form of an English verb."""
        return not self.is_capitalised and (self.text.endswith("ed") or self.text in _PAST_FORMS)


def words_of(text: str) -> list[Word]:
    words: list[Word] = []
    clause = 0
    for token in _TOKEN.finditer(text):
        written = token[0]
        if words and (written in _CONJUNCTIONS or _CLAUSE_EDGE.search(text, words[-1].end, token.start())):
            clause += 1
        if token["unspaced"]:
            words += _characters(written, token.start(), clause)
        else:
            root, forms = _root_and_forms(written)
            lower = written.lower().replace("’", "'")
            words.append(Word(*token.span(), lower, root, forms, clause, 1.0, written != written.lower()))
    return words


@functools.lru_cache(50_000)
def _root_and_forms(written: str) -> tuple[str, frozenset[str]]:
    found = terms(_SHORT_NAMES.get(written, written))
    if not found:
        return "", frozenset()
    # The last is the whole of "U.N.", and "October" for "Oct".
    stem = found[-1]
    if stem[0].isdigit() or len(stem) == 1 or not is_telling(stem):
        return stem, frozenset()
    family = _families().get(stem, (stem,))
    if family[0] == "america":
        return family[0], frozenset([*family, "us", "unit"])
    return family[0], frozenset([*family, found[0]] if len(found[0]) > 1 else family)


@functools.cache
def _families() -> dict[str, tuple[str, ...]]:
    families = [tuple(terms(family)) for family in re.split(r"[|\n]", _IRREGULAR)]
    return {stem: family for family in families for stem in family}


def _characters(run: str, start: int, clause: int) -> list[Word]:
    """A character counts as found if a source has it with the one before it, or with the one after."""
    folded = ["".join(terms(character)[:1]) for character in run]
    words = []
    for at, character in enumerate(folded):
        pairs = {"".join(folded[max(0, at - 1) : at + 1]), "".join(folded[at : at + 2])}
        forms = frozenset(filter(is_telling, pairs - {""}))
        if _IS_HIRAGANA(character):
            forms = frozenset()
        size = _HAN_SIZE if _IS_HAN(character) else _SYLLABLE_SIZE
        words.append(Word(start + at, start + at + 1, character, character, forms, clause, size))
    return words
