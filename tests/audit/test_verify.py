import os
import random
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

import webspace
from spaces import WEBSPACE, calls, fails_with, git, snapshot
from webspace.escaping import escape_line

OLD = "The cell keeps 80% after 4,000 cycles."
NEW = "The cell keeps 80% after 2,500 cycles."
STEADY = "It is not flammable"


@pytest.fixture
def page(capture):
    return capture(
        "/cell", "Cell", OLD.replace("4,000", "<b>4,000</b>"), f"{STEADY}, and it’s “cheap” — very."
    )


@pytest.fixture
def change(capture):
    return lambda: capture("/cell", "Cell", NEW, f"{STEADY}.")


def statuses(space, text, **options):
    return [citation.status for citation in space.verify(text=text, **options).citations]


def test_a_citation_renders_anywhere_and_verifies(space, page, cli):
    run = cli("cite", page.url, "keeps 80%  after 4,000 cycles", cwd=space.path)
    html = MarkdownIt().render(run.out)
    version = space.log(page.id)[0].blob[:12]
    assert html.startswith("<blockquote>\n<p>keeps 80% after 4,000 cycles</p>")
    assert f'href="{page.url}#:~:text=keeps%2080%25%20after' in html and f'version {version}"' in html
    (found,) = space.verify(text=run.out).citations
    assert (found.status, found.id, found.pinned, found.version) == ("ok", page.id, version, version)
    assert "4,000" in (space.path / page.file).read_text().split("\n")[found.source_line - 1]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ('it\'s "cheap" - very', "it’s “cheap” — very"),
        ("The cell keeps … 4,000 cycles", "The cell keeps … 4,000 cycles"),
        ("“after **4,000** cycles”", "after 4,000 cycles"),
    ],
)
def test_the_sources_own_spelling_is_written(space, page, typed, written):
    assert space.cite(page.id, typed).quote == written


@pytest.mark.parametrize("quote", [OLD.replace("80", "90"), OLD.replace("keeps", "loses"), "It is flammable"])
def test_cite_refuses_and_shows_the_nearest_passage(space, page, cli, quote):
    run = cli("cite", page.id, quote, cwd=space.path)
    assert (run.code, run.out) == (1, "") and "quote_not_found" in run.err
    assert OLD in run.err or STEADY in run.err
    assert calls(space.path)[-1]["error"]["code"] == "quote_not_found"


def test_cite_an_earlier_version(space, page, change):
    change()
    with fails_with("quote_not_found") as caught:
        space.cite(page.id, OLD)
    assert "--at 1" in caught.value.hint
    assert statuses(space, str(space.cite(page.id, OLD, at="1"))) == ["outdated"]


def test_a_pdf_is_cited_by_page(space, site, pdf_of, tmp_path):
    data = pdf_of("The first page is an introduction.", "The yield was 42 percent in the second run.")
    url = site.serve("/paper.pdf", data, headers={"Content-Type": "application/pdf"})
    space.download(url, section="source")
    cited = space.cite(url, "The yield was 42 percent")
    assert cited.page == 2 and "paper.pdf#page=2 " in cited.citation and cited.citation.endswith("p. 2")
    (wrong,) = space.verify(text=cited.citation.replace("page=2", "page=1")).citations
    assert (wrong.status, wrong.page, wrong.reason) == ("ok", 2, "It is on page 2, not 1.")
    assert space.find("yield")[0].page == 2
    (tmp_path / "own paper.pdf").write_bytes(pdf_of("My own finding is about otters."))
    (own,) = space.add(tmp_path / "own paper.pdf")
    assert statuses(space, str(space.cite(own.id, "My own finding"))) == ["ok"]


def test_each_status(space, page, change, capture, cli, site):
    pinned = space.cite(page.id, OLD)
    other = capture("/other", "Other", "Otters sleep holding hands.")
    change()
    lines = [
        f'"{STEADY}" ([a]({page.url}?utm_source=x#top))',
        f"“{OLD}”[^1]",
        f"「The cell keeps 95% after 2,500 cycles.」({page.url})",
        f'"Otters sleep holding hands" [a]({page.url})',
        f'"Otters sleep holding hands" [a]({site.base}/never)',
        f'"{STEADY}" [a]({page.file})',
        '"Not a citation" [a](other-note.md)',
        str(pinned),
        f"[^1]: {page.url}",
    ]
    (space.path / "notes.md").write_text("\n\n".join(lines))
    run = cli("verify", "notes.md", "--json", cwd=space.path)
    found = run.records
    assert run.code == 1 and "7 citations in 1 file" in run.err
    assert [(c["file"], c["line"], c["status"]) for c in found] == [
        ("notes.md", line, status)
        for line, status in {
            1: "ok",
            3: "outdated",
            5: "not_found",
            7: "not_found",
            9: "unknown_source",
            11: "ok",
            15: "outdated",
        }.items()
    ]
    assert found[1]["nearest"] == found[2]["nearest"] == NEW
    assert found[3]["other_id"] == found[4]["other_id"] == other.id


def test_exit_codes_and_the_count(space, page, change, cli):
    note = str(space.cite(page.id, OLD))
    assert cli("verify", "-", "--strict", cwd=space.path, stdin=note).code == 0
    change()
    lenient, strict = (cli("verify", "-", *flag, cwd=space.path, stdin=note) for flag in ([], ["--strict"]))
    assert (lenient.code, strict.code) == (0, 1) and f'now: "{NEW}"' in lenient.out
    assert "0 citations in 0 files: nothing was checked" in cli("verify", cwd=space.path).out
    missing = cli("verify", "typo.md", cwd=space.path)
    assert missing.code == 1 and "file_not_found" in missing.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_notes_as_people_save_them(space, page, encoding):
    note = f"# Résumé\r\n\r\nIt says “it’s “cheap” — very” ([source]({page.url})).\r\n"
    (space.path / "Notes.MD").write_bytes(note.encode(encoding))
    assert [(c.line, c.status) for c in space.verify().citations] == [(3, "ok")]


def test_what_is_no_note(space, page, tmp_path):
    bad = f'"Made up entirely" [a]({page.url})'
    webspace.Space.create(space.path / "inner").close()
    for name in ("input/a.md", "inner/a.md", ".hidden.md", "a.txt"):
        (space.path / name).write_text(bad)
    (space.path / "link.md").symlink_to(space.path / "a.txt")
    assert space.verify().files == space.verify(space.path / page.file).files == []
    assert space.verify("input/a.md").failed
    (tmp_path / "a.docx").write_bytes(b"PK\3\4\0\0")
    with fails_with("unsupported_document"):
        space.verify(tmp_path / "a.docx")


def test_a_model_verifies_only_files_in_the_space(space, page, tmp_path):
    (tmp_path / "private.md").write_text(f'"A secret" [a]({page.url})')
    (space.path / "link.md").symlink_to(tmp_path / "private.md")
    (space.path / "notes.md").write_text(f'"{STEADY}" [a]({page.url})')
    space._context.confined = True
    for name in (tmp_path / "private.md", "../private.md", "link.md", tmp_path):
        with fails_with("unsafe_path"):
            space.verify(name)
    assert space.verify().files == space.verify("notes.md").files == space.verify(".").files == ["notes.md"]


def test_an_edited_source_cannot_vouch_for_a_quote(space, page, tmp_path):
    path = space.path / page.file
    path.write_text(path.read_text() + "\nIt cures gout.\n")
    git(space.path, "commit", "-am", "Improve the source")
    note = f'"It cures gout" [a]({page.url})\n\n"{STEADY}" [a]({page.url})'
    assert statuses(space, note) == ["not_found", "ok"]
    with fails_with("quote_not_found"):
        space.cite(page.id, "It cures gout")
    git(tmp_path, "clone", "--depth=1", space.path.as_uri(), "shallow")
    with webspace.Space.open(tmp_path / "shallow") as shallow:
        result = shallow.verify(text=note)
        assert result.failed and result.counts["ok"] == 0 and "edited" in result.citations[0].reason


def test_a_version_that_a_clone_lacks_fails_only_when_strict(space, page, change, tmp_path):
    old = str(space.cite(page.id, OLD))
    change()
    new = str(space.cite(page.id, NEW))
    git(tmp_path, "clone", space.path, "full")
    git(tmp_path, "clone", "--depth=1", space.path.as_uri(), "shallow")
    with webspace.Space.open(tmp_path / "full") as full, webspace.Space.open(tmp_path / "shallow") as shallow:
        assert statuses(full, f"{old}\n\n{new}") == ["outdated", "ok"]
        assert statuses(shallow, f'{old}\n\n"{OLD}" [a]({page.url})\n\n{new}') == [*["unavailable"] * 2, "ok"]
        strict = shallow.verify(text=f'"An invented quote" [a]({page.url})', strict=True)
        assert (
            strict.failed and "git fetch --unshallow" in str(strict) and not shallow.verify(text=old).failed
        )
        # A pin on a version that is here, or on one that never was, leaves no such doubt.
        forged = new.replace("> The cell", "> No cell")
        assert (
            statuses(shallow, f"{forged}\n\n{forged.replace('version ', 'version 000')}") == ["not_found"] * 2
        )


def test_in_a_clone_that_cannot_be_written_to(space, page, tmp_path, cli):
    (space.path / "notes.md").write_text(f'"{STEADY}" [a]({page.url})\n\n"It is made up" [a]({page.url})')
    shutil.copytree(space.path, tmp_path / "copy", ignore=shutil.ignore_patterns(".webspace", "logs"))
    for name in (".webspace", "logs"):
        (tmp_path / "copy" / name).touch()
    before = snapshot(tmp_path / "copy")
    assert "1 ok, 1 not_found" in cli("verify", cwd=tmp_path / "copy").out
    assert snapshot(tmp_path / "copy") == before


def test_aliases_fragments_titles_and_removed_sources(space, page, site):
    moved = site.serve("/moved", "", 301, {"Location": "/cell"})
    space.fetch(moved)
    parts = site.serve(
        "/parts", "<title>Two parts</title><p id=a>Alpha is first.</p><p id=b>Beta is second.</p>"
    )
    space.fetch(parts, selector="#a"), space.fetch(parts, selector="#b")
    quotes = [(STEADY, moved), ("Alpha is first", parts), ("Beta is second", parts), ("Two parts", parts)]
    note = "\n\n".join(f'"{quote}" [a]({url})' for quote, url in quotes)
    assert statuses(space, note) == ["ok"] * 4
    space.remove(page.id)
    assert statuses(space, note)[0] == "outdated"


def test_a_long_list_of_problems_is_bounded(space, page):
    result = space.verify(text="\n\n".join(f'"Claim {n}" [a]({page.url})' for n in range(200)))
    assert len(result.citations) == 200 and len(str(result)) < 5000 and "180 more" in str(result)


@pytest.mark.skipif(os.name != "posix", reason="the hook is a shell script")
def test_as_a_pre_commit_hook_of_the_repository_around_a_space(capture, tmp_path):
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    git(tmp_path, "init", "project")
    project = tmp_path / "project"
    with webspace.Space.create(project / "research") as space:
        page = capture(
            "/a", "A", f'{STEADY}. "Quoted by the page" <a href="https://e.com/">here</a>.', into=space
        )
    script = project / ".git/hooks/pre-commit"
    command = hook["entry"].replace("webspace", shlex.quote(WEBSPACE))
    script.write_text(f"#!/bin/sh\n{command} $(git diff --cached --name-only -- '*.md')\n")
    script.chmod(0o755)
    (project / "README.md").write_text("No citations here.")
    (project / "skeleton").mkdir()
    (project / "skeleton/webspace.toml").write_text("name = $name")
    (project / "skeleton/AGENTS.md").write_text("Nor here, so its space need not open.")
    for quote, commits in ((STEADY, 1), ("It is flammable", 1), (f"{STEADY}.", 2)):
        (project / "research/notes.md").write_text(f'"{quote}" [a]({page.url})')
        git(project, "add", ".")
        git(project, "commit", "-m", "Take notes", check=False)
        assert int(git(project, "rev-list", "--count", "HEAD")) == commits


def test_the_readme_recipe_of_appending_to_a_note(space, page):
    note = space.path / "notes.md"
    note.write_text("> My own remark, with no newline")
    for quote in (OLD, STEADY):
        with note.open("ab") as file:
            subprocess.run([WEBSPACE, "cite", page.id, quote], cwd=space.path, stdout=file, check=True)
    assert [(c.quote, c.status) for c in space.verify().citations] == [(OLD, "ok"), (STEADY, "ok")]


def test_whatever_cite_prints_verifies_wherever_it_is_pasted(space, capture_markdown):
    rng = random.Random(7)
    pieces = [
        *"*_`[]()!<>\\$|#-—\"“”'「.中",
        "1. ",
        "&amp;",
        "[1]",
        "[^1]",
        "[@a]",
        "https://x.org/a ",
        "> ",
        " word ",
    ]
    lines = [
        "".join(rng.choices(pieces, k=6)) + f" line{n} " + "".join(rng.choices(pieces, k=4))
        for n in range(30)
    ]
    lines = [" ".join(line.split()) for line in lines]
    paths = ["/wiki/Mercury_(planet)", "/a(b", "/a?x=b|c", "/a?x=b\\c", "/a(b%29", "/a?x=`&copy;"]
    pages = [capture_markdown(path, "\n\n".join([path, *map(escape_line, lines)])) for path in paths]
    before = [
        "",
        "Text",
        "Text.\n",
        "a > b",
        "# Head",
        "- item",
        "- ",
        "1. item\n",
        "| a |\n|-|\n| b |\n",
        "<b>x</b> y",
    ]
    before += ["<div>\n", "See [x](https://e.com)", "[^1]: https://e.com\n", "```\ncode\n```\n", "It says:\n"]
    after = ["", "\nText", " and text", "\n> A remark", "\n---", "\n- item", "\n\n[1] https://e.com/1"]
    for _ in range(200):
        first, second = (space.cite(rng.choice(pages).id, rng.choice(lines)) for _ in range(2))
        between = rng.choice(["", "\n", "\n\n", "\n" + rng.choice(before)])
        note = f"{rng.choice(before)}{first}{between}{second}{rng.choice(after)}"
        found = [(c.quote, c.id, c.status) for c in space.verify(text=note).citations]
        assert found == [(cited.quote, cited.id, "ok") for cited in (first, second)], note


def test_it_says_what_it_did_not_check(space, page):
    note = f'"{STEADY}" [a]({page.url}).\n\nIt cures gout [a]({page.url}).\n\nSome say "it also flies".'
    result = space.verify(text=note)
    assert (result.counts["ok"], result.unchecked_quotations, result.unchecked_links) == (1, 1, 1)
    assert "1 quotation with no link, and 1 link with no quotation. `webspace audit`" in str(result)


def test_any_of_several_links_may_have_the_quote(space, page, site):
    assert statuses(space, f'"{STEADY}" [1, 2]\n\n[1] {site.base}/never\n[2] {page.url}') == ["ok"]


def test_a_deleted_passage_is_removed_and_no_old_sentence_takes_its_place(space, capture):
    other = "The old cell keeps 60% after 1,000 cycles."
    page = capture("/cell", "Cell", OLD, other)
    capture("/cell", "Cell", other, "Prices are on request.")
    (found,) = space.verify(text=f'"{OLD}" [a]({page.url})').citations
    assert (found.status, found.nearest, found.removed) == ("outdated", None, True)
    assert "removed from the page" in str(found) and "now:" not in str(found)


def test_struck_out_text_is_not_what_the_page_says(space, capture):
    page = capture("/price", "Price", "The cell costs <del>$90 a piece</del> $70 today.")
    old, new = space.verify(text=f'"costs $90 a piece" {page.url}\n\n"costs $70 today" {page.url}').citations
    assert (old.status, new.status) == ("not_found", "ok") and "struck out" in old.reason


def test_a_citation_gives_the_printed_page_and_says_that_it_is_ocr(space, capture_markdown):
    page = capture_markdown("/scan", f'<!-- page 1 -->\n\nCover\n\n<!-- page 2 label="iv" ocr -->\n\n{OLD}\n')
    cited = space.cite(page.id, OLD)
    assert "#page=2 " in cited.citation and cited.citation.endswith(", p. iv (text read by OCR)")
    (found,) = space.verify(text=cited.citation).citations
    assert (found.status, found.page, found.page_label, found.ocr) == ("ok", 2, "iv", True)
