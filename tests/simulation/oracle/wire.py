"""Each message, judged as the server writes it: nothing is shown that the journal lacks."""

from trio import current_time as now

_NEVER = ("bad_token", "bad_message", "table_broken")


def _is_prompt(connection):
    """Whether a message that arrives now was sent now, and not held up by a stall."""
    return connection.sound_since < now()


class WireJudge:
    def __init__(self, oracle):
        self._oracle = oracle
        self._tables = oracle.journal.tables
        self._require = oracle.require

    def before(self, connection, message):
        if message["type"] == "table" and message["table"] != connection.table and _is_prompt(connection):
            story, player = self._tables.get(message["table"]), connection.person.player
            if story is not None and player not in story.seated:
                self._oracle.journal.note_watching(player)
        if message["type"] == "table" and message["table"] != connection.table:
            story = self._tables.get(message["table"])
            if story is not None and story.game is None:
                story.arrived_at = now()
        if message["type"] == "update":
            in_order = connection.seq is not None and message["seq"] == connection.seq + 1
            self._require(in_order, "order", f"update {message['seq']} came after {connection.seq}")

    def after(self, connection, message):
        story, player = self._tables.get(connection.table), connection.person.player
        if story is not None and "deadline" in message and _is_prompt(connection):
            story.deadlines.setdefault(message["seq"], (now(), message["deadline"]["in_ms"] / 1000))
        match message["type"]:
            case "table":
                roster = (message["status"], *(seat["player"] for seat in message["seats"]))
                self._require(story and roster in story.rosters, "unstored", f"seats {roster} were shown")
                self._require("secret" not in message or story.game.over, "secret", "it was shown in play")
            case "snapshot" if self._is_stored(story, connection):
                if connection.seat is not None:
                    right = story.seat_of(player), story.last_id(connection.seat, connection.seq)
                    self._require(
                        (connection.seat, message["last_id"]) == right, "doubled", f"last_id, not {right}"
                    )
                self._oracle.count("snapshots: spectator" if connection.seat is None else "snapshots: player")
            case "update" if self._is_stored(story, connection):
                entry = story.entries[connection.seq - 1]
                shown = message["seat"], message.get("id"), message.get("cause")
                self._require(shown == (entry.seat, entry.id, entry.cause), "lost", f"{shown} is not stored")
            case "left":
                self._oracle.count(f"left: {message['reason']}")
            case "error":
                self._refused(story, connection, message)

    def _is_stored(self, story, connection):
        where = f"move {connection.seq} of {connection.table}"
        if story is None or connection.seq >= len(story.views):
            return self._require(False, "unstored", f"{where} was shown")
        same = (connection.state, connection.legal) == story.views[connection.seq]
        return self._require(same, "diverged", f"{connection.person.name} sees another game after {where}")

    def _refused(self, story, connection, error):
        code = error["code"]
        self._require(code not in _NEVER, "wire", f"{connection.person.name} got the error {code}")
        if code == "duplicate":
            applied = story is not None and error["id"] <= story.last_id(connection.seat)
            self._require(applied, "lost", f"the new id {error['id']} was called a duplicate")
        if code in ("duplicate", "unavailable"):
            self._oracle.count(f"refused: {code}")

    def closed(self, connection):
        code = connection.close_code
        self._require(code != 1011, "wire", "a connection was closed with 1011")
        if code == 4000:
            self._oracle.requests.replaced(connection)
        if code in (1000, 1005):
            self._oracle.seats.said_goodbye(connection)

    def dropped(self, connection):
        """The server has ended a connection that its client meant to keep."""
        replaced = connection.close_code == 4000 and len(connection.person.connections) > 1
        silent = connection.close_code == 1008 and not connection.greeted  # It gave up after a refused hello.
        excused = replaced or silent or connection.lost_at is not None or not self._oracle.weather.up
        self._require(excused, "wire", f"{connection.person.name} was dropped with {connection.close_code}")
