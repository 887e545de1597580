"""Tell whether a claim and its source are in different languages."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter

# Common words that few other languages share.
_FUNCTION_WORDS = {
    "English": "the of and to is that with for by are it its from has have were this which",
    "German": "der die das und ist nicht mit von den dem ein eine für auf sich wird nach bei im zu",
    "French": "le les des est et une dans pour qui sur au aux pas avec du sont ce",
    "Spanish": "el los las y del una por con es para se su más como",
    "Portuguese": "os uma não da dos das em é ao são foi",
    "Italian": "il di che è gli della sono nel alla più",
    "Dutch": "het een van en niet zijn voor op dat wordt ook",
    "Scandinavian": "och og att är er på som för av af til till inte ikke har",
    "Polish": "się nie jest że na przez oraz dla",
    "Turkish": "ve bir bu için ile olarak daha",
    "Indonesian": "yang dan untuk dengan dari pada tidak",
}
_LANGUAGE_OF = {word: language for language, words in _FUNCTION_WORDS.items() for word in words.split()}
_SAMPLE = 3000
# A sentence may be mostly names in another script: "Nordcell Holding被收购了", "Li Bai (李白) wrote it".
_NAME_OR_GLOSS = re.compile(r"(?<![A-Za-z])[A-Z][A-Za-z]*|[(（][^()（）]*[)）]")
#: A Chinese or Japanese character says about as much as this many Latin letters, or more.
_CHARACTER_WEIGHT = 4
_KANA_SHARE = 0.05
#: Fewer of a language's words than this are chance: Czech has a "to" and a "by".
_LEAST_SHARE = 0.04


def language_of(text: str) -> tuple[str, str]:
    """The script, and the language if it can be told: ("LATIN", "English"), ("CYRILLIC", "")."""
    sample = text[:: len(text) // _SAMPLE + 1]
    if len(text) < _SAMPLE:
        sample = _NAME_OR_GLOSS.sub("", text)
    scripts: Counter[str] = Counter()
    for char, count in Counter(sample).items():
        if char.isalpha():
            scripts[re.split("[ -]", unicodedata.name(char, ""))[0]] += count
    kana = scripts.pop("HIRAGANA", 0) + scripts.pop("KATAKANA", 0)
    characters = scripts["CJK"] + kana
    scripts["CJK"] = characters * _CHARACTER_WEIGHT
    script = scripts.most_common(1)[0][0] if scripts.total() else ""
    if script == "CJK":
        return script, "Japanese" if kana > _KANA_SHARE * characters else "Chinese"
    # With a capital inside a sentence, it is a name: Los Angeles, Van Halen.
    words = re.findall(r"\w+", text[:1].lower() + text[1 : 10 * _SAMPLE])
    votes = Counter(_LANGUAGE_OF[word] for word in words if word in _LANGUAGE_OF).most_common(2)
    if script != "LATIN" or not votes or votes[0][1] < _LEAST_SHARE * len(words):
        return script, ""
    return script, votes[0][0] if len(votes) == 1 or votes[0][1] > 2 * votes[1][1] else ""


def differ(one: tuple[str, str], other: tuple[str, str]) -> bool:
    return any(ours and theirs and ours != theirs for ours, theirs in zip(one, other, strict=True))
