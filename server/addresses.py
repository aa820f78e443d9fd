"""Where a request comes from: the address that limits count, and the page that opened it."""

from collections.abc import Collection, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from urllib.parse import urlsplit

Network = IPv4Network | IPv6Network


def _parse(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def is_trusted(peer: str, proxies: Collection[Network]) -> bool:
    return bool(proxies) and (address := _parse(peer)) is not None and any(address in net for net in proxies)


def is_loopback(host: str) -> bool:
    return (address := _parse(host)) is not None and address.is_loopback


def client_address(peer: str, forwarded_for: Sequence[str], proxies: Collection[Network]) -> str:
    """The nearest hop that is no trusted proxy. IPv6 counts by /64, since one subscriber has a whole one."""
    for hop in reversed(forwarded_for):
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
    default_port = {"http": 80, "https": 443}.get(url.scheme)
    place = url.netloc.rpartition(":")[0] if url.port and url.port == default_port else url.netloc
    return f"{url.scheme}://{place}"


def origin_allowed(origin: str | None, host: str, allowed: Collection[str]) -> bool:
    """With a list, only its pages and the server's own may connect. Native clients send no origin."""
    if not allowed or origin is None:
        return True
    origin = origin.lower()
    return origin in allowed or origin.partition("://")[2] == host.lower()
