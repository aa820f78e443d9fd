"""One table in memory, with its journal packed."""

import zlib
from bisect import bisect_right
from collections.abc import Mapping
from operator import itemgetter

import msgspec
from msgspec import Struct

from moguls.server.store.interface import LAST_SEQ, AppendMove, SaveTable, StoredTable

_encode_into = msgspec.msgpack.Encoder().encode_into
_decode_moves = msgspec.msgpack.Decoder(list[tuple[int, bytes]]).decode


class MemoryTable(Struct):
    """`tail` holds the moves since the checkpoint, and `chapters` the earlier ones, by their last `seq`."""

    saved: SaveTable
    chapters: list[tuple[int, bytes]] = []
    tail: bytearray = bytearray()
    checkpoint: bytes | None = None
    checkpoint_seq: int = 0
    seq: int = 0

    def append(self, move: AppendMove) -> None:
        if move.seq <= self.seq:
            return
        self.seq = move.seq
        _encode_into((move.seq, move.entry), self.tail, -1)
        if move.checkpoint is not None:
            self.chapters.append((move.seq, zlib.compress(self.tail, 1)))
            self.tail = bytearray()
            self.checkpoint, self.checkpoint_seq = move.checkpoint, move.seq

    def moves(self, after: int, until: int = LAST_SEQ) -> list[tuple[int, bytes]]:
        first = bisect_right(self.chapters, after, key=itemgetter(0))
        start = reached = self.chapters[first - 1][0] if first else 0
        parts: list[bytes] = []
        while reached < min(until, self.checkpoint_seq):
            reached, packed = self.chapters[first + len(parts)]
            parts.append(zlib.decompress(packed))
        if reached < until:
            reached = self.seq
            parts.append(bytes(self.tail))
        array = b"\xdd" + (reached - start).to_bytes(4) + b"".join(parts)  # MessagePack's "array 32"
        return [move for move in _decode_moves(array) if after < move[0] <= until]

    def stored(self, after: int) -> StoredTable:
        entries = self.moves(after)
        return StoredTable(self.saved.table, self.saved.status, self.saved.head, self.checkpoint, entries)

    def rewrite(self, entries: Mapping[int, bytes]) -> None:
        moves, checkpoint, checkpoint_seq = self.moves(after=0), self.checkpoint, self.checkpoint_seq
        self.chapters, self.tail, self.checkpoint_seq, self.seq = [], bytearray(), 0, 0
        for seq, entry in moves:
            kept = checkpoint if seq == checkpoint_seq else None
            self.append(AppendMove(self.saved.table, seq, entries.get(seq, entry), kept))
