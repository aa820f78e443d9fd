"""A server's URL, resolved once; and plain HTTP requests to the same port."""

import functools
import ipaddress
import random
import socket
import ssl
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, urlsplit

from moguls.loadtest.plan import CannotRun

if TYPE_CHECKING:
    import httpx

_IS_SECURE = {"ws": False, "http": False, "wss": True, "https": True}


class Address(NamedTuple):
    secure: bool
    host: str
    port: int
    authority: str
    path: str
    family: int
    endpoint: Any

    @property
    def is_ipv4_loopback(self) -> bool:
        return self.family == socket.AF_INET and ipaddress.ip_address(self.endpoint[0]).is_loopback

    def http_url(self, path: str) -> str:
        return f"{'https' if self.secure else 'http'}://{self.authority}{self.beside_socket(path)}"

    def request(
        self, path: str, body: bytes | None = None, headers: Mapping[str, str] = {}, timeout_s: float = 2
    ) -> bytes | None:
        """GET, or POST with a `body`. None unless the answer is 200."""
        response = self.response(path, body, headers, timeout_s)
        return response.content if response is not None and response.status_code == 200 else None

    def response(
        self, path: str, body: bytes | None = None, headers: Mapping[str, str] = {}, timeout_s: float = 2
    ) -> "httpx.Response | None":
        """None if there is no answer at all."""
        import httpx  # Here, so that a run which makes no request does not wait for it to load.

        try:
            # Plain HTTP has no use for the certificates, which are slow to load.
            with httpx.Client(
                verify=self.secure and tls_context(), timeout=timeout_s, trust_env=False
            ) as client:
                method = "GET" if body is None else "POST"
                return client.request(method, self.http_url(path), content=body, headers=headers)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError):
            return None

    def beside_socket(self, path: str) -> str:
        """A proxy may serve a node under a prefix, as in `/node1/ws`."""
        return self.path.partition("?")[0].rpartition("/")[0] + path


def other_loopback() -> str:
    """One of this machine's millions of addresses besides 127.0.0.1."""
    return "127." + ".".join(str(random.randint(1, 254)) for _ in range(3))


@functools.cache
def tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


@functools.cache
def resolve(url: str) -> Address:
    """Takes `ws`, `wss`, `http` and `https` URLs, and `host:port`. Without a path it is `/ws`."""
    try:
        parts = urlsplit(url.strip() if "://" in url else f"ws://{url.strip()}")
        if parts.scheme not in _IS_SECURE or not parts.hostname:
            raise ValueError("it should look like ws://127.0.0.1:8000/ws")
        secure = _IS_SECURE[parts.scheme]
        port = parts.port or (443 if secure else 80)
        found = socket.getaddrinfo(parts.hostname, port, type=socket.SOCK_STREAM)
        authority = parts.netloc.rpartition("@")[2].encode("idna").decode()
    except (ValueError, OSError) as error:
        raise CannotRun(f"Cannot use the URL {url!r}: {error}.") from error
    # `localhost` may list ::1 first, while the server listens on 127.0.0.1.
    family, _, _, _, endpoint = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    path = (parts.path if parts.path.strip("/") else "/ws") + (f"?{parts.query}" if parts.query else "")
    return Address(secure, parts.hostname, port, authority, quote(path, "/?&=%:+"), family, endpoint)
