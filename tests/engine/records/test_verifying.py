import json
from hashlib import sha256
from pathlib import Path

import msgspec
import pytest

from moguls.engine import BadFile, Buy, Pass, Rolled, seat_order
from moguls.engine.events import CardDrawn
from moguls.engine.records import parse_record, replay, verify_record, writing
from tests.engine.random_play import seed_of
from tests.engine.support.edits import REMOVE, edited, places
from tests.engine.support.played import played
from tests.engine.support.scene import NAMES, as_file, scripted
from tests.engine.support.small_board import small_board

RECORD = played(1)
HAGGLED = played(1, rounds=40)


def fault_in(record, **seen):
    with pytest.raises(BadFile) as caught:
        verify_record(as_file(record), **seen)
    return caught.value


def first(key, value=None):
    return next(i for i, move in enumerate(RECORD["actions"]) if key in move and value in (None, move[key]))


def decline_of(offer, record=HAGGLED):
    return next(i for i, move in enumerate(record["actions"]) if move.get("offer") == offer)


@pytest.mark.parametrize("players", range(2, 13))
def test_a_played_game_verifies_and_has_its_board_only_when_that_is_not_the_default(players):
    board = small_board() if players % 2 else None
    record = played(players, NAMES[:players], board, rounds=25)
    assert record["players"] == [NAMES[index] for index in seat_order(seed_of(players), players)]
    assert record.get("board") == (board and board.document)
    assert len(verify_record(as_file(record)).moves) == len(record["actions"])


def test_a_record_from_the_first_release_still_verifies():
    assert verify_record(Path(__file__).with_name("release-1.json").read_bytes()).file.table == "T1"


def test_the_checks_are_made_as_the_docs_say():
    def check(value, previous=""):
        text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        return sha256((previous + text).encode()).hexdigest()[:16]

    record = played(2, names=["Zoë", 'A "B"'], board=small_board())
    parts = ("table", "players", "joined", "settings", "commitment", "seed", "board")
    assert record["checks"] == {part: check(record[part]) for part in parts}
    link = check(record["checks"])
    for move in record["actions"]:
        noted = move.pop("check")
        assert noted == (link := check(move, link))
    for haggle in played(1, rounds=40)["haggling"]:
        noted = haggle.pop("check")
        assert noted == check(haggle, HAGGLED["actions"][decline_of(haggle["offer"])]["check"])


def test_changing_any_one_value_fails_and_is_named_by_its_place():
    for place, value in places(RECORD):
        if isinstance(value, dict | list):
            continue
        if isinstance(value, str):
            other = value[:-1] + ("1" if value.endswith("0") else "0")
        else:
            other = not value if isinstance(value, bool) else value % 6 + 1
        part = place.removeprefix("checks.").split(".")[0]
        expected = part if part.startswith("actions") else part.split("[")[0]
        found = fault_in(edited(RECORD, place, other))
        if expected == "haggling" and "is refused" in found.cause:  # The rules find it first, at its move.
            expected = f"actions[{decline_of(dict(places(RECORD))[part]['offer'], RECORD)}]"
        assert found.place.startswith(expected) or expected in found.cause, (place, str(found))


@pytest.mark.parametrize(("key", "inner"), [("counter", ".give.cash"), ("no_more", "")])
def test_a_counter_and_a_refusal_of_more_are_recorded_and_checked(key, inner):
    index, haggle = next(each for each in enumerate(HAGGLED["haggling"]) if key in each[1])
    at = decline_of(haggle["offer"])
    steps = list(replay(verify_record(as_file(HAGGLED))))
    assert json.loads(msgspec.json.encode(steps[at + 1].events[0]))[key] == haggle[key]
    place = f"haggling[{index}]"
    for forged in (
        edited(HAGGLED, f"{place}.{key}", REMOVE),
        edited(HAGGLED, f"{place}.check", REMOVE),
        edited(HAGGLED, f"{place}.{key}{inner}", (lambda n: n ^ 1) if inner else False),
        edited(edited(HAGGLED, place, REMOVE), f"actions[{at}].{key}", haggle[key]),
    ):
        assert str(fault_in(forged)).startswith(f"haggling: the entry for move {at + 1} does not match")


def test_haggling_has_to_belong_to_a_decline_once():
    for extra in (HAGGLED["haggling"][0], {"offer": 10**6, "no_more": True}):
        assert fault_in(HAGGLED | {"haggling": [extra, *HAGGLED["haggling"]]}).place == "haggling"


def test_a_decline_has_only_the_fields_that_the_first_release_puts_in_its_check():
    declines = [move for move in HAGGLED["actions"] if move["type"] == "decline"]
    assert {key for move in declines for key in move} - {"reason"} == {"seat", "type", "offer", "check"}


def test_a_swapped_pair_of_dice_fails():
    index = next(i for i, move in enumerate(RECORD["actions"]) if len(set(move.get("dice", ()))) == 2)
    dice = RECORD["actions"][index]["dice"]
    assert str(fault_in(edited(RECORD, f"actions[{index}].dice", dice[::-1]))) == (
        f"actions[{index}].dice: move {index + 1} has {dice[::-1]}, but should have {dice}"
    )


def test_a_move_swapped_for_another_legal_one_fails_at_that_move():
    place = f"actions[{first('type', 'buy')}]"
    fault = fault_in(edited(RECORD, f"{place}.type", "pass"))
    assert fault.place == place and "does not match its check" in fault.cause


@pytest.mark.parametrize(
    ("place", "named"),
    [
        *[(part, part) for part in ("seed", "commitment", "table", "joined", "checks", "result", "settings")],
        *[(f"actions[{first(key)}].{key}",) * 2 for key in ("dice", "drew", "check")],
        ("seed.entropy[0]", "seed"),
        ("actions[3]", "actions[3]"),
        ("actions[-1]", "actions"),
    ],
)
def test_leaving_a_part_out_fails(place, named):
    assert fault_in(edited(RECORD, place, REMOVE)).place == named


def test_a_board_that_was_added_removed_or_changed_fails():
    record = played(1, board=small_board())
    assert fault_in(RECORD | {"board": record["board"]}).place == "board"
    assert fault_in(edited(record, "board", REMOVE)).place == "board"
    assert fault_in(edited(record, "board.toll", 51)).place == "board"


def test_a_script_or_a_start_position_is_not_a_played_game():
    assert fault_in(scripted()).place == "seed"
    assert fault_in(RECORD | {"start": {}}).place == "start"


@pytest.mark.parametrize(
    ("kind", "forged", "key"),
    [(Rolled, Rolled(0, (6, 6)), "dice"), (CardDrawn, CardDrawn(0, "headline", "h0"), "drew")],
)
def test_a_server_that_showed_other_dice_or_cards_is_caught_though_its_checks_are_sound(kind, forged, key):
    def tamper(moves):
        return [
            (*move, [forged if type(each) is kind else each for each in events]) for *move, events in moves
        ]

    assert fault_in(played(1, tamper=tamper)).place == f"actions[{first(key)}].{key}"


def test_a_server_that_allowed_an_illegal_move_is_caught():
    def tamper(moves):
        return [(0, Buy(), []), (0, Pass(), []), *moves]

    assert str(fault_in(played(1, tamper=tamper))).startswith(
        "actions[0]: move 1, `buy` by seat 0, is refused"
    )


def test_a_server_that_chose_the_seats_is_caught(monkeypatch):
    monkeypatch.setattr(writing, "seat_order", lambda *given: seat_order(*given)[::-1])
    assert str(fault_in(played(1))).startswith("players: the seed seats them in another order")


def test_a_server_that_revealed_another_seed_is_caught():
    assert fault_in(played(1, seed=seed_of(2))).place.endswith(".dice")


def test_a_sound_record_must_still_have_the_commitment_seen_and_the_entropy_given():
    seen = {"seen_commitment": RECORD["commitment"].upper(), "entropy": ["entropy 1"]}
    assert verify_record(as_file(RECORD), **seen).file.commitment == RECORD["commitment"]
    assert fault_in(played(2), **seen).place == "commitment"
    assert fault_in(RECORD, entropy=["mine"]).place == "seed.entropy"


def test_a_played_record_replays_on_its_own_board_whatever_board_is_offered():
    *_, last = replay(parse_record(as_file(RECORD), small_board()))
    assert last.game.state()["result"] == RECORD["result"]
