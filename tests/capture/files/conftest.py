import json

import pytest

from webspace import WebspaceError


@pytest.fixture
def pdf():
    """A PDF with one line of text on each page."""

    def make(*lines):
        kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(lines)))
        font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            f"<</Type/Pages/Kids[{kids}]/Count {len(lines)}/MediaBox[0 0 612 792]/Resources{font}>>",
        ]
        for line in lines:
            content = f"BT /F 10 Tf 72 400 Td ({line}) Tj ET"
            objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
            objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
        body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
        return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()

    return make


@pytest.fixture
def refused():
    """Runs a call that has to fail, and gives its error."""

    def run(function, *arguments, **options):
        with pytest.raises(WebspaceError) as caught:
            function(*arguments, **options)
        return caught.value

    return run


@pytest.fixture
def ledger(space):
    return lambda: [json.loads(line) for line in (space.path / "source/index.jsonl").read_text().splitlines()]


@pytest.fixture
def calls(space):
    return lambda: (space.path / "logs/webfetch-history.jsonl").read_text()
