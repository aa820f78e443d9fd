"""PostgreSQL, two Moguls nodes and nginx on one address, until Ctrl-C. Their data goes when they stop."""

import os
import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import click
from postgres import find_programs, free_port, temporary_postgres
from processes import Service, exit_on_signals, is_listening, node

RESTART_AFTER_S = 10  # Long enough to see the other node take over.


@click.command(help=__doc__)
@click.option("--port", type=click.IntRange(1, 65535), default=8000, envvar="MOGULS_PORT", show_default=True)
def main(port: int) -> None:
    programs, nginx = find_programs(), shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if programs is None or nginx is None:
        raise click.ClickException("This needs PostgreSQL and nginx: apt-get install postgresql nginx")
    if is_listening(port):
        raise click.ClickException(f"Port {port} is in use. Name another with --port or MOGULS_PORT.")
    exit_on_signals()

    with ExitStack() as running:
        store, nodes = running.enter_context(temporary_postgres(programs)).url(), {}
        for number in (1, 2):
            flags = f"--advertise=ws://127.0.0.1:{port}/node/{number}/ws", "--trusted-proxy=127.0.0.1"
            nodes[number] = running.enter_context(node(store, free_port(), *flags))
            introduce(number, nodes[number])
        folder = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="moguls-nginx-")))
        proxy = running.enter_context(proxy_for(nodes, port, nginx, folder))
        click.echo(f"Play at http://127.0.0.1:{port}/ and try killing a node. Ctrl-C stops all.", err=True)
        while proxy.process.poll() is None:
            restart_ended(nodes)
            time.sleep(0.2)
        raise click.ClickException("nginx has stopped.")


def introduce(number: int, service: Service) -> None:
    click.echo(f"Node {number} is process {service.process.pid}, on port {service.port}.", err=True)


def proxy_for(nodes: dict[int, Service], port: int, nginx: str, folder: Path) -> Service:
    conf = Path(__file__).with_name("nginx.conf").read_text()
    for number, service in nodes.items():
        conf = conf.replace(f":800{number}", f":{service.port}")
    (folder / "nginx.conf").write_text(conf.replace("listen 8000", f"listen 127.0.0.1:{port}"))
    folder.chmod(0o711)
    directives = "daemon off; user nobody nogroup;" if os.geteuid() == 0 else "daemon off;"
    return Service([nginx, "-p", str(folder), "-c", "nginx.conf", "-e", "stderr", "-g", directives], port, {})


def restart_ended(nodes: dict[int, Service]) -> None:
    for number, service in nodes.items():
        if service.process.poll() is not None:
            click.echo(f"Node {number} has stopped, and starts again in {RESTART_AFTER_S} s.", err=True)
            time.sleep(RESTART_AFTER_S)
            service.start()
            introduce(number, service)


if __name__ == "__main__":
    main()
