"""The tuning commands. They print what they find; `engine/bots/styles.py` is changed by hand."""

from itertools import islice

import click

from moguls.engine.bots import LEVELS
from moguls.engine.bots.styles import STYLES
from moguls.loadtest.simulate.lineup import BadBot, parse_lineup
from moguls.loadtest.simulate.match import Setup
from moguls.loadtest.simulate.tuning.comparing import effects, parse_value
from moguls.loadtest.simulate.tuning.fitting import fit, samples_from

TUNING_SEEDS = click.IntRange(0, 999)
"""The published figures come from seeds outside this range."""


def _lineup(context: click.Context, option: click.Parameter, text: str) -> tuple[str, ...]:
    try:
        bots = parse_lineup(text)
    except BadBot as error:
        raise click.BadParameter(str(error)) from None
    if bots[0] not in LEVELS:
        raise click.BadParameter(f"the first bot is the one to tune, so it must be {' or '.join(LEVELS)}")
    return bots


_bots = click.option(
    "--bots", default="hard,normal,normal,normal", callback=_lineup, help="The first is the one to tune."
)
_games = click.option("--games", type=click.IntRange(min=1), default=1000, help="How many deals of dice.")
_seed = click.option("--seed", type=TUNING_SEEDS, default=1)


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Tune a level by self-play."""


@main.command("compare")
@_bots
@_games
@_seed
@click.option(
    "--try",
    "tried",
    type=(str, str, str),
    multiple=True,
    required=True,
    metavar="FIELD A B",
    help="Two values in JSON, as in: --try trading.share 0.3 0.7. May be repeated.",
)
def compare_values(
    bots: tuple[str, ...], games: int, seed: int, tried: tuple[tuple[str, str, str], ...]
) -> None:
    """Measure what changing each field from A to B does to the win share."""
    try:
        trials = {path: (parse_value(path, one), parse_value(path, other)) for path, one, other in tried}
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--try") from None
    share, found = effects(Setup(bots, seed), STYLES[bots[0]], trials, range(games))
    click.echo(f"{bots[0]} won {share:.1%} of {2 * games:,} games.")
    for path, (gain, spread) in found.items():
        one, other = trials[path]
        click.echo(f"{path} from {one} to {other}: {gain:+.1%} (standard error {spread:.1%})")


@main.command("fit")
@_bots
@_games
@_seed
@click.option("--steps", type=click.IntRange(min=1), default=6, help="How often to improve the fit.")
def fit_outlook(bots: tuple[str, ...], games: int, seed: int, steps: int) -> None:
    """Find the outlook whose chances best foretell the winners."""
    setup = Setup(bots, seed)
    samples = [sample for number in range(games) for sample in samples_from(setup, number)]
    if not samples:
        raise click.ClickException("no game gave a position and a winner; raise --games")
    for outlook, loss in islice(fit(STYLES[bots[0]].outlook, samples), steps + 1):
        click.echo(f"log loss {loss:.4f}: {outlook}")


if __name__ == "__main__":
    main()
