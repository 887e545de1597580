import base64
import socket
import ssl

import pytest
import trustme
from loopback import HTML, article
from socks_server import SocksServer

from webspace import WebspaceError

EVERY_WAY_OUT = """<link rel=stylesheet href=OTHER/css><link rel=preconnect href=OTHER>
<link rel=prefetch href=OTHER/prefetch><img src=OTHER/img><img src=/bounce><iframe src=OTHER/frame></iframe>
<script src=OTHER/script></script><script>
const attempts = [
  fetch('OTHER/fetch'), fetch('/bounce'), fetch('OTHER/tls'.replace('http', 'https')),
  new Promise((done) => { new WebSocket('OTHER/socket'.replace('http', 'ws')).onclose = done }),
  new Promise((done) => { new EventSource('OTHER/events').onerror = done }),
  new Promise((done) => { new Worker('/worker.js').onmessage = done }),
  new Promise((done) => { navigator.serviceWorker.onmessage = done; navigator.serviceWorker.register('/sw.js') }),
  new WebTransport('https://127.0.0.1:UDP/').ready,
  new Promise(async (done) => {
    const peer = new RTCPeerConnection({iceServers: [{urls: 'stun:127.0.0.1:UDP'}]});
    peer.onicegatheringstatechange = () => peer.iceGatheringState == 'complete' && done();
    peer.createDataChannel('x');
    await peer.setLocalDescription(await peer.createOffer());
  }),
];
navigator.sendBeacon('OTHER/beacon'); open('OTHER/popup');
Promise.allSettled(attempts).then(() => document.querySelector('h1').after('All tried.'));
</script>"""  # noqa: E501
WORKER = "new WebSocket('OTHER/worker'.replace('http', 'ws')).onclose = () => postMessage(1)"
SERVICE_WORKER = """oninstall = (event) => event.waitUntil(fetch('OTHER/sw').catch(() => {})
  .then(() => clients.matchAll({includeUncontrolled: true}))
  .then((all) => all.forEach((client) => client.postMessage(1))))"""


@pytest.fixture
def only(open_space, monkeypatch):
    """A space that may reach just these hosts."""
    monkeypatch.delenv("WEBSPACE_NETWORK_ALLOWED_HOSTS")
    return lambda *hosts, **settings: open_space(allow_hosts=hosts, settings=settings)


def serve_every_way_out(site, other, udp_port):
    def aimed(text):
        return text.replace("OTHER", other).replace("UDP", str(udp_port))

    site.serve("/bounce", "", 302, {"Location": f"{other}/redirected"})
    site.serve("/worker.js", aimed(WORKER), headers={"Content-Type": "text/javascript"})
    site.serve("/sw.js", aimed(SERVICE_WORKER), headers={"Content-Type": "text/javascript"})
    return site.serve("/", article("Leaky", aimed(EVERY_WAY_OUT)))


def test_nothing_reaches_a_server_that_is_not_allowed(site, only):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        other = f"http://127.0.0.1:{tcp.getsockname()[1]}"
        url = serve_every_way_out(site, other, udp.getsockname()[1])
        site.serve("/script", article("Leaving", f"<script>location = '{other}'</script>"))
        site.serve(
            "/links", article("Links", f"<a href={other}>Here</a> <a href={other} target=_blank>New</a>")
        )
        space = only(site.host)
        assert "All tried." in space.browse(url, actions=[{"wait_for": "All tried."}]).text
        for address, actions in [
            (other, []),
            (f"{site.base}/bounce", []),
            (f"{site.base}/script", []),
            (f"{site.base}/links", [{"click": "Here"}]),
            (f"{site.base}/links", [{"click": "New"}]),
        ]:
            with pytest.raises(WebspaceError) as caught:
                space.browse(address, actions=actions)
            assert caught.value.code == "ssrf_blocked", (address, actions)
        space.close()
        for listener, take in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                take()


def test_the_same_page_does_reach_a_server_that_is_allowed(site, make_site, only):
    other = make_site()
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        url = serve_every_way_out(site, other.base, udp.getsockname()[1])
        only(site.host, other.host).browse(url, actions=[{"wait_for": "All tried."}])
    ways = (
        "css",
        "img",
        "redirected",
        "frame",
        "script",
        "fetch",
        "socket",
        "events",
        "worker",
        "sw",
        "beacon",
    )
    assert {f"/{way}" for way in ways} <= {hit.path for hit in other.hits}
    assert {hit.headers["host"] for hit in other.hits} == {other.host}
    assert {hit.headers["host"] for hit in site.hits} == {site.host}


def test_traffic_goes_on_through_the_users_proxy_and_is_still_guarded(make_site, only):
    proxy, site, other = make_site(), make_site(), make_site()
    images = f"<img src={other.base}/x><img src=https://{site.host}/secure>"
    proxy.serve(f"{site.base}/", article("By proxy", images))
    space = only(site.host, **{"network.proxy": f"http://ada:pw@{proxy.host}"})
    assert space.browse(f"{site.base}/").title == "By proxy"
    assert site.hits == other.hits == []
    assert ("CONNECT", site.host) in {(hit.method, hit.path) for hit in proxy.hits}
    assert all(site.host in hit.path for hit in proxy.hits)
    assert {hit.headers["proxy-authorization"] for hit in proxy.hits} == {
        f"Basic {base64.b64encode(b'ada:pw').decode()}"
    }


def test_tls_is_tunnelled_and_a_bad_certificate_is_refused(make_site, space):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    site = make_site(tls=context)
    with pytest.raises(WebspaceError) as caught:
        space.browse(site.serve("/", article(), headers=HTML))
    assert (caught.value.code, site.hits) == ("network_error", [])
    assert "ERR_CERT_AUTHORITY_INVALID" in caught.value.message


def test_traffic_goes_through_a_socks_proxy_and_is_still_guarded(make_site, only):
    site, other = make_site(), make_site()
    url = site.serve("/", article("By proxy", f"<img src={other.base}/x>"))
    with SocksServer() as proxy:
        assert only(site.host, **{"network.proxy": f"socks5://{proxy.host}"}).browse(url).title == "By proxy"
    assert (set(proxy.asked), other.hits) == ({("127.0.0.1", site.port)}, [])
