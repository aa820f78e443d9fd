"""Finds the most tables that a server holds: doubles until a trial fails, then halves the gap."""

from collections.abc import Callable

_CLOSE_ENOUGH = 0.1


def most_tables(holds: Callable[[int], bool | None], first: int) -> int:
    """To within a tenth; 0 if not even one table holds. `holds` answers None to end the search."""
    held, failed = 0, None
    tables = first
    while (verdict := holds(tables)) is not None:
        if verdict:
            held = tables
        else:
            failed = tables
        if failed is not None and failed - held <= max(1, held * _CLOSE_ENOUGH):
            break
        tables = 2 * held if failed is None else (held + failed) // 2
    return held
