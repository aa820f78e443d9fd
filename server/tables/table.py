"""The table's task: wait for a letter or a deadline, deal with it whole, and wait again."""

from collections.abc import Callable
from math import inf
from typing import assert_never

from msgspec import Struct

from moguls.engine import Refused
from moguls.protocol import client_messages as sent
from moguls.protocol.errors import CloseCode, ErrorCode
from moguls.protocol.server_messages import LeftReason, Pong, Snapshot, TableInfo
from moguls.server.refusal import Refusal
from moguls.server.store.interface import DropTable
from moguls.server.table.chat import ChatLog
from moguls.server.table.saved.formats import Head
from moguls.server.tables import lobby, presence
from moguls.server.tables.mail import letters
from moguls.server.tables.mail.door import Door
from moguls.server.tables.mail.inbox import Inbox
from moguls.server.tables.mail.letters import Letter, Query, Question, Request, TableMessage, Visit
from moguls.server.tables.play import Play
from moguls.server.tables.room import Fenced, Room

LOBBY_LIFE_S = 30 * 60.0  # These two count from the last change of seats or settings.
FINISHED_LIFE_S = 10 * 60.0
DESERTED_LIFE_S = 2 * 60.0  # These two count from the last departure.
BOTS_ALONE_S = 5 * 60.0
SLOW_S = 0.25
_FIRST_ARRIVAL_S = 10.0


class Report(Struct, frozen=True):
    """What an operator may see: no more than a spectator does."""

    info: TableInfo
    snapshot: Snapshot | None


class Table:
    def __init__(
        self, room: Room, inbox: Inbox, play: Play | None, rematch: Callable[[Head, str], Door]
    ) -> None:
        self._room = room
        self._inbox = inbox
        self._play = play
        self._rematch = rematch
        self._chat = ChatLog()
        self._awaits_first_arrival = play is None and not room.humans()

    async def run(self) -> None:
        """Returns when the table has ended here. A fault ends this table and nothing else."""
        room, inbox = self._room, self._inbox
        try:
            while inbox.closed is None:
                due = self._next_due()
                letter = await inbox.receive(until=due)
                if letter is None:
                    await room.confirm()
                    await self._meet_deadline(due)
                else:
                    await self._read(letter)
        except Fenced:
            room.log("table.lost", "warning")
        except Exception:
            room.log("table.broken", "error", exc_info=True)
            for client in room.visits:
                client.refuse(ErrorCode.TABLE_BROKEN, ErrorCode.TABLE_BROKEN.sentence)
            self._dismiss_everyone("broken")
        finally:
            inbox.close(ErrorCode.UNAVAILABLE)
            self._clear_away()

    def _next_due(self) -> float:
        room, play = self._room, self._play
        if play is not None and play.due < inf and room.seated:  # The usual case, kept short.
            return min(play.due, room.announce_at, presence.first_grace_end(room))
        move_at = room.starts_at if play is None else play.due
        return min(move_at, room.announce_at, presence.first_grace_end(room), self._ends_at())

    def _ends_at(self) -> float:
        room = self._room
        if room.head.status == "running":
            return inf if room.visits or room.grace_ends else room.last_left_at + BOTS_ALONE_S
        if self._awaits_first_arrival:
            return room.changed_at + _FIRST_ARRIVAL_S
        if room.head.status == "lobby":
            return room.changed_at + LOBBY_LIFE_S if room.humans() else -inf
        if room.visits or room.grace_ends:
            return room.changed_at + FINISHED_LIFE_S
        # Those who lost their websockets may yet come back to see how it ended.
        ends_at = min(
            room.changed_at + FINISHED_LIFE_S, max(room.changed_at, room.last_left_at) + DESERTED_LIFE_S
        )
        return ends_at if room.humans() else -inf

    async def _meet_deadline(self, due: float) -> None:
        room, play = self._room, self._play
        if due == presence.first_grace_end(room):
            await presence.end_first_grace(room, play)
        elif due == room.announce_at:
            room.announce()
        elif play is None and due == room.starts_at and room.services.draining:
            lobby.put_off(room)
        elif play is None and due == room.starts_at:
            self._play = await lobby.start(room)
        elif play is not None and due == play.due:
            await play.move_unasked()
        elif play is not None and room.head.status == "running":
            await play.retire_a_bot()
        else:
            await self._close("closed" if due == -inf else "expired")

    async def _read(self, letter: Letter) -> None:
        try:
            if self._room.in_doubt():
                await self._room.confirm()
            if isinstance(letter, Request):
                await self._serve(letter.visit, letter.message)
            elif isinstance(letter, Question):
                letter.answer(await self._answer(letter.query))
            elif isinstance(letter, letters.Depart):
                await presence.depart(self._room, self._play, letter.visit)
            else:
                self._inbox.close(ErrorCode.UNAVAILABLE)
        except (Refusal, Refused) as refusal:
            self._refuse(letter, refusal)
        except BaseException:
            if isinstance(letter, Question):
                letter.refuse(Refusal(ErrorCode.UNAVAILABLE))
            raise

    def _refuse(self, letter: Letter, refusal: Refusal | Refused) -> None:
        if isinstance(letter, Request) and isinstance(letter.message, sent.Ping):
            letter.visit.client.send(Pong())  # Clients count on a pong, even from a table that has closed.
        elif isinstance(letter, Request):
            move_id = letter.message.id if isinstance(letter.message, sent.Act) else None
            where = {"table": self._room.head.table, "seq": self._room.seq}
            letter.visit.client.refuse(refusal.code, refusal.message, move_id, **where)
        elif isinstance(letter, Question):
            letter.refuse(refusal)

    async def _serve(self, visit: Visit, message: TableMessage) -> None:
        room, play = self._room, self._play
        if isinstance(message, sent.Ping):
            visit.client.send(Pong() if play is None or visit.over else play.pong())
        elif visit.over:
            raise Refusal(ErrorCode.NOT_AT_A_TABLE)
        elif isinstance(message, sent.Say):
            room.broadcast(self._chat.say(room.require_seated(visit), message.text, self._inbox.posted_at))
        elif play is None:
            await self._serve_lobby(visit, message)
        elif isinstance(message, sent.Act):
            if visit.seat is None:
                raise Refusal(ErrorCode.NOT_SEATED)
            await play.act(visit.seat, message)
            seconds = max(0.0, room.services.playtime.now() - self._inbox.posted_at)
            room.services.metrics.command(seconds)
            if seconds > SLOW_S:
                room.log("table.slow", "warning", seconds=round(seconds, 3), inbox=len(self._inbox))
        elif isinstance(message, sent.Sync):
            visit.client.send(play.snapshot(visit.seat))
        else:
            raise Refusal(ErrorCode.ALREADY_STARTED)

    async def _serve_lobby(self, visit: Visit, message: TableMessage) -> None:
        room = self._room
        match message:
            case sent.AddBot(level):
                await lobby.add_bot(room, visit, level)
            case sent.Configure(settings):
                await lobby.configure(room, visit, settings)
            case sent.AddEntropy(entropy):
                await lobby.add_entropy(room, visit, entropy)
            case sent.Remove(player):
                lobby.require_host(room, visit)
                if player == visit.client.player:
                    raise Refusal(ErrorCode.NO_SUCH_PLAYER)
                await presence.remove(room, None, player)
            case sent.Start():
                lobby.check_start(room, visit)
                self._play = await lobby.start(room)
            case _:
                raise Refusal(ErrorCode.NOT_STARTED)

    async def _answer(self, query: Query) -> Door | Report | None:
        room, play = self._room, self._play
        match query:
            case letters.Arrive(visit):
                await presence.arrive(room, play, query)
                self._awaits_first_arrival &= visit.watching
                if recent := self._chat.recent():
                    visit.client.send(recent)
            case letters.Leave(visit) | letters.MoveOn(visit) | letters.Rematch(visit) if visit.over:
                raise Refusal(ErrorCode.NOT_AT_A_TABLE)
            case letters.Leave(visit):
                await presence.leave(room, play, visit, "left")
            case letters.MoveOn(visit):
                await presence.move_on(room, play, visit)
            case letters.Rematch(visit):
                return await self._open_rematch(visit)
            case letters.Inspect():
                return Report(room.info(), play.snapshot(None) if play else None)
            case letters.Expel(player):
                await presence.remove(room, play, player)
            case letters.Close():
                await self._close("closed")
            case _:
                assert_never(query)
        return None

    async def _open_rematch(self, visit: Visit) -> Door:
        room = self._room
        room.require_seated(visit)
        if room.head.status != "finished":
            raise Refusal(ErrorCode.NOT_FINISHED)
        door = self._rematch(room.head, visit.client.address)
        room.head.rematch = door.id
        await presence.leave(room, self._play, visit)
        return door

    async def _close(self, reason: LeftReason) -> None:
        room = self._room
        await room.commit([DropTable(room.head.table) if self._play is None else room.saving(live=False)])
        room.log("table.closed", status=room.head.status, reason=reason)
        self._dismiss_everyone(reason)

    def _dismiss_everyone(self, reason: LeftReason) -> None:
        self._inbox.close(ErrorCode.NO_SUCH_TABLE)
        for visit in list(self._room.visits.values()):
            presence.end_visit(self._room, visit, reason)

    def _clear_away(self) -> None:
        """Whoever is still here has a table that goes on elsewhere, or after the restart."""
        for visit in list(self._room.visits.values()):
            visit.client.websocket.close(CloseCode.RESTART, "restart")
            presence.end_visit(self._room, visit)
        refusal_code = self._inbox.closed or ErrorCode.UNAVAILABLE
        for letter in self._inbox.take_unread():
            self._refuse(letter, Refusal(refusal_code))
