"""Presentation MathML to TeX, for formulas that do not carry their source."""

from __future__ import annotations

import re

from turbohtml import Element

from webspace.extract.tree import child_elements, collapse_spaces, words

# Each entry is a symbol followed by the name of its command.
_COMMANDS = words(
    "αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma "
    "τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega "
    "±pm ∓mp ×times ÷div ·cdot ⋅cdot ≤le ≥ge ≠ne ≈approx ≡equiv ∼sim ∝propto ∞infty ∂partial ∇nabla ∑sum "
    "∏prod ∫int ∮oint ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap ∅emptyset ∀forall ∃exists ¬neg ∧wedge ∨vee "
    "→to ←leftarrow ⇒Rightarrow ⇔Leftrightarrow …ldots ⋯cdots ∘circ ⟨langle ⟩rangle ℏhbar \\backslash"
)
_SYMBOLS = str.maketrans(
    {
        **{entry[0]: f"\\{entry[1:]} " for entry in _COMMANDS},
        **{special: f"\\{special}" for special in "{}%#&$_"},
        **dict.fromkeys("\u2061\u2062\u2063\u2064", ""),
        "−": "-",
        "′": "'",
    }
)
_FUNCTIONS = words("sin cos tan cot sec csc sinh cosh tanh log ln exp lim min max det gcd sup inf")
_ACCENTS = {
    "^": "hat",
    "ˆ": "hat",
    "¯": "bar",
    "‾": "bar",
    "~": "tilde",
    "˜": "tilde",
    "→": "vec",
    "˙": "dot",
}
_SCRIPTS = {"msub": "_", "msup": "^", "msubsup": "_^", "munder": "_", "mover": "^", "munderover": "_^"}
_MAX_DEPTH = 60


def to_tex(math: Element) -> str:
    return re.sub(r" +(?=[ }_^])", "", _convert(math, 0)).strip()


def _convert(element: Element, depth: int) -> str:
    tag, children = element.tag, child_elements(element)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not children or depth > _MAX_DEPTH:
        return _token(tag, collapse_spaces(element.text))
    parts = [_convert(child, depth + 1) for child in children]
    if tag == "mfrac" and len(parts) == 2:
        command = "binom" if element.attr("linethickness") in ("0", "0pt") else "frac"
        return f"\\{command}{{{parts[0]}}}{{{parts[1]}}}"
    if tag == "msqrt":
        return f"\\sqrt{{{''.join(parts)}}}"
    if tag == "mroot" and len(parts) == 2:
        return f"\\sqrt[{parts[1]}]{{{parts[0]}}}"
    if tag == "mover" and (accent := _ACCENTS.get(children[-1].text.strip())):
        return f"\\{accent}{{{parts[0]}}}"
    if tag in _SCRIPTS:
        base = parts[0] if re.fullmatch(r"\\?\w+ ?|.|\(.*\)", parts[0]) else f"{{{parts[0]}}}"
        return base + "".join(
            mark + _group(part) for mark, part in zip(_SCRIPTS[tag], parts[1:], strict=False)
        )
    if tag == "mfenced":
        opening, closing = element.attr("open", "(") or "", element.attr("close", ")") or ""
        return opening.translate(_SYMBOLS) + ", ".join(parts) + closing.translate(_SYMBOLS)
    if tag == "mtable":
        return "\\begin{matrix}" + " \\\\ ".join(parts) + "\\end{matrix}"
    return (" & " if tag in ("mtr", "mlabeledtr") else "").join(parts)


def _group(tex: str) -> str:
    return tex if len(tex) == 1 else f"{{{tex}}}"


def _token(tag: str, text: str) -> str:
    if tag == "mspace":
        return "\\, "
    if text in _FUNCTIONS:
        return f"\\{text} "
    tex = text.translate(_SYMBOLS)
    if tag == "mtext" and text:
        return f"\\text{{{tex}}}"
    if tag == "mi" and len(text) > 1:
        return f"\\mathrm{{{tex}}}"
    return f" {tex} " if tag == "mo" and text in ("=", "<", ">") else tex
