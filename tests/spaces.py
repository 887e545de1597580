"""Look at a space from outside, as git and other programs do."""

import hashlib
import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import webspace

WEBSPACE = str(Path(sys.executable).with_name("webspace"))
_IDENTITY = ("-c", "user.name=A Reader", "-c", "user.email=reader@example.org")


def git(folder, *arguments, check=True):
    done = subprocess.run(["git", *_IDENTITY, *map(str, arguments)], cwd=folder, capture_output=True)
    assert not check or done.returncode == 0, done.stderr.decode() + done.stdout.decode()
    return done.stdout.decode()


def subjects(folder):
    return git(folder, "log", "--format=%s").splitlines()


def rows(folder):
    return [json.loads(line) for line in (folder / "source/index.jsonl").read_bytes().splitlines()]


def calls(folder):
    return [json.loads(line) for line in (folder / "logs/webfetch-history.jsonl").read_bytes().splitlines()]


def snapshot(folder, skip=()):
    """Every file's bytes, by relative path."""
    files = (path for path in folder.rglob("*") if path.is_file())
    named = {path.relative_to(folder).as_posix(): path for path in files}
    return {name: path.read_bytes() for name, path in named.items() if not name.startswith(tuple(skip))}


def assert_sound(folder):
    """Every version in the ledger is in history, the newest is on disk, and nothing is left uncommitted."""
    private = folder / ".webspace/git"
    history = ("--git-dir", private if private.is_dir() else folder / ".git", "--work-tree", folder)
    current = {}
    for row in sorted(rows(folder), key=lambda row: row["fetched_at"]):
        if "blob" in row:
            stored = git(folder, *history, "cat-file", "blob", row["blob"]).encode()
            assert hashlib.sha256(stored).hexdigest() == row["sha256"]
            current[row["id"]] = (row["file"], stored)
        elif row["event"] == "removed":
            current.pop(row["id"], None)
    on_disk = {f"source/{path.name}": path.read_bytes() for path in (folder / "source").glob("*.md")}
    assert on_disk == dict(current.values())
    assert git(folder, *history, "status", "--porcelain", "--", "source") == ""


@contextmanager
def fails_with(code):
    with pytest.raises(webspace.WebspaceError) as caught:
        yield caught
    assert caught.value.code == code, caught.value
    assert caught.value.hint
