"""Formulas as TeX, once each, whichever of KaTeX, MathJax, MathML or a picture drew them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from turbohtml import Element

from webspace.extract.classes import Classes
from webspace.extract.elements.images import picture_address
from webspace.extract.elements.links import Addresses
from webspace.extract.tree import (
    PLAIN,
    Piece,
    Replacements,
    Run,
    Verbatim,
    child_elements,
    collapse_spaces,
    names_of,
    parent_elements,
    sibling_element,
)

_FORMULAS = (
    "math, mjx-container, .katex, .mwe-math-element, script[type^='math/tex'], span.math, div.math, "
    ".arithmatex, .math-inline, .math-display, [data-tex], [data-latex], [data-math], [data-mathml], "
    "[data-formula], "
    "img.latex, img.tex, img.math, img[class*=mwe-math-fallback], img[class*=ql-img], "
    "img[src*='latex.codecogs']"
)
# Where journals put a formula that they give as a picture: PLOS and JATS, Wiley, Springer, Elsevier, LaTeXML.
_PICTURED = (
    ".inline-formula, .disp-formula, .display-formula, .equation, .inline-equation, .c-article-equation, "
    ".formula, .ltx_Math, .MathJax_SVG, .math"
)
EQUATION_NUMBER = re.compile(r"[(\[]([A-Z]?\.?\d[\w.]{0,6})[)\]]")
_DRAWN_BY_MATHJAX_2 = re.compile(r"MathJax(?:_\w+)?(?:\s|$)|mjx-chtml|MJXc-display")
_DISPLAYED = re.compile(
    r"(?:katex|math|mathjax|svg|mjxc|mathml|image|element)[-_ ](?:display|block)|displayed", re.I
)
_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$", re.S)
_STYLED = re.compile(r"\{\\(?:display|text)style\s*(.*)\}", re.S)
# What MathJax looks for in running text.
_TEX_IN_TEXT = r"""(?x)
    \\\( (?P<inline> (?:(?!\\\().){1,1000}? ) \\\)
    | \\\[ (?P<display> (?:(?!\\\[).){1,4000}? ) \\\]
    | \$\$ (?P<dollars> [^$]{1,4000} ) \$\$
    | (?<![A-Za-z0-9]) \$ (?!\s)        # not the dollar of "US$5"
      (?P<dollar> [^$"“”]{0,400} [^\s$"“”‘/(,;:=–-] )      # not the quotes of "$1" and "$2", or "$5/$"
      \$ (?![A-Za-z0-9_{(])             # not the start of another price or variable
"""
_SIGN_OF_TEX = r"[\\_^=]"
# Between single dollars, a word shows that it is prose: "from $5 (about 7$)".
_WORD = r"[^\W\d]{4}|[\u3000-\u9fff]| (?:and|or|to|the|for|of|is) "
# KaTeX and MathJax nest a formula's parts no deeper than this.
_DEEPEST_PART = 12


def replace_math(classes: Classes, addresses: Addresses) -> Replacements:
    replacements: Replacements = {}
    done: set[Element] = set()
    sourceless = classes.select(_PICTURED)
    for element in classes.select(_FORMULAS):
        if not done.isdisjoint(parent_elements(element, _DEEPEST_PART)):
            done.add(element)
            continue
        tex, displayed = _tex(element)
        if not tex:
            sourceless.append(element)
            continue
        done.add(element)
        if element.tag == "script":
            replacements.update((drawing, []) for drawing in _drawings_before(element))
        number = element.select_one(".eqno")
        if number is not None:
            tex += rf" \tag{{{collapse_spaces(number.text).strip('()¶# ')}}}"
        piece: Piece = Verbatim("math", tex) if displayed or _is_displayed(element) else Run(tex, kind="math")
        replacements[element] = [piece]
    tables = {table for formula in replacements if (table := formula.closest("table"))}
    equations = {table: _equations(table, replacements) for table in tables if not table.select_one("table")}
    replacements |= {table: rows for table, rows in equations.items() if rows}
    return _pictured(sourceless, addresses) | replacements


def _pictured(formulas: list[Element], addresses: Addresses) -> Replacements:
    """A formula with no source leaves its picture, or a placeholder, so that the gap in the text shows."""
    replacements: Replacements = {}
    for formula in formulas:
        pictures = [formula] if formula.tag == "img" else formula.select("img, svg:not(svg *, a *, button *)")
        text = EQUATION_NUMBER.sub("", formula.text).strip()
        # With other text in it, this is a section about a formula, or one in the sense of a recipe.
        if text and not any(picture.text.strip() == text for picture in pictures):
            continue
        for picture in pictures:
            alt = picture.attr("alt") or ""
            if re.search(_SIGN_OF_TEX, alt) and not alt.endswith((".png", ".gif", ".svg", ".jpg")):
                replacements[picture] = [Run(_tex(picture)[0], kind="math")]
            else:
                replacements[picture] = [
                    Run("formula", PLAIN, "formula", picture_address(picture, addresses))
                ]
        is_empty = not pictures and formula.select_one("math, script, mjx-container, [data-mathml]") is None
        if is_empty and EQUATION_NUMBER.search(formula.text):
            replacements[formula] = [Run("formula", PLAIN, "formula"), Run(f" {formula.text.strip()}")]
    return replacements


def _equations(table: Element, formulas: Replacements) -> list[Piece]:
    """The rows of a table that only aligns equations and their numbers. Empty for any other table."""
    equations: list[Piece] = []
    is_numbered = False
    for row in table.select("tr"):
        parts, number = [], ""
        for cell in child_elements(row):
            inside = [one for one in cell.select("*") if formulas.get(one)]
            text = cell.text.strip()
            if cell.tag == "td" and inside and len(text) <= sum(len(one.text) + 2 for one in inside):
                pieces = (piece for one in inside for piece in formulas[one])
                parts += [piece.text for piece in pieces if isinstance(piece, Run | Verbatim)]
            elif numbered := EQUATION_NUMBER.fullmatch(text):
                number, is_numbered = rf" \tag{{{numbered[1]}}}", True
            elif text or cell.select_one("img"):
                return []
        if parts:
            equations.append(Verbatim("math", " ".join(parts) + number))
    return equations if is_numbered or re.search("equation|eqn|formula", names_of(table)) else []


def _tex(element: Element) -> tuple[str, bool]:
    source = _source(element)
    # A TeX comment runs to the end of its line, and the lines are about to be joined.
    tex = collapse_spaces(re.sub(r"(?<!\\)%.*\n", " ", source))
    displayed = tex.startswith((r"\[", "$$"))
    if (delimited := _DELIMITED.fullmatch(tex)) is not None:
        tex = delimited[delimited.lastindex or 1].strip()
    if (styled := _STYLED.fullmatch(tex)) is not None:
        tex = styled[1].strip()
    return tex, displayed


def _source(element: Element) -> str:
    if element.tag == "script":
        return element.text.replace("% <![CDATA[", "").replace("%]]>", "")
    if element.tag == "img":
        return element.attr("alt") or ""
    for name in ("data-tex", "data-latex", "data-math", "data-formula"):
        if (value := element.attr(name)) and value not in ("true", "false"):
            return value
    if alternative := _tex_alternative(element):
        return alternative
    formulas = [element] if element.tag == "math" else element.select("math")
    if len(formulas) > 1 or element.select_one("script, p + p"):
        return ""
    if annotation := element.select_one("annotation[encoding*=tex i]"):
        return annotation.text
    if formulas:
        from webspace.extract.elements.mathml import to_tex

        return _tex_alternative(formulas[0]) or formulas[0].attr("data-latex") or to_tex(formulas[0])
    if drawn := element.select_one("img[alt], [data-latex]"):
        return drawn.attr("data-latex") or drawn.attr("alt") or ""
    if element.tag == "mjx-container":
        return element.attr("aria-label") or _glyphs(element)
    text = "".join(
        node.text for node in element if not (isinstance(node, Element) and node.has_class("eqno"))
    ).strip()
    bare = (
        element.select_one("*") is None
        and re.search(r"\\[a-zA-Z]|[_^]", text)
        and not re.search(_TEX_IN_TEXT, text)
    )
    return text if bare or text.startswith(r"\begin") or _is_one_formula(text) else ""


def _tex_alternative(formula: Element) -> str:
    """Its `alttext`, unless that is the formula read aloud, or a notice that there is no such text."""
    text = formula.attr("alttext") or ""
    if re.search(r"[\\^_{]", text):
        return text
    shown = "".join(formula.text.split())
    return "" if shown and any(word not in shown for word in re.findall(r"[^\W\d]{3,}", text)) else text


def _is_one_formula(text: str) -> bool:
    return _DELIMITED.fullmatch(text) is not None and text.count(r"\(") < 2 and "$" not in text.strip("$")


def _glyphs(container: Element) -> str:
    """With no source at all, MathJax's drawing still names the character of each glyph."""
    import unicodedata

    codes = re.findall(r'(?:mjx-c|data-c=")([0-9A-F]{2,5})\b', container.html)
    return unicodedata.normalize("NFKC", "".join(chr(int(code, 16)) for code in codes))


def _is_displayed(element: Element) -> bool:
    if element.tag in ("div", "section") or "mode=display" in (element.attr("type") or "").replace(" ", ""):
        return True
    nearby = [element, *parent_elements(element, 1), *element.find_all(["math", "mjx-container"], limit=2)]
    return any(
        one.attr("display") in ("block", "true") or _DISPLAYED.search(one.attr("class") or "")
        for one in nearby
    )


def _drawings_before(script: Element) -> Iterator[Element]:
    sibling = sibling_element(script, before=True)
    while sibling is not None and _DRAWN_BY_MATHJAX_2.search(sibling.attr("class") or ""):
        yield sibling
        sibling = sibling_element(sibling, before=True)


def _is_tex(text: str, delimiters: str | None) -> bool:
    if delimiters == "inline":
        return bool(text)
    if delimiters == "dollar":
        return re.search(r"[\\_^]", text) is not None or re.search(_WORD, text) is None
    return re.search(_SIGN_OF_TEX, text) is not None


def split_tex(run: Run) -> list[Run]:
    """Find TeX that was left in the text for a script to draw, so that it is not escaped as prose."""
    if "\\" not in run.text and run.text.count("$") < 2:
        return [run]
    runs: list[Run] = []
    position = 0
    for match in re.finditer(_TEX_IN_TEXT, run.text):
        tex = match[match.lastindex or 1].strip()
        if not _is_tex(tex, match.lastgroup):
            continue
        displayed = match.lastgroup in ("display", "dollars")
        runs += [
            Run(run.text[position : match.start()], run.style),
            Run(tex, run.style, "math", "display" * displayed),
        ]
        position = match.end()
    return [one for one in (*runs, Run(run.text[position:], run.style)) if one.text]
