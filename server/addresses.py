"""Where a request comes from: the address that limits count, and the page that opened it."""

import difflib
import re
from collections.abc import Collection, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from urllib.parse import urlsplit

Network = IPv4Network | IPv6Network

_WEB_PORTS = {"http": 80, "https": 443}


def _parse(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def _without_port(hop: str) -> str:
    """Some proxies, such as Azure's, forward `203.0.113.5:51234` or `[2001:db8::1]:443`."""
    return hop if _parse(hop) else re.sub(r":\d{1,5}$", "", hop).removeprefix("[").removesuffix("]")


def is_trusted(peer: str, proxies: Collection[Network]) -> bool:
    return bool(proxies) and (address := _parse(peer)) is not None and any(address in net for net in proxies)


def is_loopback(host: str) -> bool:
    return (address := _parse(host)) is not None and address.is_loopback


def client_address(peer: str, forwarded_for: Sequence[str], proxies: Collection[Network]) -> str:
    """The nearest hop that is no trusted proxy. IPv6 counts by /64, since one subscriber has a whole one."""
    for hop in map(_without_port, reversed(forwarded_for)):
        if not is_trusted(peer, proxies) or _parse(hop) is None:
            break
        peer = hop
    address = _parse(peer)
    if isinstance(address, IPv6Address) and not address.is_loopback:
        return str(IPv6Network((int(address), 64), strict=False))
    return str(address or peer)


def canonical_origin(text: str) -> str:
    """An origin as a browser sends it. Raises ValueError for what is none."""
    url = urlsplit(text.strip().lower())
    has_more = url.path not in ("", "/") or url.query or url.username
    if url.scheme in ("", "ws", "wss") or not url.hostname or has_more:
        raise ValueError(f"{text!r} is not an origin such as https://example.com")
    if "*" in url.netloc or not url.netloc.isascii():
        raise ValueError(f"{text!r} would match no page: name each origin, in ASCII and with no wildcards")
    if _is_misspelt(url.scheme):
        raise ValueError(f"{text!r} would match no page: did you mean https:// or http://?")
    default_port = _WEB_PORTS.get(url.scheme)
    place = url.netloc.rpartition(":")[0] if url.port and url.port == default_port else url.netloc
    return f"{url.scheme}://{place}"


def _is_misspelt(scheme: str) -> bool:
    """An app may have any scheme, such as `capacitor`, so only what is nearly the web's is a slip."""
    is_near = set(scheme) <= set("https") or difflib.get_close_matches(scheme, _WEB_PORTS, cutoff=0.75)
    return bool(is_near) and scheme not in _WEB_PORTS


def origin_allowed(origin: str | None, host: str, allowed: Collection[str]) -> bool:
    """With a list, only its pages and the server's own may connect. Native clients send no origin."""
    if not allowed or origin is None:
        return True
    origin = origin.lower()
    return origin in allowed or origin.partition("://")[2] == host.lower()
