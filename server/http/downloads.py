"""JSON answers that grow with a game's length. They are built piece by piece, as the client reads them.

Each piece is charged to the client's address and waits its turn at the store, so addresses share it evenly.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from math import inf
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import trio
from msgspec.json import encode
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from moguls.server import costs
from moguls.server.http.responses import text_response
from moguls.server.log import get_logger
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.interface import DamagedTable, StoreError
from moguls.server.table.saved.formats import Unreadable

T = TypeVar("T")
# A JSON object. A value that is an iterator stands for the list of all that it yields, apart from None.
Fields = Iterable[tuple[str, Any]]
Source = Callable[[], Response | Fields]

DOWNLOADS_AT_ONCE = 12  # For one address.
_ITEMS_IN_A_PIECE = 50
_SENT_WHOLE_BYTES = 128 * 1024  # Up to here an answer has a Content-Length, and damage gets a 500.
_HEADERS = [(b"content-type", b"application/json")]

_log = get_logger()


class Downloads:
    def __init__(self, store: AsyncStore, by_address: bool) -> None:
        self._store, self._at_once = store, DOWNLOADS_AT_ONCE if by_address else inf
        self._readers = trio.CapacityLimiter(1)  # The store's other readers are for the players.
        self._slots: WeakValueDictionary[str, trio.CapacityLimiter] = WeakValueDictionary()

    def answer(self, table: str, source: Source) -> ASGIApp:
        """`source` and the iterators that it returns may read the store."""
        return partial(self._answer, table, source)

    async def read(self, scope: Scope, cost: float, function: Callable[[], T]) -> T:
        await scope["budget"].wait(cost)
        async with self._readers:
            return await self._store.call(function)

    async def _answer(self, table: str, source: Source, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._slots.setdefault(scope["client"][0], trio.CapacityLimiter(self._at_once)):
            try:
                found = await self.read(scope, costs.STORE_READ, source)
                if not isinstance(found, Response):
                    pieces, body = _pieces(found), b""
                    while piece := await self._next(scope, pieces):
                        if len(body := body + piece) > _SENT_WHOLE_BYTES:
                            return await self._stream(table, body, pieces, scope, send)
                    found = Response(body, media_type="application/json")
            except (Unreadable, DamagedTable) as error:
                _log_damage(table, error)
                found = text_response(500, f"That game cannot be read: {error}.")
            return await found(scope, receive, send)

    async def _stream(self, table: str, body: bytes, rest: Iterator[bytes], scope: Scope, send: Send) -> None:
        """If the peer or the store goes away, the answer lacks its end, and so the connection closes."""
        await send({"type": "http.response.start", "status": 200, "headers": list(_HEADERS)})
        with suppress(ConnectionError, StoreError):
            try:
                while body:
                    await send({"type": "http.response.body", "body": body, "more_body": True})
                    body = b"" if scope["method"] == "HEAD" else await self._next(scope, rest)
                await send({"type": "http.response.body", "body": b""})
            except (Unreadable, DamagedTable) as error:
                _log_damage(table, error)

    async def _next(self, scope: Scope, pieces: Iterator[bytes]) -> bytes:
        """Empty only at the end."""
        while True:
            piece = await self.read(scope, costs.DOWNLOAD_PIECE, lambda: next(pieces, None))
            if piece != b"":
                return piece or b""


def _pieces(fields: Fields) -> Iterator[bytes]:
    """The object's JSON. Each piece takes a bounded time, and may be empty."""
    piece = b"{"
    for number, (key, value) in enumerate(fields):
        piece += b"," * (number > 0) + encode(key) + b":"
        if not isinstance(value, Iterator):
            piece += encode(value)
            continue
        piece, comma = piece + b"[", b""
        while batch := list(islice(value, _ITEMS_IN_A_PIECE)):
            if items := encode([item for item in batch if item is not None])[1:-1]:
                piece, comma = piece + comma + items, b","
            if len(batch) == _ITEMS_IN_A_PIECE:
                yield piece
                piece = b""
        piece += b"]"
    yield piece + b"}"


def _log_damage(table: str, error: Exception) -> None:
    _log.error("table.unreadable", table=table, cause=str(error))
