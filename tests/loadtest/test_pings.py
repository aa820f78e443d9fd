"""Who pings while a table waits. Too many pings would keep a server overloaded once it is late."""

import itertools
from unittest.mock import Mock

import pytest

from moguls.loadtest.plan import Plan
from moguls.loadtest.play.steps import Departure, Move
from moguls.loadtest.play.user import VirtualUser
from moguls.loadtest.play.user_group import UserGroup

LATE_MOVE = Move(1, 1, {"type": "roll"})


def seated(monkeypatch, awaited, node_heard_at):
    monkeypatch.setattr(VirtualUser, "connect", lambda self: None)
    context = Mock(plan=Plan(players=3), heard_at={"": node_heard_at}, table_numbers=itertools.count())
    users = UserGroup(context, Mock(awaited=awaited), Mock())
    for seat, user in enumerate(users.all):
        user.greeted, user.seat, user.connection = True, seat, Mock()
    return users


def pings(users):
    return [user.connection.send.call_count for user in users.all]


@pytest.mark.parametrize(
    ("awaited", "node_heard_at", "expected"),
    [
        (LATE_MOVE, 11, [0, 1, 0]),
        (LATE_MOVE, 9, [1, 1, 1]),
        (None, 11, [1, 1, 1]),
        (Departure(1, at=0, causes=("left",)), 11, [1, 1, 1]),
    ],
    ids=["a busy node", "a silent node", "an update that some have missed", "a resignation"],
)
def test_only_the_mover_pings_a_busy_node_and_nobody_pings_twice(
    monkeypatch, awaited, node_heard_at, expected
):
    users = seated(monkeypatch, awaited, node_heard_at)
    users.ping_while_waiting(answering_since=10)
    users.ping_while_waiting(answering_since=10)
    assert pings(users) == expected
