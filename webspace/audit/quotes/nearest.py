"""Find the stretch of a long text that most resembles a short one."""

from __future__ import annotations

from collections import defaultdict
from difflib import SequenceMatcher

_MAX_PROBES = 40
_MAX_HITS_PER_PROBE = 200
_MAX_COMPARED = 600
_CANDIDATES = 3
_MIN_SIMILARITY = 0.4


def nearest_span(text: str, wanted: str) -> tuple[int, int, float] | None:
    """Start, end and similarity (0 to 1) of the closest stretch; None when nothing is close."""
    compared = wanted[:_MAX_COMPARED]
    spans = [_align(text, compared, start) for start in _likely_starts(text, compared)]
    start, end, similarity = max(spans, key=lambda span: span[2], default=(0, 0, 0.0))
    if similarity < _MIN_SIMILARITY:
        return None
    return start, min(len(text), end + len(wanted) - len(compared)), similarity


def _likely_starts(text: str, wanted: str) -> list[int]:
    """Where `wanted` may start, judged by where its short substrings occur. Rare ones count for more."""
    size = min(8 if wanted.isascii() else 5, max(2, len(wanted) // 4))
    width = max(16, len(wanted) // 4)
    votes: dict[int, float] = defaultdict(float)
    for offset in range(0, max(1, len(wanted) - size + 1), len(wanted) // _MAX_PROBES + 1):
        hits: list[int] = []
        position = -1
        while len(hits) < _MAX_HITS_PER_PROBE:
            position = text.find(wanted[offset : offset + size], position + 1)
            if position < 0:
                break
            hits.append(position)
        for bucket in {(hit - offset) // width for hit in hits}:
            votes[bucket] += len(hits) ** -0.5
    return [bucket * width for bucket in sorted(votes, key=lambda b: (-votes[b], b))[:_CANDIDATES]]


def _align(text: str, wanted: str, near: int) -> tuple[int, int, float]:
    slack = max(16, len(wanted) // 3)
    left = max(0, near - slack)
    window = text[left : near + len(wanted) + 2 * slack]
    blocks = SequenceMatcher(None, window, wanted, autojunk=False).get_matching_blocks()
    blocks = [block for block in blocks if block.size >= (3 if wanted.isascii() else 2)]
    if not blocks:
        return 0, 0, 0.0
    start = max(0, blocks[0].a - blocks[0].b)
    end = min(len(window), blocks[-1].a + len(wanted) - blocks[-1].b)
    return left + start, left + end, 2 * sum(block.size for block in blocks) / (end - start + len(wanted))
