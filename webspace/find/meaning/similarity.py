"""Keep the passages' vectors up to date, and compare a query with them. Needs the `meaning` extra."""

from __future__ import annotations

import functools
import math
from collections.abc import Container, Iterable

import numpy as np

from webspace import clock
from webspace.find.meaning.embedder import Embedder
from webspace.find.meaning.vectors import Vectors
from webspace.find.passages import heading_text, visible_words
from webspace.results import Progress
from webspace.store.passages.index import PassageIndex
from webspace.store.passages.model import FILE_SHIFT, Place

_RUN = 8
# A vector is stored as one byte a number. Those of a unit vector are small, so they are scaled up first.
_SCALE = 255


class Similarity:
    def __init__(self, index: PassageIndex, model: Embedder) -> None:
        self._index = index
        self._model = model
        self._vectors = Vectors(index.shelf, model.id)
        self._contents = {content: (number, count) for number, content, count in index.contents()}

    def catch_up(self, seconds: float = math.inf, progress: Progress | None = None) -> tuple[int, int]:
        """Embed passages that have no vector, newest sources first. Gives how many it did, and has left."""
        ends = clock.monotonic() + seconds
        done = self._vectors.keep_only(self._contents)
        total = sum(count - done.get(content, 0) for content, (_, count) in self._contents.items())
        read, added = functools.lru_cache(1)(self._index.shelf.text), 0
        for content, (number, count) in self._contents.items():
            keys = self._index.keys(number) if done.get(content, 0) < count else []
            for first in range(done.get(content, 0), len(keys), _RUN):
                clock.check_cancelled()
                if clock.monotonic() >= ends:
                    return added, total - added
                run = keys[first : first + _RUN]
                places = [place for key in run if (place := self._index.place(key))]
                if len(places) < len(run):
                    break  # another process has just indexed a newer text
                vectors = np.array(
                    [self._model.embed(_text(place, read(place.file).body)) for place in places]
                )
                stored = np.clip(np.round(vectors * _SCALE), -127, 127).astype(np.int8)
                within_file = (np.array(run) - (number << FILE_SHIFT)).astype("<i4")
                self._vectors.add(content, first, len(run), within_file.tobytes(), stored.tobytes())
                added += len(run)
                if progress:
                    progress(added, total, places[0].title)
        return added, total - added

    def of(self, query: str, files: Container[int] | None) -> dict[int, float]:
        """The cosine between the query and each passage that has a vector, in these files or in all."""
        wanted = self._model.embed(query) / _SCALE

        def compare(runs: Iterable[tuple[str, bytes, bytes]]) -> dict[int, float]:
            cosines: dict[int, float] = {}
            for content, places, vectors in runs:
                number, _ = self._contents.get(content, (0, 0))
                if number and (files is None or number in files):
                    keys = np.frombuffer(places, "<i4").astype(np.int64) + (number << FILE_SHIFT)
                    products = np.frombuffer(vectors, np.int8).reshape(len(keys), -1) @ wanted
                    cosines.update(zip(keys.tolist(), products.tolist(), strict=True))
            return cosines

        return self._vectors.read(compare)

    def close(self) -> None:
        self._vectors.close()


def _text(place: Place, body: str) -> str:
    """A passage as the model reads it: under its title and heading, unless it starts with them."""
    text = " ".join(visible_words(body[place.start : place.stop]).split()).lstrip("# ")
    above = [
        name
        for name in dict.fromkeys([place.title, heading_text(place.heading)])
        if not text.startswith(name)
    ]
    return " ".join([*above, text])
