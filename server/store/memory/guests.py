"""The guests in memory."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Container

from moguls.server.store.interface import GUESTS_AT_ONCE, Guest


def _age(guest: Guest) -> tuple[float, bytes]:
    return guest.seen_at, guest.token_hash


class MemoryGuests:
    def __init__(self, seated: Container[str], played: Container[str]) -> None:
        self.by_token: dict[bytes, Guest] = {}
        self._by_age: list[Guest] = []
        self._seated, self._played = seated, played

    def save(self, guest: Guest) -> None:
        self.remove(guest.token_hash)
        self.by_token[guest.token_hash] = guest
        insort(self._by_age, guest, key=_age)

    def remove(self, token_hash: bytes) -> None:
        if guest := self.by_token.pop(token_hash, None):
            del self._by_age[bisect_left(self._by_age, _age(guest), key=_age)]

    def sweep(self, before: float) -> bool:
        kept, gone = [], 0
        for guest in self._by_age:
            if guest.seen_at >= before or gone == GUESTS_AT_ONCE:
                break
            if guest.player in self._seated:
                kept.append(guest)
            else:
                del self.by_token[guest.token_hash]
                gone += 1
        self._by_age[: len(kept) + gone] = kept
        return bool(gone)

    def count(self, after: bytes) -> tuple[int, bytes] | None:
        return None if after else (len(self.by_token), b"all")

    def unused(self, after: Guest | None) -> tuple[list[Guest], Guest | None]:
        start = bisect_right(self._by_age, _age(after), key=_age) if after else 0
        some = self._by_age[start : start + GUESTS_AT_ONCE]
        return list(filter(self._is_unused, some)), some[-1] if some else None

    def latest(self, skipped: int) -> Guest | None:
        return self._by_age[-1 - skipped] if skipped < len(self._by_age) else None

    def drop(self, guest: Guest) -> bool:
        if dropped := self.by_token.get(guest.token_hash) == guest and self._is_unused(guest):
            self.remove(guest.token_hash)
        return dropped

    def _is_unused(self, guest: Guest) -> bool:
        return guest.player not in self._seated and guest.player not in self._played
