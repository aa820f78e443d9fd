"""How long a table waits, apart from the turn clock."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import structs

from moguls.protocol.values import LEAST_RESTART_GRACE_S, Settings

SPECTATOR_NEWS_S = 1.0  # Changes in the number of spectators are announced together.
CHANGES_AT_ONCE = 50  # These two bound how many changes of seats and settings are announced one by one.
CHANGES_PER_S = 2
LOBBY_LIFE_S = 30 * 60.0  # These two count from the last line of chat, or change of seats or settings.
FINISHED_LIFE_S = 10 * 60.0
EXPIRY_WARNING_S = 2 * 60.0
DESERTED_LIFE_S = 2 * 60.0  # These two count from the last departure.
BOTS_ALONE_S = 5 * 60.0
RESTART_GRACE_S = 60.0  # Even with no grace, a seat outlasts these two, which are not the player's doing.
REPLACED_GRACE_S = 10.0


class TableConfig(NamedTuple):
    """The operator's flags that bear on a table, and its sources of bots' ids and of dates for the store."""

    grace_s: float
    max_grace_s: float
    bot_delay_s: float
    max_spectators: int
    new_id: Callable[[], str]
    wall_time: Callable[[], float]
    resume_tokens: bool = False
    webhook: bool = False

    def grace_at(self, settings: Settings) -> float:
        return min(max(settings.grace_seconds or 0, self.grace_s), self.max_grace_s)

    def in_force(self, settings: Settings) -> Settings:
        """A table stores the grace that was asked for, so that it follows a change of the flags."""
        grace_s = self.grace_at(settings)
        return structs.replace(settings, grace_seconds=int(grace_s) if grace_s % 1 == 0 else grace_s)

    @property
    def restart_grace_s(self) -> float:
        return max(self.grace_s or RESTART_GRACE_S, LEAST_RESTART_GRACE_S)
