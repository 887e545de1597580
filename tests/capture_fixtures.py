"""Fixtures that put a source into the space."""

import pytest
from loopback import article


@pytest.fixture
def capture(space, site):
    """Put an article at a path, or change the one there, and fetch it."""

    def run(path, title, *paragraphs, into=space):
        return into.fetch(
            site.serve(path, article(title, *paragraphs)), force=True, engine="full", accept=True
        )

    return run


@pytest.fixture
def capture_markdown(space, site):
    """Markdown is stored as it is served, so a test decides every line."""

    def run(path, text, into=space):
        url = site.serve(path, text, headers={"Content-Type": "text/markdown; charset=utf-8"})
        return into.fetch(url, force=True, accept=True)

    return run


@pytest.fixture
def pdf_of():
    """A PDF with one line of text on each page."""

    def make(*pages):
        kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
        font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        objects = ["<</Type/Catalog/Pages 2 0 R>>"]
        objects.append(
            f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 612 792]/Resources{font}>>"
        )
        for line in pages:
            content = f"BT /F 10 Tf 72 700 Td ({line}) Tj ET"
            objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
            objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
        body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
        for number, content in enumerate(objects, 1):
            table += f"{len(body):010} 00000 n \n"
            body += f"{number} 0 obj\n{content}\nendobj\n"
        end = f"trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF"
        return (body + table + end).encode()

    return make
