"""How fast clients may send. Too fast gets an error; keeping at it ends the connection."""

from typing import Literal

from moguls.server.budget import Budgets
from moguls.server.config import Config
from moguls.server.limits import Bucket, Buckets

_BURST_S = 4
_LEAST_BURST = 10
_CONNECTIONS_AT_FULL_RATE = 20  # For one address.
_USUAL_RATE, _USUAL_PER_ADDRESS = 50, 100
_WARNINGS_PER_S = 20
_WARNINGS_AT_ONCE = 100


def address_buckets(config: Config) -> Buckets:
    per_s = config.rate * _CONNECTIONS_AT_FULL_RATE if config.per_address else 0
    return Buckets(per_s, burst=max(per_s * _BURST_S, _LEAST_BURST * _CONNECTIONS_AT_FULL_RATE))


def address_budgets(config: Config) -> Budgets:
    """As much work as playing at the default limits takes. Raising either limit raises it alike."""
    if not (config.rate and config.per_address):
        return Budgets(0)
    rate, addresses = max(config.rate, _USUAL_RATE), max(1, config.per_address / _USUAL_PER_ADDRESS)
    return Budgets(rate * _CONNECTIONS_AT_FULL_RATE * addresses)


class RateLimit:
    __slots__ = ("_address", "_explaining", "_own", "_shared", "_warnings")

    def __init__(self, rate: float, shared: Buckets, address: str) -> None:
        self._own = Bucket(rate, burst=max(rate * _BURST_S, _LEAST_BURST))
        self._explaining = Bucket(rate, burst=max(rate * _BURST_S, _LEAST_BURST))
        self._warnings = Bucket(_WARNINGS_PER_S, burst=_WARNINGS_AT_ONCE)
        self._shared = shared
        self._address = address

    def judge(self, now: float, explain: bool) -> Literal["allowed", "too_fast", "flood"]:
        """`explain` is counted apart, so that asking after every update never costs a move."""
        own, key = (self._explaining, f"{self._address} explain") if explain else (self._own, self._address)
        if own.take(now) and self._shared.take(key, now):
            return "allowed"
        return "too_fast" if self._warnings.take(now) else "flood"
