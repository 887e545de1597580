import os
from contextlib import asynccontextmanager

import mcp
import pytest

from spaces import WEBSPACE


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Agent:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    async def refusal(self, tool, **arguments):
        """The code of the error that the call has to end in."""
        result = await self.client.call_tool(tool, arguments)
        text = result.content[0].text
        assert result.is_error, text
        assert text.rpartition("\nNext step: ")[2].strip(), text
        return text.partition("\n")[0].removeprefix("Error: ")


@pytest.fixture
def connect(space):
    """Start the installed server on the space, and talk to it with the SDK's client."""

    @asynccontextmanager
    async def connected(*flags, env=None, **options):
        arguments = ["--space", str(space.path), "mcp", *flags]
        server = mcp.StdioServerParameters(command=WEBSPACE, args=arguments, env=os.environ | (env or {}))
        async with mcp.Client(server, **options) as client:
            yield Agent(client)

    return connected
