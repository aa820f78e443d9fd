"""A webhook's receiver on this machine, which checks each signature with the Standard Webhooks library."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

SECRET = "whsec_" + base64.b64encode(b"a secret for the tests' webhooks").decode()


class Receiver:
    """Use it in a `with`. It answers with `status`, or not at all while that is None.

    `attempts` has the id and the body of every request, and `taken` those that it answered with 204.
    """

    def __init__(self, status=204):
        self.status, self.attempts, self.taken = status, [], []
        self.closing = threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.receiver = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/hook"
        self.flags = "--webhook-url", self.url, "--webhook-secret", SECRET
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        body = Webhook(SECRET).verify(
            self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)
        )
        status = receiver.status
        receiver.attempts.append((self.headers["webhook-id"], body))
        if status is None:
            receiver.closing.wait()
            return
        if status == 204:
            receiver.taken.append((self.headers["webhook-id"], body))
        self.send_response(status)
        self.send_header("Location", receiver.url)
        self.end_headers()

    def log_message(self, *_):
        pass
