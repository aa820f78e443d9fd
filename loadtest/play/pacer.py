"""When a table's moves are due, and how long they took from then."""

import random
from collections.abc import Callable
from time import perf_counter

from moguls.loadtest.play.context import LoadContext


class Pacer:
    """Keeps to a schedule that a slow answer does not shift.

    A stall therefore counts against every move that fell due during it, not against one alone.
    Flat out, a move is due when the one before it is done.
    """

    def __init__(self, context: LoadContext, move: Callable[[], None]) -> None:
        self._context = context
        self._move = move
        self._due = self._ready = 0.0

    def begin(self) -> None:
        self._context.tally.tables_begun += 1
        self._context.tables_to_begin -= 1
        self.restart()

    def restart(self) -> None:
        """Take a new schedule, after a wait that the test itself caused."""
        now = perf_counter()
        self._schedule(now + self._context.plan.think_s * random.random(), now)

    def sent(self) -> None:
        """The move counts as waiting, until `done`, `restart` or `forget`."""
        self._context.due_at[self] = self._due

    def forget(self) -> None:
        self._context.due_at.pop(self, None)

    def done(self) -> None:
        now = perf_counter()
        self._context.tally.latencies_s.append(now - self._due)
        self.note_stall(now)
        think_s = self._context.plan.think_s
        if think_s:
            self._schedule(self._due + think_s * (0.5 + random.random()), now)
        elif self._context.tables_to_begin > 0:  # Hold back, so that the server can accept the other tables.
            self._schedule(now + self._context.plan.warm_up_s / 4, now)
        else:
            self._schedule(now, now)

    def note_stall(self, now: float) -> None:
        tally = self._context.tally
        tally.longest_stall_s = max(tally.longest_stall_s, now - self._ready)

    def _schedule(self, due: float, now: float) -> None:
        self.forget()
        self._due = due
        self._ready = max(due, now)
        self._context.loop.call_at(self._ready, self._fire)

    def _fire(self) -> None:
        self._context.tally.lags_s.append(perf_counter() - self._ready)
        self._move()
