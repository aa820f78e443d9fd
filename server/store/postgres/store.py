"""The store's interface on PostgreSQL. `schema.py` says why a node that lost its lease cannot write."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import msgspec

from moguls.server.store.batch import Batch
from moguls.server.store.interface import (
    LAST_SEQ,
    RECENT_MOVES,
    TABLES_AT_ONCE,
    Feed,
    FinishedTable,
    Guest,
    GuestIndex,
    KeyValues,
    Outbox,
    PersonalData,
    Place,
    StoredHead,
    StoredSeat,
    StoredTable,
    StoreError,
    Upkeep,
    Write,
)
from moguls.server.store.location import describe
from moguls.server.store.postgres.census import Census
from moguls.server.store.postgres.database import Database, session
from moguls.server.store.postgres.guests import PostgresGuests
from moguls.server.store.postgres.journal import Journal
from moguls.server.store.postgres.key_values import PostgresKeyValues
from moguls.server.store.postgres.lease import LEASE_S, Lease
from moguls.server.store.postgres.personal_data import PostgresPersonalData
from moguls.server.store.postgres.results import PostgresFeed, PostgresOutbox
from moguls.server.store.postgres.schema import format_of, migrate
from moguls.server.store.postgres.upkeep import PostgresUpkeep

CLAIMED_AT_ONCE = 50

_APPEND = "moguls.append(%s::int8, %s::int8, %s::jsonb, %b::text[], %b::int[], %b::bytea[], %b::bytea[])"
_SEATS_OF = """
    SELECT id, is_out FROM moguls.all_seats JOIN moguls.tables ON id = table_id WHERE player = %s
    ORDER BY is_out, status <> 'running', saved_at DESC, id
"""
_FINISHED = """
    SELECT finished_at, table_id, (SELECT head FROM moguls.tables WHERE id = table_id) FROM moguls.played
    WHERE player = %s AND (finished_at, table_id) < (%s::float8, %s::text)
    ORDER BY finished_at DESC, table_id DESC LIMIT %s
"""
_CLOSED = "SELECT id, head FROM moguls.tables WHERE NOT live ORDER BY saved_at DESC LIMIT %s"
# Ordered, since a bitmap scan would visit every game that has been indexed since the last vacuum.
_UNINDEXED = """
    SELECT id, head FROM moguls.tables WHERE status = 'finished' AND NOT indexed ORDER BY id LIMIT %s
"""
_INDEX = """
    WITH marked AS (
        UPDATE moguls.tables SET indexed = true, finished_at = coalesce(finished_at, saved_at)
        WHERE id = ANY (ARRAY(
            SELECT id FROM moguls.tables WHERE id = ANY (%(tables)s::text[]) FOR UPDATE SKIP LOCKED))
        RETURNING id, finished_at)
    INSERT INTO moguls.played SELECT id, jsonb_array_elements_text(%(people)s::jsonb -> id), finished_at
    FROM marked ON CONFLICT DO NOTHING
"""
_RELEASE = "UPDATE moguls.tables SET epoch = NULL WHERE id = ANY (%s::text[]) AND epoch = %s AND live"
_SWEEP_TABLES = """
    SELECT moguls.forget(ARRAY(
        SELECT id FROM moguls.tables WHERE NOT live AND saved_at < %s
        AND NOT (%s::bool AND EXISTS (SELECT FROM moguls.outbox WHERE table_id = id))
        LIMIT %s FOR UPDATE SKIP LOCKED))
"""


class PostgresStore:
    """Implements `Store` for one node of many. Somebody must keep calling `lease().renew()`."""

    blocking = True

    def __init__(self, url: str, *, read_only: bool = False, lease_s: float = LEASE_S) -> None:
        with session(url, read_only=read_only) as connection:
            if not read_only:
                migrate(connection)
            if not (version := format_of(connection)):
                raise StoreError(f"The database {describe(url)} has no store of Moguls.")
        pool = partial(Database, url, read_only=read_only)
        self._reads = pool(connections=4, patience_s=4)
        self.census = Census(self._reads)
        self._writes = pool(connections=1, patience_s=4)
        self._leases = pool(connections=1, patience_s=2)
        self._chores = pool(connections=2, patience_s=8)
        self._backend = pool(connections=2, patience_s=15)
        self.feed: Feed = PostgresFeed(self._backend)
        self.outbox: Outbox = PostgresOutbox(self._backend)
        self.key_values: KeyValues = PostgresKeyValues(self._reads)
        self.personal_data: PersonalData = PostgresPersonalData(self._backend)
        self._journal, self._guests = Journal(self._reads, version), PostgresGuests(self._chores)
        self.guests: GuestIndex = self._guests
        self.upkeep: Upkeep = PostgresUpkeep(self._chores, lambda: self.lease().epoch)
        self._read_only, self._lease_s = read_only, lease_s
        self._lease: Lease | None = None
        self._lock = threading.RLock()
        self._claim = 1
        self._owned: set[str] = set()
        self._lost: set[str] = set()  # Owned under an earlier lease, and `commit` has yet to say so.

    def lease(self) -> Lease:
        """The present lease: a new one at first, and whenever the last was revoked."""
        if self._lease and not self._lease.revoked:
            return self._lease
        if self._read_only:
            raise StoreError("The store was opened only for reading.")
        with self._lock:
            if self._lease is None or self._lease.revoked:
                self._lost |= self._owned
                self._owned = set()
                self._lease = Lease(self._leases, self._lease_s)
            return self._lease

    def commit(self, writes: Sequence[Write]) -> set[str]:
        with self._lock:
            while True:
                lease = self.lease()
                fenced = self._append(lease, writes)
                if fenced is None:
                    lease.revoked = True
                elif not lease.certain:  # Frozen or cut off meanwhile: find out before anyone is told.
                    lease.renew()
                if fenced is not None and not lease.revoked:
                    lost, self._lost = self._lost.union(fenced), set()
                    self._owned -= lost
                    return lost

    def _append(self, lease: Lease, writes: Sequence[Write]) -> list[str] | None:
        if self._lost:
            writes = [write for write in writes if getattr(write, "table", None) not in self._lost]
        batch = Batch(writes)
        self._owned.update(batch.saved)
        moves = batch.moves
        fenced = lease.write(
            self._writes,
            _APPEND,
            [
                None if batch.only_moves else _all_but_moves(batch),
                [move.table for move in moves],
                [move.seq for move in moves],
                [move.entry for move in moves],
                [move.checkpoint for move in moves],
            ],
        )
        if fenced is not None:
            self._owned -= batch.dropped.difference(batch.saved)
            self._owned -= {table for table, saved in batch.saved.items() if not saved.live}
        return fenced  # type: ignore[no-any-return]

    def claim(self) -> list[StoredTable]:
        with self._lock:
            lease = self.lease()
            if self._lost:  # Their old actors must stop before they can be claimed again.
                return []
            take = "SELECT moguls.take(%s::int8, %s::int8, %s::int)"
            [(taken,)] = self._writes.run(take, [lease.epoch, self._claim, CLAIMED_AT_ONCE])
            if not taken:
                return []
            tables = self._journal.tables(taken, RECENT_MOVES)
            self._claim += 1
            self._owned.update(taken)
            return tables

    def read(self, table: str) -> StoredTable | None:
        return next(iter(self._journal.tables([table], None)), None) if table.isprintable() else None

    def head(self, table: str) -> StoredHead | None:
        query = "SELECT live, head FROM moguls.tables WHERE id = %s"
        rows = self._reads.run(query, [table]) if table.isprintable() else []
        return StoredHead(*rows[0]) if rows else None

    def moves(self, table: str, after: int, most: int | None = None) -> list[tuple[int, bytes]] | None:
        until = LAST_SEQ if most is None else after + most
        return self._journal.moves(table, after, until) if table.isprintable() else None

    def board(self, digest: str) -> bytes | None:
        rows = self._reads.run("SELECT body FROM moguls.boards WHERE digest = %s", [digest])
        return rows[0][0] if rows else None

    def guest(self, token_hash: bytes) -> Guest | None:
        rows = self._reads.run(
            "SELECT token_hash, player, name, seen_at FROM moguls.guests WHERE token_hash = %s", [token_hash]
        )
        return Guest(*rows[0]) if rows else None

    def seats_of(self, player: str) -> list[StoredSeat]:
        return [StoredSeat(*row) for row in self._reads.run(_SEATS_OF, [player])]

    def finished(self, player: str, before: Place, most: int) -> list[FinishedTable]:
        rows = self._reads.run(_FINISHED, [player, *before, most])
        return [FinishedTable(Place(finished_at, table), head) for finished_at, table, head in rows]

    def closed(self, most: int) -> dict[str, bytes]:
        return dict(self._backend.run(_CLOSED, [most]))

    def unindexed(self, most: int) -> dict[str, bytes]:
        return dict(self._reads.run(_UNINDEXED, [most]))

    def index(self, people: Mapping[str, Sequence[str]]) -> None:
        self._chores.run(_INDEX, {"tables": list(people), "people": msgspec.json.encode(people).decode()})

    def sweep(self, tables_before: float, guests_before: float, keep_outbox: bool = False) -> bool:
        [(tables,)] = self._chores.run(_SWEEP_TABLES, [tables_before, keep_outbox, TABLES_AT_ONCE])
        return bool(tables) or self._guests.sweep(guests_before)

    def release(self, tables: list[str]) -> None:
        """Let the other nodes have these tables, whose last commits must have returned."""
        with self._lock:
            self._writes.run(_RELEASE, [tables, self.lease().epoch])
            self._owned.difference_update(tables)

    def leave(self) -> None:
        """Let the other nodes have this one's tables at once."""
        with self._lock:
            if self._lease and not self._lease.revoked:
                self._lease.give_up()

    def close(self) -> None:
        self._read_only = True
        with suppress(StoreError):  # Then the lease runs out instead.
            self.leave()
        for database in (self._reads, self._writes, self._leases, self._chores, self._backend):
            database.close()


def _all_but_moves(batch: Batch) -> str:
    return msgspec.json.encode(
        {
            "dropped": batch.dropped,
            "saved": list(batch.saved.values()),
            "guests": list(batch.guests.values()),
            "boards": batch.boards,
            "webhooks": batch.webhooks,
        }
    ).decode()
