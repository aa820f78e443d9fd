"""How moves lie in the file.

Filing each move under its table would rewrite one page of the file for each move. Instead the moves of
all tables are appended to `recent`, which has no index, so that a commit fills a few pages at its end.
Once `recent` is long, the tables with the oldest moves in it have their *tails* (all their moves there)
compressed into a row of `chapters` each, and the start of `recent` is cut off. A table that ends is filed
at once. So `recent` stays in proportion to the games being played, and a restart can read all of it.
"""

import sqlite3
from collections.abc import Collection, Iterable, Mapping
from itertools import islice

from msgspec import Struct, structs

from moguls.server.store.interface import LAST_SEQ, RECENT_MOVES, AppendMove, StoredTable
from moguls.server.store.packing import between, decoding, pack_moves, rewritten, unpack_moves
from moguls.server.store.sqlite.statements import Statement, for_rows

RECENT_PER_TAIL = 48
RECENT_SPARE = 1024
TAILS_AT_ONCE = 8
ROWS_CUT_AT_ONCE = 1000  # Tails fall due in waves, and cutting a whole wave would stall every table.

_OF_KNOWN_TABLES = "SELECT * FROM (VALUES {}) WHERE column1 IN (SELECT id FROM tables)"
_ADD_CHAPTERS = f"INSERT OR IGNORE INTO chapters {_OF_KNOWN_TABLES}"
_ADD_CHECKPOINTS = f"""
    INSERT INTO checkpoints {_OF_KNOWN_TABLES} ON CONFLICT (table_id)
    DO UPDATE SET seq = excluded.seq, body = excluded.body WHERE excluded.seq > seq
"""
_UNFILED = """
    SELECT recent.* FROM recent CROSS JOIN tables ON tables.id = table_id
    WHERE live AND seq > (SELECT coalesce(max(last_seq), 0) FROM chapters WHERE table_id = tables.id)
    ORDER BY recent.id
"""
_CHAPTERS_BETWEEN = """
    SELECT last_seq, moves FROM chapters
    WHERE table_id = :table AND last_seq > :after AND last_seq <= coalesce(
        (SELECT min(last_seq) FROM chapters WHERE table_id = :table AND last_seq >= :until), :until)
"""


class _Tail(Struct):
    first_id: int
    moves: list[AppendMove]


class Tails:
    """The writer's copy of the moves in `recent` that are in no chapter yet, oldest tail first."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._tails: dict[str, _Tail] = {}
        for row_id, *move in db.execute(_UNFILED):
            self._add(row_id, [AppendMove(*move)])
        self._next_id: int = db.execute("SELECT coalesce(max(id), 0) + 1 FROM recent").fetchone()[0]
        self._first_id: int = db.execute("SELECT coalesce(min(id), 1) FROM recent").fetchone()[0]

    def of(self, table: str) -> list[AppendMove]:
        tail = self._tails.get(table)
        return tail.moves if tail else []

    def overdue(self, arriving: int) -> list[str]:
        """The tables to file now: enough to keep pace with the moves arriving, too few to stall them."""
        oldest = next(iter(self._tails.values()), None)
        if oldest and self._next_id - oldest.first_id > RECENT_PER_TAIL * len(self._tails) + RECENT_SPARE:
            return list(islice(self._tails, TAILS_AT_ONCE + arriving // 16))
        return []

    def statements(self, moves: list[AppendMove], filing: Collection[str]) -> list[Statement]:
        """What stores the moves and files those tables. Call `committed` once it has been done."""
        numbered = enumerate(moves, self._next_id)
        rows = [(n, m.table, m.seq, m.entry, m.checkpoint) for n, m in numbered if m.table not in filing]
        statements = for_rows("INSERT OR REPLACE INTO recent VALUES {}", rows)
        if (cut_at := self._cut_at(moves, filing)) > self._first_id:
            statements.append(("DELETE FROM recent WHERE id < ?", [cut_at]))
        if not filing:
            return statements
        chapters = {table: list(self.of(table)) for table in filing}
        for move in moves:
            if move.table in chapters:
                chapters[move.table].append(move)
        return statements + _file([chapter for chapter in chapters.values() if chapter])

    def _cut_at(self, moves: list[AppendMove], filing: Collection[str]) -> int:
        kept = (tail.first_id for table, tail in self._tails.items() if table not in filing)
        return min(next(kept, self._next_id), self._first_id + ROWS_CUT_AT_ONCE + len(moves))

    def committed(self, moves: list[AppendMove], filing: Collection[str]) -> None:
        self._first_id = self._cut_at(moves, filing)
        self._add(self._next_id, moves)
        self._next_id += len(moves)
        self.forget(filing)

    def forget(self, tables: Iterable[str]) -> None:
        for table in tables:
            self._tails.pop(table, None)

    def rewritten(self, table: str, entries: Mapping[int, bytes]) -> None:
        if tail := self._tails.get(table):
            tail.moves = [
                structs.replace(move, entry=entries.get(move.seq, move.entry)) for move in tail.moves
            ]

    def _add(self, first_id: int, moves: list[AppendMove]) -> None:
        for move in moves:
            if tail := self._tails.get(move.table):
                tail.moves.append(move)
            else:
                self._tails[move.table] = _Tail(first_id, [move])


def _file(chapters: list[list[AppendMove]]) -> list[Statement]:
    packed = [
        (
            moves[0].table,
            max(move.seq for move in moves),
            pack_moves([(move.seq, move.entry) for move in moves], level=1),
        )
        for moves in chapters
    ]
    checkpoints = [(m.table, m.seq, m.checkpoint) for m in map(_last_checkpoint, chapters) if m]
    return for_rows(_ADD_CHAPTERS, packed) + for_rows(_ADD_CHECKPOINTS, checkpoints)


def rewriting(db: sqlite3.Connection, table: str, entries: Mapping[int, bytes]) -> list[Statement]:
    """What replaces these moves wherever they lie. A filed move may still be in `recent` as well."""
    statements: list[Statement] = [
        ("UPDATE recent SET entry = ? WHERE id = ?", [entries[seq], row])
        for row, seq in db.execute("SELECT id, seq FROM recent WHERE table_id = ?", [table]).fetchall()
        if seq in entries
    ]
    for row, packed in db.execute("SELECT rowid, moves FROM chapters WHERE table_id = ?", [table]):
        if new := rewritten(table, packed, entries):
            statements.append(("UPDATE chapters SET moves = ? WHERE rowid = ?", [new, row]))
    return statements


def _last_checkpoint(moves: list[AppendMove]) -> AppendMove | None:
    return max((m for m in moves if m.checkpoint is not None), key=lambda move: move.seq, default=None)


def read_table(
    db: sqlite3.Connection, table: str, tail: list[AppendMove] | None = None, *, whole: bool
) -> StoredTable | None:
    """A table with its `whole` journal, or just what `claim` needs. Without a `tail`, searches `recent`."""
    found = db.execute(
        "SELECT status, live, head, coalesce(seq, 0), body"
        " FROM tables LEFT JOIN checkpoints ON table_id = id WHERE id = ?",
        [table],
    ).fetchone()
    if found is None:
        return None
    status, live, head, checkpoint_seq, checkpoint = found
    if tail is None:
        tail = search_recent(db, table) if live else []
    with decoding(table):
        if (newer := _last_checkpoint(tail)) and newer.seq > checkpoint_seq:
            checkpoint_seq, checkpoint = newer.seq, newer.checkpoint
        after = 0 if whole else checkpoint_seq - RECENT_MOVES
    return StoredTable(table, status, head, checkpoint, read_moves(db, table, tail, after))


def search_recent(db: sqlite3.Connection, table: str) -> list[AppendMove]:
    unfiled = "SELECT table_id, seq, entry, checkpoint FROM recent WHERE table_id = ?"
    return [AppendMove(*row) for row in db.execute(unfiled, [table])]


def read_moves(
    db: sqlite3.Connection, table: str, tail: list[AppendMove], after: int, until: int = LAST_SEQ
) -> list[tuple[int, bytes]]:
    entries = {move.seq: move.entry for move in tail}
    entries |= unpack_moves(table, read_chapters(db, table, after, until).values())
    with decoding(table):
        return between(entries, after, until)


def read_chapters(db: sqlite3.Connection, table: str, after: int, until: int) -> dict[int, bytes]:
    """By their last `seq`, the chapters that have the moves between."""
    return dict(db.execute(_CHAPTERS_BETWEEN, {"table": table, "after": after, "until": until}))
