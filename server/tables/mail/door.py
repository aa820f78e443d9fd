"""A table as the rest of the server sees it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from moguls.protocol.server_messages import Listing, Welcome
from moguls.server.connection import Connection
from moguls.server.tables.mail.inbox import Inbox
from moguls.server.tables.mail.letters import Arrive, Depart, Purpose, Query, Question, Visit


class Door:
    """`listing` is what the table last published of itself."""

    __slots__ = ("__weakref__", "_knocks", "id", "inbox", "listing")

    def __init__(self, listing: Listing, inbox: Inbox) -> None:
        self.id = listing.table
        self.inbox = inbox
        self.listing = listing
        self._knocks: list[Question] = []

    @property
    def arriving(self) -> int:
        """How many wait outside. One who has been answered is in the listing, even before waking."""
        return sum(not knock.answered for knock in self._knocks)

    async def ask(self, query: Query) -> Any:
        """The table's answer. Raises Refusal."""
        return await self._put(Question(query))

    async def _put(self, question: Question) -> Any:
        await self.inbox.send(question)
        return await question.wait()

    async def _knock(self, question: Question) -> None:
        self._knocks.append(question)
        try:
            await self._put(question)
        finally:
            self._knocks.remove(question)

    @asynccontextmanager
    async def seat(
        self, client: Connection, purpose: Purpose, welcome: Welcome | None = None
    ) -> AsyncIterator[Visit]:
        """A seat is a scope: however the block is left, the table hears of it, once."""
        visit = Visit(client)
        try:
            await self._knock(Question(Arrive(visit, purpose, welcome)))
            yield visit
        finally:
            if not visit.over:
                self.inbox.post(Depart(visit))
