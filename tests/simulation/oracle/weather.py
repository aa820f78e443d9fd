"""When the server and its store were in a state to keep their promises."""

from math import inf

from trio import current_time as now

_RECOVERY_S = 0.6  # The server's pause between tries, and one commit.


class Weather:
    """`confirmed_at` is when the server last learned that a commit was made."""

    def __init__(self):
        self.outages = []
        self.started_at = self.confirmed_at = 0
        self.up = False

    @property
    def calm_since(self):
        if not self.up:
            return inf
        return max(self.started_at, self.outages[-1].end + _RECOVERY_S if self.outages else 0)

    def served_s(self, since):
        """For how much of the time `since` then a player could have come back to this server."""
        since = max(since, self.started_at)
        spans = (min(each.end, now()) - max(each.start, since) for each in self.outages if each.evident)
        return now() - since - sum(max(0, span) for span in spans)
