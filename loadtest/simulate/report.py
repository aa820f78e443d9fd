"""A simulation's results as one HTML page, for someone who designs boards."""

from collections import Counter

from moguls.engine.bots.value.odds import landing_odds
from moguls.loadtest.charts import Markup, bar_chart, figures, grid, page, paragraph, section, table
from moguls.loadtest.simulate.summary import WIN_HEADINGS, Summary

_LENGTH_BARS = 12


def render(summary: Summary) -> str:
    """The tally must be a detailed one."""
    setup, tally, rules = summary.setup, summary.tally, summary.setup.rules
    limit = f"a limit of {rules.round_limit} rounds" if rules.round_limit else "no round limit"
    return page(
        "Moguls simulation",
        paragraph(
            f"{', '.join(setup.bots)}, with seats rotated. Seed {setup.seed}, "
            f"${rules.start_cash:,} to start, {limit}, jackpot {'on' if rules.jackpot else 'off'}, "
            f"board {setup.board.digest[:12]}."
        ),
        figures(
            {
                "Games": f"{tally.games:,}",
                "Finished": f"{tally.finished / tally.games:.1%}",
                "Median rounds": tally.length_at(0.5) if tally.finished else "none finished",
                "Rounds a second": f"{tally.rounds / summary.seconds:,.0f}",
            }
        ),
        section(
            "Wins",
            paragraph("Shares are of all games. Par is the share that a bot's seats would win among equals."),
            table(WIN_HEADINGS, summary.win_rows()),
        ),
        _lengths(summary),
        _returns(summary),
        _landings(summary),
    )


def _lengths(summary: Summary) -> Markup:
    tally = summary.tally
    bars: Counter[str] = Counter()
    if tally.finished:
        usual = tally.length_at(0.98)  # The few longest games share a bar, or they would flatten the rest.
        width = next(step for step in (1, 2, 5, 10, 20, 50, 100, usual) if step * _LENGTH_BARS >= usual)
        for rounds in range(min(tally.lengths), max(tally.lengths) + 1):
            first = (rounds - 1) // width * width + 1
            if first > usual:
                label = f"over {-(-usual // width) * width}"
            else:
                label = f"{first} to {first + width - 1}" if width > 1 else str(first)
            bars[label] += tally.lengths[rounds]
    if tally.cut_short:
        bars["unfinished"] = tally.cut_short.total()
    shares = {label: round(100 * games / tally.games, 1) for label, games in bars.items()}
    chart = bar_chart("Games, by their number of rounds", shares, "%")
    return section("Game lengths", paragraph(summary.endings()), grid(chart))


def _returns(summary: Summary) -> Markup:
    board, tally = summary.setup.board, summary.tally
    names = {district.id: f"{district.id}. {district.name}" for district in board.districts}
    groups: dict[str, list[int]] = {name: [] for name in names.values()}
    for square in board.squares:
        if square.price:
            groups.setdefault(names.get(square.district, f"{square.kind.title()}s"), []).append(square.at)
    rent = {name: sum(tally.rent[at] for at in group) / tally.games for name, group in groups.items()}
    spent = {name: sum(tally.spent[at] for at in group) / tally.games for name, group in groups.items()}
    returns = {name: round(rent[name] / spent[name], 2) if spent[name] else 0 for name in groups}
    return section(
        "Return by district",
        paragraph(
            "Spent is what the bank was paid for squares and buildings, less what it paid for buildings. "
            "A district that is built up late has less time to earn."
        ),
        grid(
            bar_chart("Rent for each dollar spent, $", returns),
            table(
                ("District", "Spent a game", "Rent a game", "Return"),
                [
                    (name, f"${spent[name]:,.0f}", f"${rent[name]:,.0f}", f"{returns[name]:.2f}")
                    for name in groups
                ],
            ),
        ),
    )


def _landings(summary: Summary) -> Markup:
    board, tally = summary.setup.board, summary.tally
    odds = landing_odds(board)
    rolls = tally.landings.total() + tally.jammings.total() or 1
    places = [
        (f"{square.at}. {square.name}", tally.landings[square.at] / rolls, odds.per_roll[square.at])
        for square in board.squares
    ]
    places.append(("Sent to the Traffic Jam", tally.jammings.total() / rolls, odds.jammed))
    return section(
        "Landing odds",
        paragraph(
            "Where rolls that move a token end, after cards. The computed odds are for an endless game in "
            "which the toll is paid at once; real games start on Payday, and players wait in the Traffic Jam."
        ),
        grid(
            bar_chart("Rolls that ended on each square", {name: 100 * seen for name, seen, _ in places}, "%"),
            table(
                ("Square", "Seen", "Computed"),
                [(name, f"{seen:.2%}", f"{computed:.2%}") for name, seen, computed in places],
            ),
        ),
    )
