"""The state machine. A table goes from `lobby` to `running` to `finished`, and then closes.

`Table.handle` is the only way in. It does no I/O and never waits. It passes each message to the function
that deals with it, which changes the `TableState` and collects what should happen outside in an `Outcome`.
"""

from math import inf

from moguls.engine import Board, Refused, Resign
from moguls.protocol import client_messages as sent
from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Left, Notice
from moguls.server import costs
from moguls.server.refusal import Refusal
from moguls.server.table import arrivals, departures, lobby, messages, moves, starting, timing, views
from moguls.server.table.match import Match
from moguls.server.table.messages import Command, Message, Timer
from moguls.server.table.outcome import Outcome, Report
from moguls.server.table.saved.erasing import mentions
from moguls.server.table.saved.formats import Head
from moguls.server.table.saved.history import History
from moguls.server.table.state import TableState


class Table:
    __slots__ = ("_state",)

    def __init__(
        self, head: Head, board: Board, config: timing.TableConfig, now: float, history: History | None = None
    ) -> None:
        self._state = TableState(head, board, config, now, history)

    @property
    def seq(self) -> int:
        return self._state.seq

    def handle(self, message: Message, now: float) -> Outcome:
        table = self._state
        table.now = now
        table.outcome = outcome = Outcome()
        try:
            if type(message) is Command:
                _command(table, message)
            else:
                _dispatch(table, message)
            if table.announce_timer.at <= now:
                table.announce()
            if table.unsaved:
                table.write_head()
        except (Refusal, Refused) as refusal:
            outcome.refusal = Refusal(refusal.code, refusal.message)
        del table.outcome  # An idle table would keep it all in memory.
        outcome.timer = _next_timer(table)
        return outcome


def _dispatch(table: TableState, message: Message) -> None:
    match message:
        case Timer():
            _timer_fired(table, message)
        case messages.Joined(attendee, grace_alone_s):
            arrivals.join(table, attendee, grace_alone_s)
        case messages.Watched(attendee):
            arrivals.watch(table, attendee)
        case messages.Returned(attendee, welcome):
            arrivals.come_back(table, attendee, welcome)
        case messages.Departed():
            departures.depart(table, message)
        case messages.MovedOn(attendee, rematch):
            departures.move_on(table, attendee, rematch)
        case messages.CheckFree(conn):
            table.require_free(conn)
        case messages.CheckRematch(conn):
            table.member(table.attendee(conn))
            table.outcome.answer = table.seats.rematch_terms(table.board)
        case messages.Restored():
            departures.await_everyone(table)
        case messages.ExtendGrace(until, timer):
            table.presence.extend_grace(until)
            _timer_fired(table, timer)
        case messages.Drain(draining):
            table.draining = draining
        case messages.GiveWay() if table.presence.waiting_at <= table.now:
            departures.give_way(table)
        case messages.Reserved():
            table.save()
            table.announce()
        case messages.Inspect():
            head, watchers = table.head, views.named(table.presence.watchers())
            table.outcome.answer = Report(table.info(), table.snapshot(), head.chat, watchers, head.reference)
        case messages.Expel(player, even_if_absent):
            departures.expel(table, player, even_if_absent)
        case messages.Erase(player) if mentions(table.head, player):
            departures.erase(table, player)
        case messages.Close():
            departures.close(table, "closed")


def _command(table: TableState, command: Command) -> None:
    attendee, request, match = table.attendee(command.conn), command.request, table.match
    if type(request) is sent.Act and match is not None:
        if (seat := table.seat(match, attendee)) is None:
            raise Refusal(ErrorCode.NOT_SEATED)
        moves.make_move(table, match, seat, request.action, None, request.id)
    elif type(request) is sent.Say:
        table.broadcast(table.chat.say(table.member(attendee), request.text, command.sent_at))
        table.save()
        if table.lifetime.warned:
            table.announce()
    elif type(request) is sent.Leave:
        if table.head.status == "finished" and attendee.player in table.presence.players:
            table.lifetime.may_return.add(attendee.player)
        departures.leave(table, attendee, Left("left"))
    elif type(request) in (sent.Act, sent.Ping, sent.Sync, sent.Explain):
        if match is None:
            raise Refusal(ErrorCode.NOT_STARTED)
        if type(request) is sent.Explain:
            table.outcome.cost += costs.EXPLANATION
            table.send(attendee, match.explanation(table.seat(match, attendee)))
        else:
            table.send(attendee, match.pong() if type(request) is sent.Ping else table.snapshot(attendee))
    elif type(request) is sent.Remove and table.spectator(request.player):
        if table.member(attendee).player != table.head.host:
            raise Refusal(ErrorCode.NOT_HOST)
        departures.remove(table, request.player, "host")
    elif match is None:
        starting.lobby_command(table, attendee, request)
    else:
        raise Refusal(ErrorCode.ALREADY_STARTED)


def _next_timer(table: TableState) -> Timer:
    match, presence = table.match, table.presence
    timer = min(match.timer if match else table.start_timer, presence.timer, table.announce_timer)
    if table.head.status == "running" and presence.attendees:  # The usual case: it cannot expire.
        return timer
    return min(timer, lobby.host_timer(table.head, presence, table.config), table.lifetime.timer())


def _timer_fired(table: TableState, timer: Timer) -> None:
    if timer != _next_timer(table) or timer.at > table.now:
        return  # It has been replaced while it waited in the inbox, or the clock has been set back.
    match timer.kind, table.match:
        case "bot", Match(awaited=int(seat)) as match:
            moves.move_bot(table, match, seat)
        case "turn", Match(awaited=int(seat)) as match:
            moves.time_out(table, match, seat)
        case "grace", _:
            departures.end_grace(table, table.presence.first_overdue())
        case "announce" | "warning", _:
            table.announce()
        case "host", _:
            table.seats.lend_host_role(table.presence.players)
            table.save()
            table.announce()
        case "start", _ if table.draining:
            table.start_timer = Timer(table.now + lobby.QUICK_WAIT_S, "start")
            table.broadcast(Notice(ErrorCode.DRAINING.sentence))
            table.announce()
        case "start", _:
            starting.start(table)
        case "expiry", Match() as match if not match.game.over:  # Only bots are left, and nobody watches.
            moves.make_move(table, match, match.poorest_seat(), Resign(), "idle")
        case "expiry", _:
            departures.close(table, "closed" if timer.at == -inf else "expired")
