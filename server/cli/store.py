"""`moguls store`: back a store up, compact it, or move it to PostgreSQL."""

from contextlib import closing
from pathlib import Path

import click

from moguls.server.store.interface import StoreError
from moguls.server.store.location import describe, postgres_url
from moguls.server.store.opening import require_postgres_extra
from moguls.server.store.sqlite import SqliteStore
from moguls.server.store.sqlite.backup import back_up


@click.group()
def command() -> None:
    """Back up an SQLite store, compact it, or copy it to PostgreSQL."""


@command.command()
@click.argument("sqlite_file")
@click.argument("backup_file")
def backup(sqlite_file: str, backup_file: str) -> None:
    """Back up an SQLite store, even while a server is using it.

    BACKUP_FILE must not exist yet. The backup is itself a store: `moguls serve --store BACKUP_FILE` runs it.
    """
    try:
        if postgres_url(sqlite_file) or postgres_url(backup_file):
            raise StoreError("This backs up one SQLite file to another. For PostgreSQL, use pg_dump.")
        back_up(Path(sqlite_file), Path(backup_file))
    except StoreError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Backed up {sqlite_file} to {backup_file}.")


@command.command()
@click.argument("sqlite_file")
def compact(sqlite_file: str) -> None:
    """Return an SQLite store's unused space to the disk.

    Only a file created by an earlier release needs this, and only once: afterwards the server frees space
    by itself. Stop the server first.
    """
    path = Path(sqlite_file)
    try:
        if postgres_url(sqlite_file):
            raise StoreError("This compacts an SQLite file. For PostgreSQL, use VACUUM FULL.")
        SqliteStore(path, read_only=True).close()  # Unlike a writer, it creates no missing file.
        before = path.stat().st_size
        with closing(SqliteStore(path)) as store:
            store.personal_data.compact()
    except StoreError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Compacted {sqlite_file} from {before:,} to {path.stat().st_size:,} bytes.")


@command.command()
@click.argument("sqlite_file")
@click.argument("url", metavar="POSTGRES_URL")
def copy(sqlite_file: str, url: str) -> None:
    """Copy an SQLite store to PostgreSQL, including running games.

    First stop the server that uses SQLITE_FILE. The file is not changed.
    """
    try:
        target = postgres_url(url)
        if target is None or postgres_url(sqlite_file):
            raise StoreError("Name the SQLite file first, and then a postgresql:// URL.")
        require_postgres_extra()
        from moguls.server.store.postgres.copying import copy_store

        copied = copy_store(Path(sqlite_file), target)
    except StoreError as error:
        raise click.ClickException(str(error)) from None
    click.echo(
        f"Copied {copied.live:,} live tables, {copied.finished:,} finished ones "
        f"and {copied.moves:,} moves to {describe(target)}."
    )
    if copied.unreadable:
        raise click.ClickException("\n".join(["These tables were left behind:", *copied.unreadable]))
