from ipaddress import ip_network

import pytest

from moguls.server.addresses import canonical_origin, client_address
from tests.support.peer import Rejected

PROXIES = (ip_network("10.0.0.0/8"),)


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "address"),
    [
        ("192.0.2.1", ["203.0.113.5"], "192.0.2.1"),
        ("10.0.0.1", ["203.0.113.5"], "203.0.113.5"),
        ("10.0.0.1", ["198.51.100.1", "203.0.113.5", "10.0.0.2"], "203.0.113.5"),
        ("10.0.0.1", ["no address"], "10.0.0.1"),
        ("10.0.0.1", ["203.0.113.5:51234"], "203.0.113.5"),
        ("10.0.0.1", ["198.51.100.1:1", "203.0.113.5:2", "10.0.0.2:3"], "203.0.113.5"),
        ("10.0.0.1", ["[2001:db8::1]:443"], "2001:db8::/64"),
        ("10.0.0.1", ["[2001:db8::1]"], "2001:db8::/64"),
        ("10.0.0.1", ["[::ffff:203.0.113.5]:443"], "203.0.113.5"),
        ("10.0.0.1", ["2001:db8:0:1:2:3:4:5:51234"], "2001:db8:0:1::/64"),
        ("10.0.0.1", ["203.0.113.5", "unknown:80"], "10.0.0.1"),
        ("192.0.2.1", ["203.0.113.5:51234"], "192.0.2.1"),
        ("10.0.0.1", [], "10.0.0.1"),
        ("::ffff:10.0.0.1", ["2001:db8::1:2"], "2001:db8::/64"),
    ],
)
def test_only_trusted_proxies_are_believed(peer, forwarded_for, address):
    assert client_address(peer, forwarded_for, PROXIES) == address


@pytest.mark.parametrize("scheme", ["htps", "htp", "httpss", "ttps", "hptts", "httos", "htto", "HTTSP"])
def test_an_origin_with_a_misspelt_scheme_is_refused(scheme):
    with pytest.raises(ValueError, match="did you mean https://"):
        canonical_origin(f"{scheme}://example.com")


@pytest.mark.parametrize(
    "scheme", ["capacitor", "tauri", "ionic", "httpsionic", "app", "chrome-extension", "moz-extension"]
)
def test_an_app_may_have_a_scheme_of_its_own(scheme):
    assert canonical_origin(f"{scheme}://localhost/") == f"{scheme}://localhost"


@pytest.mark.config(per_address=1, trusted_proxies=PROXIES)
async def test_behind_a_proxy_each_forwarded_address_has_its_own_limit(world):
    for number in range(20):
        await world.connect(address="10.0.0.1", headers=[("X-Forwarded-For", f"203.0.113.{number}")])
    with pytest.raises(Rejected, match="429"):
        await world.connect(address="10.0.0.1", headers=[("X-Forwarded-For", "203.0.113.0")])


@pytest.mark.config(origins=frozenset({canonical_origin("HTTPS://Games.Example:443/")}))
async def test_with_a_list_only_its_pages_our_own_and_native_clients_connect(world):
    await world.connect()
    for origin in ("https://games.example", "http://localhost"):
        await world.connect(headers=[("Origin", origin)])
    for origin in ("https://games.example.org", "http://games.example", "null"):
        with pytest.raises(Rejected, match="403"):
            await world.connect(headers=[("Origin", origin)])
