"""A table's task. It alone touches the table, and it stores each outcome before anyone is shown it."""

import time
from collections.abc import Callable

import structlog
import trio
from msgspec.structs import replace

from moguls.protocol.client_messages import Act
from moguls.protocol.errors import CloseCode, ErrorCode
from moguls.protocol.server_messages import Error, Left, Listing
from moguls.protocol.values import LEAST_RESTART_GRACE_S
from moguls.server.actors.handle import Envelope, Seat, TableHandle
from moguls.server.actors.timers import Alarm, Scheduler
from moguls.server.cluster.interface import Cluster
from moguls.server.connection import broadcast
from moguls.server.observe.metrics import Metrics
from moguls.server.refusal import Refusal
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.interface import SaveTable, Write
from moguls.server.table.messages import Command, ExtendGrace, Joined, Message, Timer
from moguls.server.table.outcome import Outcome
from moguls.server.table.table import Table

SLOW_S = 0.25

_log = structlog.get_logger()


class TableActor:
    def __init__(
        self,
        table: Table,
        handle: TableHandle,
        store: AsyncStore,
        cluster: Cluster,
        scheduler: Scheduler,
        metrics: Metrics,
        publish: Callable[[TableHandle, Listing], None],
    ) -> None:
        self._table, self._handle, self._store, self._cluster = table, handle, store, cluster
        self._clock, self._metrics, self._publish = scheduler.clock, metrics, publish
        self._alarm = Alarm(scheduler, handle.post)
        self._seats: dict[int, Seat] = {}  # By connection.

    async def run(self) -> None:
        """Returns once the table has closed, stopped, broken or gone to another node."""
        async for envelope in self._handle.inbox:
            try:
                if not self._handle.ended:
                    await self._process(envelope)
            except Exception:
                self._break(envelope)
            self._answer(envelope)
            del envelope  # An idle table would keep its whole outcome in memory.
        self._alarm.reset()
        if self._handle.ended and self._handle.closed == ErrorCode.UNAVAILABLE:
            _log.warning("table.lost", table=self._handle.id, seq=self._table.seq)
        for seat in self._own_seats():  # Their table goes on elsewhere, or after the restart.
            seat.connection.websocket.close(CloseCode.RESTART, "restart")

    async def _process(self, envelope: Envelope) -> None:
        message, began_at = envelope.message, trio.current_time()
        if type(message) is Timer:
            message = await self._confirm(message)
        outcome = self._table.handle(message, self._clock.now())  # No I/O, and no await.
        if outcome.writes and not self._handle.ended:
            await self._store.commit(list(map(_dated, outcome.writes)))
        if self._cluster.in_doubt() and not self._handle.ended:
            await self._cluster.settle()
        if not self._handle.ended:
            self._deliver(outcome, envelope, began_at)
        elif envelope.sender is not None:  # Another node has the table, and perhaps this change with it.
            envelope.sender.connection.websocket.close(CloseCode.RESTART, "restart")

    async def _confirm(self, timer: Timer) -> Message:
        """Before a timer counts against a player, make sure that the server was not what kept them away."""
        self._alarm.reset()
        if timer.kind in ("grace", "turn"):
            await self._store.check()  # An outage that nobody has noticed yet sets the clock back.
        until = self._clock.recovered_at + LEAST_RESTART_GRACE_S  # Clients need time to notice a recovery.
        return ExtendGrace(until) if timer.kind == "grace" and self._clock.now() < until else timer

    def _deliver(self, outcome: Outcome, envelope: Envelope, began_at: float) -> None:
        handle, seats, message = self._handle, self._seats, envelope.message
        if type(message) is not Command and envelope.sender and not outcome.refusal:  # An arrival.
            seats[envelope.sender.connection.conn] = envelope.sender
            envelope.sender.admitted(handle)
        for conns, sent in outcome.sends:
            broadcast(sent, [seat.connection for conn in conns if (seat := seats[conn]).table is handle])
        for conn in outcome.dismissed:
            if (seat := seats.pop(conn)).table is handle:
                seat.dismissed()
        for level, event, fields in outcome.logs:
            getattr(_log, level)(event, **fields)
            if event == "player.resigned":
                self._metrics.resignations[fields["cause"]] += 1
        if outcome.listing is not None:
            self._publish(handle, outcome.listing)
        if outcome.closed:
            handle.end(ErrorCode.NO_SUCH_TABLE)
        self._alarm.set(outcome.timer)
        envelope.outcome = outcome
        if type(message) is Command and type(message.request) is Act and not outcome.refusal:
            self._time_move(envelope.sent_at, began_at)

    def _answer(self, envelope: Envelope) -> None:
        handle, message, outcome = self._handle, envelope.message, envelope.outcome
        handle.depth -= 1
        if envelope.handled is not None:
            handle.joining -= type(message) is Joined
            envelope.handled.set()
        elif type(message) is Command and envelope.sender is not None:
            refusal = outcome.refusal if outcome else Refusal(handle.closed or ErrorCode.UNAVAILABLE)
            if refusal or message.request.ref is not None:
                envelope.sender.connection.answer(
                    message.request, refusal, table=handle.id, seq=self._table.seq
                )

    def _time_move(self, sent_at: float, began_at: float) -> None:
        seconds = trio.current_time() - sent_at
        self._metrics.commands.add(seconds)
        if seconds > SLOW_S:
            queue_s = began_at - sent_at
            times = {
                "seconds": round(seconds, 3),
                "queue_s": round(queue_s, 3),
                "commit_s": round(seconds - queue_s, 3),
            }
            _log.warning(
                "table.slow",
                table=self._handle.id,
                seq=self._table.seq,
                inbox=self._handle.depth - 1,
                **times,
            )

    def _break(self, envelope: Envelope) -> None:
        """A fault ends this table and nothing else. The store keeps what was shown, for the next start."""
        _log.exception("table.broken", table=self._handle.id, seq=self._table.seq)
        self._handle.end(ErrorCode.NO_SUCH_TABLE)
        for seat in self._own_seats():
            seat.connection.refuse(Error(ErrorCode.TABLE_BROKEN, ErrorCode.TABLE_BROKEN.sentence))
            seat.connection.send(Left("broken"))
            seat.dismissed()
        if type(envelope.message) is Command and envelope.message.request.ref is None:
            envelope.outcome = Outcome()  # That was answer enough.

    def _own_seats(self) -> list[Seat]:
        return [seat for seat in self._seats.values() if seat.table is self._handle]


def _dated(write: Write) -> Write:
    return replace(write, saved_at=time.time()) if type(write) is SaveTable else write
