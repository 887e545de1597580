"""Split authors into family and given names, and keep whole those that have no such parts."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable
from typing import TypedDict


class Name(TypedDict, total=False):
    """A name as CSL has it: either `literal`, or `family` with the other two if known."""

    family: str
    given: str
    suffix: str
    literal: str


#: Stands last in a list that is not complete. BibTeX and pandoc print it as "et al."
OTHERS: Name = {"literal": "others"}

_MAX_WORDS = 6
# Words that show a name to be an organisation's, or a line to hold more than a name.
_NOT_NAME_WORDS = """
    the of for on and at by from your team staff editors? editorial news(?:room)? press inc ltd llc llp plc
    gmbh corp corporation labs? laborator(?:y|ies) group media office desk admin administrat(?:or|ion)
    contributors? universi\\w+ institut\\w* foundation association organi[sz]ation department agency company
    clinics? hospital cent(?:er|re)s? college school academy society council committee commission consortium
    collaboration collaborators investigators network project program(?:me)? initiative alliance federation
    union nations ministry government bureau authority board bank fund trust museum library research
    sciences? health care dental medicine medical services? systems solutions software technolog(?:y|ies)
    engineering security cloud partners associates consulting capital marketing strategies construction
    studios? store digital global international national european world community forums? developers?
    support docs blog web magazine journal times daily review reports? reporters? writers? authors? experts?
    guest user member online insights analytics design publishing radio director manager founder ceo
    correspondent dietitian google microsoft amazon mozilla reuters wikipedia
"""
_ORGANISATION = re.compile(rf"(?<![\w'’-])(?:{'|'.join(_NOT_NAME_WORDS.split())})(?![\w'’-])", re.IGNORECASE)
_NOT_IN_A_NAME = re.compile(r"[\d@/|:&+=_<>{}\[\]\\!?#$%*]|\.(?:com|org|net|io)\b")
# Han, kana and Hangul. Such names are written family first, often with no space to split at.
_EAST_ASIAN = re.compile("[\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f]")
_SUFFIX = re.compile(r"(?:[JS]n?r\.?|II|III|IV|2nd|3rd)")
_DEGREE = re.compile(
    r"(?:Ph\.? ?D|M\.?D|(?:Pharm|Psy)\.?D|MSc?|BSc|MPH|MBA|[MB]SN|MBBS|RDN?|RN|CPA|CF[AP]|DVM|VMD|DDS|Esq"
    r"|F[A-Z]{3,4}|DA[A-Z]{3}|[A-Z]+®)\.?®?(?: [A-Z]{2,6})*"
)
_INITIAL = re.compile(r"(?<!\S)[A-Z]\.(?= )")
_INITIALS = r"(?:[A-ZÀ-ÞĀ-Ž]\.?[ -]?){1,4}"
_INITIALS_LAST = re.compile(
    r"""
    (?P<family>(?:[^\W\d_][^\s.,]+[ ]){1,4})           # as PubMed writes them: "van Dam JA"
    (?P<initials>[A-Z]{1,4}|[A-Z]-[A-Z]|(?:[^\W\d_a-z]\.[ -]?){1,4}|[^\W\d_a-z])
    (?:[ ](?P<suffix>[JS]r|II|III|2nd|3rd|4th))?
    \.?                                                # the full stop that ends a list
    """,
    re.VERBOSE,
)
_ET_AL = re.compile(r"(?:others|et\.? al\.?)", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(r"\s*[、，]\s*|,?\s+(?:and|AND|&|und)\s+|,?\s+(?=et al\.?$)")
_PARTICLES = r"(?:(?:[a-z'’]{1,4}|V[ao]n|De[lnr]?|D[aiu]|L[ae]) )*"


def split_name(text: str) -> Name:
    """One name, given as "Ada Lind" or "Lind, Ada". Braces or a comma at the end keep it whole."""
    return Name(**_split(" ".join(text.split())))


def split_byline(byline: str) -> list[Name]:
    """The names in a line of text. A line that may not be a list of people is kept whole."""
    if parts := _between_semicolons(byline):
        return [name for part in parts for name in split_field(part)]
    byline = " ".join(byline.split())
    if byline.startswith("{") and byline.endswith("}") and byline.count("{") == 1:
        return [split_name(byline)]
    parts = _BETWEEN_NAMES.split(byline)
    # In "Ek, Bo & García López, Ana María", one name shows that all are turned round.
    are_turned = all(part.count(",") == 1 for part in parts) and any(
        _is_one_surname(part.partition(",")[0]) for part in parts
    )
    if len(parts) == 1 or not are_turned:
        parts = [name for part in parts for name in _split_at_commas(part)]
    names = [split_name(part) for part in parts]
    people = sum("family" in name or bool(_EAST_ASIAN.match(name["literal"])) for name in names)
    others = len(names) - people - names.count(OTHERS)
    # A study group may stand among its people, but "Johnson & Johnson" is not two names.
    if not others or (people > others and _has_surname_first(byline)):
        return names
    return [split_name(byline)]


def split_field(text: str) -> list[Name]:
    """The names in a field that is meant for one, such as an AU line. Many programs put them all there."""
    text = " ".join(text.split())
    # With one comma, "García López, María José" is more likely one person than two.
    is_one_name = text.count(",") == 1 and not (_BETWEEN_NAMES.search(text) or ";" in text)
    first = text.partition(",")[0]
    if text.endswith(",") or (
        is_one_name and not (_INITIALS_LAST.fullmatch(first) or _INITIAL.search(first))
    ):
        return [split_name(text)]
    return split_byline(text)


def split_pubmed(text: str) -> list[Name]:
    """As in "SMITH JA, Bank A; Sleep Group.", where every person has initials last, however unlike a name."""
    names: list[Name] = []
    for part in filter(None, map(str.strip, text.split(";"))):
        people = [_INITIALS_LAST.fullmatch(person) for person in part.split(", ")]
        names += map(_from_initials_last, filter(None, people)) if all(people) else split_byline(part)
    return names


def from_page(authors: Iterable[str], byline: str, site_name: str) -> list[Name]:
    """The authors that a page lists, or else those of its byline. A site's own name is kept whole."""
    if byline.casefold() == site_name.casefold() != "":
        return [{"literal": byline}]
    listed = [re.sub(r",\s*", " ", name) if _EAST_ASIAN.match(name) else name for name in authors]
    if len(listed) == 1:
        return split_byline(listed[0])
    return [split_name(name) for name in listed] or split_byline(byline)


def is_whole(text: str) -> bool:
    """Whether a name written without a comma is an organisation's, or East Asian."""
    if _EAST_ASIAN.search(text) or _NOT_IN_A_NAME.search(text):
        return True
    return bool(_ORGANISATION.search(text)) and not _INITIAL.search(text)


def in_reading_order(name: Name) -> str:
    """As in "Martin Luther King Jr."."""
    family, given = name.get("family", ""), name.get("given", "")
    parts = (family, given) if _EAST_ASIAN.match(family) else (given, family, name.get("suffix"))
    return name.get("literal") or " ".join(filter(None, parts))


def in_sorting_order(name: Name) -> str:
    """As in "King, Martin Luther, Jr.". `split_name` reads it back as the same name."""
    if literal := name.get("literal"):
        return literal if split_name(literal) == name else f"{literal},"
    return ", ".join(filter(None, (name.get("family"), name.get("given"), name.get("suffix"))))


@functools.lru_cache(maxsize=4096)
def _split(text: str) -> Name:
    if _ET_AL.fullmatch(text):
        return OTHERS
    if text.endswith(",") or (text.startswith("{") and text.endswith("}")):
        return {"literal": text[:-1].strip() if text.endswith(",") else text[1:-1]}
    first, *rest = (part.strip() for part in text.split(","))
    suffix = next(filter(_SUFFIX.fullmatch, rest), "")
    # In "Smith, MD" the letters are initials. After a full name they are a degree.
    has_degrees = not _is_one_surname(first) or len(rest) > 1
    rest = [part for part in rest if part != suffix and not (has_degrees and _DEGREE.fullmatch(part))]
    name: Name | None = None
    if not rest:
        name = _split_natural(first)
    elif len(rest) == 1 and first and _are_family_and_given(first, rest[0]):
        name = {"family": first, "given": rest[0]}
        # PubMed has no comma before a suffix: "King, Martin L Jr".
        given, _, last = rest[0].rpartition(" ")
        if given and _SUFFIX.fullmatch(last):
            name["given"], suffix = given, last
    if name is None:
        return {"literal": text}
    return {**name, "suffix": suffix} if suffix else name


def _are_family_and_given(family: str, given: str) -> bool:
    # "Press" and "Bank" are surnames too, so one such word before the comma does not make an organisation.
    is_organisation = _ORGANISATION.search(given) or (" " in family and _ORGANISATION.search(family))
    text = f"{family} {given}"
    return not (is_organisation or _NOT_IN_A_NAME.search(text)) and len(text.split()) <= _MAX_WORDS + 2


def _split_natural(text: str) -> Name | None:
    if short := _with_initials_last(text):
        return short
    if not 1 < len(text.split()) <= _MAX_WORDS or is_whole(text) or text.islower():
        return None
    if text.endswith(" AI"):
        return None
    import nameparser

    parsed = nameparser.parse(text)
    if not (parsed.family and parsed.given):
        return None
    name: Name = {"family": parsed.family, "given": f"{parsed.given} {parsed.middle}".strip()}
    suffix = next(filter(_SUFFIX.fullmatch, re.split(r"[, ]+", parsed.suffix)), "")
    return {**name, "suffix": suffix} if suffix else name


def _with_initials_last(text: str) -> Name | None:
    match = _INITIALS_LAST.fullmatch(text)
    if not match or text.endswith(" AI"):
        return None
    family, initials = match["family"].strip(), match["initials"]
    is_one_word = _is_one_surname(family)
    # "Smith MD" has initials, but "Jane Doe MD" a degree, and "Martin King II" a suffix.
    if _SUFFIX.fullmatch(initials) or (_DEGREE.fullmatch(initials) and not is_one_word):
        return None
    # "Press WH" is a person, but not "Mayo Clinic UK", "BBC UK" or "Siemens AG Research".
    if is_whole(family) and not (is_one_word and "." in initials):
        return None
    if "." not in initials and len(initials) > (1 if text.isupper() else 3):
        return None
    return _from_initials_last(match)


def _from_initials_last(match: re.Match[str]) -> Name:
    given = re.sub(r"(\w)\.? ?", r"\1. ", match["initials"]).replace(" -", "-").strip()
    name: Name = {"family": match["family"].strip(), "given": given}
    return {**name, "suffix": match["suffix"]} if match["suffix"] else name


def _between_semicolons(text: str) -> list[str]:
    """Empty if it has no semicolon."""
    parts = re.split(r"[;；]", text)
    if len(parts) == 1:
        return []
    return [re.sub(r"^\s*(?:and|&) ", "", part) for part in parts if part.strip()]


def _has_surname_first(byline: str) -> bool:
    """Whether it starts as a library's list does: "Lind A, " or "Lind, Ada and"."""
    first = byline.partition(",")[0]
    return "," in byline and (" " not in first or bool(_INITIALS_LAST.fullmatch(first)))


def _split_at_commas(text: str) -> list[str]:
    """Commas separate the names in "Ada Lind, Bo Ek" and "Lind, A., Ek, B.", but not in "Lind, Ada"."""
    parts: list[str] = []
    for part in filter(None, map(str.strip, text.split(","))):
        last = parts[-1] if parts else ""
        is_degree = " " in last and _DEGREE.fullmatch(part) and not _is_one_surname(last)
        if last and (_SUFFIX.fullmatch(part) or is_degree):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    if any(re.fullmatch(_INITIALS, part.partition(",")[0]) for part in parts[1:]):
        return _paired_with_initials(parts)
    if all(map(_is_full_name, parts)) or (len(parts) > 1 and _with_initials_last(parts[0])):
        return parts
    # MLA and Chicago turn only the first name round: "Lind, Ada, Bo Ek".
    starts_turned = len(parts) > 2 and _is_one_surname(parts[0]) and not _is_full_name(parts[1])
    if starts_turned and all(map(_is_full_name, parts[2:])):
        return [", ".join(parts[:2]), *parts[2:]]
    families = parts[::2]
    are_pairs = len(parts) == 2 or all(_is_one_surname(family) for family in families)
    if len(parts) % 2 == 0 and (are_pairs or all(part.endswith(".") for part in parts[1::2])):
        return [f"{family}, {given}" for family, given in zip(families, parts[1::2], strict=True)]
    return [text]


def _paired_with_initials(parts: list[str]) -> list[str]:
    """In "Lind, A., Ek, Bo, WHO Study Group", initials and given names belong to the part before them."""
    names: list[str] = []
    lacks_given = False
    for part in parts:
        if lacks_given and (re.fullmatch(_INITIALS, part.partition(",")[0]) or not is_whole(names[-1])):
            names[-1] += f", {part}"
            lacks_given = False
        else:
            names.append(part)
            lacks_given = not _with_initials_last(part)
    return names


def _is_full_name(text: str) -> bool:
    if _EAST_ASIAN.match(text):
        return len(text) > 1
    return " " in text and not text[0].islower() and not re.search(r"(?<![^ .-])[A-Z]\.$", text)


def _is_one_surname(text: str) -> bool:
    return bool(re.fullmatch(rf"{_PARTICLES}\S+", text))
