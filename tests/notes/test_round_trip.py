"""One set of claims, written in each dialect and each file format, reads back the same."""

import random
import subprocess

import pytest
from programs import need

from webspace.notes.library import NoLibrary
from webspace.notes.report import parse_report, read_report

SUBJECTS = ["The northern marsh", "Each ferry", "Grain from the delta", "The survey", "A second barrier"]
PREDICATES = [
    "held 4,200 nests",
    "cost $3.5 million to restore",
    "lost 12% of its reeds",
    "was first mapped in 1987",
    "lies in zone 3 of the estuary",
    "needs less water than expected",
    "grew by a factor of 2.5 within a decade",
]
AUTHORS = ["Holt", "Amos", "Ibarra", "Osei", "Brandt", "Vik"]


def url(number):
    return f"https://site{number}.example/page-{number}"


def each(template, joiner=""):
    """Writes the marks, or the entries, for some numbers."""
    return lambda numbers: joiner.join(
        template.format(n=n, url=url(n), author=AUTHORS[n - 1], year=2010 + n) for n in numbers
    )


def around(left, marks, right):
    return lambda numbers: left + marks(numbers) + right


NO_LIST = each("")
WORKS_CITED = around(
    "#### **Works cited**\n\n", each("{n}. Page {n}, accessed May 3, 2026, [{url}]({url})", "\n"), ""
)
NUMBERED = around("## References\n\n", each("{n}. {author} R. Notes on the marsh. {url}", "\n"), "")
#: How each writes its marks, with the sentence's stop, and its list of references.
DIALECTS = {
    "links": (around(" (", each("[Site {n}]({url})", ", "), ")."), NO_LIST),
    "raw spaces": (around("", each(" ([Site {n}]({url}#:~:text=one two,three))"), "."), NO_LIST),
    "redirector": (
        around(" (", each("[source](https://www.google.com/url?q={url}&sa=D)", ", "), ")."),
        NO_LIST,
    ),
    "oai_citation": (around("", each(" [oai_citation:{n}‡Site]({url})"), "."), NO_LIST),
    "footnotes": (around(".", each("[^{n}]"), ""), each("[^{n}]: {url}", "\n")),
    "inline notes": (around(".", each("^[See <{url}>.]"), ""), NO_LIST),
    "brackets": (around(" ", each("[{n}]"), "."), each("[{n}] {url}", "\n")),
    "metaso": (around("", each("\\[{n}\\]"), "."), each("[{n}\\. Page {n}]({url})", "\n\n")),
    "perplexity": (around(".", each("[web:{n}]"), ""), around("Sources\n", each("[{n}] {url}", "\n"), "")),
    "gemini": (around(".", each("{n}", ", "), ""), WORKS_CITED),
    "raised": (around(".<sup>", each("{n}", ","), "</sup>"), NUMBERED),
    "parentheses": (around(" (", each("{n}", ", "), ")."), NUMBERED),
    "author and year": (
        around(" (", each("{author}, {year}", "; "), ")."),
        around("## References\n\n", each("{author}, R. ({year}). Notes on the marsh. {url}", "\n\n"), ""),
    ),
    "latex": (
        around("~\\citep{", each("key{n}", ","), "}."),
        around(
            "\\begin{thebibliography}{9}\n",
            each("\\bibitem{{key{n}}} R. {author}. Notes. \\url{{{url}}}", "\n"),
            "\n\\end{thebibliography}\n\\end{document}",
        ),
    ),
}


def some_paragraphs(rng):
    """Paragraphs of claims, each a sentence without its stop and the numbers that it cites."""
    sentences = rng.sample([f"{subject} {predicate}" for subject in SUBJECTS for predicate in PREDICATES], 9)
    claims = [(text, sorted(rng.sample(range(1, 7), rng.choice([1, 1, 2])))) for text in sentences]
    return [claims[:2], claims[2:3], claims[3:]]


def written(dialect, paragraphs):
    marks, references = DIALECTS[dialect]
    if dialect == "latex":
        paragraphs = [
            [(t.replace("$", "\\$").replace("%", "\\%"), ns) for t, ns in each] for each in paragraphs
        ]
    body = "\n\n".join(" ".join(text + marks(numbers) for text, numbers in each) for each in paragraphs)
    opening = "\\begin{document}" if dialect == "latex" else "# The estuary"
    return f"{opening}\n\n{body}\n\n{references(range(1, 7))}\n"


def assert_reads_back(report, paragraphs):
    wanted = [(f"{text}.", list(map(url, numbers))) for each in paragraphs for text, numbers in each]
    assert [(claim.text, claim.urls) for claim in report.claims] == wanted, report.text
    assert report.skipped == []


@pytest.mark.parametrize("dialect", DIALECTS)
def test_claims_read_back_from_each_dialect(dialect):
    rng = random.Random(24)
    for _ in range(25):
        paragraphs = some_paragraphs(rng)
        assert_reads_back(parse_report(written(dialect, paragraphs)), paragraphs)


@pytest.mark.parametrize("suffix", ["docx", "html", "pdf"])
@pytest.mark.parametrize("dialect", ["links", "footnotes", "brackets", "gemini", "raised", "author and year"])
def test_claims_read_back_from_each_format(tmp_path, browser, dialect, suffix):
    paragraphs = some_paragraphs(random.Random(f"{dialect} {suffix}"))
    markdown = written(dialect, paragraphs).replace("<sup>", "^").replace("</sup>", "^")
    path = tmp_path / f"report.{suffix}"
    command = [need("pandoc"), "--from", "markdown-tex_math_dollars", "--metadata", "pagetitle=Report", "-s"]
    if suffix == "pdf":
        html = subprocess.run(command, input=markdown, capture_output=True, text=True, check=True).stdout
        with browser.new_context() as context:
            page = context.new_page()
            page.set_content(html)
            page.pdf(path=path, display_header_footer=True)
    else:
        subprocess.run([*command, "-o", path], input=markdown, text=True, check=True)
    assert_reads_back(read_report(path, NoLibrary()), paragraphs)
