"""Damaged boards and records are refused cleanly, or else are sound. MOGULS_FUZZ_CASES makes it longer."""

import json
import os
import random
from itertools import islice

import pytest

from moguls.engine import BadFile, Rules, parse_board
from moguls.engine.narration import narrate
from moguls.engine.records import parse_record, replay, verify_record
from tests.engine.random_play import new_game, random_play
from tests.engine.support.edits import REMOVE, edited, places
from tests.engine.support.invariants import check_position
from tests.engine.support.played import played
from tests.engine.support.scene import as_file, owned, scripted
from tests.engine.support.small_board import small_board

CASES = int(os.environ.get("MOGULS_FUZZ_CASES", 600))
ODD_NUMBERS = [-1, 0, 1, 2, 5, 12, 40, 120, 2**31, 2**64, -(10**30), 1.5, float("nan"), float("inf")]
ODD_TEXTS = ["", " ", "0", "²", "İ", "\x00", "\x1b[2J\n", "\ud800", "\u202e", "{0}%s", "x" * 5000]
ODD_VALUES = [*ODD_NUMBERS, *ODD_TEXTS, REMOVE, None, True, [], {}, [[]], [None], {"\udc00": 1}, {"": {}}]


def damaged_files(document):
    """Each with the number that seeds it. Most are sound JSON, so as to get past the parser."""
    for number in range(CASES):
        rng, changed = random.Random(number), json.loads(json.dumps(document))
        if number % 5 == 0:
            yield number, scrambled(json.dumps(changed).encode(rng.choice(["utf-8", "utf-16"])), rng)
            continue
        spots = list(places(changed))
        place, old = rng.choice(spots)
        if isinstance(old, dict) and old and rng.random() < 0.3:
            old[rng.choice(ODD_TEXTS)] = old.pop(rng.choice(list(old)))
            yield number, as_file(changed)
            continue
        alike = [value for _, value in spots if type(value) is type(old)]
        yield number, as_file(edited(changed, place, rng.choice(rng.choice([ODD_VALUES, alike]))))


def scrambled(data, rng):
    start = rng.randrange(len(data))
    return data[:start] + rng.randbytes(rng.randrange(3)) + data[start + rng.choice([0, 1, 9, len(data)]) :]


def play_on(data):
    game = new_game(1, 3, Rules(300), parse_board(data))
    for _ in islice(random_play(game, 1), 40):
        check_position(game)


def tell(data):
    record = parse_record(data)
    for step in replay(record):
        check_position(step.game)
        for event in step.events:
            narrate(event, record.file.players, record.board)


def scene():
    offer = {"type": "offer", "to": 1, "give": {"cash": 5, "squares": [5], "cards": 1}, "take": {"cash": 9}}
    actions = [
        {"seat": 0, "type": "sell", "square": 1},
        {"seat": 0, **offer},
        {"seat": 1, "type": "decline", "offer": 1, "reason": "No."},
        {"seat": 0, "type": "roll"},
        {"seat": 1, "type": "resign"},
    ]
    jammed = {"at": 10, "jam": True, "tries": 1, "out": False}
    return scripted(
        (3, 4),
        seats=4,
        settings={"start_cash": 1000, "round_limit": 3, "jackpot": True},
        headline=["h16", "h9"],
        actions=actions,
        players={0: {"cash": 10, "cards": ["headline"]}, 1: jammed, 3: {"out": True}},
        squares=owned(0, 1, 3, buildings=2) | owned(0, 5, mortgaged=True),
        turn=0,
        round=2,
        jackpot=15,
    )


@pytest.mark.parametrize(
    ("use", "document"),
    [
        pytest.param(play_on, small_board().document, id="board"),
        pytest.param(tell, scene(), id="scripted record"),
        pytest.param(verify_record, played(4, rounds=2), id="played record"),
    ],
)
def test_damage_gets_a_short_printable_refusal_or_does_no_harm(use, document):
    use(as_file(document))
    refused = 0
    for number, data in damaged_files(document):
        try:
            use(data)
        except BadFile as fault:
            refused += 1
            assert fault.cause and len(str(fault)) < 410, f"case {number}"
            assert str(fault).encode() and not set(str(fault)) & set("\x00\x1b\n\u202e"), f"case {number}"
        except Exception as crash:
            crash.add_note(f"case {number}")
            raise
    assert CASES * 0.4 < refused < CASES
