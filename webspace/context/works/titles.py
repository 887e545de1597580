"""Whether two titles are one. A wrong yes makes two works one, and a wrong no accuses a sound reference."""

from __future__ import annotations

import re
import unicodedata
from difflib import SequenceMatcher

from webspace.context.works.fields import Fields

# Publishers put this before the title of a paper that they have retracted.
_RETRACTED = re.compile(r"^\W*(?:retracted(?: article)?|withdrawn)\s*[:\]–—-]\s*", re.IGNORECASE)
_BEFORE_SUBTITLE = re.compile(r"[:?!.] | [|–—-] |[：—]")
# Chinese and Japanese have no spaces, so each character counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_SMALL_WORDS = frozenset(
    ("a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "the", "to", "with")
)
#: A shorter title, such as "Editorial", says too little to stand for a longer one.
_TELLING_TITLE_CHARS = 12
#: In a shorter word one letter is no slip: "rats" and "cats", "Iran" and "Iraq".
_MISTYPED_WORD_CHARS = 5
#: The share of the shorter title's words that the other must have, without and with an author in common.
_LIKE, _LIKE_WITH_AUTHOR = 0.75, 0.5


def words_of(text: str) -> list[str]:
    """In lower case and without accents."""
    plain = unicodedata.normalize("NFKD", _RETRACTED.sub("", text).casefold())
    return _WORD.findall(re.sub(r"[\u0300-\u036f'’]", "", plain))


def telling_words(text: str) -> set[str]:
    """Without small words and plural endings."""
    return {word.removesuffix("s") for word in words_of(text) if word not in _SMALL_WORDS} - {""}


def main_title(title: str) -> str:
    """Without a subtitle or a site's name, if enough is left."""
    title = _RETRACTED.sub("", title)
    main = _BEFORE_SUBTITLE.split(title, maxsplit=1)[0]
    return main if len(main) >= _TELLING_TITLE_CHARS else title


def is_same_title(one: str, other: str, *, may_lack_subtitle: bool = False) -> bool:
    """It allows for one slip of typing. "In older men" is not "in older women", nor "Part I" "Part II"."""
    short, long = sorted((one, other), key=len)
    is_numbered = re.search(r"\d|\b[IVX]+\b", long.removeprefix(main_title(long)))
    if may_lack_subtitle and not is_numbered and is_same_title(short, main_title(long)):
        return True
    words = words_of(short), words_of(long)
    if "".join(words[0]) == "".join(words[1]):
        return True
    if len(words[0]) != len(words[1]):
        return False
    differing = [pair for pair in zip(*words, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_slip(*differing[0])


def is_another_paper(named: Fields, record: Fields) -> bool:
    """Whether a reference with a title plainly names another paper than the registry's record."""
    title, registered = named.get("title", ""), record.get("title", "")
    if not (telling_words(title) and telling_words(registered)):
        return False
    has_author = bool(family_names(named) & family_names(record))
    # PubMed puts a translated title in brackets.
    is_translation = title.startswith("[") or _is_latin(title) != _is_latin(registered)
    if is_translation or (has_author and not record.get("language", "en").lower().startswith("en")):
        return False
    wanted = _LIKE_WITH_AUTHOR if has_author else _LIKE
    return _share_in_common(title, registered) < wanted


def family_names(fields: Fields) -> set[str]:
    """The last word of each author's or editor's family name, as `words_of` gives it."""
    people = [*fields.get("author", ()), *fields.get("editor", ())]
    names = (words_of(person.get("family") or person.get("literal", "")) for person in people)
    return {words[-1] for words in names if words}


def _share_in_common(one: str, other: str) -> float:
    if "".join(words_of(one)) == "".join(words_of(other)):
        return 1
    words = telling_words(one), telling_words(other)
    return len(words[0] & words[1]) / min(map(len, words))


def _is_latin(text: str) -> bool:
    letters = "".join(words_of(text))
    return 2 * sum(map(str.isascii, letters)) > len(letters)


def _is_slip(word: str, other: str) -> bool:
    """One letter too many, too few, wrong or out of place. The first letter counts: "typical", "atypical"."""
    longer = max(len(word), len(other))
    if longer < _MISTYPED_WORD_CHARS or not (word + other).isalpha() or word[0] != other[0]:
        return False
    shared = sum(block.size for block in SequenceMatcher(None, word, other).get_matching_blocks())
    return shared == longer - 1
