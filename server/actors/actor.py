"""A table's task. It alone touches the table, and it stores each outcome before anyone is shown it."""

from collections.abc import Callable
from dataclasses import dataclass

from moguls.protocol.client_messages import Act
from moguls.protocol.errors import CloseCode, ErrorCode
from moguls.protocol.server_messages import Error, Left
from moguls.protocol.values import LEAST_RESTART_GRACE_S
from moguls.server.actors.handle import Envelope, TableHandle
from moguls.server.actors.timers import Alarm
from moguls.server.budget import UNLIMITED, Budget
from moguls.server.clock import PlayClock
from moguls.server.cluster.interface import Cluster
from moguls.server.log import get_logger
from moguls.server.observe.metrics import Metrics
from moguls.server.store.async_store import AsyncStore
from moguls.server.table.messages import Command, ExtendGrace, Joined, Message, Timer
from moguls.server.table.outcome import Admit, Dismiss, Outcome, Send, Summary
from moguls.server.table.table import Table

SLOW_S = 0.25

_log = get_logger()


@dataclass(slots=True)
class TableActor:
    _table: Table
    _handle: TableHandle
    _alarm: Alarm
    _clock: PlayClock
    _store: AsyncStore
    _cluster: Cluster
    _metrics: Metrics
    _publish: Callable[[TableHandle, Summary], None]
    _payer: Budget = UNLIMITED  # Whoever last sent the table a message also pays for what follows by itself.

    async def run(self) -> None:
        """Returns once the table has closed, stopped, broken or gone to another node."""
        async for envelope in self._handle.inbox:
            try:
                if not self._handle.ended:
                    await self._process(envelope)
            except Exception:
                self._break()
            self._answer(envelope)
            del envelope  # An idle table would keep its whole outcome in memory.
        self._alarm.reset()
        if self._handle.ended == "lost":
            _log.warning("table.lost", **self._position())
        for seat in self._handle.remove_all_seats():  # Their table goes on elsewhere, or after the restart.
            seat.connection.websocket.close(CloseCode.RESTART, "restart")

    async def _process(self, envelope: Envelope) -> None:
        message, handle, clock = envelope.message, self._handle, self._clock
        if type(message) is Timer:
            message = await self._confirm(message)
        outcome = self._table.handle(message, clock.now())  # No I/O, and no await.
        began_at = clock.read_at
        if outcome.writes and not handle.ended:
            await self._store.commit(outcome.writes)  # Nobody hears of what is not stored.
        if self._cluster.in_doubt() and not handle.ended:
            await self._cluster.settle()
        if not handle.ended:
            self._deliver(outcome, envelope)
            if type(message) is Command and type(message.request) is Act and not outcome.refusal:
                self._metrics.commands.add(seconds := clock.real_time() - message.sent_at)
                if seconds > SLOW_S:
                    self._log_slow_move(seconds, began_at)
        elif envelope.sender is not None:  # Another node has the table, and perhaps this change with it.
            envelope.sender.connection.websocket.close(CloseCode.RESTART, "restart")

    async def _confirm(self, timer: Timer) -> Message:
        """Before a timer counts against a player, make sure that the server was not what kept them away."""
        self._alarm.reset()
        if timer.kind in ("grace", "turn"):
            await self._store.check()  # An outage that nobody has noticed yet sets the clock back.
        now, until = self._clock.now(), self._clock.recovered_at + LEAST_RESTART_GRACE_S
        return ExtendGrace(until, timer) if timer.kind == "grace" and now < until else timer

    def _deliver(self, outcome: Outcome, envelope: Envelope) -> None:
        handle, envelope.outcome, cost = self._handle, outcome, outcome.cost
        for delivery in outcome.deliveries:
            if isinstance(delivery, Send) and delivery.to is None:
                cost += handle.broadcast(delivery.message)
            elif isinstance(delivery, Admit) and envelope.sender:
                envelope.sender.admitted(handle)
            elif isinstance(delivery, Send) and delivery.to is not None and delivery.to in handle.seats:
                handle.seats[delivery.to].connection.send(delivery.message)
            elif isinstance(delivery, Dismiss) and (seat := handle.remove_seat(delivery.conn)):
                seat.dismissed()
        if envelope.sender is not None:
            self._payer = envelope.sender.connection.budget
        self._payer.charge(cost)
        for level, event, fields in outcome.logs:
            getattr(_log, level)(event, **fields)
            if event == "player.resigned":
                self._metrics.resignations[fields["cause"]] += 1
        if outcome.summary is not None:
            self._publish(handle, outcome.summary)
        if outcome.closed:
            handle.close("closed")
        self._alarm.set(outcome.timer)

    def _answer(self, envelope: Envelope) -> None:
        handle, message, outcome = self._handle, envelope.message, envelope.outcome
        handle.depth -= 1
        if envelope.handled is not None:
            handle.joining -= type(message) is Joined
            envelope.handled.set()
        elif type(message) is Command and envelope.sender is not None:
            refusal, request = outcome.refusal if outcome else handle.refusal(), message.request
            # Without a `ref`, success needs no answer, and `table_broken` has been one for a move.
            if request.ref is not None or (
                refusal and not (handle.ended == "broken" and type(request) is Act)
            ):
                envelope.sender.connection.answer(request, refusal, **self._position())

    def _log_slow_move(self, seconds: float, began_at: float) -> None:
        commit_s = self._store.writer.store_time(began_at, self._clock.real_time())
        times = {"seconds": seconds, "queue_s": seconds - commit_s, "commit_s": commit_s}
        times = {name: round(value, 3) for name, value in times.items()}
        _log.warning("table.slow", **self._position(), **times, inbox=self._handle.depth - 1)

    def _break(self) -> None:
        """A fault ends this table and nothing else. The store keeps what was shown, for the next start."""
        _log.exception("table.broken", **self._position())
        self._handle.close("broken")
        for seat in self._handle.remove_all_seats():
            seat.connection.refuse(Error(ErrorCode.TABLE_BROKEN, ErrorCode.TABLE_BROKEN.sentence))
            seat.connection.send(Left("broken"))
            seat.dismissed()

    def _position(self) -> dict[str, object]:
        return {"table": self._handle.id, "seq": self._table.seq}
