"""One connection as its client knows it. It has no task: it takes in each message as the server writes it."""

import json
from dataclasses import dataclass
from itertools import count
from math import inf

import cbor2
from trio import current_time as now

from moguls.engine.patch import merge
from tests.simulation.actors.line import Line
from tests.support import frames


@dataclass
class Farewell:
    """A `leave` or a deliberate close. It cannot cost a seat that was taken after it was `settled_at`."""

    settled_at: float = inf


class Connection:
    """`ended_at` is when either side gave it up, and `lost_at` the earliest that the server could have."""

    def __init__(self, person, rng, oracle):
        self.person = person
        self.line = Line(rng, self._take, self._end)
        self.opened_at, self.greeted = now(), False
        self.ended_at = self.close_code = self.asked_at = self.acted_at = self._stall = None
        self.abandoned = False
        self.farewells = []
        self.requests = {}  # By ref, those that have had no answer yet.
        self._refs = count()
        self._rng, self._oracle = rng, oracle
        self._text = rng.random() < 0.5
        self._buffer = None
        self._pings = self._move_id = 0
        self._forget_table()
        self.line.write(frames.upgrade(*[b"Sec-WebSocket-Protocol: moguls.v1.json"] * self._text))

    def __str__(self):
        return f"{self.person.name}/{self.person.connections.index(self)}"

    def _forget_table(self):
        self.table = self.info = self.state = self.seq = self.seat = None
        self.legal = {}

    @property
    def moves(self):
        return self.legal.get(str(self.seat), {})

    @property
    def lost_at(self):
        return self._stall[0] if self._stalled_just_now() else self.ended_at

    @property
    def sound_since(self):
        """Since when nothing has been wrong with it."""
        return inf if self.ended_at is not None else self._stall[1] if self._stall else 0

    def _stalled_just_now(self):
        return self._stall and self._stall[1] >= (now() if self.ended_at is None else self.ended_at) - 0.001

    def send(self, kind, **fields):
        message = {"type": kind, **fields}
        self._oracle.tell(self, message)
        opcode = frames.TEXT if self._text else frames.BINARY
        payload = json.dumps(message).encode() if self._text else cbor2.dumps(message)
        if self._rng.random() < 0.03:
            self.line.write(frames.frame(opcode, payload[:5], final=False))
            opcode, payload = frames.CONTINUATION, payload[5:]
        self.line.write(frames.frame(opcode, payload))

    def ask(self, kind, **fields):
        """Send a request, and a ping whose pong shows that it has been dealt with."""
        if kind == "leave":
            self.farewells.append(Farewell())
        if self._rng.random() < 0.8:
            fields["ref"] = ref = self._rng.choice([int, str])(next(self._refs))
            self.requests[ref] = self._oracle.requests.sent(self, kind)
        self.send(kind, **fields)
        self.send("ping")
        self._pings += 1
        self.asked_at = now()

    def act(self, move_id, action):
        self.send("act", id=move_id, action=action)
        self._move_id, self.acted_at = move_id, now()

    def close(self, code):
        if code in (1000, None):
            self.farewells.append(Farewell())
        self.line.write(frames.close(code))
        self.abandon()

    def abandon(self):
        self.abandoned = True
        if self.ended_at is None:
            self.ended_at = now()

    def stall(self):
        self._stall = (self._stall[0] if self._stalled_just_now() else now(), inf)
        self.line.stalled = True

    def flow(self):
        self._stall = (self._stall[0], now())
        self.line.flow()

    def server_frozen(self, seconds):
        """The server cannot see a stall end until it runs again."""
        if self._stalled_just_now() and not self.line.stalled:
            self._stall = (self._stall[0], now() + seconds)

    def _end(self):
        if self.ended_at is None:
            self._oracle.wire.dropped(self)
            self.ended_at = now()
        self._settle()
        self.line.hang_up()

    def _settle(self):
        for farewell in self.farewells:
            farewell.settled_at = min(farewell.settled_at, now())

    def _take(self, data):
        self._oracle.trace(data)
        if self._buffer is None:
            head, _, data = data.partition(b"\r\n\r\n")
            self._oracle.require(head.startswith(b"HTTP/1.1 101"), "wire", "a handshake was refused")
            self._buffer = bytearray()
        self._buffer += data
        for opcode, payload in frames.take_frames(self._buffer):
            if opcode == frames.PING:
                self.line.write(frames.frame(frames.PONG, payload))
            elif opcode == frames.CLOSE:
                self.close_code = frames.close_code(payload)
                self._oracle.tell(self, f"close {self.close_code}", heard=True)
                self._oracle.wire.closed(self)
                self._end()
            else:
                self._note(json.loads(payload) if self._text else cbor2.loads(payload))

    def _note(self, message):
        self._oracle.tell(self, message, heard=True)
        self._oracle.wire.before(self, message)
        self._oracle.requests.heard(self, message)
        kind = message["type"]
        if kind == "welcome":
            self.greeted = True
        elif kind == "table":
            if message["table"] != self.table:
                self._forget_table()
            self.table, self.info = message["table"], message
        elif kind == "snapshot":
            self.state, self.seat = message["state"], message.get("seat")
        elif kind == "update" and self.state is not None:
            merge(self.state, message["patch"])
        elif kind == "left":
            self._forget_table()
        elif kind == "pong":
            self._pings -= 1
            if not self._pings:
                self.asked_at = None
                if not self.abandoned:
                    self._settle()
        if kind in ("snapshot", "update"):
            self.seq, self.legal = message["seq"], message["legal"]
        if message.get("id") == self._move_id and message.get("seat", self.seat) == self.seat:
            self.acted_at = None
        self.person.hear(self, message)
        self._oracle.wire.after(self, message)
