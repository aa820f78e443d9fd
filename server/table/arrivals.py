"""Coming to a table: to play, to watch, or back to a seat."""

from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import ServerMessage
from moguls.server.refusal import Refusal
from moguls.server.table import departures, timing
from moguls.server.table.messages import Attendee
from moguls.server.table.outcome import Admit
from moguls.server.table.state import TableState


def join(table: TableState, attendee: Attendee, grace_alone_s: float | None) -> None:
    table.require_free(attendee.conn)
    if table.seats.reclaim(attendee.player):
        table.save()
    if _is_absent_member(table, attendee):
        return come_back(table, attendee)
    table.seats.add_human(attendee.player, attendee.name).grace_alone_s = grace_alone_s
    if attendee.player in table.lifetime.may_return:  # The host, whose seat ran out.
        table.head.away_host = attendee.player
    table.save()
    table.log("player.joined", **attendee.log_fields(), name=attendee.name, address=attendee.address)
    return _admit(table, attendee, seated=True)


def watch(table: TableState, attendee: Attendee) -> None:
    table.require_free(attendee.conn)
    if _is_absent_member(table, attendee):
        return come_back(table, attendee)
    if attendee.player in table.head.banned_spectators:
        raise Refusal(ErrorCode.REMOVED)
    presence, member = table.presence, table.seats.human(attendee.player)
    newcomer = member or attendee.conn not in presence.attendees
    if newcomer and presence.spectators >= table.config.max_spectators:
        raise Refusal(ErrorCode.TOO_MANY_SPECTATORS)
    if member is not None:  # A player who is out gives up the seat, and stays to watch.
        presence.add(attendee, seated=False)
        departures.release(table, member, "left")
    return _admit(table, attendee, seated=False)


def come_back(table: TableState, attendee: Attendee, welcome: ServerMessage | None = None) -> None:
    if table.seats.human(attendee.player) is None:
        raise Refusal(ErrorCode.NOT_SEATED)
    table.log("player.returned", **attendee.log_fields())
    _admit(table, attendee, seated=True, welcome=welcome)


def _is_absent_member(table: TableState, attendee: Attendee) -> bool:
    return attendee.player not in table.presence.players and bool(table.seats.human(attendee.player))


def _admit(table: TableState, attendee: Attendee, seated: bool, welcome: ServerMessage | None = None) -> None:
    table.presence.add(attendee, seated)
    table.outcome.deliveries.append(Admit())
    table.send(attendee, welcome)
    if seated:
        table.count_down()
        table.lifetime.may_return.discard(attendee.player)
        table.unsaved |= table.seats.offer_host_role(attendee.player)
        for player in table.presence.held_seats():  # From now on their absence holds someone up.
            table.begin_grace(player, table.config.grace_s)
        table.announce_change(attendee)
    else:
        table.announce_within(timing.SPECTATOR_NEWS_S)
        table.send(attendee, table.info())
    table.send(attendee, table.snapshot(attendee))
    table.send(attendee, table.chat.recent())
