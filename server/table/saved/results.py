"""How a stored game ended."""

from msgspec import structs

from moguls.engine.documents import Result
from moguls.protocol.server_messages import PlayerResult
from moguls.server.store.interface import Store
from moguls.server.table.saved.formats import Checkpoint, Head, Unreadable, unpack
from moguls.server.table.saved.history import History


def with_result(store: Store, head: Head) -> tuple[Head, Result]:
    """Where an earlier release had a part in the game, this reads its journal, and so may block."""
    if head.result is not None:
        return head, head.result
    if (stored := store.read(head.table)) is None:
        raise Unreadable("it is no longer in the store")
    # Decoding is slow, and only the last moves matter, and those that put a player out.
    after = unpack(stored.checkpoint, Checkpoint).seq if stored.checkpoint else 0
    needed = [
        (seq, raw) for seq, raw in stored.entries if seq > after or b"resign" in raw or b"bankrupt" in raw
    ]
    history = History(structs.replace(stored, entries=needed))
    if (result := history.position().state.get("result")) is None:
        raise Unreadable("its last move is missing")
    return history.head, result


def player_results(head: Head, result: Result) -> list[PlayerResult]:
    standings = {standing["seat"]: standing for standing in result["standings"]}
    return [
        PlayerResult(
            each.player,
            each.name,
            seat,
            standings[seat]["place"],
            standings[seat]["worth"],
            each.bot,
            each.out_because,
        )
        for seat, each in enumerate(head.in_seat_order())
    ]
