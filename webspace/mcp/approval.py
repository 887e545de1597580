"""Ask the user, never the model, before a request that changes something."""

from __future__ import annotations

from typing import Annotated, Any

from mcp.server.elicitation import AcceptedElicitation, ElicitationResult
from mcp.server.mcpserver import Context, Elicit, Resolve
from pydantic import BaseModel, Field

from webspace.capture.files.request import confirmation
from webspace.errors import WebspaceError
from webspace.mcp.calls import calls_of


class Answer(BaseModel):
    confirm: bool = Field(default=True, description="Send this request")


def _ask(
    ctx: Context[Any, Any], url: str, method: str, headers: Any, json: Any, form: Any, multipart: Any
) -> Elicit[Answer] | None:
    """None when there is nothing to ask or nobody to ask. The operation then sends only a GET."""
    offered = ctx.client_capabilities and ctx.client_capabilities.elicitation
    if not offered or (offered.form is None and offered.url is not None):
        return None
    parts = {"method": method, "headers": headers, "json": json, "form": form, "multipart": multipart}
    try:
        question = confirmation(calls_of(ctx).space._context, url, **parts)
    except WebspaceError:
        return None
    return Elicit(f"The agent wants to send:\n{question}", Answer) if question else None


#: The SDK fills in a parameter of this type. A model cannot see it or set it.
Approval = Annotated[ElicitationResult[Answer], Resolve(_ask)]


def verdict(approval: ElicitationResult[Answer]) -> bool | None:
    """What the user said, or None if they were not asked."""
    if not isinstance(approval, AcceptedElicitation):
        return False
    return approval.data.confirm if approval.data else None
