import ada_url
import turbohtml
from hypothesis import given, settings, strategies as st

from webspace.extract.elements.links import Addresses

BASES = ["https://e.org", "https://e.org/a/b.html?x=/y#/z", "http://e.org:8080/a/"]
PIECES = ["a", "B1", "_", "-", ".", "..", "/", "/", "?", "#", "=", "&", "%20", "~", "+", ",", "@"]


@settings(max_examples=1000, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(BASES), st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join))
def test_the_shortcuts_agree_with_the_url_parser(base, address):
    if not address.startswith("//"):
        assert Addresses(turbohtml.parse(""), base).resolve(address) == ada_url.join_url(base, address)
