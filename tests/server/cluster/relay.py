"""A node's own line to the database, which a test can break."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

from tests.server.store.postgres import shared_postgres


class Relay(socketserver.ThreadingTCPServer):
    """While `loses_answers()` is true, what the database says is lost, and its connection with it."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Line)
        self.database_port = shared_postgres().port
        self.passing = threading.Event()
        self.mend()

    def cut(self):
        """As in a partition, nothing is refused or reset, and what was sent arrives once it is mended."""
        self.passing.clear()

    def mend(self):
        self.loses_answers = lambda: False
        self.passing.set()

    def url(self, direct_url):
        return direct_url.replace(f":{self.database_port}/", f":{self.server_address[1]}/")


class _Line(socketserver.BaseRequestHandler):
    def handle(self):
        node, relay = self.request, self.server
        with suppress(OSError), socket.create_connection(("127.0.0.1", relay.database_port)) as database:
            while True:
                speaker = select.select([node, database], [], [])[0][0]
                relay.passing.wait()
                data = speaker.recv(65536)
                if not data or (speaker is database and relay.loses_answers()):
                    return
                (database if speaker is node else node).sendall(data)


@contextmanager
def relay():
    with Relay() as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server
        finally:
            server.mend()
            server.shutdown()
