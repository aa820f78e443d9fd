"""Giving up on a database that is frozen or cut off, which neither its own timeouts nor libpq's can do."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_TICKS = 8  # Time is counted in ticks, so that a freeze of this process is not blamed on the database.


class Watchdog:
    """A thread that shuts down any socket which has been waited on for `timeout_s`."""

    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._ticks: dict[socket.socket, int] = {}
        self._lock = threading.Lock()
        self._closed = False
        threading.Thread(target=self._run, name="database watchdog", daemon=True).start()

    @contextmanager
    def watching(self, watched: socket.socket) -> Iterator[None]:
        """Raises TimeoutError in place of the error that the shutdown causes in the block."""
        with self._lock:
            self._ticks[watched] = 0
        try:
            yield
        except Exception as error:
            if self._ticks[watched] > _TICKS:
                raise TimeoutError(f"no answer for {self._timeout_s:g} s") from error
            raise
        finally:
            with self._lock:
                del self._ticks[watched]

    def close(self) -> None:
        """The thread ends once nothing is being watched."""
        self._closed = True

    def _run(self) -> None:
        while self._ticks or not self._closed:
            time.sleep(self._timeout_s / _TICKS)
            with self._lock:
                for watched in self._ticks:
                    self._ticks[watched] += 1
                    if self._ticks[watched] > _TICKS:
                        with suppress(OSError):  # The other end has just closed it.
                            watched.shutdown(socket.SHUT_RDWR)
