"""Before the start: taking seats, bots, settings and entropy."""

from math import inf

from moguls.engine import Game, seat_order
from moguls.engine.actions import MIN_PLAYERS
from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Notice
from moguls.protocol.values import Level, Settings
from moguls.server.connection import Connection
from moguls.server.refusal import Refusal
from moguls.server.table.saved.formats import Head, Member
from moguls.server.tables.mail.letters import Visit
from moguls.server.tables.play import Play
from moguls.server.tables.room import Room

QUICK_SETTINGS = Settings(max_players=4)
QUICK_WAIT_S = 15.0
QUICK_FULL_WAIT_S = 2.0  # Time for the last to come to add entropy.

_BOT_NAMES = (
    "Abacus",
    "Bullion",
    "Coupon",
    "Dividend",
    "Escrow",
    "Farthing",
    "Guinea",
    "Hedge",
    "Ingot",
    "Jumbo",
    "Kitty",
    "Ledger",
)


def seat_bot(head: Head, player: str, level: Level) -> Member:
    taken = {member.name for member in head.members}
    bot = Member(player, next(name for name in _BOT_NAMES if name not in taken), level)
    head.members.append(bot)
    return bot


def require_host(room: Room, visit: Visit) -> None:
    if room.require_seated(visit).player != room.head.host:
        raise Refusal(ErrorCode.NOT_HOST)


def _require_free_seat(head: Head) -> None:
    if len(head.members) >= head.settings.max_players:
        raise Refusal(ErrorCode.TABLE_FULL)


def count_down(room: Room) -> None:
    """A quick match starts a while after its first player came, and soon after its last."""
    head = room.head
    if head.quick:
        wait_s = QUICK_FULL_WAIT_S if len(head.members) >= head.settings.max_players else QUICK_WAIT_S
        room.starts_at = min(room.starts_at, room.services.playtime.now() + wait_s)


def put_off(room: Room) -> None:
    """While the node drains, a quick match counts down again instead of starting."""
    room.starts_at = room.services.playtime.now() + QUICK_WAIT_S
    room.broadcast(Notice(ErrorCode.DRAINING.sentence))
    room.announce()


async def join(room: Room, client: Connection) -> Member:
    head = room.head
    if client.player in head.banned:
        raise Refusal(ErrorCode.REMOVED)
    if head.status != "lobby":
        raise Refusal(ErrorCode.ALREADY_STARTED)
    _require_free_seat(head)
    member = Member(client.player, client.name)
    head.members.append(member)
    if head.host is None and not head.quick:
        head.host = member.player
    await room.save()
    count_down(room)
    room.log("player.joined", **client.log_fields(), name=client.name, address=client.address)
    return member


async def add_bot(room: Room, visit: Visit, level: Level) -> None:
    room.require_seated(visit)
    _require_free_seat(room.head)
    bot = seat_bot(room.head, room.services.new_id(), level)
    await room.save()
    count_down(room)
    room.log("bot.added", **visit.client.log_fields(), bot=bot.player, strength=level)
    room.announce()


async def configure(room: Room, visit: Visit, settings: Settings) -> None:
    require_host(room, visit)
    if settings.max_players < len(room.head.members):
        raise Refusal(ErrorCode.TOO_FEW_SEATS)
    room.head.settings = settings
    await room.save()
    room.announce()


async def add_entropy(room: Room, visit: Visit, entropy: str) -> None:
    room.require_seated(visit).entropy = entropy
    await room.save()
    room.announce()


def check_start(room: Room, visit: Visit) -> None:
    require_host(room, visit)
    if len(room.head.members) < MIN_PLAYERS:
        raise Refusal(ErrorCode.TOO_FEW_PLAYERS)
    if room.services.draining:
        raise Refusal(ErrorCode.DRAINING)


async def start(room: Room) -> Play:
    head = room.head
    while head.quick and len(head.members) < head.settings.max_players:
        seat_bot(head, room.services.new_id(), "normal")
    players, seed = len(head.members), head.seed
    for seat, index in enumerate(seat_order(seed, players)):
        head.members[index].seat = seat
    head.status, room.starts_at = "running", inf
    play = Play(room, Game.start(room.board, head.rules, players, seed), [0] * players)
    head.opening = play.checkpoint()
    await room.save()

    room.log("table.started", players=[member.player for member in head.in_seat_order()])
    room.announce()
    for member in room.humans():
        if visit := room.seated.get(member.player):
            visit.seat = member.seat
    for visit in room.visits.values():
        visit.client.send(play.snapshot(visit.seat))
    return play
