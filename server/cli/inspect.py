"""`moguls inspect`: a stored table at any move, beside a running server."""

from contextlib import closing

import click

from moguls.engine.unsafe_text import printable
from moguls.server.cli.reading.position import NoSuchMove, as_document, as_rows, look_up
from moguls.server.observe.writing.formats import as_json
from moguls.server.store.interface import StoreError
from moguls.server.store.opening import describe, open_store
from moguls.server.table.saved.formats import Unreadable


@click.command("inspect")
@click.argument("table")
@click.argument("seq", type=click.IntRange(min=0), required=False)
@click.option(
    "--store",
    default="moguls.db",
    envvar="MOGULS_STORE",
    show_envvar=True,
    help="The server's SQLite file or postgresql:// URL.",
)
@click.option("--json", "as_data", is_flag=True, help="Print JSON.")
def command(table: str, seq: int | None, store: str, as_data: bool) -> None:
    """Show a stored game as it was after any move.

    TABLE is the table's id, and SEQ is the move's number; both appear in the log. Without SEQ, it shows the
    latest move. It is safe to run while the server is running, and shows no more than a spectator sees.
    """
    table = table.strip().lower()
    if store == "memory":
        raise click.ClickException("A `memory` store is inside its server. Look at /admin there instead.")
    try:
        with closing(open_store(store, read_only=True)) as opened:
            view = look_up(opened, table, seq) if table.isascii() and table.isalnum() else None
    except (StoreError, NoSuchMove) as error:
        raise click.ClickException(printable(str(error))) from None
    except Unreadable as error:
        raise click.ClickException(printable(f"Table {table} cannot be read: {error}.")) from None
    if view is None:
        sentence = (
            f"There is no table {table} in {describe(store)}. A closed lobby or an old game is not kept."
        )
        raise click.ClickException(printable(sentence))
    click.echo(as_json(as_document(view)) if as_data else "\n".join(map(printable, as_rows(view))).encode())
