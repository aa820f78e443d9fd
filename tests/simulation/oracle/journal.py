"""What the store was given, with each game played again from its seed by the engine alone."""

import msgspec
from trio import current_time as now

from moguls.engine import Game, Refused, Resign, default_board
from moguls.server.store.interface import AppendMove, DropTable, SaveTable
from moguls.server.table.saved.formats import Entry, Head, unpack


class Story:
    """One table. `seated` has, by player, when the seat was taken. `views` has state and `legal` by seq."""

    def __init__(self, table):
        self.id, self.live, self.status = table, True, "lobby"
        self.head = self.game = self.roster = None
        self.saved_at = self.arrived_at = 0  # The latter is of the last player to come to the lobby.
        self.rosters, self.seated = set(), {}
        self.graces = set()  # Each that its settings have given.
        self.moved_on = {}  # By player, when another table accepted them.
        self.deadlines = {}  # By seq, when a deadline was first shown, and the seconds that it gave.
        self.members, self.entries, self.raw, self.times, self.views = [], [], [], [], []

    def seat_of(self, player):
        return next((member.seat for member in self.members if member.player == player), None)

    def has_stake(self, player):
        """Whether the player waits for the game or is still in it."""
        if not self.live or player not in self.seated or self.status == "finished":
            return False
        return self.game is None or not self.game.is_out(self.seat_of(player))

    def last_id(self, seat, seq=None):
        return max((entry.id or 0 for entry in self.entries[:seq] if entry.seat == seat), default=0)


class Journal:
    def __init__(self, oracle):
        self.tables = {}
        self._oracle = oracle

    def add(self, write):
        match write:
            case SaveTable():
                self._save(self.tables.setdefault(write.table, Story(write.table)), write)
            case AppendMove():
                self._append(self.tables[write.table], write)
            case DropTable() if story := self.tables.get(write.table):
                self._oracle.require(story.game is None, "lost", "a game was dropped from the store")
                story.live, story.seated, story.saved_at = False, {}, now()

    def note_watching(self, player):
        for story in self.tables.values():
            if player in story.seated:
                story.moved_on.setdefault(player, now())

    def _save(self, story, saved):
        oracle, head = self._oracle, unpack(saved.head, Head)
        for player in story.seated:
            if player not in saved.members and story.has_stake(player):
                oracle.require(story.game is None, "seat", f"{player} lost a seat without resigning")
                oracle.seats.lost_in_lobby(story, player)
        arrived = set(saved.members) - story.seated.keys()
        if arrived and story.game is None:
            story.arrived_at = now()
        story.seated = {player: story.seated.get(player, now()) for player in saved.members if saved.live}
        story.head, story.live, story.status, story.saved_at = head, saved.live, saved.status, now()
        story.roster = (head.status, *(member.player for member in head.in_seat_order()))
        story.graces.add(oracle.plan.grace_at(head.settings))
        story.rosters.add(story.roster)
        if head.status != "lobby" and story.game is None:
            story.members = head.in_seat_order()
            story.game = Game.start(default_board(), head.rules, len(head.members), head.seed)
            story.views.append((story.game.state(), story.game.legal()))
            oracle.count("games begun: quick" if head.quick else "games begun")
        over = story.game is not None and story.game.over
        out = {player for player in story.seated if not story.has_stake(player)}
        oracle.require(
            not saved.live or out == set(saved.out), "seat", f"{saved.out} are stored as out, not {out}"
        )
        oracle.require(over == (saved.status == "finished"), "finish", f"{story.id} is {saved.status}")
        oracle.require(over or saved.live, "finish", f"{story.id} was closed before its end")
        for other in self.tables.values():
            for player in sorted(arrived & other.seated.keys()) if other is not story else ():
                oracle.require(
                    not other.has_stake(player), "seat", f"{player} is at {story.id} and {other.id}"
                )
                other.moved_on.setdefault(player, now())

    def _append(self, story, move):
        oracle, where = self._oracle, f"move {move.seq} of {story.id}"
        if move.seq <= len(story.raw):
            oracle.count("moves committed again")
            return oracle.require(story.raw[move.seq - 1] == move.entry, "lost", f"{where} was replaced")
        oracle.require(move.seq == len(story.raw) + 1, "lost", f"{where} follows a gap")
        entry, game = unpack(move.entry, Entry), story.game
        member = story.members[entry.seat]
        if entry.id is not None:
            oracle.require(entry.id > story.last_id(entry.seat), "doubled", f"{where} has a used id")
            sent = oracle.people[member.player].acts.get(entry.id, ())
            known = any(
                msgspec.convert(act, type(entry.action), strict=True) == entry.action
                for act in sent
                if act["type"] == entry.action.__struct_config__.tag
            )
            oracle.require(known, "doubled", f"{where} was never sent")
        if entry.cause in ("clock", "idle"):
            oracle.seats.timed_out(story, move.seq)
        if isinstance(entry.action, Resign) and member.bot is None:
            oracle.seats.resigned(story, member.player, entry)
        try:
            events = game.apply(entry.seat, entry.action)
        except Refused as refusal:
            return oracle.require(False, "rules", f"{where} is illegal: {refusal.code}")
        oracle.require(events == entry.events, "rules", f"{where} has other events than the rules give")
        story.entries.append(entry)
        story.raw.append(move.entry)
        story.times.append(now())
        story.views.append((game.state(), game.legal()))
        oracle.count(f"moves by {entry.cause if entry.cause in ('bot', 'clock') else 'players'}")
        if game.over:
            oracle.count(f"games finished: {story.views[-1][0]['result']['reason']}")
        return None
