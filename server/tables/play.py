"""A game in progress. Every move takes one path: engine, journal, update to everyone."""

import zlib
from collections.abc import Iterable
from math import inf

from moguls.engine import Action, Event, Game, Refused, Resign
from moguls.engine.bots import Bot, make_bot
from moguls.protocol.checksum import checksum
from moguls.protocol.client_messages import Act
from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Deadline, Pong, Snapshot, Update
from moguls.protocol.values import Cause
from moguls.server.refusal import Refusal
from moguls.server.store.interface import RECENT_MOVES, AppendMove, Write
from moguls.server.table.saved.formats import Checkpoint, Entry, Member, pack
from moguls.server.table.turn_clock import TurnClock
from moguls.server.tables.room import Room

CHECKPOINT_MOVES = 64
_LEAST_BOT_DELAY_S = 0.001  # Between two bots, so that a table of them cannot hog the processor.


class Play:
    """`due` is when a bot or the turn clock makes the next move."""

    def __init__(self, room: Room, game: Game, last_ids: list[int], past: Iterable[list[Event]] = ()) -> None:
        self.game = game
        self.due = inf
        self._room = room
        self._last_ids = last_ids
        self._pong = Pong()
        self._past = list(past)[-RECENT_MOVES:]
        self._members = room.head.in_seat_order()
        self._clock = TurnClock(room.head.settings.turn_seconds)
        self._bots: dict[int, Bot] = {
            seat: make_bot(member.bot, seat, zlib.crc32(member.player.encode()))
            for seat, member in enumerate(self._members)
            if member.bot is not None
        }
        self._schedule(after_bot=False)

    def checkpoint(self) -> bytes:
        return pack(Checkpoint(self._room.seq, self.game.state(), self.game.hidden(), self._last_ids))

    def snapshot(self, seat: int | None) -> Snapshot:
        room, state = self._room, self.game.state()
        return Snapshot(
            table=room.head.table,
            seq=room.seq,
            seats=room.seats(),
            board=room.board.document,
            state=state,
            legal=self.game.legal(),
            checksum=checksum(state),
            past=[event for events in self._past for event in events],
            seat=seat,
            last_id=None if seat is None else self._last_ids[seat],
            deadline=self._deadline(),
        )

    def pong(self) -> Pong:
        if self._pong.seq != self._room.seq:  # Everyone asks at once when a table is slow.
            self._pong = Pong(self._room.seq, checksum(self.game.state()))
        return self._pong

    def is_playing(self, member: Member) -> bool:
        return member.seat is not None and not self.game.over and not self.game.is_out(member.seat)

    async def act(self, seat: int, act: Act) -> None:
        if act.id <= self._last_ids[seat]:
            raise Refusal(ErrorCode.DUPLICATE)
        await self._move(seat, act.action, act.id, None)

    async def resign(self, member: Member, cause: Cause) -> None:
        assert member.seat is not None
        await self._move(member.seat, Resign(), None, cause)

    async def move_unasked(self) -> None:
        """Make the move that is `due`."""
        game, seat = self.game, self.game.awaited
        assert seat is not None
        if seat in self._bots:
            await self._move_bot(seat)
        elif self._clock.note_timeout(game, seat):
            await self._move(seat, Resign(), None, "idle")
        else:
            step, answering = game.step, game.offer_open
            player, turn_s = self._members[seat].player, self._room.head.settings.turn_seconds
            self._room.log("player.timed_out", player=player, offer=answering, turn_s=turn_s)
            await self._move(seat, game.fallback(), None, "clock")
            while game.step == step and game.awaited == seat and not answering:
                await self._move(seat, game.fallback(), None, "clock")

    async def retire_a_bot(self) -> None:
        """Bring a game that nobody follows nearer its end: the poorest player left resigns."""
        playing = [seat for seat, member in enumerate(self._members) if self.is_playing(member)]
        await self._move(min(playing, key=self.game.worth), Resign(), None, "idle")

    async def _move_bot(self, seat: int) -> None:
        game = self.game
        try:
            await self._move(
                seat, self._bots[seat].choose(game.position, game.legal()[str(seat)]), None, "bot"
            )
        except Refused as refusal:
            self._room.log("bot.refused", "error", seat=seat, code=refusal.code)
            await self._move(seat, game.fallback(), None, "bot")

    async def _move(self, seat: int, action: Action, move_id: int | None, cause: Cause | None) -> None:
        game, room = self.game, self._room
        step = game.step
        events = game.apply(seat, action)
        patch, hidden_patch = game.take_changes()
        room.seq = seq = room.seq + 1
        if move_id is not None:
            self._last_ids[seat] = move_id
            if game.step != step:
                self._clock.note_progress(seat)

        entry = pack(Entry(seat, action, move_id, cause, events, patch, hidden_patch))
        checkpoint = self.checkpoint() if seq % CHECKPOINT_MOVES == 0 else None
        writes: list[Write] = [AppendMove(room.head.table, seq, entry, checkpoint)]
        over, resigned = game.over, type(action) is Resign
        if over:
            room.head.status = "finished"
        if over or resigned:  # A player who has left is released in the same commit.
            writes.append(room.saving())
        await room.commit(writes)

        self._remember(events)
        self._schedule(after_bot=cause == "bot")
        room.broadcast(Update(seq, seat, events, patch, game.legal(), move_id, cause, self._deadline()))
        if resigned:
            self._note_resignation(self._members[seat], cause or "resigned")
        if over:
            self._finish()

    def _remember(self, events: list[Event]) -> None:
        self._past.append(events)
        if len(self._past) > RECENT_MOVES:
            del self._past[0]
        for bot in self._bots.values():
            bot.observe(self.game.position, events)

    def _schedule(self, after_bot: bool) -> None:
        services = self._room.services
        now = services.playtime.now()
        self._clock.follow(self.game, now)
        if self.game.awaited in self._bots:
            self.due = now + max(services.config.bot_delay_s, _LEAST_BOT_DELAY_S * after_bot)
        else:
            self.due = self._clock.due

    def _deadline(self) -> Deadline | None:
        seat = self.game.awaited
        if self.due == inf or seat is None or seat in self._bots:
            return None
        return Deadline(seat, max(0, round((self.due - self._room.services.playtime.now()) * 1000)))

    def _note_resignation(self, member: Member, cause: str) -> None:
        if member.bot is None:
            room = self._room
            visit = room.seated.get(member.player)
            who = visit.client.log_fields() if visit else {"player": member.player}
            room.log("player.resigned", **who, seat=member.seat, cause=cause)
            room.services.metrics.resigned(cause)

    def _finish(self) -> None:
        room, result = self._room, self.game.state()["result"]
        room.log("table.finished", winners=result["winners"], reason=result["reason"], round=self.game.round)
        room.announce()
