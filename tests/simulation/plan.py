"""What a seed chooses before its run begins, and the server's constants as a run shortens them."""

from dataclasses import dataclass

PROMPT_S = 0.5  # With a sound store, whatever is due "at once" has happened by then.
ANSWER_S = 0.003  # The longest that the answer to a commit is under way.
RESTART_GRACE_S = 2.0
LEAST_RESTART_GRACE_S = 0.7
REPLACED_GRACE_S = 1.0
LONGEST_LIFE_S = 6.0


@dataclass(frozen=True)
class Plan:
    """The chances are for each step of the storm."""

    people: int
    steps: int
    grace_s: float
    blocking_store: bool
    drop_chance: float
    outage_chance: float
    restart_chance: float
    freeze_chance: float
    inbox_commands: int
    ping_interval_s: float = 2.0
    pong_timeout_s: float = 1.0

    @classmethod
    def draw(cls, rng):
        return cls(
            people=rng.randint(2, 6),
            steps=rng.choice([60, 100, 160]),
            grace_s=rng.choice([0, 0.4, 1, 1, 2.5]),
            blocking_store=rng.random() < 0.85,
            drop_chance=rng.choice([0.03, 0.08, 0.2]),
            outage_chance=rng.choice([0, 0.01, 0.04]),
            restart_chance=rng.choice([0, 0.01, 0.02]),
            freeze_chance=rng.choice([0, 0.01, 0.03]),
            inbox_commands=rng.choice([2, 128]),
        )

    @property
    def max_grace_s(self):
        return self.grace_s and self.grace_s + 1

    def grace_at(self, settings):
        return min(max(settings.grace_seconds or 0, self.grace_s), self.max_grace_s)

    @property
    def restart_grace_s(self):
        return max(self.grace_s or RESTART_GRACE_S, LEAST_RESTART_GRACE_S)

    def constants(self):
        """By their paths under `moguls.server`."""
        return {
            "net.transport.OUTBOX_MESSAGES": 16,
            "table.lobby.QUICK_WAIT_S": 1.0,
            "table.lobby.QUICK_FULL_WAIT_S": 0.2,
            "actors.handle.INBOX_COMMANDS": self.inbox_commands,
            "table.match.CHECKPOINT_MOVES": 8,
            "actors.actor.LEAST_RESTART_GRACE_S": LEAST_RESTART_GRACE_S,
            "table.timing.LEAST_RESTART_GRACE_S": LEAST_RESTART_GRACE_S,
            "table.timing.REPLACED_GRACE_S": REPLACED_GRACE_S,
            "table.timing.RESTART_GRACE_S": RESTART_GRACE_S,
            "table.timing.EXPIRY_WARNING_S": 1.0,
            "table.timing.DESERTED_LIFE_S": 1.0,
            "table.timing.BOTS_ALONE_S": 1.0,
            "table.timing.FINISHED_LIFE_S": 2.0,
            "table.timing.LOBBY_LIFE_S": LONGEST_LIFE_S,
        }
