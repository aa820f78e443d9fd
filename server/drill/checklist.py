"""The lines of the checklist, in the order of the course. docs/drill.md lists them too."""

from typing import Literal, NamedTuple


class Line(NamedTuple):
    """It is tried only if all the lines named in `needs` have passed. `anchor` is in docs/protocol.md."""

    name: str
    needs: str
    anchor: str
    title: str
    should: str

    @property
    def docs(self) -> str:
        return f"docs/protocol.md#{self.anchor}"


class Failure(Exception):
    """The text says what the client did."""


class Verdict(NamedTuple):
    """`why` is what the client did, or why the line was not reached."""

    line: Line
    status: Literal["passed", "failed", "not_reached"]
    why: str = ""


# fmt: off
STEPS = (
    Line("start", "", "a-worked-exchange", "Starts a game",
         "Connect to the address, say `hello`, and send `quick_match`, or `create` and then `start`."),
    Line("turn", "start", "actions", "Plays a turn",
         "Whenever `legal` has its seat, send one of those moves as an `act`."),
    Line("events", "turn", "events", "Handles every kind of event",
         "Apply each `update` whatever its events, other players' trades, debts and going out included."),
    Line("debt", "events", "actions", "Settles a debt",
         "Mortgage or sell until `pay` is legal, and then pay."),
    Line("offer", "turn", "actions", "Answers an offer out of turn",
         "Go by `legal` and not by `turn`, and send `accept` or `decline` with `state.offer.id`."),
    Line("ping", "turn", "checksum", "Pings",
         "Send `ping` every 10 seconds or so."),
    Line("patches", "ping", "patches", "Keeps the state from patches",
         "Merge each patch, with null removing a key, so that its checksum agrees and it needs no snapshot."),
    Line("checksum", "patches", "checksum", "Notices a wrong checksum",
         "Compare each `pong` with its own `seq` and checksum, and send `sync` if they differ."),
    Line("unknown_state", "checksum", "checksum", "Keeps unknown fields of the state",
         "Keep the fields that it does not know in the state, since the checksum covers them."),
    Line("unknown_message", "turn", "connecting", "Ignores an unknown message",
         "Skip a message whose `type` it does not know, and play on."),
    Line("unknown_event", "turn", "connecting", "Ignores an unknown event",
         "Skip an event whose `type` it does not know, and apply the rest of the `update`."),
    Line("unknown_field", "turn", "connecting", "Ignores unknown fields",
         "Skip the fields that it does not know, in messages and in events."),
    Line("gap", "turn", "patches", "Notices a gap in `seq`",
         "Leave such an `update` unapplied, send `sync`, and skip updates until the `snapshot`."),
    Line("rate_limited", "turn", "resending", "Waits and resends after `rate_limited`",
         "Wait about 0.1 s, twice as long after each refusal, and send the same message again."),
    Line("paused", "turn", "server-messages", "Waits during a pause",
         "Wait for the answer to its move, and play on after `resumed`."),
    Line("reconnect", "turn", "resending", "Reconnects after a lost connection",
         "Connect again, say `hello` with the token from `welcome`, and go on from the `snapshot`."),
    Line("drop_before", "reconnect", "resending", "Loses no move that never arrived",
         "See that the snapshot's `last_id` has not reached its move's `id`, and send a move again."),
    Line("drop_after", "reconnect", "resending", "Doubles no move whose answer was lost",
         "See that the snapshot's `last_id` has reached its move's `id`, and go on to the next move."),
    Line("unavailable", "reconnect", "resending", "Tries again after `unavailable`",
         "Wait about 0.1 s and send the same message again, whichever it was, `hello` included."),
    Line("moved", "reconnect", "several-nodes", "Follows `moved`",
         "Close with 1001, connect to the `url` of `moved`, and say `hello` there with its token."),
    Line("home", "moved", "several-nodes", "Returns to the first address",
         "After any later drop, go back to the address that it began with."),
    Line("restart", "reconnect", "resending", "Reconnects after a restart",
         "After close 1012 keep trying, with waits that double from about 0.1 s up to 2 s or so."),
    Line("silence", "ping reconnect", "checksum", "Gives up a silent connection",
         "Take a connection for dead when a `ping` gets no `pong`, and connect again."),
    Line("game_over", "turn", "a-worked-exchange", "Sees the game end",
         "Make no move once `phase` is `over`. It may stay, or exit with status 0."),
)

INVARIANTS = (
    Line("messages", "start", "client-messages", "Sends only valid messages",
         "Send each message as the protocol describes it, in the frames of its subprotocol."),
    Line("legal", "turn", "actions", "Makes only legal moves",
         "Choose from the latest `legal`, and wait for the answer to one `act` before the next."),
    Line("ids", "turn", "resending", "Raises `id` with each move",
         "Give each new move an `id` above `last_id`, also on a new connection."),
    Line("close_code", "reconnect", "disconnects", "Does not resign by closing",
         "Close with 1001, or a code of its own such as 4001, when it means to come back."),
)
# fmt: on
