r"""`\cite` and its natbib and biblatex forms. `notes/latex/` makes Markdown of the rest of a .tex file."""

from __future__ import annotations

from collections.abc import Iterator

from webspace.notes.dialects.dialect import Dialect, Draft, Example, Marks
from webspace.notes.latex.commands import BIBLIOGRAPHY_FILES, CITATION, cited_keys
from webspace.notes.model import Link
from webspace.notes.references.entries import Entry

_ADVICE = (
    "No \\bibitem, .bib file or work of the space has the key {key}. "
    "Keep the .bib file beside the paper, or import it."
)
_MAX_UNNAMED_FILES = 5


def _entries(draft: Draft) -> Iterator[Entry]:
    names = [name.strip() for listed in BIBLIOGRAPHY_FILES.findall(draft.text) for name in listed.split(",")]
    # A chapter leaves it to the main file to name the bibliography.
    if not names and draft.path and draft.path.suffix.lower() == ".tex" and "\n[^" not in draft.text:
        names = sorted(path.name for path in draft.path.parent.glob("*.bib"))[:_MAX_UNNAMED_FILES]
    for name in dict.fromkeys(names):
        yield from draft.entries_in(name.removesuffix(".bib") + ".bib")


def _marks(draft: Draft) -> Marks:
    for block, match in draft.find(CITATION, in_footnotes=True):
        for key in cited_keys(match[0]):
            yield block, _mark(draft, match.span(), key)


def _mark(draft: Draft, span: tuple[int, int], key: str) -> Link:
    # A \bibitem has become a footnote.
    labels = (f"^{key.casefold()}", f"@{key}")
    entry = next(filter(None, (draft.references.labelled(label, 0) for label in labels)), None)
    if not (entry and entry.addresses) and draft.library.is_known(f"@{key}"):
        return Link(*span, f"@{key}", label=key, entry=entry, covers_paragraph=False)
    return Link(
        *span, "", label=f"@{key}", entry=entry, problem=_ADVICE.format(key=key), covers_paragraph=False
    )


DIALECT = Dialect(
    "LaTeX",
    entries=_entries,
    marks=_marks,
    examples=(
        Example(
            "\\begin{document}\nMoss dries \\citep{a,\n b}. It is green. \\citet{b}, too, saw it.\n"
            "\\begin{thebibliography}{9}\n\\bibitem{a} \\url{https://a.example/1} "
            "\\bibitem{b} P. Cole. Green.\n\n\\newblock \\doi{10.1000/2}\n\\end{thebibliography}",
            {"Moss dries.": ["https://a.example/1", "doi:10.1000/2"], "too, saw it.": ["doi:10.1000/2"]},
        ),
        Example(
            "\\begin{document}\nLichens vanish~\\citep[p.~3]{roe}. They return \\cite{lost}.\n"
            "\\begin{thebibliography}{9}\n\\bibitem{roe} T. Roe. Maps. \\url{https://a.example/1}\n"
            "\\end{thebibliography}\n\\end{document}",
            {"Lichens vanish.": ["https://a.example/1"], "They return.": []},
        ),
        Example(
            "\\documentclass{book}\\addbibresource{refs.bib}\n\\begin{document}\n\\input{one}\n\\end{document}",
            {"Moss holds 40% more.": ["https://a.example/1", "doi:10.1000/2"]},
            files={
                "one.tex": "Moss holds 40\\% \\emph{more} \\parencites[3]{roe}{amari}. % \\cite{old}",
                "refs.bib": "@misc{roe, title={A}, url={https://a.example/1}}\n"
                "@article{amari, title={B}, doi={10.1000/2}}",
            },
        ),
    ),
)
