"""When to collect garbage. Python's own timing stalls 10,000 connections for a second at a time.

Play leaves no cycles behind, so those searches find nothing. What other work leaves is not worth one
until it has made the heap outgrow its load.
"""

import gc
import sys
from collections.abc import Callable

import psutil
import trio

_WEIGH_EVERY_S = 5.0
_GROWTH_ALLOWED = 1.4
# In connections: about how much of the heap an idle server takes, and a table.
_IDLE_LOAD = 3000
_TABLE_LOAD = 2


async def collect_garbage(count_sockets: Callable[[], int], count_tables: Callable[[], int]) -> None:
    def weight() -> float:
        return _heap_size() / (_IDLE_LOAD + count_sockets() + _TABLE_LOAD * count_tables())

    gc.disable()
    try:
        lightest = weight()
        while True:
            await trio.sleep(_WEIGH_EVERY_S)
            now = weight()
            lightest = min(lightest, now)
            if now > _GROWTH_ALLOWED * lightest:
                gc.collect()
                lightest = weight()
    finally:
        gc.enable()


def _heap_size() -> int:
    """Under PYTHONMALLOC=malloc, Python counts no blocks. Only ratios matter, so bytes do as well."""
    return sys.getallocatedblocks() or psutil.Process().memory_info().rss
