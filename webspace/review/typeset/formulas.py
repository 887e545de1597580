"""Set TeX as MathML."""

from __future__ import annotations

import functools
import re
from html import escape

from math_core import LatexError, LatexToMathML

_MAX_CHARS = 4_000
# Pages write for MathJax. Each pair is something that the converter lacks, and what it takes instead.
_EQUIVALENTS = (
    (
        r"\\[uU]p(?=alpha|beta|gamma|delta|epsilon|eta|theta|lambda|mu|nu|pi|rho|sigma|tau|phi|chi|psi|omega)",
        r"\\",
    ),
    (r"(?<=\})\\(?:no)?limits(?![a-zA-Z])|\\label\{[^{}]*\}", " "),
    (r"\\[mh]box(?![a-zA-Z])", r"\\text"),
    (r"\\(begin|end)\{split\}", r"\\\1{aligned}"),
    (r"\\(begin|end)\{eqnarray\*?\}", r"\\\1{align*}"),
    (r"(?<=\\begin\{array\})\{\*\{\d+\}\{([lcr])\}\}", r"{\1}"),
)


def formula_html(tex: str, dollars: str) -> str:
    """A formula that was written between `$` or `$$`. One that cannot be converted is shown as written."""
    written = escape(f"{dollars}{tex}{dollars}")
    formula = _mathml(tex, dollars == "$$") or f"<code>{written}</code>"
    css_class = "formula display" if dollars == "$$" else "formula"
    return f'<span class="{css_class}" data-tex="{written}">{formula}</span>'


def _mathml(tex: str, is_display: bool) -> str | None:
    """None if the formula cannot be converted."""
    if len(tex) > _MAX_CHARS:
        return None
    for lacking, equivalent in _EQUIVALENTS:
        tex = re.sub(lacking, equivalent, tex)
    # The converter takes an equation's number only inside an environment for equations.
    if r"\tag" in tex and not re.match(r"\\begin\{(?:equation|align|gather|multline)\*?\}", tex):
        tex = rf"\begin{{equation*}}{tex}\end{{equation*}}"
    try:
        return _converter().convert_with_local_state(tex, displaystyle=is_display)
    except LatexError:
        return None


@functools.cache
def _converter() -> LatexToMathML:
    return LatexToMathML(allow_unreliable_rendering=True, fancy_error=False, id_prefix="formula-")
