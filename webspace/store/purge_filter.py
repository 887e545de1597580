"""Run git-filter-repo on the repository in the working folder, taking out what standard input names.

`rewrite.py` runs this as a program of its own, because git-filter-repo prints, exits and has global state.
"""

from __future__ import annotations

import json
import re
import sys
from dataclasses import dataclass
from typing import Any

from webspace.store import erasing
from webspace.store.ownership import COMMITTER_EMAIL
from webspace.terminal import one_line

_PURGED = "[purged]"
# The ledger, and the copies that a sync client makes of it.
_LEDGER = re.compile(rb"(?:^|/)source/index[^/]*\.jsonl[^/]*$")
# What `messages.describe` writes: a quoted title, perhaps cut short; the site; and a line for each row.
_QUOTED_TITLE = re.compile(r'"(.+?)…?"(?= from \S+$|$)', re.MULTILINE)
_SITE = re.compile(r" from (\S+)$", re.MULTILINE)
_ROW_LINE = re.compile(r"[a-z]+: (\S.*)")
# A shorter title, such as "Home", may be an ordinary word in a message that the user wrote.
_TELLING_TITLE_CHARS = 12


@dataclass(frozen=True)
class Traces:
    """What the history holds of some sources."""

    ids: list[str]
    #: The names of their files, and of the verdicts on them, without the folder.
    names: list[str]
    addresses: list[str]
    titles: list[str]

    def has_file(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        if folder.rpartition("/")[2] not in ("source", "verdicts"):
            return False
        return name in self.names or any(f"-{source_id}" in name for source_id in self.ids)

    def scrub(self, message: str, *, by_webspace: bool) -> str:
        if by_webspace:
            message = self._without_rows(message)
        telling = [title for title in self.titles if len(title) >= _TELLING_TITLE_CHARS]
        for text in sorted([*self.addresses, *self.names, *telling], key=len, reverse=True):
            # Not where it only starts a longer address.
            message = re.sub(rf"{re.escape(text)}(?![\w/?&=%-])", _PURGED, message)
        return message

    def _without_rows(self, message: str) -> str:
        listed = {one_line(url, 2000) for url in self.addresses}
        lines = message.split("\n")
        kept = [line for line in lines if not ((row := _ROW_LINE.fullmatch(line)) and row[1] in listed)]
        # A long list is cut short, so a site may be named with none of its addresses.
        rest = "\n".join(kept)
        if len(kept) < len(lines):
            rest = _QUOTED_TITLE.sub(_PURGED, rest)
            rest = _SITE.sub(lambda site: site[0] if f"//{site[1]}" in rest else "", rest)
        return rest


def main() -> None:
    import git_filter_repo

    traces = Traces(**json.load(sys.stdin))
    filtered: dict[bytes, bytes] = {}

    def filter_file(path: bytes, mode: bytes, blob: bytes, helper: Any) -> tuple[bytes | None, bytes, bytes]:
        if traces.has_file(path.decode(errors="replace")):
            return None, mode, blob
        if _LEDGER.search(path) and blob not in filtered:
            before = helper.get_contents_by_identifier(blob)
            after = erasing.without_ids(before, traces.ids)
            filtered[blob] = blob if after == before else helper.insert_file_with_contents(after)
        return path, mode, filtered[blob] if _LEDGER.search(path) else blob

    def filter_commit(commit: Any, _: object) -> None:
        by_webspace = commit.committer_email == COMMITTER_EMAIL.encode()
        message = traces.scrub(commit.message.decode(errors="surrogateescape"), by_webspace=by_webspace)
        commit.message = message.encode(errors="surrogateescape")

    options = git_filter_repo.FilteringOptions.parse_args(
        ["--force", "--partial", "--quiet", "--replace-refs=delete-no-add", "--preserve-commit-encoding"]
    )
    git_filter_repo.RepoFilter(options, file_info_callback=filter_file, commit_callback=filter_commit).run()


if __name__ == "__main__":
    main()
