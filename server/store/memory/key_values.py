"""Small values by kind and key, in memory."""


class MemoryKeyValues:
    def __init__(self) -> None:
        self._values: dict[tuple[str, str], tuple[bytes, float]] = {}  # Each with its expiry.

    def get(self, kind: str, key: str, now: float) -> bytes | None:
        found = self._values.get((kind, key))
        return found[0] if found and found[1] > now else None

    def all(self, kind: str, now: float) -> dict[str, bytes]:
        return {
            key: value for (of, key), (value, until) in self._values.items() if of == kind and until > now
        }

    def put(self, kind: str, key: str, value: bytes, expires_at: float) -> None:
        self._values[kind, key] = value, expires_at

    def put_if_absent(self, kind: str, key: str, value: bytes, expires_at: float, now: float) -> bytes:
        if self.get(kind, key, now) is None:
            self.put(kind, key, value, expires_at)
        return self._values[kind, key][0]

    def delete(self, kind: str, key: str) -> None:
        self._values.pop((kind, key), None)

    def sweep(self, now: float) -> bool:
        self._values = {key: kept for key, kept in self._values.items() if kept[1] > now}
        return False
