"""Finding and starting a browser on other systems, with scripts in place of their programs."""

import pytest
from loopback import article

from spaces import fails_with
from webspace.net.browser import machine


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a script on a machine that has no browser."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("ProgramFiles(x86)", str(tmp_path / "Program Files"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "playwright"))

    def put(path, script=""):
        program = tmp_path / path
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        return str(program)

    return put


@pytest.mark.parametrize(
    "path",
    [
        "bin/microsoft-edge",
        "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
        "Program Files/Microsoft/Edge/Application/msedge.exe",
    ],
)
def test_usual_places(install, tmp_path, monkeypatch, path):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert install(path) == machine.find_browser("")


def test_a_snap_comes_after_other_installed_browsers_and_before_playwrights(install, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    wrapper = install("bin/chromium-browser", f'exec {tmp_path}/snap/bin/chromium "$@"')
    downloaded = install("playwright/chromium-1200/chrome-linux64/chrome")
    assert machine.find_browser("") == downloaded
    install("snap/bin/chromium")
    assert machine.find_browser("") == wrapper
    assert install("bin/google-chrome") == machine.find_browser("")


def test_a_snap_runs_in_a_folder_that_it_may_write(install, chromium, site, open_space, tmp_path):
    confined = f"""case "$*" in *--user-data-dir={tmp_path}/snap/chromium/common/*)
        exec {chromium} "$@";; esac
        echo "Failed to create SingletonLock: Permission denied (13)" >&2; exit 21"""
    settings = {"browser.path": install("snap/bin/chromium", confined)}
    url = site.serve("/", article())
    assert open_space(settings=settings).browse(url).title == "Tide tables"
    with fails_with("browser_error") as caught:
        open_space(settings=settings | {"browser.profile": str(tmp_path / ".hidden")}).browse(url)
    assert "not hidden" in caught.value.hint


@pytest.mark.parametrize(
    ("complaint", "is_ubuntu", "advice"),
    [
        ("No usable sandbox!", True, "snap install chromium"),
        ("No usable sandbox!", False, "chromium-sandbox"),
        ("chrome: error while loading shared libraries: libnss3.so: cannot open", False, "install-deps"),
    ],
)
def test_doctor_says_why_it_does_not_start(
    install, open_space, tmp_path, monkeypatch, complaint, is_ubuntu, advice
):
    (tmp_path / "rule").write_text(f"{is_ubuntu:d}\n")
    monkeypatch.setattr(machine, "_USER_NAMESPACE_RULE", tmp_path / "rule")
    space = open_space(settings={"browser.path": install("chrome", f"echo '{complaint}' >&2; exit 1")})
    (check,) = (check for check in space.doctor().checks if check.name == "browser")
    assert check.status == "missing" and advice in check.hint
