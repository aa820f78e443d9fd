"""A simulated player or spectator: finds its table, and passes all it hears to the ledger."""

from time import perf_counter
from typing import Any, Literal, Protocol

from moguls.loadtest.play.context import LoadContext
from moguls.loadtest.play.ledger import Document
from moguls.loadtest.play.observed import ObservedTable
from moguls.loadtest.play.reconnecting import ReconnectingClient
from moguls.loadtest.play.steps import Desync
from moguls.loadtest.sign_in import new_subject
from moguls.loadtest.tally import Kind
from moguls.protocol.codec import Codec
from moguls.protocol.errors import ErrorCode

Role = Literal["host", "player", "spectator", "slow_reader"]

_TRY_AGAIN = {
    ErrorCode.RATE_LIMITED,
    ErrorCode.UNAVAILABLE,
    ErrorCode.OVERLOADED,
    ErrorCode.DRAINING,
    ErrorCode.TOO_MANY_GUESTS,
    ErrorCode.TOO_MANY_TABLES,
    ErrorCode.TOO_MANY_SPECTATORS,
}
_TRY_ANOTHER_NODE = {ErrorCode.DRAINING, ErrorCode.UNAVAILABLE}


class UserListener(Protocol):
    """Hears what a user cannot deal with alone."""

    def table_opened(self) -> None:
        """The table has its id, so the other users can join it."""

    def progress(self) -> None:
        """A user has heard something that the next step may be waiting for."""

    def lose_place(self, user: "VirtualUser", why: str) -> None:
        """The server no longer has this user at the table."""

    def fail(self, kind: Kind, message: str) -> None: ...


class VirtualUser(ReconnectingClient):
    """`seq` is the last one heard on this connection, or None before its snapshot."""

    def __init__(
        self,
        context: LoadContext,
        table: ObservedTable,
        listener: UserListener,
        name: str,
        role: Role,
        codec: Codec,
        url_index: int,
    ) -> None:
        super().__init__(context, codec, url_index, slow=role == "slow_reader")
        self.table = table
        self.name = name
        self.watches = role in ("spectator", "slow_reader")
        self.seat: int | None = None
        self.seq: int | None = None
        self.audited_seq = -1
        self.last_act: dict[str, Any] | None = None
        self._listener = listener
        self._hosts = role == "host"
        self._subject = new_subject()
        self._token: str | None = None
        self._player: str | None = None
        self._at_table = self._may_start = self._retry_due = False
        self._request: str | None = None
        self._pinged_at: list[float] = []  # Oldest first. A slow server may owe several pongs.
        self._known_seq = 0
        self._repeated_id = 0

    def opened(self) -> None:
        self.proceed()

    def detached(self) -> None:
        self.seq = self._request = None
        self._at_table = self._may_start = False
        self._pinged_at.clear()

    def give_up(self, why: str) -> None:
        self._listener.fail("error", why)

    def proceed(self) -> None:
        """Take the next step towards the game, unless it has been asked for already."""
        if self.gone or self.connection is None or not self.connection.is_open:
            return
        if (message := self._next_request()) is not None and message["type"] != self._request:
            self._request = message["type"]
            self._known_seq = self.table.ledger.seq if self.table.ledger else 0
            self.ask(message)

    def act(self, move_id: int, action: dict[str, Any]) -> None:
        """While disconnected, the move is kept and sent after the next snapshot."""
        self.last_act = {"type": "act", "id": move_id, "action": action}
        if self.seq is not None:
            self.send(self.last_act)

    def ping(self) -> None:
        if self.greeted and not self.gone:
            self._pinged_at.append(perf_counter())
            self.ask({"type": "ping"})

    def received(self, payload: bytes) -> None:
        self.asked_at = None
        self.context.heard_at[self.url] = perf_counter()
        try:
            # Most frames are an update that another client has just had, byte for byte.
            if self.seq is not None and self.table.latest_frames.get(self.codec) == (self.seq + 1, payload):
                self.seq += 1
                self._listener.progress()
            else:
                self._take(self.codec.load(payload), payload)
        except Desync as desync:
            self._listener.fail("desync", str(desync))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            self._listener.fail("desync", f"a message from the server is malformed ({error!r})")

    def _next_request(self) -> dict[str, Any] | None:
        if not self.greeted:
            sign_in = self.context.plan.sign_in
            token = sign_in.token(self._subject) if sign_in else self._token
            return {"type": "hello", "name": self.name} | ({"token": token} if token else {})
        if self._at_table:
            return {"type": "start"} if self._may_start else None
        if self.table.id is not None:
            return {"type": "watch" if self.watches else "join", "table": self.table.id}
        if self._hosts:
            return {"type": "create", "settings": self.context.plan.settings, "anywhere": not self.was_moved}
        return None

    def _take(self, message: Document, payload: bytes) -> None:
        if self.gone and message["type"] != "error":
            return
        match message["type"]:
            case "update":
                if self.seq is None:
                    raise Desync(f"update {message['seq']} came before any snapshot")
                self.table.take_update(message, self.seq, self.codec, payload)
                self.seq += 1
                self._listener.progress()
            case "pong":
                self._take_pong(message)
            case "welcome":
                self._take_welcome(message)
            case "table":
                self._take_table(message)
            case "snapshot":
                self._take_snapshot(message)
            case "error":
                self._take_error(message)
            case "moved":
                self.follow(message["url"])
            case "paused" | "resumed":
                self.table.set_paused(message["type"] == "paused")
            case "left":
                self._listener.lose_place(self, f"the server unseated a client ({message['reason']})")

    def _take_pong(self, pong: Document) -> None:
        pinged_at = self._pinged_at.pop(0) if self._pinged_at else 0
        if self.seq is not None and "seq" in pong:
            self.table.take_pong(pong, self.seq, pinged_at)
            self.audited_seq = pong["seq"]
            self._listener.progress()

    def _take_welcome(self, welcome: Document) -> None:
        self.greeted = True
        self._token, self._player = welcome["token"], welcome["player"]
        self._at_table = "table" in welcome
        if self._at_table:
            self.asked_at = perf_counter()
        elif self.seat is not None:
            self._listener.lose_place(self, f"seat {self.seat} came back, and had no table any more")
        self.proceed()

    def _take_table(self, info: Document) -> None:
        seats = info["seats"]
        self._at_table = True
        self._may_start = (
            info["status"] == "lobby"
            and info.get("host") == self._player
            and len(seats) == self.context.plan.players
            and all(seat["present"] for seat in seats)
        )
        if info["status"] == "lobby" and self.table.ledger is not None and self.seat is not None:
            raise Desync("a game that had begun is a lobby again")
        if self.table.id is None:
            self.table.id = info["table"]
            self._listener.table_opened()
        elif self.table.id != info["table"]:
            raise Desync(f"a client was put at the table {info['table']!r}")
        self.proceed()

    def _take_snapshot(self, snapshot: Document) -> None:
        if not self.watches and self.seat not in (None, snapshot["seat"]):
            raise Desync(f"seat {self.seat} came back as seat {snapshot['seat']}")
        self.seat = snapshot.get("seat")
        self.seq = self.audited_seq = snapshot["seq"]
        self.failures, self.last_error = 0, ""
        self.end_silence()
        self.table.take_snapshot(snapshot, self._known_seq)
        self.repeat_act()
        self._listener.progress()

    def repeat_act(self) -> None:
        """Even a move known to be applied is sent again, to see that it is not applied twice.

        A player who has left repeats `leave` instead, since that is what was refused.
        """
        if self.gone:
            self.send({"type": "leave"})
        elif self.last_act is not None and not self.table.is_over:
            self._repeated_id = self.last_act["id"]
            self.send(self.last_act)

    def _take_error(self, error: Document) -> None:
        code, move_id = error["code"], error.get("id")
        if code in _TRY_AGAIN:
            self.context.tally.retries[code] += 1
            self.last_error = code
            self._try_again(elsewhere=code in _TRY_ANOTHER_NODE and not self._at_table)
        elif move_id is not None and move_id <= self._repeated_id and self._is_expected_for_a_repeat(code):
            self.context.tally.counts["duplicates_refused"] += 1
        elif code == ErrorCode.BAD_TOKEN and self.seat is None:
            self._token = None
            self._try_again(elsewhere=False)
        elif code in (ErrorCode.BAD_TOKEN, ErrorCode.NO_SUCH_TABLE):
            self._listener.lose_place(self, f"the server forgot a table or a player ({code})")
        elif code != ErrorCode.ALREADY_STARTED or self._request != "start":
            what = f"move {move_id} of seat {self.seat}" if move_id is not None else "a message"
            self.give_up(f"{what} was refused with {code}: {error['message']}")

    def _is_expected_for_a_repeat(self, code: str) -> bool:
        return code == ErrorCode.DUPLICATE or self.table.is_over

    def _try_again(self, elsewhere: bool) -> None:
        if elsewhere:
            self.reconnect()
        elif not self._retry_due:
            self._retry_due = True
            self.failures += 1
            self.context.loop.call_later(self.context.backoff_s(self.failures + 2), self._retry)

    def _retry(self) -> None:
        self._retry_due = False
        if self.seq is None:
            self._request = None
            self.proceed()
        elif (step := self.table.awaited) is not None and step.seat == self.seat:
            self.repeat_act()
