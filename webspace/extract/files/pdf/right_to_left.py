"""Put Arabic and Hebrew in reading order by where it stands. PDFium's own order depends on the producer."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import TypeVar

from webspace.extract.files.pdf.model import RIGHT_TO_LEFT

_Piece = TypeVar("_Piece")
# Between two digits, as in 3.5 and 12:30, these run with the digits.
_INSIDE_A_NUMBER = set(".,:/-٫٬")


def from_the_right(
    pieces: Iterable[_Piece], x_of: Callable[[_Piece], float], text_of: Callable[[_Piece], str]
) -> list[_Piece]:
    """Characters or words of one line. Numbers and Latin words among them still run from the left."""
    ordered = sorted(pieces, key=lambda piece: -x_of(piece))
    texts = [text_of(piece) for piece in ordered]
    from_left = [_runs_from_the_left(text) for text in texts]
    for index in range(1, len(texts) - 1):
        if texts[index] in _INSIDE_A_NUMBER and from_left[index - 1] and from_left[index + 1]:
            from_left[index] = True
    result: list[_Piece] = []
    for is_from_left, indices in groupby(range(len(ordered)), from_left.__getitem__):
        run = [ordered[index] for index in indices]
        result += sorted(run, key=x_of) if is_from_left else run
    return result


def _runs_from_the_left(text: str) -> bool:
    letters = "".join(filter(str.isalpha, text))
    return not RIGHT_TO_LEFT.search(letters) and any(map(str.isalnum, text))
