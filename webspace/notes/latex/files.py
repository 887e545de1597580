r"""Put a paper together from its main file and those that it names with `\input` or `\include`."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from webspace.errors import WebspaceError
from webspace.notes.files import MAX_NOTE_BYTES
from webspace.notes.latex.commands import BIBLIOGRAPHY_FILES
from webspace.notes.model import FILLER, Skipped

_COMMENT = re.compile(r"(\\(?:url|href)\{[^{}\n]*\}|\\verb(\S)[^\n]{0,200}?\2|\\.)|%.*")
_INCLUDE = re.compile(
    r"""\\(?:input|include|subfile)(?![a-zA-Z])\s*(?:\{(?P<name>[^{}#\\]{1,300})\}|(?P<bare>[\w./-]+))
    | \\(?:sub)?import\{(?P<folder>[^{}#\\]{0,300})\}\{(?P<imported>[^{}#\\]{1,300})\}
    | (?P<list>\\bibliography\{[^{}]*\})""",
    re.VERBOSE,
)
_WRAPPER = re.compile(r"\\documentclass(?:\[[^\]]*\])?\{[^{}]*\}|\\(?:begin|end)\{document\}")
_MAX_DEPTH = 10
_MAX_FILES = 1000


@dataclass
class Paper:
    """Without its comments."""

    lines: list[str] = field(default_factory=list)
    #: For each line, the file that it is from, relative to the main file's folder, and its number there.
    origins: list[tuple[str, int]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def read_paper(tex: str, path: Path | None, read_file: Callable[[Path], str]) -> Paper:
    reader = _Reader(path, read_file)
    reader.add(tex, [path.name if path else "-"])
    return reader.paper


class _Reader:
    def __init__(self, main: Path | None, read_file: Callable[[Path], str]) -> None:
        self.paper = Paper()
        self._main = main
        self._read_file = read_file
        self._files = 0
        self._size = 0

    def add(self, tex: str, open_files: list[str]) -> None:
        """`open_files` are those that include each other, down to this one."""
        for number, written in enumerate(re.split(r"\r\n?|\n", tex), 1):
            line = _COMMENT.sub(lambda match: match[1] or "", written)
            if len(open_files) > 1:
                line = _WRAPPER.sub("", line)
            if written.strip() and not line.strip():
                line = FILLER  # a comment does not end its paragraph
            origin, position = (open_files[-1], number), 0
            for command in _INCLUDE.finditer(line):
                if name := self._name_in(command, open_files[-1]):
                    self._add_line(line[position : command.start()].strip() or FILLER, origin)
                    self._include(name, open_files)
                    position = command.end()
            if not position or line[position:].strip():
                self._add_line(line[position:], origin)

    def _add_line(self, line: str, origin: tuple[str, int]) -> None:
        # An entry becomes a footnote, which has to start its line.
        for part in re.split(r"(?<=\S)[ \t]*+(?=\\bibitem\b)", line):
            self.paper.lines.append(part)
            self.paper.origins.append(origin)

    def _name_in(self, command: re.Match[str], including: str) -> str:
        if command["list"]:
            return self._typeset_list(command["list"])
        name = (command["name"] or command["bare"] or command["imported"]).strip()
        if command["imported"]:
            start = Path(including).parent if command[0].startswith(r"\sub") else Path()
            name = (start / command["folder"] / name).as_posix()
        if name.endswith((".pgf", ".tikz", ".pdf_tex", ".sty")) or name == "glyphtounicode":
            return ""
        return name if name.endswith((".tex", ".bbl")) else f"{name}.tex"

    def _typeset_list(self, command: str) -> str:
        """arXiv's sources have the .bbl file that BibTeX wrote, and often no .bib."""
        if self._main is None or not self._main.with_suffix(".bbl").is_file():
            return ""
        names = (name.strip() for listed in BIBLIOGRAPHY_FILES.findall(command) for name in listed.split(","))
        if any((self._main.parent / f"{name.removesuffix('.bib')}.bib").is_file() for name in names):
            return ""
        return self._main.with_suffix(".bbl").name

    def _include(self, name: str, open_files: list[str]) -> None:
        try:
            tex = self._text_of(name, open_files)
        except WebspaceError as error:
            message = f"{name} is included here, and was not read. {error.message} {error.hint}"
            self.paper.skipped.append(Skipped("missing_file", len(self.paper.lines), message))
        else:
            self.add(tex.rstrip("\r\n"), [*open_files, name])

    def _text_of(self, name: str, open_files: list[str]) -> str:
        if self._main is None:
            raise WebspaceError("invalid_argument", "The report is in no folder.", "Audit the .tex file.")
        folder = self._main.parent.resolve()
        # A paper that someone sent must not pull the reader's own files into the audit.
        if "\0" in name or not (folder / name).resolve().is_relative_to(folder):
            raise WebspaceError("unsafe_path", "It is outside the paper's folder.", "Audit it by itself.")
        if not (folder / name).is_file():
            raise WebspaceError("invalid_argument", "There is no such file.", "Put it beside the paper.")
        if name in open_files or len(open_files) > _MAX_DEPTH:
            raise WebspaceError("invalid_argument", "It includes itself.", "Remove that command.")
        self._files += 1
        if self._files > _MAX_FILES or self._size > MAX_NOTE_BYTES:
            raise WebspaceError("too_large", "The paper is too large.", "Audit it chapter by chapter.")
        tex = self._read_file(folder / name)
        self._size += len(tex)
        return tex
