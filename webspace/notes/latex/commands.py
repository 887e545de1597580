"""The LaTeX commands that cite, and those that name a bibliography."""

from __future__ import annotations

import re

_NOTE = r"(?:\s*\[[^\[\]]{0,200}\])"
_KEYS = r"\{[^{}\x01\x02]{1,2000}\}"
CITATION = re.compile(
    rf"""\\(?!nocite|citestyle|citetext|citereset)
    (?: # \parencites[3]{{a}}{{b}}
        [A-Za-z]{{0,10}}[Cc]ites \*? (?:\([^()]{{0,200}}\)){{0,2}} (?:{_NOTE}{{0,2}}{_KEYS})+
        # \citep*[see][3]{{a,b}}
      | [A-Za-z]{{0,10}}[Cc]ite[A-Za-z]{{0,10}} \*? (?:<[^<>]{{0,50}}>)? {_NOTE}{{0,2}} \s*{_KEYS}
    )""",
    re.VERBOSE,
)
BIBLIOGRAPHY_FILES = re.compile(
    r"\\(?:bibliography|addbibresource|addglobalbib)(?:\[[^\]]{0,200}\])?\{([^{}]{1,500})\}"
)


def cited_keys(citation: str) -> list[str]:
    groups = re.findall(_KEYS, re.sub(_NOTE, "", citation))
    return [key for group in groups for key in re.findall(r"[^\s,{}\u200b]+", group)]
