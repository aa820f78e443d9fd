"""One game from lobby to end: gather, then step by step, then a last audit of every client."""

import random
from enum import Enum, auto
from time import monotonic
from typing import Any

from moguls.loadtest.plan import Fault, Plan
from moguls.loadtest.play import faults, moves
from moguls.loadtest.play.client import Client
from moguls.loadtest.play.ledger import Document, Ledger
from moguls.loadtest.play.pacer import Pacer
from moguls.loadtest.play.stage import Stage
from moguls.loadtest.play.steps import Departure, Desync, Move
from moguls.loadtest.tally import FinishedGame, Kind, Problem
from moguls.loadtest.wire.address import resolve
from moguls.protocol.checksum import checksum
from moguls.protocol.codec import CBOR, JSON, Codec

_NUDGE_AFTER_S = 1.0


class _Phase(Enum):
    GATHERING = auto()
    THINKING = auto()
    STEPPING = auto()
    AUDITING = auto()
    PARTING = auto()
    CLOSED = auto()


class Table:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.id: str | None = None
        self.ledger: Ledger | None = None
        self.settings = _settings(stage.plan)
        self.latest_frames: dict[Codec, tuple[int, bytes]] = {}
        self._turn = next(stage.turns)
        self._clients: list[Client] = []
        self._pacer = Pacer(stage, self._step)
        self._timed = self._paused = False
        self._current: Move | Departure | None = None
        self._faults = [fault for fault in stage.plan.faults if fault in faults.AT_ONE_TABLE]
        self._fault_at = monotonic() + random.expovariate(1 / stage.plan.fault_every_s)
        self._since = self._nudge_at = 0.0
        self._enter(_Phase.GATHERING)
        self.players = [self._add_client(watches=False) for _ in range(stage.plan.players)]
        for _ in range(stage.plan.spectators):
            self._add_client(watches=True)

    @property
    def is_over(self) -> bool:
        return self.ledger is not None and self.ledger.is_over

    def awaits(self, client: Client) -> bool:
        step = self.ledger.awaited if self.ledger else None
        return step is not None and step.seat == client.seat

    def add_slow_reader(self) -> bool:
        if any(client.slow for client in self._clients):
            return False
        self._add_client(watches=True, slow=True)
        return True

    def take_id(self, table_id: str) -> None:
        if self.id is None:
            self.id = table_id
            for client in self._clients:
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
        is_news = update["seq"] > self.ledger.seq
        self.ledger.take_update(update, client.seq)
        client.seq += 1
        if is_news:
            self.stage.tally.update_bytes += len(payload)
        if client.seq == self.ledger.seq:
            self.latest_frames[client.codec] = (client.seq, payload)
        self.progress()

    def take_pong(self, client: Client, pong: Document) -> None:
        if self.ledger is None or client.seq is None or "seq" not in pong:
            return
        self.ledger.take_pong(pong, client.seq)
        self.stage.tally.counts["audits"] += 1
        client.audited_seq = pong["seq"]
        step = self.ledger.awaited
        # Judged by a later pong, not by our clock alone, so that a slow server is not called wrong.
        if isinstance(step, Departure) and client.pinged_at > step.overdue_at and not self._paused:
            raise Desync(
                f"seat {step.seat} was not resigned: it went {client.pinged_at - step.at:.1f} s ago, "
                f"and was due after {step.latest_s:.1f} s (is --grace that of the server?)"
            )
        self.progress()

    def set_paused(self, paused: bool) -> None:
        self.stage.tally.counts["pauses"] += paused and not self._paused
        self._paused = paused
        if self.ledger is not None and isinstance(self.ledger.awaited, Departure):
            self.ledger.awaited.start_afresh(monotonic(), self.stage.plan.grace_s)

    def lose_place(self, client: Client, why: str) -> None:
        """A server need not keep a place at a game that is over, or for a player who is out."""
        ledger = self.ledger
        if ledger and (ledger.is_over or (client.seat is not None and ledger.is_out(client.seat))):
            client.close()
            self.progress()
        elif ledger and ledger.awaited and self.id and resolve(client.url).request(f"/records/{self.id}"):
            # The last move was stored, and the server stopped before it could say so.
            self.stage.tally.commands += isinstance(ledger.awaited, Move)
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
            if ledger.awaited is not None:
                return
            for player in self.players:
                if player.seq != ledger.seq and player.seq is not None and not player.gone:
                    return
            self._stepped(ledger)
        elif phase is _Phase.GATHERING:
            if all(client.seq is not None for client in self._clients):
                self._enter(_Phase.THINKING)
                self._pacer.restart()
        elif phase is _Phase.AUDITING and all(
            client.audited_seq == ledger.seq or client.gone or client.slow for client in self._clients
        ):
            self._audited(ledger)

    def check(self, now: float) -> None:
        for client in self._clients:
            client.check_link(now)
        if self._phase is _Phase.THINKING:
            if self.stage.stopping:
                self._audit()
            return
        if self._phase is _Phase.GATHERING and self.stage.stopping and self.ledger is None:
            self._stop_gathering(now)
        self.progress()
        step = self.ledger.awaited if self.ledger else None
        since = step.overdue_at if isinstance(step, Departure) else self._since
        if self._phase is _Phase.STEPPING and self._timed:
            self._pacer.note_stall(now)
        if now - since > self.stage.plan.patience_s:
            self._give_up(now)
        elif now >= self._nudge_at:
            # A pong shows a lost update or a missed resignation, and its absence a dead link.
            self._nudge_at = now + _NUDGE_AFTER_S
            self._ping_all()

    def storm(self) -> None:
        if self._phase is not _Phase.GATHERING:
            for client in self._clients:
                if not client.gone:
                    client.reset(back_in_s=0)

    def fail(self, kind: Kind, message: str) -> None:
        if self._phase is not _Phase.CLOSED:
            seq = self.ledger.seq if self.ledger else None
            self.stage.tally.problems.append(Problem(kind, message, self.id, seq))
            self._close(failed=True)

    def _add_client(self, watches: bool, slow: bool = False) -> Client:
        number, encoding = len(self._clients), self.stage.plan.encoding
        codec = JSON if encoding == "json" or (encoding == "both" and number % 2) else CBOR
        client = Client(self, f"Load {number + 1}", codec, self._turn + number, watches, slow)
        self._clients.append(client)
        client.dial()
        return client

    def _enter(self, phase: _Phase) -> None:
        self._phase = phase
        self._since = monotonic()
        self._nudge_at = self._since + _NUDGE_AFTER_S

    def _step(self) -> None:
        ledger = self.ledger
        if self._phase is not _Phase.THINKING or ledger is None:
            return
        if self.stage.stopping:
            self._audit()
            return
        self._enter(_Phase.STEPPING)
        fault = self._due_fault()
        if fault in faults.DEPARTURES and self._depart(ledger, fault):
            self.stage.tally.faults[fault] += 1
        elif (mover := self._move(ledger)) is not None:
            if fault and fault not in faults.DEPARTURES and faults.disturb(self, fault, mover):
                self.stage.tally.faults[fault] += 1
            self._timed = not mover.is_silent

    def _due_fault(self) -> Fault | None:
        if not self._faults or self._since < self._fault_at:
            return None
        self._fault_at = self._since + random.expovariate(1 / self.stage.plan.fault_every_s)
        return random.choice(self._faults)

    def _move(self, ledger: Ledger) -> Client | None:
        choice = moves.choose(ledger.state, ledger.legal)
        mover = choice and next((each for each in self.players if each.seat == choice[0]), None)
        if choice is None or mover is None:
            self.fail("desync", "the game is not over, but no player has a legal move")
            return None
        seat, action = choice
        ledger.awaited = self._current = move = Move(seat, ledger.last_ids.get(seat, 0) + 1, action)
        if (every := self.stage.plan.audit_every) and ledger.seq % every == every - 1:
            mover.ping()
        mover.act(move.id, action)
        return mover

    def _depart(self, ledger: Ledger, fault: Fault | None) -> bool:
        present = [each for each in self.players if each.seq is not None and not each.gone]
        still_in = [each for each in present if each.seat is not None and not ledger.is_out(each.seat)]
        if len(still_in) < 2:
            return False
        player = random.choice(still_in)
        departure = faults.abandon(player) if fault is Fault.ABANDON else faults.quit_game(player)
        ledger.awaited = self._current = departure
        self._timed = False
        return departure is not None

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
        self._ping_all()
        self.progress()

    def _audited(self, ledger: Ledger) -> None:
        if ledger.is_over and self.id is not None:
            self.stage.tally.finished.append(FinishedGame(self.id, ledger.seq, checksum(ledger.state)))
            self._close()
            return
        # The run is over. Since everyone must go anyway, see that the first to leave is resigned.
        self._enter(_Phase.PARTING)
        if not self._depart(ledger, Fault.QUIT):
            self._close()

    def _ping_all(self) -> None:
        for client in self._clients:
            if not client.slow:
                client.ping()

    def _stop_gathering(self, now: float) -> None:
        """A table that was held up for most of a short run is a failure, though patience is left."""
        if now - self._since > max(self.stage.plan.duration_s / 2, 5):
            self._give_up(now)

    def _give_up(self, now: float) -> None:
        what = "the game did not begin" if self._phase is _Phase.GATHERING else "the table stood still"
        causes = sorted({client.hindrance for client in self._clients} - {""})
        hindrance = f" ({'; '.join(causes)})" if causes else ""
        self.fail("error", f"{what} for {now - self._since:.0f} s{hindrance}")

    def _close(self, failed: bool = False) -> None:
        self._phase = _Phase.CLOSED
        for client in self._clients:
            client.close()
        self.stage.table_closed(self, failed)


def _settings(plan: Plan) -> dict[str, Any]:
    # The turn clock runs, as in real games, but is too long ever to move for a player.
    turn_seconds = min(max(90, round(2 * plan.think_s + plan.grace_s + plan.patience_s)), 86_400)
    if Fault.ABANDON in plan.faults:
        turn_seconds = 86_400
    rounds = {"round_limit": plan.rounds} if plan.rounds else {}
    return {"max_players": plan.players, "turn_seconds": turn_seconds, "private": True, **rounds}
