"""HTTP connections between one request and the next."""

import trio

from moguls.server.net.transport import Transport

IDLE_TIMEOUT_S = 5.0


class IdleConnections:
    """The connections that wait for another request, oldest first. Any of them can be told to close."""

    def __init__(self) -> None:
        self._addresses: dict[trio.CancelScope, str | None] = {}
        self._by_address: dict[str | None, dict[trio.CancelScope, None]] = {}
        self.closed = False

    async def wait(self, transport: Transport, address: str | None) -> bytes:
        """The first bytes of the next request, or none if the connection is to close."""
        if self.closed:
            return b""
        with trio.move_on_after(IDLE_TIMEOUT_S) as scope:
            self._addresses[scope] = address
            self._by_address.setdefault(address, {})[scope] = None
            try:
                data = await transport.receive()
                if scope in self._addresses:  # Or else its place has just been given away.
                    return data
            finally:
                self._forget(scope)
        return b""

    def close_oldest(self) -> bool:
        """False if there is none."""
        return self._close(next(iter(self._addresses), None))

    def close_oldest_of(self, address: str | None) -> bool:
        return self._close(next(iter(self._by_address.get(address, ())), None))

    def close_all(self) -> None:
        """Those that come later too."""
        self.closed = True
        for scope in list(self._addresses):
            self._close(scope)

    def _close(self, scope: trio.CancelScope | None) -> bool:
        if scope is not None:
            scope.cancel()
            self._forget(scope)
        return scope is not None

    def _forget(self, scope: trio.CancelScope) -> None:
        if scope in self._addresses:
            address = self._addresses.pop(scope)
            del self._by_address[address][scope]
            if not self._by_address[address]:
                del self._by_address[address]
