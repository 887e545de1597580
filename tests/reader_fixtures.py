"""Fixtures for the reader and the report: a running reader, a browser, and a note with each kind of claim."""

import threading
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright
from reviewed import FOUND

import webspace
from webspace.reader.server import ReaderServer

expect.set_options(timeout=30_000)


@pytest.fixture
def serve(space):
    """Start a reader on the space and any reports. Gives a client, whose `url` is what `serve` prints."""
    with ExitStack() as exits:

        def start(*files):
            server = ReaderServer(exits.enter_context(webspace.Space.open(space.path)), files=files)
            thread = threading.Thread(target=server.serve)
            thread.start()
            exits.callback(thread.join)
            exits.callback(server.stop)
            client = exits.enter_context(httpx.Client(base_url=_top(server.url), timeout=120))
            client.url = server.url
            return client

        yield start


@pytest.fixture
def reader(serve):
    return serve()


def _top(address):
    """Of a reader's address, the part up to its token. A file's is left as it is."""
    return "/".join(address.split("/")[:4]) + "/" if address.startswith("http") else address


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture
def visit(browser):
    """Open an address in Chromium. The page may ask for nothing outside it, and its script may not fail."""
    contexts, faults = [], []

    def run(address, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("request", lambda sent: sent.url.startswith(_top(address)) or faults.append(sent.url))
        page.on("console", lambda said: "status of 40" in said.text or faults.append(said.text))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.goto(address)
        return page

    yield run
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def ferry(space, capture_markdown):
    """A source that has changed since a note cited it. The note has a claim of each status."""
    text = (
        "# The ferry\n\nThe fare is {} euros for an adult passenger.\n\n{}"
        + "".join(f"## Stop {n}\n\nGulls circle pier number {n} at dawn.\n\n" for n in range(30))
        + "The crossing to the island takes 45 minutes in calm weather.\n\nBicycles travel free of charge.\n"
    )
    page = capture_markdown("/ferry", text.format(12, "Dogs must stay on the lower deck.\n\n"))
    quotes = (
        "The fare is 12 euros for an adult passenger.",
        "Bicycles travel free",
        "Dogs must stay on the lower deck.",
    )
    fare, bicycles, dogs = (space.cite(page.id, quote) for quote in quotes)
    (space.path / "notes.md").write_text(
        f"# Plan\n\nIt is cheap:\n\n{fare}\n\nWe can ride:\n\n{bicycles}\n\nPets are a problem:\n\n{dogs}\n\n"
        f"In calm weather the crossing to the island takes 45 minutes ([timetable]({page.url})).\n\n"
        f"In calm weather the crossing to the island takes 25 minutes ([timetable]({page.url})).\n\n"
        f'They say "Bicycles never travel free of charge" ([timetable]({page.url})).\n\n'
        "The harbour was built of granite in 1850 ([history](https://example.com/harbour#:~:text=granite)).\n"
    )
    return capture_markdown("/ferry", text.format(14, ""))


@pytest.fixture
def shown_everywhere(space, reader, visit):
    """Assert that each page which names this source of `reviewed.PAGE` has these phrases."""

    def check(source, *phrases):
        (space.path / "n.md").write_text(f"{FOUND} ([maker]({source.url})).")
        space.report()
        space.audit(output=space.path / "checked.html")
        note = visit(f"{reader.url}notes/n.md")
        note.keyboard.press("j")
        report, checked = (visit((space.path / name).as_uri()) for name in ("report.html", "checked.html"))
        places = (
            visit(f"{reader.url}sources/{source.id}").locator("main > header"),
            note.locator("#pane"),
            report.locator("#citations li"),
            report.locator("#sources li"),
            checked.locator("#findings li"),
        )
        for phrase in phrases:
            for place in places:
                expect(place).to_contain_text(phrase, ignore_case=True)
            assert phrase in space.report(format="markdown").text
        for listing in (reader.get("").text, str(space.find("Skarvik")[0])):
            assert phrases[0].lower() in listing.lower()

    return check
