"""The best order in which to develop whole districts, and the income that any budget buys.

Income is the rent to expect from one turn of one rival.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from moguls.engine.actions import Build, Redeem
from moguls.engine.board import TOWER, Square

_COST, _INCOME = attrgetter("cost"), attrgetter("income")


class Site(NamedTuple):
    """One street of a whole district, as it stands."""

    street: Square
    odds: float
    buildings: int
    mortgaged: bool

    def rent(self, buildings: int) -> int:
        return self.street.rent[buildings] if buildings else 2 * self.street.rent[0]


class Step(NamedTuple):
    action: Build | Redeem
    cost: int
    rent: int  # What it adds to the street's rent.
    income: float


class Run(NamedTuple):
    """Steps that are best taken together, as the first homes are worth having only for the third."""

    cost: int
    income: float
    steps: tuple[Step, ...]

    @property
    def yields(self) -> float:
        return self.income / self.cost


class Plan(NamedTuple):
    """One whole district: what it earns, what it would raise, and its runs, best first."""

    book: int  # Prices and buildings, less what it costs to redeem.
    income: float
    raises: int
    runs: tuple[Run, ...]


def plan_district(sites: Sequence[Site]) -> Plan:
    runs: list[Run] = []
    for step in _steps(sites):
        run = Run(step.cost, step.income, (step,))
        while runs and runs[-1].yields <= run.yields:
            last = runs.pop()
            run = Run(last.cost + run.cost, last.income + run.income, last.steps + run.steps)
        runs.append(run)
    working = [site for site in sites if not site.mortgaged]
    return Plan(
        book=sum(
            street.price + street.building * buildings - street.redeem * mortgaged
            for street, _, buildings, mortgaged in sites
        ),
        income=sum(site.odds * site.rent(site.buildings) for site in working),
        raises=sum(site.street.mortgage + site.street.sale * site.buildings for site in working),
        runs=tuple(runs),
    )


def _steps(sites: Sequence[Site]) -> Iterable[Step]:
    for site in sites:
        if site.mortgaged:
            yield Step(Redeem(site.street.at), site.street.redeem, site.rent(0), site.odds * site.rent(0))
    for height in range(TOWER):
        storey = []
        for site in sites:
            if site.buildings <= height:
                rent = site.rent(height + 1) - site.rent(height)
                storey.append(Step(Build(site.street.at), site.street.building, rent, site.odds * rent))
        yield from sorted(storey, key=lambda step: -step.income / step.cost)


class Growth:
    """All of one player's whole districts."""

    __slots__ = ("_budgets", "_incomes", "income", "steps", "yields")

    def __init__(self, plans: Sequence[Plan]) -> None:
        runs = sorted((run for plan in plans for run in plan.runs if run.income > 0), key=lambda r: -r.yields)
        self.steps = [step for run in runs for step in run.steps]
        self.yields = [run.yields for run in runs for _ in run.steps]  # By step, that of its run.
        self.income = sum(plan.income for plan in plans)
        self._budgets = [-sum([plan.raises for plan in plans]) - 1]
        self._budgets += accumulate(map(_COST, self.steps), initial=0)
        self._incomes = [0.0, *accumulate(map(_INCOME, self.steps), initial=self.income)]

    def income_at(self, budget: float) -> float:
        """The income once `budget` is spent. Below zero, once that much is raised by selling."""
        budgets, incomes = self._budgets, self._incomes
        above = bisect_right(budgets, budget)
        if above == len(budgets):
            return incomes[-1]
        if above == 0:
            return 0.0
        start, low = budgets[above - 1], incomes[above - 1]
        return low + (incomes[above] - low) * (budget - start) / (budgets[above] - start)
