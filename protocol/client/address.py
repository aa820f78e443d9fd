"""Where a server's WebSocket may be, given the address that someone wrote."""

from urllib.parse import urlsplit


def socket_urls(url: str) -> list[str]:
    """The likelier first. `/moguls/` may be a proxy's prefix or the socket's own path: only trying tells."""
    parts = urlsplit(url)
    below = parts._replace(path=parts.path.removesuffix("/") + "/ws").geturl()
    if parts.path in ("", "/"):
        return [below]
    if parts.path.endswith("/ws"):
        return [url]
    return [below, url] if parts.path.endswith("/") else [url, below]
