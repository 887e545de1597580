"""What Windows and macOS do differently, simulated."""

import errno
import os
import stat
import sys
from pathlib import Path

import pytest
from loopback import article

from spaces import assert_sound, fails_with
from webspace.programs import find_program
from webspace.store import files


@pytest.fixture
def open_elsewhere(monkeypatch):
    """As on Windows, a file that is read-only or whose name is in this set cannot be replaced or deleted."""
    names = set()

    def guarded(change):
        def call(*paths, **folders):
            path = paths[-1]
            try:
                mode = os.stat(path, dir_fd=folders.get("dir_fd")).st_mode
            except FileNotFoundError:
                mode = stat.S_IWRITE
            if Path(path).name in names or not mode & stat.S_IWRITE:
                raise PermissionError(errno.EACCES, "Access is denied", str(path))
            return change(*paths, **folders)

        return call

    monkeypatch.setattr(os, "replace", guarded(os.replace))
    monkeypatch.setattr(os, "unlink", guarded(os.unlink))
    return names


@pytest.mark.parametrize("removing", [False, True])
def test_one_open_file_stops_only_the_write_to_it(space, site, open_elsewhere, removing):
    page = space.fetch(site.serve("/a", article("Alpha", "The old fare.")))
    site.serve("/a", article("Alpha", "The new fare."))
    open_elsewhere.add(Path(page.file).name)
    with fails_with("file_in_use") as caught:
        space.remove(page.id) if removing else space.fetch(page.url, force=True)
    assert Path(page.file).name in caught.value.message

    assert space.fetch(site.serve("/b", article("Beta"))).status == "new"
    assert "The old fare." in space.read(page.id).text
    assert space.check().problems == []
    open_elsewhere.clear()
    assert space.fetch(page.url, force=True).status == "changed"
    assert_sound(space.path)


def test_read_only_files_are_replaced_and_deleted(space, site, open_elsewhere, tmp_path):
    page = space.fetch(site.serve("/a", article("Alpha", "The old fare.")))
    (space.path / page.file).chmod(0o444)
    assert space.fetch(site.serve("/a", article("Alpha", "The new fare.")), force=True).status == "changed"
    files.remove(space.path / ".git")  # git's objects are read-only
    assert not (space.path / ".git").exists()


@pytest.mark.parametrize(("system", "suffix"), [("win32", ".bat"), ("linux", "")])
def test_a_program_in_the_working_folder_is_never_found(tmp_path, monkeypatch, system, suffix):
    (tmp_path / "bin").mkdir()
    for path in (Path(f"git{suffix}"), Path(f"tesseract{suffix}"), tmp_path / f"bin/git{suffix}"):
        path.touch(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join(["", ".", str(tmp_path / "bin")]))
    monkeypatch.setenv("PATHEXT", ".EXE;.BAT")
    monkeypatch.setattr("webspace.programs.sys", type("System", (), {"platform": system}))
    assert find_program("git") == str(tmp_path / f"bin/git{suffix}")
    assert find_program("tesseract") is None


def test_macos_flushes_the_drives_cache(tmp_path, monkeypatch):
    fcntl, asked = pytest.importorskip("fcntl"), []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, request: asked.append(request))
    files.replace(tmp_path / "file", b"text")
    files.append_line(tmp_path / "file", b"row\n", locked=True)
    files.sync_folder(tmp_path)
    assert asked == [51] * 3
