"""Joins the lines about slowness into spells, node by node, and weighs what caused each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf

from moguls.server.cli.reading.source import LogLine

CAUSES = {
    "frozen": "the process was frozen",
    "store_away": "the store was away",
    "store_slow": "the store was slow or locked",
    "overload": "the server had more work than it could do",
    "starved": "other programs had the CPU",
    "unknown": "no line names a cause",
}
TABLES_KEPT = 1000
_NODES_FOLLOWED = 100
_APART_S = 2.0  # A calm this long ends a spell.
_LEAST_SHARE = 0.25  # Of the slowest move for the main cause, and of the main cause for any other.
_ALWAYS_NAMED_S = 1.0
_MOMENT_S = 0.25
_LAST_SECOND = 253_402_300_799  # Of the year 9999.
_LATE_CAUSES = {"frozen": "frozen", "busy": "overload", "starved": "starved"}
# The events that begin and end a state of the node.
_BEGINS = {"store.away": "store_away", "server.overloaded": "refusing"}
_ENDS = {"store.back": "store_away", "server.recovered": "refusing"}
_DELAYS = {"store.slow": "store_slow", "server.stalled": "stalled"}
_RUN_ENDS = ("server.restored", "server.stopped", "server.crashed")
_EVENTS = frozenset({*_BEGINS, *_ENDS, *_DELAYS, "server.late", "table.slow"})


@dataclass(slots=True)
class Spell:
    """Times are POSIX seconds. `tables` has the slowest move of each, and `states` when each began."""

    node: str
    start: float
    end: float
    slow_moves: int = 0
    tables: dict[str, float] = field(default_factory=dict)
    slowest_s: float = 0
    partial: bool = False  # Some of its lines may have been left out.
    states: dict[str, float] = field(default_factory=dict)
    _longest_store_wait_s: float = 0
    _lasted_s: dict[str, float] = field(default_factory=dict)
    _counted_until: dict[str, float] = field(default_factory=dict)

    def add(self, entry: LogLine, start: float, end: float) -> None:
        self.start, self.end = min(self.start, start), max(self.end, end)
        if (event := entry.event) == "table.slow":
            self._add_move(entry, end)
        elif event in _BEGINS:
            self.states.setdefault(_BEGINS[event], end)
            self._count(_BEGINS[event], start, end)
        elif event in _ENDS:
            self._end_state(entry, _ENDS[event], start, end)
        elif sign := _DELAYS.get(event) or _LATE_CAUSES.get(entry.text("cause")):
            self._count(sign, start, end)

    def _end_state(self, entry: LogLine, state: str, start: float, end: float) -> None:
        since = self.states.pop(state, start)
        # Before lines named their node, waking from a freeze in a commit was logged as a moment's outage.
        if state == "store_away" and "node" not in entry.fields and end - since < _MOMENT_S:
            if not self._lasted_s.get(state):
                self._lasted_s.pop(state, None)
        else:
            self._count(state, since, end)

    def _add_move(self, entry: LogLine, end: float) -> None:
        table, seconds, commit_s = entry.text("table"), entry.number("seconds"), entry.number("commit_s")
        self.slow_moves += 1
        self.slowest_s = max(self.slowest_s, seconds)
        if table in self.tables or len(self.tables) < TABLES_KEPT:
            self.tables[table] = max(self.tables.get(table, 0), seconds)
        # Before lines named their node, `commit_s` also had any time for which the process was frozen.
        if "node" in entry.fields and commit_s > seconds / 2:
            self._count("store_slow", end - commit_s, end)

    def _count(self, sign: str, start: float, end: float) -> None:
        """Many lines may tell of the same seconds, which count once."""
        if sign == "store_slow":
            self._longest_store_wait_s = max(self._longest_store_wait_s, end - start)
        until = self._counted_until.get(sign, -inf)
        longest = max(self._lasted_s.get(sign, 0) + max(0, end - max(start, until)), end - start)
        self._lasted_s[sign], self._counted_until[sign] = longest, max(until, end)

    def causes(self) -> list[str]:
        """The keys of `CAUSES` that explain it, the main one first."""
        lasted = dict(self._lasted_s)
        for state, since in self.states.items():
            lasted[state] = lasted.get(state, 0) + self.end - since
        # These two lines say that the server ran late. Where `server.late` says why, it has the last word.
        stalled_s, refusing_s = lasted.pop("stalled", 0), lasted.pop("refusing", None)
        if refusing_s is not None and not stalled_s and lasted.keys().isdisjoint(_LATE_CAUSES.values()):
            lasted["overload"] = max(refusing_s, self.slowest_s)
        short_of_cpu_s = lasted.get("overload", 0) + lasted.get("starved", 0)
        if short_of_cpu_s >= lasted.get("store_slow", inf) and self._longest_store_wait_s < _ALWAYS_NAMED_S:
            del lasted["store_slow"]  # The store's thread was short of CPU time too.
        if (frozen_s := stalled_s - short_of_cpu_s) > 0:
            lasted["frozen"] = max(lasted.get("frozen", 0), frozen_s)
        if "store_away" in lasted:  # It began as a slow call, some time before it was noticed.
            lasted["store_away"] = max(lasted["store_away"], lasted.pop("store_slow", 0), self.slowest_s)
        if not lasted or (main_s := max(lasted.values())) < _LEAST_SHARE * self.slowest_s:
            return ["unknown"]
        least_s = min(_LEAST_SHARE * main_s, _ALWAYS_NAMED_S)
        return sorted((cause for cause in lasted if lasted[cause] >= least_s), key=lambda each: -lasted[each])

    def has_cause_after(self, moment: float) -> bool:
        """A stall does not count, since the line that tells its cause may be still to come."""
        return any(until > moment for sign, until in self._counted_until.items() if sign != "stalled")


def in_words(causes: list[str]) -> str:
    words = ", and ".join(CAUSES[cause] for cause in causes)
    return f"{words[0].upper()}{words[1:]}."


class SpellFinder:
    """Gives each spell to `on_end` once it is over. It keeps one for each node."""

    def __init__(self, on_end: Callable[[Spell], None] = lambda _: None) -> None:
        self._on_end = on_end
        self._latest: dict[str, Spell] = {}
        self._ends_are_logged = False  # The level `warning` has the beginnings of states only.

    def add(self, entry: LogLine) -> Spell | None:
        """Returns the spell that the line belongs to, which later lines may add to."""
        self._ends_are_logged |= entry.fields.get("level") == "info"
        if entry.event in _RUN_ENDS:
            self._end(entry.node)
        if entry.event not in _EVENTS:
            return None
        node, end = entry.node, min(max(entry.at.timestamp(), 0), _LAST_SECOND)
        start = max(0, end - entry.number("seconds"))
        spell = self._latest.get(node)
        if spell is None or not self._goes_on(spell, start, end):
            self._end(node)
            if len(self._latest) >= _NODES_FOLLOWED:
                self._end(next(iter(self._latest)))
            spell = self._latest[node] = Spell(node, start, end)
        spell.add(entry, start, end)
        return spell

    def unended(self) -> list[Spell]:
        return list(self._latest.values())

    def finish(self) -> None:
        for node in list(self._latest):
            self._end(node)

    def _goes_on(self, spell: Spell, start: float, end: float) -> bool:
        in_a_state = bool(spell.states) and self._ends_are_logged
        return end >= spell.start - _APART_S and (in_a_state or start <= spell.end + _APART_S)

    def _end(self, node: str) -> None:
        if spell := self._latest.pop(node, None):
            self._on_end(spell)
