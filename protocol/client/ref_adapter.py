"""Makes a server that ignores `ref` look like one that answers it, for one connection.

A `ping` follows the first `hello`. If its answer comes before any `ref` has, the server ignores them. Each
later request is then followed by a marker, a move that is never legal. The server refuses that only after
it has dealt with the request, so an `error` or `moved` before then is the answer, and none means `ok`.

A `ping` would not do as the marker: a paused server answers it early, and its `rate_limited` has no `id`
to tell it from the request's own.
"""

import trio
from msgspec.structs import replace

from moguls.engine.actions import Offer
from moguls.protocol import client_messages as ask
from moguls.protocol.client.connection import ClientConnection
from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Error, Moved, Ok, Pong, ServerMessage
from moguls.protocol.values import Ref

_EMPTY_OFFER = Offer(to=0)
_MARKERS_ABOVE = 2**52  # No real move's `id` gets this far.
_MARK_AGAIN_S = 0.25
_TOO_FAST = Error(ErrorCode.RATE_LIMITED.value, ErrorCode.RATE_LIMITED.sentence)


class RefAdapter:
    """Send `hello` first, and only one request with a `ref` at a time."""

    def __init__(self, connection: ClientConnection) -> None:
        self._connection = connection
        self._has_refs = False
        self._greeted = self._heard = False
        self._probing = True  # The `ping` after `hello` is unanswered.
        self._ref: Ref | None = None  # Of the request whose answer we have to supply.
        self._marker = _MARKERS_ABOVE  # The `id` of the latest.
        self._news = trio.Event()  # The request has its answer, or its marker was dropped.
        self._pings = 0  # Unanswered.

    async def send(self, message: ask.ClientMessage) -> None:
        """If the server ignores `ref`, a request may return only once it has been answered."""
        if self._has_refs:
            await self._connection.send(message)
        elif message.ref is not None:
            self._ref = message.ref
            await self._connection.send(message)
            await self._follow_up()
        elif not isinstance(message, ask.Ping):
            await self._connection.send(message)
        elif self._ref is None:  # A ping behind the marker could not be accounted for in time.
            self._pings += 1
            await self._connection.send(message)

    async def receive(self) -> ServerMessage:
        while True:
            message = self._adapt(await self._connection.receive())
            self._heard = True
            if message is not None:
                return message

    async def _follow_up(self) -> None:
        if not self._greeted:
            self._greeted = True
            await self._connection.send(ask.Ping())
            return
        while self._ref is not None:
            self._marker += 1
            self._news = trio.Event()
            await self._connection.send(ask.Act(self._marker, _EMPTY_OFFER))
            await self._news.wait()
            if self._ref is not None:
                await trio.sleep(_MARK_AGAIN_S)

    def _adapt(self, message: ServerMessage) -> ServerMessage | None:
        self._has_refs |= isinstance(message, Ok | Error | Moved) and message.ref is not None
        too_fast = isinstance(message, Error) and message.code == _TOO_FAST.code and message.id is None
        # The very first message is about `hello`.
        if self._probing and self._heard and (too_fast or isinstance(message, Pong)):
            self._probing = False
            return self._confirm() if self._marker == _MARKERS_ABOVE else None
        if self._has_refs:
            return message
        match message:
            case Error(id=int(move_id)) if _MARKERS_ABOVE < move_id <= self._marker:
                if move_id < self._marker:
                    return None
                self._news.set()
                return None if message.code == ErrorCode.RATE_LIMITED else self._confirm()
            case _ if self._pings and (too_fast or isinstance(message, Pong)):
                self._pings -= 1
            case Pong() if self._ref is not None:
                # One too many, so the `rate_limited` that we put down to its ping was the request's.
                return replace(_TOO_FAST, ref=self._take_ref())
            case Error(id=None) | Moved():
                return replace(message, ref=self._take_ref())
        return message

    def _confirm(self) -> Ok | None:
        ref = self._take_ref()
        return None if ref is None or self._has_refs else Ok(ref)

    def _take_ref(self) -> Ref | None:
        ref, self._ref = self._ref, None
        self._marker += 1  # The next request may be under way before it has a marker of its own.
        self._news.set()
        return ref
