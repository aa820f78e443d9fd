"""What the ledger makes of a crash: a snapshot that is ahead of the clients, behind them, or wrong."""

from time import perf_counter
from unittest.mock import Mock

import pytest

from moguls.loadtest.plan import Plan
from moguls.loadtest.play import user
from moguls.loadtest.play.ledger import Ledger
from moguls.loadtest.play.steps import Departure, Desync, Move
from moguls.protocol.checksum import checksum
from moguls.protocol.codec import JSON

ROLL = {"type": "roll"}


def snapshot(seq, last_id=0, out=()):
    players = {str(seat): {"cash": 0, "out": seat in out} for seat in range(3)}
    state = {"phase": "roll", "round": seq, "players": players}
    return {
        "seq": seq,
        "state": state,
        "legal": {},
        "checksum": checksum(state),
        "seat": 0,
        "last_id": last_id,
    }


def update(seq, move_id):
    return {"seq": seq, "seat": 0, "id": move_id, "events": [], "patch": {"round": seq}, "legal": {}}


@pytest.fixture
def ledger():
    """One move made, and the second sent."""
    ledger = Ledger(snapshot(0))
    ledger.awaited = Move(0, 1, ROLL)
    ledger.take_update(update(1, move_id=1), heard_seq=0)
    ledger.awaited = Move(0, 2, ROLL)
    return ledger


def test_a_move_stored_just_before_a_crash_is_found_in_the_snapshot(ledger):
    ledger.take_snapshot(snapshot(2, last_id=2), known_seq=1)
    assert (ledger.seq, ledger.awaited) == (2, None)


def test_a_move_not_stored_before_a_crash_is_still_awaited(ledger):
    ledger.take_snapshot(snapshot(1, last_id=1), known_seq=1)
    assert (ledger.seq, ledger.awaited) == (1, Move(0, 2, ROLL))


@pytest.mark.parametrize(
    ("after_crash", "verdict"),
    [
        (snapshot(0), "moves were lost"),
        (snapshot(3, last_id=2), "moves that nobody made"),
        (snapshot(2, last_id=1), "`last_id` is 1"),
        (snapshot(2, last_id=2, out=[1]), "seat 1 is out"),
        (snapshot(1, last_id=1, out=[1]), "not the server's"),
        (snapshot(1, last_id=1) | {"checksum": 1}, "its own checksum"),
        (snapshot(1, last_id=1) | {"legal": {"2": {"roll": True}}}, "`legal`"),
    ],
)
def test_a_wrong_snapshot_is_a_desync(ledger, after_crash, verdict):
    with pytest.raises(Desync, match=verdict):
        ledger.take_snapshot(after_crash, known_seq=1)


@pytest.mark.parametrize(("move_id", "verdict"), [(1, "applied twice"), (3, "never sent")])
def test_an_update_for_any_other_move_is_a_desync(ledger, move_id, verdict):
    with pytest.raises(Desync, match=verdict):
        ledger.take_update(update(2, move_id), heard_seq=1)


def test_a_resignation_must_name_its_true_cause():
    with pytest.raises(Desync, match="as 'idle', not as 'left'"):
        Departure(0, perf_counter(), ("left",)).judge("idle", perf_counter())


def test_a_restart_gives_an_absent_player_the_whole_grace_again():
    departure = Departure(0, at=100, causes=("disconnected",), earliest_s=10, latest_s=10)
    before = departure.overdue_at
    departure.start_afresh(now=107, grace_s=10)
    assert departure.overdue_at == before + 7


def test_a_missing_resignation_is_held_only_against_a_server_that_answers_promptly():
    departure = Departure(0, at=100, causes=("left",))
    departure.judge_absence(asked_at=103, now=103.01)  # Just after a stall.
    departure.judge_absence(asked_at=105, now=105.5)  # Swamped.
    with pytest.raises(Desync, match="was not resigned"):
        departure.judge_absence(asked_at=106, now=106.01)


def test_each_pong_is_dated_by_its_own_ping_when_several_are_unanswered(monkeypatch):
    """Or the answer to a ping from before a `leave` would show that the server had ignored it."""
    table = Mock()
    player = user.VirtualUser(Mock(plan=Plan(), heard_at={}), table, Mock(), "Load 1", "player", JSON, 0)
    player.greeted, player.seq = True, 0

    def ping(at):
        monkeypatch.setattr(user, "perf_counter", lambda: at)
        player.ping()

    def pong():
        player.received(JSON.encode({"type": "pong", "seq": 0, "checksum": 0}))
        return table.take_pong.call_args.args[-1]

    ping(at=1)
    ping(at=2)
    assert pong() == 1
    ping(at=3)
    assert (pong(), pong()) == (2, 3)
