import csv
import io
import subprocess

from programs import need

from spaces import fails_with, rows
from webspace import config


def pandoc(text, *arguments):
    done = subprocess.run(
        [need("pandoc"), "--fail-if-warnings", *arguments], input=text.encode(), capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def test_a_space_is_exported_and_can_be_cited_from(space, capture, cli):
    page = capture("/a", "Tide tables")
    capture("/b", "Fares")
    space.tag(page.id, ["tides"])
    table = list(csv.DictReader(io.StringIO(cli("export", "--format", "csv", cwd=space.path).out)))
    assert [row["title"] for row in table] == ["Fares", "Tide tables"]
    assert (table[1]["url"], table[1]["accessed"]) == (page.url, rows(space.path)[0]["fetched_at"][:10])
    assert cli("export", "--tag", "tides", "-o", "refs.bib", cwd=space.path).out.startswith("Wrote 1 source")
    for output in (page.file, "source/index.jsonl", "webspace.toml", "input"):
        with fails_with("invalid_argument"):
            space.export(output=space.path / output)
    paper = pandoc(
        f"See [@ws{page.id}].", "--citeproc", f"--bibliography={space.path / 'refs.bib'}", "-t", "plain"
    )
    assert "Tide" in paper and page.url in paper


def test_templates_are_listed_and_printed_whole(cli):
    listed = cli("templates", "--json").records
    assert len(listed) >= 5 and all(
        set(t) == {"name", "category", "title", "desc"} and all(t.values()) for t in listed
    )
    assert (
        cli("templates", "timeline").out == (config.bundled_templates() / "pages/timeline.html").read_text()
    )
    refused = cli("templates", "../space/AGENTS.md")
    assert refused.code == 1 and "unknown_template" in refused.err and "research-brief" in refused.err


def test_users_add_their_own_templates(space, tmp_path):
    for folder in (tmp_path / "home/templates", space.path / "templates"):
        folder.mkdir()
    (tmp_path / "home/templates/Memo.HTML").write_text("<TITLE>Mémo &amp; co</TITLE>", encoding="utf-16")
    (space.path / "templates/timeline.html").write_text("<p>Ours")
    (space.path / "templates/leak.html").symlink_to(tmp_path / "home/templates/Memo.HTML")
    listed = {entry.name: entry for entry in space.templates()}
    assert (listed["Memo"].title, listed["Memo"].category) == ("Mémo & co", "custom") and "leak" not in listed
    assert space.templates("timeline").html == "<p>Ours"
