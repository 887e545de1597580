"""A released space with an imported library, edits, tags, documents and a signed-in source opens whole."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

import webspace
from spaces import git

#: Each source's id, and words that only it has.
TEXTS = {
    "356320064c17": "dredge the harbour",
    "7bf6517ff243": "north quay is closed",
    "5ce7f02a046b": "18 pounds a night",
    "1d5d64c9a09c": "anchor within the fairway",
    "1c88093a2326": "412 gulls",
    "e6e5733b1fa8": "71,000 kilometres",
    "3352e6b037a7": "nine metres deep",
}


@pytest.fixture(params=["as it was left", "without caches", "cloned"])
def library(request, tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1-library.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    root = tmp_path / "library"
    if request.param == "without caches":
        shutil.rmtree(root / ".webspace")
    elif request.param == "cloned":
        git(tmp_path, "clone", root, "clone")
        root = Path(shutil.copy(root / "notes.md", tmp_path / "clone")).parent
    with webspace.Space.open(root) as space:
        yield space


def test_every_source_keeps_its_id_and_its_text(library):
    assert {source.id for source in library.list()} == set(TEXTS)
    for source_id, words in TEXTS.items():
        assert words in library.read(source_id).text
        assert [hit.id for hit in library.find(f'"{words}"')] == [source_id]
    assert git(library.path, "status", "--porcelain", "--", "source") == ""


def test_the_library_keeps_its_keys_edits_tags_and_notes(library):
    items = {item["id"]: item for item in json.loads(library.export(format="csl-json").text)}
    assert {"lind2021", "8578166", "holm1999", "survey2020"} <= items.keys()
    terns = items["lind2021"]
    assert (terns["volume"], terns["page"], terns["DOI"]) == ("44", "201-209", "10.5555/terns.21")
    (tagged,) = library.list(tags=["migration"])
    assert (sorted(tagged.tags), tagged.note) == (
        ["birds", "library", "migration"],
        "Read the methods again.",
    )
    assert "nine metres deep" in library.read("survey2020").text


def test_citations_already_written_keep_their_meaning(library):
    (library.path / "by-id.md").write_text(
        "The channel is nine metres deep at low water [@ws3352e6b037a7].\n"
    )
    claims = library.audit([library.path / "notes.md", library.path / "by-id.md"]).claims
    assert sorted(claim.status for claim in claims) == ["found"] * 3 + ["quoted"] * 3
    assert [citation.status for citation in library.verify([library.path / "notes.md"]).citations] == [
        "ok"
    ] * 3


def test_an_address_stored_with_its_token_still_names_its_source(library):
    (notices,) = (source for source in library.list() if source.title == "Notices")
    address = f"{notices.url.partition('?')[0]}?feed_token=Zk3p9QwLx7Tb2Vn8Rr5c"
    assert "north quay is closed" in library.read(address).text


def test_check_finds_no_damage(library):
    assert not library.check().failed


def test_its_signed_in_source_is_named_and_can_be_purged(library):
    checked = library.check()
    (source,) = checked.signed_in
    assert source.url in str(checked) and "no problems" not in str(checked)
    library.remove(source.id, purge=True)
    assert TEXTS[source.id] not in git(library.path, "log", "--all", "-p", "--", "source")
    assert {left.id for left in library.list()} == TEXTS.keys() - {source.id}
    assert str(library.check()) == "Checked 6 sources: no problems."


def test_its_signed_in_source_can_be_left_in_git(library):
    (source,) = library.check().signed_in
    assert source.url not in library.export(format="csl-json").text
    library.share(source.id)
    assert source.url in library.export(format="csl-json").text
    assert str(library.check()) == "Checked 7 sources: no problems."


def test_another_space_takes_it_whole_and_keeps_the_signed_in_source_private(library, space):
    assert not space.import_sources(library.path).failed
    assert {source.id for source in space.list()} == set(TEXTS)
    assert [source.id for source in space.list() if source.private] == [library.check().signed_in[0].id]
    assert "nine metres deep" in space.read("survey2020").text
    assert [entry.key for entry in space.list(uncaptured=True)] == [
        entry.key for entry in library.list(uncaptured=True)
    ]
    assert str(space.check()) == "Checked 7 sources: no problems."
