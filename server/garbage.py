"""When to collect garbage. Python's own timing stalls 10,000 connections for up to half a second.

Play replaces objects as fast as it frees them, so the counts that Python goes by stay low while the young
generations fill up. And a full collection is wasted on a heap that has only grown with its connections.
"""

import gc
import sys
from collections.abc import Callable

import trio

_YOUNG_EVERY_S = 0.1
_WEIGH_EVERY = 100  # Young collections. Weighing walks the whole heap.
_GROWTH_ALLOWED = 1.4
_IDLE_SOCKETS = 1000  # An idle server's heap is about as large as this many connections'.


async def collect_garbage(count_sockets: Callable[[], int]) -> None:
    """Collect the young objects often, and all only once the heap has outgrown its load."""

    def weight() -> float:
        return sys.getallocatedblocks() / (_IDLE_SOCKETS + count_sockets())

    gc.disable()
    try:
        lean = weight()
        while True:
            for _ in range(_WEIGH_EVERY):
                await trio.sleep(_YOUNG_EVERY_S)
                gc.collect(1)
            if weight() >= _GROWTH_ALLOWED * lean:
                gc.collect()
                lean = weight()
    finally:
        gc.enable()
