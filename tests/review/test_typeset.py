import random
from pathlib import Path

import lxml.html
import pytest

import webspace
from webspace.review.typeset.marks import Mark, letters
from webspace.review.typeset.page import Setting, typeset
from webspace.text.plain import plain_text


def page_of(markdown, marks=(), **options):
    return lxml.html.fragment_fromstring(
        typeset(markdown, marks, Setting(**options)).html, create_parent=True
    )


def marked(markdown, text, line=1):
    marks = page_of(markdown, marks=[Mark("m", text, line)]).cssselect("mark")
    return "|".join(mark.text_content() for mark in marks)


def test_tables_code_math_footnotes_and_pages():
    page = page_of(
        "<!-- page 3 -->\n\n| a | b |\n| - | - |\n| 1<br>2 | x<sup>2</sup> |\n\n"
        "```python\nif a < b: pass\n```\n\n"
        "$$\n\\frac{\\updelta}{b}\n$$\n\nSo $m_0$[^1] and $\\unknown{x}$.\n\n[^1]: Used.\n\n[^2]: Unused.\n"
    )
    for selector in (".page-break", "td br", "td sup", "pre .code-k", "math[display] mfrac", "p math msub"):
        assert len(page.cssselect(selector)) >= 1, selector
    assert all(words in page.text_content() for words in ("if a < b", "$\\unknown{x}$", "Used.", "Unused."))


@pytest.mark.parametrize(
    "text",
    [
        *("From $5 to $10.", "$5-$10", "$HOME/bin:$PATH", "$ 5 or 6 $", "Cheap ($$) or dear ($$$)"),
        *('If "$1" is "$service"', "US$5/US$", "${HOME}/${NAME}", "5$, or 6$ at most", "A$20 (US$)"),
    ],
)
def test_prices_and_variables_are_not_formulas(text):
    assert page_of(text).text_content().strip() == text


@pytest.mark.parametrize(
    "tex",
    [
        r"r = a \tag{1}",
        r"\begin{align}r &= a \tag{1}\end{align}",
        r"r = \mbox{rate} \label{eq:r}",
        r"\begin{split}r &= a\end{split} \tag{2}",
        r"\begin{eqnarray}r &=& a\end{eqnarray}",
        r"\begin{array}{*{20}{c}}a & b\\ c & d\end{array}",
    ],
)
def test_formulas_as_journals_write_them(tex):
    assert page_of(f"$$\n{tex}\n$$").cssselect("math mi")


def test_emphasis_inside_a_word_and_tags_that_do_not_pair():
    assert typeset("ω<em>m</em> and <strong>5\n\nNext</sup>").html == (
        "<p>ω<em>m</em> and <strong>5</strong></p>\n<p>Next</p>\n"
    )


def test_what_people_write_in_notes():
    page = page_of(
        "See [below](#the-sources) and [结论](#结论).\n\n- [x] done\n\n## 结论\n\n## The sources!\n\n"
        "[1] https://e.com/a - One\nthat wraps\n[2] https://e.com/b."
    )
    links = [link.get("href") for link in page.cssselect("a")]
    assert links == ["#line-7", "#line-5", "https://e.com/a", "https://e.com/b"]
    assert len(page.cssselect("br")) == len(page.cssselect("input[checked][disabled]")) == 1


def test_the_outline_leaves_out_a_repeated_title():
    done = typeset(
        "---\ntitle: x\n---\n# The *title*\n\n## One\n\n### 二\n",
        setting=Setting(title="The title", id_prefix="a-"),
    )
    assert [(h.level, h.text, h.id) for h in done.outline] == [(2, "One", "a-line-6"), (3, "二", "a-line-8")]


def test_marks_find_their_words_on_their_line():
    assert (
        marked("It is so. It costs **$4,000** a [day](https://e.com). More.", "It costs 4000 a day")
        == "It costs |$4,000| a |day"
    )
    assert marked("Same words.\n\nOther. Same words.\n", "same words", 3) == "Same words."
    assert marked("It rose [3] by 5% [4].", "It rose by 5%") == "It rose [3] by 5%"
    assert marked("One ends.\n\nTwo starts here.", "ends. Two starts") == "ends.|Two starts"
    assert marked("| a | b |\n| - | - |\n| c | d |\n", "c | d", 3) == "c|d"
    assert marked("```c\nint a;\nint b;\n```", "int b", 3) == "int b"
    assert marked("Same.\f\f\fSame.\r\n\r\nOther. Same!", "same", 3) == "Same!"
    assert marked("电池寿命很长。", "寿命") == "寿命"
    assert marked("First.\n\nNothing like it.\n\nLast.", "xyzzy", 3) == "Nothing like it."


def test_marks_may_overlap_and_a_badge_stays_out_of_a_link():
    marks = [Mark("a", "one two", 1, after="<a>A</a>"), Mark("b", "two three", 1, after="<a>B</a>")]
    html = typeset("one two [three four](https://e.com)", marks=marks).html
    assert 'data-marks="a b">two</mark><a>A</a>' in html and " four</a><a>B</a>" in html


def test_no_text_becomes_markup():
    pieces = [
        *(
            "<script>",
            "<img src=x onerror=y>",
            "<sup onclick=y>",
            "<sup>",
            "</p>",
            "<!--",
            '"',
            "'",
            "&lt;",
            "\\",
        ),
        *("[a](javascript:y)", "[a](/path)", "[a](data:image/png;x)", "<javascript:y>", "[", "]", "(", ")"),
        *(
            '![" onload="y](https://e.com/"x)',
            '[^"><b>]',
            '\n\n[^"><b>]: ',
            '\n```"><b>\n',
            "`",
            "\n\n",
            "\n# ",
        ),
        *("$\\text{<b>}$", '$$\\color{"><b>}x$$', "$\\href{javascript:y}{x}$", "$", "$$", "word ", "**", "|"),
    ]
    chance = random.Random(1)
    for _ in range(400):
        markdown = "".join(chance.choices(pieces, k=12))
        page = page_of(markdown, marks=[Mark("m", "word", 1)], is_interactive=chance.random() < 0.5)
        for element in page.iter():
            assert element.tag not in ("script", "img", "b", lxml.html.etree.Comment), markdown
            assert not any(name.startswith(("on", "src")) for name in element.attrib), markdown
            assert element.get("href", "#").startswith(("#", "https://e.com/")), markdown


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[1].glob("cases/*/body")), ids=lambda path: path.parent.name
)
def test_no_word_of_a_stored_page_is_lost(path):
    markdown = webspace.convert(path.read_bytes(), "https://e.com/").markdown
    page = page_of(markdown)
    for formula in page.cssselect(".formula"):
        formula.text = formula.get("data-tex")
    for item in page.cssselect("ol > li"):
        item.text = f"{int(item.getparent().get('start', 1)) + item.getparent().index(item)}{item.text or ''}"
    shown = iter(letters(page.text_content()))
    assert all(letter in shown for letter in letters(plain_text(markdown)))


def test_a_star_between_digits_is_not_emphasis():
    page = page_of("It is 3.5*3.5 out of 2*187, *so* 4 *5* and **6**7.")
    assert page.text_content().strip() == "It is 3.5*3.5 out of 2*187, so 4 5 and 67."
