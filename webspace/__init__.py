"""Collect web sources for a research project: clean, complete, versioned and quotable."""

# Names are imported on first use, so that `webspace --help` pays for none of them.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from webspace.errors import WebspaceError
    from webspace.extract.convert import convert
    from webspace.extract.document import Document
    from webspace.ops.capture.present import Page
    from webspace.ops.common.spaces import spaces
    from webspace.results import Failure, Result
    from webspace.space import Space
    from webspace.standalone import fetch

__version__ = "0.1.0"
__all__ = ["Document", "Failure", "Page", "Result", "Space", "WebspaceError", "convert", "fetch", "spaces"]

_HOMES = {
    "Document": "extract.document",
    "Failure": "results",
    "Page": "ops.capture.present",
    "Result": "results",
    "Space": "space",
    "WebspaceError": "errors",
    "convert": "extract.convert",
    "fetch": "standalone",
    "spaces": "ops.spaces",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'webspace' has no attribute {name!r}")
        import importlib

        return getattr(importlib.import_module(f"webspace.{_HOMES[name]}"), name)
