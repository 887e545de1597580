"""Asking a space in plain words: what is ranked first, what a hit shows, and what the reply says."""

import pytest

import webspace
from spaces import fails_with

FILLER = " ".join(f"Note {n} concerns the weather on day {n}." for n in range(12))
VACUUM = (
    "Every table must be vacuumed at least once every two billion transactions, or its oldest rows would "
    "suffer wraparound and vanish. The launcher of version {version} starts a worker for each database in "
    "turn, and checks how old each table is. The naptime between two rounds is {naptime} seconds by default."
)


@pytest.fixture
def add(space, tmp_path):
    """Add Markdown texts as files, in one commit, and give their ids."""

    def run(**texts):
        for name, text in texts.items():
            (tmp_path / f"{name}.md").write_text(text, encoding="utf-8")
        return [added.id for added in space.add([tmp_path / f"{name}.md" for name in texts])]

    return run


def test_a_question_needs_only_some_of_its_words(space, add, cli):
    answer = "At minus twenty degrees the cells keep 88% of their capacity."
    cells, _ = add(
        cells=f"# Cells\n\n{FILLER} {answer} {FILLER}\n", other="# Other\n\nWhat is it that they do?\n"
    )
    hits = space.find("How much capacity do the cells keep in a blizzard?")
    assert [(hit.id, hit.partial) for hit in hits] == [(cells, True)]
    assert answer in hits[0].snippet and hits[0].snippet.startswith("Note") and len(hits[0].snippet) < 300
    assert hits.missing == ["blizzard"]
    assert not space.find("How much capacity do the cells keep?")[0].partial
    run = cli("find", "What is it that a blizzard does?", cwd=space.path)
    assert not run.out and "Nothing matches" in run.err and "Not in any source: blizzard." in run.err


def test_chinese_and_japanese_questions(space, add):
    zone, _, japanese = add(
        zone="# 系统时间\n\n下面是重新配置系统使用的时区。\n",
        stamps="# 文件\n\n每个文件都有名字。斑点很多。马很快。\n",
        japanese="# 設定\n\nマウスとタイムゾーンは以下のように再設定できます。\n",
    )
    for question in ("如何修改时区", "如何修改時區？", "时区是什么"):
        assert [hit.id for hit in space.find(question)] == [zone]
    assert space.find("如何修改时区").missing == ["修改"]
    assert [hit.id for hit in space.find("タイムゾーンを変更するには")] == [japanese]
    for question, missing in (("斑马是什么", ["斑马"]), ("シマウマはどこですか", ["シマウマ"])):
        assert (hits := space.find(question), hits.missing) == ([], missing)


def test_phrases_and_alternatives_are_required(space, add):
    exact, apart = add(
        exact="# A\n\nThe cycle life of sodium is long.\n",
        apart="# B\n\nIn the cold, life on a cycle is short.\n",
    )
    assert [hit.id for hit in space.find('how short is the "cycle life" in the cold?')] == [exact]
    assert [(hit.id, hit.partial) for hit in space.find("cycle sodium OR lithium")] == [(exact, False)]
    assert (hits := space.find('"life cycle" cold'), hits.missing) == ([], ['"life cycle"'])
    assert not space.find('Tell me about the "life cycle".')
    pasted = space.find('In the cold, the "life cycle" is short, as it was.')
    assert (pasted[0].id, pasted[0].partial, pasted.missing) == (apart, True, ['"life cycle"'])


def test_keywords_put_passages_with_every_word_first(space, add):
    _, both, *_ = add(
        one="# Otter\n\nOtter, otter, otter.\n",
        both=f"# Log\n\nAn otter. {FILLER} The WHO saw a river.\n",
        **{f"river{n}": f"# R{n}\n\nWho knows river {n}?\n" for n in range(3)},
    )
    hits = space.find("otter river")
    assert hits[0].id == both and [hit.partial for hit in hits] == [False, True, True, True, True]
    assert [hit.id for hit in space.find("otter WHO") if not hit.partial] == [both]


def test_struck_out_text_does_not_look_current(space, add):
    add(
        fees="# Fees\n\nVisitors pay ~~twelve euros~~ nothing, and `a ~~b~~` is code.\n",
        hours=f"# Hours\n\n~~{FILLER} The museum opens on Mondays. {FILLER} That is all.~~\n",
    )
    assert space.find("visitors")[0].snippet == "Visitors pay ~~twelve euros~~ nothing, and a ~~b~~ is code."
    assert "~~The museum opens on Mondays.~~" in space.find("museum Mondays")[0].snippet


def test_a_hit_has_the_context_that_it_needs(space, add):
    rows = "".join(f"| model{n} | {n} kg |\n" for n in range(300))
    add(
        table=f"# Models\n\n| Name | Weight |\n|---|---|\n{rows}",
        prose=f"# Guide\n\n{FILLER} Reset the clock with this command:\n\n```\nhwclock --systohc\n```\n",
    )
    assert space.find("model250")[0].snippet.startswith("Name | Weight\nmodel250 | 250 kg")
    assert not space.find("weight of model250")[0].partial
    assert space.find("reset the clock")[0].snippet.endswith("this command:\nhwclock --systohc")


@pytest.mark.parametrize(
    "signpost",
    [
        "".join(f"- [Wraparound {n}](https://example.com/{n})\n" for n in range(5)),
        "".join(f"Wraparound, part {n} . . . . . . {n}\n\n" for n in range(5)),
        "".join(f"wraparound of kind {kind}, 12, 40-42\n\n" for kind in "abcd"),
        "".join(f"{n}. Smith J. On wraparound. Nature 2020;{n}:45-67.\n" for n in range(1, 5)),
        "## References\n\nWraparound, wraparound and wraparound.\n",
    ],
    ids=["links", "contents", "index", "citations", "heading"],
)
def test_content_comes_before_signposts(space, add, signpost):
    prose, listing = add(
        prose=f"# Upkeep\n\n{FILLER} It prevents wraparound.\n", listing=f"# Book\n\n{signpost}"
    )
    assert [hit.id for hit in space.find("wraparound")] == [prose, listing]


def test_versions_of_a_passage_appear_once_unless_their_figures_differ(space, add):
    ids = add(
        **{
            f"v{version}": f"# Manual {version}\n\n{VACUUM.format(version=version, naptime=naptime)}\n"
            for version, naptime in ((14, 60), (15, 60), (16, 30))
        }
    )
    for query in ("wraparound", "launcher worker"):
        (hit,) = space.find(query)
        assert {hit.id, *hit.also_in} == set(ids) and f"also in {hit.also_in[0]}" in str(hit)
    assert sorted("60 seconds" in hit.snippet for hit in space.find("default naptime")) == [False, True]


def test_exact_copies_do_not_crowd_out_other_hits(space, add):
    footer = "## Terms\n\nOtter and otter marks are ours.\n"
    *copies, other = add(
        **{f"p{n}": f"# Page {n}\n\n{footer}" for n in range(45)}, z=f"# Z\n\n{FILLER} An otter.\n"
    )
    first, second = space.find("otter")
    assert ({first.id, *first.also_in}, second.id) == (set(copies), other) and "and 41 more" in str(first)


def test_the_best_of_very_many_matches_is_first_however_old(space, add):
    (best,) = add(best="# First\n\nOtter after otter after otter.\n")
    add(many="# Many\n\n" + "".join(f"## S{n}\n\nOne otter swam by on day {n}.\n\n" for n in range(5500)))
    assert space.find("otter")[0].id == space.find("where is the otter?")[0].id == best


def test_scope(space, site, capture_markdown, cli):
    old = capture_markdown("/docs/15/a", "# A\n\nAn otter swims.\n")
    new = capture_markdown("/docs/150/a", "# B\n\nThe otter dives.\n")
    space.tag(old.id, ["Read"])

    def found(**options):
        return {hit.id for hit in space.find("otter", **options)}

    assert found(site=f"{site.base}/docs/15") == found(tags=["#read"]) == found(sources=old.url) == {old.id}
    assert found(site=site.base) == found(sources=[old.id, new.file]) == {old.id, new.id}
    assert found(site="127.0.0.1:1") == found(tags=["read"], sources=[new.id]) == set()
    assert space.find("otter", tags=["nothing"]).notes == ["No source passes the filters."]
    assert (
        cli("find", "otter", "--tag", "read", "--source", old.id, "--json", cwd=space.path).json["id"]
        == old.id
    )
    with fails_with("unknown_source"):
        found(sources=["nothing"])


def test_notes(space, add, cli):
    add(source="# Source\n\nAn otter.\n")
    note = space.path / "drafts" / "plan.md"
    note.parent.mkdir()
    note.write_bytes("\ufeff# Plan\r\n\r\nAsk about the otter.\r\n".encode())
    assert (
        cli("find", "otter", "--notes", cwd=space.path).out
        == "drafts/plan.md:3 Plan\n  Ask about the otter.\n"
    )
    assert [hit.title for hit in space.find("otter")] == ["Source"]
    note.write_text("Ask about the badger.\n")
    assert space.find("otter", notes=True).missing == ["otter"]
    with fails_with("invalid_argument"):
        space.find("otter", notes=True, tags=["read"])


def test_max_chars_bounds_the_reply_and_paging_goes_on_from_there(space, add, cli):
    add(long="# Log\n\n" + "".join(f"## Day {n}\n\nAn otter swam {n} miles. {FILLER}\n\n" for n in range(8)))
    every = space.find("otter")
    for max_chars in (120, 400, 700):
        run = cli("find", "otter", "--max-chars", max_chars, cwd=space.path)
        assert "An otter" in run.out and len(run.out + run.err) <= max_chars
    first = space.find("otter", max_chars=700)
    assert first + space.find("otter", offset=first.next_offset) == every and every.next_offset is None


def test_a_need_filters_the_hits(space, add):
    class Model:
        def decide(self, state, questions):
            assert state == {"need": "wildlife"}
            return {
                n: {"type": "noul", "noul": 0.9 * ("swims" in q["instructions"])}
                for n, q in questions.items()
            }

    animal, _ = add(animal="# A\n\nThe otter swims.\n", plane="# B\n\nThe Otter has two engines.\n")
    with webspace.Space.open(space.path, decision_model=Model()) as judged:
        hits = judged.find("otter", need="wildlife")
        assert [hit.id for hit in hits] == [animal] and "left out 1 hit" in hits.notes[0]
        assert len(judged.find("otter")) == 2
    assert "no decision model" in space.find("otter", need="wildlife").notes[0]


def test_find_and_read_say_when_a_source_was_edited(space, capture_markdown):
    page = capture_markdown("/a", "# A\n\nThe otter swims.\n")
    assert not space.find("otter")[0].edited and not space.read(page.id).edited
    path = space.path / page.file
    path.write_text(path.read_text().replace("swims", "flies"))
    (hit,), excerpt = space.find("otter"), space.read(page.id)
    assert hit.edited and "edited after capture" in str(hit)
    assert excerpt.edited and "edited after it was captured" in str(excerpt)
    assert not space.read(page.id, at="1").edited


def test_focus_stops_when_the_rest_is_irrelevant(space, add):
    parts = [f"## Part {n}\n\nThe cells are described here. {FILLER}\n\n" for n in range(12)]
    parts[7] += (
        "The heater warms the cells below freezing.\n\n"
        "| Part | Watts |\n|---|---|\n| fan | 2 |\n| pump | 9 |\n\n"
    )
    (source,) = add(long="# Manual\n\n" + "".join(parts))
    view = space.read(source, focus="what warms the cells when it is freezing?", max_chars=9000).text
    assert "The heater warms" in view and len(view) < 900
    view = space.read(source, focus="pump", max_chars=9000).text
    assert "| Part | Watts |\n|---|---|" in view and "| pump | 9 |" in view and "fan" not in view


def test_a_line_with_nothing_to_read_is_neither_shown_nor_a_gap(space, add):
    add(quotes="# Log\n\n> An otter swam by.\n>\n> The otter dived.\n>\n> — Ada\n")
    assert space.find("otter")[0].snippet == "An otter swam by.\nThe otter dived.\n— Ada"
