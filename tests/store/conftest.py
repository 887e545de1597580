import pytest
from loopback import article

import webspace
from spaces import git


@pytest.fixture(params=["standalone", "nested"])
def stocked(request, site, tmp_path):
    """A space with two sources, the first in its second version."""
    if request.param == "nested":
        git(tmp_path, "init", "-q", "outer")
    with webspace.Space.create(tmp_path / "outer" / "space") as space:
        space.fetch(site.serve("/a", article("Alpha", "The old fare.")))
        space.fetch(site.serve("/a", article("Alpha", "The new fare.")), force=True)
        space.fetch(site.serve("/b", article("Beta")))
        yield space
