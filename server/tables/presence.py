"""Coming and going. This is the one place where a disconnect becomes a resignation."""

from math import inf
from typing import Literal

import structlog

from moguls.protocol.errors import CloseCode, ErrorCode
from moguls.protocol.server_messages import Left, LeftReason
from moguls.protocol.values import LEAST_RESTART_GRACE_S
from moguls.server.net.websocket import Ending
from moguls.server.refusal import Refusal
from moguls.server.table.saved.formats import Member
from moguls.server.tables import lobby
from moguls.server.tables.mail.letters import Arrive, Visit
from moguls.server.tables.play import Play
from moguls.server.tables.room import Room

# Even with no grace, a seat outlasts what is not the player's doing.
RESTART_GRACE_S = 60.0
REPLACED_GRACE_S = 10.0

_SPECTATOR_NEWS_S = 1.0
_MAX_BANNED = 100

_log = structlog.get_logger()


async def arrive(room: Room, play: Play | None, arrival: Arrive) -> None:
    visit, client = arrival.visit, arrival.visit.client
    member = room.member(client.player)
    if member is not None:
        room.log("player.returned", **client.log_fields())
    elif arrival.purpose == "join":
        member = await lobby.join(room, client)
    elif arrival.purpose == "return":
        raise Refusal(ErrorCode.NOT_SEATED)
    else:
        _admit_spectator(room, visit)

    if arrival.welcome is not None:
        client.send(arrival.welcome)
    room.visits[client] = visit
    if member is None:
        client.send(room.info())
    else:
        room.seated[member.player], visit.seat = visit, member.seat
        room.grace_ends.pop(member.player, None)
        room.announce()
    if play is not None:
        client.send(play.snapshot(visit.seat))


def _admit_spectator(room: Room, visit: Visit) -> None:
    services, address = room.services, visit.client.address
    if room.spectators >= services.config.max_spectators or not services.spectators.has_room(address):
        raise Refusal(ErrorCode.TOO_MANY_SPECTATORS)
    services.spectators.add(address)
    visit.watching = True
    _tell_of_spectators(room)


def _tell_of_spectators(room: Room) -> None:
    room.announce_at = min(room.announce_at, room.services.playtime.now() + _SPECTATOR_NEWS_S)


def end_visit(room: Room, visit: Visit, reason: LeftReason | None = None) -> None:
    """Stop sending the table's news to a visitor."""
    visit.over = True
    del room.visits[visit.client]
    room.last_left_at = room.services.playtime.now()
    if visit.watching:
        room.services.spectators.remove(visit.client.address)
        _tell_of_spectators(room)
    else:
        del room.seated[visit.client.player]
    if reason is not None:
        visit.client.send(Left(reason))


async def depart(room: Room, play: Play | None, visit: Visit) -> None:
    """A connection has ended: resign its player now, or when the grace runs out."""
    client = visit.client
    if room.visits.get(client) is not visit:
        return
    ending = client.websocket.ending or Ending(CloseCode.SERVER_FAULT, "server_fault")
    if ending.deliberate or visit.watching:
        await leave(room, play, visit)
        return
    end_visit(room, visit)
    grace_s = room.services.config.grace_s
    if ending.cause == "replaced":
        grace_s = max(grace_s, REPLACED_GRACE_S)
        room.log("player.replaced", **client.log_fields(), grace_s=grace_s)
    else:
        room.log(
            "player.dropped",
            **client.log_fields(),
            **ending._asdict(),
            grace_s=grace_s,
            address=client.address,
        )
        room.announce()
    room.grace_ends[client.player] = room.services.playtime.now() + grace_s


async def leave(room: Room, play: Play | None, visit: Visit, reason: LeftReason | None = None) -> None:
    if visit.watching:
        end_visit(room, visit, reason)
    else:
        await release(room, play, room.require_seated(visit), "left", reason)


async def move_on(room: Room, play: Play | None, visit: Visit) -> None:
    if not visit.watching and (play is None or play.is_playing(room.require_seated(visit))):
        raise Refusal(ErrorCode.AT_A_TABLE)
    await leave(room, play, visit)


async def remove(room: Room, play: Play | None, player: str) -> None:
    """Turn out a player or a bot, by the wish of the host or the operator."""
    head = room.head
    member = next((each for each in head.members if each.player == player and not each.released), None)
    if member is None:
        raise Refusal(ErrorCode.NO_SUCH_PLAYER)
    if member.bot is None:
        head.banned = [*head.banned, player][-_MAX_BANNED:]
    await release(room, play, member, "removed", "removed")


async def release(
    room: Room,
    play: Play | None,
    member: Member,
    cause: Literal["left", "disconnected", "removed"],
    reason: LeftReason | None = None,
) -> None:
    """Take a member's seat for good, with a resignation if they are still in the game."""
    room.release(member)
    if play is not None and play.is_playing(member):
        await play.resign(member, cause)
    else:
        await room.save()
    visit = room.seated.get(member.player)
    room.log(
        "player.left", **(visit.client.log_fields() if visit else {"player": member.player}), cause=cause
    )
    if visit is not None:
        end_visit(room, visit, reason)
    room.announce()


def await_everyone(room: Room) -> None:
    """After a restart, each player has a whole grace period to come back."""
    grace_s = max(room.services.config.grace_s or RESTART_GRACE_S, LEAST_RESTART_GRACE_S)
    room.grace_ends = {member.player: room.services.playtime.now() + grace_s for member in room.humans()}
    if room.grace_ends:
        _log.info("table.awaiting", table=room.head.table, players=list(room.grace_ends), grace_s=grace_s)


def first_grace_end(room: Room) -> float:
    return min(room.grace_ends.values()) if room.grace_ends else inf


async def end_first_grace(room: Room, play: Play | None) -> None:
    """Once the game has begun the player stays a member, so as to see on returning what became of it."""
    player = min(room.grace_ends, key=room.grace_ends.__getitem__)
    await room.commit([])  # What keeps the player away may be an outage that has not been noticed yet.
    if room.grace_ends[player] > room.services.playtime.now():
        return
    del room.grace_ends[player]
    member = room.member(player)
    assert member is not None
    if play is None:
        await release(room, play, member, "disconnected")
    elif play.is_playing(member):
        await play.resign(member, "disconnected")
