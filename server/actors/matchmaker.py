"""Opening tables, and bringing players together for quick matches and rematches."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import msgspec
import trio

from moguls.engine import Board, commitment
from moguls.engine.chance import SECRET_BYTES
from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Person
from moguls.protocol.values import Level, Settings
from moguls.server.actors.handle import TableHandle
from moguls.server.actors.registry import Registry
from moguls.server.chance import Chance
from moguls.server.clock import PlayClock
from moguls.server.limits import Buckets
from moguls.server.log import get_logger
from moguls.server.observe.lag import LagMonitor
from moguls.server.refusal import Refusal
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.interface import SaveBoard
from moguls.server.store.space import SpaceMonitor
from moguls.server.table.messages import Reserved
from moguls.server.table.outcome import RematchTerms
from moguls.server.table.saved.formats import Head, Reservation
from moguls.server.table.scenario import Staged, stage
from moguls.server.table.seats import Seats

QUICK_SETTINGS = Settings(max_players=4)
INVITED_NAME = "Invited player"  # A name comes only with a `hello`, and an id is never shown as one.
_TOO_OFTEN = "Your address opens tables too often. Try again shortly."

_log = get_logger()


class Matchmaker:
    def __init__(
        self,
        registry: Registry,
        store: AsyncStore,
        space: SpaceMonitor,
        lag: LagMonitor,
        clock: PlayClock,
        board: Board,
        chance: Chance,
        dev: bool,
        per_address: int,
    ) -> None:
        self._registry, self._store, self._lag, self._clock = registry, store, lag, clock
        self._space, self._board, self._chance, self._dev = space, board, chance, dev
        self._new_tables = Buckets(per_address / 5 / 60, burst=2 * per_address)
        self._rematches: WeakKeyDictionary[TableHandle, str] = WeakKeyDictionary()  # By the finished table.

    @property
    def accepting(self) -> bool:
        """Whether an address that has no tables could open one."""
        registry = self._registry
        if self._store.paused or self._space.full or registry.draining or self._lag.overloaded:
            return False
        return not registry.quota.is_full or registry.longest_waiting(self._clock.now()) is not None

    async def make_room(self, address: str | None) -> None:
        """Call it before `open`. It waits only if there is no room."""
        self._require_new_tables_welcome()
        if address is not None and self._new_tables.is_empty(address, trio.current_time()):
            raise Refusal(ErrorCode.TOO_MANY_TABLES, _TOO_OFTEN)
        await self._registry.make_room(address, self._clock.now())

    def _require_new_tables_welcome(self) -> None:
        self._store.require()
        if self._registry.draining:
            raise Refusal(ErrorCode.DRAINING)
        if self._lag.overloaded:
            raise Refusal(ErrorCode.OVERLOADED)
        self._space.require_room(ErrorCode.TOO_MANY_TABLES)

    def open(
        self,
        settings: Settings,
        address: str,
        quick: bool = False,
        rematch: RematchTerms | None = None,
        staged: Staged | None = None,
    ) -> TableHandle:
        """A new lobby, which the caller has to join at once. It is what a busy server refuses first."""
        head = self._new_head(settings, address, staged)
        self._new_tables.take(address, trio.current_time())
        head.quick = quick
        if rematch is not None:
            head.banned = rematch.banned
            Seats(head, self._chance.new_id).prepare(rematch.players, rematch.bots)
        return self._registry.launch(head, staged.board if staged else self._board, address)

    def stage(self, wanted: str | dict[str, Any], settings: Settings) -> Staged:
        """Get a scenario ready for `open`."""
        self._require_dev()
        self._require_new_tables_welcome()
        return stage(wanted, settings, self._board)

    async def store_board(self, board: Board) -> None:
        """A table can be restored only if its board was stored before it."""
        if board.digest != self._board.digest:
            await self._store.commit([SaveBoard(board.digest, msgspec.json.encode(board.document))])

    def _require_dev(self) -> None:
        if not self._dev:
            raise Refusal(ErrorCode.DEV_ONLY)

    async def reserve(
        self, settings: Settings, players: Sequence[str], bots: Sequence[Level], reservation: Reservation
    ) -> TableHandle:
        """A stored lobby for just these players, which counts against no address."""
        await self.make_room(None)
        head = self._new_head(settings, None)
        head.reservation = reservation
        Seats(head, self._chance.new_id).prepare([Person(player, INVITED_NAME) for player in players], bots)
        table = self._registry.launch(head, self._board, None)
        await table.ask(Reserved())
        return table

    def _new_head(self, settings: Settings, address: str | None, staged: Staged | None = None) -> Head:
        self._require_new_tables_welcome()
        if not self._registry.quota.has_room(address):
            whose = "This server" if self._registry.quota.is_full else "Your address"
            raise Refusal(ErrorCode.TOO_MANY_TABLES, f"{whose} has as many tables as it may.")
        secret = self._chance.random_bytes(SECRET_BYTES)
        head = Head(self._chance.new_id(), "lobby", settings, self._board.digest, secret)
        if staged is not None:
            head.scenario, head.board = staged.scenario, staged.board.digest
        shown, mark = msgspec.to_builtins(settings), {"scenario": staged.scenario.name} if staged else {}
        _log.info("table.created", table=head.table, settings=shown, commitment=commitment(secret), **mark)
        return head

    def quick_lobby(self) -> TableHandle | None:
        """A quick match with a seat to spare."""
        for table in () if self._registry.draining else self._registry.quick_lobbies.values():
            if (
                table.listing.players + table.joining < table.listing.settings.max_players
                and not table.closed
            ):
                return table
        return None

    async def rematch(
        self, finished: TableHandle, terms: RematchTerms, address: str, anew: bool
    ) -> TableHandle:
        """The lobby that all who ask at `finished` go to. Only with `anew` does a second follow the first."""
        staged = Staged(terms.scenario, terms.settings, terms.board) if terms.scenario else None
        if staged:
            self._require_dev()
        if self._rematch_lobby(finished, terms, anew) is None:
            await self.make_room(address)
        table = self._rematch_lobby(finished, terms, anew)  # Another player may have been quicker.
        if table is None:
            table = self.open(terms.settings, address, rematch=terms, staged=staged)
            self._rematches[finished] = table.id
        return table

    def _rematch_lobby(self, finished: TableHandle, terms: RematchTerms, anew: bool) -> TableHandle | None:
        earlier = self._rematches.get(finished) or terms.table
        table = self._registry.handles.get(earlier or "")
        if table is not None and table.listing.status == "lobby" and not table.closed:
            return table
        if anew or not earlier:
            return None
        if table is not None and table.listing.status != "lobby":
            raise Refusal(ErrorCode.ALREADY_STARTED, "The rematch has started without you.")
        raise Refusal(ErrorCode.NO_SUCH_TABLE, "The rematch has been abandoned, or is over already.")
