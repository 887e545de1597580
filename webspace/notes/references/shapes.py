"""Tell the heading and the entries of a list of references from a report's own words."""

from __future__ import annotations

import re

from webspace.notes.model import LINK, LINK_END, LINKS, NoteBlock, unlinked
from webspace.notes.quotations import word_count
from webspace.notes.references.entries import YEAR
from webspace.notes.references.labels import AUTHORS_AND_YEAR, BODY_AND_YEAR, first_label

_CITED = r"""references?|sources?|citations|bibliograph(?:y|ie)|works\ cited|(?:foot|end)notes
    |literature\ cited|quellen(?:angaben|verzeichnis)?|literatur(?:verzeichnis)?|referenzen|einzelnachweise
    |zitierte\ werke
    |références|ouvrages\ cités|obras\ citadas|refer[eê]ncias|fuentes|fontes|bibliograf[ií]a|fonti|riferimenti
    |geciteerd\ werk|bronnen|referenties|källor|kilder|lähteet|źródła|kaynakça|kaynaklar
    |источники|(?:список\ )?литератур[аы]|참고\ ?(?:문헌|자료)|출처|المراجع|المصادر
    |参考|參考|引用(?:的著作)?|[资資][料訊]|[来來]源|出典|脚注|注释"""
_HEADING = re.compile(
    rf"""\W{{0,4}} (?:[\dIVX一二三四五六七八九十]{{1,4}}[.、)]?\ ?)?  # its number
    (?:(?:key|main|selected|list\ of|cited|主要)\ ?)?
    (?: (?P<cited>{_CITED}) | (?:further|recommended|additional|suggested)\ reading )
    (?: \ (?:list|cited|used|consulted|citées|consultadas|bibliogr[aá]\w+)
      | \ (?:and|&)\ (?:notes|sources|references|citations|links|further\ reading)
      | 文[献獻]|[资資]料|[来來]源|链接|リンク|列表|一覧|元 ){{0,2}} [:：\ ]*""",
    re.I | re.X,
)
_LINK = f"{LINK}[^{LINK}{LINK_END}]*+{LINK_END}"
_SHOWN_ADDRESS = re.compile(rf"{LINK}(?i:https?://|doi:|arxiv:|www\.)[^{LINK}{LINK_END}]*+{LINK_END}")
_ENDS_WITH_ADDRESS = re.compile(rf"{_SHOWN_ADDRESS.pattern}[\s.>)↩︎]*(?:[(\[][^()\[\]]{{0,40}}[)\]]\.?)?$")
# "Title - Site, accessed May 3, 2026, URL", as Gemini writes it in every language.
_TITLE_THEN_ADDRESS = re.compile(rf"[,，、،]\s*{_ENDS_WITH_ADDRESS.pattern}")
_PUBLICATION = re.compile(
    r"""\b(?:Retrieved\ (?:from|\w+\ \d)|Available\ (?:at|from|online)|[Aa]ccessed\ (?:on\ )?(?:\d|\w+\ \d))
    | \b(?:19|20)\d\d[^;.]{0,8};\ ?\d+[(:]  # Vancouver's 2019;8(2):40
    | \b\d+\ ?\(\d+\)[,:]\ ?\d+ | \bvol\.\ \d+,\ (?:no|pp)\. | \[[JMCDR]\]\.|\[EB/OL\] | arXiv\ preprint""",
    re.X,
)
# "Holt R.", "Holt R, Amos T.", "T. Roe." and "Roan, Edda."
_STARTS_WITH_AUTHOR = re.compile(
    r"[A-Z][\w'’-]+ [A-Z]{1,3}[,.] "
    r"|(?:[A-Z]\.[ -]?)+[A-Z][\w'’-]+(?:[,.]| and| et al)"
    r"|[A-Z][\w'’-]+, [A-Z][\w-]*(?: [A-Z])?[.,] "
)
_NAMES_THEN_TITLE = re.compile(
    r"""(?:[A-Z][\w.'’-]*+,?\ (?:[a-z]+,?\ )?){1,8}(?<=[,.]\ )["“][^"”]{4,300}[,.]["”]""", re.X
)
# In parentheses, or inside the wording, as in "according to LINK". An entry has punctuation before its link.
_LINK_THAT_CITES = re.compile(rf"[(（][^()（）{LINK}]{{0,30}}{LINK}|\b(?:per|to|see|says|said|in|the) {LINK}")
_NUMBER_THAT_CITES = re.compile(r"(?<=\S) ?[\[【]\d{1,3}(?:[,–-] ?\d{1,3})*[\]】](?=[.,。\[]|\s*$| [A-Z])")
_BEFORE_SITE = re.compile(r" [-–—|] (?:[A-Z][\w.&'’]* ?){1,4}[:,]? *$")
_STOP = re.compile(r"[.!?。！？]")
#: With fewer words of its own, a line is a name or a title.
_MIN_PROSE_WORDS = 4


def heading_kind(block: NoteBlock) -> str:
    """ "cited" over a list of references, "reading" over one of further reading, and else ""."""
    if block.kind not in ("heading", "paragraph") or block.footnote:
        return ""
    match = _HEADING.fullmatch(block.text.partition("\n")[0])
    if not match:
        return ""
    return "cited" if match["cited"] else "reading"


def without_label(text: str) -> str:
    label = first_label(text)
    if not label:
        return text
    # In "[1. Title](URL)", the label is inside the link.
    is_in_link = text.count(LINK, 0, label.end) > text.count(LINK_END, 0, label.end)
    return (LINK if is_in_link else "") + text[label.end :].lstrip()


def is_only_links(text: str) -> bool:
    return LINK in text and not re.search(r"\w", LINKS.sub("", text))


def is_only_an_address(text: str) -> bool:
    """Perhaps after a word such as "URL:"."""
    return (
        bool(_SHOWN_ADDRESS.search(text)) and word_count(LINKS.sub("", text)) <= 2 and not first_label(text)
    )


def is_title_and_site(line: str) -> bool:
    """As in "Reed beds - Marsh Trust: URL" or "[Reed beds](URL) - Marsh Trust"."""
    has_link_at_an_end = line.startswith(LINK) or ends_with_address(line)
    own_words = LINKS.sub("", line)
    return has_link_at_an_end and bool(_BEFORE_SITE.search(own_words)) and not re.search(r"\d", own_words)


def ends_with_address(text: str) -> bool:
    return bool(_ENDS_WITH_ADDRESS.search(text))


def starts_with_authors_and_year(text: str) -> bool:
    """No sentence starts so, and so this is an entry wherever it stands."""
    return bool(AUTHORS_AND_YEAR.match(text) or (BODY_AND_YEAR.match(text) and ends_with_address(text)))


def names_a_work(text: str) -> bool:
    """Whether it has what only an entry has: its authors first, a volume and pages, or a day of access."""
    text = without_label(text)
    plain = unlinked(text)
    return bool(
        starts_with_authors_and_year(text)
        or _PUBLICATION.search(plain)
        or _NAMES_THEN_TITLE.match(plain)
        or (_STARTS_WITH_AUTHOR.match(plain) and (ends_with_address(text) or re.search(YEAR, plain, re.X)))
    )


def is_plainly_an_entry(text: str) -> bool:
    return is_only_links(without_label(text)) or bool(_TITLE_THEN_ADDRESS.search(text)) or names_a_work(text)


def cites_by_mark(block: NoteBlock) -> bool:
    """Whether it has a footnote or a number after its words, as no entry has."""
    if first_label(block.text):
        return False
    return any(link.is_mark for link in block.links) or bool(_NUMBER_THAT_CITES.search(block.text))


def says_more_than_a_link(text: str) -> bool:
    return LINK in text and word_count(LINKS.sub("", text)) >= _MIN_PROSE_WORDS


def is_prose(text: str) -> bool:
    """Whether it reads as sentences. "Title of a page. URL" does too: only its neighbours tell it apart."""
    if first_label(text) or is_plainly_an_entry(text):
        return False
    if text.startswith(LINK) and re.match(rf"{_LINK}(?:\s*[:：,.(|–—-]|$)", text):
        return False
    own_words = LINKS.sub("", text)
    if word_count(own_words) >= _MIN_PROSE_WORDS and _LINK_THAT_CITES.search(text):
        return True
    words = _SHOWN_ADDRESS.sub("", text)
    return word_count(words) >= _MIN_PROSE_WORDS and bool(_STOP.search(own_words))
