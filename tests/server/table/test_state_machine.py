import pickle
import random

import pytest
from msgspec.structs import replace

from moguls.engine.actions import Buy, EndTurn, Pass, Resign, Roll
from moguls.protocol import client_messages as sent
from moguls.protocol.server_messages import Welcome
from moguls.protocol.values import Settings
from moguls.server.table import messages as told
from moguls.server.table.messages import Joined, Timer, Watched
from moguls.server.table.outcome import Outcome
from moguls.server.table.saved.formats import pack
from tests.server.table.driver import ANN, BOB, CY, DEE, GRACE_S, Driver, messages, summary


def test_a_join_is_stored_announced_listed_and_logged():
    outcome = Driver().handle(Joined(ANN))
    assert summary(outcome) == (["SaveTable"], [("TableInfo", None)])
    assert (outcome.writes[0].members, outcome.summary.listing.host) == (("ann",), "Ann")
    assert [event for _, event, _ in outcome.logs] == ["player.joined"]


def test_a_move_is_one_write_one_update_for_all_and_a_new_turn_timer():
    table = Driver(turn_seconds=30)
    first, _ = table.start(ANN, BOB)
    table.now = 10
    outcome = table.ask(first, sent.Act(1, Roll()))
    assert summary(outcome) == (["AppendMove"], [("Update", None)])
    assert outcome.timer == Timer(40, "turn")


def test_a_player_who_leaves_sees_the_resignation_and_then_no_more():
    table = Driver()
    first, *_ = table.start(ANN, BOB, CY)
    outcome = table.ask(first, sent.Leave())
    deliveries = [("Update", None), ("Left", first.conn), ("Dismiss", first.conn), ("TableInfo", None)]
    assert summary(outcome) == (["AppendMove", "SaveTable"], deliveries)
    assert first.player not in outcome.writes[1].members


def test_a_drop_sets_the_grace_timer_which_resigns_the_player():
    table = Driver(turn_seconds=0)
    table.start(ANN, BOB, CY)
    assert table.drop(BOB).timer == Timer(GRACE_S, "grace")
    outcome = table.fire()
    assert (messages(outcome)[0].cause, outcome.writes[1].out) == ("disconnected", ("bob",))


def test_a_timer_that_a_return_has_overtaken_does_nothing():
    table = Driver(turn_seconds=0)
    table.start(ANN, BOB)
    grace = table.drop(BOB).timer
    table.now = GRACE_S + 1
    back = table.handle(told.Returned(replace(BOB, conn=9), Welcome("bob", "token", "Bob", "t")))
    assert summary(back) == ([], [("Welcome", 9), ("TableInfo", None), ("Snapshot", 9)])
    assert summary(table.handle(grace)) == ([], [])


def test_a_timer_that_the_clock_was_set_back_before_does_nothing_yet():
    table = Driver(turn_seconds=30)
    table.start(ANN, BOB)
    assert table.handle(table.timer) == Outcome(timer=Timer(30, "turn"))


def test_two_timers_for_the_same_instant_are_told_apart_by_their_kinds():
    table = Driver(turn_seconds=GRACE_S)
    *_, last = table.start(ANN, BOB, CY)
    table.drop(last)
    assert [messages(table.fire())[0].cause for _ in range(2)] == ["disconnected", "clock"]
    assert table.now == GRACE_S


@pytest.mark.parametrize(("until", "ends_at"), [(10, GRACE_S), (70, 70), (1000, GRACE_S + 30)])
def test_a_grace_is_extended_within_bounds_and_never_shortened(until, ends_at):
    table = Driver(turn_seconds=0)
    table.start(ANN, BOB)
    table.drop(ANN)
    assert table.handle(told.ExtendGrace(until, table.timer)).timer == Timer(ends_at, "grace")


def test_a_quick_match_waits_out_a_drain_and_then_fills_up_with_bots():
    table = Driver(quick=True, max_players=4)
    table.handle(Joined(ANN))
    table.handle(told.Drain(True))
    assert summary(table.fire()) == ([], [("Notice", None), ("TableInfo", None)])
    table.handle(told.Drain(False))
    assert [seat.bot for seat in messages(table.fire())[1].seats].count("normal") == 3


def test_a_lobby_closes_once_its_last_player_has_left():
    table = Driver()
    table.handle(Joined(ANN))
    table.handle(Watched(BOB))
    table.ask(ANN, sent.Leave())
    outcome = table.fire()
    assert summary(outcome) == (["DropTable"], [("Left", BOB.conn), ("Dismiss", BOB.conn)])
    assert (outcome.closed, table.now) == (True, 0)


def test_moving_on_gives_up_the_seat_without_a_left_and_names_the_rematch():
    table = Driver()
    first, second = table.start(ANN, BOB)
    assert table.handle(told.CheckFree(first.conn)).refusal.code == "at_a_table"
    table.ask(first, sent.Act(1, Resign()))
    assert table.handle(told.CheckFree(first.conn)).refusal is None
    outcome = table.handle(told.MovedOn(first, "next"))
    assert summary(outcome) == (["SaveTable"], [("Dismiss", first.conn), ("TableInfo", None)])
    assert table.handle(told.CheckRematch(second.conn)).answer.table == "next"


def any_message(chance, ids):
    who = chance.choice([ANN, BOB, CY, DEE])
    requests = [
        *(sent.Act(ids + chance.randint(-3, 1), action) for action in (Roll(), Buy(), Pass(), EndTurn()) * 3),
        *(sent.Explain(), sent.Say("again")),
        sent.Configure(Settings(max_players=chance.randint(2, 4), round_limit=2)),
        *(sent.Remove(player) for player in ("bob", "bot0", "nobody")),
        *(sent.AddBot(), sent.AddEntropy(str(ids)), sent.Start(), sent.Sync(), sent.Say("hi"), sent.Leave()),
    ]
    others = [
        *(Joined(who), Watched(who), told.CheckRematch(who.conn), told.Expel("nobody")),
        *(told.Drain(chance.random() < 0.3), told.Departed(who.conn, 1006, "link_lost", deliberate=False)),
    ]
    return told.Command(who.conn, chance.choice(requests)) if chance.random() < 0.7 else chance.choice(others)


def state_of(driver):
    table = driver.table._state
    game = table.match and (table.match.checkpoint(), table.match.timer)
    return pack(driver.head), game, pickle.dumps(vars(table.presence)), table.chat.recent(), driver.timer


def test_a_refusal_changes_nothing_and_comes_with_nothing():
    codes = set()
    for seed in range(60):
        chance, table = random.Random(seed), Driver(max_players=3, round_limit=2)
        table.handle(Joined(ANN))
        for step in range(4, 400):
            before = state_of(table)
            outcome = table.handle(any_message(chance, step))
            if outcome.refusal:
                codes.add(outcome.refusal.code)
                assert outcome == Outcome(timer=table.timer, refusal=outcome.refusal)
                assert state_of(table) == before, (seed, step)
    lobby = {
        "table_full",
        "removed",
        "not_host",
        "too_few_seats",
        "too_few_players",
        "no_such_player",
        "draining",
    }
    game = {"already_started", "not_started", "not_finished", "duplicate", "not_your_turn", "game_over"}
    assert lobby | game | {"at_a_table", "not_seated", "too_many_spectators", "chat_too_fast"} <= codes
