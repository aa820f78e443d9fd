"""The state machine. A table goes from `lobby` to `running` to `finished`, and then closes.

`handle` is the only way in. It does no I/O and never waits. It changes the table's parts, which know nothing
of each other, and collects what should happen outside in an `Outcome`.
"""

from math import inf

import msgspec

from moguls.engine import Action, Board, Refused, Resign
from moguls.protocol import client_messages as sent
from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import (
    Chat,
    Left,
    LeftReason,
    Listing,
    Notice,
    Remover,
    ServerMessage,
    Snapshot,
    TableInfo,
)
from moguls.protocol.values import Cause, OutBecause, Settings
from moguls.server import costs
from moguls.server.limits import Bucket
from moguls.server.refusal import Refusal
from moguls.server.store.interface import QueueWebhook, SaveTable
from moguls.server.table import lobby, messages, scenario, timing, views
from moguls.server.table.chat import ChatLog
from moguls.server.table.lifetime import Lifetime
from moguls.server.table.match import Match
from moguls.server.table.messages import NO_TIMER, Attendee, Command, Message, Timer
from moguls.server.table.outcome import Admit, Dismiss, Outcome, Report, Send, Summary
from moguls.server.table.presence import Presence
from moguls.server.table.resume import resume_token
from moguls.server.table.saved.erasing import erase_from_head, mentions
from moguls.server.table.saved.formats import Head, Member, out_because
from moguls.server.table.saved.history import History
from moguls.server.table.saved.writing import head_write
from moguls.server.table.seats import Seats


class Table:
    def __init__(
        self, head: Head, board: Board, config: timing.TableConfig, now: float, history: History | None = None
    ) -> None:
        self._head, self._board, self._config = head, board, config
        self._seats = Seats(head, config.new_id)
        self._presence = Presence(now)
        self._match = None if head.status == "lobby" else Match(head, board, config.bot_delay_s, now, history)
        self._chat = ChatLog(head)
        self._start_timer = self._announce_timer = NO_TIMER
        self._announcements = Bucket(timing.CHANGES_PER_S, burst=timing.CHANGES_AT_ONCE)
        self._now, self._lifetime = now, Lifetime(head, self._presence, now)
        self._draining = self._unsaved = False
        self._listed = not head.settings.private  # As the store has it, for other nodes.
        self._outcome = Outcome()  # Of the message being handled.

    def handle(self, message: Message, now: float) -> Outcome:
        self._now = now
        self._outcome = outcome = Outcome()
        try:
            if type(message) is Command:
                self._command(message)
            else:
                self._dispatch(message)
            if self._announce_timer.at <= now:
                self._announce()
            if self._unsaved:
                self._write_head()
        except (Refusal, Refused) as refusal:
            outcome.refusal = Refusal(refusal.code, refusal.message)
        del self._outcome  # An idle table would keep it all in memory.
        outcome.timer = self._next_timer()
        return outcome

    @property
    def seq(self) -> int:
        return self._match.seq if self._match else 0

    def _dispatch(self, message: Message) -> None:
        match message:
            case Timer():
                self._timer_fired(message)
            case messages.Joined(attendee, grace_alone_s):
                self._join(attendee, grace_alone_s)
            case messages.Watched(attendee):
                self._watch(attendee)
            case messages.Returned(attendee, welcome):
                self._return(attendee, welcome)
            case messages.Departed():
                self._depart(message)
            case messages.MovedOn(attendee, rematch):
                self._move_on(attendee, rematch)
            case messages.CheckFree(conn):
                self._require_free(conn)
            case messages.CheckRematch(conn):
                self._member(self._attendee(conn))
                self._outcome.answer = self._seats.rematch_terms(self._board)
            case messages.Restored():
                self._await_everyone()
            case messages.ExtendGrace(until, timer):
                self._presence.extend_grace(until)
                self._timer_fired(timer)
            case messages.Drain(draining):
                self._draining = draining
            case messages.GiveWay() if self._presence.waiting_at <= self._now:
                self._give_way()
            case messages.Reserved():
                self._save()
                self._announce()
            case messages.Inspect():
                head, watchers = self._head, views.named(self._presence.watchers())
                self._outcome.answer = Report(
                    self._info(), self._snapshot(), head.chat, watchers, head.reference
                )
            case messages.Expel(player, even_if_absent):
                self._expel(player, even_if_absent)
            case messages.Erase(player) if mentions(self._head, player):
                self._erase(player)
            case messages.Close():
                self._close("closed")

    def _command(self, command: Command) -> None:
        attendee, request, match = self._attendee(command.conn), command.request, self._match
        if type(request) is sent.Act and match is not None:
            if (seat := self._seat(match, attendee)) is None:
                raise Refusal(ErrorCode.NOT_SEATED)
            self._move(match, seat, request.action, None, request.id)
        elif type(request) is sent.Say:
            self._broadcast(self._chat.say(self._member(attendee), request.text, command.sent_at))
            self._save()
            if self._lifetime.warned:
                self._announce()
        elif type(request) is sent.Leave:
            if self._head.status == "finished" and attendee.player in self._presence.players:
                self._lifetime.may_return.add(attendee.player)
            self._leave(attendee, Left("left"))
        elif type(request) in (sent.Act, sent.Ping, sent.Sync, sent.Explain):
            if match is None:
                raise Refusal(ErrorCode.NOT_STARTED)
            if type(request) is sent.Explain:
                self._outcome.cost += costs.EXPLANATION
                self._send(attendee, match.explanation(self._seat(match, attendee)))
            else:
                self._send(attendee, match.pong() if type(request) is sent.Ping else self._snapshot(attendee))
        elif type(request) is sent.Remove and self._spectator(request.player):
            if self._member(attendee).player != self._head.host:
                raise Refusal(ErrorCode.NOT_HOST)
            self._remove(request.player, "host")
        elif match is None:
            self._lobby_command(attendee, request)
        else:
            raise Refusal(ErrorCode.ALREADY_STARTED)

    # A move

    def _move(
        self, match: Match, seat: int, action: Action, cause: Cause | None = None, move_id: int | None = None
    ) -> None:
        """The one path of every move, whether a player, a bot, the turn clock or a disconnect makes it."""
        write, update = match.apply(seat, action, self._now, move_id, cause)
        self._outcome.writes.append(write)
        self._broadcast(update)
        if reason := out_because(action, cause):
            self._note_out(match.members[seat], reason)
        if match.game.over:
            self._head.status, game = "finished", match.game
            result = game.state()["result"]
            self._head.result = result if match.knows_why_out() else None
            self._log("table.finished", winners=result["winners"], reason=result["reason"], round=game.round)
            for player in self._presence.away_since:  # With nothing left to lose, they get the usual grace.
                self._begin_grace(player, self._config.grace_s)
            if self._config.webhook and not self._head.scenario:
                self._outcome.writes.append(QueueWebhook(self._head.table, self._config.wall_time()))
            self._save()
            self._announce()

    def _note_out(self, member: Member, reason: OutBecause) -> None:
        member.out_because = reason
        if reason != "bankrupt" and member.bot is None:
            self._log("player.resigned", **self._who(member), seat=member.seat, cause=reason)
        self._presence.end_grace(member.player)
        if member.player == self._head.host and member.player not in self._presence.players:
            self._seats.lend_host_role(self._presence.players)
        self._save()
        self._announce_within(0)

    def _move_bot(self, match: Match, seat: int) -> None:
        self._outcome.cost += min(costs.BOT_MOVE, costs.BOT_SECOND * self._config.bot_delay_s)
        try:
            self._move(match, seat, match.bot_action(seat), "bot")
        except Refused as refusal:
            self._log("bot.refused", "error", seat=seat, code=refusal.code)
            self._move(match, seat, match.game.fallback(), "bot")

    def _time_out(self, match: Match, seat: int) -> None:
        game = match.game
        if match.is_final(seat):
            self._move(match, seat, Resign(), "idle")
            return
        match.clock.note_timeout(game, seat)
        step, answering = game.step, game.offer_open
        player, turn_s = match.members[seat].player, self._head.settings.turn_seconds
        self._log("player.timed_out", player=player, offer=answering, turn_s=turn_s)
        self._move(match, seat, game.fallback(), "clock")
        while game.step == step and game.awaited == seat and not answering:  # A debt may take several moves.
            self._move(match, seat, game.fallback(), "clock")

    # Arriving

    def _join(self, attendee: Attendee, grace_alone_s: float | None) -> None:
        self._require_free(attendee.conn)
        if self._seats.reclaim(attendee.player):
            self._save()
        if self._is_absent_member(attendee):
            return self._return(attendee)
        self._seats.add_human(attendee.player, attendee.name).grace_alone_s = grace_alone_s
        if attendee.player in self._lifetime.may_return:  # The host, whose seat ran out.
            self._head.away_host = attendee.player
        self._save()
        self._log("player.joined", **attendee.log_fields(), name=attendee.name, address=attendee.address)
        return self._admit(attendee, seated=True)

    def _watch(self, attendee: Attendee) -> None:
        self._require_free(attendee.conn)
        if self._is_absent_member(attendee):
            return self._return(attendee)
        if attendee.player in self._head.banned_spectators:
            raise Refusal(ErrorCode.REMOVED)
        presence, member = self._presence, self._seats.human(attendee.player)
        newcomer = member or attendee.conn not in presence.attendees
        if newcomer and presence.spectators >= self._config.max_spectators:
            raise Refusal(ErrorCode.TOO_MANY_SPECTATORS)
        if member is not None:  # A player who is out gives up the seat, and stays to watch.
            presence.add(attendee, seated=False)
            self._release(member, "left")
        return self._admit(attendee, seated=False)

    def _return(self, attendee: Attendee, welcome: ServerMessage | None = None) -> None:
        if self._seats.human(attendee.player) is None:
            raise Refusal(ErrorCode.NOT_SEATED)
        self._log("player.returned", **attendee.log_fields())
        self._admit(attendee, seated=True, welcome=welcome)

    def _is_absent_member(self, attendee: Attendee) -> bool:
        return attendee.player not in self._presence.players and bool(self._seats.human(attendee.player))

    def _admit(self, attendee: Attendee, seated: bool, welcome: ServerMessage | None = None) -> None:
        self._presence.add(attendee, seated)
        self._outcome.deliveries.append(Admit())
        self._send(attendee, welcome)
        if seated:
            self._count_down()
            self._lifetime.may_return.discard(attendee.player)
            self._unsaved |= self._seats.offer_host_role(attendee.player)
            for player in self._presence.held_seats():  # From now on their absence holds someone up.
                self._begin_grace(player, self._config.grace_s)
            self._announce_change(attendee)
        else:
            self._announce_within(timing.SPECTATOR_NEWS_S)
            self._send(attendee, self._info())
        self._send(attendee, self._snapshot(attendee))
        self._send(attendee, self._chat.recent())

    # Leaving. This is the one place where a disconnect becomes a resignation.

    def _depart(self, departed: messages.Departed) -> None:
        attendee = self._attendee(departed.conn)
        if departed.deliberate or attendee.player not in self._presence.players:
            self._leave(attendee)
            return
        self._dismiss(attendee)
        self._count_down()
        who, ending = attendee.log_fields(), {"code": departed.code, "cause": departed.cause}
        if departed.cause == "replaced":
            grace_s = self._begin_grace(attendee.player, max(self._config.grace_s, timing.REPLACED_GRACE_S))
            self._log("player.replaced", **who, grace_s=grace_s)
        else:
            grace_s = self._begin_grace(attendee.player, self._config.grace_s)
            self._log("player.dropped", **who, **ending, grace_s=grace_s, address=attendee.address)
            self._announce_change(None)

    def _await_everyone(self) -> None:
        players = [member.player for member in self._seats.humans()]
        graces = [self._begin_grace(player, self._config.restart_grace_s) for player in players]
        if players:
            self._log("table.awaiting", players=players, grace_s=graces[0])
        self._count_down()
        self._announce()

    def _begin_grace(self, player: str, least_s: float) -> float:
        """Returns its length, which is the table's own grace if the player still has something to lose."""
        grace_s = max(least_s, 0 if self._is_out(player) else self._config.grace_at(self._head.settings))
        self._presence.begin_grace(player, self._now, grace_s, least_s)
        return grace_s

    def _end_grace(self, player: str) -> None:
        """In a game that has begun the player keeps the seat, to see on returning what became of it."""
        if lobby.holds_seats(self._head, self._presence, self._config):
            self._presence.stop_grace_timer(player)
            self._log("player.awaited", player=player)
            self._announce()
        elif self._match is not None:
            self._presence.end_grace(player)
            self._resign(player, "disconnected")
        elif member := self._seats.human(player):
            head = self._head
            if player in (head.host, head.away_host) and self._config.grace_at(head.settings):
                self._lifetime.may_return.add(player)
            self._release(member, "disconnected")

    def _give_way(self) -> None:
        """End as if every grace had run out, so that a game still has its result and its record."""
        players, unattended_s = list(self._presence.away_since), self._now - self._presence.last_left_at
        self._log("table.evicted", players=players, unattended_s=round(unattended_s, 3))
        if (match := self._match) is not None and not match.game.over:
            self._head.evicted = True
            for player in players:
                self._resign(player, "disconnected")
            while not match.game.over:
                self._move(match, match.poorest_seat(), Resign(), "idle")
        self._close("expired")

    def _expel(self, player: str, even_if_absent: bool) -> None:
        """Unlike the host, the operator also keeps out those who have left or have yet to come."""
        is_bot = any(each.bot and each.player == player for each in self._head.members)
        left = any(each.player == player and each.released for each in self._seats.past_players())
        if self._spectator(player) or self._seats.holds_seat(player) or not (left or even_if_absent):
            self._remove(player, "operator")
        if not is_bot:
            self._seats.keep_out(player)
        self._save()
        self._outcome.answer = self._head.rematch

    def _remove(self, player: str, by: Remover) -> None:
        """Send a spectator or a member away for good, or free a seat that is being held."""
        if spectator := self._spectator(player):
            self._seats.ban_spectator(player)
            self._log("spectator.removed", **spectator.log_fields())
            self._dismiss(spectator, Left("removed", by))
            self._announce()
        elif self._seats.stop_expecting(player):
            self._announce()
        else:
            self._release(self._seats.ban(player), "removed", Left("removed", by))
        self._save()
        if self._head.reserved_lobby and not spectator:  # The match that was asked for cannot take place.
            self._close("closed")

    def _erase(self, player: str) -> None:
        if self._seats.human(player):  # They have come back since they were expelled.
            raise Refusal(ErrorCode.AT_A_TABLE)
        erase_from_head(self._head, player, self._config.new_id())
        if self._match is not None:
            self._match.erase(player)
        self._lifetime.may_return.discard(player)
        self._save()
        self._announce()
        self._send_snapshots()
        self._broadcast(Chat(self._head.chat, past=True))

    def _move_on(self, attendee: Attendee, rematch: str | None) -> None:
        # The player may be back in this seat already, on a new connection.
        if self._presence.players.get(attendee.player) in (None, attendee):
            self._head.rematch = rematch or self._head.rematch
            self._leave(attendee)

    def _leave(self, attendee: Attendee, tell: Left | None = None) -> None:
        if member := self._seats.human(attendee.player):
            self._release(member, "left", tell)
        elif attendee.conn in self._presence.attendees:
            self._dismiss(attendee, tell)

    def _release(self, member: Member, cause: Cause, tell: Left | None = None) -> None:
        """Take a member's seat for good, with a resignation if they are still in the game."""
        self._seats.release(member, self._presence.players)
        self._presence.end_grace(member.player)
        self._resign(member.player, cause)
        self._count_down()
        self._save()
        self._log("player.left", **self._who(member), cause=cause)
        if attendee := self._presence.players.get(member.player):
            self._dismiss(attendee, tell)
        host = self._presence.players.get(self._head.host or "")
        self._announce_change(host if cause == "removed" else None)

    def _resign(self, player: str, cause: Cause) -> None:
        if self._match is not None and self._match.is_playing(player):
            self._move(self._match, self._match.seats[player], Resign(), cause)

    def _dismiss(self, attendee: Attendee, tell: Left | None = None) -> None:
        self._announce_within(timing.SPECTATOR_NEWS_S)
        self._presence.remove(attendee, self._now)
        self._send(attendee, tell)
        self._outcome.deliveries.append(Dismiss(attendee.conn))

    def _close(self, reason: LeftReason) -> None:
        self._save()
        self._log("table.closed", status=self._head.status, reason=reason)
        for attendee in list(self._presence.attendees.values()):
            self._dismiss(attendee, Left(reason))
        self._outcome.closed = True

    # The lobby

    def _lobby_command(self, attendee: Attendee, request: messages.TableRequest) -> None:
        member = self._member(attendee)
        lobby.check_request(self._head, member, request, self._draining)
        match request:
            case sent.Start():
                return self._start()
            case sent.Remove(player):
                return self._remove(player, "host")
            case sent.Configure(settings) if settings == self._head.settings:
                return self._repeat(attendee)
            case sent.AddEntropy(entropy) if entropy == member.entropy:
                return self._repeat(attendee)
            case sent.Configure(settings):
                self._change_settings(settings)
            case sent.AddEntropy(entropy):
                member.entropy = entropy
            case sent.AddBot(level):
                bot = self._seats.add_bot(level)
                self._count_down()
                self._log("bot.added", **attendee.log_fields(), bot=bot.player, strength=level)
        self._save()
        return self._announce_change(attendee)

    def _repeat(self, attendee: Attendee) -> None:
        """A request that changes nothing is answered only to its sender. It still keeps the lobby open."""
        self._lifetime.used_at = self._now
        if self._lifetime.warned:
            self._announce()
        else:
            self._send(attendee, self._info())

    def _change_settings(self, settings: Settings) -> None:
        self._head.settings = settings = scenario.reconfigured(self._head, settings)
        self._presence.lengthen_grace(self._config.grace_at(settings))

    def _count_down(self) -> None:
        self._start_timer = lobby.countdown(self._head, self._presence, self._start_timer, self._now)

    def _start(self) -> None:
        head, people = self._head, self._seats.humans()
        if len(people) == 1 and (grace_s := people[0].grace_alone_s) is not None:
            self._change_settings(msgspec.structs.replace(head.settings, grace_seconds=grace_s))
        self._seats.assign()
        self._match = match = Match(head, self._board, self._config.bot_delay_s, self._now)
        head.status, head.opening, self._start_timer = "running", match.checkpoint(), NO_TIMER
        self._save()
        self._log("table.started", players=list(match.seats))
        for seat, action in scenario.begin(head, match):
            self._move(match, seat, action)
            self._outcome.deliveries.clear()  # The first snapshot shows these moves.
        self._announce()
        self._send_snapshots()

    # Timers

    def _next_timer(self) -> Timer:
        match, presence = self._match, self._presence
        timer = min(match.timer if match else self._start_timer, presence.timer, self._announce_timer)
        if self._head.status == "running" and presence.attendees:  # The usual case: it cannot expire.
            return timer
        return min(timer, lobby.host_timer(self._head, presence, self._config), self._lifetime.timer())

    def _timer_fired(self, timer: Timer) -> None:
        if timer != self._next_timer() or timer.at > self._now:
            return  # It has been replaced while it waited in the inbox, or the clock has been set back.
        match timer.kind, self._match:
            case "bot", Match(awaited=int(seat)) as match:
                self._move_bot(match, seat)
            case "turn", Match(awaited=int(seat)) as match:
                self._time_out(match, seat)
            case "grace", _:
                self._end_grace(self._presence.first_overdue())
            case "announce" | "warning", _:
                self._announce()
            case "host", _:
                self._seats.lend_host_role(self._presence.players)
                self._save()
                self._announce()
            case "start", _ if self._draining:
                self._start_timer = Timer(self._now + lobby.QUICK_WAIT_S, "start")
                self._broadcast(Notice(ErrorCode.DRAINING.sentence))
                self._announce()
            case "start", _:
                self._start()
            case "expiry", Match() as match if not match.game.over:  # Only bots are left, and nobody watches.
                self._move(match, match.poorest_seat(), Resign(), "idle")
            case "expiry", _:
                self._close("closed" if timer.at == -inf else "expired")

    # Checks

    def _attendee(self, conn: int) -> Attendee:
        if (attendee := self._presence.attendees.get(conn)) is None:
            raise Refusal(ErrorCode.NOT_AT_A_TABLE)
        return attendee

    def _member(self, attendee: Attendee) -> Member:
        if (member := self._seats.human(attendee.player)) is None:
            raise Refusal(ErrorCode.NOT_SEATED)
        return member

    def _seat(self, match: Match, attendee: Attendee) -> int | None:
        return match.seats[attendee.player] if attendee.player in self._presence.players else None

    def _spectator(self, player: str) -> Attendee | None:
        """Not one for whom a seat is held, since `remove` then means that seat."""
        if any(person.player == player for person in self._head.expected):
            return None
        return next((each for each in self._presence.watchers() if each.player == player), None)

    def _is_out(self, player: str) -> bool:
        return self._match is not None and not self._match.is_playing(player)

    def _require_free(self, conn: int) -> None:
        attendee = self._presence.attendees.get(conn)
        if attendee and attendee.player in self._presence.players and not self._is_out(attendee.player):
            raise Refusal(ErrorCode.AT_A_TABLE)

    # The outcome

    def _save(self) -> None:
        """Note a change of the head, which is written once the message has been dealt with."""
        self._unsaved, self._lifetime.used_at = True, self._now

    def _write_head(self) -> None:
        self._unsaved, self._listed = False, views.is_listed(self._head, self._presence)
        listing, live = self._listing() if self._listed else None, not self._outcome.closed
        write = head_write(self._head, live, listing, self._is_out, self._config.wall_time())
        self._outcome.writes.append(write)
        if isinstance(write, SaveTable):
            self._outcome.cost += costs.HEAD_WRITE + len(write.head) * costs.HEAD_BYTE

    def _send(self, attendee: Attendee, message: ServerMessage | None) -> None:
        if message is not None:
            self._outcome.deliveries.append(Send(message, attendee.conn))

    def _send_snapshots(self) -> None:
        for attendee in self._presence.attendees.values():
            self._send(attendee, self._snapshot(attendee))

    def _broadcast(self, message: ServerMessage) -> None:
        self._outcome.deliveries.append(Send(message))

    def _announce(self) -> None:
        """Tell everyone, and the public list, how the table now stands."""
        self._publish()
        self._broadcast(info := self._info())
        self._announce_timer, self._lifetime.warned = NO_TIMER, info.expires_in_ms is not None

    def _announce_change(self, by: Attendee | None) -> None:
        """For what a client can repeat at will. Of a flood, only its maker hears each change at once."""
        if self._announcements.take(self._now):
            self._announce()
            return
        self._publish()
        self._announce_within(1 / timing.CHANGES_PER_S)
        if by is not None:
            self._send(by, self._info())

    def _publish(self) -> None:
        head, presence = self._head, self._presence
        if self._match is not None:
            patient = self._config.grace_at(head.settings) > self._config.grace_s
            self._match.note_present(presence.players, patient, self._now)
        listed = views.is_listed(head, presence)
        self._unsaved |= listed != self._listed
        waiting_at = inf if head.reserved_lobby else presence.waiting_at  # Its players were promised a wait.
        self._outcome.summary = Summary(self._listing(), listed, waiting_at, views.people(head))

    def _announce_within(self, seconds: float) -> None:
        """With 0, once the message has been dealt with."""
        self._announce_timer = min(self._announce_timer, Timer(self._now + seconds, "announce"))

    def _log(self, event: str, level: str = "info", /, **fields: object) -> None:
        self._outcome.logs.append((level, event, {"table": self._head.table, "seq": self.seq, **fields}))

    def _who(self, member: Member) -> dict[str, object]:
        attendee = self._presence.players.get(member.player)
        return attendee.log_fields() if attendee else {"player": member.player}

    def _listing(self) -> Listing:
        return views.listing(
            self._head, self._config.in_force(self._head.settings), self._presence.spectators
        )

    def _info(self) -> TableInfo:
        expires_at = self._lifetime.imminent_end(self._now)
        settings = self._config.in_force(self._head.settings)
        return views.info(self._head, settings, self._presence, self._now, self._start_timer.at, expires_at)

    def _snapshot(self, attendee: Attendee | None = None) -> Snapshot | None:
        if (match := self._match) is None:
            return None
        seat = self._seat(match, attendee) if attendee else None
        resumable = seat is not None and self._config.resume_tokens and not match.game.over
        resume = resume_token(self._head, attendee.player) if attendee and resumable else None
        return match.snapshot(views.seats(self._head, self._presence, self._now), seat, self._now, resume)
