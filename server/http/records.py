"""`/records/TABLE`, a finished game's record, and `/records/TABLE/steps`, its patches one by one."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType
from starlette.responses import Response

from moguls.engine import Board
from moguls.engine.documents import Result, State
from moguls.engine.records.writing import Moves, played_fields, scenario_record
from moguls.protocol.server_messages import SeatInfo
from moguls.server.http.downloads import Fields
from moguls.server.http.moves import Move, shown_move
from moguls.server.http.responses import text_response
from moguls.server.store.interface import Store
from moguls.server.table import views
from moguls.server.table.saved.formats import Entry, Head, Unreadable, unpack
from moguls.server.table.saved.history import opening_of, stored_board, stored_moves
from moguls.server.table.saved.results import with_result


class Step(Move, kw_only=True):
    """A move, with the patch that it makes to the state."""

    patch: dict[str, Any]


class Steps(Struct, forbid_unknown_fields=True):
    """`state` is the opening."""

    table: str
    seats: list[SeatInfo]
    board: dict[str, Any]
    state: State
    steps: list[Step]
    evicted: Literal[True] | UnsetType = UNSET


# The rest reads the store, so it may block.


def record_of(store: Store, table: str, steps: bool) -> Response | Fields:
    if (stored := store.head(table)) is None:
        return text_response(404, "There is no such game, or its record is no longer kept.")
    if (head := unpack(stored.head, Head)).status != "finished":
        return text_response(409, "That game has not finished. Its record would give away the dice.")
    head, result = with_result(store, head)
    board = stored_board(store, head.board)
    return _steps(store, head, board) if steps else _record(store, head, board, result)


def _steps(store: Store, head: Head, board: Board) -> Fields:
    steps = (shown_move(seq, entry) | {"patch": entry.patch} for seq, entry in _whole_game(store, head))
    seats, opening = views.seats(head), opening_of(head).state
    game = {"table": head.table, "seats": seats, "board": board.document, "state": opening, "steps": steps}
    return (game | ({"evicted": True} if head.evicted else {})).items()


def _record(store: Store, head: Head, board: Board, result: Result) -> Fields:
    """It has the secret, so it is only for a finished game."""

    def read_moves() -> Moves:
        return ((entry.seat, entry.action, entry.events) for _, entry in _whole_game(store, head))

    if head.scenario is None:
        joined = [member.name for member in head.members]
        return played_fields(head.table, board, head.rules, joined, head.seed, read_moves, result)
    opening = opening_of(head)
    return scenario_record(
        table=head.table,
        scenario=head.scenario.name,
        board=board,
        rules=head.rules,
        players=[member.name for member in head.in_seat_order()],
        start=opening.state,
        hidden=opening.hidden,
        moves=read_moves(),
        result=result,
    ).items()


def _whole_game(store: Store, head: Head) -> Iterator[tuple[int, Entry]]:
    ended = False
    for seq, entry in stored_moves(store, head.table):
        ended = "result" in entry.patch
        yield seq, entry
    if not ended:
        raise Unreadable("its last move is missing")
