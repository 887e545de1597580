"""Downloads and the user's files as sources."""

import pytest
from loopback import HTML, article

import webspace

PDF = {"Content-Type": "application/pdf"}
SIGN_IN = "<!doctype html><title>Sign in</title><p>Members only.</p><form><input type=password></form>"


def commits(space):
    return int(space.git("rev-list", "--count", "HEAD").stdout)


def test_a_document_is_kept_unchanged_with_a_twin_that_can_be_quoted(site, space, pdf, ledger):
    data = pdf("The first page is about tides.", "Cells kept most of their capacity.")
    saved = space.download(site.serve("/Cell%20study.pdf", data, headers=PDF), section="source")
    assert (saved.file, saved.twin) == tuple(f"source/cell-study-{saved.id}.{end}" for end in ("pdf", "md"))
    assert (space.path / saved.file).read_bytes() == data
    assert (space.path / saved.twin).read_text().startswith('---\ntitle: "Cell study"\nurl: ')
    assert ledger()[0]["tool"] == "download"
    assert "tides" not in space.read(saved.id, pages="2").text
    assert "#page=2" in str(space.cite(saved.id, "kept most of their capacity"))
    assert space.git("status", "--porcelain").stdout == ""


def test_same_duplicate_and_changed(site, space, pdf, ledger):
    url, mirror = (site.serve(path, pdf("One."), headers=PDF) for path in ("/a.pdf", "/mirror.pdf"))
    first = space.download(url, section="source")
    before = commits(space)
    assert (space.download(url, section="source").status, commits(space)) == ("same", before)
    copies = [space.download(mirror, section="source") for _ in range(2)]
    assert [(copy.status, copy.id) for copy in copies] == [("duplicate", first.id), ("same", first.id)]
    site.serve("/a.pdf", pdf("Two."), headers=PDF)
    changed = space.download(url, section="source")
    assert (changed.status, changed.file) == ("changed", first.file)
    assert "One." in space.read(first.id, at="1").text
    assert [row["event"] for row in ledger()] == ["added", "aliased", "updated"]
    assert list((space.path / ".webspace/incoming").iterdir()) == []


def test_a_page_and_its_download_are_two_sources(site, space):
    url = site.serve("/", article("Tides", "See <a href=/more>more</a> about the tides in this harbour."))
    saved, page = space.download(url, "tides.html", section="source"), space.fetch(url)
    assert (page.status, page.id != saved.id) == ("new", True)
    assert f"({site.base}/more)" in space.read(saved.id).text


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ((200, HTML, article("We have moved")), "held"),
        ((200, HTML, SIGN_IN), "held"),
        ((200, PDF, b"%PDF-1.4 cut short"), "held"),
        ((200, PDF, b""), "held"),
        ((200, HTML, "<!doctype html><title>Just a moment...</title>"), "failed"),
        ((500, HTML, "no"), "failed"),
        ((404, HTML, "no"), "gone"),
    ],
)
def test_no_failure_replaces_a_good_document(site, space, pdf, reply, status):
    good = pdf("The good text.")
    saved = space.download(site.serve("/a.pdf", good, headers=PDF), section="source")
    site.serve("/a.pdf", lambda _: reply)
    assert space.refresh().sources[0].status == status
    assert (space.path / saved.file).read_bytes() == good
    assert "The good text." in space.read(saved.id).text
    site.serve("/a.pdf", good, headers=PDF)
    assert space.refresh().sources[0].status == "same"


def test_accepting_a_version_with_no_text_takes_the_old_twin_away(site, space, pdf):
    url = site.serve("/a.pdf", pdf("The good text."), headers=PDF)
    first = space.download(url, section="source")
    site.serve("/a.pdf", pdf(""), headers=PDF)
    second = space.download(url, section="source", accept=True)
    assert (second.twin, (space.path / first.twin).exists()) == (None, False)
    assert "scans" in second.notes[0]
    assert "The good text." in space.read(first.id, at="1").text
    assert not space.check().failed


def test_a_sign_in_form_is_not_stored_as_the_document(site, space, refused):
    assert refused(space.download, site.serve("/a.pdf", SIGN_IN), section="source").code == "login_required"


def test_offline_makes_the_twin_again(site, space, pdf, monkeypatch, ledger):
    saved = space.download(site.serve("/a.pdf", pdf("One."), headers=PDF), section="source")
    assert space.refresh(offline=True).sources[0].status == "same"
    better = webspace.Document("Read better.\n", "A")
    monkeypatch.setattr("webspace.capture.files.documents.read_file", lambda *_: better)
    assert space.refresh(offline=True).sources[0].status == "changed"
    assert (space.read(saved.id).text, len(site.hits)) == ("Read better.\n", 1)
    assert ledger()[0]["blob"] == ledger()[1]["blob"]
    assert not space.check().failed


def test_add_takes_many_files_in_one_commit_and_hides_where_they_were(space, pdf, tmp_path, ledger):
    folder = tmp_path / "private-folder"
    (folder / "old").mkdir(parents=True)
    files = {
        "paper.pdf": pdf("Cells."),
        "old/paper.pdf": pdf("Older cells."),
        "copy.pdf": pdf("Cells."),
        "notes.md": "# 潮\r\n\r\nText.\r\n".encode("utf-16"),
        "prices.CSV": b"port;fee\nDover;3\n",
        "photo.png": b"\x89PNG\r\n",
        "README": b"Plain.",
    }
    for name, data in files.items():
        (folder / name).write_bytes(data)
    before = commits(space)
    results = space.add([*(folder / name for name in files), folder / "missing", folder])
    assert [r.error.code if r.failed else r.status for r in results] == [
        *("new", "new", "duplicate", "new", "new", "new", "new", "file_not_found", "file_error")
    ]
    assert commits(space) == before + 1
    assert [(space.path / r.file).read_bytes() for r in results[:7]] == list(files.values())
    assert all((folder / name).exists() for name in files)
    assert space.read(results[3].id).text == "# 潮\n\nText.\n"
    assert "| Dover | 3 |" in space.read(results[4].file).text
    assert (results[5].twin, "an image" in results[5].notes[0]) == (None, True)
    assert "private-folder" not in str(ledger()) + space.git("log", "-p").stdout
    assert not space.check().failed


def test_adding_a_changed_file_makes_a_version(space, tmp_path, cli):
    path = tmp_path / "work/field notes.txt"
    path.write_text("First thoughts on the harbour wall.")
    first = cli("--space", space.path, "add", path.name, "--json").json
    assert space.add(path)[0].status == "same"
    citation = str(space.cite(first["id"], "thoughts on the harbour wall"))
    (space.path / "notes.md").write_text(citation)
    assert cli("verify", "notes.md", cwd=space.path).code == 0
    path.write_text("Second.")
    (second,) = space.add(path)
    assert (second.status, second.id, second.file) == ("changed", first["id"], first["file"])
    assert space.read(second.url).text == "Second.\n"
    assert space.refresh().sources == []
    assert space.refresh([second.id]).sources[0].error.code == "not_refreshable"
    space.remove([second.id])
    assert (space.add(path)[0].status, space.add(space.path / second.twin)[0].status) == ("new", "same")


def test_add_refuses_links_out_of_the_space_and_what_is_too_large(space, tmp_path):
    (tmp_path / "outside.txt").write_text("x" * 2_000_000)
    (space.path / "input").mkdir(exist_ok=True)
    (space.path / "input/link.txt").symlink_to(tmp_path / "outside.txt")
    (space.path / "input/mine.txt").write_text("Mine.")
    with webspace.Space(space.path, settings={"download.max_source_mb": 1}) as small:
        results = small.add(["input/link.txt", tmp_path / "outside.txt"])
        assert [result.error.code for result in results] == ["unsafe_path", "too_large"]
    space._context.confined = True
    results = space.add([tmp_path / "outside.txt", "webspace.toml", "source/index.jsonl", "input/mine.txt"])
    assert [result.error.code for result in results[:3]] == ["unsafe_path"] * 3
    assert results[3].url == "file:input/mine.txt"
