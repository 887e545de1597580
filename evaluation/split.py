"""Which items of a public set are set aside: they are scored, and nobody reads their misses."""

import hashlib


def is_set_aside(site_or_document: str) -> bool:
    """True for a third of all names. A set can grow, and no item changes sides."""
    return int(hashlib.sha256(site_or_document.encode()).hexdigest(), 16) % 3 == 0
