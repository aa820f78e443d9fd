"""A server's URL, resolved once; and plain HTTP requests to the same port."""

import functools
import http.client
import socket
import ssl
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from moguls.loadtest.plan import CannotRun

_IS_SECURE = {"ws": False, "http": False, "wss": True, "https": True}


class Address(NamedTuple):
    secure: bool
    host: str
    port: int
    authority: str
    path: str
    family: int
    endpoint: Any

    def http_url(self, path: str) -> str:
        return f"{'https' if self.secure else 'http'}://{self.authority}{self._beside_socket(path)}"

    def request(
        self, path: str, body: bytes | None = None, headers: Mapping[str, str] = {}, timeout_s: float = 2
    ) -> bytes | None:
        """GET, or POST with a `body`. None unless the answer is 200."""
        connection = (
            http.client.HTTPSConnection(self.host, self.port, timeout=timeout_s, context=tls_context())
            if self.secure
            else http.client.HTTPConnection(self.host, self.port, timeout=timeout_s)
        )
        try:
            connection.request("GET" if body is None else "POST", self._beside_socket(path), body, headers)
            with connection.getresponse() as response:
                return response.read() if response.status == 200 else None
        except (OSError, ValueError, http.client.HTTPException):
            return None
        finally:
            connection.close()

    def _beside_socket(self, path: str) -> str:
        """A proxy may serve a node under a prefix, as in `/node1/ws`."""
        return self.path.partition("?")[0].rpartition("/")[0] + path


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
