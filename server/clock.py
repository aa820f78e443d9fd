"""The time that tables go by. It leaves out the server's own trouble, which so costs no seat and no move."""

import time
from datetime import UTC, datetime
from math import inf

import trio

from moguls.server.log import get_logger

STALL_S = 1.0

_log = get_logger()


class PlayClock:
    """Somebody has to read it several times a second, since a long gap means that the process did not run."""

    def __init__(self) -> None:
        self.stops = 0  # It stands still while there are any.
        self.recovered_at = -inf  # When the last stall, outage or slow read ended.
        self.real_time = trio.lowlevel.current_clock().current_time  # A quicker `trio.current_time`.
        self._now = self.read_at = self.real_time()
        self._skew_s = time.time() - time.monotonic()

    def now(self) -> float:
        read_at = self.real_time()
        elapsed_s, self.read_at = read_at - self.read_at, read_at
        if elapsed_s > STALL_S:
            self._note_stall(elapsed_s)
        elif not self.stops:
            self._now += elapsed_s
        return self._now

    def notice_suspend(self) -> None:
        """Trio's clock stands still while the machine sleeps, so only the date shows that it did."""
        skew_before, self._skew_s = self._skew_s, time.time() - time.monotonic()
        if (slept_s := self._skew_s - skew_before) > STALL_S:
            self._note_stall(slept_s)

    def _note_stall(self, seconds: float) -> None:
        _log.warning("server.stalled", seconds=round(seconds, 3))
        self.recovered_at = self._now

    def set_back(self, to: float) -> None:
        self._now = min(self.now(), to)

    def stop(self, at: float = inf) -> None:
        """An outage begins before it is noticed, so `at` may be in the past."""
        self.set_back(at)
        self.stops += 1

    def resume(self) -> None:
        self.now()
        self.stops -= 1


def rfc3339(wall_time: float) -> str:
    return datetime.fromtimestamp(wall_time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
