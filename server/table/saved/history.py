"""A stored table, read back: its moves, and any position of its game."""

from collections.abc import Iterator
from functools import lru_cache

from moguls.engine import BadFile, Board, parse_board
from moguls.engine.patch import merge
from moguls.server.store.interface import Store, StoredTable
from moguls.server.store.packing import iterate_compactly
from moguls.server.table.offer_limit import offers_after
from moguls.server.table.saved.formats import Checkpoint, Entry, Head, Unreadable, out_because, unpack

MOVES_READ_AT_ONCE = 5000

_parse_board = lru_cache(maxsize=16)(parse_board)


def stored_board(store: Store, digest: str) -> Board:
    """Reads the store, so it may block."""
    if (body := store.board(digest)) is None:
        raise Unreadable("its board is not in the store")
    try:
        return _parse_board(body)
    except BadFile as error:
        raise Unreadable(f"its board cannot be read: {error}") from error


def opening_of(head: Head) -> Checkpoint:
    if head.opening is None:
        raise Unreadable("its game has no opening")
    return unpack(head.opening, Checkpoint)


def stored_moves(store: Store, table: str, after: int = 0) -> Iterator[tuple[int, Entry]]:
    """Each move after `after`, with its `seq`. It reads the store as it goes, so it may block."""
    while True:
        page_end = after + MOVES_READ_AT_ONCE
        for seq, entry in _read_page(store, table, after):
            if seq != (after := after + 1):
                raise Unreadable(f"move {after} is missing")
            yield seq, unpack(entry, Entry)
        if after < page_end:
            return


def _read_page(store: Store, table: str, after: int) -> Iterator[tuple[int, bytes]]:
    if (entries := store.moves(table, after, MOVES_READ_AT_ONCE)) is None:
        raise Unreadable("it is no longer in the store")
    return iterate_compactly(entries)  # A slow download keeps its page for a long time.


class History:
    """`entries` go by `seq`. They are all there if the table was read, and the latest if it was claimed."""

    def __init__(self, stored: StoredTable) -> None:
        self.head = unpack(stored.head, Head)
        self.entries = {seq: unpack(entry, Entry) for seq, entry in stored.entries}
        self._checkpoint = stored.checkpoint
        members = self.head.in_seat_order()
        for entry in self.entries.values():  # The heads of earlier releases do not say why a player is out.
            if reason := out_because(entry.action, entry.cause):
                members[entry.seat].out_because = reason

    def position(self, seq: int | None = None) -> Checkpoint:
        """The game after move `seq`, or after the latest."""
        checkpoint = self._checkpoint if seq is None else None
        position = unpack(checkpoint, Checkpoint) if checkpoint else opening_of(self.head)
        last = max(self.entries, default=0) if seq is None else seq
        while position.seq < last:
            position.seq += 1
            if (entry := self.entries.get(position.seq)) is None:
                raise Unreadable(f"move {position.seq} is missing")
            merge(position.state, entry.patch)
            merge(position.hidden, entry.hidden_patch)
            position.offers = offers_after(position.offers, entry.action, entry.patch)
            if entry.id is not None:
                position.last_ids[entry.seat] = entry.id
        return position
