"""A client that follows docs/protocol.md, on the `websockets` library. It imports nothing of Moguls."""

import json
import secrets
import zlib

import cbor2
from websockets.sync.client import connect

ORDER = ["decline", "pay", "bankrupt", "buy", "pass", "roll", "end_turn", "mortgage", "sell"]


def patched(target, patch):
    if not isinstance(patch, dict):
        return patch
    result = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = patched(result.get(key), value)
    return result


def checksum(state):
    return zlib.crc32(json.dumps(state, separators=(",", ":"), sort_keys=True).encode())


class Stranger:
    """`sent` and `received` keep the traffic."""

    def __init__(self, url, encoding):
        self.sent, self.received = [], []
        self.token = self.table = self.state = self.seat = None
        self.seq, self.legal, self.last_id = 0, {}, 0
        self._url, self._encoding = url, encoding
        self._codec = json if encoding == "json" else cbor2

    def dial(self):
        self.socket = connect(self._url, subprotocols=[f"moguls.v1.{self._encoding}"], proxy=None)
        return self.socket

    def ask(self, answer, **message):
        self.sent.append(message)
        self.socket.send(self._codec.dumps(message))
        while (heard := self.receive())["type"] != answer or heard.get("id") != message.get("id"):
            assert heard["type"] != "error", heard
        return heard

    def receive(self):
        message = self._codec.loads(self.socket.recv(timeout=60))
        self.received.append(message)
        match message["type"]:
            case "welcome":
                self.token = message["token"]
            case "table":
                self.table = message
            case "snapshot":
                self.seq, self.state, self.legal = message["seq"], message["state"], message["legal"]
                self.seat, self.last_id = message["seat"], message["last_id"]
                assert message["checksum"] == checksum(self.state)
            case "update":
                assert message["seq"] == self.seq + 1
                self.seq, self.legal = message["seq"], message["legal"]
                self.state = patched(self.state, message["patch"])
            case "pong" if "seq" in message:
                assert (message["seq"], message["checksum"]) == (self.seq, checksum(self.state))
        return message

    def step(self):
        moves = self.legal.get(str(self.seat))
        if not moves:
            self.receive()
            return
        action = {"type": next(kind for kind in ORDER if kind in moves)}
        if action["type"] == "decline":
            action["offer"] = self.state["offer"]["id"]
        elif moves[action["type"]] is not True:
            action["square"] = moves[action["type"]][0]
        self.last_id += 1
        self.ask("update", type="act", id=self.last_id, action=action)
        self.ask("pong", type="ping")

    def play_a_game(self, bots, rounds):
        """With one return to the seat on the way."""
        with self.dial():
            self.ask("welcome", type="hello", name="Stranger")
            self.ask("table", type="create", settings={"round_limit": rounds, "jackpot": True})
            self.ask("table", type="entropy", entropy=secrets.token_hex(16))
            for _ in range(bots):
                self.ask("table", type="add_bot")
            self.ask("snapshot", type="start")
            self.ask("chat", type="chat", text="Good luck")
            while self.state["round"] < 2:
                self.step()
            self.socket.close(1001)
        with self.dial():
            self.ask("snapshot", type="hello", token=self.token)
            assert not self.state["players"][str(self.seat)]["out"]
            while self.table["status"] != "finished":
                self.step()
            self.ask("left", type="leave")
            self.ask("tables", type="list")
