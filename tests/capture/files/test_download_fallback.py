"""`download` tries the browser when `fetch` would."""

import pytest
from loopback import HTML

import webspace

PDF = {"Content-Type": "application/pdf"}
BYTES = bytes(range(256)) * 9000
CHALLENGE = "<title>Just a moment...</title><p>Verifying you are human.</p>"
CLEARING = (
    f"{CHALLENGE}<script>document.cookie = 'cleared=1'; setTimeout(() => location.reload(), 200)</script>"
)


@pytest.fixture
def browsing(chromium, space):
    with webspace.Space(space.path, settings={"fetch.browser": "auto", "download.max_mb": 3}) as opened:
        yield opened


def only_for_browsers(site, path, *reply):
    return site.serve(
        path, lambda hit: reply if "Chrome" in hit.headers.get("user-agent") else (403, HTML, "no")
    )


def test_the_bytes_are_those_that_were_served(browsing, site, pdf):
    url = only_for_browsers(site, "/a.pdf", 200, PDF, pdf("Tides."))
    saved = browsing.download(url, section="source")
    assert (browsing.path / saved.file).read_bytes() == pdf("Tides.")
    assert saved.notes == ["A plain request failed (HTTP 403), so the browser was used."]
    assert browsing.refresh().sources[0].status == "same"

    named = {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": "attachment; filename=data.bin",
    }
    only_for_browsers(site, "/file", 200, named, BYTES)
    saved = browsing.download(only_for_browsers(site, "/moved", 302, {"Location": "/file"}, ""))
    assert (saved.file, (browsing.path / saved.file).read_bytes()) == ("input/data.bin", BYTES)

    table = "größe;1\r\n".encode("latin-1")
    saved = browsing.download(only_for_browsers(site, "/a.txt", 200, {"Content-Type": "text/plain"}, table))
    assert (browsing.path / saved.file).read_bytes() == table

    def checked(hit):
        return (
            (200, PDF, pdf("Cleared."))
            if "cleared" in (hit.headers.get("cookie") or "")
            else (200, HTML, CLEARING)
        )

    saved = browsing.download(site.serve("/checked.pdf", checked))
    assert (browsing.path / saved.file).read_bytes() == pdf("Cleared.")


def test_a_failure_leaves_no_file(browsing, site, refused):
    assert "no better" in refused(browsing.download, site.serve("/a", "no", 403)).message
    assert refused(browsing.download, only_for_browsers(site, "/b", 200, PDF, BYTES * 2)).code == "too_large"
    cut = {**PDF, "Content-Length": "5000", "Connection": "close"}
    assert (
        refused(browsing.download, only_for_browsers(site, "/c", 200, cut, b"%PDF-")).code == "network_error"
    )
    assert list((browsing.path / "input").iterdir()) == []


def test_without_leave_or_reason_the_browser_is_not_used(space, browsing, site, refused):
    assert refused(space.download, only_for_browsers(site, "/a", 200, PDF, b"%PDF-")).status == 403
    assert refused(browsing.download, site.serve("/b", "no", 404)).status == 404
    assert len(site.hits) == 2


def test_a_chunked_body_may_be_cut_off_and_the_result_says_so(browsing, site):
    def cut_off(request):
        if "Chrome" not in request.headers.get("user-agent"):
            return 403, HTML, "no"
        head = "HTTP/1.1 200 OK\r\nContent-Type: application/zip\r\nTransfer-Encoding: chunked\r\n\r\n"
        request.wfile.write(f"{head}4\r\nPK\3\4\r\n".encode())
        return None

    assert "cannot tell if the file is whole" in browsing.download(site.serve("/a.zip", cut_off)).notes[1]
