"""`/tables/TABLE/moves`: what has happened in a game, as its spectators were told."""

import re
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType
from starlette.responses import Response

from moguls.engine.events import Event
from moguls.protocol.values import Cause
from moguls.server.http.downloads import Fields
from moguls.server.http.responses import text_response
from moguls.server.store.interface import Store
from moguls.server.table.saved.formats import Entry
from moguls.server.table.saved.history import stored_moves

_SEQ = re.compile(r"[0-9]{1,16}")


class MovesQuery(Struct):
    after: Annotated[int, Meta(ge=0, lt=10**16, description="Only the moves after this `seq`.")] = 0


class Move(Struct, forbid_unknown_fields=True):
    """One move by `seat`. It has a `cause` if the server made it."""

    seq: int
    seat: int
    events: list[Event]
    cause: Cause | UnsetType = UNSET


class TableMoves(Struct, forbid_unknown_fields=True):
    table: str
    moves: list[Move]


def shown_move(seq: int, entry: Entry) -> dict[str, object]:
    move: dict[str, object] = {"seq": seq, "seat": entry.seat, "events": entry.events}
    return move | ({"cause": entry.cause} if entry.cause else {})


def moves_of(store: Store, table: str, after: str) -> Response | Fields:
    """Reads the store, so it may block."""
    if not _SEQ.fullmatch(after):
        return text_response(400, "`after` has to be a move's `seq`: a whole number of up to 16 digits.")
    if store.head(table) is None:
        return text_response(404, "There is no such table.")
    moves = (shown_move(seq, entry) for seq, entry in stored_moves(store, table, int(after)))
    return {"table": table, "moves": moves}.items()
