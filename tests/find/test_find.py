import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from loopback import long_article

import webspace
from spaces import fails_with, git, snapshot
from webspace.find import shelves
from webspace.find.focus import focused
from webspace.find.passages import passages
from webspace.store.passages import updating

TEXTS = {
    "forms": "The batteries were running low in the Café Ångström on the Straße.",
    "phrase": "A long cycle life matters.",
    "apart": "Life on a cycle is long.",
    "cpp": "We wrote it in C++17 last year.",
    "c": "We wrote it in C last year.",
    "sharp": "We wrote it in C# last year.",
    "spaced": "Set foo bar and go.",
    "hyphen": "Set the flag `foo-bar` before you start the program, and then go.",
    "chinese": "钠离子电池的循环寿命很长。北京很冷。",
    "split": "他去了东北。京剧很好。",
    "japanese": "東京では猫がリチウムイオン電池で遊ぶ。",
    "korean": "배터리는 오래 갑니다.",
    "formula": "It gives off CO<sub>2</sub> when heated<sup>3</sup>.",
    "link": "See [the manual](https://example.com/hiddenword) for un**believ**able details.",
}


@pytest.fixture
def library(space, site):
    plain = {"Content-Type": "text/markdown; charset=utf-8"}
    urls = [
        site.serve(f"/{n}", f"# Page\n\n{text}\n", headers=plain) for n, text in enumerate(TEXTS.values())
    ]
    names = {page.id: name for page, name in zip(space.fetch_many(urls), TEXTS, strict=True)}
    return lambda query, **options: [names[hit.id] for hit in space.find(query, **options)]


def test_queries(library):
    expected = {
        "battery run": ["forms"],
        "CAFE angstrom strasse": ["forms"],
        "battery's": ["forms"],
        '"cycle life"': ["phrase"],
        "“life cycle”": [],
        "cycle life": ["phrase", "apart"],
        "what is the cycle life?": ["phrase", "apart"],
        "C++": ["cpp"],
        "c#": ["sharp"],
        "C": ["c"],
        "foo-bar": ["hyphen", "spaced"],
        "循环": ["chinese"],
        "钠": ["chinese"],
        "北京": ["chinese"],
        "电池 寿命": ["chinese", "japanese"],
        "电池循环寿命": ["chinese", "japanese"],
        "猫": ["japanese"],
        "ﾘﾁｳﾑ": ["japanese"],
        "배터리": ["korean"],
        "unbelievable": ["link"],
        "hiddenword": [],
        "CO2": ["formula"],
        "heat": ["formula"],
        "battery zebra": ["forms"],
        "what is the zebra?": [],
        "電池 壽命": ["chinese", "japanese"],
        "zebra OR battery": ["forms"],
    }
    assert {query: library(query) for query in expected} == expected


def test_nothing_typed_is_syntax(library):
    rng = random.Random(4)
    pieces = [
        *"\"'()*^:-+{},.\\%\0 中",
        " OR ",
        " AND ",
        " NOT ",
        "NEAR(",
        "text:",
        "cycle",
        "\ud800",
        "\u0301",
        "_",
    ]
    for _ in range(300):
        assert set(library("".join(rng.choices(pieces, k=6)) + " life")) <= set(TEXTS)
    with fails_with("invalid_argument"):
        library("?!")


def test_most_of_the_words_will_do_when_nothing_has_all(space, library):
    (hit,) = space.find("running battery zebra")
    assert hit.partial and "most of the words" in str(hit)
    assert not space.find("running battery")[0].partial


def test_a_hit_says_where_it_is(space, capture_markdown, cli):
    filler = "Nothing to see in this sentence. " * 30
    page = capture_markdown(
        "/a", f"# Guide\n\n{filler}\n\n## Cold *starts*\n\nIntro.\n\n{filler}Use **glycol**. {filler}\n"
    )
    hit = cli("find", "glycol", "--json", cwd=space.path / "input").json
    assert (hit["id"], hit["title"], hit["file"], hit["heading"]) == (
        page.id,
        "Guide",
        page.file,
        "Cold starts",
    )
    assert "**glycol**" in (space.path / page.file).read_text().split("\n")[hit["line"] - 1]
    assert "Use glycol." in hit["snippet"] and len(hit["snippet"]) < 260
    assert "glycol" in space.read(page.id, offset=hit["offset"], max_chars=2500).text


def test_the_title_may_supply_some_words_but_not_all(space, capture_markdown):
    capture_markdown("/a", "# Sodium\n\nIntro.\n\n## One\n\nIt is cheap.\n\n## Two\n\nIt is heavy.\n")
    assert [(hit.heading, hit.partial) for hit in space.find("sodium heavy")] == [
        ("Two", False),
        ("Sodium", True),
    ]
    assert [hit.heading for hit in space.find("sodium")] == ["Sodium"]


@pytest.mark.parametrize("settle", [0, 10**10], ids=["settled", "just written"])
def test_it_catches_up_by_itself(space, capture_markdown, monkeypatch, settle):
    monkeypatch.setattr(shelves, "_SETTLE_NS", settle)
    page = capture_markdown("/a", "# A\n\nAn otter.\n")
    assert not list(space.path.glob(".webspace/passages*")), "fetch does not pay for the index"
    assert space.find("otter")
    capture_markdown("/a", "# A\n\nA badger.\n")
    assert space.find("badger") and not space.find("otter")
    path = space.path / page.file
    before = path.stat()
    path.write_text(path.read_text().replace("badger", "weasel"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert space.find("weasel") and not space.find("badger")
    (index,) = space.path.glob(".webspace/passages*.sqlite")
    index.write_bytes(b"not a database" * 100)
    assert space.find("weasel")
    space.remove(page.id)
    assert not space.find("weasel")


def test_two_searches_that_index_at_once_index_each_file_once(space, capture_markdown, monkeypatch):
    ids = {capture_markdown(f"/{n}", f"# Colony\n\nWe counted {n}00 terns.\n").id for n in range(5)}
    monkeypatch.setattr(updating, "_FILES_PER_COMMIT", 2)
    read, overtaken = shelves.SourceShelf.text, []

    def read_while_another_search_runs(shelf, file):
        if not overtaken:
            overtaken.append(file)
            assert {hit.id for hit in space.find("terns")} == ids
        return read(shelf, file)

    monkeypatch.setattr(shelves.SourceShelf, "text", read_while_another_search_runs)
    assert sorted(hit.id for hit in space.find("terns")) == sorted(ids)
    (index,) = space.path.glob(".webspace/passages*.sqlite")
    with closing(sqlite3.connect(index)) as db:
        assert overtaken and db.execute("SELECT max(number) FROM files").fetchone() == (len(ids),)


def test_after_a_pull(space, capture_markdown, tmp_path):
    capture_markdown("/a", "# A\n\nAn otter.\n")
    git(tmp_path, "clone", space.path, "clone")
    with webspace.Space.open(tmp_path / "clone") as clone:
        assert clone.find("otter")
        capture_markdown("/b", "# B\n\nA badger.\n")
        git(clone.path, "pull")
        assert clone.find("badger")
        assert git(clone.path, "status", "--porcelain") == ""


def test_where_it_cannot_be_kept_in_the_space_it_is_kept_in_the_users_cache(
    space, capture_markdown, tmp_path
):
    capture_markdown("/a", "# A\n\nAn otter.\n")
    git(tmp_path, "clone", space.path, "clone")
    # Permissions do not bind root, but a file in the folder's place does.
    for name in (".webspace", "logs"):
        (tmp_path / "clone" / name).touch()
    before = snapshot(tmp_path / "clone")
    with webspace.Space.open(tmp_path / "clone") as clone:
        assert clone.find("otter")
    assert snapshot(tmp_path / "clone") == before and list(tmp_path.glob("home/cache/*passages*"))


def test_a_link_in_source_is_not_followed(space, capture_markdown, tmp_path):
    page = capture_markdown("/a", "# A\n\nAn otter.\n")
    (tmp_path / "secret.md").write_text("password")
    (space.path / page.file).unlink()
    (space.path / page.file).symlink_to(tmp_path / "secret.md")
    assert not space.find("password") and not space.find("otter")


def test_filters_and_other_spaces(space, capture_markdown, tmp_path, cli):
    capture_markdown("/a", "# A\n\nAn otter.\n")
    assert space.find("otter", site="127.0.0.1", since="1h", until="2999-01-01")
    for narrow in ({"site": "example.com"}, {"since": "2999-01-01"}, {"until": "1d"}):
        assert not space.find("otter", **narrow)
    with fails_with("invalid_argument"):
        space.find("otter", since="lately")
    with webspace.Space.create(tmp_path / "other") as other:
        capture_markdown("/b", "# B\n\nOne more otter.\n", into=other)
    found = cli("find", "otter", "--all-spaces", "--json").records
    assert {hit["space"] for hit in found} == {str(space.path), str(tmp_path / "other")}
    shutil.rmtree(tmp_path / "other")
    assert len(space.find("otter", all_spaces=True)) == 1
    assert cli("find", "otter", "--json").json["error"]["code"] == "no_space"


def test_pages_of_hits_add_up_and_one_source_does_not_fill_them(space, capture_markdown):
    capture_markdown("/a", "# A\n\n" + "".join(f"## S{n}\n\nAn otter swims.\n\n" for n in range(9)))
    other = capture_markdown("/b", "# B\n\nAn otter swims here too.\n")
    every = space.find("otter", limit=50)
    assert len(every) == 10 and other.id in [hit.id for hit in every[:2]]
    assert space.find("otter", limit=4) + space.find("otter", limit=50, offset=4) == every


def test_a_very_common_word_still_finds_the_source_named_for_it(space, capture_markdown):
    named = capture_markdown("/a", "# Otters\n\nAll about them.\n")
    capture_markdown("/b", "# B\n\n" + "".join(f"## S{n}\n\nAn otter.\n\n" for n in range(99)))
    assert space.find("otter")[0].id == named.id


def test_focus_shows_the_best_passages_with_their_lines(space, site, cli):
    url = site.serve("/long", long_article().replace("Paragraph 9.3 says", "The heron says", 1))
    assert "heron" in webspace.fetch(url, focus="herons", max_chars=1500).text
    page = space.fetch(url, focus="herons", max_chars=1500)
    assert "heron" in page.text and page.truncated and len(page.text) < 1900
    line = int(page.text.removeprefix("[line ").partition("]")[0])
    assert (space.path / page.file).read_text().split("\n")[line - 1] == page.text.split("\n")[1]
    assert "heron" in cli("read", page.id, "--focus", "heron", cwd=space.path).out
    assert "No passage matches" in str(space.read(page.id, focus="zebra"))


def test_passages_tile_any_text_and_a_focus_fits_its_budget():
    rng = random.Random(5)
    pieces = ["\n", "\n\n", "# H\n", "```\n", "otter ", "word " * 30, "字" * 200, "| a | b |\n", ". "]
    for _ in range(200):
        body = "otter " + "".join(rng.choices(pieces, k=40))
        assert "".join(body[span.start : span.end] for span in passages(body, 100)).strip() == body.strip()
        budget = rng.choice([1, 50, 300, 2000])
        chosen = focused(body, "otter", budget, 5)
        assert 0 < sum(end - start for start, end, _ in chosen) <= budget
        assert all(line == 5 + body.count("\n", 0, start) for start, _, line in chosen)
