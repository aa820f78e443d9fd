"""When to collect garbage. Python's own timing stalls 10,000 connections for up to half a second.

Play leaves no cycles behind, so those searches find nothing. What other work leaves is not worth one
until it has made the heap outgrow its load.
"""

import gc
import sys
from collections.abc import Callable

import trio

_WEIGH_EVERY_S = 5.0
_GROWTH_ALLOWED = 1.4
_IDLE_SOCKETS = 1000  # An idle server's heap is about as large as this many connections'.


async def collect_garbage(count_sockets: Callable[[], int]) -> None:
    def weight() -> float:
        return sys.getallocatedblocks() / (_IDLE_SOCKETS + count_sockets())

    gc.disable()
    try:
        lean = weight()
        while True:
            await trio.sleep(_WEIGH_EVERY_S)
            if weight() >= _GROWTH_ALLOWED * lean:
                gc.collect()
                lean = weight()
    finally:
        gc.enable()
