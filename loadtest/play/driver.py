"""Drives one game: seats the users, makes the moves, and at the end audits every user's state."""

from enum import Enum, auto
from time import perf_counter

from moguls.loadtest.net.address import resolve
from moguls.loadtest.play import moves
from moguls.loadtest.play.context import LoadContext
from moguls.loadtest.play.faults import Faults
from moguls.loadtest.play.ledger import Ledger
from moguls.loadtest.play.observed import ObservedTable
from moguls.loadtest.play.pacer import Pacer
from moguls.loadtest.play.steps import Departure, Move
from moguls.loadtest.play.user import VirtualUser
from moguls.loadtest.play.user_group import UserGroup
from moguls.loadtest.tally import FinishedGame, Kind, Problem
from moguls.protocol.checksum import checksum

_PING_AFTER_S = 1.0


class _Phase(Enum):
    GATHERING = auto()
    THINKING = auto()
    STEPPING = auto()
    AUDITING = auto()
    LEAVING = auto()
    CLOSED = auto()


class TableDriver:
    """Makes one move at a time, and waits until every player has heard of it."""

    def __init__(self, context: LoadContext) -> None:
        self.context = context
        self.table = ObservedTable(context)
        self.users = UserGroup(context, self.table, self)
        self._faults = Faults(context, self.users)
        self._pacer = Pacer(context, self._step)
        self._current: Move | Departure | None = None
        self._timed = False
        self._since = self._ping_at = self._leaves_at = 0.0
        self._enter(_Phase.GATHERING)

    def table_opened(self) -> None:
        for user in self.users.all:
            user.proceed()

    def lose_place(self, user: VirtualUser, why: str) -> None:
        """A server need not keep a place at a game that is over, or for a player who is out."""
        ledger = self.table.ledger
        if ledger and (ledger.is_over or (user.seat is not None and ledger.is_out(user.seat))):
            user.close()
            self.progress()
        elif (
            ledger
            and ledger.awaited
            and self.table.id
            and resolve(user.url).request(f"/records/{self.table.id}")
        ):
            # The last move was stored, and the server stopped before it could say so.
            self.context.tally.commands += isinstance(ledger.awaited, Move)
            if self._phase is not _Phase.LEAVING:
                self.context.tally.finished.append(FinishedGame(self.table.id, ledger.seq + 1, None))
            self._close()
        else:
            self.fail("desync", why)

    def progress(self) -> None:
        """Go on, if what the table waits for has happened."""
        ledger, phase = self.table.ledger, self._phase
        if ledger is None:
            return
        if phase is _Phase.STEPPING or phase is _Phase.LEAVING:
            if ledger.awaited is None and self.users.has_heard(ledger.seq):
                self._stepped(ledger)
        elif phase is _Phase.GATHERING and self.users.is_gathered():
            self._enter(_Phase.THINKING)
            self._pacer.begin()
        elif phase is _Phase.AUDITING and self.users.is_audited(ledger.seq):
            self._audited(ledger)

    def check(self, now: float) -> None:
        if self._phase is _Phase.THINKING and self.context.stopping:
            self._leaves_at = self._leaves_at or now + self.context.wind_down_wait_s()
            if now >= self._leaves_at:
                self._audit()
        for user in self.users.all:
            user.check_connection(now)
        self.progress()
        if self._phase is _Phase.THINKING or self._phase is _Phase.CLOSED:
            return
        if self._phase is _Phase.STEPPING and self._timed:
            self._pacer.note_stall(now)
        since = step.overdue_at if isinstance(step := self.table.awaited, Departure) else self._since
        if now - since > self.context.plan.patience_s:
            what = "the game did not begin" if self._phase is _Phase.GATHERING else "the table stood still"
            causes = "; ".join(self.users.last_errors())
            self.fail("error", f"{what} for {now - self._since:.0f} s{causes and f' ({causes})'}")
        elif now >= self._ping_at:
            # A pong shows a lost update or a missed resignation, and its absence a dead connection.
            self._ping_at = now + _PING_AFTER_S
            self.users.ping_while_waiting(answering_since=now - _PING_AFTER_S)

    def storm(self) -> None:
        if self._phase is not _Phase.GATHERING:
            for user in self.users.all:
                if not user.gone:
                    user.reset(back_in_s=0)

    def fail(self, kind: Kind, message: str) -> None:
        if self._phase is not _Phase.CLOSED:
            seq = self.table.ledger.seq if self.table.ledger else None
            self.context.tally.problems.append(Problem(kind, message, self.table.id, seq))
            self._close(failed=True)

    def _enter(self, phase: _Phase) -> None:
        self._phase = phase
        self._since = perf_counter()
        self._ping_at = self._since + _PING_AFTER_S

    def _step(self) -> None:
        ledger = self.table.ledger
        if self._phase is not _Phase.THINKING or ledger is None or self.context.stopping:
            return
        self._enter(_Phase.STEPPING)
        self._timed = False
        ledger.awaited = self._current = self._faults.depart(ledger) or self._move(ledger)

    def _move(self, ledger: Ledger) -> Move | None:
        choice = moves.choose(ledger.state, ledger.legal)
        if choice is None or (mover := self.users.at_seat(choice[0])) is None:
            self.fail("desync", "the game is not over, but no player has a legal move")
            return None
        seat, action = choice
        move = Move(seat, ledger.last_ids.get(seat, 0) + 1, action)
        if (every := self.context.plan.audit_every) and ledger.seq % every == every - 1:
            mover.ping()
        mover.act(move.id, action)
        self._faults.disturb(mover)
        self._timed = not mover.is_silent
        if self._timed:
            self._pacer.sent()
        return move

    def _stepped(self, ledger: Ledger) -> None:
        tally = self.context.tally
        if isinstance(self._current, Move):
            tally.commands += 1
            if self._current.action["type"] == "accept":
                tally.counts["trades"] += 1
        else:
            tally.counts["resignations_checked"] += 1
        if self._phase is _Phase.LEAVING:
            self._close()
            return
        self._phase = _Phase.THINKING
        if self._timed:
            self._pacer.done()
        else:
            self._pacer.restart()
        if ledger.is_over:
            self._audit()

    def _audit(self) -> None:
        self._enter(_Phase.AUDITING)
        self.users.ping()
        self.progress()

    def _audited(self, ledger: Ledger) -> None:
        if ledger.is_over and self.table.id is not None:
            self.context.tally.finished.append(
                FinishedGame(self.table.id, ledger.seq, checksum(ledger.state))
            )
        else:
            # The run is over. Since everyone must go anyway, see that the first to leave is resigned.
            self._enter(_Phase.LEAVING)
            ledger.awaited = self._current = self._faults.quit(ledger)
        if ledger.awaited is None:
            self._close()

    def _close(self, failed: bool = False) -> None:
        self._phase = _Phase.CLOSED
        self._pacer.forget()
        for user in self.users.all:
            user.close()
        self.context.table_closed(self, failed)
