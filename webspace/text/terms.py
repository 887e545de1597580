"""Prepare text for SQLite's FTS5, and turn what a person types into its query language."""

from __future__ import annotations

import itertools
import math
import re
import unicodedata
from dataclasses import dataclass

from webspace.text.folding import UNSPACED

TOKENIZER = "porter unicode61 remove_diacritics 0 categories 'L* N* Co M*'"
#: Scripts indexed one character at a time: those with no spaces, and Korean, which joins particles to words.
BY_CHARACTER = UNSPACED + "\uac00-\ud7a3"

# The tokenizer drops signs but keeps private-use characters, so these replace the signs that matter.
_PLUS, _SHARP, _JOINT, _STOP = "\ue000", "\ue001", "\ue002", "\ue003"
_SIGNS = re.compile(r"\+(?<=[a-z]\+)\+|#(?<=\b[a-z]#)(?![a-z])")
_COMPOUND = re.compile(r"\b[a-z0-9]++(?:[-_./:]++[a-z0-9]++)++")
_RUN = re.compile(f"[{BY_CHARACTER}]++")
_CJK_STOP = re.compile(f"(?<=[{BY_CHARACTER}])[。、,.;:!?\n]")
_UNWANTED = re.compile(
    "[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\xad\u200c\u200d\u2060\ufe00-\ufe0f\ud800-\uf8ff]"
)
_PLAIN_FORMS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "ae", "œ": "oe", "ı": "i", "‐": "-", "・": " "}
_SPECIAL = re.compile(f"[{''.join(_PLAIN_FORMS)}]")
_TYPED = re.compile(r'["“„「『]([^"“”「」『』]*)["”“」』]|([^\s"“”„「」『』，。、；！？]+)')
_STOP_WORDS = re.compile(
    "a|an|and|are|as|at|be|by|did|do|does|for|from|how|in|is|it|of|on|or|that|the|this|to|was|were|what|when"
    "|where|which|who|why|with|AND|How|What|When|Where|Which|Who|Why|The|Is|Are|Does|Do"
)
_MAX_TERMS = 32
_MAX_LOOSE_TERMS = 6
_LOOSE_SHARE = 0.6
_LONG_RUN = 4


def searchable(text: str) -> str:
    """The text as it is indexed. Compounds such as foo-bar are repeated whole, to rank above "foo bar"."""
    text = fold(text)
    return " ".join([text, *map(_joined, _COMPOUND.findall(text))])


def fold(text: str) -> str:
    """Drop case and accents, turn C++ and C# into words, and put a space between unspaced characters."""
    if text.isascii():
        text = text.lower()
    else:
        text = _UNWANTED.sub("", unicodedata.normalize("NFKD", text).casefold())
        text = _SPECIAL.sub(lambda match: _PLAIN_FORMS[match[0]], unicodedata.normalize("NFC", text))
        if _RUN.search(text):
            # A word does not run across the end of a clause.
            text = _CJK_STOP.sub(f" {_STOP} ", text)
            text = _RUN.sub(lambda run: f" {' '.join(run[0])} ", text)
    if "++" in text or "#" in text:
        text = _SIGNS.sub(lambda sign: f"{_PLUS if sign[0] == '++' else _SHARP} ", text)
    return text


@dataclass(frozen=True)
class Query:
    """FTS5 expressions. Every term is quoted, so typed text is never read as FTS5 syntax."""

    #: Every word and phrase.
    every: str
    #: Most of the words; "" if the query is too short to leave one out.
    most: str
    #: Any word.
    some: str
    #: Whether there is only one word or phrase.
    single: bool


def parse_query(typed: str) -> Query | None:
    """Words, "phrases" and OR. None if there is nothing to search for."""
    tokens = [(match[1] or match[2] or "", match[2] is None) for match in _TYPED.finditer(typed[:2000])]
    tokens = [(text, quoted) for text, quoted in tokens if _phrase(text)][:_MAX_TERMS]
    telling = [
        (text, quoted) for text, quoted in tokens if quoted or not _STOP_WORDS.fullmatch(text)
    ] or tokens
    groups: list[str] = []
    for position, (text, quoted) in enumerate(telling):
        if position > 1 and telling[position - 1] == ("OR", False):
            groups[-2:] = [f"({groups[-2]} OR {_term(text, quoted)})"]
        else:
            groups.append(_term(text, quoted))
    if not groups:
        return None
    every = " AND ".join(dict.fromkeys(groups))
    exact = any(quoted or text == "OR" for text, quoted in tokens)
    loose = [] if exact else list(dict.fromkeys(part for text, _ in telling for part in _loose_parts(text)))
    some = " OR ".join(dict.fromkeys([*groups, *loose[:_MAX_TERMS]]))
    if len(groups) > 1 and not exact:
        # The phrase matches nothing new. It raises the rank of passages with the words side by side.
        together = _phrase(" ".join(text for text, _ in telling))
        every, some = f"({every}) OR {together}", f"{some} OR {together}"
    return Query(every, _most_of(loose), some, len(groups) == 1)


def phrase_query(text: str) -> str:
    """The expression for these words in this order; "" if there are none."""
    return _phrase(text)


def _term(text: str, quoted: bool) -> str:
    text = text if quoted else re.sub(r"(?<=\w)['’]s\W*$", "", text)
    compound = _COMPOUND.fullmatch(fold(text).strip(".,;:!?()"))
    return f'({_phrase(text)} OR "{_joined(compound[0])}")' if compound else _phrase(text)


def _phrase(text: str) -> str:
    words = re.sub('["\0]', " ", fold(text)).strip(f" {_STOP}")
    return f'"{words}"' if re.search(r"[^\W_]", words) else ""


def _joined(compound: str) -> str:
    return re.sub(r"[-_./:]+", _JOINT, compound)


def _loose_parts(text: str) -> list[str]:
    """Split a long run of unspaced text into pairs of characters, which approximate its words."""
    if not any(len(run) >= _LONG_RUN for run in _RUN.findall(text)):
        return [_term(text, False)]
    # Between Japanese words, hiragana is mostly grammar.
    text = re.sub("[\u3041-\u309f]+", " ", text) if re.search("[\u30a0-\u9fff]", text) else text
    pairs = [run[i : i + 2] for run in _RUN.findall(text) for i in range(max(1, len(run) - 1))]
    return list(filter(None, map(_phrase, [*_RUN.sub(" ", text).split(), *pairs])))


def _most_of(terms: list[str]) -> str:
    if len(terms) < 2 or (len(terms) == 2 and not _RUN.search("".join(terms))):
        return ""
    terms = terms[:: math.ceil(len(terms) / _MAX_LOOSE_TERMS)]
    choices = itertools.combinations(terms, math.ceil(len(terms) * _LOOSE_SHARE))
    return " OR ".join(f"({' AND '.join(choice)})" for choice in choices)
