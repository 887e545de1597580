import base64
import email
import html
import json
import os
import pty
import random
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest

import webspace
from webspace.capture.files.request import confirmation
from webspace.context.secrets import Secrets
from webspace.settings import Secret

KEY = 'k3y/+&"é-9f8a7b6c'
TEXT = {"Content-Type": "text/plain; charset=utf-8"}


def yes(_):
    return True


@pytest.fixture
def keyed(space, site, monkeypatch):
    monkeypatch.setenv("THE_KEY", KEY)
    with webspace.Space(
        space.path, settings={"secrets": {"api": {"env": "THE_KEY", "hosts": [site.host]}}}
    ) as s:
        yield s


def test_an_error_status_is_a_result(site, space, cli):
    url = site.serve("/", '{"why": "é"}', 503, {"Content-Type": "application/json", "X-Left": "0"})
    run = cli("request", url, "-H", "X-Trace: a:b", "--json", cwd=space.path)
    assert (run.code, run.json["status"], run.json["body"]) == (0, 503, '{"why": "é"}')
    assert run.json["headers"]["x-left"] == "0"
    assert [hit.headers["x-trace"] for hit in site.hits] == ["a:b"]


@pytest.mark.parametrize("method", ["POST", "put", "PATCH", "DELETE"])
def test_nothing_but_get_is_sent_unconfirmed(site, space, refused, method):
    url, asked = site.serve("/", "ok"), []
    assert refused(space.request, url, method=method).code == "confirmation_required"
    assert refused(space.request, url, method=method, confirm=asked.append).code == "confirmation_declined"
    assert (
        refused(space.request, url, headers={"X-HTTP-Method-Override": method}).code
        == "confirmation_required"
    )
    assert (site.hits, str(asked[0])) == ([], f"{method.upper()} {url}")
    assert space.request(url, method=method, confirm=yes).body == "ok"
    assert [hit.method for hit in site.hits] == [method.upper()]


@pytest.mark.parametrize(("answer", "sent"), [(b"y\n", 1), (b"\n", 0)])
def test_a_terminal_is_asked_and_a_pipe_is_not(site, cli, answer, sent):
    arguments = ["request", site.serve("/", "ok"), "-X", "DELETE"]
    assert cli(*arguments, "--json", stdin="y\n").json["error"]["code"] == "confirmation_required"
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    command = [Path(sys.executable).with_name("webspace"), *arguments]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=120)
    os.close(keyboard)
    os.close(terminal)
    assert (f"DELETE {site.base}/" in done.stderr, len(site.hits)) == (True, sent)


@pytest.mark.parametrize(
    ("arguments", "content_type", "body"),
    [
        (["--json-body", '{"a": ["é", 1]}'], "application/json", '{"a": ["é", 1]}'),
        (["--json-body", "@-"], "application/json", '{"b": 2}'),
        (
            ["--form", "a=1&=", "--form", '{"a": "é"}'],
            "application/x-www-form-urlencoded",
            "a=1%26%3D&a=%C3%A9",
        ),
    ],
)
def test_bodies(site, cli, arguments, content_type, body):
    cli("request", site.serve("/", "ok"), "-X", "POST", "--yes", *arguments, stdin='\ufeff{"b": 2}\r\n')
    assert (site.hits[0].headers["content-type"], site.hits[0].body.decode()) == (content_type, body)


def test_multipart_sends_files_as_binary_and_shows_them_first(site, space, tmp_path):
    data, path = bytes(range(256)) + b"\r\n\n", tmp_path / "a.dat"
    path.write_bytes(data)
    (tmp_path / "link").symlink_to(path)
    upload = {"name": "f", "path": str(tmp_path / "link"), "content_type": "image/x-raw"}
    options = {"method": "POST", "multipart": {"fields": {"n": 1}, "files": [upload]}}
    url, asked = site.serve("/", "ok"), []
    space.request(url, confirm=lambda question: not asked.append(question), **options)
    assert asked == [confirmation(space._context, url, **options)]
    assert f"File: {path} (259 bytes)" in str(asked[0])
    (hit,) = site.hits
    parts = email.message_from_bytes(f"Content-Type: {hit.headers['content-type']}\n\n".encode() + hit.body)
    assert [part.get_payload(decode=True) for part in parts.get_payload()] == [b"1", data]
    assert parts.get_payload()[1].get_content_type() == "image/x-raw"


def test_a_model_can_upload_only_from_the_space(site, space, tmp_path, refused):
    space._context.confined = True
    (tmp_path / "mine").write_text("x")
    for path in (tmp_path / "mine", space.path / "webspace.toml"):
        multipart = {"files": [{"name": "f", "path": str(path)}]}
        assert (
            refused(space.request, site.base, method="PUT", multipart=multipart, confirm=yes).code
            == "unsafe_path"
        )


@pytest.mark.parametrize(
    "options",
    [
        {"method": "TRACE"},
        {"timeout": 301},
        {"method": "GET", "json": {}},
        {"json": {}, "form": {}},
        {"json": float("nan")},
        {"form": "a=b"},
        {"headers": {"A": "hush\r\nB: c"}},
        {"headers": {"Bearer hush": ""}},
        {"headers": {"Content-Length": "0"}},
        {"multipart": {"files": [{"name": "f", "path": "relative"}]}},
        {"multipart": {"file": []}},
    ],
)
def test_bad_requests_are_refused_unsent(site, space, refused, calls, options):
    error = refused(space.request, site.base, **{"method": "POST", "confirm": yes} | options)
    assert (error.code, site.hits) == ("invalid_argument", [])
    assert "hush" not in calls() + str(error)


def test_a_long_or_binary_body_is_bounded_and_kept(site, space):
    text = "".join(f"line {n}\n" for n in range(5000))
    reply = space.request(site.serve("/", text, headers=TEXT), max_chars=100)
    assert (reply.body, reply.truncated, len(str(reply)) < 800) == (text[:100], True, True)
    assert reply.body + space.read(reply.file, offset=100, all=True).text == text
    reply = space.request(site.serve("/", b"PK\3\4\xff\0"))
    assert (reply.body, (space.path / reply.file).read_bytes()) == ("", b"PK\3\4\xff\0")


def test_a_secret_reaches_its_host_and_is_never_shown(site, space, keyed):
    def echo(request):
        said = f"{request.path} {request.headers} {request.body.decode()} {json.dumps(KEY)} "
        return 200, TEXT | {"X-Echo": quote(KEY), "Content-Disposition": "inline"}, said * 40

    site.serve("/", echo)
    name = "{{secret:api}}"
    asked = []
    reply = keyed.request(
        f"http://me:{name}@{site.host}/?k={name}",
        method="POST",
        headers={"X-Key": f"Bearer {name}"},
        json={"deep": [name]},
        confirm=lambda question: not asked.append(question),
        max_chars=2000,
    )
    (hit,) = site.hits
    assert (hit.path, json.loads(hit.body)) == (f"/?k={quote(KEY, safe='')}", {"deep": [KEY]})
    assert hit.headers["x-key"].encode("latin-1").decode() == f"Bearer {KEY}"
    kept = "".join(path.read_text() for path in (space.path / "logs").rglob("*") if path.is_file())
    everything = kept + str(reply) + json.dumps(reply.to_dict()) + str(asked[0])
    assert "[secret:api]" in reply.body
    assert "9f8a7b6c" not in everything
    assert hit.headers["authorization"][10:-4] not in everything


def test_a_secret_is_hidden_in_every_common_encoding():
    chance = random.Random(2)
    for _ in range(60):
        value = "".join(chance.choices("abcXYZ019 /+=&<>\"'\\%é潮😀", k=chance.randint(10, 30))).strip() + "!"
        secrets = Secrets({"s": Secret(value=value)}, "")
        forms = [value, quote(value), quote_plus(value), quote(quote(value)), html.escape(value)]
        forms += [json.dumps(value)[1:-1], json.dumps(json.dumps(value))[3:-3], value.encode().hex()]
        assert [secrets.hide(f"({form})") for form in forms] == ["([secret:s])"] * len(forms)
        for prefix in ("", "a", "ab"):
            packed = base64.b64encode(f"{prefix}{value}".encode()).decode()
            assert len(secrets.hide(packed).replace("[secret:s]", "")) <= 6


@pytest.mark.parametrize(
    ("url", "headers", "code"),
    [
        ("OTHER", {"X-Key": "{{secret:api}}"}, "secret_refused"),
        ("OTHER/?k={{secret:api}}", {}, "secret_refused"),
        ("http://{{secret:api}}.invalid/", {}, "secret_refused"),
        ("OWN", {"X-Key": "{{secret:api}}", "Host": "elsewhere.invalid"}, "secret_refused"),
        ("OWN", {"X-Key": "{{secret:nope}}"}, "unknown_secret"),
    ],
)
def test_a_secret_goes_nowhere_else(site, make_site, keyed, refused, url, headers, code):
    other = make_site()
    error = refused(
        keyed.request, url.replace("OTHER", other.base).replace("OWN", site.base), headers=headers
    )
    assert (error.code, site.hits, other.hits) == (code, [], [])


def test_a_secret_is_not_sent_in_the_clear_unless_the_user_says_so(refused):
    def fill(entry):
        return Secrets({"s": Secret((entry,), "v")}, "http://api.example/").fill("{{secret:s}}")

    assert refused(fill, "api.example").code == "secret_refused"
    assert fill("http://api.example") == "v"


def test_credentials_do_not_follow_a_redirect_to_another_origin(site, make_site, keyed):
    other = make_site()
    target = other.serve("/", "landed")
    headers = {"Authorization": "Bearer mine", "X-Key": "{{secret:api}}", "Cookie": "a=b"}
    reply = keyed.request(site.serve("/away", "", 302, {"Location": target}), headers=headers)
    assert (reply.body, reply.final_url) == ("landed", target)
    assert not {"authorization", "x-key", "cookie"} & set(other.hits.pop().headers)
    site.serve("/copy", lambda request: (302, {"Location": other.base + request.path}, ""))
    copied = keyed.request(site.base + "/copy?k={{secret:api}}")
    posted = keyed.request(
        site.serve("/on", "", 307, {"Location": target}), method="POST", json=1, confirm=yes
    )
    assert (copied.status, posted.status, other.hits) == (302, 307, [])
    assert "9f8a7b6c" not in str(copied)
