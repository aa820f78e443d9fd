"""PostgreSQL, two Moguls nodes and nginx on one address, until Ctrl-C. Their data goes when they stop."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import click
from postgres import Postgres, find_programs, free_port

START_S = 60


@click.command(help=__doc__)
@click.option("--port", type=click.IntRange(1, 65535), default=8000, envvar="MOGULS_PORT", show_default=True)
def main(port: int) -> None:
    programs, nginx = find_programs(), shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if programs is None or nginx is None:
        raise click.ClickException("This needs PostgreSQL and nginx: apt-get install postgresql nginx")
    if is_listening(port):
        raise click.ClickException(f"Port {port} is in use. Name another with --port or MOGULS_PORT.")
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit())

    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="moguls-cluster-")))
        folder.chmod(0o711)
        database = Postgres(programs, folder / "postgres")
        running.callback(database.stop)
        database.start()

        conf = Path(__file__).with_name("nginx.conf").read_text()
        for number in (1, 2):
            node_port = free_port()
            conf = conf.replace(f":800{number}", f":{node_port}")
            settings = {
                "MOGULS_STORE": database.url(),
                "MOGULS_PORT": str(node_port),
                "MOGULS_ADVERTISE": f"ws://127.0.0.1:{port}/node/{number}/ws",
                "MOGULS_TRUSTED_PROXY": "127.0.0.1",
            }
            node = start(running, [sys.executable, "-m", "moguls.server", "serve"], node_port, settings)
            click.echo(f"Node {number} is process {node.pid}, on port {node_port}.", err=True)

        (folder / "nginx.conf").write_text(conf.replace("listen 8000", f"listen 127.0.0.1:{port}"))
        as_user = "user nobody nogroup;" if os.geteuid() == 0 else ""
        command = [
            nginx,
            "-p",
            str(folder),
            "-c",
            "nginx.conf",
            "-e",
            "stderr",
            "-g",
            f"daemon off; {as_user}",
        ]
        proxy = start(running, command, port, {})
        click.echo(f"Play at http://127.0.0.1:{port}/ and try killing a node. Ctrl-C stops all.", err=True)
        proxy.wait()


def start(
    running: ExitStack, command: list[str], port: int, settings: dict[str, str]
) -> subprocess.Popen[bytes]:
    """Start a process, wait until it listens, and have `running` stop it."""
    process = running.enter_context(
        subprocess.Popen(command, env=os.environ | settings, start_new_session=True)
    )
    running.callback(process.terminate)
    deadline = time.monotonic() + START_S
    while not is_listening(port):
        if process.poll() is not None or time.monotonic() > deadline:
            raise click.ClickException(f"This did not start: {' '.join(command)}")
        time.sleep(0.1)
    return process


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


if __name__ == "__main__":
    main()
