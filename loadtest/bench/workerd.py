"""Opens a port and announces it as the other servers do, and then becomes `workerd`, serving on it."""

import json
import os
import socket

import click

from moguls.loadtest.bench.tools import PEERS


@click.command()
@click.argument("program")
@click.argument("folder")
@click.option("--port", type=int, required=True)
def command(program: str, folder: str, port: int) -> None:
    listener = socket.create_server(("127.0.0.1", port), backlog=socket.SOMAXCONN)
    listener.set_inheritable(True)
    click.echo(json.dumps({"event": "server.listening", "port": listener.getsockname()[1]}))
    places = f"--socket-fd=http={listener.fileno()}", f"--directory-path=disk={folder}"
    os.execv(program, [program, "serve", str(PEERS / "workerd.capnp"), *places])


if __name__ == "__main__":
    command()
