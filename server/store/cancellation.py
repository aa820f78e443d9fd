"""Trio waits for a worker thread even when the server stops. So long work in one has to look for that."""

from contextlib import suppress

import trio


def stop_if_cancelled() -> None:
    """Raises `trio.Cancelled` if the task that waits for this thread is cancelled."""
    with suppress(RuntimeError):  # This is no worker thread.
        trio.from_thread.check_cancelled()
