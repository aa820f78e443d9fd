"""A table as the rest of the server sees it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from moguls.protocol.server_messages import Listing, Welcome
from moguls.server.client import Client
from moguls.server.tables.mail.inbox import Inbox
from moguls.server.tables.mail.letters import Arrive, Depart, Purpose, Query, Question, Visit


class Door:
    """`listing` is what the table last published of itself, and `arriving` counts those who wait outside."""

    __slots__ = ("__weakref__", "arriving", "id", "inbox", "listing")

    def __init__(self, listing: Listing, inbox: Inbox) -> None:
        self.id = listing.table
        self.inbox = inbox
        self.listing = listing
        self.arriving = 0

    async def ask(self, query: Query) -> Any:
        """The table's answer. Raises Refusal."""
        question = Question(query)
        await self.inbox.send(question)
        return await question.wait()

    @asynccontextmanager
    async def seat(
        self, client: Client, purpose: Purpose, welcome: Welcome | None = None
    ) -> AsyncIterator[Visit]:
        """A seat is a scope: however the block is left, the table hears of it, once."""
        visit = Visit(client)
        try:
            self.arriving += 1
            try:
                await self.ask(Arrive(visit, purpose, welcome))
            finally:
                self.arriving -= 1
            yield visit
        finally:
            if not visit.over:
                self.inbox.post(Depart(visit))
