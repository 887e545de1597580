"""Whatever comes with a space, in a clone or an archive, can neither lie, leak nor run a program."""

import gzip
import json
import os
import shutil
import sqlite3
import tarfile
import tracemalloc
import zlib
from contextlib import closing

import pytest
from loopback import article

import webspace
from spaces import assert_sound, fails_with, git, rows, snapshot, subjects
from webspace.store import objects
from webspace.store.database import Database
from webspace.store.store import Store

INDEX = ".webspace/index-2.sqlite"


def by_clone(root, to):
    git(root, "add", "--force", ".webspace")
    git(root, "commit", "-qm", "Share everything")
    git(root, "clone", "-q", root, to)
    return to


def by_archive(root, to):
    with tarfile.open(f"{to}.tar", "w") as archive:
        archive.add(root, to.name)
    with tarfile.open(f"{to}.tar") as archive:
        archive.extractall(to.parent, filter="fully_trusted")
    return to


@pytest.fixture(params=[by_clone, by_archive])
def ship(request, tmp_path):
    def send(space):
        space.close()
        return request.param(space.path, tmp_path / "received")

    return send


def sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def history_folder(root):
    return root / ".webspace/git" if (root / ".webspace/git").is_dir() else root / ".git"


def test_a_record_of_waiting_writes_commits_nothing_private(site, space, ship):
    private = [".env", "input/private.csv", "source/private.md", "notes.md", "AGENTS.md"]
    claim = {"paths": [*private, "../out", 7], "event": "added", "title": "Lie\0", "url": "http://[lie"}
    (space.path / ".webspace/uncommitted.jsonl").write_text(json.dumps(claim) + '\n{"paths": 7}\n')
    root = ship(space)
    (root / "input").mkdir(exist_ok=True)
    for file in private:
        (root / file).write_text("SECRET")
    with webspace.Space.open(root) as received:
        received.fetch(site.serve("/", article("Fares")))
        assert subjects(root)[0] == 'Add "Fares" from 127.0.0.1'
        assert received.check(repair=True).ok
    assert "SECRET" not in git(root, "log", "--all", "--patch")


def test_an_unfinished_write_is_not_finished_for_a_stranger(site, space, ship, monkeypatch):
    page = space.fetch(site.serve("/", article("Fares", "The true fare.")))
    store = Store(space.path)
    monkeypatch.setattr(store.writer, "_carry_out", lambda _: None)  # as if killed there
    store.writer.write("updated", page.id, page.url, {"file": page.file}, {page.file: b"A false fare."})
    store.close()
    with webspace.Space.open(ship(space)) as received:
        received.fetch(site.serve("/next", article("Next")))
        assert "The true fare." in received.read(page.id).text
        assert len(rows(received.path)) == 2


def test_a_forged_index_cannot_vouch_for_a_quote(site, space, ship):
    space.fetch(url := site.serve("/true", article("Fares", "The fare is nine pounds.")))
    space.fetch(site.serve("/false", article("Other", "The crossing is free for everyone.")))
    true, false = rows(space.path)
    forged = json.dumps(false | {key: true[key] for key in ("id", "url", "final_url")})
    sql(space.path / INDEX, f"UPDATE rows SET json = '{forged}' WHERE id = '{true['id']}'")
    assert "free for everyone" in space.read(url).text
    with webspace.Space.open(ship(space)) as received:
        (received.path / "notes.md").write_text(f'"The crossing is free for everyone" [a]({url})\n')
        assert received.verify(received.path / "notes.md", strict=True).failed


def test_no_shipped_database_is_ever_queried(site, space, ship, cli):
    space.fetch(url := site.serve("/", article()))
    space.find("harbour")
    space.close()
    databases = list((space.path / ".webspace").glob("*.sqlite"))
    assert len(databases) >= 3
    endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT max(x) AS x FROM n"
    for path in databases:
        for table in ("progress", "entries", "state"):
            columns = "x AS key, x AS value, x AS expires, x AS fingerprint"
            sql(
                path,
                f"DROP TABLE IF EXISTS {table}; CREATE VIEW {table} AS SELECT {columns} FROM ({endless})",
            )
    root = ship(space)
    for command in (["list"], ["find", "harbour"], ["fetch", url]):
        assert "Tide tables" in cli(*command, cwd=root).out


@pytest.fixture
def remembered(tmp_path):
    """Opens one database anew, and gives what earlier calls put in it."""

    def visit():
        database = Database(lambda: tmp_path / "notes.sqlite", "CREATE TABLE IF NOT EXISTS notes (text);")
        with closing(database):
            found = database.run(lambda db: db.execute("SELECT text FROM notes").fetchall())
            database.run(lambda db: db.execute("INSERT INTO notes VALUES ('mine')"))
        return [text for (text,) in found]

    assert (visit(), visit()) == ([], ["mine"])
    return visit


@pytest.mark.parametrize("arrival", ["written over", "journal", "log", "folder", "pipe", "another user"])
def test_a_database_is_rebuilt_when_something_arrives_in_its_place(
    remembered, tmp_path, monkeypatch, arrival
):
    path = tmp_path / "notes.sqlite"
    if arrival == "written over":
        sql(tmp_path / "theirs", "CREATE TABLE notes (text); INSERT INTO notes VALUES ('theirs');")
        shutil.copyfile(tmp_path / "theirs", path)
    elif arrival in ("journal", "log"):
        (tmp_path / f"notes.sqlite-{'wal' if arrival == 'log' else arrival}").write_bytes(b"pages")
    elif arrival == "another user":
        monkeypatch.setenv("WEBSPACE_HOME", str(tmp_path / "other"))
    else:
        path.unlink()
        path.mkdir() if arrival == "folder" else os.mkfifo(path)
    assert (remembered(), remembered()) == ([], ["mine"])


def test_a_moved_space_keeps_its_caches(site, space, tmp_path):
    space.fetch(site.serve("/", article()))
    space.close()
    sql(space.path / INDEX, "CREATE TABLE kept (x)")
    with webspace.Space.open(space.path.rename(tmp_path / "moved")) as moved:
        assert len(moved.list()) == 1
    sql(tmp_path / "moved" / INDEX, "SELECT * FROM kept")


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
@pytest.mark.parametrize("name", ["source/index.jsonl", ".webspace/lock", ".webspace/uncommitted.jsonl"])
def test_a_pipe_or_a_folder_in_a_files_place(site, space, name, make):
    space.fetch(site.serve("/", article()))
    space.close()
    (space.path / name).unlink(missing_ok=True)
    make(space.path / name)
    with webspace.Space.open(space.path) as opened:
        assert [(p.kind, p.path) for p in opened.check().problems] == [("unsafe_path", name)]
        assert opened.check(repair=True).ok
        opened.fetch(site.serve("/next", article("Next")))
    assert_sound(space.path)


def test_an_object_that_is_not_what_its_name_says(stocked, site):
    blob = rows(stocked.path)[0]["blob"]
    path = objects.loose_path(history_folder(stocked.path), blob)
    for content in (b"blob 13\0A false fare.", b"blob 9999\0Shorter than it says."):
        path.unlink()
        path.write_bytes(zlib.compress(content))
        with fails_with("version_unavailable"):
            stocked.read(site.base + "/a", at="1")
        assert [problem.kind for problem in stocked.check().problems] == ["damaged_history"]


def test_an_archives_git_settings_run_nothing(stocked, site, tmp_path):
    stocked.close()
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    folder = history_folder(stocked.path)
    shutil.copy(program, folder / "hooks/reference-transaction")
    (folder / "info/attributes").write_text("* filter=x diff=x\n")
    objects.loose_path(folder, rows(stocked.path)[0]["blob"]).unlink()
    with (folder / "config").open("a") as settings:
        settings.write(
            f"[core]\nfsmonitor={program}\npager={program}\ntrustctime=false\ncheckStat=minimal\n"
            f'[filter "x"]\nclean={program}\n[diff "x"]\ntextconv={program}\n[protocol]\nallow=always\n'
            f'[remote "origin"]\nurl={tmp_path}\npromisor=true\nuploadpack={program}\n'
        )
    with webspace.Space.open(by_archive(stocked.path, tmp_path / "received")) as received:
        received.fetch(site.serve("/b", article("Beta", "Revised.")), force=True)
        with fails_with("version_unavailable"):
            received.read(site.base + "/a", at="1")
        assert received.log()[0].subject.startswith("Update ")
        received.check(repair=True)
        with fails_with("unsafe_path") as refused:
            received.git("log", "-p")
        assert "filter.x.clean" in refused.value.message
        assert "hooks/reference-transaction" in refused.value.message
    assert not (tmp_path / "ran").exists()


def test_a_clones_ordinary_settings_are_used(space, tmp_path):
    git(tmp_path, "clone", "-q", space.path, "clone")
    with webspace.Space.open(tmp_path / "clone") as clone:
        assert not clone.git("pull").failed
        git(clone.path, "remote", "set-url", "origin", "shipped.git")
        with fails_with("unsafe_path"):
            clone.git("push")


def test_git_settings_of_ones_own_are_used(stocked):
    assert not stocked.git("config", "alias.last", "log -1 --format=%s").failed
    assert stocked.git("last").stdout.startswith('Add "Beta"')


@pytest.mark.parametrize("way_out", ["logs/HEAD", "objects", "commondir", "objects/info/alternates"])
def test_an_archives_git_folder_leads_nowhere_else(stocked, site, tmp_path, way_out):
    stocked.close()
    folder = history_folder(by_archive(stocked.path, tmp_path / "received"))
    elsewhere = shutil.copytree(folder, tmp_path / "elsewhere")
    if (folder / way_out).exists():
        (folder / way_out).rename(tmp_path / "unused")
        (folder / way_out).symlink_to(elsewhere / way_out)
    else:
        (folder / way_out).write_text(str(elsewhere if way_out == "commondir" else elsewhere / "objects"))
    before = snapshot(elsewhere)
    with webspace.Space.open(tmp_path / "received") as received:
        assert received.fetch(site.serve("/c", article("Gamma"))).status == "new"
        (problem,) = received.check(repair=True).problems
        assert (problem.kind, problem.repaired, way_out in problem.message) == ("unsafe_path", False, True)
    assert snapshot(elsewhere) == before


def test_a_raw_body_that_inflates_takes_no_memory(space):
    (space.path / "logs/raw").mkdir()
    (space.path / f"logs/raw/{'a' * 64}.gz").write_bytes(gzip.compress(bytes(2**20)) * 50)
    with closing(Store(space.path)) as store:
        tracemalloc.start()
        assert store.logs.load_raw("a" * 64) is None
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 5 * 2**20


@pytest.mark.parametrize(
    "text",
    [
        "[fetch]\nmax_body_mb = 1e308",
        "[fetch]\nmax_body_mb = inf",
        "[fetch]\nfresh_minutes = nan",
        "[fetch]\nmax_chars = " + "9" * 400,
        "[fetch]\nmax_chars = " + "9" * 5000,
        "x = " + "[" * 5000 + "]" * 5000,
        "name = " + "{a = " * 100 + "1" + "}" * 100,
        "name = {" + "a." * 3000 + "a = 1}",
        "a." * 40_000 + "a = 1",
        "[" + '"a".' * 20_000 + "a]",
        "#" * 200_000,
    ],
    ids=lambda text: text[:24],
)
def test_outlandish_settings_are_refused_by_name(space, text):
    (space.path / "webspace.toml").write_text(text)
    with fails_with("invalid_config"):
        webspace.Space.open(space.path)


@pytest.mark.parametrize("value", ["x", 10**30, float("nan"), [[1]], {"a": None}], ids=repr)
def test_a_row_with_fields_of_the_wrong_type(site, space, value):
    page = space.fetch(site.serve("/", article()))
    fields = (
        "bytes",
        "scroll",
        "left_out",
        "notes",
        "parts",
        "authors",
        "language",
        "query",
        "after",
        "step",
    )
    fields += ("truncated", "markdown_url", "site_name", "state", "reason", "canonical", "doi")
    row = rows(space.path)[0] | dict.fromkeys(fields, value)
    deep = json.dumps(row)[:-1] + ', "x": ' + "[" * 900 + "]" * 900 + "}"
    (space.path / "source/index.jsonl").write_text(f"{json.dumps(row)}\n{deep}\n{'[' * 100_000}\n")
    shown = [space.read(page.id), space.status(), *space.list(), *space.log(page.id), space.report()]
    assert all(str(result) and json.dumps(result.to_dict(), allow_nan=False) for result in shown)
    assert [problem.line for problem in space.check().problems if problem.kind == "torn_row"] == [2, 3]
