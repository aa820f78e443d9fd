"""`moguls schema`: the JSON Schema of the wire messages."""

import click

from moguls.protocol.schema import Sender, schema_text


@click.command("schema")
@click.argument("sender", type=click.Choice(["client", "server"], case_sensitive=False), default="client")
def command(sender: Sender) -> None:
    """Print the JSON Schema of the messages that a client (the default) or the server sends."""
    click.echo(schema_text(sender), nl=False)
