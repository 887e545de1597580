"""Some models fill every unused argument with "", 0, {}, [] or null. That means "not given"."""

from __future__ import annotations

import inspect
from typing import Any

from webspace.mcp.tools import TOOLS

_BLANKS: tuple[object, ...] = (None, "", 0, {}, [])
# For these, 0 is a real choice: a crawl of one page, or no scrolling.
_MAY_BE_ZERO = ("depth", "scroll")
# For these it never is, so a 0 in one of them shows that the model pads its calls.
_NEVER_ZERO = ("max_length", "max_pages", "timeout")


def without_blanks(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    tool = next((tool for tool in TOOLS if tool.__name__ == name), None)
    parameters = inspect.signature(tool).parameters if tool else {}
    optional = {key for key, parameter in parameters.items() if parameter.default is not parameter.empty}
    # `{}` is a real JSON body for a POST, and only padding for a GET.
    sends_body = str(arguments.get("method") or "GET").upper() != "GET"
    has_other_body = bool(arguments.get("form") or arguments.get("multipart"))

    def is_blank(key: str, value: Any) -> bool:
        if key == "json" and sends_body and not has_other_body:
            return value in (None, "")
        if key in _MAY_BE_ZERO and value == 0:
            return any(arguments.get(other) == 0 for other in _NEVER_ZERO)
        if key == "multipart" and isinstance(value, dict):
            return not any(value.values())
        if isinstance(value, list):
            return all(item in _BLANKS for item in value)
        return value is not False and value in _BLANKS

    return {key: value for key, value in arguments.items() if not (key in optional and is_blank(key, value))}
