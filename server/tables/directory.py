"""The tables of this node: opening them, restoring them, and finding their doors."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from heapq import nsmallest

import msgspec
import structlog
import trio

from moguls.engine import Board, Game, commitment
from moguls.engine.bots import prepare
from moguls.engine.chance import SECRET_BYTES
from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Listing
from moguls.protocol.values import Level, Settings, Status
from moguls.server.limits import Quota
from moguls.server.refusal import Refusal
from moguls.server.services import Services
from moguls.server.store.interface import StoredTable, StoreError
from moguls.server.table.saved.formats import Head
from moguls.server.table.saved.history import History, stored_board
from moguls.server.tables import lobby, presence
from moguls.server.tables.mail.door import Door
from moguls.server.tables.mail.inbox import Inbox
from moguls.server.tables.mail.letters import Stop
from moguls.server.tables.play import Play
from moguls.server.tables.room import Room, listing_of
from moguls.server.tables.table import Table

_log = structlog.get_logger()


class Directory:
    """`public` has the listings of the tables that are not private, by status and oldest first."""

    def __init__(self, services: Services, nursery: trio.Nursery) -> None:
        config = services.config
        self.doors: dict[str, Door] = {}
        self.public: dict[Status, dict[str, Listing]] = {"lobby": {}, "running": {}, "finished": {}}
        self._services = services
        self._nursery = nursery
        self._quota = Quota(config.max_tables, config.per_address)
        self._quick: dict[str, Door] = {}
        self._boards = {config.board.digest: config.board}
        self._claimed: dict[str, StoredTable] = {}  # Ours, and still to be restored.
        self._adopting = trio.Lock()
        self._stopping = False
        self._searches: dict[str, set[trio.CancelScope]] = {}  # By the table sought.
        self._one_ended = trio.lowlevel.ParkingLot()
        prepare(config.board)

    @property
    def accepting(self) -> bool:
        """Whether `require_room` would pass an address that has no tables."""
        services = self._services
        return not (services.keeper.paused or services.draining or services.overloaded or self._quota.is_full)

    def require_room(self, address: str) -> None:
        """Running games come first: a new table is the one thing that a busy server can do without."""
        services = self._services
        services.require_store()
        if services.draining:
            raise Refusal(ErrorCode.DRAINING)
        if services.overloaded:
            raise Refusal(ErrorCode.OVERLOADED)
        if not self._quota.has_room(address):
            whose = "This server" if self._quota.is_full else "Your address"
            raise Refusal(ErrorCode.TOO_MANY_TABLES, f"{whose} has as many tables as it may.")

    def open(self, settings: Settings, address: str, bots: Sequence[Level] = (), quick: bool = False) -> Door:
        """A new lobby. It is stored when its first player joins, and closes if none does."""
        self.require_room(address)
        services, board = self._services, self._services.config.board
        secret = services.random_bytes(SECRET_BYTES)
        head = Head(services.new_id(), "lobby", settings, board.digest, secret, quick=quick)
        for level in bots:
            lobby.seat_bot(head, services.new_id(), level)
        shown = msgspec.to_builtins(settings)
        _log.info("table.created", table=head.table, settings=shown, commitment=commitment(secret))
        return self._launch(head, board, address, lambda room: None)

    def quick_table(self) -> Door | None:
        """A quick match with a seat to spare."""
        if self._services.draining:
            return None
        for door in self._quick.values():
            spare = door.listing.settings.max_players - door.listing.players - door.arriving
            if spare > 0 and door.inbox.closed is None:
                return door
        return None

    def _rematch(self, head: Head, address: str) -> Door:
        door = self.doors.get(head.rematch or "")
        if door is not None and door.listing.status == "lobby" and door.inbox.closed is None:
            return door
        return self.open(head.settings, address, [member.bot for member in head.members if member.bot])

    async def adopt(self) -> int:
        """Run the live tables that no server runs. Returns how many."""
        adopted = 0
        async with self._adopting:
            while stored := await self._next_claimed():
                try:
                    await self._restore(stored)
                    adopted += stored.table in self.doors
                except StoreError:
                    raise
                except Exception as error:
                    _log.error("table.unreadable", table=stored.table, cause=str(error))
                self._claimed.pop(stored.table, None)
        return adopted

    async def _next_claimed(self) -> StoredTable | None:
        services = self._services
        if not self._claimed and not services.draining:
            claimed = await services.keeper.ask(services.keeper.store.claim)
            self.abandon(stored.table for stored in claimed)  # Should an old self still be running.
            self._claimed = {stored.table: stored for stored in claimed}
        return None if self._stopping else next(iter(self._claimed.values()), None)

    async def _restore(self, stored: StoredTable) -> None:
        history = History(stored)
        head, keeper = history.head, self._services.keeper
        if head.board not in self._boards:
            self._boards[head.board] = await keeper.ask(stored_board, keeper.store, head.board)
            if self._stopping or head.table not in self._claimed:
                return

        def resume(room: Room) -> Play | None:
            presence.await_everyone(room)
            if head.status == "lobby":
                lobby.count_down(room)
                return None
            position = history.position()
            room.seq = position.seq
            game = Game.restore(room.board, head.rules, head.seed, position.state, position.hidden)
            return Play(room, game, position.last_ids, (entry.events for entry in history.entries.values()))

        self._launch(head, self._boards[head.board], None, resume)
        seq = max(history.entries, default=0)
        _log.info("table.restored", table=head.table, seq=seq, status=head.status)
        for search in self._searches.get(head.table, ()):
            search.cancel()

    @contextmanager
    def until_restored(self, table: str) -> Iterator[None]:
        """Cancels the block as soon as the table runs here."""
        searches = self._searches.setdefault(table, set())
        with trio.CancelScope() as search:
            searches.add(search)
            try:
                yield
            finally:
                searches.remove(search)
                if not searches:
                    del self._searches[table]

    def _launch(
        self, head: Head, board: Board, address: str | None, set_up: Callable[[Room], Play | None]
    ) -> Door:
        door = Door(listing_of(head), Inbox(self._services.playtime))
        room = Room(head, board, self._services, door.inbox, lambda listing: self._publish(door, listing))
        table = Table(room, door.inbox, set_up(room), self._rematch)
        self.doors[door.id] = door
        self._quota.add(address)
        self._publish(door, door.listing)
        self._nursery.start_soon(self._run, table, door, address)
        return door

    async def _run(self, table: Table, door: Door, address: str | None) -> None:
        try:
            await table.run()
        finally:
            self._quota.remove(address)
            if self.doors.get(door.id) is door:  # Unless the table was lost, and has come back since.
                self._unlist(door)
                del self.doors[door.id]
            self._one_ended.unpark_all()

    def _publish(self, door: Door, listing: Listing) -> None:
        if listing.status != door.listing.status or listing.settings.private:
            self._unlist(door)
        door.listing = listing
        if listing.quick and listing.status == "lobby":
            self._quick[door.id] = door
        if listing.players and not listing.settings.private:
            self.public[listing.status][door.id] = listing

    def _unlist(self, door: Door) -> None:
        self.public[door.listing.status].pop(door.id, None)
        self._quick.pop(door.id, None)

    def abandon(self, tables: Iterable[str]) -> None:
        """Stop, without another word or write, tables that are another node's now."""
        for table in tables:
            self._claimed.pop(table, None)
            if door := self.doors.pop(table, None):
                self._unlist(door)
                door.inbox.close(ErrorCode.UNAVAILABLE)

    async def stop_some(self, most: int) -> list[str]:
        """Returns the tables that have stopped. Lobbies go first, since they can no longer start here."""
        doors = nsmallest(most, self.doors.values(), key=lambda door: door.listing.status != "lobby")
        for door in doors:
            door.inbox.post(Stop())
        for door in doors:
            while self.doors.get(door.id) is door:
                await self._one_ended.park()
        return [door.id for door in doors]

    def ask_all_to_stop(self) -> None:
        self._stopping = True
        for door in self.doors.values():
            door.inbox.post(Stop())

    async def wait_all_ended(self) -> None:
        async with self._adopting:  # A claim that is under way counts too.
            while self._quota.total:
                await self._one_ended.park()
