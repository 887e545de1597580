"""Features that say where the page's own story is, in any language and however short the story is.

Changing anything here calls for training again.
"""

from __future__ import annotations

import re
from itertools import accumulate

from webspace.extract.metadata.declared import Declared
from webspace.extract.metadata.title import TITLE_SEPARATOR
from webspace.extract.select.columns import Columns, pick, ratios
from webspace.extract.select.outline import Outline
from webspace.extract.tree import LONGEST_LABEL, PageBlock

_FULL_STOP = re.compile(r"""[.!?](?:[\s”")]|$)""")
_OTHER_FULL_STOPS = "。！？।؟"
# Headings over what follows an article. The model learns them in English, and applies that to the others.
_LEADS_ELSEWHERE = re.compile(
    r"""\W* (?:
        related | recommended | more\ (?:from|stories|on|in|like) | you\ (?:may|might)\ (?:also|like)
        | read\ (?:next|more) | most\ (?:read|popular) | popular | trending | latest
        | recent\ (?:posts|articles)
        | leave\ a\ (?:reply|comment) | \d*\ ?comments?$ | tags?\b | share\ (?:this|on) | about\ the\ author
        | ähnliche | mehr\ zum | kommentare | lire\ aussi | leia\ (?:mais|também)
        | 相[关關] | 延伸 | .{0,2}推[荐薦] | 猜你 | 你可能 | 更多      # related, recommended, more
        | [热熱][门門点點] | .{0,4}排行                              # popular, rankings
        | [责責]任?[编編] | [编編][辑輯][:：]                         # the editor's credit at the end
        | .{0,2}[评評][论論] | [上下]一[篇则則条] | 分享到            # comments, next and previous, share
        | 関連 | おすすめ | 人気 | 관련                               # Japanese and Korean
    )""",
    re.VERBOSE,
)
_DATELINE = re.compile(
    r"""(?:19|20)\d\d \D{1,3} \d       # the year first
    | \d \D{1,12} (?:19|20)\d\d        # the year last
    | \d:\d\d                          # a time""",
    re.VERBOSE,
)
_LONGEST_DATELINE = 120
_LINES_ABOVE_HEADLINE = 2
_LINES_BELOW_HEADLINE = 6
_SHORTEST_SENTENCE = 50
_SHORTEST_LINK = 10
_SHORTEST_TERM = 4
_MOST_TERMS = 12
_OPENING_CHARACTERS = 400
_SAMPLE_CHARACTERS = 14
_FARTHEST_COPY = 12


def story_features(outline: Outline, headline: int | None, declared: Declared) -> Columns:
    blocks, origin = outline.blocks, headline or 0
    sentences = [
        size if size > _SHORTEST_SENTENCE and not marked and _is_sentences(block) else 0
        for block, size, marked in zip(blocks, outline.unlinked, outline.furniture, strict=True)
    ]
    paragraphs = [index for index, size in enumerate(sentences) if size]
    described = _described(blocks, paragraphs, origin, declared.first("og:description", "description") or "")
    start = described or next((index for index in paragraphs if index > origin), origin)
    first, last = outline.spans[outline.group[start]]
    shape = outline.shape[outline.home[start]]
    topical = _topicality(blocks, paragraphs, declared.titles[0] if declared.titles else "")
    counts = outline.totals(map(bool, sentences))
    links = [0, *accumulate([block.size > _SHORTEST_LINK and block.is_link for block in blocks])]
    signs = [0, *accumulate(map(leads_elsewhere, blocks))]
    return {
        "has_dateline": [has_dateline(blocks, headline)],
        "is_described": [described is not None],
        "story_size": [sum(sentences[first:last])],
        "topical": topical,
        "group_topical": pick(ratios(outline.totals(topical), counts), outline.group),
        "group_sentences": pick(ratios(outline.totals(sentences), outline.sizes_in), outline.group),
        "in_story": [False] * first + [True] * (last - first) + [False] * (len(blocks) - last),
        "story_shape": [outline.shape[region] == shape for region in outline.home],
        "story_climb": _climbs(outline, start),
        "links_from_story": [count - links[start] for count in links[1:]],
        "signs_from_story": [count - signs[start] for count in signs[1:]],
    }


def has_dateline(blocks: list[PageBlock], headline: int | None) -> bool:
    if headline is None:
        return False
    near = blocks[max(headline - _LINES_ABOVE_HEADLINE, 0) : headline + _LINES_BELOW_HEADLINE + 1]
    return any(block.size < _LONGEST_DATELINE and _DATELINE.search(block.text) for block in near)


def leads_elsewhere(block: PageBlock) -> bool:
    return 0 < block.size < LONGEST_LABEL and _LEADS_ELSEWHERE.match(block.text.lower()) is not None


def _is_sentences(block: PageBlock) -> bool:
    text = block.text
    if block.size <= 3 * block.linked or text.endswith(("...", "…")):
        return False
    return _FULL_STOP.search(text) is not None or any(stop in text for stop in _OTHER_FULL_STOPS)


def _climbs(outline: Outline, start: int) -> list[float]:
    """For each block, how many regions up from the story's first paragraph it takes to hold both."""
    region = outline.home[start]
    steps = {region: 0}
    while region:
        region = outline.parent[region]
        steps[region] = len(steps)
    climbs = [steps[0]]
    for region, parent in enumerate(outline.parent[1:], 1):
        climbs.append(steps.get(region, climbs[parent]))
    return pick(climbs, outline.home)


def _topicality(blocks: list[PageBlock], paragraphs: list[int], title: str) -> list[float]:
    """The share of the title's terms that each paragraph has."""
    terms = _terms(TITLE_SEPARATOR.split(title)[0].lower())[:_MOST_TERMS]
    shares = [0.0] * len(blocks)
    for index in paragraphs if terms else ():
        text = blocks[index].text[:_OPENING_CHARACTERS].lower()
        shares[index] = sum([term in text for term in terms]) / len(terms)
    return shares


def _terms(title: str) -> list[str]:
    """Longer words, and pairs of characters in Chinese and Japanese, which have no spaces."""
    terms: list[str] = []
    for word in re.findall(r"\w+", title):
        if "\u3040" <= max(word) <= "\u9fff":
            terms += re.findall("..", word)
        elif len(word) >= _SHORTEST_TERM:
            terms.append(word)
    return terms


def _described(blocks: list[PageBlock], paragraphs: list[int], origin: int, description: str) -> int | None:
    """The paragraph that the page's description was cut from. A summary above the text is often a copy."""
    if len(description) <= 2 * _SAMPLE_CHARACTERS:
        return None
    opening, middle = (description[at : at + _SAMPLE_CHARACTERS] for at in (0, len(description) // 2))
    found = [
        at for at in paragraphs if at > origin and (opening in blocks[at].text or middle in blocks[at].text)
    ]
    if len(found) > 1 and found[1] - found[0] < _FARTHEST_COPY:
        return found[1]
    return next(iter(found), None)
