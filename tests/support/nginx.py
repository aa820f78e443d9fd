"""A real nginx in a process of its own."""

import socket
import subprocess
from contextlib import contextmanager

from tests.support.waiting import eventually

AROUND = """
    pid nginx.pid; error_log stderr; events {}
    http {
        access_log off; client_body_temp_path a; proxy_temp_path b;
        fastcgi_temp_path c; scgi_temp_path d; uwsgi_temp_path e;
        include moguls.conf;
    }
"""


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running_nginx(program, folder, site, port):
    """`site` goes into its `http` block, and listens on `port`."""
    (folder / "moguls.conf").write_text(site)
    (folder / "nginx.conf").write_text(AROUND)
    command = [program, "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf", "-g", "daemon off;"]
    with subprocess.Popen(command) as process:
        try:
            eventually(lambda: process.poll() is not None or is_open(port))
            yield
        finally:
            process.terminate()
