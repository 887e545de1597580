"""Word hints for a model: as tools and their arguments. What no tool can do is left to the user."""

from __future__ import annotations

import inspect
import json

from webspace.hints import Command, InShell, Option, Wording
from webspace.mcp.calls import RENAMED
from webspace.mcp.tools import TOOL_FOR, Tool


class ToolWording(Wording):
    def option(self, option: Option) -> str:
        arguments = (_arguments(tool).get(option.name) for tool in TOOL_FOR.values())
        name = option.name if option.name == "offset" else next(filter(None, arguments), None)
        return _given(name, option.value) if name else super().option(option)

    def command(self, command: Command) -> str:
        tool = TOOL_FOR.get(command.name)
        names = _arguments(tool) if tool else {}
        if tool is None or any(option.name not in names for option in command.options):
            return f"{super().command(command)} (which the user runs)"
        given = [_given(name, value) for name, value in zip(names.values(), command.arguments, strict=False)]
        given += [_given(names[option.name], option.value) for option in command.options]
        return tool.__name__ + (f"({', '.join(given)})" if given else "")

    def in_shell(self, part: InShell) -> str:
        return self.word(part.otherwise)


def _arguments(tool: Tool) -> dict[str, str]:
    """What the tool calls each option of its operation, in order."""
    names = [name for name in inspect.signature(tool).parameters if name not in ("ctx", "approval")]
    return {RENAMED.get(name, name): name for name in names}


def _given(name: str, value: object) -> str:
    return name if value is None else f"{name}={json.dumps(value, ensure_ascii=False)}"
