"""Advice for someone who has a page in front of them, and no command line."""

from __future__ import annotations

import re

from webspace.hints import Command, Hint, InShell, Option, Part, Wording

_FLAG = "\0"


class PageWording(Wording):
    """Leaves out each clause that names a flag. The page has a button for what the flag would do."""

    def option(self, option: Option) -> str:
        return _FLAG

    def command(self, command: Command) -> str:
        return _FLAG if command.options else super().command(command)

    def in_shell(self, part: InShell) -> str:
        return self.word(part.otherwise)

    def word(self, part: Part) -> str:
        text = self._with_flags(part)
        if not isinstance(part, Hint) or _FLAG not in text:
            return text
        sentences = []
        for sentence in re.split(r"(?<=\.) +", text):
            kept = [clause for clause in sentence.split("; ") if _FLAG not in clause]
            if kept:
                sentences.append(f"{'; '.join(kept).rstrip('. ')}.")
        return " ".join(sentences)

    def _with_flags(self, part: Part) -> str:
        """A clause may begin in one hint and end in another, so they are joined before any is dropped."""
        return "".join(map(self._with_flags, part.parts)) if isinstance(part, Hint) else super().word(part)


def names_option(part: Part, name: str) -> bool:
    if isinstance(part, Hint):
        return any(names_option(each, name) for each in part.parts)
    return isinstance(part, Option) and part.name == name
