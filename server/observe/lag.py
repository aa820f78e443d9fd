"""How late the event loop runs, why, and whether that means overload."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import trio

from moguls.server.log import get_logger
from moguls.server.observe.metrics import Metrics

LATE_S = 0.1
_PROBE_S = 0.25
_SCHEDULER_FIGURES = Path("/proc/thread-self/schedstat")  # Only Linux has them.

_log = get_logger()


class LagMonitor:
    overloaded = False

    async def run(self, metrics: Metrics, max_lag_s: float) -> None:
        usual_lag_s = 0.0
        with _cpu_queue_timer() as queued_s:
            while True:
                due = trio.current_time() + _PROBE_S
                cpu_before, queued_before = time.process_time(), queued_s()
                await trio.sleep_until(due)
                lag_s = trio.current_time() - due
                metrics.lags.add(lag_s)
                if lag_s > LATE_S:
                    _log_late(lag_s, time.process_time() - cpu_before, queued_s() - queued_before)
                # Capped and averaged, so that one long pause is not taken for overload.
                usual_lag_s += (min(lag_s, 2 * max_lag_s) - usual_lag_s) / 4
                self._judge(usual_lag_s, max_lag_s)

    def _judge(self, usual_lag_s: float, max_lag_s: float) -> None:
        overloaded = usual_lag_s > (max_lag_s / 2 if self.overloaded else max_lag_s)
        if overloaded and not self.overloaded:
            _log.warning("server.overloaded", lag_s=round(usual_lag_s, 3))
        elif self.overloaded and not overloaded:
            _log.info("server.recovered")
        self.overloaded = overloaded


def _log_late(lag_s: float, cpu_s: float, queued_s: float) -> None:
    """A process that is not frozen spends its delay either on a CPU or in the queue for one."""
    cause = "frozen" if cpu_s + queued_s < 0.75 * lag_s else "busy" if cpu_s >= queued_s else "starved"
    _log.warning("server.late", seconds=round(lag_s, 3), cpu_s=round(cpu_s, 3), cause=cause)


@contextmanager
def _cpu_queue_timer() -> Iterator[Callable[[], float]]:
    """Gives the seconds that this thread has so far waited for a CPU, or 0 if the system does not tell."""
    if not _SCHEDULER_FIGURES.exists():
        yield lambda: 0.0
        return
    with _SCHEDULER_FIGURES.open("rb", buffering=0) as figures:

        def queued_s() -> float:
            figures.seek(0)
            return int(figures.read(100).split()[1]) / 1e9

        yield queued_s
