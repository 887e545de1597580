import random
import sqlite3

import pytest

from webspace.find.passages import passages, sentences
from webspace.text.terms import is_telling, terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The batteries' (running) CAFÉ", "the batteri run cafe"),
        ("e-mail isn’t Bob's", "e mail isnt bob email"),
        ("4,000 or 2.5", "4000 or 2 5 2_5"),
        ("C++17, c# and C.", "c++ 17 c# and c"),
        ("時區。ＵＴＣ", "时 区 _ utc 时区"),
        ("CO₂ rose¹²", "co2 rose 12"),
        ("Oct. 27th, Sept 1st; oct OCT", "oct 27th sept 1st oct oct octob 27 septemb 1"),
        ("ｶﾞｽ", "ガ ス ガス"),
        ("हिन्दी", "हिन्दी"),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected.split()


def test_stop_words_and_grammar_are_not_telling():
    assert list(filter(is_telling, terms("Why does it rust? 時間です"))) == ["rust", "时间"]


def test_sqlite_reads_terms_as_they_are():
    rng = random.Random(1)
    alphabet = "aZ9 \n\0'\"+#_-.,:/*́é½…\u2009中ｶﾞ한ไ\ud800\ue000😀"
    text = " ".join("".join(rng.choices(alphabet, k=8)) for _ in range(2000))
    db = sqlite3.connect(":memory:")
    db.execute("""CREATE VIRTUAL TABLE t USING fts5(x, tokenize = "ascii tokenchars '+#_'")""")
    db.execute("CREATE VIRTUAL TABLE v USING fts5vocab(t, row)")
    db.execute("INSERT INTO t VALUES (?)", (" ".join(terms(text)),))
    assert {term for (term,) in db.execute("SELECT term FROM v")} == set(terms(text))
    db.close()


def split(body):
    return [body[one.start : one.end] for span in passages(body) for one in sentences(body, span)]


def test_a_sentence_is_not_cut_in_a_link_or_at_a_wrapped_line():
    link = "See [Part 1. Basics](https://example.com/a) now."
    wrapped = "This line was wrapped by its author at some\nNarrow width."
    assert split(f"# T\n\n{link} {wrapped}\n\n- one\n- two\n") == ["# T", link, wrapped, "- one", "- two"]
    assert split("It broke\n\nin two. Short\n\nTitle\n") == ["It broke\n\nin two.", "Short", "Title"]


def test_sentences_lose_nothing_but_table_headers():
    rng = random.Random(2)
    pieces = [
        "\n",
        "\n\n",
        "# H\n",
        "```\n",
        "Otter. ",
        "word " * 150,
        "字。",
        "| a | b |\n",
        "[a](b)",
        "`",
        " ",
    ]
    for _ in range(300):
        body = "".join(rng.choices(pieces, k=30))
        assert "".join("".join(split(body)).split()) == "".join(body.split())
