"""Two ways to bound something: by how often it happens, and by how many there are at once."""

from msgspec import Struct


class Bucket:
    """Allows `burst` things at once, and `per_s` a second in the long run."""

    __slots__ = ("_burst", "_filled_at", "_per_s", "_tokens")

    def __init__(self, per_s: float, burst: float) -> None:
        self._per_s = per_s
        self._burst = self._tokens = burst
        self._filled_at = float("-inf")

    def take(self, now: float) -> bool:
        tokens = self._tokens
        if now > self._filled_at:
            tokens = min(self._burst, tokens + (now - self._filled_at) * self._per_s)
            self._filled_at = now
        allowed = tokens >= 1
        self._tokens = tokens - allowed
        return allowed

    def is_full(self, now: float) -> bool:
        return self._tokens + (now - self._filled_at) * self._per_s >= self._burst

    def is_empty(self, now: float) -> bool:
        return self._tokens + (now - self._filled_at) * self._per_s < 1


class Buckets:
    """A bucket for each address. A `per_s` of 0 allows everything."""

    def __init__(self, per_s: float, burst: float) -> None:
        self._per_s = per_s
        self._burst = burst
        self._buckets: dict[str, Bucket] = {}
        self._prune_above = 1024

    def take(self, address: str, now: float) -> bool:
        if not self._per_s:
            return True
        if (bucket := self._buckets.get(address)) is None:
            if len(self._buckets) > self._prune_above:
                self._buckets = {key: kept for key, kept in self._buckets.items() if not kept.is_full(now)}
                self._prune_above = max(1024, 2 * len(self._buckets))
            bucket = self._buckets[address] = Bucket(self._per_s, self._burst)
        return bucket.take(now)

    def is_empty(self, address: str, now: float) -> bool:
        return address in self._buckets and self._buckets[address].is_empty(now)


class Quota:
    """Counts things overall and by address. A limit of 0 is none; the address None counts only overall."""

    def __init__(self, overall: int, per_address: int) -> None:
        self._overall = overall
        self._per_address = per_address
        self._counts: dict[str, int] = {}
        self.total = 0

    @property
    def is_full(self) -> bool:
        return 0 < self._overall <= self.total

    def is_full_for(self, address: str | None) -> bool:
        """Whether the address has reached its own limit."""
        return address is not None and 0 < self._per_address <= self._counts.get(address, 0)

    def has_room(self, address: str | None) -> bool:
        return not (self.is_full or self.is_full_for(address))

    def add(self, address: str | None) -> None:
        self.total += 1
        if address is not None:
            self._counts[address] = self._counts.get(address, 0) + 1

    def remove(self, address: str | None) -> None:
        self.total -= 1
        if address is not None and (left := self._counts.pop(address) - 1):
            self._counts[address] = left

    def holding(self, address: str | None) -> "_Held":
        """Counts one thing for the length of a `with` block."""
        return _Held(self, address)


class _Held(Struct):
    """A class, since every connection is in two such blocks, and a generator takes ten times the memory."""

    quota: Quota
    address: str | None

    def __enter__(self) -> None:
        self.quota.add(self.address)

    def __exit__(self, *_: object) -> None:
        self.quota.remove(self.address)
