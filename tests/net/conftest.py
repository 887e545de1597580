import ssl
from contextlib import ExitStack, closing

import pytest
import trustme

from webspace.clock import Deadline
from webspace.net.client import Client
from webspace.net.guard import Guard
from webspace.settings import Network


@pytest.fixture
def tls_site(make_site, tmp_path):
    """Makes a site with an authority of its own, and gives it with the environment that trusts it."""

    def make(name="127.0.0.1"):
        authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(name).configure_cert(context)
        site = make_site(tls=context)
        authority.cert_pem.write_to_path(pem := tmp_path / f"authority-{site.port}.pem")
        return site, {"SSL_CERT_FILE": str(pem)}

    return make


@pytest.fixture
def get():
    """GET with a client for which every name is at `addresses`, so that nothing leaves loopback."""
    with ExitStack() as clients:

        def send(url, addresses=("127.0.0.1",), seconds=30, **options):
            client = Client(Network(), Guard(["127.0.0.0/8"], False, lambda _: list(addresses)))
            return clients.enter_context(closing(client)).request("GET", url, Deadline(seconds), **options)

        yield send
