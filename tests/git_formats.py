"""Run tests with a current git that makes reftable and SHA-256 repositories, as git 3.0 is to do.

CURRENT_GIT names that git, if the one on PATH is too old. NEW_GIT_FORMATS=1 has every test use it.
"""

import os
import shutil
import subprocess

import pytest


@pytest.fixture
def new_git_formats(isolated, tmp_path, monkeypatch):
    program = os.environ.get("CURRENT_GIT") or shutil.which("git")
    probe = subprocess.run(
        [program, "init", "--ref-format=reftable", tmp_path / "probe"], capture_output=True
    )
    if probe.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("CURRENT_GIT is not git 2.45 or later")
    shutil.rmtree(tmp_path / "probe")
    monkeypatch.setenv("PATH", os.path.dirname(program), prepend=os.pathsep)
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")


@pytest.fixture(autouse=True)
def git_formats_as_asked(request):
    if os.environ.get("NEW_GIT_FORMATS"):
        request.getfixturevalue("new_git_formats")


@pytest.fixture
def sha1_projects(git_formats_as_asked, monkeypatch):
    """For a test that moves commits between a space and a project. git cannot mix the two hashes."""
    monkeypatch.delenv("GIT_DEFAULT_HASH", raising=False)


@pytest.fixture
def refs_as_files(git_formats_as_asked, monkeypatch):
    """For a test that damages those files. test_git_formats.py damages a reftable."""
    monkeypatch.delenv("GIT_DEFAULT_REF_FORMAT", raising=False)
