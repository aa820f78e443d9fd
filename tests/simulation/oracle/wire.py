"""Each message, judged as the server writes it: nothing is shown that the journal lacks."""

_NEVER = ("bad_token", "bad_message", "table_broken")


class WireJudge:
    def __init__(self, oracle):
        self._oracle = oracle
        self._tables = oracle.journal.tables
        self._require = oracle.require

    def before(self, link, message):
        if message["type"] == "update":
            in_order = link.seq is not None and message["seq"] == link.seq + 1
            self._require(in_order, "order", f"update {message['seq']} came after {link.seq}")

    def after(self, link, message):
        story, player = self._tables.get(link.table), link.person.player
        match message["type"]:
            case "table":
                roster = (message["status"], *(seat["player"] for seat in message["seats"]))
                self._require(story and roster in story.rosters, "unstored", f"seats {roster} were shown")
                self._require("secret" not in message or story.game.over, "secret", "it was shown in play")
            case "snapshot" if self._is_stored(story, link):
                if link.seat is not None:
                    right = story.seat_of(player), story.last_id(link.seat, link.seq)
                    self._require(
                        (link.seat, message["last_id"]) == right, "doubled", f"last_id, not {right}"
                    )
                self._oracle.count("snapshots: spectator" if link.seat is None else "snapshots: player")
            case "update" if self._is_stored(story, link):
                entry = story.entries[link.seq - 1]
                shown = message["seat"], message.get("id"), message.get("cause")
                self._require(shown == (entry.seat, entry.id, entry.cause), "lost", f"{shown} is not stored")
            case "left":
                self._oracle.count(f"left: {message['reason']}")
            case "error":
                self._refused(story, link, message)

    def _is_stored(self, story, link):
        where = f"move {link.seq} of {link.table}"
        if story is None or link.seq >= len(story.views):
            return self._require(False, "unstored", f"{where} was shown")
        same = (link.state, link.legal) == story.views[link.seq]
        return self._require(same, "diverged", f"{link.person.name} sees another game after {where}")

    def _refused(self, story, link, error):
        code = error["code"]
        self._require(code not in _NEVER, "wire", f"{link.person.name} got the error {code}")
        if code == "duplicate":
            applied = story is not None and error["id"] <= story.last_id(link.seat)
            self._require(applied, "lost", f"the new id {error['id']} was called a duplicate")
        if code in ("duplicate", "unavailable"):
            self._oracle.count(f"refused: {code}")

    def closed(self, link):
        code = link.close_code
        self._require(code != 1011, "wire", "a connection was closed with 1011")
        if code in (1000, 1005):
            self._oracle.seats.said_goodbye(link)

    def dropped(self, link):
        """The server has ended a connection that its client meant to keep."""
        replaced = link.close_code == 4000 and len(link.person.connections) > 1
        excused = replaced or link.lost_at is not None or not self._oracle.weather.up
        self._require(excused, "wire", f"{link.person.name} was dropped with {link.close_code}")
