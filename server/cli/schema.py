"""`moguls schema`: the wire messages, described for validators and code generators."""

from typing import Literal

import click

from moguls.protocol.asyncapi import asyncapi_text
from moguls.protocol.schema import Sender, schema_text


@click.command("schema")
@click.argument(
    "which", type=click.Choice(["client", "server", "asyncapi"], case_sensitive=False), default="client"
)
def command(which: Sender | Literal["asyncapi"]) -> None:
    """Print the JSON Schema of the protocol's messages.

    `client` (the default) and `server` each print the messages that this side sends. `asyncapi` prints an
    AsyncAPI 3 document that has both.
    """
    click.echo(asyncapi_text() if which == "asyncapi" else schema_text(which), nl=False)
