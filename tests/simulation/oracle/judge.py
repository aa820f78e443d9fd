"""The oracle's parts together, and the checks that look at a whole moment or a whole run."""

import hashlib
from collections import Counter

from trio import current_time as now

from moguls.server.net.transport import CLOSE_TIMEOUT_S
from tests.simulation.oracle.journal import Journal
from tests.simulation.oracle.requests import RequestJudge
from tests.simulation.oracle.seats import SeatJudge
from tests.simulation.oracle.weather import Weather
from tests.simulation.oracle.wire import WireJudge
from tests.simulation.plan import PROMPT_S


class Oracle:
    """`violations` are `(invariant, sentence)`. `digest` covers every byte sent, and its time."""

    def __init__(self, plan, tell=None):
        self.plan = plan
        self.people, self.violations, self.counts = {}, [], Counter()
        self.digest = hashlib.sha256()
        self.weather, self.journal = Weather(), Journal(self)
        self.wire, self.seats, self.requests = WireJudge(self), SeatJudge(self), RequestJudge(self)
        self._tell = tell
        self._unconfirmed = set()

    def require(self, holds, invariant, sentence):
        """Never raises: it is called from the server's own tasks, which would catch that."""
        if not holds:
            self.violations.append((invariant, f"at {now():.3f} s: {sentence}"))
        return holds

    def count(self, what):
        self.counts[what] += 1

    def trace(self, data):
        self.digest.update(repr(now()).encode() + data)

    def tell(self, who, what, heard=False):
        if self._tell:
            self._tell(f"{now():8.3f} {who} {'<-' if heard else '->'} {what}"[:220])

    def stored(self, writes):
        for write in writes:
            self.tell("store", write, heard=True)
            self.journal.add(write)

    def crashed(self):
        """A resignation that the server never learned was stored may be missing from the log."""
        since = min(self.weather.confirmed_at, now() - 0.02)
        self._unconfirmed |= {key for key, (_, at) in self.seats.resignations.items() if at >= since}

    def audit(self, connections):
        """Once things have been calm for a moment, nothing may be overdue."""
        overdue = now() - PROMPT_S
        if self.weather.calm_since > overdue:
            return
        for connection in connections:
            if connection.sound_since < overdue:
                self._audit_sound(connection, overdue)
            elif connection.ended_at is not None:
                noticing_s = self.plan.ping_interval_s + self.plan.pong_timeout_s + CLOSE_TIMEOUT_S
                late = max(connection.ended_at, self.weather.calm_since) + noticing_s < overdue
                self.require(not late, "leak", f"a dead socket of {connection.person.name} is still open")
        for story in self.journal.tables.values():
            for player in filter(story.has_stake, story.seated):
                self.seats.audit(story, player)
            for player, since in story.seated.items():
                # A server that ends between the two commits leaves the old seat, with nothing at stake.
                late = max(since, self.weather.started_at) < story.moved_on.get(player, 0) < overdue
                self.require(not late, "seat", f"{player} has moved on, and still sits at {story.id}")

    def _audit_sound(self, connection, overdue):
        name, story = connection.person.name, self.journal.tables.get(connection.table)
        waiting = [at for at in (connection.asked_at, connection.acted_at) if at is not None]
        waiting += [request.at for request in connection.requests.values()]
        self.require(min(waiting, default=overdue) >= overdue, "unanswered", f"{name} still waits")
        if connection.asked_at is not None or not connection.greeted:
            return
        if story is not None:
            seen = (connection.info["status"], *(seat["player"] for seat in connection.info["seats"]))
            current = story.saved_at > overdue or (story.live and seen == story.roster)
            seq = connection.seq or 0
            current &= seq >= len(story.times) or story.times[seq] > overdue
            self.require(current, "diverged", f"{name} no longer hears of {story.id}")
        for other in self.journal.tables.values():
            player = connection.person.player
            if (
                other is not story
                and other.seated.get(player, overdue) < overdue
                and player not in other.moved_on
            ):
                self.require(False, "seat", f"{name} was not told of a seat at {other.id}")

    def judge_log(self, lines):
        for line in lines:
            self.require(not line.get("exc_info"), "log", f"{line['event']} came with a traceback")
            expected = line["log_level"] != "error" or line["event"] == "store.away"
            self.require(expected, "log", f"the error {line['event']} was logged")
            if line["event"] == "player.dropped":
                self.count(f"noticed: {line['cause']}")
            elif line["event"] == "table.restored":
                self.count(f"tables restored: {line['status']}")
        logged = Counter(
            (line["table"], line["player"], line["cause"])
            for line in lines
            if line["event"] == "player.resigned"
        )
        stored = Counter((*key, cause) for key, (cause, _) in self.seats.resignations.items())
        self.require(not logged - stored, "log", f"resignations not in the journal: {list(logged - stored)}")
        missing = [each for each in stored - logged if each[:2] not in self._unconfirmed]
        self.require(not missing, "log", f"resignations not in the log: {missing}")

    def judge_end(self, connections, leftovers):
        """Everyone has gone, and every table has had time to expire."""
        for story in self.journal.tables.values():
            self.require(not story.live, "leak", f"{story.id} is still {story.status}, for {story.seated}")
        self.require(not connections, "leak", f"{len(connections)} sockets are still open")
        for what, count in leftovers.items():
            self.require(not count, "leak", f"{count} {what} are left")
