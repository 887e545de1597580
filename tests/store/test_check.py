import json
import os
import shutil

import pytest
from loopback import article

import webspace
from spaces import assert_sound, rows, snapshot

LEDGER = "source/index.jsonl"


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def rewrite_ledger(root, change):
    lines = (root / LEDGER).read_bytes().splitlines(keepends=True)
    (root / LEDGER).write_bytes(b"".join(change(lines)))


def link_out(root, file):
    (root.parent / "outside").write_text("PRECIOUS")
    file.unlink()
    file.symlink_to(root.parent / "outside")


def row_naming(root, file):
    return json.dumps(rows(root)[0] | {"id": "e" * 12, "file": file, "title": "PRECIOUS"}).encode() + b"\n"


MARKERS = b"<<<<<<< HEAD\nPRECIOUS\n=======\ntheirs\n>>>>>>> other\n"
DAMAGE = {
    "torn last row": ("torn_row", lambda root, _: append(root / LEDGER, b'{"v": 1, "title": "PRECIOUS \xe6')),
    "row run on to a torn one": (
        "torn_row",
        lambda root, _: rewrite_ledger(root, lambda lines: [b'{"v": 1, "title": "PRECIOUS', *lines]),
    ),
    "duplicate row": (
        "duplicate_row",
        lambda root, _: rewrite_ledger(root, lambda lines: [*lines, lines[0]]),
    ),
    "markers in the ledger": (
        "conflict_markers",
        lambda root, _: rewrite_ledger(
            root, lambda a: [b"<<<<<<< a\n", a[0], b"=======\n", *a[1:], b">>>>>>> b\n"]
        ),
    ),
    "ledger cut short": ("lost_rows", lambda root, _: rewrite_ledger(root, lambda lines: lines[:1])),
    "ledger deleted": ("missing_file", lambda root, _: (root / LEDGER).unlink()),
    "source folder deleted": ("missing_file", lambda root, _: shutil.rmtree(root / "source")),
    "file deleted": ("missing_file", lambda _, file: file.unlink()),
    "file edited": ("edited_file", lambda _, file: append(file, b"PRECIOUS")),
    "markers in a file": ("conflict_markers", lambda _, file: append(file, MARKERS)),
    "stray file": ("unlisted_file", lambda root, _: (root / "source/my: notes.md").write_text("PRECIOUS")),
    "stray folder": (
        "unlisted_file",
        lambda root, _: (root / "source/old").mkdir() or (root / "source/old/x").write_text("PRECIOUS"),
    ),
    "link out": ("unsafe_path", link_out),
    "row that climbs": (
        "unsafe_path",
        lambda root, _: append(root / LEDGER, row_naming(root, "source/../../x")),
    ),
    "row that is absolute": (
        "unsafe_path",
        lambda root, _: append(root / LEDGER, row_naming(root, f"{root}.md")),
    ),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_is_found_and_mended_and_no_text_is_lost(stocked, site, name):
    root, (kind, harm) = stocked.path, DAMAGE[name]
    healthy = snapshot(root / "source")
    harm(root, root / stocked.read(site.base + "/a").file)
    damaged = snapshot(root.parent)
    found = stocked.check()
    assert found.failed
    assert kind in {problem.kind for problem in found.problems}
    assert snapshot(root.parent) == damaged

    mended = stocked.check(repair=True)
    assert mended.ok, mended
    assert all(problem.repaired for problem in mended.problems)
    assert stocked.check().problems == []
    assert snapshot(root / "source") == healthy
    assert_sound(root)
    if any(b"PRECIOUS" in data for data in damaged.values()):
        assert any(b"PRECIOUS" in data for data in snapshot(root.parent, ["space/.webspace"]).values())


def test_a_sound_space_passes_and_repair_leaves_it_alone(stocked, cli):
    stocked.remove(stocked.list()[0].id)
    history = stocked.log()
    assert cli("check", cwd=stocked.path).out == "Checked 1 source: no problems.\n"
    assert stocked.check(repair=True).ok
    assert stocked.log() == history


def test_rows_of_later_releases_are_kept(stocked):
    future = [rows(stocked.path)[0] | {"event": "starred", "colour": "red"}, {"v": 2, "anything": []}]
    append(stocked.path / LEDGER, "".join(json.dumps(row) + "\n" for row in future).encode() + b"torn")
    assert stocked.check(repair=True).ok
    assert rows(stocked.path)[-2:] == future
    assert len(stocked.list()) == 2


def test_files_alone_rebuild_a_ledger(stocked, tmp_path, site):
    bare = tmp_path / "bare"
    shutil.copytree(stocked.path, bare, ignore=shutil.ignore_patterns(".git", ".webspace", "index.jsonl"))
    with webspace.Space.open(bare) as space:
        assert space.check(repair=True).ok
        assert "The new fare" in space.read(site.base + "/a").text
    assert_sound(bare)


def test_what_history_lacks_is_left_as_it_is(stocked, tmp_path, site, cli):
    copy = tmp_path / "copy"
    shutil.copytree(stocked.path, copy, ignore=shutil.ignore_patterns(".git", ".webspace"))
    file = copy / stocked.read(site.base + "/a").file
    append(file, b"PRECIOUS")
    run = cli("check", "--repair", "--json", cwd=copy)
    assert run.code == 1
    assert [p["kind"] for p in run.json["problems"] if not p["repaired"]] == ["edited_file"]
    assert file.read_bytes().endswith(b"PRECIOUS")


def test_a_lost_git_object_is_damage(site, space):
    space.fetch(site.serve("/a", article("Alpha", "The old fare.")))
    space.fetch(site.serve("/a", article("Alpha", "The new fare.")), force=True)
    blob = rows(space.path)[0]["blob"]
    (space.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert [problem.kind for problem in space.check().problems] == ["damaged_history"]


@pytest.mark.parametrize("folder", ["source", "logs", ".webspace"])
def test_nothing_is_written_through_a_linked_folder(site, space, tmp_path, cli, folder):
    space.fetch(site.serve("/a", article("Alpha")))
    shutil.move(space.path / folder, tmp_path / "elsewhere")
    (space.path / folder).symlink_to(tmp_path / "elsewhere")
    before = snapshot(tmp_path / "elsewhere")
    url = site.serve("/b", article("Beta"))
    assert cli("fetch", url, "--json", cwd=space.path).json["error"]["code"] == "unsafe_path"
    assert cli("check", cwd=space.path).code == 1
    assert cli("check", "--repair", cwd=space.path).code == 0
    assert cli("fetch", url, cwd=space.path).code == 0
    assert snapshot(tmp_path / "elsewhere") == before


def test_prune_keeps_what_present_sources_need(stocked):
    shots = stocked.path / "logs/webfetch-screenshots"
    shots.mkdir()
    for name in ("old.png", "new.png"):
        (shots / name).write_bytes(b"png")
    os.utime(shots / "old.png", (0, 0))
    assert stocked.check(prune=True).pruned_files == 2
    assert os.listdir(shots) == ["new.png"]
    assert set(os.listdir(stocked.path / "logs/raw")) == {
        f"{row['raw']}.gz" for row in rows(stocked.path)[1:]
    }
    assert_sound(stocked.path)
