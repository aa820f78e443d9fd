"""Leaving a table, and closing it. This is the one place where a disconnect becomes a resignation."""

from moguls.engine import Resign
from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Chat, Left, LeftReason, Remover
from moguls.protocol.values import Cause
from moguls.server.refusal import Refusal
from moguls.server.table import lobby, messages, moves, timing
from moguls.server.table.messages import Attendee
from moguls.server.table.outcome import Dismiss
from moguls.server.table.saved.erasing import erase_from_head
from moguls.server.table.saved.formats import Member
from moguls.server.table.state import TableState


def depart(table: TableState, departed: messages.Departed) -> None:
    attendee = table.attendee(departed.conn)
    if departed.deliberate or attendee.player not in table.presence.players:
        leave(table, attendee)
        return
    _dismiss(table, attendee)
    table.count_down()
    who, ending = attendee.log_fields(), {"code": departed.code, "cause": departed.cause}
    if departed.cause == "replaced":
        grace_s = table.begin_grace(attendee.player, max(table.config.grace_s, timing.REPLACED_GRACE_S))
        table.log("player.replaced", **who, grace_s=grace_s)
    else:
        grace_s = table.begin_grace(attendee.player, table.config.grace_s)
        table.log("player.dropped", **who, **ending, grace_s=grace_s, address=attendee.address)
        table.announce_change(None)


def await_everyone(table: TableState) -> None:
    players = [member.player for member in table.seats.humans()]
    graces = [table.begin_grace(player, table.config.restart_grace_s) for player in players]
    if players:
        table.log("table.awaiting", players=players, grace_s=graces[0])
    table.count_down()
    table.announce()


def end_grace(table: TableState, player: str) -> None:
    """In a game that has begun the player keeps the seat, to see on returning what became of it."""
    if lobby.holds_seats(table.head, table.presence, table.config):
        table.presence.stop_grace_timer(player)
        table.log("player.awaited", player=player)
        table.announce()
    elif table.match is not None:
        table.presence.end_grace(player)
        _resign(table, player, "disconnected")
    elif member := table.seats.human(player):
        head = table.head
        if player in (head.host, head.away_host) and table.config.grace_at(head.settings):
            table.lifetime.may_return.add(player)
        release(table, member, "disconnected")


def give_way(table: TableState) -> None:
    """End as if every grace had run out, so that a game still has its result and its record."""
    players, unattended_s = list(table.presence.away_since), table.now - table.presence.last_left_at
    table.log("table.evicted", players=players, unattended_s=round(unattended_s, 3))
    if (match := table.match) is not None and not match.game.over:
        table.head.evicted = True
        for player in players:
            _resign(table, player, "disconnected")
        while not match.game.over:
            moves.make_move(table, match, match.poorest_seat(), Resign(), "idle")
    close(table, "expired")


def expel(table: TableState, player: str, even_if_absent: bool) -> None:
    """Unlike the host, the operator also keeps out those who have left or have yet to come."""
    is_bot = any(each.bot and each.player == player for each in table.head.members)
    left = any(each.player == player and each.released for each in table.seats.past_players())
    if table.spectator(player) or table.seats.holds_seat(player) or not (left or even_if_absent):
        remove(table, player, "operator")
    if not is_bot:
        table.seats.keep_out(player)
    table.save()
    table.outcome.answer = table.head.rematch


def remove(table: TableState, player: str, by: Remover) -> None:
    """Send a spectator or a member away for good, or free a seat that is being held."""
    if spectator := table.spectator(player):
        table.seats.ban_spectator(player)
        table.log("spectator.removed", **spectator.log_fields())
        _dismiss(table, spectator, Left("removed", by))
        table.announce()
    elif table.seats.stop_expecting(player):
        table.announce()
    else:
        release(table, table.seats.ban(player), "removed", Left("removed", by))
    table.save()
    if table.head.reserved_lobby and not spectator:  # The match that was asked for cannot take place.
        close(table, "closed")


def erase(table: TableState, player: str) -> None:
    if table.seats.human(player):  # They have come back since they were expelled.
        raise Refusal(ErrorCode.AT_A_TABLE)
    erase_from_head(table.head, player, table.config.new_id())
    if table.match is not None:
        table.match.erase(player)
    table.lifetime.may_return.discard(player)
    table.save()
    table.announce()
    table.send_snapshots()
    table.broadcast(Chat(table.head.chat, past=True))


def move_on(table: TableState, attendee: Attendee, rematch: str | None) -> None:
    # The player may be back in this seat already, on a new connection.
    if table.presence.players.get(attendee.player) in (None, attendee):
        table.head.rematch = rematch or table.head.rematch
        leave(table, attendee)


def leave(table: TableState, attendee: Attendee, tell: Left | None = None) -> None:
    if member := table.seats.human(attendee.player):
        release(table, member, "left", tell)
    elif attendee.conn in table.presence.attendees:
        _dismiss(table, attendee, tell)


def release(table: TableState, member: Member, cause: Cause, tell: Left | None = None) -> None:
    """Take a member's seat for good, with a resignation if they are still in the game."""
    table.seats.release(member, table.presence.players)
    table.presence.end_grace(member.player)
    _resign(table, member.player, cause)
    table.count_down()
    table.save()
    table.log("player.left", **table.who(member), cause=cause)
    if attendee := table.presence.players.get(member.player):
        _dismiss(table, attendee, tell)
    host = table.presence.players.get(table.head.host or "")
    table.announce_change(host if cause == "removed" else None)


def _resign(table: TableState, player: str, cause: Cause) -> None:
    if table.match is not None and table.match.is_playing(player):
        moves.make_move(table, table.match, table.match.seats[player], Resign(), cause)


def _dismiss(table: TableState, attendee: Attendee, tell: Left | None = None) -> None:
    table.announce_within(timing.SPECTATOR_NEWS_S)
    table.presence.remove(attendee, table.now)
    table.send(attendee, tell)
    table.outcome.deliveries.append(Dismiss(attendee.conn))


def close(table: TableState, reason: LeftReason) -> None:
    table.save()
    table.log("table.closed", status=table.head.status, reason=reason)
    for attendee in list(table.presence.attendees.values()):
        _dismiss(table, attendee, Left(reason))
    table.outcome.closed = True
