"""Work that many may ask for at once, and that is then done once for them all."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from math import inf

import trio

from moguls.server.store.interface import StoreError


class SharedWork:
    """Does `work` when it is wanted, or else after `every_s`. A run that the store fails is done again."""

    def __init__(
        self, work: Callable[[], Awaitable[None]], every_s: float = inf, rest_s: float = 0.1
    ) -> None:
        self._work, self._every_s, self._rest_s = work, every_s, rest_s
        self._wanted = trio.Event()
        self._done = trio.Event()

    def request(self) -> None:
        self._wanted.set()

    async def next(self) -> None:
        """Wait for the end of a run that has not begun yet."""
        self.request()
        await self._done.wait()

    async def run(self) -> None:
        while True:
            with trio.move_on_after(self._every_s):
                await self._wanted.wait()
            done, self._done, self._wanted = self._done, trio.Event(), trio.Event()
            while not done.is_set():
                with suppress(StoreError):  # The outage monitor reports a store that is away.
                    await self._work()
                    done.set()
                await trio.sleep(self._rest_s)
