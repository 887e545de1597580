"""Tell TeX between dollar signs from prices and shell variables."""

from __future__ import annotations

import re
from collections.abc import Iterator

FORMULA = re.compile(
    r"""\$\$(?P<display>[^$]{1,4000}+)\$\$
      | \$(?P<inline>[^\s$](?:\\[^\n]|[^$\n]){0,1000}+)(?<![\s\\])\$  # no space just inside either sign""",
    re.VERBOSE,
)
_TEX_SIGN = re.compile(r"\\[a-zA-Z]|[_^]\{|\^\w|\{\}\^")
_NOT_MATHEMATICS = re.compile(
    r"""[^\W\d_]{4}           # a word, as in $HOME/bin:$PATH
      | ["“”`]                # the quotation marks of "$1" is "$2"
      | ^[^\w(\[{|+<>=~±−-]   # what follows a sign that ends a price: 5$, or 6$
      | [,;:/(\[–—-]$         # what leads up to a sign that starts one: $5/$6
      | \b[A-Z]{2,3}$         # a currency, as in $5/US$""",
    re.VERBOSE,
)


def formulas_in(text: str) -> Iterator[re.Match[str]]:
    """The formulas in a text that has no other markup. The TeX is in the group `display` or `inline`."""
    position = 0
    while match := FORMULA.search(text, position):
        if looks_like_formula(match):
            yield match
            position = match.end()
        else:
            position = match.start() + 1


def looks_like_formula(match: re.Match[str]) -> bool:
    """For notes, documents and older captures. Most dollar signs are prices or shell variables."""
    tex = (match["display"] or match["inline"]).strip()
    before, after = (
        match.string[match.start() - 1 : match.start()],
        match.string[match.end() : match.end() + 1],
    )
    if "](http" in tex or after.isdigit() or not re.search(r"[\w\\]", tex):
        return False
    if _TEX_SIGN.search(tex):
        return True
    # US$5 and A$ have a letter before the sign; ${HOME} and $(date) have a bracket after it.
    is_attached = bool(re.match(r"[A-Za-z0-9]", before) and tex[0] not in "_^") or after in ("{", "(")
    return not is_attached and not _NOT_MATHEMATICS.search(tex)
