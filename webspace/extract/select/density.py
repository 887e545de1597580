"""Features that say where the page's densest text is. Changing anything here calls for training again."""

from __future__ import annotations

from webspace.extract.select.columns import Columns, pick
from webspace.extract.select.outline import Outline

# As in Readability, a paragraph scores for being one, for each comma, and for its length up to a limit.
_SHORTEST_SCORED = 25
_POINTS_FOR_PARAGRAPH = 2
_BYTES_A_POINT, _MOST_POINTS_FOR_LENGTH = 100, 3


def density_features(outline: Outline, link_shares: list[float]) -> Columns:
    density = _densities(outline, link_shares)
    first, last = outline.spans[density.index(max(density))]
    # For each region, the nearest one around it that also holds the densest text.
    meeting, depth = [0], [0]
    for region, parent in enumerate(outline.parent[1:], 1):
        start, end = outline.spans[region]
        meeting.append(region if start <= first and last <= end else meeting[parent])
        depth.append(depth[parent] + 1)
    met = [meeting[region] for region in outline.home]
    deepest = max(pick(depth, meeting))
    return {
        "group_density": pick(density, outline.group),
        "parent_density": [density[outline.parent[group]] for group in outline.group],
        "densest_climb": [deepest - depth[region] for region in met],
        "densest_shared": pick(outline.share, met),
        "densest_offset": [*range(-first, 0), *[0] * (last - first), *range(1, len(met) - last + 1)],
    }


def _densities(outline: Outline, link_shares: list[float]) -> list[float]:
    """How much each region looks like the article, as a share of the best."""
    scores = [0.0] * len(outline.parent)
    for text, size, group in zip(outline.texts, outline.sizes, outline.group, strict=True):
        if size >= _SHORTEST_SCORED:
            commas = text.count(",") + text.count("，")
            points = _POINTS_FOR_PARAGRAPH + commas + min(size / _BYTES_A_POINT, _MOST_POINTS_FOR_LENGTH)
            scores[group] += points
            scores[outline.parent[group]] += points / 2
    scores = [score * (1 - links) for score, links in zip(scores, link_shares, strict=True)]
    best = max(scores) or 1
    return [score / best for score in scores]
