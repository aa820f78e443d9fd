"""A request with a `ref` gets exactly one answer, and an error changes nothing."""

from dataclasses import dataclass

from trio import current_time as now


@dataclass
class Sent:
    """`seats` are the tables at which the store had the player when the request was sent."""

    kind: str
    at: float
    table: str | None
    seats: set[str]
    dismissed: bool = False  # By the host, or by the table's end.
    replaced_another: bool = False


class RequestJudge:
    def __init__(self, oracle):
        self._oracle = oracle

    def sent(self, connection, kind):
        return Sent(kind, now(), connection.table, self._seats(connection))

    def heard(self, connection, message):
        if message["type"] == "left":
            for request in connection.requests.values():
                request.dismissed |= message["reason"] != "left"
        if "ref" in message:
            request = connection.requests.pop(message["ref"], None)
            expected = self._oracle.require(request, "answered", f"{message} answers no open request")
            if expected and message["type"] == "error":
                self._refused(connection, request, message["code"])

    def replaced(self, connection):
        """If only one `hello` can have closed this connection, it must not be refused afterwards."""
        others = [each for each in connection.person.connections if each is not connection]
        candidates = [each for each in others if not each.greeted and each.line.closed_at is None]
        if len(candidates) == 1:
            for request in candidates[0].requests.values():
                request.replaced_another = True

    def _refused(self, connection, request, code):
        oracle, what = self._oracle, f"{connection.person.name}'s {request.kind} got {code}, and yet"
        oracle.count(f"refused: {request.kind}")
        oracle.require(not request.replaced_another, "unchanged", f"{what} closed their other connection")
        if not connection.greeted or request.kind == "hello":
            return
        seats = self._seats(connection)
        oracle.require(seats <= request.seats, "unchanged", f"{what} gave them a seat")
        if not request.dismissed:
            oracle.require(connection.table == request.table, "unchanged", f"{what} moved them")
            story = oracle.journal.tables.get(request.table)
            if request.table in request.seats - seats and story.live:
                removed = any(
                    (story.id, connection.person.player) in each.removals for each in oracle.people.values()
                )
                oracle.require(removed, "unchanged", f"{what} took their seat")

    def _seats(self, connection):
        stories = self._oracle.journal.tables.values()
        return {story.id for story in stories if connection.person.player in story.seated}
