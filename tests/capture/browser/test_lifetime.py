"""Finding the browser, doing without one, and leaving none behind."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from loopback import HTML, article

from webspace import WebspaceError, clock
from webspace.net.browser import machine, pool

WEBSPACE = str(Path(sys.executable).with_name("webspace"))


def started_here(tmp_path):
    """The driver and browser processes that descend from this process and use this test's profile."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if str(tmp_path) in " ".join(child.cmdline()) and "--type=" not in " ".join(child.cmdline()):
                return [child.parent(), child, *child.children(recursive=True)]
    return []


def survivors(processes):
    def runs(process):
        with suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    deadline = clock.Deadline(30)
    while (alive := list(filter(runs, processes))) and deadline.left():
        threading.Event().wait(0.1)
    return alive


@pytest.fixture
def hanging(site):
    asked = threading.Event()

    def hang(_):
        asked.set()
        site.closing.wait()

    site.url = site.serve("/hang", hang)
    return asked


@pytest.fixture
def no_browser(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "playwright"))
    monkeypatch.setattr(machine, "_usual_places", tuple)


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.kill, signal.SIGKILL)]
)
def test_nothing_is_left_running_after_a_signal(site, hanging, tmp_path, send, number):
    command = [WEBSPACE, "browse", site.url]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE, text=True) as run:
        assert hanging.wait(60)
        processes = psutil.Process(run.pid).children(recursive=True)
        send(run.pid, number)
        assert len(processes) > 2
        assert survivors(processes) == []
        said = run.stderr.read()
    if number != signal.SIGKILL:
        assert (run.returncode, said) == (130, "Interrupted. What had finished is kept.\n")


def test_a_program_that_forgets_to_close_still_ends_cleanly(site):
    program = f"""import psutil, webspace
webspace.Space(None).browse({site.serve("/", article())!r})
print(*(child.pid for child in psutil.Process().children(recursive=True)))"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    left = []
    for pid in done.stdout.split():
        with suppress(psutil.Error):
            left.append(psutil.Process(int(pid)))
    assert survivors(left) == []


def test_a_batch_shares_one_browser_and_closing_ends_it(site, space, tmp_path, monkeypatch):
    starts, start = [], pool.Session.start
    monkeypatch.setattr(pool.Session, "start", lambda session: starts.append(session) or start(session))
    site.serve("/p", lambda request: (200, HTML, article(f"Page {request.path}")))
    results = space.fetch_many([f"{site.base}/p?{n}" for n in range(4)] + [site.base], browser="always")
    assert [result.failed for result in results] == [False] * 4 + [True]
    assert (len(starts), len(starts[0].context.pages)) == (1, 1)
    processes = started_here(tmp_path)
    space.close()
    assert processes
    assert survivors(processes) == []


def test_a_call_can_be_cancelled_and_a_dead_browser_is_replaced(site, space, hanging, tmp_path):
    with pytest.raises(WebspaceError) as caught, clock.cancellable(hanging):
        space.browse(site.url)
    assert caught.value.code == "cancelled"
    with pytest.raises(WebspaceError) as caught:
        space.browse()
    assert caught.value.code == "no_open_page"
    url = site.serve("/", article("Calm"))
    for victim in (1, 0):  # the browser, then its driver
        assert space.browse(url).title == "Calm"
        processes = started_here(tmp_path)
        processes[victim].kill()
        assert survivors(processes[1:]) == []
    assert space.browse(url).title == "Calm"


def test_a_browser_is_renewed_after_many_pages_and_ends_when_idle(members, space, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "PAGES_PER_BROWSER", 1)
    space.browse(members.base + "/login", actions=members.sign_in)
    first = started_here(tmp_path)
    assert "dredge the harbour" in space.browse(members.base + "/private").text
    assert survivors(first) == []
    space.close()
    monkeypatch.setattr(pool, "IDLE_SECONDS", 2)
    seen = []
    url = members.serve("/", lambda _: seen.extend(started_here(tmp_path)) or (200, HTML, article()))
    space.fetch(url, browser="always")
    assert seen
    assert survivors(seen) == []


def test_with_no_browser_everything_else_works(site, space, no_browser):
    page = space.fetch(site.serve("/short", "<p>Closed on Sundays.</p>"), screenshot=True)
    assert (page.status, page.via, page.screenshot) == ("new", "http", None)
    assert "No browser was found" in page.notes[0]
    with pytest.raises(WebspaceError, match="No browser was found") as caught:
        space.fetch(site.serve("/shy", "no", status=403))
    assert caught.value.status == 403
    with pytest.raises(WebspaceError) as caught:
        space.browse(site.base)
    assert caught.value.code == "browser_missing"
    report = space.doctor()
    (browser,) = (check for check in report.checks if check.name == "browser")
    assert (report.failed, browser.status, "install chromium" in browser.hint) == (False, "missing", True)


def test_playwrights_own_browser_is_the_last_resort(tmp_path, no_browser):
    programs = [tmp_path / f"playwright/chromium-{build}/chrome-linux64/chrome" for build in (999, 1200)]
    for program in (*programs, tmp_path / "mine"):
        program.parent.mkdir(parents=True, exist_ok=True)
        program.touch(0o755)
    assert machine.find_browser("") == str(programs[1])
    (tmp_path / "bin/google-chrome").touch(0o755)
    assert machine.find_browser("") == str(tmp_path / "bin/google-chrome")
    assert machine.find_browser(str(tmp_path / "mine")) == str(tmp_path / "mine")


@pytest.mark.parametrize(("user", "is_sandboxed"), [(0, False), (1000, True)])
def test_the_sandbox_is_on_except_as_root(site, open_space, tmp_path, monkeypatch, user, is_sandboxed):
    program = tmp_path / "browser"
    program.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/arguments\necho "out of order" >&2\nexit 1\n')
    program.chmod(0o755)
    space = open_space(settings={"browser.path": str(program)})
    monkeypatch.setattr(os, "geteuid", lambda: user)
    with pytest.raises(WebspaceError, match="would not start") as caught:
        space.browse(site.base)
    assert caught.value.code == "browser_error"
    assert ("--no-sandbox" not in (tmp_path / "arguments").read_text()) == is_sandboxed


def test_doctor_starts_the_browser_and_fails_only_without_git(cli, tmp_path):
    run = cli("doctor", "--json")
    checks = {check["name"]: check for check in run.json["checks"]}
    assert (run.code, checks["browser"]["status"], checks["display"]["status"]) == (0, "ok", "missing")
    run = cli("doctor", env={"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)})
    assert (run.code, "git program is not on PATH" in run.out) == (1, True)
