import gzip
import hashlib
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from loopback import HTML

import webspace
from webspace import clock
from webspace.capture.files.destination import offered_name

DATA = random.Random(4).randbytes(300_000)
BINARY = {"Content-Type": "application/octet-stream"}


def names_in(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != ".gitignore")


def breaks_off(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\nhalf")


def test_bytes_go_unchanged_to_input_with_progress(site, space, calls):
    seen = []
    saved = space.download(
        site.serve("/a/data.bin", DATA, headers=BINARY), progress=lambda *s: seen.append(s)
    )
    assert (saved.status, saved.file, saved.id) == ("new", "input/data.bin", None)
    assert Path(saved.path).read_bytes() == DATA
    assert saved.sha256 == hashlib.sha256(DATA).hexdigest()
    assert seen[-1] == (len(DATA), len(DATA), "data.bin")
    assert site.hits[0].headers["accept-encoding"] == "identity"
    assert '"tool": "download"' in calls()
    assert space.list() == []


@pytest.mark.parametrize(("name", "stays_packed"), [("a.tar.gz", True), ("a.csv", False)])
def test_an_encoding_is_undone_unless_it_is_the_file(site, space, name, stays_packed):
    packed = gzip.compress(b"a,b\n1,2\n")
    saved = space.download(site.serve(f"/{name}", packed, headers={"Content-Encoding": "gzip"}))
    assert Path(saved.path).read_bytes() == (packed if stays_packed else b"a,b\n1,2\n")


def test_where_it_goes_with_no_space(site, tmp_path, monkeypatch):
    url = site.serve("/d.bin", DATA, headers=BINARY)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))

    def path_of(output, **settings):
        with webspace.Space(None, settings=settings) as nowhere:
            return Path(nowhere.download(url, output).path).relative_to(tmp_path).as_posix()

    assert path_of("a/b.bin") == "home/downloads/a/b.bin"
    (tmp_path / "user/Downloads").mkdir(parents=True)
    assert path_of(None) == "user/Downloads/d.bin"
    assert path_of("sub/", output_dir=str(tmp_path / "out")) == "out/sub/d.bin"
    assert path_of(tmp_path / "x/y/z.bin", output_dir=str(tmp_path / "out")) == "x/y/z.bin"
    assert names_in(tmp_path / "work") == []


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (breaks_off, "network_error"),
        (lambda _: (404, {}, "no"), "http_error"),
        (lambda _: (206, {"Content-Range": "bytes 0-3/900"}, "half"), "http_error"),
        (lambda _: (204, {}, ""), "http_error"),
        (lambda _: (302, {"Location": "http://not-allowed.invalid/"}, ""), "ssrf_blocked"),
        (lambda _: (200, {"Content-Encoding": "gzip"}, gzip.compress(DATA)[:999]), "network_error"),
    ],
)
def test_only_a_complete_download_replaces_a_named_output(site, space, refused, calls, reply, code):
    path = Path(space.download(site.serve("/old", "old"), "kept.bin").path)
    assert refused(space.download, site.serve("/bad", reply), "kept.bin").code == code
    assert (path.read_text(), names_in(path.parent)) == ("old", ["kept.bin"])
    assert code in calls()
    assert space.download(site.serve("/new", "new"), "kept.bin").status == "changed"
    assert path.read_text() == "new"


def test_a_timeout_or_a_cancel_leaves_nothing(site, space, refused):
    def stalls(request):
        breaks_off(request)
        site.closing.wait()

    url, stop = site.serve("/slow", stalls), threading.Event()
    assert refused(space.download, url, timeout=0.5).code == "timeout"
    with clock.cancellable(stop):
        assert refused(space.download, url, progress=lambda *_: stop.set()).code == "cancelled"
    assert names_in(space.path / "input") == []


@pytest.mark.parametrize("headers", [{}, {"Content-Encoding": "gzip"}])
def test_the_size_limit_holds_whatever_the_server_declares(site, space, refused, headers):
    body = gzip.compress(bytes(3_000_000)) if headers else bytes(3_000_000)
    with webspace.Space(space.path, settings={"download.max_mb": 1}) as small:
        error = refused(small.download, site.serve("/big", body, headers=headers))
    assert (error.code, "1 MB" in error.message, names_in(space.path / "input")) == ("too_large", True, [])


def test_a_servers_name_never_replaces_a_file(site, space):
    site.serve("/r.txt", lambda request: (200, {}, request.path))
    with ThreadPoolExecutor(4) as threads:
        saved = list(threads.map(space.download, (f"{site.base}/r.txt?{n}" for n in range(4))))
    assert [Path(one.path).read_text() for one in saved] == [f"/r.txt?{n}" for n in range(4)]
    again = space.download(f"{site.base}/r.txt?2")
    assert (again.status, again.path) == ("same", saved[2].path)


@pytest.mark.parametrize(
    ("disposition", "name"),
    [
        ('filename="../../source/index.jsonl"', "index.jsonl"),
        (r'filename="..\\..\\up.txt"', "up.txt"),
        ("filename*=UTF-8''%2E%2E%2Fup.txt", "up.txt"),
        ("filename=plain.txt; filename*=UTF-8''%E6%BD%AE.txt", "潮.txt"),
        ('filename=".bashrc"', "bashrc"),
        ('filename=".."', "get"),
        ("filename=webspace.toml", "downloaded-webspace.toml"),
        ("filename=NUL.txt", "downloaded-NUL.txt"),
        (f"filename={'x' * 400}.pdf", "x" * 150 + ".pdf"),
    ],
)
def test_a_servers_name_stays_in_the_folder(site, space, disposition, name):
    url = site.serve("/get", "x", headers={"Content-Disposition": f"attachment; {disposition}"})
    assert space.download(url).file == f"input/{name}"


def test_any_offered_name_is_one_plain_name():
    chance = random.Random(1)
    for _ in range(3000):
        text = "".join(
            chance.choices([*"./\\ :a潮\0\n\u202e~-*", "..", "con", "\udc80"], k=chance.randrange(9))
        )
        name = offered_name("http://127.0.0.1/", text, "")
        assert name == os.path.basename(name) and name.isprintable() and name[0] not in ".- "
    assert offered_name("https://a.example/pdf/2401.12345", None, "application/pdf") == "2401.12345.pdf"


@pytest.mark.parametrize("output", ["../source/index.jsonl", "../webspace.toml", "../.git/config", "link/x"])
def test_the_spaces_own_files_are_never_an_output(site, space, refused, tmp_path, output):
    (space.path / "input").mkdir(exist_ok=True)
    (space.path / "input/link").symlink_to(space.path / "source")
    url = site.serve("/x", "x")
    assert refused(space.download, url, output).code == "unsafe_path"
    with webspace.Space(None) as nowhere:
        assert refused(nowhere.download, url, space.path / "input" / output).code == "unsafe_path"
    assert site.hits == []


def test_a_model_can_write_only_in_the_space(site, space, refused, tmp_path):
    space._context.confined = True
    url = site.serve("/AGENTS.md", "x")
    for output in (tmp_path / "x", "../../x", "../AGENTS.md", "../.mcp.json"):
        assert refused(space.download, url, output).code == "unsafe_path"
    assert space.download(url).file == "input/downloaded-AGENTS.md"


def test_a_pipe_is_not_replaced(site, space, refused, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not an ordinary file" in refused(space.download, site.base, tmp_path / "pipe").message


@pytest.mark.parametrize(
    "arguments", [["--timeout", "601"], ["--type", "html"], ["a/b.pdf", "--section", "source"]]
)
def test_bad_options_are_usage_errors(site, space, cli, arguments):
    assert (cli("download", site.base, *arguments, cwd=space.path).code, site.hits) == (2, [])


def test_the_command_warns_of_a_page_in_place_of_a_file(site, space, cli):
    run = cli("download", site.serve("/paper.pdf", "<html>Sign in", headers=HTML), cwd=space.path)
    assert run.code == 0
    assert "File: input/paper.pdf (13 bytes, text/html)" in run.out
    assert "calls this a web page" in run.out
