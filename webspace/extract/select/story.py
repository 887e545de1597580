"""Features that say where the page's own story is, in any language and however short the story is.

Changing anything here calls for training again.
"""

from __future__ import annotations

import re
from itertools import accumulate

from webspace.extract.metadata.declared import Declared
from webspace.extract.metadata.title import TITLE_SEPARATOR
from webspace.extract.select.columns import Columns, nearness, pick, ratios, window
from webspace.extract.select.outline import Outline
from webspace.extract.tree import PageBlock

_FULL_STOP = re.compile(r"[。！？।؟]|[.!?][\s”\")]|[.!?]$")
# Longer words, and pairs of characters where a script has no spaces.
_TERM = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{2}|[^\W\u3040-\u30ff\u3400-\u9fff]{4,}")
# Headings over what follows an article. The model learns them in English, and applies that to the others.
_LEADS_ELSEWHERE = re.compile(
    r"(?i)\W*(?:related|recommended|more (?:from|stories|on|in|like)|you (?:may|might) (?:also|like)"
    r"|read (?:next|more)|most (?:read|popular)|popular|trending|latest|recent (?:posts|articles)"
    r"|leave a (?:reply|comment)|tags?\b|share (?:this|on)|about the author|\d* ?comments?$"
    r"|ähnliche|mehr zum|kommentare|lire aussi|leia (?:mais|também)"
    r"|相[关關]|延伸|.{0,2}推[荐薦]|[热熱][门門点點]|.{0,4}排行|猜你|你可能|[责責]任?[编編]|[编編][辑輯][:：]"
    r"|.{0,2}[评評][论論]|[上下]一[篇则則条]|分享到|更多|関連|おすすめ|人気|관련)"
)
_DATELINE = re.compile(r"(?:19|20)\d\d\D{1,3}\d|\d\D{1,12}(?:19|20)\d\d|\d:\d\d")


def story_features(outline: Outline, headline: int | None, declared: Declared) -> Columns:
    blocks, origin = outline.blocks, headline or 0
    sentences = [
        size if size > 50 and not marked and _is_sentences(block) else 0
        for block, size, marked in zip(blocks, outline.unlinked, outline.furniture, strict=True)
    ]
    paragraphs = [index for index, size in enumerate(sentences) if size]
    described = _described(blocks, paragraphs, origin, declared.first("og:description", "description") or "")
    start = described or next((index for index in paragraphs if index > origin), origin)
    first, last = outline.spans[outline.group[start]]
    shape = outline.shape[outline.home[start]]
    topical = _topicality(blocks, paragraphs, declared.titles[0] if declared.titles else "")
    counts = outline.totals(map(bool, sentences))
    in_sentences = ratios(outline.totals(sentences), outline.totals(outline.sizes))
    is_link = [block.linked > 0.6 * block.size > 6 for block in blocks]
    links = [0, *accumulate(is_link)]
    signs = [0, *accumulate(map(leads_elsewhere, blocks))]
    return {
        "has_dateline": [has_dateline(blocks, headline)],
        "is_described": [described is not None],
        "topical": topical,
        "group_topical": pick(ratios(outline.totals(topical), counts), outline.group),
        "group_sentences": pick(in_sentences, outline.group),
        "story_size": [sum(sentences[first:last])],
        "in_story": [first <= index < last for index in range(len(blocks))],
        "story_shape": [outline.shape[region] == shape for region in outline.home],
        "links_from_story": [count - links[start] for count in links[1:]],
        "links_near": window(is_link, 3, 3),
        "signs_from_story": [count - signs[start] for count in signs[1:]],
        "summary_titles": _summary_titles(outline),
        **nearness(outline, "story", (start, start + 1)),
    }


def has_dateline(blocks: list[PageBlock], headline: int | None) -> bool:
    near = blocks[max(headline - 2, 0) : headline + 7] if headline is not None else []
    return any(block.size < 120 and _DATELINE.search(block.text) for block in near)


def leads_elsewhere(block: PageBlock) -> bool:
    return block.size < 60 and _LEADS_ELSEWHERE.match(block.text) is not None


def _is_sentences(block: PageBlock) -> bool:
    trails_off = block.text.endswith(("...", "…"))
    return block.size > 3 * block.linked and not trails_off and _FULL_STOP.search(block.text) is not None


def _summary_titles(outline: Outline) -> list[float]:
    """How many linked titles stand with each block's paragraph. A teaser is one paragraph with one."""
    titles = outline.totals(block.linked > 20 and block.linked > 0.8 * block.size for block in outline.blocks)
    return [titles[region] if outline.paragraphs_in[region] < 2 else -1 for region in outline.summaries]


def _topicality(blocks: list[PageBlock], paragraphs: list[int], title: str) -> list[float]:
    """The share of the title's terms that each paragraph has."""
    terms = _TERM.findall(TITLE_SEPARATOR.split(title)[0].lower())[:12]
    shares = [0.0] * len(blocks)
    for index in paragraphs if terms else ():
        text = blocks[index].text[:400].lower()
        shares[index] = sum([term in text for term in terms]) / len(terms)
    return shares


def _described(blocks: list[PageBlock], paragraphs: list[int], origin: int, description: str) -> int | None:
    """The paragraph that the page's description was cut from. A summary above the text is often a copy."""
    middle = len(description) // 2
    samples = [description[at : at + 14] for at in (0, middle)] if len(description) > 28 else []
    found = [
        index for index in paragraphs if index > origin and any(one in blocks[index].text for one in samples)
    ]
    return found[1] if len(found) > 1 and found[1] - found[0] < 12 else next(iter(found), None)
