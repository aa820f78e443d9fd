"""What is said on one link: `hello`, the return to the table, and then the requests, one at a time."""

import random
import secrets
from typing import TYPE_CHECKING

import trio

from moguls.protocol import client_messages as ask
from moguls.protocol.client.link import ANSWER_WITHIN_S, Link
from moguls.protocol.client.requests import CHANGES_TABLE, Request
from moguls.protocol.errors import CloseCode, ErrorCode
from moguls.protocol.server_messages import Error, Left, Moved, Pong, ServerMessage, TableInfo

if TYPE_CHECKING:
    from moguls.protocol.client.session import Session

PING_EVERY_S = 10.0
_LONGEST_WAIT_S = 2.0
_TRIES_WHILE_UNAVAILABLE = 8


def backoff_s(failures: int) -> float:
    """The wait after so many failures in a row. The jitter keeps a crowd from returning all at once."""
    return min(0.1 * 2.0 ** min(failures, 10), _LONGEST_WAIT_S) * random.uniform(0.5, 1)


class Conversation:
    def __init__(self, session: "Session", link: Link) -> None:
        self._session = session
        self._view = session.view
        self._link = link
        self._in_flight: Request | None = None
        self._seeded: str | None = None  # The table that has been offered our entropy.
        self._table_seen = False

    async def hold(self) -> str:
        """Go on until the link fails, or until the server names another node: then return its URL."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._speak)
            nursery.start_soon(self._keep_checking)
            url = await self._listen()
            nursery.cancel_scope.cancel()
        await self._link.close(CloseCode.GOING_AWAY)
        return url

    async def _listen(self) -> str:
        while not isinstance(message := await self._link.receive(), Moved):
            was_stale = self._view.stale
            self._take(message)
            # A `sync` can itself be refused, so each pong asks again.
            if self._view.stale and (not was_stale or isinstance(message, Pong)):
                await self._link.send(ask.Sync())
        return message.url

    def _take(self, message: ServerMessage) -> None:
        if not self._view.apply(message):
            return
        self._table_seen |= isinstance(message, TableInfo | Left)
        if isinstance(message, Error) and message.code == ErrorCode.DUPLICATE:
            self._view.stale = True  # We have missed a move of our own.
        if self._in_flight:
            self._in_flight.hear(message)
        self._session.announce(message)

    async def _keep_checking(self) -> None:
        while True:
            await trio.sleep(PING_EVERY_S)
            await self._link.require_life()
            # An `error` has no id, so one that a ping earned could be taken for a request's.
            if self._view.game and (self._view.stale or not self._in_flight):
                await self._link.send(ask.Ping())

    async def _speak(self) -> None:
        session = self._session
        with trio.fail_after(3 * ANSWER_WITHIN_S):
            await self._greet()
        await self._add_entropy()
        session.came_online()
        while True:
            request = await session.next_request()
            await self._exchange(request)
            await self._add_entropy()  # Before the caller goes on, for its next call may be `start`.
            session.finish(request)

    async def _greet(self) -> None:
        view = self._view
        view.stale = view.game is not None
        hello = Request(self._session.hello)
        await self._exchange(hello)
        if hello.refusal:
            raise hello.refusal
        if view.me and view.me.table:
            await self._session.wait_until(lambda: self._table_seen and (view.whole or not view.table))
        elif table := view.table_id:
            await self._watch_again(table)

    async def _watch_again(self, table: str) -> None:
        """We had a table but have no seat: we were watching, or stayed away past the grace."""
        if isinstance(self._session.unanswered, CHANGES_TABLE):
            self._view.forget_table()
            return
        watch = Request(ask.Watch(table))
        await self._exchange(watch)
        if watch.refusal and watch.refusal.code == ErrorCode.NO_SUCH_TABLE:
            self._take(Left("expired"))
        elif watch.refusal:
            raise watch.refusal

    async def _add_entropy(self) -> None:
        table = self._view.table
        if table and table.status == "lobby" and self._view.own_seat and table.table != self._seeded:
            self._seeded = table.table
            # A refusal means that the game has begun without it.
            await self._exchange(Request(ask.AddEntropy(secrets.token_hex(16))))

    async def _exchange(self, request: Request) -> None:
        tries = 0
        while request.prepare(self._view):
            request.heard = trio.Event()
            self._in_flight = request
            await self._link.send(request.message)
            await request.heard.wait()
            self._in_flight = None
            code = request.refusal and request.refusal.code
            patient = code == ErrorCode.UNAVAILABLE and tries < _TRIES_WHILE_UNAVAILABLE
            if code != ErrorCode.RATE_LIMITED and not patient:
                return
            await trio.sleep(backoff_s(tries))
            tries += 1
