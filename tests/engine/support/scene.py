"""Small scenes: a start position and scripted dice, played one move at a time."""

import json

import msgspec
import pytest

from moguls.engine import Refused
from moguls.engine.records import parse_record, replay
from tests.engine.random_play import action_of

NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lu"]


def owned(owner, *squares, **deed):
    return {square: {"owner": owner, **deed} for square in squares}


def scripted(*dice, seats=2, settings=None, headline=(), block_party=(), actions=(), board=None, **start):
    """A record. Keywords not named here belong to its `start`."""
    return {
        "format": "moguls-record/1",
        "players": NAMES[:seats],
        "settings": settings or {},
        "script": {"dice": dice, "headline": headline, "block_party": block_party},
        "start": start,
        "actions": actions,
        **({"board": board} if board else {}),
    }


def as_file(document):
    return json.dumps(document, indent=1).encode()


class Scene:
    """Takes what `scripted` takes; `me` is short for the start of seat 0."""

    def __init__(self, *dice, me=None, players=None, **rest):
        record = scripted(*dice, players={0: me or {}} | (players or {}), **rest)
        self.game = next(replay(parse_record(as_file(record)))).game
        self.events = []

    def do(self, *kinds, by=None, **fields):
        """Take actions, as the awaited seat unless `by` names another."""
        for kind in kinds:
            events = self.game.apply(self.game.awaited if by is None else by, action_of(kind, **fields))
            self.events = msgspec.json.decode(msgspec.json.encode(events))
        return self

    def refusal(self, kind, by=None, **fields):
        """The code with which an action is refused."""
        before = self.game.state(), self.game.hidden()
        with pytest.raises(Refused) as caught:
            self.do(kind, by=by, **fields)
        assert (self.game.state(), self.game.hidden()) == before
        return caught.value.code

    def __getitem__(self, key):
        """A seat's part of the state by its number, or any other part by its name."""
        state = self.game.state()
        return state["players"][str(key)] if isinstance(key, int) else state.get(key)

    @property
    def cash(self):
        return [player.cash for player in self.game.position.players]

    @property
    def told(self):
        """The types of the latest move's events."""
        return [event["type"] for event in self.events]

    def deed(self, square):
        return self["squares"].get(str(square))

    def deck(self, name):
        """From the top down."""
        hidden = self.game.hidden()
        cards, top = hidden[name], hidden[f"{name}_top"]
        return cards[top:] + cards[:top]
