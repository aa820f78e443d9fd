"""`moguls verify`: check that a finished game followed from its seed and the rules."""

import click

from moguls.engine.records import Record, verify_record
from moguls.engine.unsafe_text import printable
from moguls.server.cli.files import blaming
from moguls.server.cli.records import DOWNLOAD_TIMEOUT_S, read_record


@click.command("verify")
@click.argument("source", metavar="FILE_OR_URL")
@click.option("--commitment", metavar="HEX", help="The commitment that the table showed before the game.")
@click.option(
    "--entropy", metavar="TEXT", multiple=True, help="Entropy that you gave, which the seed must have."
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 3600),
    default=DOWNLOAD_TIMEOUT_S,
    metavar="SECONDS",
    help="The longest that a download may take.",
)
def command(source: str, commitment: str | None, entropy: tuple[str, ...], timeout: int) -> None:
    """Check a finished game's commitment, rolls and moves.

    Names the first thing that is wrong, and then exits with status 1.
    """
    with blaming(source):
        record = verify_record(read_record(source, timeout), seen_commitment=commitment, entropy=entropy)
    for line in _report(record, commitment is not None):
        click.echo(printable(line))


def _report(record: Record, compared: bool) -> list[str]:
    file = record.file
    assert file.result is not None and file.seed is not None and file.commitment is not None
    rolls = sum(move.notes.dice is not None for move in record.moves)
    cards = sum(len(move.notes.drew or ()) for move in record.moves)
    comparison = "the one that you saw" if compared else "compare it with the one that the table showed"
    return [
        f"Table {file.table} is verified.",
        f"  Commitment  {file.commitment.lower()} ({comparison})",
        f"  Entropy     from {len(file.seed.entropy)} of {len(file.players)} players",
        f"  Chance      the seats, {rolls:,} rolls and {cards:,} cards follow from the seed",
        f"  Moves       {len(record.moves):,}, all by the rules",
        f"  Won by      {', '.join(file.players[seat] for seat in file.result.winners)}",
    ]
