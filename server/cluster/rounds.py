"""Work that many may ask for at once, and that is then done once for them all."""

from collections.abc import Awaitable, Callable
from math import inf

import trio

from moguls.server.store.interface import StoreError

_REST_S = 0.1


class Rounds:
    """Does `work` when it is wanted, or else after `every_s`. A round that the store fails is done again."""

    def __init__(self, work: Callable[[], Awaitable[None]], every_s: float = inf) -> None:
        self._work, self._every_s = work, every_s
        self._wanted = trio.Event()
        self._done = trio.Event()

    async def next(self) -> None:
        """Wait for the end of a round that has not begun yet."""
        self._wanted.set()
        await self._done.wait()

    async def run(self) -> None:
        while True:
            with trio.move_on_after(self._every_s):
                await self._wanted.wait()
            done, self._done, self._wanted = self._done, trio.Event(), trio.Event()
            while not await self._succeeds():  # noqa: ASYNC110 (the store sends no word when it is back)
                await trio.sleep(_REST_S)
            done.set()
            await trio.sleep(_REST_S)

    async def _succeeds(self) -> bool:
        try:
            await self._work()
        except StoreError:  # The keeper reports a store that is away.
            return False
        return True
