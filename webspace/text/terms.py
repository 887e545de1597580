"""Turn text into terms: the folded, stemmed forms of its words, which a search compares."""

from __future__ import annotations

import functools
import operator
import re
import threading
import unicodedata
from collections.abc import Callable

import Stemmer

from webspace.text.dates import ENGLISH_MONTHS
from webspace.text.folding import UNSPACED

#: Scripts indexed by characters and their pairs: those with no spaces, and Korean, which joins on particles.
BY_CHARACTER = UNSPACED + "\uac00-\ud7a3"
HAN = "\u3005-\u3007\u3400-\u9fff\U00020000-\U0003ffff"
HIRAGANA = "\u3041-\u309f"
#: The term for the end of a clause of unspaced text, so that no phrase runs across it.
CLAUSE_END = "_"

_WORD = rf"[^ \-.,'+#{BY_CHARACTER}]++"
_PIECE = re.compile(
    rf"(?P<run>[{BY_CHARACTER}]++)(?P<clause_end>[,.])?"
    r"|(?P<language>[a-z](?:\+\+|#(?![a-z])))"
    rf"|(?P<words>{_WORD}(?:[-.]++{_WORD})*+)(?:'(?:s|d|m|ll|re|ve)\b)?"
)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_RAISED = re.compile("[⁰¹²³⁴-⁹]+")
# "Oct. 27th" is also "October 27".
_ORDINAL = re.compile(r"\d\d?(?:st|nd|rd|th)")
_MONTHS = {name[:3].title(): name.title() for name in ENGLISH_MONTHS if name != "may"} | {"Sept": "September"}
_JOINT = re.compile(r"[-.]+")
_JOINT_IN_NUMBER = re.compile(r"(?<=\d)[-.]+(?=\d)")
# Accents, vowel points and invisible characters. The marks of other scripts are part of their letters.
_DROPPED = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\xad\u200c\u200d\u2060\ufe00-\ufe0f]")
_PLAIN_FORMS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "ae", "œ": "oe", "ı": "i", "’": "'"}
_PLAIN_FORMS |= dict.fromkeys("_/:‐", "-") | dict.fromkeys("。、;!?", ",") | {c: c for c in "-.,'+#"}
_AROUND_WORD = '.,;:!?()[]*`"“”'
_ASIDE = "\0"
_MOST_CACHED = 400_000
_LONGEST_CACHED = 80
_LONGEST_TERM = 80

_STOP_WORDS = """
    a about also am an and any are arent as at be been but by can cannot cant could did didnt do does doesnt
    dont for from had has have he her him his how i if in into is isnt it its many me much my no not of on or
    our she should so some such than that the their them then there these they this those to very was we were
    what when where which who whom whose why will with wont would you your
"""
_IS_GRAMMAR = re.compile(f"[{BY_CHARACTER}]$|.?[{HIRAGANA}]|{CLAUSE_END}$").match

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def terms(text: str) -> list[str]:
    """Every term of a text: its words in order, then its whole compounds and its pairs of characters."""
    return " ".join(spaced_terms(text)).split()


def spaced_terms(text: str) -> tuple[str, str]:
    """The words in order, and the other terms. Each is one string with spaces, as the index takes it."""
    parts = " ".join(map(_CHUNKS.__getitem__, text.split())).split(_ASIDE)
    return "".join(parts[::2]), " ".join(parts[1::2])


def folded_words(text: str) -> str:
    """The words without case, accents or punctuation, and not stemmed: a stem may be shorter than a start."""
    return " ".join(re.findall(r"[^\s.,'-]+", unicodedata.normalize("NFKC", text).translate(_FOLDED)))


def is_telling(term: str) -> bool:
    """False for a term that says nothing of a subject: a stop word, a lone character, Japanese grammar."""
    return term not in _stop_terms() and not _IS_GRAMMAR(term)


def _chunk_terms(chunk: str) -> str:
    """The words of a text with no white space in it, and then any other terms between two `_ASIDE`s."""
    word = chunk.strip(_AROUND_WORD)
    if word.isascii() and word.isalnum():
        term = _stem(word.lower())
        in_full = _MONTHS.get(word) or (word[:-2] if _ORDINAL.fullmatch(word) else "")
        return f"{term}{_ASIDE}{_stem(in_full.lower())}{_ASIDE}" if in_full else term
    chunk = _RAISED.sub(r" \g<0>", chunk)  # a footnote's number is not part of the word before it
    folded = _THOUSANDS.sub("", unicodedata.normalize("NFKC", chunk).translate(_FOLDED).replace("n't", "nt"))
    words: list[str] = []
    others: list[str] = []
    for run, clause_end, language, compound in _PIECE.findall(folded):
        if run:
            words += [*run, CLAUSE_END] if clause_end else run
            others += map(operator.add, run, run[1:])
        elif language:
            words.append(language)
        else:
            words += map(_stem, parts := _JOINT.split(compound))
            if len(parts) > 1:
                # "e-mail" is also "email", but "2.5" is not "25".
                others.append(_stem(_JOINT.sub("", _JOINT_IN_NUMBER.sub("_", compound))))
    return " ".join(words) + (f"{_ASIDE}{' '.join(others)}{_ASIDE}" if others else "")


class _KnownChunks(dict[str, str]):
    """`_chunk_terms`, remembered. Most words have been seen before, so this is what makes indexing fast."""

    def __missing__(self, chunk: str) -> str:
        found = _chunk_terms(chunk)
        if len(self) >= _MOST_CACHED:
            self.clear()
        if len(chunk) <= _LONGEST_CACHED:
            self[chunk] = found
        return found


_CHUNKS = _KnownChunks()


def _stem(word: str) -> str:
    with _stemmer_lock:
        stem: str = _stemmer.stemWord(word[:_LONGEST_TERM])
    return stem


@functools.cache
def _stop_terms() -> frozenset[str]:
    return frozenset(map(_stem, _STOP_WORDS.split()))


class _FoldedCharacters(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        bare = _DROPPED.sub("", unicodedata.normalize("NFD", chr(code)).casefold())
        self[code] = folded = "".join(map(_plain_form, unicodedata.normalize("NFC", bare)))
        return folded


_FOLDED = _FoldedCharacters()


def _plain_form(character: str) -> str:
    if character in _PLAIN_FORMS:
        return _PLAIN_FORMS[character]
    if unicodedata.name(character, "").startswith("CJK UNIFIED"):
        return _simplifier()(character)
    return character if unicodedata.category(character)[0] in "LNM" else " "


@functools.cache
def _simplifier() -> Callable[[str], str]:
    """Traditional Chinese to Simplified. It gets one character at a time, so context cannot change a term."""
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert
