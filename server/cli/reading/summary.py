"""A whole log in a page: errors, resignations by cause, slow spells and slow tables."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from msgspec import Struct, field

from moguls.engine.unsafe_text import escaped
from moguls.server.cli.reading.source import LogLine
from moguls.server.cli.reading.spell_list import SlowSpell, SpellList, spell_rows

KINDS_KEPT = 100  # Past this many, a new kind of anything is counted as "other".
LISTED = 10
_UNASKED = ("disconnected", "idle", "removed")


class SlowTable(Struct):
    """`seq` is that of the slowest move."""

    table: str
    seq: int
    seconds: float


class Resignation(Struct):
    at: datetime
    table: str
    player: str
    cause: str


class Summary(Struct):
    """`slow_tables` has the slowest few, and `unasked` the latest resignations that no player chose."""

    lines: int = 0
    skipped: int = 0
    first: datetime | None = None
    last: datetime | None = None
    events: dict[str, int] = field(default_factory=Counter)
    errors: dict[str, int] = field(default_factory=Counter)
    warnings: dict[str, int] = field(default_factory=Counter)
    resignations: dict[str, int] = field(default_factory=Counter)
    lost_links: dict[str, int] = field(default_factory=Counter)
    refusals: dict[str, int] = field(default_factory=Counter)
    not_logged: dict[str, int] = field(default_factory=Counter)
    throttled: dict[str, int] = field(default_factory=Counter)
    spells_by_cause: dict[str, int] = field(default_factory=Counter)
    unasked: list[Resignation] = []
    slow_tables: list[SlowTable] = []
    slow_spells: list[SlowSpell] = []

    def add(self, entry: LogLine) -> None:
        self.lines += 1
        self.first, self.last = min(self.first or entry.at, entry.at), max(self.last or entry.at, entry.at)
        _count(self.events, entry.event)
        if (level := entry.fields.get("level")) in ("error", "warning"):
            _count(self.errors if level == "error" else self.warnings, _trouble(entry))
        match entry.event:
            case "player.resigned":
                _count(self.resignations, cause := entry.text("cause"))
                if cause in _UNASKED:
                    latest = Resignation(entry.at, entry.text("table"), entry.text("player"), cause)
                    self.unasked = [*self.unasked, latest][-LISTED:]
            case "player.dropped":
                _count(self.lost_links, entry.text("cause"))
            case "connection.refused" | "hello.refused":
                _count(self.refusals, entry.text("code"))
            case "address.throttled":
                _count(self.throttled, entry.text("address"))
            case "log.dropped" | "log.skipped":
                _count(self.not_logged, entry.text("of") or "dropped", int(entry.number("lines")))
            case "table.slow":
                self._add_slow(
                    SlowTable(entry.text("table"), int(entry.number("seq")), entry.number("seconds"))
                )

    def _add_slow(self, slow: SlowTable) -> None:
        ranked = sorted([*self.slow_tables, slow], key=lambda each: -each.seconds)
        worst = {each.table: each for each in reversed(ranked)}
        self.slow_tables = [each for each in ranked if worst[each.table] is each][:LISTED]

    def rows(self) -> Iterator[str]:
        """The summary as lines that are safe to print."""
        events = Counter(self.events)
        yield f"{self.lines:,} lines from {self.first:%Y-%m-%d %H:%M:%S} to {self.last:%Y-%m-%d %H:%M:%S} UTC"
        yield (
            f"Server starts: {events['server.listening']:,}. "
            f"Games started: {events['table.started']:,}; finished: {events['table.finished']:,}."
        )
        unasked = [
            f"  {each.at:%Y-%m-%d %H:%M:%S}  {each.cause:12}  --table {each.table} --player {each.player}"
            for each in self.unasked
        ]
        slow = [f"{each.seconds:8.3f} s  table {each.table} seq {each.seq}" for each in self.slow_tables]
        spells = list(spell_rows(self.slow_spells, sum(self.spells_by_cause.values())))
        for title, rows, always in (
            ("Errors", _ranked(self.errors), True),
            ("Warnings", _ranked(self.warnings), False),
            ("Resignations by cause", _ranked(self.resignations), True),
            ("The latest resignations that no player chose", unasked, False),
            ("Lost links by cause", _ranked(self.lost_links), False),
            ("Refused connections and hellos", _ranked(self.refusals), False),
            ("Addresses that used up their share of the server's work", _ranked(self.throttled), False),
            ("Slow spells by cause", _ranked(self.spells_by_cause), False),
            ("Slow spells", spells, True),
            ("Slow tables, by their slowest move", slow, True),
            ("Lines that the server left out", _ranked(self.not_logged), False),
        ):
            if rows or always:
                yield from ("", title, *map(escaped, rows or ["    none"]))


def summarise(entries: Iterable[LogLine]) -> Summary:
    summary, spells = Summary(), SpellList()
    for entry in entries:
        summary.add(entry)
        spells.add(entry)
    summary.slow_spells, summary.spells_by_cause = spells.finish(), spells.by_cause
    return summary


def _count(counts: dict[str, int], kind: str, more: int = 1) -> None:
    counts[kind if kind in counts or len(counts) < KINDS_KEPT else "other"] += more


def _trouble(entry: LogLine) -> str:
    detail = entry.text("cause") or _raised(entry.fields.get("exception")) or entry.text("message")
    return f"{entry.event}: {detail}" if detail else entry.event


def _raised(traceback: Any) -> str:
    """The last line that says anything, past the frame that Python draws around an exception group."""
    rows = (row.strip(" |+-") for row in reversed(str(traceback or "").split("\n")))
    return next(filter(None, rows), "")[:300]


def _ranked(counts: dict[str, int]) -> list[str]:
    return [f"{count:8,}  {kind}" for kind, count in Counter(counts).most_common()]
