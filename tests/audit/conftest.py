import pytest
from reviewed import PAGE


@pytest.fixture
def cell(capture):
    return capture("/cell", "K2 cell", *PAGE)


@pytest.fixture
def write_report(space, cell):
    """Write sentences into a note, each a paragraph that cites the page about the cell."""

    def write(*sentences, path=None):
        path = path or space.path / "report.md"
        path.write_text(
            "".join(f"{each} ([source]({cell.url})).\n\n" for each in sentences), encoding="utf-8"
        )
        return path

    return write
