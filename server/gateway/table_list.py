"""The live list of public tables. Each follower gets one page, and gets it again only when it changes."""

from collections.abc import Collection
from itertools import chain, islice

import trio
from msgspec.structs import replace

from moguls.protocol.client_messages import ListTables
from moguls.protocol.server_messages import Listing, Tables
from moguls.protocol.values import Status
from moguls.server import costs
from moguls.server.actors.registry import Registry
from moguls.server.cluster.interface import Cluster
from moguls.server.connection import Audience, Connection

PAGE_TABLES = 20
REFRESH_S = 1.0


class TableList:
    def __init__(self, registry: Registry, cluster: Cluster) -> None:
        self._registry = registry
        self._cluster = cluster
        # What each connection asked for, and what it last got.
        self._followers: dict[Connection, tuple[ListTables, Tables]] = {}

    async def follow(self, connection: Connection, wanted: ListTables) -> None:
        await self._cluster.refresh_listings()
        page = self._page(wanted)
        self._followers[connection] = replace(wanted, ref=None), page
        connection.send(page)

    def unfollow(self, connection: Connection) -> None:
        self._followers.pop(connection, None)

    async def run(self) -> None:
        while True:
            await trio.sleep(REFRESH_S)
            if self._followers:
                await self._cluster.refresh_listings()
            pages: dict[ListTables, tuple[Tables, list[Connection]]] = {}
            for connection, (wanted, seen) in self._followers.items():
                connection.budget.charge(costs.TABLE_LIST)
                if wanted not in pages:
                    pages[wanted] = self._page(wanted), []
                page, behind = pages[wanted]
                if page != seen:
                    behind.append(connection)
                    self._followers[connection] = wanted, page
            for page, behind in pages.values():
                Audience(behind).send(page)

    def _page(self, wanted: ListTables) -> Tables:
        statuses: tuple[Status, ...] = (wanted.status,) if wanted.status else ("lobby", "running")
        parts: list[Collection[Listing]] = []
        for status in statuses:
            parts.append(self._registry.public[status].values())
            parts.append([listing for listing in self._cluster.listings() if listing.status == status])
        total = sum(map(len, parts))
        first = wanted.page * PAGE_TABLES
        tables = list(islice(chain(*parts), first, first + PAGE_TABLES)) if first < total else []
        return Tables(wanted.page, max(1, -(-total // PAGE_TABLES)), total, tables)
