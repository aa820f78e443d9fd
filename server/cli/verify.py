"""`moguls verify`: check that a finished game followed from its seed and the rules."""

import http.client
import queue
import threading
import urllib.error
import urllib.request

import click

from moguls.engine import BadFile
from moguls.engine.reading import printable
from moguls.engine.records import MAX_RECORD_BYTES, Record, verify_record
from moguls.server.cli.files import blaming, read_file

_MAX_ERROR_BYTES = 200


@click.command("verify")
@click.argument("source", metavar="FILE_OR_URL")
@click.option("--commitment", metavar="HEX", help="The commitment that the table showed before the game.")
@click.option(
    "--entropy", metavar="TEXT", multiple=True, help="Entropy that you gave, which the seed must have."
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 3600),
    default=30,
    metavar="SECONDS",
    help="The longest that a download may take.",
)
def command(source: str, commitment: str | None, entropy: tuple[str, ...], timeout: int) -> None:
    """Check a finished game's commitment, rolls and moves.

    Names the first thing that is wrong, and then exits with status 1.
    """
    with blaming(source):
        is_url = source.lower().startswith(("http://", "https://"))
        data = _download(source, timeout) if is_url else read_file(source, MAX_RECORD_BYTES)
        record = verify_record(data, seen_commitment=commitment, entropy=entropy)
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


def _download(url: str, timeout_s: int) -> bytes:
    """A socket's timeout starts again with every byte, so the whole download is timed from outside."""
    outcome: queue.SimpleQueue[bytes | BadFile] = queue.SimpleQueue()
    threading.Thread(target=lambda: outcome.put(_fetch(url, timeout_s + 1)), daemon=True).start()
    try:
        fetched = outcome.get(timeout=timeout_s)
    except queue.Empty:
        raise BadFile("", f"the download did not finish in {timeout_s} s") from None
    if isinstance(fetched, BadFile):
        raise fetched
    return fetched


def _fetch(url: str, timeout_s: int) -> bytes | BadFile:
    try:
        try:
            with urllib.request.urlopen(url, timeout=timeout_s) as response:
                data: bytes = response.read(MAX_RECORD_BYTES + 1)
                cut_short = response.length and len(data) <= MAX_RECORD_BYTES
            return BadFile("", "the download broke off") if cut_short else data
        except urllib.error.HTTPError as refusal:
            with refusal:
                said = " ".join(refusal.read(_MAX_ERROR_BYTES).decode(errors="replace").split())
            return BadFile("", f"the server answered {refusal.code}: {said or refusal.reason}")
    except (OSError, ValueError, http.client.HTTPException) as error:
        return BadFile("", f"cannot be downloaded: {getattr(error, 'reason', error)}")
