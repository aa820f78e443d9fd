"""The longest slow spells of a log, as its summary lists them."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby

from msgspec import Struct

from moguls.server.cli.reading.source import LogLine
from moguls.server.cli.reading.spells import TABLES_KEPT, Spell, SpellFinder, in_words
from moguls.server.observe.writing.throttle import REPORT_S

SPELLS_LISTED = 20
TABLES_LISTED = 100
_TABLES_PRINTED = 3
_SHORTEST_S = 0.25  # Unless it made a move slow.
_SKIPS_TOLD_WITHIN_S = REPORT_S + 1


class SlowSpell(Struct):
    """`tables` has the hardest hit first. If `partial`, more moves and tables may have been hit."""

    node: str
    start: datetime
    end: datetime
    seconds: float
    causes: list[str]
    slow_moves: int
    slowest_s: float
    tables_hit: int
    tables: list[str]
    partial: bool
    unfinished: bool


class SpellList:
    """`by_cause` counts every spell by its main cause, listed or not."""

    def __init__(self) -> None:
        self.by_cause: Counter[str] = Counter()
        self._finder = SpellFinder(self._keep)
        self._longest: list[Spell] = []

    def add(self, entry: LogLine) -> None:
        self._finder.add(entry)
        if entry.event == "log.dropped" or (
            entry.event == "log.skipped" and entry.text("of") == "table.slow"
        ):
            since = entry.at.timestamp() - _SKIPS_TOLD_WITHIN_S
            for spell in (*self._longest, *self._finder.unended()):
                spell.partial |= spell.node == entry.node and spell.end >= since

    def finish(self) -> list[SlowSpell]:
        """In order of node, and then of time."""
        self._finder.finish()
        return [_listed(spell) for spell in sorted(self._longest, key=lambda each: (each.node, each.start))]

    def _keep(self, spell: Spell) -> None:
        if spell.slow_moves or spell.states or spell.end - spell.start >= _SHORTEST_S:
            self.by_cause[spell.causes()[0]] += 1
            self._longest = sorted([*self._longest, spell], key=lambda each: each.start - each.end)
            del self._longest[SPELLS_LISTED:]


def _listed(spell: Spell) -> SlowSpell:
    return SlowSpell(
        node=spell.node,
        start=datetime.fromtimestamp(spell.start, UTC),
        end=datetime.fromtimestamp(spell.end, UTC),
        seconds=round(spell.end - spell.start, 3),
        causes=spell.causes(),
        slow_moves=spell.slow_moves,
        slowest_s=spell.slowest_s,
        tables_hit=len(spell.tables),
        tables=sorted(spell.tables, key=lambda table: -spell.tables[table])[:TABLES_LISTED],
        partial=spell.partial or len(spell.tables) == TABLES_KEPT or "frozen" in spell.causes(),
        unfinished=bool(spell.states),
    )


def spell_rows(spells: list[SlowSpell], in_all: int) -> Iterator[str]:
    for node, its_spells in groupby(spells, key=lambda spell: spell.node):
        if node:
            yield f"  {node}"
        for spell in its_spells:
            times = f"{spell.start:%Y-%m-%d %H:%M:%S} to {spell.end:%H:%M:%S} {spell.seconds:7.1f} s"
            yield f"    {times}  {in_words(spell.causes)}" + " The log shows no end to it." * spell.unfinished
            yield f"        {_harm(spell)}"
    if in_all > len(spells):
        yield f"  Shorter spells, not listed: {in_all - len(spells):,}"


def _harm(spell: SlowSpell) -> str:
    # A move is timed from when it is read, which a frozen process does only afterwards.
    all_waited = "Every table of the node stood still. " * ("frozen" in spell.causes)
    if not spell.slow_moves:
        return f"{all_waited}No slow move was logged."
    least, more = "at least " * spell.partial, ", …" * (spell.tables_hit > _TABLES_PRINTED)
    return (
        f"{all_waited}Slow moves: {least}{spell.slow_moves:,}, of up to {spell.slowest_s:.1f} s. "
        f"Tables hit: {least}{spell.tables_hit:,} ({', '.join(spell.tables[:_TABLES_PRINTED])}{more})."
    )
