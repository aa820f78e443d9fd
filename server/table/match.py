"""A game in progress, with its bots, its turn clock and its journal. The rules are the engine's."""

import zlib
from collections import deque
from collections.abc import Container
from math import inf

from moguls.engine import Action, Board, Event, Game
from moguls.engine.bots import make_bot
from moguls.engine.documents import Legal
from moguls.protocol.checksum import checksum
from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Deadline, Explanation, PastCause, Pong, SeatInfo, Snapshot, Update
from moguls.protocol.values import Cause
from moguls.server.refusal import Refusal
from moguls.server.store.interface import RECENT_MOVES, AppendMove
from moguls.server.table import offer_limit
from moguls.server.table.messages import Timer
from moguls.server.table.offer_limit import OFFERS_PER_TURN, offers_after
from moguls.server.table.saved.erasing import trade_messages
from moguls.server.table.saved.formats import Checkpoint, Entry, Head, pack, unpack
from moguls.server.table.saved.history import History
from moguls.server.table.turn_clock import TurnClock

CHECKPOINT_MOVES = 64
STAGED_PAUSE_S = 5.0  # Before a bot deals with a scenario's offer or debt, so that a person can act first.
_NOBODY = frozenset[int]()
_LEAST_BOT_DELAY_S = 0.001  # Between two bots, so that a table of them cannot hog the processor.


class Match:
    """`timer` is for the next move that a bot or the turn clock will make."""

    def __init__(
        self, head: Head, board: Board, bot_delay_s: float, now: float, history: History | None = None
    ) -> None:
        self.members = head.in_seat_order()
        self.seats = {member.player: seat for seat, member in enumerate(self.members)}
        scenario = head.scenario
        saved = history.position() if history else unpack(scenario.opening, Checkpoint) if scenario else None
        if saved is None:
            self.game = Game.start(board, head.rules, len(self.members), head.seed)
            self.seq, self._last_ids, self._offers = 0, [0] * len(self.members), 0
        else:
            rolls = scenario.dice if scenario else ()
            self.game = Game.restore(board, head.rules, head.seed, saved.state, saved.hidden, rolls)
            self.seq, self._last_ids, self._offers = saved.seq, saved.last_ids, saved.offers
        self._staged_seq = len(scenario.moves) if scenario else -1  # Where a scenario's live play begins.
        self.clock = TurnClock(head.settings.turn_seconds)
        self._table, self._board, self._bot_delay_s = head.table, board, bot_delay_s
        self._pong, self._excused = Pong(), _NOBODY
        self._clock_waits = self._alone = False
        # The latest journal entries, still packed, which takes less memory and time than their events would.
        self._past = deque(map(pack, history.entries.values()) if history else (), RECENT_MOVES)
        self._bots = {
            seat: make_bot(member.bot, seat, seat if scenario else zlib.crc32(member.player.encode()))
            for seat, member in enumerate(self.members)
            if member.bot is not None
        }
        self._step = self.game.step
        self._schedule(now, after_bot=False)

    def apply(
        self, seat: int, action: Action, now: float, move_id: int | None, cause: Cause | None
    ) -> tuple[AppendMove, Update]:
        """Make a move. Returns what to store and what to show."""
        if move_id is not None and move_id <= self._last_ids[seat]:
            raise Refusal(ErrorCode.DUPLICATE)
        game, step = self.game, self._step
        if self._offers >= OFFERS_PER_TURN and self.seq >= self._staged_seq:
            offer_limit.check(game, seat, action)
        events = game.apply(seat, action)
        patch, hidden_patch = game.take_changes()
        self._offers = offers_after(self._offers, action, patch)
        self.seq = seq = self.seq + 1
        self._step = game.step
        if move_id is not None:
            self._last_ids[seat] = move_id
            if self._step != step:
                self.clock.note_progress(seat)
        entry = pack(Entry(seat, action, move_id, cause, events, patch, hidden_patch))
        self._past.append(entry)
        if self._bots:
            for bot in self._bots.values():
                bot.observe(game.position, events)
        self._schedule(now, cause == "bot")
        write = AppendMove(self._table, seq, entry, None if seq % CHECKPOINT_MOVES else self.checkpoint())
        return write, Update(seq, seat, events, patch, self._legal(), move_id, cause, self._deadline(now))

    def note_present(self, present: Container[str], patient: bool, now: float) -> None:
        """The turn clock waits while nobody is there to be held up.

        A `patient` table has chosen a long grace, so the turns missed in it count against nobody. With one
        person it also waits after a timeout, as a phone in another app may keep its connection.
        """
        playing = [player for player in self.seats if self.is_playing(player)]
        people = {self.seats[player] for player in playing} - self._bots.keys()
        away = {seat for seat in people if self.members[seat].player not in present}
        for seat in self._excused - away:
            self.clock.note_progress(seat)
        self._excused = frozenset(away) if patient and away else _NOBODY
        self._alone = patient and len(people) == 1
        if (waits := bool(people) and away == people) != self._clock_waits:
            self._clock_waits = waits
            self.clock.restart()
            self._schedule(now, after_bot=False)

    def erase(self, player: str) -> None:
        """Follow the head, in which the player's seat has just got another id."""
        if (seat := self.seats.get(player)) is not None:
            self.seats = {member.player: seat for seat, member in enumerate(self.members)}
            for index, _, entry in list(trade_messages(enumerate(self._past), seat)):
                self._past[index] = entry

    def is_final(self, seat: int) -> bool:
        """Whether a timeout now resigns the seat."""
        return seat not in self._excused and self.clock.is_final(self.game, seat)

    def is_playing(self, player: str) -> bool:
        return not self.game.over and not self.game.is_out(self.seats[player])

    def knows_why_out(self) -> bool:
        """Not if a player went out under a release that kept the reason only in the journal."""
        return all(each.out_because for seat, each in enumerate(self.members) if self.game.is_out(seat))

    def bot_action(self, seat: int) -> Action:
        action = self._bots[seat].choose(self.game.position, self._legal()[str(seat)])
        return action if self._offers < OFFERS_PER_TURN else offer_limit.without_counter(action)

    def poorest_seat(self) -> int:
        playing = [seat for player, seat in self.seats.items() if self.is_playing(player)]
        return min(playing, key=self.game.worth)

    def checkpoint(self) -> bytes:
        return pack(Checkpoint(self.seq, self.game.state(), self.game.hidden(), self._last_ids, self._offers))

    def snapshot(self, seats: list[SeatInfo], seat: int | None, now: float, resume: str | None) -> Snapshot:
        state, (past, causes) = self.game.state(), self._recent_events()
        return Snapshot(
            table=self._table,
            seq=self.seq,
            seats=seats,
            board=self._board.document,
            state=state,
            legal=self._legal(),
            checksum=checksum(state),
            past=past,
            seat=seat,
            last_id=None if seat is None else self._last_ids[seat],
            deadline=self._deadline(now),
            past_causes=causes,
            resume=resume,
        )

    def _recent_events(self) -> tuple[list[Event], list[PastCause]]:
        events: list[Event] = []
        causes = []
        for entry in (unpack(packed, Entry) for packed in self._past):
            if entry.cause is not None and entry.cause != "bot":
                causes.append(PastCause(len(events), entry.seat, entry.cause))
            events += entry.events
        return events, causes

    def explanation(self, seat: int | None) -> Explanation:
        rents, blocked = self.game.explain(seat)
        if seat is not None and self._offers >= OFFERS_PER_TURN:
            blocked = offer_limit.blocked(self.game, seat, blocked)
        return Explanation(self.seq, rents, blocked)

    def _legal(self) -> Legal:
        return self.game.legal() if self._offers < OFFERS_PER_TURN else offer_limit.legal(self.game)

    def pong(self) -> Pong:
        if self._pong.seq != self.seq:  # Kept, since everyone pings at once when a table is slow.
            self._pong = Pong(self.seq, checksum(self.game.state()))
        return self._pong

    def _schedule(self, now: float, after_bot: bool) -> None:
        self.awaited = awaited = self.game.awaited
        due = self.clock.follow(awaited, self._step, self.game.position.offer is not None, now)
        if awaited in self._bots:
            least_s = _LEAST_BOT_DELAY_S * after_bot
            if self.seq == self._staged_seq and (self.game.offer_open or self.game.position.debt):
                least_s = STAGED_PAUSE_S
            self.timer = Timer(now + max(self._bot_delay_s, least_s), "bot")
        else:
            waits = self._clock_waits or (self._alone and self.clock.hurries(awaited))
            self.timer = Timer(inf if waits else due, "turn")

    def _deadline(self, now: float) -> Deadline | None:
        seat, timer = self.awaited, self.timer
        if seat is None or timer.kind == "bot" or timer.at == inf:
            return None
        in_ms = round((timer.at - now) * 1000) if timer.at > now else 0
        missed = self.clock.missed(seat)
        return Deadline(seat, in_ms, missed, self.is_final(seat)) if missed else Deadline(seat, in_ms)
