"""Each departure costs its seat, once and in time, and nothing else costs one."""

from math import inf

from trio import current_time as now

from tests.simulation.plan import ANSWER_S, PROMPT_S, REPLACED_GRACE_S

_STORING_S = 0.55  # The clock runs while a move is stored: for two commits, and a quarter second in each.
_REWIND_S = 5.5  # The clocks go back to the start of an outage, which adds to a grace that began in it.


class SeatJudge:
    """`resignations` has the cause and the time, by table and player."""

    def __init__(self, oracle):
        self.resignations = {}
        self._oracle = oracle
        self._goodbyes = {}

    def resigned(self, story, player, entry):
        oracle, cause, game = self._oracle, entry.cause or "resigned", story.game
        self.resignations[story.id, player] = cause, now()
        timeouts = sum(each.seat == entry.seat and each.cause == "clock" for each in story.entries)
        earned = {
            "resigned": entry.id is not None,
            "left": self._took_leave(story, player),
            "disconnected": self._stayed_away(story, player),
            "idle": timeouts >= 2 and game.awaited == entry.seat,
        }
        oracle.require(earned.get(cause), "resigned", f"{player} at {story.id}, as {cause}, without cause")
        oracle.count(f"resignations: {cause}")
        if game.offer_open or game.position.debt:
            oracle.count("resignations during an offer" if game.offer_open else "resignations during a debt")

    def timed_out(self, story, seq):
        """The turn clock has made move `seq`."""
        weather = self._oracle.weather
        shown_at, given_s = story.deadlines.get(seq - 1, (-1, 0))
        if shown_at >= weather.started_at:
            had_s = weather.served_s(shown_at)
            self._oracle.require(
                had_s >= given_s - _STORING_S, "clock", f"{given_s} s ended after {had_s:.3f}"
            )

    def lost_in_lobby(self, story, player):
        removed = any((story.id, player) in person.removals for person in self._oracle.people.values())
        earned = removed or self._took_leave(story, player) or self._stayed_away(story, player)
        self._oracle.require(earned, "resigned", f"{player} lost a seat in the lobby {story.id}")

    def _took_leave(self, story, player):
        connections, since = self._oracle.people[player].connections, story.seated[player]
        return any(
            farewell.settled_at >= since for connection in connections for farewell in connection.farewells
        )

    def _stayed_away(self, story, player):
        oracle = self._oracle
        connections, started_at = oracle.people[player].connections, oracle.weather.started_at
        losses = [connection.lost_at for connection in connections if connection.table == story.id]
        if None in losses:
            return False
        since = max([story.seated[player], *losses])
        # A hello takes the seat back, and so ends a restart's grace, even if the welcome is never read.
        knocked = any(
            connection.opened_at >= started_at and connection.lost_at is not None
            for connection in connections
        )
        restarted = since <= started_at and not knocked
        grace_s = oracle.plan.restart_grace_s if restarted else oracle.plan.grace_s
        return oracle.weather.served_s(since) >= max(grace_s, min(story.graces)) - ANSWER_S

    def said_goodbye(self, connection):
        self._goodbyes[connection.table, connection.person.player] = now()

    def audit(self, story, player):
        """Of a player who has a stake at that table."""
        oracle, weather = self._oracle, self._oracle.weather
        goodbye_at = self._goodbyes.get((story.id, player), -1)
        if goodbye_at > max(weather.started_at, story.seated[player]):
            late = now() > max(goodbye_at, weather.calm_since) + PROMPT_S
            oracle.require(not late, "departure", f"{player} closed for good, and still sits at {story.id}")
        connections = oracle.people[player].connections
        closings = [connection.line.closed_at for connection in connections]
        if None not in closings:
            since = max(*closings, self._awaited_since(story, player))
            grace_s = max(*story.graces, oracle.plan.restart_grace_s if weather.started_at else 0)
            if len(connections) > 1 and connections[-1].table != story.id:
                grace_s = max(grace_s, REPLACED_GRACE_S)
            if weather.outages and weather.outages[-1].end > since - _REWIND_S:
                grace_s += _REWIND_S
            late = now() > max(since, weather.calm_since) + grace_s + PROMPT_S
            oracle.require(not late, "departure", f"{player} is long gone, and still sits at {story.id}")

    def _awaited_since(self, story, player):
        """A lobby holds its seats while it is empty, and an arrival starts their graces afresh."""
        oracle = self._oracle
        if story.head.quick or not oracle.plan.grace_s:
            return 0
        attended = any(
            connection.table == story.id and connection.sound_since < now()
            for other in story.seated.keys() - {player}
            for connection in oracle.people[other].connections
        )
        return story.arrived_at if attended or story.game is not None else inf
