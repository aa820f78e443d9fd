"""How much work one address may cause, in the units of `costs`.

Every request is charged, whatever its kind. An address that is ahead of its budget is refused nothing: its
sockets take turns, and wait to be read.
"""

from math import inf
from weakref import WeakValueDictionary

import trio

from moguls.server.log import get_logger

SAVED_UP_S = 4.0  # As for messages.
PEAK = 2.0  # Savings are spent at no more than this many times the usual rate.
_AT_ONCE_S = 0.004  # This much of that peak rate may come in one go.
_LONGEST_DEBT_S = 2.0
_LOG_EVERY_S = 60.0

_log = get_logger()


class Budget:
    """Two token buckets, each kept as the time at which it is out of debt. A `per_s` of 0 is no limit."""

    __slots__ = (
        "__weakref__",
        "_address",
        "_free_at",
        "_logged_at",
        "_peak_at",
        "_per_s",
        "_turns",
        "_usual_at",
    )

    def __init__(self, per_s: float, address: str = "") -> None:
        self._per_s, self._address = per_s, address
        self._usual_at = self._peak_at = self._free_at = self._logged_at = -inf
        self._turns: trio.Lock | None = None  # Most addresses never have to wait.

    @property
    def in_debt(self) -> bool:
        return self._free_at > trio.current_time()

    def is_full(self, now: float) -> bool:
        return self._usual_at <= now - SAVED_UP_S

    def charge(self, cost: float) -> None:
        """For work that is done whether or not the address can afford it."""
        if self._per_s:
            self._charge(cost, trio.current_time())

    def take(self, cost: float) -> bool:
        """Charge, unless the address has to wait first."""
        if self._per_s:
            if self._free_at > (now := trio.current_time()):
                return False
            self._charge(cost, now)
        return True

    async def wait(self, cost: float = 0) -> None:
        """Wait in turn until the address is out of debt, and then charge."""
        if not self.in_debt:
            await trio.lowlevel.checkpoint()
            if self.take(cost):
                return
        self._turns = self._turns or trio.Lock()
        async with self._turns:
            while not self.take(cost):
                self._log_if_used_up()
                await trio.sleep_until(self._free_at)

    def _charge(self, cost: float, now: float) -> None:
        seconds, latest = cost / self._per_s, now + _LONGEST_DEBT_S
        self._usual_at = usual_at = min(max(self._usual_at, now - SAVED_UP_S) + seconds, latest)
        self._peak_at = peak_at = min(max(self._peak_at, now - _AT_ONCE_S) + seconds / PEAK, latest)
        self._free_at = max(usual_at, peak_at)

    def _log_if_used_up(self) -> None:
        if self._usual_at > (now := trio.current_time()) > self._logged_at + _LOG_EVERY_S:
            self._logged_at = now
            _log.warning("address.throttled", address=self._address)


UNLIMITED = Budget(0)


class Budgets:
    """A budget for each address. It is kept while a connection holds it, or until it is full again."""

    def __init__(self, per_s: float) -> None:
        self._per_s = per_s
        self._held: WeakValueDictionary[str, Budget] = WeakValueDictionary()
        self._recent: set[Budget] = set()
        self._prune_above = 1024

    def of(self, address: str | None) -> Budget:
        if address is None or not self._per_s:
            return UNLIMITED
        if len(self._recent) > self._prune_above:
            now = trio.current_time()
            self._recent = {budget for budget in self._recent if not budget.is_full(now)}
            self._prune_above = max(1024, 2 * len(self._recent))
        if (budget := self._held.get(address)) is None:
            budget = self._held[address] = Budget(self._per_s, address)
        self._recent.add(budget)
        return budget
