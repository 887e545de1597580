import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from spaces import fails_with, snapshot

QUOTE = "The cell keeps 80% after 4,000 cycles."


@pytest.fixture
def page(capture):
    return capture("/cell", "Cell", QUOTE, "It is not flammable.")


def test_a_note_is_never_overwritten_unasked(space):
    note = space.path / "drafts/a.md"
    assert [space.save_note("drafts/a.md", "One").status for _ in range(2)] == ["created", "same"]
    with fails_with("file_exists"):
        space.save_note("drafts/a.md", "Two")
    assert space.save_note("drafts/a.md", "Two", append=True).status == "appended"
    assert note.read_text() == "One\n\nTwo\n"
    assert space.save_note("drafts/a.md", "Three", overwrite=True).status == "replaced"
    assert note.read_text() == "Three\n"


@pytest.mark.parametrize("confined", [False, True])
def test_only_notes_inside_the_space_are_written(space, page, tmp_path, confined):
    (space.path / "link.md").symlink_to(tmp_path / "outside.md")
    space._context.confined = confined
    before = snapshot(space.path / "source")
    for name in (
        "../a.md",
        "link.md",
        page.file,
        "source/a.md",
        "AGENTS.md",
        "a/CLAUDE.local.md",
        ".git/a.md",
    ):
        with fails_with("unsafe_path"):
            space.save_note(name, "Text", overwrite=True)
    with fails_with("invalid_argument"):
        space.save_note("run.sh", "Text")
    with fails_with("unsafe_path"):
        space.cite(page.id, QUOTE, to=page.file)
    assert snapshot(space.path / "source") == before and not list(tmp_path.glob("*.md"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_cite_appends_in_the_notes_own_encoding(space, page, cli, encoding):
    note = space.path / "notes.md"
    note.write_bytes("# Résumé\r\n\r\n> My remark".encode(encoding))
    run = cli("cite", page.id, QUOTE, "--to", "notes.md", "--comment", "Ten years of use:", cwd=space.path)
    assert run.code == 0 and "Appended to notes.md" in run.err
    assert space.cite(page.id, "not flammable", to="notes.md").note == "notes.md"
    text = note.read_bytes().decode(encoding)
    assert f"My remark\r\n\r\nTen years of use:\r\n\r\n> {QUOTE}" in text and "\n" not in text.replace(
        "\r\n", ""
    )
    assert [claim.status for claim in space.audit().claims] == ["quoted", "quoted"]


def test_nothing_is_appended_where_it_would_not_count(space, page):
    (space.path / "open.md").write_text("```\ncode")
    with fails_with("invalid_argument"):
        space.cite(page.id, QUOTE, to="open.md")
    with fails_with("quote_not_found"):
        space.cite(page.id, "It flies", to="new.md")
    assert (space.path / "open.md").read_text() == "```\ncode" and not (space.path / "new.md").exists()


def test_a_full_disk_leaves_no_half_citation(space, page):
    note, before = space.path / "notes.md", "My own words.\n" * 100_000
    note.write_text(before)
    room = len(before) + 20
    run = subprocess.run(
        [sys.executable, "-m", "webspace", "cite", page.id, QUOTE, "--to", "notes.md"],
        cwd=space.path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert run.returncode == 1 and "Traceback" not in run.stderr
    assert note.read_text() == before


def test_threads_append_whole_citations_to_one_note(space, page):
    comments = [f"Größe {number} – 大きさ:" for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda comment: space.cite(page.id, QUOTE, to="n.md", comment=comment), comments))
    assert set(comments) <= set((space.path / "n.md").read_text(encoding="utf-8").splitlines())
    assert space.verify().counts["ok"] == len(comments)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_review_that_was_saved_in_the_space_is_no_note(space, page, cli, encoding):
    review = cli("report", "--format", "markdown", cwd=space.path).out
    assert page.url in review
    (space.path / "review.md").write_text(review, encoding=encoding)
    assert page.url not in cli("export", "--cited", cwd=space.path).out
    assert space.audit().files == []
