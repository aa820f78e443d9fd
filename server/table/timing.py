"""How long a table waits, apart from the turn clock."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from moguls.protocol.values import LEAST_RESTART_GRACE_S, Status

SPECTATOR_NEWS_S = 1.0  # Changes in the number of spectators are announced together.
LOBBY_LIFE_S = 30 * 60.0  # These two count from the last change of seats or settings.
FINISHED_LIFE_S = 10 * 60.0
DESERTED_LIFE_S = 2 * 60.0  # These two count from the last departure.
BOTS_ALONE_S = 5 * 60.0
RESTART_GRACE_S = 60.0  # Even with no grace, a seat outlasts these two, which are not the player's doing.
REPLACED_GRACE_S = 10.0


class TableConfig(NamedTuple):
    """The operator's flags that bear on a table, and its sources of bots' ids and of dates for the store."""

    grace_s: float
    bot_delay_s: float
    max_spectators: int
    new_id: Callable[[], str]
    wall_time: Callable[[], float]

    @property
    def restart_grace_s(self) -> float:
        return max(self.grace_s or RESTART_GRACE_S, LEAST_RESTART_GRACE_S)


def expires_at(status: Status, has_humans: bool, deserted: bool, changed_at: float, left_at: float) -> float:
    """When a table closes, or for a running game when its bots begin to resign. Minus infinity is at once."""
    if status == "running":
        return left_at + BOTS_ALONE_S if deserted else inf
    if status == "lobby":
        return changed_at + LOBBY_LIFE_S if has_humans else -inf
    if not deserted:
        return changed_at + FINISHED_LIFE_S
    # Players who lost their connections may yet come back to see how the game ended.
    last_chance = min(changed_at + FINISHED_LIFE_S, max(changed_at, left_at) + DESERTED_LIFE_S)
    return last_chance if has_humans else -inf
