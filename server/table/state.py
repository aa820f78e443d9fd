"""A table's parts, and the ways to store, announce and log a change of them."""

from math import inf

from moguls.engine import Board
from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Listing, ServerMessage, Snapshot, TableInfo
from moguls.server import costs
from moguls.server.limits import Bucket
from moguls.server.refusal import Refusal
from moguls.server.store.interface import SaveTable
from moguls.server.table import lobby, timing, views
from moguls.server.table.chat import ChatLog
from moguls.server.table.lifetime import Lifetime
from moguls.server.table.match import Match
from moguls.server.table.messages import NO_TIMER, Attendee, Timer
from moguls.server.table.outcome import Outcome, Send, Summary
from moguls.server.table.presence import Presence
from moguls.server.table.resume import resume_token
from moguls.server.table.saved.formats import Head, Member
from moguls.server.table.saved.history import History
from moguls.server.table.saved.writing import head_write
from moguls.server.table.seats import Seats


class TableState:
    """`now` and `outcome` belong to the message that is being handled."""

    def __init__(
        self, head: Head, board: Board, config: timing.TableConfig, now: float, history: History | None = None
    ) -> None:
        self.head, self.board, self.config = head, board, config
        self.seats = Seats(head, config.new_id)
        self.presence = Presence(now)
        self.match = None if head.status == "lobby" else Match(head, board, config.bot_delay_s, now, history)
        self.chat = ChatLog(head)
        self.start_timer = self.announce_timer = NO_TIMER
        self._announcements = Bucket(timing.CHANGES_PER_S, burst=timing.CHANGES_AT_ONCE)
        self.now, self.lifetime = now, Lifetime(head, self.presence, now)
        self.draining = self.unsaved = False
        self._listed = not head.settings.private  # As the store has it, for other nodes.
        self.outcome = Outcome()  # Of the message being handled.

    @property
    def seq(self) -> int:
        return self.match.seq if self.match else 0

    def attendee(self, conn: int) -> Attendee:
        if (attendee := self.presence.attendees.get(conn)) is None:
            raise Refusal(ErrorCode.NOT_AT_A_TABLE)
        return attendee

    def member(self, attendee: Attendee) -> Member:
        if (member := self.seats.human(attendee.player)) is None:
            raise Refusal(ErrorCode.NOT_SEATED)
        return member

    def seat(self, match: Match, attendee: Attendee) -> int | None:
        return match.seats[attendee.player] if attendee.player in self.presence.players else None

    def spectator(self, player: str) -> Attendee | None:
        """Not one for whom a seat is held, since `remove` then means that seat."""
        if any(person.player == player for person in self.head.expected):
            return None
        return next((each for each in self.presence.watchers() if each.player == player), None)

    def _is_out(self, player: str) -> bool:
        return self.match is not None and not self.match.is_playing(player)

    def require_free(self, conn: int) -> None:
        attendee = self.presence.attendees.get(conn)
        if attendee and attendee.player in self.presence.players and not self._is_out(attendee.player):
            raise Refusal(ErrorCode.AT_A_TABLE)

    def begin_grace(self, player: str, least_s: float) -> float:
        """Returns its length, which is the table's own grace if the player still has something to lose."""
        grace_s = max(least_s, 0 if self._is_out(player) else self.config.grace_at(self.head.settings))
        self.presence.begin_grace(player, self.now, grace_s, least_s)
        return grace_s

    def count_down(self) -> None:
        self.start_timer = lobby.countdown(self.head, self.presence, self.start_timer, self.now)

    def save(self) -> None:
        """Note a change of the head, which is written once the message has been dealt with."""
        self.unsaved, self.lifetime.used_at = True, self.now

    def write_head(self) -> None:
        self.unsaved, self._listed = False, views.is_listed(self.head, self.presence)
        listing, live = self._listing() if self._listed else None, not self.outcome.closed
        write = head_write(self.head, live, listing, self._is_out, self.config.wall_time())
        self.outcome.writes.append(write)
        if isinstance(write, SaveTable):
            self.outcome.cost += costs.HEAD_WRITE + len(write.head) * costs.HEAD_BYTE

    def send(self, attendee: Attendee, message: ServerMessage | None) -> None:
        if message is not None:
            self.outcome.deliveries.append(Send(message, attendee.conn))

    def send_snapshots(self) -> None:
        for attendee in self.presence.attendees.values():
            self.send(attendee, self.snapshot(attendee))

    def broadcast(self, message: ServerMessage) -> None:
        self.outcome.deliveries.append(Send(message))

    def announce(self) -> None:
        """Tell everyone, and the public list, how the table now stands."""
        self._publish()
        self.broadcast(info := self.info())
        self.announce_timer, self.lifetime.warned = NO_TIMER, info.expires_in_ms is not None

    def announce_change(self, by: Attendee | None) -> None:
        """For what a client can repeat at will. Of a flood, only its maker hears each change at once."""
        if self._announcements.take(self.now):
            self.announce()
            return
        self._publish()
        self.announce_within(1 / timing.CHANGES_PER_S)
        if by is not None:
            self.send(by, self.info())

    def _publish(self) -> None:
        head, presence = self.head, self.presence
        if self.match is not None:
            patient = self.config.grace_at(head.settings) > self.config.grace_s
            self.match.note_present(presence.players, patient, self.now)
        listed = views.is_listed(head, presence)
        self.unsaved |= listed != self._listed
        waiting_at = inf if head.reserved_lobby else presence.waiting_at  # Its players were promised a wait.
        self.outcome.summary = Summary(self._listing(), listed, waiting_at, views.people(head))

    def announce_within(self, seconds: float) -> None:
        """With 0, once the message has been dealt with."""
        self.announce_timer = min(self.announce_timer, Timer(self.now + seconds, "announce"))

    def log(self, event: str, level: str = "info", /, **fields: object) -> None:
        self.outcome.logs.append((level, event, {"table": self.head.table, "seq": self.seq, **fields}))

    def who(self, member: Member) -> dict[str, object]:
        attendee = self.presence.players.get(member.player)
        return attendee.log_fields() if attendee else {"player": member.player}

    def _listing(self) -> Listing:
        return views.listing(self.head, self.config.in_force(self.head.settings), self.presence.spectators)

    def info(self) -> TableInfo:
        expires_at = self.lifetime.imminent_end(self.now)
        settings = self.config.in_force(self.head.settings)
        return views.info(self.head, settings, self.presence, self.now, self.start_timer.at, expires_at)

    def snapshot(self, attendee: Attendee | None = None) -> Snapshot | None:
        if (match := self.match) is None:
            return None
        seat = self.seat(match, attendee) if attendee else None
        resumable = seat is not None and self.config.resume_tokens and not match.game.over
        resume = resume_token(self.head, attendee.player) if attendee and resumable else None
        return match.snapshot(views.seats(self.head, self.presence, self.now), seat, self.now, resume)
