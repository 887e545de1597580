"""Each kind of element, in the markups that real sites use, inside an ordinary small article."""

import pytest

from webspace.extract.convert import convert

OPENING = "The club met on a wet evening, and spent most of it comparing notes on the week's work."
CLOSING = "We meet again in a fortnight, in the same room, unless the roof is still being mended."


def article(html, head=""):
    """The Markdown that `html` becomes between two paragraphs of a page."""
    page = (
        f"<!doctype html><title>Notes - Club</title>{head}<nav><a href='/'>Home</a> <a href='/in'>Sign in</a></nav>"
        f"<main><article><h1>Notes</h1><p>{OPENING}</p>{html}<p>{CLOSING}</p></article></main>"
        "<footer>All rights reserved.</footer>"
    )
    markdown = convert(page, "https://example.org/club/notes").markdown
    start, end = f"# Notes\n\n{OPENING}\n\n", f"{CLOSING}\n"
    assert markdown.startswith(start)
    assert markdown.endswith(end)
    return markdown[len(start) : -len(end)].removesuffix("\n\n")


CODE = {
    "line breaks": "<pre>if a:<br>&nbsp;&nbsp;&nbsp;&nbsp;b()<br><br>c()</pre>",
    "shiki": '<pre class="shiki"><code><span class="line">if a:</span>\n<span class="line">    b()</span>\n'
    '<span class="line"></span>\n<span class="line">c()</span></code></pre>',
    "lines without newlines": '<pre><code><span class="line">if a:</span><span class="line">    b()</span>'
    '<span class="line"></span><span class="line">c()</span></code></pre>',
    "docusaurus": '<pre><code><span class="token-line">if a:<br></span><span class="token-line">    b()<br></span>'
    '<span class="token-line"><span style="display:inline-block">\n</span><br></span>'
    '<span class="token-line">c()<br></span></code></pre>',
    "pygments numbers": '<pre><span class="linenos">1</span>if a:\n<span class="linenos">2</span>    b()\n'
    '<span class="linenos">3</span>\n<span class="linenos">4</span>c()</pre>',
    "chroma numbers": "<pre><code>"
    + "".join(
        f'<span class="line"><span class="ln">{n}</span><span class="cl">{line}\n</span></span>'
        for n, line in enumerate(["if a:", "    b()", "", "c()"], 1)
    )
    + "</code></pre>",
    "prism numbers": '<pre class="line-numbers"><code>if a:\n    b()\n\nc()<span class="line-numbers-rows">'
    "<span></span></span></code></pre>",
    "rouge table": '<pre><code><table class="rouge-table"><tr><td class="rouge-gutter gl"><pre class="lineno">1\n2\n3\n4'
    '</pre></td><td class="rouge-code"><pre>if a:\n    b()\n\nc()\n</pre></td></tr></table></code></pre>',
    "unnamed gutter": "<table><tr><td><pre>1\n2\n3\n4</pre></td><td><pre>if a:\n    b()\n\nc()</pre></td></tr></table>",
    "gutter beside": '<div><pre class="gutter">7\n8\n9\n10</pre><pre>if a:\n    b()\n\nc()</pre></div>',
    "gutter div": '<div><div class="line-numbers"><span>1</span><br><span>2</span></div>'
    "<pre>if a:\n    b()\n\nc()</pre></div>",
    "gist rows": '<table class="highlight">'
    + "".join(
        f'<tr>\n <td class="blob-num">{n}</td>\n <td class="blob-code">{line}</td>\n</tr>'
        for n, line in enumerate(["if a:", "    <span>b</span>()", "\n", "c()"], 1)
    )
    + "</table>",
    "unnamed rows": "<table>"
    + "".join(
        f'<tr><td class="line-number">{n}</td><td><code>{line}</code></td></tr>'
        for n, line in enumerate(["if a:", "    b()", "", "c()"], 1)
    )
    + "</table>",
    "syntaxhighlighter": '<div class="syntaxhighlighter"><table><tr><td class="gutter"><div class="line">1</div></td>'
    '<td class="code"><div class="container">\n<div class="line"><code>if</code> <code>a:</code></div>\n'
    '<div class="line"><code>&nbsp;&nbsp;&nbsp;&nbsp;</code><code>b()</code></div><div class="line">&nbsp;</div>'
    '<div class="line"><code>c()</code></div></div></td></tr></table></div>',
    "prettify": '<pre><ol class="linenums"><li>if a:</li><li>    b()</li><li> </li><li>c()</li></ol></pre>',
    "copy button": "<div><button>Copy</button><pre><button>Copy</button><code>if a:\n    b()\n\nc()</code></pre></div>",
    "no pre": '<div style="white-space: pre; font-family: monospace">if a:\n    b()\n\nc()</div>',
    "code alone": "<div><code>if a:\n    b()\n\nc()</code></div>",
}


@pytest.mark.parametrize("html", CODE.values(), ids=CODE)
def test_code_is_as_typed(html):
    assert article(html) == "```\nif a:\n    b()\n\nc()\n```"


@pytest.mark.parametrize(
    "html",
    [
        '<pre class="lang-ruby">x</pre>',
        '<pre lang="ruby">x</pre>',
        '<pre><code data-lang="Ruby">x</code></pre>',
        '<pre class="brush: ruby; gutter: false">x</pre>',
        '<pre><code class="hljs ruby">x</code></pre>',
        '<pre class="sourceCode ruby"><code>x</code></pre>',
        '<div class="highlight highlight-source-ruby"><pre>x</pre></div>',
        '<div class="highlight-ruby notranslate"><div class="highlight"><pre>x</pre></div></div>',
        '<div class="language-ruby highlighter-rouge"><div class="highlight"><pre><code>x</code></pre></div></div>',
    ],
)
def test_code_language(html):
    assert article(html) == "```ruby\nx\n```"


MATHML = "<msup><mi>x</mi><mn>2</mn></msup>"
MATH = {
    "mathml": f"<math>{MATHML}</math>",
    "mathjax 2": '<span class="MathJax_Preview">x2</span><span class="MathJax"><nobr>x2</nobr>'
    f'<span class="MJX_Assistive_MathML"><math>{MATHML}</math></span></span><script type="math/tex">x^2</script>',
    "mathjax 3": '<mjx-container class="MathJax"><mjx-math aria-hidden="true">x2</mjx-math>'
    f"<mjx-assistive-mml><math>{MATHML}</math></mjx-assistive-mml></mjx-container>",
    "wikipedia": '<span class="mwe-math-element"><span style="display: none;"><math alttext="{\\displaystyle x^2}">'
    f'{MATHML}</math></span><img src="/x.svg" class="mwe-math-fallback-image-inline" alt="x^2"></span>',
    "notice as alttext": '<math alttext="No alternative text available"><msup><mi>x</mi><mn>2</mn></msup></math>',
    "speech as alttext": '<span class="math"><math alttext="x squared"><msup><mi>x</mi><mn>2</mn></msup></math></span>',
    "sphinx": '<span class="math notranslate">\\(x^2\\)</span>',
    "wordpress": '<img class="latex" src="/latex.php?x" alt="x^2">',
    "undrawn": "\\(x^2\\)",
    "dollars": "$x^2$",
}


@pytest.mark.parametrize("html", MATH.values(), ids=MATH)
def test_inline_math_appears_once(html):
    assert article(f"<p>So {html} grows.</p>") == "So $x^2$ grows."


@pytest.mark.parametrize(
    "html",
    [
        '<math display="block"><mfrac><mi>α</mi><msqrt><mi>b</mi></msqrt></mfrac></math>',
        '<script type="math/tex; mode=display">\\frac{\\alpha}{\\sqrt{b}}</script>',
        '<div class="math">\\[\\frac{\\alpha}{\\sqrt{b}}\\]</div>',
        "<p>$$\n\\frac{\\alpha}{\\sqrt{b}}\n$$</p>",
    ],
)
def test_displayed_math(html):
    assert article(html) == "$$\n\\frac{\\alpha}{\\sqrt{b}}\n$$"


FOOTNOTES = {
    "wikipedia": (
        '<sup id="cite_ref-1" class="reference"><a href="#cite_note-1"><span>[</span>1<span>]</span></a></sup>',
        '<ol class="references"><li id="cite_note-1"><span class="mw-cite-backlink"><a href="#cite_ref-1">^</a></span> '
        "<span>By the stamp.</span></li></ol>",
    ),
    "pandoc": (
        '<a href="#fn1" class="footnote-ref" id="fnref1"><sup>1</sup></a>',
        '<section class="footnotes"><ol><li id="fn1"><p>By the stamp.<a href="#fnref1">↩︎</a></p></li></ol></section>',
    ),
    "word": (
        '<a href="#_ftn1" name="_ftnref1">[1]</a>',
        '<div><p><a href="#_ftnref1" name="_ftn1">[1]</a> By the stamp.</p></div>',
    ),
    "docutils": (
        '<a class="footnote-reference" href="#f1" id="id1">[1]</a>',
        '<aside class="footnote" id="f1"><span class="label">[<a href="#id1">1</a>]</span><p>By the stamp.</p></aside>',
    ),
    "substack": (
        '<a class="footnote-anchor" id="footnote-anchor-1" href="#footnote-1">1</a>',
        '<div class="footnote"><a id="footnote-1" href="#footnote-anchor-1">1</a><div><p>By the stamp.</p></div></div>',
    ),
    "in a footer": ('<sup><a href="#n1">1</a></sup>', '<footer><p id="n1">1. By the stamp.</p></footer>'),
}


@pytest.mark.parametrize(("marker", "note"), FOOTNOTES.values(), ids=FOOTNOTES)
def test_footnotes(marker, note):
    assert article(f"<p>In 1871{marker} it sold.</p>{note}") == "In 1871[^1] it sold.\n\n[^1]: By the stamp."


IMAGES = {
    "srcset": '<img alt="Frame" srcset="/s.jpg 300w, /f.jpg 900w">',
    "lazy srcset": '<img alt="Frame" src="/blank.gif" data-srcset="/s.jpg, /f.jpg 2x">',
    "picture": '<picture><source srcset="/f.jpg"><img alt="Frame" src="data:image/gif;base64,R0lG"></picture>',
    "noscript": '<img alt="Frame" src="data:,"><noscript><img alt="Frame" src="/f.jpg"></noscript>',
    "both": '<img alt="Frame" data-lazy-src="/f.jpg"><noscript><img alt="Frame" src="/f.jpg"></noscript>',
    "with a tracker": '<img alt="Frame" src="/f.jpg"><img src="/t.gif" width="1" height="1">',
}


@pytest.mark.parametrize("html", IMAGES.values(), ids=IMAGES)
def test_image_source(html):
    assert article(f"<figure>{html}</figure>") == "![Frame](https://example.org/f.jpg)"


@pytest.mark.parametrize(
    "html",
    [
        "<details><summary>Is it dry?</summary><p>Mostly.</p></details>",
        '<button aria-expanded="false" aria-controls="a">Is it dry?</button><div id="a" hidden>Mostly.</div>',
        '<div class="accordion"><div>Is it dry?</div><div style="display:none">Mostly.</div></div>',
        '<p>Is it dry?</p><div hidden="until-found">Mostly.</div>',
        '<div>Is it dry?</div><div class="hidden">Mostly.</div>',
    ],
)
def test_what_a_reader_can_open_is_kept(html):
    assert article(html) == "Is it dry?\n\nMostly."


def test_tab_labels_go_above_their_panels():
    html = (
        '<ul class="nav nav-tabs"><li><a data-toggle="tab" href="#a">Oak</a></li>'
        '<li><a data-toggle="tab" href="#b">Elm</a></li></ul>'
        '<div><div id="a" class="tab-pane">Hard.</div><div id="b" class="tab-pane" hidden>Tough.</div></div>'
    )
    assert article(html) == "**Oak**\n\nHard.\n\n**Elm**\n\nTough."


@pytest.mark.parametrize(
    "html",
    [
        '<p class="sr-only">Draft</p>',
        '<p class="d-none">Draft</p>',
        '<p class="withdrawn">Draft</p>',
        '<p aria-hidden="true">Draft</p>',
        '<p style="position:absolute; left:-9999px">Draft</p>',
        '<p style="font-size:0">Draft</p>',
        '<p style="opacity: 0">Draft</p>',
        "<template><p>Draft</p></template><!-- Draft --><dialog>Draft</dialog>",
        "<noscript>Please enable JavaScript to see the comments.</noscript>",
    ],
)
def test_hidden_text_stays_out(html):
    assert article(html, "<style>.withdrawn { display: none }</style>") == ""


TABLES = {
    "colspan": (
        "<tr><th>A<th>B<th>C<tr><td colspan=2>wide<td>c",
        "| A | B | C |\n| --- | --- | --- |\n| wide |  | c |",
    ),
    "stacked header": (
        "<thead><tr><th rowspan=2>Port<th colspan=2>Fare<tr><th>Adult<th>Child<tbody><tr><td>Quay<td>8<td>4",
        "| Port | Fare Adult | Fare Child |\n| --- | --- | --- |\n| Quay | 8 | 4 |",
    ),
    "rowspan in the last column": (
        "<tr><th>A<th>B<tr><td>1<td rowspan=2>x<tr><td>2",
        "| A | B |\n| --- | --- |\n| 1 | x |\n| 2 | x |",
    ),
    "huge spans": (
        "<tr><th>A<th>B<tr><td>1<td colspan=1000000000 rowspan=1000000000>x",
        "| A | B |\n| --- | --- |\n| 1 | x |",
    ),
    "pipes in code": (
        "<caption>Pipes</caption><tr><th>A<th>B<tr><td><code>a|b</code><td><p>one</p><p>two<br>three</p>",
        "Pipes\n\n| A | B |\n| --- | --- |\n| `a\\|b` | one<br>two<br>three |",
    ),
    "row headers": ("<tr><th>Oak<td>1<tr><th>Elm<td>2", "|  |  |\n| --- | --- |\n| Oak | 1 |\n| Elm | 2 |"),
    "bold first row": (
        "<tr><td><b>A</b><td><b>B</b><tr><td>1<td>2",
        "| **A** | **B** |\n| --- | --- |\n| 1 | 2 |",
    ),
    "data inside layout": (
        "<tr><td><h2>Fares</h2><table><tr><th>A<th>B<tr><td>1<td>2</table>",
        "## Fares\n\n| A | B |\n| --- | --- |\n| 1 | 2 |",
    ),
}


@pytest.mark.parametrize(("rows", "expected"), TABLES.values(), ids=TABLES)
def test_tables(rows, expected):
    assert article(f"<table>{rows}</table>") == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>H<sub>2</sub>O and m<sup>2</sup></p>", "H<sub>2</sub>O and m<sup>2</sup>"),
        ("<p><ruby><rb>漢</rb><rp>(</rp><rt>かん</rt><rp>)</rp></ruby>字です。</p>", "漢字です。"),
        ("<p>一行目です。\n  二行目です。</p>", "一行目です。二行目です。"),
        ("<p><b>注意：</b>本文と<b>「引用」</b>です</p>", "**注意**：本文と「**引用**」です"),
        ("<p><b>one </b><b>two</b><i> </i>three</p>", "**one two** three"),
        (
            "<p>snake_case, 2 * 3, a[0], R&amp;D, ~5, C:\\dir, $5 or $6</p>",
            "snake_case, 2 * 3, a[0], R&D, ~5, C:\\dir, $5 or $6",
        ),
        ("<p># not a heading</p><p>1. nor a list</p>", "\\# not a heading\n\n1\\. nor a list"),
        ("<p>Use &lt;b&gt; or *stars*</p>", "Use \\<b> or \\*stars*"),
        ("<div>one<br>two<br><br>three</div>", "one  \ntwo\n\nthree"),
        ("<ul><li>a</li><ul><li>b</li></ul><li>c</li></ul>", "- a\n  - b\n- c"),
        ('<ol start="9"><li>a<li>b<pre>x</pre></ol>', "9. a\n10. b\n\n    ```\n    x\n    ```"),
        ('<ul><li><input type="checkbox" disabled checked> done</ul>', "- [x] done"),
        ("<blockquote><p>a</p><p>b</p></blockquote>", "> a\n>\n> b"),
        ('<h2 id="x"><a href="#x">Share the load</a><a href="#x">¶</a></h2>', "## Share the load"),
        ('<div class="section-header"><h2>Soil</h2></div>', "## Soil"),
        ('<div role="heading" aria-level="3">Soil</div>', "### Soil"),
        ('<p>See <a href="a b(1.pdf">it</a>.</p>', "See [it](https://example.org/club/a%20b%281.pdf)."),
        ('<p>See <a href="https://me:pw@example.com/">it</a>.</p>', "See [it](https://example.com/)."),
        ('<p>See <a href=" java\nscript:go()">it</a> now.</p>', "See it now."),
        ('<p>Ask <a href="mailto:a@example.org">us</a>.</p>', "Ask [us](mailto:a@example.org)."),
        ('<p>Sold<span class="sidenote">By the stamp.</span> then.</p>', "Sold (By the stamp.) then."),
        ("<p>a\x0bb\x07c\x9bd &#27;e</p>", "a bcd e"),
    ],
)
def test_text(html, expected):
    assert article(html) == expected


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("It costs $5, or $10 for two.", "It costs $5, or $10 for two."),
        ("Between 5$ and 6$ each.", "Between 5$ and 6$ each."),
        ('Here "$1" is "$service".', 'Here "\\$1" is "\\$service".'),
        ("At US$5/US$ or less.", "At US\\$5/US\\$ or less."),
        ("Join ${a_b}${c} first.", "Join \\${a_b}\\${c} first."),
        ("Prices: $$ to $$$.", "Prices: \\$\\$ to \\$\\$\\$."),
        ("Pay $5 for each \\(x\\).", "Pay \\$5 for each $x$."),
        ("Pay $5 for <code>a$b</code>.", "Pay \\$5 for `a$b`."),
        ("For $n$ rows, $2^n$ steps.", "For $n$ rows, $2^n$ steps."),
    ],
)
def test_only_a_formula_is_a_pair_of_bare_dollars(text, stored):
    assert article(f"<p>{text}</p>") == stored


@pytest.mark.parametrize(
    ("html", "stored"),
    [
        (
            '<p>So <span class="inline-formula"><img src="/e1.gif" height=14></span> grows.</p>',
            "So ![formula](https://example.org/e1.gif) grows.",
        ),
        (
            '<div class="inline-equation"><img src="/e2.png" alt="urn:x-wiley:math-0002"></div>',
            "![formula](https://example.org/e2.png)",
        ),
        ("<p>So <mjx-container><svg><path/></svg></mjx-container> grows.</p>", "So ![formula]() grows."),
        ('<div class="disp-formula"><span></span><span>(3)</span></div>', "![formula]() (3)"),
        ('<p>So <span class="equation"><img src="/e.png" alt="x^2"></span> grows.</p>', "So $x^2$ grows."),
    ],
)
def test_a_formula_that_is_only_a_picture_leaves_a_placeholder(html, stored):
    assert article(html) == stored
