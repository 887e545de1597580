"""Numbers as digits, as English words and as Chinese or Japanese numerals."""

from __future__ import annotations

import re

DIGITS = r"\d{1,3}(?:[ '’]\d{3})+(?![\d,.]\d|\d)|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_SMALL_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: value for value, word in enumerate(_SMALL_ORDINALS.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
    **{word[:-1] + "ieth": 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
}
_ONES = "|".join(_SMALL.split()[1:10] + _SMALL_ORDINALS.split()[1:10])
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})[ -](?:{_ONES})|{'|'.join(_WORD_VALUES)})\b"
WORDS = (
    rf"\b(?i:(?:a|{_BELOW_100})[ -](?:hundred\b(?: (?:and )?{_BELOW_100})?|dozen\b)|{_BELOW_100}"
    r"|(?:half )?a(?= (?:thousand|[mb]illion|trillion)\b))"
)

_HAN_DIGITS = dict(zip("〇零一二两兩三四五六七八九", (0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_HAN_PLACES = {"十": 10, "百": 100, "千": 1000}
_HAN_GROUPS = {"万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8, "兆": 1e12}
_HAN_DIGIT = f"[{''.join(_HAN_DIGITS)}]"
#: 兆 is also the prefix mega-, as in 兆瓦, and 千 is kilo-, as in 千克.
_HAN_SCALE = "(?:[十百万萬亿億]|千(?![克米瓦卡])|兆(?![瓦赫帕字]))"
#: "三百二十万", and digits with such places: "320万", "1億2000万", "3万5千".
HAN = (
    rf"(?:(?:{DIGITS}) ?[多余餘]?{_HAN_SCALE}++)++(?:\d{{1,4}}(?![\d.,]\d|\d))?"
    rf"|(?:{_HAN_DIGIT}|十)(?:{_HAN_DIGIT}|{_HAN_SCALE})*+(?:[点點]{_HAN_DIGIT}++{_HAN_SCALE}*+)?"
    r"|[百千](?=[余餘多])"
)
_HAN_PIECE = re.compile(rf"{DIGITS}|{_HAN_DIGIT}+(?:[点點]{_HAN_DIGIT}+)?|\S")

SCALE_WORDS = {
    **dict.fromkeys(("thousand", "tausend"), 1e3),
    **dict.fromkeys(("lakh", "lakhs"), 1e5),
    **dict.fromkeys(("million", "millions", "millionen", "millones", "mio", "mn", "mln", "mil"), 1e6),
    **dict.fromkeys(("crore", "crores"), 1e7),
    **dict.fromkeys(("billion", "billions", "milliard", "milliards", "milliarden", "mrd", "bn", "bln"), 1e9),
    **dict.fromkeys(("trillion", "tn", "trn"), 1e12),
}
SCALE_LETTERS = {"k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}


def digit_readings(digits: str) -> tuple[tuple[float, float], ...]:
    """The values that the digits may have, each with the place value of its last digit."""
    digits = re.sub("[ '’]", "", digits)
    readings = []
    for comma, point in ((",", "."), (".", ",")):
        group, dot = re.escape(comma), re.escape(point)
        whole = rf"\d*|[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}}"
        if match := re.fullmatch(rf"({whole})(?:{dot}(\d+))?", digits):
            fraction = match[2] or ""
            readings.append((float(f"0{match[1].replace(comma, '')}.{fraction}"), 10.0 ** -len(fraction)))
    # "4,000" is read as in English. Were it also 4, it would agree with far too much.
    return tuple(dict.fromkeys(readings[:1] if "," in digits else readings))


def word_value(words: str) -> float:
    value = 0.0
    for word in re.split("[ -]", words.lower()):
        if word in ("hundred", "dozen"):
            value *= 100 if word == "hundred" else 12
        elif word == "half":
            return 0.5
        else:
            value += 1 if word == "a" else _WORD_VALUES.get(word, 0)
    return value


def han_value(numeral: str) -> tuple[float, float]:
    """The value of a match of `HAN`, and the place value of its last digit."""
    total = group = number = 0.0
    step = largest = 1.0
    for piece in _HAN_PIECE.findall(re.sub("[多余餘]", "", numeral)):
        if piece in _HAN_PLACES:
            group, number = group + (number or 1) * _HAN_PLACES[piece], 0
            step *= _HAN_PLACES[piece]
        elif size := _HAN_GROUPS.get(piece):
            # In 万亿 the second multiplies all that came before.
            total = (total + group + number) * size if size > largest else total + (group + number) * size
            group, number, step, largest = 0, 0, step * size, max(largest, size)
        else:
            digits = "".join(str(_HAN_DIGITS.get(char, char)) for char in re.sub("[点點]", ".", piece))
            number, step = (digit_readings(digits) or ((0.0, 1.0),))[0]
    return total + group + number, step
