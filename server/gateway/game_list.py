"""Answers `history`: a player's finished games, from the store's index of who played where."""

import re
from collections.abc import Callable
from datetime import UTC, datetime

import structlog
import trio

from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import GameResult, Games
from moguls.protocol.values import Settings
from moguls.server.limits import Buckets
from moguls.server.refusal import Refusal
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.interface import AFTER_ALL, BadWrite, DamagedTable, FinishedTable, Place
from moguls.server.store.shared_work import SharedWork
from moguls.server.table.saved.formats import Head, Unreadable, unpack
from moguls.server.table.saved.results import player_results, with_result

GAMES_PER_PAGE = 20
INDEXED_AT_ONCE = 200
_INDEX_WAIT_S = 3.0  # The asker's connection is not read meanwhile.
_CURSOR = re.compile(r"(?P<time>[0-9]{1,12}\.[0-9]{1,20})-(?P<table>[0-9a-z]{1,64})")

_log = structlog.get_logger()


class GameList:
    """Games that an earlier release finished are indexed at the start, or before the next answer."""

    def __init__(self, store: AsyncStore, per_address: int, in_force: Callable[[Settings], Settings]) -> None:
        self._store, self._in_force = store, in_force
        self._rate = Buckets(per_address / 5, burst=2 * per_address)
        self._readers = trio.CapacityLimiter(1)  # The store's other readers are for `hello` and the like.
        self._indexing = SharedWork(self._index_all)

    async def run(self) -> None:
        self._indexing.request()
        await self._indexing.run()

    async def page(self, player: str, address: str, before: str | None) -> Games:
        """Raises Refusal or StoreError."""
        place, store = AFTER_ALL if before is None else _place(before), self._store
        if not self._rate.take(address, trio.current_time()):
            raise Refusal(ErrorCode.RATE_LIMITED)
        store.require()
        async with self._readers:
            behind = await store.call(store.sync.unindexed, 1)
        if behind:
            with trio.move_on_after(_INDEX_WAIT_S) as waiting:
                await self._indexing.next()
            if waiting.cancelled_caught:
                raise Refusal(ErrorCode.UNAVAILABLE)
        async with self._readers:
            return await store.call(self._read_page, player, place)

    async def _index_all(self) -> None:
        while await self._store.call(self._index_some):
            pass

    # The rest reads the store, and so runs in a thread.

    def _index_some(self) -> bool:
        heads = self._store.sync.unindexed(INDEXED_AT_ONCE)
        if heads:
            self._store.sync.index({table: _people(table, head) for table, head in heads.items()})
        return bool(heads)

    def _read_page(self, player: str, before: Place) -> Games:
        found = self._store.sync.finished(player, before, GAMES_PER_PAGE + 1)
        games = [game for game in map(self._result, found[:GAMES_PER_PAGE]) if game]
        return Games(games, _cursor(found[-2].place) if len(found) > GAMES_PER_PAGE else None)

    def _result(self, finished: FinishedTable) -> GameResult | None:
        finished_at, table = finished.place
        try:
            head, result = with_result(self._store.sync, unpack(finished.head, Head))
        except (Unreadable, DamagedTable, BadWrite) as error:  # The last is for a damaged page of the store.
            _log.error("table.unreadable", table=table, cause=str(error))
            return None
        date = (
            datetime.fromtimestamp(finished_at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        )
        return GameResult(
            table, date, result["reason"], self._in_force(head.settings), player_results(head, result)
        )


def _people(table: str, head: bytes) -> tuple[str, ...]:
    try:
        return unpack(head, Head).people
    except Unreadable as error:
        _log.error("table.unreadable", table=table, cause=str(error))
        return ()


def _cursor(place: Place) -> str:
    return f"{place.finished_at!r}-{place.table}"


def _place(cursor: str) -> Place:
    if (found := _CURSOR.fullmatch(cursor)) is None:
        raise Refusal(ErrorCode.BAD_MESSAGE, "`before` has to be the `next` of an earlier `games`.")
    return Place(float(found["time"]), found["table"])
