"""The faults that befall one table. Storms and kills befall all, and are the coordinator's."""

import random
from time import monotonic

from moguls.loadtest.plan import Fault
from moguls.loadtest.play.client import Client
from moguls.loadtest.play.ledger import Ledger
from moguls.loadtest.play.party import Party
from moguls.loadtest.play.stage import Stage
from moguls.loadtest.play.steps import Departure

_DEPARTURES = (Fault.QUIT, Fault.ABANDON)
_DISTURBANCES = (Fault.RESET, Fault.SILENT, Fault.SLOW)
_LONGEST_SILENCE_S = 3


class Faults:
    """A departure takes the place of a move. A disturbance strikes just after one, when most can go wrong."""

    def __init__(self, stage: Stage, party: Party) -> None:
        self._stage = stage
        self._party = party
        self._kinds = [fault for fault in stage.plan.faults if fault in _DEPARTURES + _DISTURBANCES]
        self._draw()

    def depart(self, ledger: Ledger) -> Departure | None:
        if (fault := self._take(_DEPARTURES)) is None:
            return None
        departure = self.quit(ledger) if fault is Fault.QUIT else self._abandon(ledger)
        if departure is not None:
            self._stage.tally.faults[fault] += 1
        return departure

    def disturb(self, mover: Client) -> None:
        if (fault := self._take(_DISTURBANCES)) is not None and self._strike(fault, mover):
            self._stage.tally.faults[fault] += 1

    def quit(self, ledger: Ledger) -> Departure | None:
        """A deliberate goodbye, by message or by close code, which resigns at once."""
        if (player := self._leaver(ledger)) is None or player.seat is None:
            return None
        if random.random() < 0.5:
            player.send({"type": "leave"})
            player.gone = True
        else:
            player.close()
        return Departure(player.seat, monotonic(), ("left",))

    def _abandon(self, ledger: Ledger) -> Departure | None:
        """Vanish for good, which resigns when the grace ends, unless the run would end first."""
        plan, now = self._stage.plan, monotonic()
        spare_s = self._stage.ends_at - now - plan.grace_s
        if spare_s < 0 or (player := self._leaver(ledger)) is None or player.seat is None:
            return None
        departure = Departure(player.seat, now, ("disconnected",), plan.grace_s, plan.grace_s)
        if spare_s > plan.heartbeat_s and random.random() < 0.5:
            departure.latest_s += plan.heartbeat_s
            player.fall_silent(back_in_s=None)
        else:
            player.reset(back_in_s=None)
        return departure

    def _leaver(self, ledger: Ledger) -> Client | None:
        """Only if someone stays to see the resignation."""
        candidates = self._party.in_the_game(ledger)
        return random.choice(candidates) if len(candidates) > 1 else None

    def _strike(self, fault: Fault, mover: Client) -> bool:
        if fault is Fault.SLOW:
            return self._party.add_slow_reader()
        victim = random.choice([mover, random.choice(self._party.players)])
        if victim.gone or victim.seq is None:
            return False
        if fault is Fault.RESET:
            victim.reset(back_in_s=0)
        else:
            victim.fall_silent(random.uniform(0, min(self._stage.plan.grace_s / 2, _LONGEST_SILENCE_S)))
        return True

    def _take(self, kinds: tuple[Fault, ...]) -> Fault | None:
        fault = self._next
        if fault not in kinds or monotonic() < self._next_at:
            return None
        self._draw()
        return fault

    def _draw(self) -> None:
        self._next = random.choice(self._kinds) if self._kinds else None
        self._next_at = monotonic() + random.expovariate(1 / self._stage.plan.fault_every_s)
