"""Delete what no source needs: superseded raw bodies, old screenshots and stale cache entries."""

from __future__ import annotations

from pathlib import Path

from webspace import clock
from webspace.store.layout import PRIVATE
from webspace.store.logs import RAW, RESPONSES, SCREENSHOTS
from webspace.store.store import Store

# A younger temporary file may belong to a download that is still running.
_ABANDONED_SECONDS = 86_400


def prune(store: Store, cutoff: float) -> tuple[int, int]:
    """How many files went, and their size. The caller holds the space's lock."""

    def inside(folder: str, pattern: str, before: float) -> list[Path]:
        found = store.layout.path(folder).glob(pattern)
        return [path for path in found if path.is_file() and path.lstat().st_mtime <= before]

    current = (source.current for source in store.index.sources())
    needed = {f"{part.get('raw')}.gz" for row in current for part in (row, *row.get("parts", ()))}
    doomed = [path for path in inside(RAW, "*.gz", float("inf")) if path.name not in needed]
    doomed += inside(SCREENSHOTS, "*.png", cutoff) + inside(RESPONSES, "*", cutoff)
    for folder in (RAW, SCREENSHOTS, PRIVATE, f"{PRIVATE}/incoming", "input", "source"):
        doomed += inside(folder, ".webspace-*.part", clock.now() - _ABANDONED_SECONDS)
    size = sum(path.lstat().st_size for path in doomed)
    for path in doomed:
        path.unlink()
    store.cache.prune()
    return len(doomed), size
