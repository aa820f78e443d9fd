"""The faults that befall one table. Storms and kills befall all, and are the coordinator's."""

import random
from time import monotonic
from typing import TYPE_CHECKING

from moguls.loadtest.plan import Fault
from moguls.loadtest.play.client import Client
from moguls.loadtest.play.steps import Departure

if TYPE_CHECKING:
    from moguls.loadtest.play.table import Table

AT_ONE_TABLE = (Fault.RESET, Fault.SILENT, Fault.SLOW, Fault.QUIT, Fault.ABANDON)
DEPARTURES = (Fault.QUIT, Fault.ABANDON)

_LONGEST_SILENCE_S = 3


def disturb(table: "Table", fault: Fault, mover: Client) -> bool:
    """Strike just after a move was sent, when most can go wrong. False if there was no chance to."""
    victim = random.choice([mover, random.choice(table.players)])
    if fault is Fault.SLOW:
        return table.add_slow_reader()
    if victim.gone or victim.seq is None:
        return False
    if fault is Fault.RESET:
        victim.reset(back_in_s=0)
    else:
        victim.fall_silent(random.uniform(0, min(table.stage.plan.grace_s / 2, _LONGEST_SILENCE_S)))
    return True


def quit_game(player: Client) -> Departure:
    """A deliberate goodbye, by message or by close code, which resigns at once."""
    assert player.seat is not None
    departure = Departure(player.seat, monotonic(), ("left",))
    if random.random() < 0.5:
        player.send({"type": "leave"})
        player.gone = True
    else:
        player.close()
    return departure


def abandon(player: Client) -> Departure | None:
    """Vanish for good, which resigns when the grace ends. None if the run would end first."""
    assert player.seat is not None
    plan, now = player.stage.plan, monotonic()
    spare_s = player.stage.ends_at - now - plan.grace_s
    if spare_s < 0:
        return None
    departure = Departure(player.seat, now, ("disconnected",), plan.grace_s, plan.grace_s)
    if spare_s > plan.heartbeat_s and random.random() < 0.5:
        departure.latest_s += plan.heartbeat_s
        player.fall_silent(back_in_s=None)
    else:
        player.reset(back_in_s=None)
    return departure
