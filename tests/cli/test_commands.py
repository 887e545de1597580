import json

import pytest
from loopback import article

from spaces import assert_sound, git, snapshot, subjects
from webspace.cli.main import COMMANDS


def test_init_by_name_and_the_ways_to_name_a_space(site, cli, tmp_path):
    assert cli("init", "tides", "--topic", 'The "spring" tide').code == 0
    root = tmp_path / "work/spaces/tides"
    assert {path.name for path in root.iterdir()} >= {"source", "logs", "input", "AGENTS.md", ".git"}
    assert cli("--space", "tides", "fetch", site.serve("/", article())).code == 0
    (root / "input/deep").mkdir()
    for run in (
        cli("status", "--json", "--space", root),
        cli("status", "--json", env={"WEBSPACE_SPACE": "tides"}),
        cli("status", "--json", cwd=root / "input/deep"),
        cli("spaces", "--json"),
    ):
        assert (run.json["name"], run.json["topic"], run.json["sources"]) == ("tides", 'The "spring" tide', 1)
    assert cli("status", "--json").json["error"]["code"] == "no_space"


def test_init_overwrites_nothing(cli, tmp_path):
    work = tmp_path / "work"
    (work / "source").mkdir()
    for name in ("AGENTS.md", ".gitignore", "source/mine.txt"):
        (work / name).write_text("mine\n")
    (work / ".mcp.json").write_text('{"mcpServers": {"other": {"command": "x"}}}')
    before = snapshot(work, [".mcp.json"])
    assert cli("init", ".", "--mcp").code == 0
    assert before.items() <= snapshot(work).items()
    servers = json.loads((work / ".mcp.json").read_text())["mcpServers"]
    assert (list(servers), servers["webspace"]["args"]) == (
        ["other", "webspace"],
        ["--space", str(work), "mcp"],
    )
    assert "already a space" in cli("init", ".").out
    assert ".webspace" not in git(work, "status", "--porcelain")


def test_fetch_json_and_exit_codes(site, space, cli):
    good, bad = site.serve("/", article()), site.base + "/missing"
    run = cli("fetch", good, bad, "--json", cwd=space.path)
    page, failure = sorted(run.records, key=lambda record: "error" in record)
    assert run.code == 1
    assert page.keys() >= {
        "status",
        "id",
        "url",
        "final_url",
        "title",
        "file",
        "chars",
        "next_offset",
        "text",
    }
    assert (failure["url"], failure["error"]["code"]) == (bad, "http_error")
    alone = cli("fetch", bad, cwd=space.path)
    assert (alone.code, alone.out) == (1, "")
    for usage in (
        ["fetch"],
        ["fetch", good, "--max-chars", "0"],
        ["fetch", "--from", "none.txt"],
        ["nothing"],
    ):
        assert cli(*usage).code == 2


def test_remove_keeps_the_text_in_history(site, space, cli):
    page = space.fetch(site.serve("/", article()))
    assert cli("remove", page.file, cwd=space.path).code == 0
    assert not (space.path / page.file).exists()
    assert cli("list", cwd=space.path).out == ""
    assert subjects(space.path)[0] == 'Remove "Tide tables" from 127.0.0.1'
    assert "--at 1" in cli("read", page.id, cwd=space.path).err
    assert "harbour office" in cli("read", page.id, "--at", "1", cwd=space.path).out
    again = space.fetch(page.url)
    assert (again.status, again.file) == ("new", page.file)
    assert_sound(space.path)


def test_tags_and_notes_filter_the_list(site, space, cli):
    first, _ = space.fetch_many([site.serve(f"/{n}", article(f"Page {n}")) for n in range(2)])
    cli("tag", first.id, "Key,tides", "--note", "Read twice", cwd=space.path)
    for flags in (["--tag", "key"], ["--note", "TWICE"]):
        assert cli("list", "--json", *flags, cwd=space.path).json["tags"] == ["key", "tides"]


def test_log_and_git(site, space, cli):
    page = space.fetch(site.serve("/", article()))
    assert cli("log", "-n", "1", "--json", cwd=space.path).json["subject"] == subjects(space.path)[0]
    assert f"shown {page.chars} of {page.chars}" in cli("log", "--fetches", cwd=space.path).out
    assert page.file in cli("git", "show", "--stat=200", cwd=space.path).out
    assert cli("git", "show", "nonsense", cwd=space.path).code == 128


def test_convert_needs_no_space(cli, tmp_path):
    (tmp_path / "page.html").write_text(article("Tides", 'See <a href="/a">this page</a> for more of it.'))
    run = cli("convert", tmp_path / "page.html", "--url", "https://example.org/x")
    assert run.out.startswith("# Tides\n\nSee [this page](https://example.org/a)")
    assert cli("convert", "-", "--json", stdin=b"%PDF-1.4").json["error"]["code"] == "pdf_blocked"


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_scripts(cli, shell):
    assert f"_WEBSPACE_COMPLETE={shell}_complete" in cli("completion", shell).out


def test_completion_knows_every_command(cli):
    asked = {"_WEBSPACE_COMPLETE": "bash_complete", "COMP_WORDS": "webspace ", "COMP_CWORD": "1"}
    offered = [line.removeprefix("plain,") for line in cli(env=asked).out.split()]
    assert offered == [name for group in COMMANDS.values() for name in group]
