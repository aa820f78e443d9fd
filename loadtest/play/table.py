"""One game from lobby to end: gather, then step by step, then a last audit of every client."""

from enum import Enum, auto
from time import monotonic

from moguls.loadtest.play import moves
from moguls.loadtest.play.client import Client
from moguls.loadtest.play.faults import Faults
from moguls.loadtest.play.ledger import Document, Ledger
from moguls.loadtest.play.pacer import Pacer
from moguls.loadtest.play.party import Party
from moguls.loadtest.play.stage import Stage
from moguls.loadtest.play.steps import Departure, Desync, Move
from moguls.loadtest.tally import FinishedGame, Kind, Problem
from moguls.loadtest.wire.address import resolve
from moguls.protocol.checksum import checksum
from moguls.protocol.codec import Codec

_NUDGE_AFTER_S = 1.0


class _Phase(Enum):
    GATHERING = auto()
    THINKING = auto()
    STEPPING = auto()
    AUDITING = auto()
    PARTING = auto()
    CLOSED = auto()


class Table:
    """`latest_frames` has the newest update's `seq` and bytes in each encoding."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.id: str | None = None
        self.ledger: Ledger | None = None
        self.latest_frames: dict[Codec, tuple[int, bytes]] = {}
        self.party = Party(self)
        self._faults = Faults(stage, self.party)
        self._pacer = Pacer(stage, self._step)
        self._current: Move | Departure | None = None
        self._timed = self._paused = False
        self._since = self._nudge_at = self._leaves_at = 0.0
        self._enter(_Phase.GATHERING)

    @property
    def is_over(self) -> bool:
        return self.ledger is not None and self.ledger.is_over

    @property
    def awaited(self) -> Move | Departure | None:
        return self.ledger.awaited if self.ledger else None

    def take_id(self, table_id: str) -> None:
        if self.id is None:
            self.id = table_id
            for client in self.party.clients:
                client.proceed()
        elif self.id != table_id:
            raise Desync(f"a client was put at the table {table_id!r}")

    def take_snapshot(self, snapshot: Document, known_seq: int) -> None:
        self.ledger = self.ledger or Ledger(snapshot)
        self.ledger.take_snapshot(snapshot, known_seq)
        if "seat" in snapshot:
            self.set_paused(False)

    def take_update(self, client: Client, update: Document, payload: bytes) -> None:
        assert self.ledger is not None and client.seq is not None
        if update["seq"] > self.ledger.seq:
            self.stage.tally.update_bytes += len(payload)
        self.ledger.take_update(update, client.seq)
        client.seq += 1
        if client.seq == self.ledger.seq:
            self.latest_frames[client.codec] = (client.seq, payload)
        self.progress()

    def take_pong(self, client: Client, pong: Document) -> None:
        if self.ledger is None or client.seq is None or "seq" not in pong:
            return
        self.ledger.take_pong(pong, client.seq)
        self.stage.tally.counts["audits"] += 1
        client.audited_seq = pong["seq"]
        if isinstance(step := self.awaited, Departure) and not self._paused:
            step.judge_absence(client.pinged_at, monotonic())
        self.progress()

    def set_paused(self, paused: bool) -> None:
        self.stage.tally.counts["pauses"] += paused and not self._paused
        self._paused = paused
        if isinstance(step := self.awaited, Departure):
            step.start_afresh(monotonic(), self.stage.plan.grace_s)

    def lose_place(self, client: Client, why: str) -> None:
        """A server need not keep a place at a game that is over, or for a player who is out."""
        ledger = self.ledger
        if ledger and (ledger.is_over or (client.seat is not None and ledger.is_out(client.seat))):
            client.close()
            self.progress()
        elif ledger and ledger.awaited and self.id and resolve(client.url).request(f"/records/{self.id}"):
            # The last move was stored, and the server stopped before it could say so.
            self.stage.tally.commands += isinstance(ledger.awaited, Move)
            if self._phase is not _Phase.PARTING:
                self.stage.tally.finished.append(FinishedGame(self.id, ledger.seq + 1, None))
            self._close()
        else:
            self.fail("desync", why)

    def progress(self) -> None:
        """Go on, if what the table waits for has happened."""
        ledger, phase = self.ledger, self._phase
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
        since = step.overdue_at if isinstance(step := self.awaited, Departure) else self._since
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
            seq = self.ledger.seq if self.ledger else None
            self.stage.tally.problems.append(Problem(kind, message, self.id, seq))
            self._close(failed=True)

    def _enter(self, phase: _Phase) -> None:
        self._phase = phase
        self._since = monotonic()
        self._nudge_at = self._since + _NUDGE_AFTER_S

    def _step(self) -> None:
        ledger = self.ledger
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
        if ledger.is_over and self.id is not None:
            self.stage.tally.finished.append(FinishedGame(self.id, ledger.seq, checksum(ledger.state)))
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
