"""The index of who played each finished game."""

from collections.abc import Iterable, Mapping, Sequence

from moguls.server.store.interface import SaveTable
from moguls.server.store.sqlite.statements import Statement, delete, for_rows

GAMES_OF = """
    SELECT finished_at, table_id FROM played WHERE player = ? AND (finished_at, table_id) < (?, ?)
    ORDER BY finished_at DESC, table_id DESC LIMIT ?
"""
# The first time that is stored for a game stays.
_ADD_SAVED = """
    INSERT OR IGNORE INTO played SELECT column1, column2, coalesce(finished_at, column3)
    FROM (VALUES {}) LEFT JOIN unindexed ON table_id = column1
"""
_ADD_UNINDEXED = """
    INSERT OR IGNORE INTO played SELECT column1, column2, finished_at
    FROM (VALUES {}) JOIN unindexed ON table_id = column1
"""


def on_saving(saved: Iterable[SaveTable]) -> list[Statement]:
    rows = [(each.table, player, each.saved_at) for each in saved for player in each.played]
    return for_rows(_ADD_SAVED, rows) + delete("unindexed", "table_id", {table for table, _, _ in rows})


def on_indexing(people: Mapping[str, Sequence[str]]) -> list[Statement]:
    rows = [(table, player) for table, players in people.items() for player in players]
    return for_rows(_ADD_UNINDEXED, rows) + delete("unindexed", "table_id", people)
