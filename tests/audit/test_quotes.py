import random

import pytest

from webspace.audit.quotes.matching import MAX_SKIPPED, QuoteFinder, find_quote
from webspace.notes.fragments import with_fragment
from webspace.text.plain import plain_text


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ('It **really** is [very *good*](https://e.com/a_(b) "t").', "It really is very good."),
        ("It really is good", "It **really** is [good](https://e.com)"),
        ("It **really is** good", "is** good"),
        ("He said “don’t” — twice", 'He said "don\'t"--twice'),
        ("from 3–5 km", "from 3 - 5km"),
        ("It fell to −5 °C", "fell to -5 °C"),
        ("A claim.[^1] Next one", "A claim. Next one"),
        ("A claim.[^1] Next one", "A claim.[^1] Next[^mine] one"),
        ("- [ ] Book the hall", "[ ] Book the hall"),
        ("A claim.[^1] Next one", "A claim.[12] Next one"),
        ("A claim.[^1] Next one", "A claim.1 Next one"),
        ("A claim<sup>[\\[3\\]](https://e.com)</sup> here", "A claim here"),
        ("A claim\\[3\\] and\\[4\\] here", "A claim[3] and here"),
        ("cafe\u0301 e\ufb03cient co\xadoperate", "café efficient cooperate"),
        ("about 10<sup>8</sup> cells", "about 10⁸ cells"),
        ("about 10<sup>-8</sup> cells", "about 10^-8 cells"),
        ("H<sub>2</sub>O on the 1<sup>st</sup>", "H2O on the 1st"),
        ("use `a[1] * b_c` and 2\\*3", "use a[1] * b_c and 2*3"),
        ("| a<br>b | c \\| d |\n|---|---|", "a b c | d"),
        ("1. one\n2. two\n\n> # three", "one two three"),
        ("```\nx = **y**\n```", "x = **y**"),
        ("so $a_1 * b_2$ holds", "so $a_1 * b_2$ holds"),
        ("costs $5 for **one** and $6 for two", "costs $5 for one and $6"),
        ("Inn ($$)\n\nIt is **warm** [here](https://e.com) ($$$)", "It is warm here"),
        ("Inn ($) and [hotel](https://e.com) ($)", "and hotel"),
        ("| Mass | 3 kg |", "Mass | 3 kg"),
        ("smooth mids...and more", "smooth mids… and more"),
        ("see ![icon](https://e.com/i.png) this", "see this"),
        ("电池的循环寿命为 500 次，很好。", "循环寿命为500次,很好"),
        ("ｶﾞｲﾄﾞは１２ページ", "ガイドは12ページ"),
        ("One two three four five.", "One … three [...] five"),
        ("an example here", "an exam-\nple here"),
        ("<!-- page 1 -->\n\na wellknown fact", "a well-known fact"),
        ("<!-- page 1 -->\n\nan exam-\n\n1\n\n<!-- page 2 -->\n\nple here", "an example here"),
        (
            "".join(f"<!-- page {n} -->\nReport {n}\nend. {w}\n" for n, w in enumerate(["Start", "b", "c"])),
            "Start end.",
        ),
        ("The cells last long enough", "the cells last long,"),
        ("It costs ~~$20~~ $10 now", "It costs $10 now"),
        ("The bridge, which was not painted, is sound", "The bridge … is sound"),
        ("It is old. It was not cheap. It is sound", "It is old. … It is sound"),
        ("It is mature and, dare I say... bold", "mature and [...] bold"),
        ("It is not only old but sound", "It is … sound"),
        ("¹University of Hull", "University of Hull"),
        ("<sup>1,2</sup>University of Hull", "University of Hull"),
        ("York, <sup>b</sup>University of Hull", "University of Hull"),
    ],
)
def test_form_is_ignored(source, quote):
    assert find_quote(source, quote)


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("up 15% now", "5% now"),
        ("up 2.5% now", "5% now"),
        ("up 2.5% now", "up 2"),
        ("up 2.5% now", "up 2."),
        ("has 1,000 men", "has 1"),
        ("at -5 degrees", "5 degrees"),
        ("at -5 degrees", "at 5 degrees"),
        ("at — 5 degrees", "at -5 degrees"),
        ("we cannot go", "we can"),
        ("we can’t go", "we can"),
        ("it is un**safe** here", "safe here"),
        ("a non-toxic gas", "toxic gas"),
        ("by <sup>14</sup>C dating", "C dating"),
        ("¹University of Hull", "²University of Hull"),
        ("¹Unsafe here", "safe here"),
        ("about 10<sup>8</sup> cells", "about 108 cells"),
        ("about 10<sup>8</sup> cells", "about 10 cells"),
        ("about 10<sup>8</sup> cells", "about 10"),
        ("about 10² cells", "about 102 cells"),
        ("add 1½ cups", "add 11/2 cups"),
        ("add ½ cup", "add 1"),
        ("rooms 1 2", "rooms 12"),
        ("| 1 | 2 |", "12"),
        ("in 1. 5 more", "in 1.5 more"),
        ("it is now here", "it is nowhere"),
        ("they re-sign today", "they resign today"),
        ("gives 5 mW", "gives 5 MW"),
        ("it is not safe", "it is safe"),
        ("it is not safe", "it is … safe"),
        ("The bridge was not found to be structurally sound", "The bridge was … structurally sound"),
        ("The drug has never, in any of the trials, been safe", "The drug has … been safe"),
        ("The tests failed to show that the bridge is sound", "The tests … the bridge is sound"),
        ("The bridge has yet to be shown to be sound", "The bridge has … shown to be sound"),
        ("The report rejected claims that the bridge is sound", "The report … the bridge is sound"),
        ("The bridge was wrongly thought to be sound", "The bridge was … sound"),
        ("报告否认该桥是安全的", "报告……该桥是安全的"),
        ("It is old. Nobody who saw it thinks it sound", "It is old. … it sound"),
        ("该桥并没有在任何一次检查中被认定为安全", "该桥……被认定为安全"),
        ("Faults were ~~not~~ found", "were not found"),
        ("~~The cell is **safe**.~~ It burns.", "The cell is safe"),
        ("<del>The cell is safe.</del> It burns.", "cell is safe"),
        ("one two three", "three … one"),
        ("smooth mids...and more", "smooth ...and more"),
        ("A claim\\[3\\] here", "A claim[4] here"),
        ("A claim.[^1] Next one", "A claim.[^2] Next one"),
        ("At the meeting (ICML …, 2010\n\nAnother paper, 2012", "At the meeting (ICML …, 2012"),
        ("Windows is old.[^1]", "Windows10 is old."),
        ("lies in \\[0, 1\\] here", "lies in here"),
        ("use `a[1]` here", "use a here"),
        ("这是不安全的", "安全的"),
        ("共十五人", "五人"),
        ("[text](https://e.com/secret)", "secret"),
        ("---\ntitle: Hidden\n---\nbody", "Hidden"),
        ("start " + "x " * MAX_SKIPPED + "end", "start … end"),
        ("anything", ""),
        ("anything", "…"),
    ],
    ids=lambda value: value[:30],
)
def test_substance_is_not(source, quote):
    assert find_quote(source, quote) is None


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("[^11]", "[11]"),
        ("\\[[^11]\\]", "[11]"),
        ("[[^11], [^12]]", "[11, 12]"),
        ("[^11],[^12]", "[11,12]"),
        ("([^2-11])", "(11)"),
        ("[[11](https://e.com/#r11)]", "[11]"),
        ("([11](https://e.com/#r11)–[14](https://e.com/#r14))", "(11–14)"),
        ("[<sup>11</sup>](https://e.com/#r11)", "11"),
        ("[<sup>11</sup>](https://e.com/#r11)", "[11]"),
    ],
)
def test_a_quote_may_keep_or_drop_a_footnote_marker(stored, shown):
    finder = QuoteFinder(f"After many attempts {stored}, which all failed, it flew.")
    assert finder.find(f"many attempts {shown}, which all") and finder.find("many attempts, which all")
    assert not finder.find(f"many attempts, which {shown} all")


def test_a_common_word_may_stand_before_an_ellipsis_late_in_a_long_text():
    assert find_quote("the cat\n" * 9000 + "the old dog", "the … dog").text == "the old dog"


def test_passage_has_lines_page_and_reader_text():
    source = (
        "---\ntitle: T\n---\n<!-- page 1 -->\n\nOne.\n\n<!-- page 2 -->\n\nA **ﬁne** 10<sup>8</sup>\n\nend."
    )
    passage = find_quote(source, "A fine 10^8 end")
    assert (passage.text, passage.line, passage.end_line, passage.page) == ("A ﬁne 10⁸ end", 10, 12, 2)


def test_nearest_shows_what_the_text_says():
    finder = QuoteFinder("Intro.\n\nOther words. The cell kept **80%** after 500 cycles. More words.\n")
    passage = finder.nearest("The cell kept 90% after 500 cycles")
    assert (passage.text, passage.line) == ("The cell kept 80% after 500 cycles.", 3)
    assert finder.nearest("Zebras graze by night") is None


@pytest.mark.parametrize(
    ("source", "quote", "directive"),
    [
        ("A well-known, R&D fact", "well-known, R&D", "well%2Dknown%2C%20R%26D"),
        ("# Cycle Life\n\nThe long cycle life helps", "cycle life", "The%20long-,cycle%20life"),
        ("# CAFÉ prices\n\nCafe prices rose again", "Cafe prices", "Cafe%20prices,-rose%20again"),
        ("# Head\n\nBody text", "Head Body", "Head,Body"),
        ("One claim[^1] and more", "One claim and more", "One%20claim,and%20more"),
        ("好。电池寿命。", "池寿", "%E7%94%B5%E6%B1%A0%E5%AF%BF%E5%91%BD"),
    ],
)
def test_fragment(source, quote, directive):
    assert find_quote(source, quote).fragment == ":~:text=" + directive


def test_fragment_keeps_a_route_and_replaces_a_directive():
    assert with_fragment("https://e.com/#/a:~:text=x", ":~:text=y") == "https://e.com/#/a:~:text=y"


def test_any_run_of_words_is_found_and_no_altered_one():
    rng = random.Random(1)
    forms = ["{}", "{}", "**{}**", "*{}*", "[{}](https://e.com/x)", "`{}`", "{}[^1]"]
    words = [rng.choice(["cell", "naïve", "ﬁt", "3.", "x-"]) + str(n) for n in range(400)]
    finder = QuoteFinder("".join(rng.choice(forms).format(w) + rng.choice([" ", " ", "\n\n"]) for w in words))
    for _ in range(200):
        start = rng.randrange(390)
        run = words[start : start + rng.randint(2, 9)]
        assert finder.find(" ".join(run)).text == " ".join(run)
        run[rng.randrange(len(run))] += "7"
        assert finder.find(" ".join(run)) is None


def test_any_markup_keeps_its_lines_and_gives_passages_inside_the_text():
    rng = random.Random(2)
    pieces = [*"*_`[]()!<>\\$|\n\n -.…²1a中", "```", "<sup>", "</sup>", "](u)", "[^1]", "&#10;", "word "]
    for _ in range(1500):
        source, quote = ("".join(rng.choices(pieces, k=k)) for k in (30, 3))
        assert plain_text(source).count("\n") == source.count("\n")
        finder = QuoteFinder(source)
        for passage in filter(None, [finder.find(quote), finder.nearest(source[5:20])]):
            assert 1 <= passage.line <= source.count("\n") + 1
