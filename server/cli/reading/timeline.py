"""One table's story, or one player's: their own lines, and those of whatever else bore on them."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from moguls.engine.unsafe_text import escaped
from moguls.server.cli.reading.player_story import PlayerStory, ending
from moguls.server.cli.reading.source import LogLine
from moguls.server.cli.reading.spells import Spell, SpellFinder, in_words
from moguls.server.observe.writing.formats import as_pairs, traceback_rows

_FOLLOWED_PLAYERS = 200  # A name may be shared by any number. The latest to have it are followed.
_CAUSE_FOLLOWS_S = 5.0  # The line that names the cause of a slow move may come this much after it.
_STEPS_HELD = 1000
_FOR_EVERYONE = ("server.", "store.", "cluster.", "log.", "admin.drain", "admin.announce")
_BY_ADDRESS = ("hello.refused", "connection.refused")
_IDS = ("conn", "player", "seq", "table", "node")  # Told last. Log shippers reorder fields, so we sort.
_WITH_AN_ENDING = ("connection.closed", "player.dropped")


class Step(NamedTuple):
    """`who` is the name of the line's player, and `why` explains a resignation or a slow move."""

    entry: LogLine
    who: str = ""
    why: str = ""


class Timeline:
    """`player` is an id or a name. With both arguments, it is that player's story at that table."""

    def __init__(self, table: str | None, player: str | None) -> None:
        self._table = table and table.strip().lower()
        self._player = player and player.strip()
        self._seats: dict[str, PlayerStory] = {}
        self._table_is_open = False
        self._spells = SpellFinder()

    def follow(self, entries: Iterable[LogLine]) -> Iterator[Step]:
        held: deque[tuple[Step, Spell | None]] = deque()
        for entry in entries:
            spell = self._spells.add(entry)
            if step := self._step(entry):
                held.append((step, spell if entry.event == "table.slow" else None))
            while held and (len(held) > _STEPS_HELD or not _awaits_its_cause(*held[0], entry)):
                yield _explained(*held.popleft())
        yield from (_explained(*each) for each in held)

    def _step(self, entry: LogLine) -> Step | None:
        table, player = entry.text("table"), entry.text("player")
        if table and self._table and table != self._table:
            self._seats.pop(player, None)
            return None
        seats = self._seats_in(entry, table, player)
        why = seats[0].why(entry) if seats and entry.event == "player.resigned" else ""
        for seat in seats:
            seat.note(entry)
            seat.table = table or seat.table
        shown = bool(seats) or self._bears_on_them(entry, table, player)
        self._note_leaving(entry, table, player)
        return Step(entry, seats[0].name if seats and player else "", why) if shown else None

    def _seats_in(self, entry: LogLine, table: str, player: str) -> list[PlayerStory]:
        seats = self._seats
        if entry.event in _BY_ADDRESS:
            return [seat for seat in seats.values() if seat.away and seat.address == entry.text("address")]
        named = [player] if player else entry.players()
        for each in named:
            if each not in seats and self._is_wanted(each, entry.text("name")) and (table or not self._table):
                if len(seats) >= _FOLLOWED_PLAYERS:
                    del seats[next(iter(seats))]
                seats[each] = PlayerStory()
        return [seats[each] for each in named if each in seats]

    def _is_wanted(self, player: str, name: str) -> bool:
        return self._player in (None, player) or (self._player or "").casefold() == name.casefold()

    def _bears_on_them(self, entry: LogLine, table: str, player: str) -> bool:
        if table and not self._player:
            return True
        if table:
            return not player and any(seat.table == table for seat in self._seats.values())
        at_play = self._table_is_open or any(seat.table for seat in self._seats.values())
        return at_play and entry.event.startswith(_FOR_EVERYONE)

    def _note_leaving(self, entry: LogLine, table: str, player: str) -> None:
        closed = entry.event == "table.closed"
        if table == self._table and not self._player:
            self._table_is_open = not closed
        if closed or entry.event == "player.left":
            for each, seat in list(self._seats.items()):
                if seat.table == table and (closed or each == player):
                    seat.table = ""
                    if self._table:
                        del self._seats[each]


def _awaits_its_cause(step: Step, spell: Spell | None, latest: LogLine) -> bool:
    move = step.entry
    if spell is None or abs(latest.at - move.at).total_seconds() > _CAUSE_FOLLOWS_S:
        return False
    return not spell.has_cause_after(move.at.timestamp() - move.number("seconds") / 2)


def _explained(step: Step, spell: Spell | None) -> Step:
    return step._replace(why=in_words(spell.causes())) if spell else step


def _place(pair: tuple[str, str]) -> tuple[int, str]:
    return _IDS.index(pair[0]) if pair[0] in _IDS else -1, pair[0]


def tell(step: Step) -> str:
    """A step as text that is safe to print."""
    entry = step.entry
    parts = [f"{entry.at:%Y-%m-%d %H:%M:%S.%f}"[:-3], *filter(None, [entry.source]), f"{entry.event:18}"]
    if step.who:
        parts.append(f"[{step.who}]")
    if entry.event in _WITH_AN_ENDING:
        parts.append(f"The connection {ending(entry)}.")
    told = ("name",) * bool(step.who) + ("code", "cause") * (entry.event in _WITH_AN_ENDING)
    pairs = sorted(as_pairs(entry.fields, leave_out=told), key=_place)
    parts += [f"{key}={value}" for key, value in pairs]
    why = [escaped(f"    Why: {step.why}")] if step.why else []
    return "\n".join([escaped(" ".join(parts)).rstrip(), *why, *traceback_rows(entry.fields)])
