import json
import random
from contextlib import suppress
from typing import get_args

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from moguls.engine import Event, Game, Offer, Refused, Rules, default_board
from moguls.engine.narration import narrate
from moguls.engine.patch import merge
from tests.engine.random_play import action_of, new_game, random_move, random_play, seed_of
from tests.engine.support.invariants import check_money_moved_as_told, check_position
from tests.engine.support.scene import NAMES, Scene, owned
from tests.engine.support.small_board import small_board

tables = given(
    number=st.integers(0, 2**32),
    players=st.integers(2, 12),
    rules=st.builds(Rules, st.sampled_from([300, 1000, 1500, 2000]), st.integers(5, 30), st.booleans()),
    board=st.sampled_from([default_board(), small_board()]),
    resign_chance=st.sampled_from([0, 0.003, 0.03]),
)


def examples(count):
    """No shrinking: a smaller seed is a different game, not a simpler one."""
    return settings(max_examples=count, deadline=None, derandomize=True, phases=[Phase.generate])


def stored(value):
    return json.loads(json.dumps(value))


def restored(game, number):
    position = game.position
    return Game.restore(
        position.board, position.rules, seed_of(number), stored(game.state()), stored(game.hidden())
    )


@examples(60)
@tables
def test_the_invariants_hold_after_every_move(number, players, rules, board, resign_chance):
    game = new_game(number, players, rules, board)
    before = game.state()
    for _, _, events in random_play(game, number, resign_chance):
        check_money_moved_as_told(before, events, before := game.state())
        check_position(game)


@examples(60)
@tables
def test_patches_add_up_however_many_moves_each_covers(number, players, rules, board, resign_chance):
    game, rng = new_game(number, players, rules, board), random.Random(number)
    state, hidden = game.state(), game.hidden()
    for _ in random_play(game, number, resign_chance):
        if rng.random() < 0.7 or game.over:
            patch, hidden_patch = stored(game.take_changes())
            merge(state, patch)
            merge(hidden, hidden_patch)
            assert (state, hidden) == (game.state(), game.hidden())
            assert game.take_changes() == ({}, {})


@examples(25)
@tables
def test_a_game_restored_before_every_move_plays_on_identically(number, players, rules, board, resign_chance):
    game = new_game(number, players, rules, board)
    twin = restored(game, number)
    for seat, action, events in random_play(game, number, resign_chance):
        assert twin.apply(seat, action) == events
        assert twin.take_changes() == game.take_changes()
        twin = restored(twin, number)
        assert (twin.state(), twin.hidden(), twin.legal()) == (game.state(), game.hidden(), game.legal())


def every_attempt(game):
    """Every action but `resign`, with what `legal` would have to list for it."""
    position = game.position
    for kind in ("roll", "buy", "pass", "end_turn", "pay_toll", "use_card", "pay", "bankrupt"):
        yield kind, True, action_of(kind)
    for kind in ("accept", "decline", "withdraw"):
        yield kind, True, action_of(kind, offer=position.offer.id if position.offer else 1)
    for kind in ("build", "sell", "mortgage", "redeem"):
        for square in range(len(position.owners) + 1):
            yield kind, square, action_of(kind, square=square)


def accepted_moves(game, number, seat):
    """What `apply` accepts from `seat`, found by trying it on copies."""
    moves, twin = {}, restored(game, number)
    for kind, listed, action in every_attempt(game):
        with suppress(Refused):
            twin.apply(seat, action)
            moves[kind] = True if listed is True else [*moves.get(kind, []), listed]
            twin = restored(game, number)
    assert twin.take_changes() == ({}, {}) and twin.step == 0, "a refusal changed the game"
    for partner in range(len(game.position.players)):
        try:
            twin.apply(seat, Offer(partner))
        except Refused as refusal:  # Refused for its terms, and not for its moment or its partner.
            moves |= {"offer": True} if refusal.code == "empty_offer" else {}
    return moves


@examples(25)
@tables
def test_legal_is_exactly_what_is_accepted(number, players, rules, board, resign_chance):
    game, rng = new_game(number, players, rules, board), random.Random(number)
    for _ in random_play(game, number, resign_chance):
        if game.over or rng.random() < (0.5 if game.position.debt else 0.08):
            for seat in {game.turn, game.awaited or 0, rng.randrange(players)}:
                assert accepted_moves(game, number, seat) == game.legal().get(str(seat), {})


@examples(25)
@tables
def test_fallbacks_alone_finish_a_game_from_anywhere(number, players, rules, board, resign_chance):
    game, rng = new_game(number, players, rules, board), random.Random(number)
    while not game.over and rng.random() > 0.005:
        game.apply(*random_move(game, rng, resign_chance))
    for _ in range(20_000):
        if not game.over:
            game.apply(game.awaited, game.fallback())
    assert game.over


def test_random_games_reach_every_event_and_each_is_told_in_a_sentence():
    told = set()
    for number in range(30):
        board = small_board() if number % 2 else default_board()
        game = new_game(number, 6, Rules(300, 30, jackpot=True), board)
        for _, _, events in random_play(game, number, resign_chance=0.01):
            sentences = {type(event): narrate(event, NAMES, board) for event in events}
            told |= {kind for kind, sentence in sentences.items() if sentence}
            assert any(narrate(event, NAMES, board) for event in events)
            assert all(each[0].isupper() and each[-1] in '."' for each in sentences.values() if each)
    assert told == set(get_args(Event))


def test_a_patch_has_only_what_changed():
    scene = Scene((3, 4), headline=["h12"], squares=owned(1, 5))
    assert scene.do("roll").game.take_changes() == (
        {"phase": "end", "dice": [3, 4], "players": {"0": {"cash": 1550, "at": 7, "worth": 1550}}},
        {"used": 1, "headline_top": 1},
    )
    assert scene.do("end_turn").game.take_changes() == ({"phase": "roll", "turn": 1}, {})


def test_a_patch_removes_the_creditor_when_a_debt_to_the_bank_follows():
    scene = Scene((1, 1), (1, 2), me={"at": 33, "cash": 0}, squares=owned(0, 6) | owned(1, 35)).do("roll")
    scene.game.take_changes()
    patch, _ = scene.do("mortgage", square=6).do("pay", "roll").game.take_changes()
    assert patch["debt"] == {"seat": 0, "amount": 100, "to": None, "reason": "tax", "can_raise": 0}


@pytest.mark.parametrize("shown", [Game.state, Game.hidden, Game.legal])
def test_no_document_has_the_secret(shown):
    secret = seed_of(1).secret
    assert secret.hex() not in json.dumps(shown(new_game(1)))
    assert repr(secret) not in repr(seed_of(1))
