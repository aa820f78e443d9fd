"""A table on a peer's server, paced and timed by the same code as one of Moguls."""

from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

from moguls.loadtest.bench.dialects import SEATS, Dialect
from moguls.loadtest.net.address import resolve
from moguls.loadtest.net.connection import RawConnection
from moguls.loadtest.play.context import LoadContext
from moguls.loadtest.play.pacer import Pacer
from moguls.loadtest.tally import Problem

# Seats are reserved over HTTP, which must not hold up the tables in play.
_RESERVATIONS = ThreadPoolExecutor(8)
_POLL_S = 0.05


class PeerTable:
    """The seats move in turn. A move is done when each of them has had exactly one more update."""

    def __init__(self, dialect: type[Dialect], context: LoadContext) -> None:
        self.context = context
        self.seq = 0
        self._pacer = Pacer(context, self._move)
        self._seated: dict[int, _Seat] = {}
        self._seats: list[_Seat] = []
        self._waiting_since: float | None = perf_counter()
        self._unheard = 0
        self._closed = False
        self._reserving = _RESERVATIONS.submit(
            dialect, resolve(context.plan.urls[0]), next(context.table_numbers)
        )
        context.loop.call_later(0, self._connect)

    def _connect(self) -> None:
        if not self._reserving.done():
            self.context.loop.call_later(_POLL_S, self._connect)
        elif error := self._reserving.exception():
            self.fail(str(error))
        elif not self._closed:
            self.dialect = self._reserving.result()
            self._seats = [_Seat(self, number) for number in range(SEATS)]

    def sit(self, seat: "_Seat", number: int) -> None:
        self._seated[number] = seat
        if len(self._seated) == SEATS:
            self._waiting_since = None
            self._pacer.begin()

    def hear(self, seat: "_Seat", size: int) -> None:
        if seat.seq != self.seq:
            self.fail("a seat had two updates for one move")
            return
        seat.seq += 1
        self._unheard -= 1
        if not self._unheard:
            self.seq += 1
            self._waiting_since = None
            self.context.tally.commands += 1
            self.context.tally.update_bytes += size
            self._pacer.done()

    @property
    def awaits_update(self) -> bool:
        return self._unheard > 0

    def check(self, now: float) -> None:
        if self._waiting_since is None:
            if self.context.stopping:
                self._close(failed=False)
        elif now - self._waiting_since > self.context.plan.patience_s:
            self.fail("the table stood still")

    def storm(self) -> None:
        raise NotImplementedError("Peers are measured without faults.")

    def fail(self, why: str) -> None:
        if not self._closed:
            self.context.tally.problems.append(Problem("error", why))
            self._close(failed=True)

    def _move(self) -> None:
        if not self.context.stopping and not self._closed:
            self._unheard, self._waiting_since = SEATS, perf_counter()
            self._pacer.sent()
            self.dialect.act(self._seated[self.seq % SEATS].connection, self.seq % SEATS, self.seq)

    def _close(self, failed: bool) -> None:
        self._pacer.forget()
        self._closed = True
        for seat in self._seats:
            seat.connection.close()
        self.context.table_closed(self, failed)


class _Seat:
    def __init__(self, table: PeerTable, number: int) -> None:
        self.seq = 0
        self._table = table
        self._number = number
        address = resolve(table.context.plan.urls[0])._replace(path=table.dialect.paths[number])
        self.connection = RawConnection(table.context.loop, address, self)

    def opened(self) -> None:
        """Every peer speaks first."""

    def received(self, payload: bytes) -> None:
        table = self._table
        if not table.dialect.is_update(payload):
            if (number := table.dialect.take_other(self.connection, self._number, payload)) is not None:
                table.sit(self, number)
        elif table.awaits_update:
            table.hear(self, len(payload))
        else:
            table.fail("an update came that no move had caused")

    def lost(self, code: int, why: str) -> None:
        self._table.fail(f"a connection was lost: {why}")
