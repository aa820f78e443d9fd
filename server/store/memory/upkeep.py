"""A store in memory has no files, and compresses its moves as they come."""

from moguls.server.store.interface import Space


class NoUpkeep:
    def next_to_pack(self) -> str | None:
        return None

    def pack(self, table: str) -> None:
        """No table waits for this."""

    def shrink(self) -> bool:
        return False

    def space(self) -> Space | None:
        return None
