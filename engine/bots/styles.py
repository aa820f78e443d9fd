"""What tells the levels apart. Sums are in `Survey.unit`s: $1,050 on the standard board."""

from msgspec import Struct

from moguls.engine.bots.value.appraisal import Outlook


class Spending(Struct, frozen=True):
    reserve: float  # Kept back whatever lies ahead.
    caution: float  # And this many times the rent to expect in the next turn.
    steps_max: int  # Homes and redemptions in one turn.
    mortgages: bool  # Whether it mortgages loose squares to build.
    daring: float  # Above 0, it keeps no reserve: each home's rent, times this, is set against its risk.
    waits_in_jam: bool


class Trading(Struct, frozen=True):
    markup: float  # It wants this part of their price on top, for squares that it gives up.
    share: float  # It wants to gain at least this much for each point that its partner gains.
    pause_rounds: int  # Between looks for a trade, while no square changes hands.
    bargains: bool  # Whether it sells and adds lots too, and offers no more than it must.


class Style(Struct, frozen=True):
    outlook: Outlook
    spending: Spending
    trading: Trading


PLAIN = Outlook(
    district_turns=56,
    loose_turns=45,
    hopes=(7, 7, 9, 9, 11, 12),
    further_hopes=1,
    soon=0.68,
    savings=0.5,
    luck=0.22,
    luck_per_wealth=0.77,
)
FARSIGHTED = Outlook(
    district_turns=70,
    loose_turns=38,
    hopes=(9, 9, 13, 12, 16, 16),
    further_hopes=0.6,
    soon=0.85,
    savings=0.35,
    luck=0.2,
    luck_per_wealth=0.7,
)

EASY = Style(
    PLAIN,
    Spending(reserve=0.35, caution=3, steps_max=2, mortgages=False, daring=0, waits_in_jam=False),
    Trading(markup=0.05, share=0.15, pause_rounds=12, bargains=False),
)
NORMAL = Style(
    PLAIN,
    Spending(reserve=0.1, caution=1.5, steps_max=60, mortgages=True, daring=0, waits_in_jam=True),
    Trading(markup=0.1, share=0.33, pause_rounds=5, bargains=False),
)
HARD = Style(
    FARSIGHTED,
    Spending(reserve=0.1, caution=1.5, steps_max=60, mortgages=True, daring=2, waits_in_jam=True),
    Trading(markup=0.03, share=0.5, pause_rounds=1, bargains=True),
)

STYLES = {"easy": EASY, "normal": NORMAL, "hard": HARD}
