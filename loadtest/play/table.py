"""One game from lobby to end: gather, then step by step, then a last audit of every client."""

from enum import Enum, auto
from time import monotonic

from moguls.loadtest.play import moves
from moguls.loadtest.play.client import Client
from moguls.loadtest.play.faults import Faults
from moguls.loadtest.play.ledger import Ledger
from moguls.loadtest.play.observed import ObservedTable
from moguls.loadtest.play.pacer import Pacer
from moguls.loadtest.play.party import Party
from moguls.loadtest.play.stage import Stage
from moguls.loadtest.play.steps import Departure, Move
from moguls.loadtest.tally import FinishedGame, Kind, Problem
from moguls.loadtest.wire.address import resolve
from moguls.protocol.checksum import checksum

_NUDGE_AFTER_S = 1.0


class _Phase(Enum):
    GATHERING = auto()
    THINKING = auto()
    STEPPING = auto()
    AUDITING = auto()
    PARTING = auto()
    CLOSED = auto()


class Table:
    """Makes one move at a time, and waits until every player has heard of it."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.table = ObservedTable(stage)
        self.party = Party(stage, self.table, self)
        self._faults = Faults(stage, self.party)
        self._pacer = Pacer(stage, self._step)
        self._current: Move | Departure | None = None
        self._timed = False
        self._since = self._nudge_at = self._leaves_at = 0.0
        self._enter(_Phase.GATHERING)

    def table_opened(self) -> None:
        for client in self.party.clients:
            client.proceed()

    def lose_place(self, client: Client, why: str) -> None:
        """A server need not keep a place at a game that is over, or for a player who is out."""
        ledger = self.table.ledger
        if ledger and (ledger.is_over or (client.seat is not None and ledger.is_out(client.seat))):
            client.close()
            self.progress()
        elif (
            ledger
            and ledger.awaited
            and self.table.id
            and resolve(client.url).request(f"/records/{self.table.id}")
        ):
            # The last move was stored, and the server stopped before it could say so.
            self.stage.tally.commands += isinstance(ledger.awaited, Move)
            if self._phase is not _Phase.PARTING:
                self.stage.tally.finished.append(FinishedGame(self.table.id, ledger.seq + 1, None))
            self._close()
        else:
            self.fail("desync", why)

    def progress(self) -> None:
        """Go on, if what the table waits for has happened."""
        ledger, phase = self.table.ledger, self._phase
        if ledger is None:
            return
        if phase is _Phase.STEPPING or phase is _Phase.PARTING:
            if ledger.awaited is None and self.party.has_heard(ledger.seq):
                self._stepped(ledger)
        elif phase is _Phase.GATHERING and self.party.is_gathered():
            self._enter(_Phase.THINKING)
            self._pacer.begin()
        elif phase is _Phase.AUDITING and self.party.is_audited(ledger.seq):
            self._audited(ledger)

    def check(self, now: float) -> None:
        if self._phase is _Phase.THINKING and self.stage.stopping:
            self._leaves_at = self._leaves_at or now + self.stage.wind_down_wait_s()
            if now >= self._leaves_at:
                self._audit()
        for client in self.party.clients:
            client.check_link(now)
        self.progress()
        if self._phase is _Phase.THINKING or self._phase is _Phase.CLOSED:
            return
        if self._phase is _Phase.STEPPING and self._timed:
            self._pacer.note_stall(now)
        since = step.overdue_at if isinstance(step := self.table.awaited, Departure) else self._since
        if now - since > self.stage.plan.patience_s:
            what = "the game did not begin" if self._phase is _Phase.GATHERING else "the table stood still"
            causes = "; ".join(self.party.hindrances())
            self.fail("error", f"{what} for {now - self._since:.0f} s{causes and f' ({causes})'}")
        elif now >= self._nudge_at:
            # A pong shows a lost update or a missed resignation, and its absence a dead link.
            self._nudge_at = now + _NUDGE_AFTER_S
            self.party.ping()

    def storm(self) -> None:
        if self._phase is not _Phase.GATHERING:
            for client in self.party.clients:
                if not client.gone:
                    client.reset(back_in_s=0)

    def fail(self, kind: Kind, message: str) -> None:
        if self._phase is not _Phase.CLOSED:
            seq = self.table.ledger.seq if self.table.ledger else None
            self.stage.tally.problems.append(Problem(kind, message, self.table.id, seq))
            self._close(failed=True)

    def _enter(self, phase: _Phase) -> None:
        self._phase = phase
        self._since = monotonic()
        self._nudge_at = self._since + _NUDGE_AFTER_S

    def _step(self) -> None:
        ledger = self.table.ledger
        if self._phase is not _Phase.THINKING or ledger is None or self.stage.stopping:
            return
        self._enter(_Phase.STEPPING)
        self._timed = False
        ledger.awaited = self._current = self._faults.depart(ledger) or self._move(ledger)

    def _move(self, ledger: Ledger) -> Move | None:
        choice = moves.choose(ledger.state, ledger.legal)
        if choice is None or (mover := self.party.at_seat(choice[0])) is None:
            self.fail("desync", "the game is not over, but no player has a legal move")
            return None
        seat, action = choice
        move = Move(seat, ledger.last_ids.get(seat, 0) + 1, action)
        if (every := self.stage.plan.audit_every) and ledger.seq % every == every - 1:
            mover.ping()
        mover.act(move.id, action)
        self._faults.disturb(mover)
        self._timed = not mover.is_silent
        return move

    def _stepped(self, ledger: Ledger) -> None:
        tally = self.stage.tally
        if isinstance(self._current, Move):
            tally.commands += 1
            if self._current.action["type"] == "accept":
                tally.counts["trades"] += 1
        else:
            tally.counts["resignations_checked"] += 1
        if self._phase is _Phase.PARTING:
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
        self.party.ping()
        self.progress()

    def _audited(self, ledger: Ledger) -> None:
        if ledger.is_over and self.table.id is not None:
            self.stage.tally.finished.append(FinishedGame(self.table.id, ledger.seq, checksum(ledger.state)))
        else:
            # The run is over. Since everyone must go anyway, see that the first to leave is resigned.
            self._enter(_Phase.PARTING)
            ledger.awaited = self._current = self._faults.quit(ledger)
        if ledger.awaited is None:
            self._close()

    def _close(self, failed: bool = False) -> None:
        self._phase = _Phase.CLOSED
        for client in self.party.clients:
            client.close()
        self.stage.table_closed(self, failed)
