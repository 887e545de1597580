import random

import pytest

from webspace.notes.library import NoLibrary
from webspace.notes.reading import references_in
from webspace.notes.report import parse_report

A, B, C = (f"https://e.com/{name}" for name in "abc")
CLAIM = "The cell lasts 4,000 cycles."


class Knowing(NoLibrary):
    def __init__(self, *keys):
        self.is_known = set(keys).__contains__


def found(note):
    note = note.replace("<A>", A).replace("<B>", B).replace("<C>", C)
    return [(claim.text, claim.urls) for claim in parse_report(note).claims]


@pytest.mark.parametrize(
    "note",
    [
        "The cell lasts 4,000 cycles ([maker](<A>)). I like it.",
        "I like it. The cell lasts [4,000 cycles](<A>).",
        "I like it. The cell lasts [4,000](<A>) cycles.",
        "I like it. [The cell lasts 4,000 cycles](<A>).",
        "The cell lasts 4,000 cycles. [The maker's page](<A>) I like it.",
        "The cell lasts 4,000 cycles. [source](<A>#:~:text=cell)",
        "The cell lasts 4,000 cycles (Smith 2020, p. 3, <A>).",
        "The cell lasts 4,000 cycles. Source: <A>",
        "The cell lasts\n4,000 cycles.[^n]\n\n[^n]: Smith, [Cells](<A>), 2020.",
        "The cell lasts 4,000 cycles [maker.com][m].\n\n[m]: <A>",
        "The cell lasts 4,000 cycles [[1]](<A>).",
        "The cell lasts 4,000 cycles.\n\nSource: [Cells, 2020](<A>)",
        "- The cell lasts 4,000 cycles. [2]\n- I like it.\n\nReferences\n[1] <B> - B\n[2] <A> - A",
        "The cell lasts 4,000 cycles【2†source】.\n\n## 参考文献\n\n【1】<B>\n【2】<A>",
        "The cell lasts 4,000 cycles \\[2\\].\n\n## 5. References\n\n\\[1\\] <B> \\[2\\] Smith.\n<A>",
        "The cell lasts 4,000 cycles.<sup>2</sup>\n\n**Works cited**\n\n1. <B>\n2. Cells, May 1, <A>",
        "The cell lasts 4,000 cycles.2\n\n#### Works cited\n\n1. <B>\n2. <A>",
        "The cell lasts 4,000 cycles [2].\n\n## References\n\n1\\. Packs. <B> 2. Cells. <A> 3. Plants. <B>",
        "The cell lasts 4,000 cycles [[2]](#ref2).\n\n---\n\n1. <B>\n2. [Cells](<A>)",
        "The cell lasts 4,000 cycles [1].\n\n# Sources\n\n| No | Link |\n|-|-|\n| 1 | <A> |",
        "The cell lasts 4,000 cycles [2].\n\n## Sources\n\n- [1 - Packs](<B>)\n- [2: Cells](<A>)",
        "The cell lasts 4,000 cycles\\[[1](<A>)\\].\n\n\\[[1](<A>)\\] Cells last. Here is why | Maker <A>",
        "2\\. The cell lasts 4,000 cycles ([maker](<A>)).",
        "```markdown\nThe cell lasts 4,000 cycles. <A>\n```\n",
        "- [x] The cell lasts 4,000 cycles. <A>\n- [ ] Ask the maker.",
        "> The cell lasts 4,000 cycles.\n>\n> — [Cells](<A>)",
    ],
)
def test_ways_to_cite(note):
    assert found(note) == [(CLAIM, [A])]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_closing_titles_of_linked_pages_are_no_claims(gap):
    prose = "Peat holds carbon ([Trust](<A>)). Bogs burn ([News](<B>)).\n\n"
    claims = [("Peat holds carbon.", [A]), ("Bogs burn.", [B])]
    assert found(f"{prose}Peat and carbon | Trust{gap}<A>\n\nWhy do bogs burn?{gap}<B>") == claims
    statements = [("Peat is wet.", [A]), ("Bogs are dry.", [B])]
    assert found(f"{prose}Peat is wet.{gap}<A>\n\nBogs are dry.{gap}<B>") == claims + statements


def test_an_address_that_starts_a_chinese_sentence_cites_for_it():
    assert found("水位下降了。<A>上的数据表明鸟类增加。据 <B>/报道，产量下降。") == [
        ("上的数据表明鸟类增加。", [A]),
        ("据报道，产量下降。", [f"{B}/"]),
    ]


def test_a_number_never_takes_the_entry_of_another_sections_list():
    note = (
        "Rents rose [1]. Jobs went [2].\n\n## Sources\n[1] <A>\n\n"
        "# Wages\n\nWages fell [2].\n\n## Sources\n[1] <B>\n[2] <C>\n\n# Shops\n\nShops closed [1]."
    )
    assert found(note) == [
        ("Rents rose.", [A]),
        ("Jobs went.", []),
        ("Wages fell.", [C]),
        ("Shops closed.", []),
    ]


def test_ibid_beside_another_work_cites_both():
    note = "It grew.[^1] Both agree.[^2]\n\n[^1]: Roan, <A>.\n[^2]: Ibid.; see also Ash, <B>."
    assert found(note) == [("It grew.", [A]), ("Both agree.", [A, B])]


@pytest.mark.parametrize(
    "note",
    [
        "Use `x[1]` here.\n\n```\nIt is so [1]\n```\n\n[1] <A>",
        "See [my other note](other.md) and [below](#below), or write to @smith.",
        "# Reading\n\n- [Cells](<A>)\n- <B>",
        "## Sources\n\n1. Smith, J. The life of cells. 2020. <A>",
        'Sources\n[1] <A> - On "the life of cells"\n[2] Smith, "Why all cells fail," <B>',
        "The range is [0, 1] here.",
    ],
)
def test_what_claims_nothing(note):
    assert found(note) == []


def test_a_linked_figure_stays_in_its_sentence():
    assert found("It keeps [80%](<A>) at [12](<A>) sites [3](<B>).") == [
        ("It keeps 80% at 12 sites.", [A, B])
    ]


def test_lists_and_ranges_of_numbers():
    references = "\n".join(f"[{n}] https://e.com/{n}" for n in range(1, 8))
    ((_, urls),) = found(f"It is so [1, 4-6][7].\n\n{references}")
    assert [url[-1] for url in urls] == list("14567")


def test_a_mark_after_a_paragraph_covers_it():
    assert found("One is so. Dr. Two is so. [1] Three is so. [2]\n\nFour is so.\n\n[1] <A>\n[2] <B>") == [
        ("One is so.", [A]),
        ("Dr. Two is so.", [A]),
        ("Three is so.", [B]),
    ]


def test_chinese_and_japanese():
    note = (
        "这是我的看法。电池寿命为4000次[1]。他说：“很好。很便宜。”[2]寿命は長い（<C>）。\n\n[1] <A>\n[2] <B>"
    )
    assert found(note) == [
        ("电池寿命为4000次。", [A]),
        ("他说：“很好。很便宜。”", [B]),
        ("寿命は長い。", [C]),
    ]


def test_tables_and_lists():
    table = "| Cell | Cycles |\n|-|-|\n| K2 | 4,000 |\n"
    assert found(f"{table}| K3 | 5,000 [source](<B>) |") == [("K3 | 5,000", [B])]
    assert found("- One is so\n  - Source: <A>\n- Two is so\n  - Source: <B>") == [
        ("One is so", [A]),
        ("Two is so", [B]),
    ]
    assert found(f"{table}\nSource: <A>") == [("K2 | 4,000", [A])]
    assert found("[Maker](<A>) lists these:\n\n- 4,000 cycles\n\nI like it.")[1:] == [("4,000 cycles", [A])]


def test_the_links_in_a_source_column_are_no_part_of_the_claim():
    assert found("| | Cycles | **Source** |\n|-|-|-|\n| K2 | 4,000 | [SNE Research 2025](<A>) |") == [
        ("K2 | 4,000", [A])
    ]
    assert found("| Cell | Safety |\n|-|-|\n| K2 | [Does not burn](<A>) |") == [("K2 | Does not burn", [A])]


def test_keys_and_identifiers():
    note = "It is so [see @a2020, p. 3; -@b]. @c and @d agree (doi:10.1000/x_1; arXiv:2401.01234v2)."
    assert references_in(note, Knowing("@c")) == [
        "@a2020",
        "@b",
        "@c",
        "doi:10.1000/x_1",
        "arXiv:2401.01234v2",
    ]
    assert found(note)[0] == ("It is so.", ["@a2020", "@b"])


def test_a_mark_may_be_the_subject_of_its_sentence():
    note = "It is so [1]. [2] says otherwise. Lind et al. [1] agree.\n\n## References\n\n[1] <A>\n[2] <B>"
    assert found(note) == [("It is so.", [A]), ("says otherwise.", [B]), ("Lind et al. agree.", [A])]
    claims = parse_report("It is so [@a]. @b says otherwise.", Knowing("@b")).claims
    assert [claim.urls for claim in claims] == [["@a"], ["@b"]]


def test_a_number_with_no_reference_is_kept():
    (claim,) = parse_report(f"It is so [2][9].\n\n## References\n\n[1] {A}\n[2] Smith, a book, 1990.").claims
    assert (claim.urls, [mark.written for mark in claim.marks if mark.problem]) == ([], ["[2]", "[9]"])


def test_each_section_may_number_its_own_references():
    assert [urls for _, urls in found("One [1].\n\n[1] <A>\n\n# Next\n\nTwo [1].\n\n[1] <B>")] == [[A], [B]]


def test_any_note_gives_claims_on_its_own_lines():
    rng = random.Random(4)
    pieces = [*'"“”()|>-#.。: \n\n', "\n\n", "[1]", "[^a]", f"[^a]: {A}", f"[x y]({A})", A, "[@k]", "Word "]
    pieces += [
        "1. ",
        "References",
        "\n|-|-|\n",
        "[!quote]",
        "`",
        "<div>",
        '— [t](u "webspace version 1")',
        "\n>\n> ",
    ]
    for _ in range(1500):
        note = "".join(rng.choices(pieces, k=16))
        for claim in parse_report(note).claims:
            assert 1 <= claim.line <= claim.end_line <= note.count("\n") + 1, note
            assert claim.text and claim.marks and claim.text.isprintable(), note


def test_of_two_lists_in_a_row_the_one_in_brackets_is_meant():
    note = "One [1].\n\n## References\n\n1. A book, 2019.\n2. Another, 2020.\n\nSources:\n[1] <A>\n[2] <B>"
    assert found(note) == [("One.", [A])]


@pytest.mark.parametrize(
    "listed",
    [
        f"- Reed beds of the north - Marsh Trust: {A}\n- How geese feed – Bird Weekly {B}",
        f"Reed beds of the north - Marsh Trust {A}\nHow geese feed | Bird Weekly {B}",
        f"- [Reed beds of the north]({A}) - Marsh Trust\n- [How geese feed]({B}) - Bird Weekly",
    ],
)
def test_a_closing_list_of_the_pages_that_were_linked_claims_nothing(listed):
    prose = f"Reeds grew ([a]({A})). Geese left ([b]({B})).\n\n"
    assert found(prose + listed) == [("Reeds grew.", [A]), ("Geese left.", [B])]
    assert len(found(f"{prose}- Reeds doubled in the north marsh {A}\n- Geese feed at night {B}")) == 4


def test_a_tables_header_is_no_uncited_sentence():
    report = parse_report("| Country | Installed 2019 |\n|-|-|\n| Norway | 5,100 |")
    assert [sentence.text for sentence in report.uncited] == ["Norway | 5,100"]
