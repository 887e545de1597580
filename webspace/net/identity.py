"""How webspace introduces itself to servers."""

from __future__ import annotations

import re

from webspace import config
from webspace.errors import WebspaceError
from webspace.settings import Network

_CONTACT = re.compile(r"https?://[^/]+.*|[^@/]+@[^@.]+\.[^@]+")
_FIT_FOR_A_HEADER = re.compile(r"[!-'*-~]{1,200}")


def user_agent(network: Network) -> str:
    """`network.user_agent` with `network.contact` in its brackets, where Wikimedia and others look for it."""
    agent, contact = network.user_agent, network.contact.strip()
    if not contact or contact in agent:
        return agent
    if not (_FIT_FOR_A_HEADER.fullmatch(contact) and _CONTACT.fullmatch(contact)):
        raise WebspaceError(
            "invalid_config",
            "network.contact is not an email address or a URL.",
            "Write just the address, in ASCII, as in you@example.org or https://example.org/you.",
        )
    return f"{agent[:-1]}; {contact})" if agent.endswith(")") else f"{agent} ({contact})"


def lacks_contact(network: Network) -> bool:
    return not re.search(r"@|https?://", user_agent(network))


def how_to_give_contact() -> str:
    return f"Set network.contact to your email address or URL, in {config.config_file()}."
