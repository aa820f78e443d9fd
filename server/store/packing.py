"""Many moves as one compressed value. The databases keep a closed table's journal in this form."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain

import msgspec

from moguls.server.store.interface import DamagedTable

Moves = list[tuple[int, bytes]]

# A packed row ends at a multiple of this, or with the game, so that reading or packing one is little work.
MOVES_PER_ROW = 5000
_MOVES_PER_SLICE = 100

_decode = msgspec.msgpack.Decoder(Moves).decode


def pack_moves(moves: Moves, level: int = 6) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(moves), level)


def unpack_moves(table: str, rows: Iterable[bytes]) -> dict[int, bytes]:
    """The entries of all the rows, by `seq`."""
    with decoding(table):
        return {seq: entry for packed in rows for seq, entry in _decode(zlib.decompress(packed))}


def iterate_compactly(moves: Moves) -> Iterator[tuple[int, bytes]]:
    """Holds the moves as a few values. As thousands of objects, they could set off a garbage collection."""
    starts = range(0, len(moves), _MOVES_PER_SLICE)
    slices = [msgspec.msgpack.encode(moves[start : start + _MOVES_PER_SLICE]) for start in starts]
    return chain.from_iterable(map(_decode, slices))


def between(entries: Mapping[int, bytes], after: int, until: int) -> Moves:
    return sorted(move for move in entries.items() if after < move[0] <= until)


def rewritten(table: str, packed: bytes, entries: Mapping[int, bytes]) -> bytes | None:
    """The row with these entries in place of its own; None if that changes nothing."""
    old = unpack_moves(table, [packed])
    new = {seq: entries.get(seq, entry) for seq, entry in old.items()}
    return None if new == old else pack_moves(list(new.items()))


@contextmanager
def decoding(table: str) -> Iterator[None]:
    try:
        yield
    except (zlib.error, msgspec.DecodeError, TypeError) as error:
        raise DamagedTable(f"The stored moves of table {table} are damaged ({error}).") from error
