"""All that the store has about one player."""

from msgspec import Struct

from moguls.protocol.values import OutBecause, Status
from moguls.server.backend.mentions import Mentions, journal
from moguls.server.clock import rfc3339
from moguls.server.gateway.bans import Ban, ban_of
from moguls.server.gateway.finished_games import FinishedGames, Result
from moguls.server.store.cancellation import stop_if_cancelled
from moguls.server.store.interface import AFTER_ALL, Store
from moguls.server.table.saved.erasing import member_of, trade_messages
from moguls.server.table.saved.formats import Head

_ALL_GAMES = 2**31 - 1


class GuestData(Struct):
    """A guest's latest name, and the day on which they last came. Their token is kept only as a hash."""

    name: str
    seen_at: str


class TradeMessage(Struct):
    """The reason given for declining an offer, in move `seq`."""

    seq: int
    text: str


class TableData(Struct, omit_defaults=True):
    """The player's part in one table. `invited` means that a seat is held for them."""

    table: str
    status: Status
    chat: list[str]
    trade_messages: list[TradeMessage]
    name: str | None = None
    seat: int | None = None
    entropy: str | None = None
    out_because: OutBecause | None = None
    invited: bool = False
    removed: bool = False


class PlayerData(Struct, omit_defaults=True):
    """`results` are newest first. The `damaged` tables may know the player, but cannot be read."""

    player: str
    tables: list[TableData]
    results: list[Result]
    guest: GuestData | None = None
    ban: Ban | None = None
    damaged: list[str] = []


def export(store: Store, finished: FinishedGames, player: str) -> PlayerData | None:
    """None if nothing is stored. Reads the store, so it may block."""
    tables, found = [], Mentions(store, player)
    for head, _ in found.heads():
        with found.reading(head.table):
            tables.append(_table_data(store, head, player))
    results = []
    for game in store.finished(player, AFTER_ALL, _ALL_GAMES):
        stop_if_cancelled()
        if result := finished.result(game):
            results.append(result)
    guest, ban = store.personal_data.guest_of(player), ban_of(store, player)
    guest_data = GuestData(guest.name, rfc3339(guest.seen_at)) if guest else None
    data = PlayerData(player, tables, results, guest_data, ban, found.damaged)
    return data if tables or guest or ban or found.damaged else None


def _table_data(store: Store, head: Head, player: str) -> TableData:
    said = [line for line in head.chat if line.player == player]
    held = [person for person in head.expected if person.player == player]
    data = TableData(head.table, head.status, [line.text for line in said], [])
    data.name = said[-1].name if said else held[0].name if held else None
    data.invited, data.removed = bool(held), player in head.banned
    if member := member_of(head, player):
        data.name, data.seat = member.name, member.seat
        data.entropy, data.out_because = member.entropy, member.out_because
    if data.seat is not None:
        messages = trade_messages(journal(store, head.table), data.seat)
        data.trade_messages = [TradeMessage(seq, text) for seq, text, _ in messages]
    return data
