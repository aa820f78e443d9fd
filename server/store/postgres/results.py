"""The feed and the outbox, which all nodes share."""

from collections.abc import Mapping, Sequence
from typing import LiteralString

from moguls.server.store.cancellation import stop_if_cancelled
from moguls.server.store.interface import Backlog, Delivery, FeedItem, FinishedTable, Place
from moguls.server.store.postgres.database import Database

NUMBERED_AT_ONCE = 200

_AFTER = """
    SELECT feed_position, finished_at, id, head FROM moguls.tables WHERE feed_position > %s::int8
    ORDER BY feed_position LIMIT %s
"""
_AFTER_FOR_PLAYER = """
    SELECT feed_position, finished_at, id, head FROM moguls.tables
    WHERE id = ANY (ARRAY(SELECT table_id FROM moguls.played WHERE player = %s))
    AND feed_position - %s::int8 > 0
    ORDER BY feed_position + 0 LIMIT %s  -- The sums keep the planner from walking the whole feed.
"""
_TAKE = """
    UPDATE moguls.outbox SET due_at = %(until)s, attempts = attempts + 1 FROM moguls.tables
    WHERE id = table_id AND table_id = ANY (ARRAY(
        SELECT table_id FROM moguls.outbox WHERE due_at <= %(now)s
        ORDER BY due_at LIMIT %(most)s FOR UPDATE SKIP LOCKED))
    RETURNING attempts, finished_at, id, head
"""
_SETTLE = """
    WITH delivered AS (DELETE FROM moguls.outbox WHERE table_id = ANY (%s::text[]))
    UPDATE moguls.outbox SET due_at = retry_at FROM unnest(%s::text[], %s::float8[]) AS failed (id, retry_at)
    WHERE table_id = id
"""


class PostgresFeed:
    """A game gets its position when the feed is next read: see `extend_feed` in the schema."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def end(self) -> int:
        return int(self._db.run("SELECT last_position FROM moguls.feed")[0][0])

    def after(self, position: int, player: str | None, most: int) -> list[FeedItem]:
        if player is None:
            return self._items(_AFTER, position, most)
        return self._items(_AFTER_FOR_PLAYER, player, position, most)

    def find(self, table: str) -> FinishedTable | None:
        rows = self._db.run("SELECT finished_at, head FROM moguls.tables WHERE id = %s AND indexed", [table])
        return next((FinishedTable(Place(at, table), head) for at, head in rows), None)

    def _items(self, sql: LiteralString, *values: object) -> list[FeedItem]:
        while (
            self._db.run("SELECT moguls.extend_feed(%s::int)", [NUMBERED_AT_ONCE])[0][0] == NUMBERED_AT_ONCE
        ):
            stop_if_cancelled()
        rows = self._db.run(sql, values)
        return [
            FeedItem(position, FinishedTable(Place(at, table), head)) for position, at, table, head in rows
        ]


class PostgresOutbox:
    def __init__(self, database: Database) -> None:
        self._db = database

    def take(self, now: float, until: float, most: int) -> list[Delivery]:
        rows = self._db.run(_TAKE, {"now": float(now), "until": float(until), "most": most})
        return [
            Delivery(attempts, FinishedTable(Place(at, table), head)) for attempts, at, table, head in rows
        ]

    def settle(self, delivered: Sequence[str], retry_at: Mapping[str, float]) -> None:
        self._db.run(_SETTLE, [list(delivered), list(retry_at), list(retry_at.values())])

    def backlog(self) -> Backlog:
        return Backlog(*self._db.run("SELECT count(*), min(queued_at) FROM moguls.outbox")[0])
