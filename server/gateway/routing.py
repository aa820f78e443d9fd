"""Which table a request leads to, and whether that is on another node."""

from typing import NamedTuple

from moguls.protocol.client_messages import Create
from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Welcome
from moguls.server.refusal import Refusal
from moguls.server.services import Services
from moguls.server.tables.directory import Directory
from moguls.server.tables.lobby import QUICK_SETTINGS
from moguls.server.tables.mail.door import Door
from moguls.server.tables.mail.letters import Purpose


class Errand(NamedTuple):
    """A table to go to. A `quick` one may be swapped for another."""

    door: Door
    purpose: Purpose
    welcome: Welcome | None = None
    quick: bool = False


class Elsewhere(Exception):
    """Becomes `moved`."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.url = url


class Router:
    def __init__(self, services: Services, directory: Directory) -> None:
        self._services = services
        self._directory = directory

    async def find(self, table: str) -> Door | None:
        doors = self._directory.doors
        while table not in doors:
            with self._directory.until_restored(table):
                if url := await self._services.cluster.locate(table):
                    raise Elsewhere(url)
                break
        return doors.get(table)

    async def require(self, table: str) -> Door:
        # Ids are in lower case, and people pass them on by hand.
        name = table.strip().lower()
        if not (name.isascii() and name.isalnum()) or (door := await self.find(name)) is None:
            raise Refusal(ErrorCode.NO_SUCH_TABLE)
        return door

    async def require_joinable(self, table: str) -> Door:
        """The table decides; this only spares a player from leaving one table for another that is shut."""
        door = await self.require(table)
        self._services.require_store()
        if door.listing.status != "lobby":
            raise Refusal(ErrorCode.ALREADY_STARTED)
        if door.listing.players >= door.listing.settings.max_players:
            raise Refusal(ErrorCode.TABLE_FULL)
        return door

    async def seat_of(self, player: str) -> Door | None:
        keeper = self._services.keeper
        table = await keeper.ask(keeper.store.seat_of, player)
        return None if table is None else await self.find(table)

    def check_create(self, create: Create, address: str) -> None:
        if create.anywhere:
            self._prefer_quieter_node()
        self._directory.require_room(address)

    def _prefer_quieter_node(self) -> None:
        self._services.require_store()  # Without it, what we know of the others is stale.
        own_tables = len(self._directory.doors) if self._directory.accepting else None
        if url := self._services.cluster.quieter_node(own_tables):
            raise Elsewhere(url)

    def create(self, create: Create, address: str) -> Errand:
        return Errand(self._directory.open(create.settings, address), "join")

    async def check_quick_match(self, address: str) -> None:
        self._services.require_store()
        directory, cluster = self._directory, self._services.cluster
        if directory.quick_table() is None:
            await cluster.refresh_listings()
        if directory.quick_table() is None:
            if url := cluster.node_with_quick_match():
                raise Elsewhere(url)
            if not directory.accepting:
                self._prefer_quieter_node()
            directory.require_room(address)

    def quick_match(self, address: str) -> Errand:
        door = self._directory.quick_table() or self._directory.open(QUICK_SETTINGS, address, quick=True)
        return Errand(door, "join", quick=True)
