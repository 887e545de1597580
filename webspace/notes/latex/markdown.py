r"""LaTeX to Markdown, line for line. A `\bibitem` becomes a footnote, and `\cite` stays for its dialect."""

from __future__ import annotations

import re

from webspace.escaping import escape, escape_address
from webspace.notes.latex.commands import BIBLIOGRAPHY_FILES, CITATION, cited_keys
from webspace.notes.model import FILLER
from webspace.text.tex import from_tex

_GROUP = r"\{(?:\\.|[^{}\\]|\{(?:\\.|[^{}\\]|\{(?:\\.|[^{}\\]|\{[^{}]*+\})*+\})*+\})*+\}"
_OPTION = r"\[(?:[^\[\]{}]|\{[^{}]*+\}|\{(?:[^{}]|\{[^{}]*+\})*+\}){0,500}+\]"
_NOT_PROSE = re.compile(
    r"""\\begin\{(?P<name>(?:verbatim|Verbatim|lstlisting|minted|comment|filecontents|tikzpicture|equation
                           |align|eqnarray|gather|multline|displaymath)\*?)\}
    | (?P<switch>\\iffalse\b) | (?P<display>(?<!\\)\\\[)""",
    re.VERBOSE,
)
_DEFINITION = re.compile(rf"\\(?:(?:re)?newcommand\*?|def)\s*\{{?\\([a-zA-Z]+)\}}?\s*({_GROUP})")
_COMMAND = re.compile(
    rf"""(?P<citation>{CITATION.pattern})
    | \\(?P<level>chapter|part|(?:sub)*section)\*?\s*(?:{_OPTION})?(?P<heading>{_GROUP})
    | \\(?:sub)?paragraph\*?(?P<run_in>{_GROUP})
    | \\(?:footnote|endnote|footnotetext)\s*(?:{_OPTION})?(?P<footnote>{_GROUP})
    | \\(?:url|nolinkurl)\s*\{{(?P<url>[^{{}}]*+)\}}
    | \\href\s*\{{(?P<target>[^{{}}]*+)\}}\s*(?P<label>{_GROUP})
    | \\doi\s*\{{(?P<doi>[^{{}}]*+)\}}
    | \\verb(?P<edge>[^\sa-z])(?P<code>[^\n]{{0,200}}?)(?P=edge)
    | \\bibitem\s*(?:{_OPTION})?\s*\{{(?P<key>[^{{}}]++)\}}
    | \\(?P<item>item)(?![a-zA-Z])(?:\s*(?P<term>{_OPTION}))?
    | \\(?P<side>begin|end)\{{(?P<environment>[^{{}}]*+)\}}(?:{_OPTION})?
      # these take arguments, such as a table's columns
      (?:(?:(?<=tabular\}})|(?<=table\}})|(?<=tabularx\}})|(?<=graphy\}})|(?<=minipage\}})|(?<=\]))
         (?:{_GROUP})*+)?
    | (?P<row_end>\\\\\*?(?:\[[^\[\]]{{0,20}}\])?) | (?P<cell_edge>&) | (?P<paragraph>\\par(?![a-zA-Z]))
    | \\(?:(?:re)?newcommand|providecommand|setlength|setcounter|newenvironment|def\\[a-zA-Z]+[\#\d]*)\*?
      (?:{_GROUP}|{_OPTION}|\\[a-zA-Z]+)*+                     # all of their arguments print nothing
    | \\(?:multicolumn|multirow|resizebox)(?:{_GROUP}){{2}}    # only their last argument prints
    | \\(?:label|[a-zA-Z]{{0,5}}ref|index|includegraphics|[hv]space|bibliography(?:style)?|nocite|todo
          |(?:text)?color
          |bibinfo|bibfield|c(?:mid)?(?:rule|line)|addbibresource|(?:this)?pagestyle|input|author|date|title)
      \*?(?:\([lr]+\))?(?:{_OPTION})?{_GROUP}                  # their first argument prints no prose
    | (?P<escaped>\\[&{{}}])""",
    re.VERBOSE | re.DOTALL,
)
_PRINTS_NO_PROSE = re.compile(r"\\(?:xspace|maketitle|today|hline|[a-z]+rule|tableofcontents)(?![a-zA-Z])")
_STARTS_A_BLOCK = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[>|#+=-]))")
_IS_LATEX = re.compile(r"^[ \t]*\\(?:documentclass|begin\{(?:document|thebibliography)\})", re.MULTILINE)
# An empty line does not end a \bibitem.
_ENTRY = re.compile(r"\\bibitem\b(?:\s*+(?!\\bibitem\b|\\end\{)\S)*+")
_LONGEST_MACRO = 200


def is_latex(text: str) -> bool:
    """Markdown may show LaTeX in a code block."""
    return bool(_IS_LATEX.search(text)) and not re.search(
        r"^(?:```|~~~|    \\documentclass)", text, re.MULTILINE
    )


def as_markdown(tex: str) -> str:
    """`tex` has no comments. The names of its bibliography files are kept, in a comment at the end."""
    tex = _ENTRY.sub(lambda entry: re.sub(r"\n[ \t]*(?=\n)", f"\n{FILLER}", entry[0]), tex)
    markdown = _Writer().write(_with_macros_expanded(_only_prose(_body(tex)), tex))
    lines = [
        line.strip() or (FILLER if _is_inside_paragraph(written) else "")
        for line, written in zip(markdown.split("\n"), tex.split("\n"), strict=True)
    ]
    files = " ".join(match[0] for match in BIBLIOGRAPHY_FILES.finditer(tex))
    return "\n".join(lines) + (f"\n\n<!-- {' '.join(files.split())} -->\n" if files else "\n")


def _is_inside_paragraph(line: str) -> bool:
    r"""A line that prints nothing, such as `\label{a}`, leaves its paragraph open."""
    return bool(line.strip()) and not re.search(r"\\(?:begin|end|par\b|[a-z]*rule|hline|maketitle)", line)


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _body(tex: str) -> str:
    preamble, begin, rest = tex.partition(r"\begin{document}")
    body, _, after = (rest if begin else tex).partition(r"\end{document}")
    return (_blank(preamble) if begin else "") + body + _blank(after)


def _only_prose(tex: str) -> str:
    pieces, position = [], 0
    never_closed = set()
    for opening in _NOT_PROSE.finditer(tex):
        closing = {"name": rf"\end{{{opening['name']}}}", "switch": r"\fi", "display": r"\]"}[
            str(opening.lastgroup)
        ]
        if opening.start() < position or closing in never_closed:
            continue
        found = re.compile(re.escape(closing) + ("(?![a-zA-Z])" if opening["switch"] else "")).search(
            tex, opening.end()
        )
        if found is None:
            never_closed.add(closing)
            continue
        pieces += [tex[position : opening.start()], _blank(tex[opening.start() : found.end()])]
        position = found.end()
    return "".join(pieces) + tex[position:]


def _with_macros_expanded(body: str, tex: str) -> str:
    r"""Those without arguments, as papers define for a name or a figure: `\newcommand{\tool}{Sift}`."""
    macros = {name: " ".join(group[1:-1].split()) for name, group in _DEFINITION.findall(tex)}
    short = {name: text for name, text in macros.items() if len(text) <= _LONGEST_MACRO}
    return re.sub(r"(?<!command\{)(?<!def)\\([a-zA-Z]+)", lambda use: short.get(use[1], use[0]), body)


class _Writer:
    def __init__(self) -> None:
        self._table_depth = 0
        self._starts_row = False

    def write(self, tex: str) -> str:
        pieces, position = [], 0
        for command in _COMMAND.finditer(tex):
            pieces.append(self._text(tex, position, command.start()))
            written = self._command(command)
            pieces.append(written + "\n" * (command[0].count("\n") - written.count("\n")))
            position = command.end()
        return "".join(pieces) + self._text(tex, position, len(tex))

    def _text(self, tex: str, start: int, end: int) -> str:
        lines = []
        for index, line in enumerate(tex[start:end].split("\n")):
            text = escape(from_tex(_PRINTS_NO_PROSE.sub("", line).replace("\\ ", " ")).replace("\n", " "))
            if index or not start:
                text = _STARTS_A_BLOCK.sub(r"\g<0>\\", text.lstrip())
                # A table in Markdown needs a line that LaTeX lacks, so each row becomes an item of a list.
                if self._starts_row and text:
                    text, self._starts_row = f"- {text}", False
            lines.append(text)
        return "\n".join(lines)

    def _inside(self, group: str) -> str:
        return _Writer().write(group[1:-1]).strip(" ")

    def _command(self, command: re.Match[str]) -> str:
        if command["citation"]:
            # Its line breaks stay inside it. After it, one would end the sentence.
            keys = escape(",".join(cited_keys(command[0]))) + f"\n{FILLER}" * command[0].count("\n")
            return rf"\cite{{{keys}}}"
        if command["heading"]:
            return self._heading(command)
        if command["run_in"]:
            return f"**{self._inside(command['run_in']).rstrip('.:')}:** "
        if command["footnote"]:
            return f"^[{self._inside(command['footnote'])}]"
        if command["url"]:
            return f"<{_address(command['url'])}>" if "://" in command["url"] else escape(command["url"])
        if command["target"]:
            return f"[{self._inside(command['label'])}]({_address(command['target'])})"
        if command["doi"]:
            return "doi:" + escape(command["doi"].replace("\\", ""))
        if command["code"]:
            return f"`{command['code']}`"
        if command["key"]:
            return f"[^{''.join(command['key'].split())}]: {FILLER}"
        if command["item"]:
            return f"- {self._inside(command['term'])}: " if command["term"] else f"- {FILLER}"
        if command["environment"]:
            return self._environment(command["environment"], is_start=command["side"] == "begin")
        if command["row_end"]:
            self._starts_row = self._table_depth > 0
            return " "
        if command["cell_edge"]:
            return "|" if self._table_depth else "&"
        return command["escaped"][1] if command["escaped"] else ""

    def _heading(self, command: re.Match[str]) -> str:
        title = " ".join(self._inside(command["heading"]).split())
        following = command.string[command.end() : command.end() + 200].partition("\n")[0]
        # A heading in Markdown would take in the rest of its line.
        if re.sub(r"\\label\{[^{}]*\}", "", following).strip():
            return f"**{title}:** "
        return f"{'#' * (2 + command['level'].count('sub'))} {title}"

    def _environment(self, name: str, is_start: bool) -> str:
        if name.startswith(("tabular", "longtable")):
            self._table_depth = max(0, self._table_depth + (1 if is_start else -1))
            self._starts_row = is_start
        return f"> {FILLER}" if is_start and name in ("quote", "quotation", "displayquote") else ""


def _address(written: str) -> str:
    return escape_address(re.sub(r"\\([%#&_~$])", r"\1", written.strip()))
