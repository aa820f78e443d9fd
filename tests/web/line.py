"""The network between a browser and the server: a TCP proxy that can be cut, or fall silent."""

import socket
import threading
from contextlib import suppress


class Line:
    """The page is served at `url`. Use it in a `with`."""

    def __init__(self, port):
        self._port = port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._lock = threading.Lock()
        self._up = True
        self._ends = set()
        self._silent = set()

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.cut()
        _hang_up(self._listener)
        self._listener.close()

    def cut(self):
        """End every connection, and each new one until `mend`. Both sides notice."""
        with self._lock:
            self._up = False
            for end in self._ends:
                _hang_up(end)

    def stall(self):
        """Like `cut`, but neither side is told: the open connections never carry anything again."""
        with self._lock:
            self._up = False
            self._silent |= self._ends

    def mend(self):
        self._up = True

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=(near,), daemon=True).start()

    def _relay(self, near):
        with suppress(OSError), near, socket.create_connection(("127.0.0.1", self._port)) as far:
            with self._lock:
                if not self._up:
                    return
                self._ends |= {near, far}
            downward = threading.Thread(target=self._pump, args=(far, near), daemon=True)
            downward.start()
            self._pump(near, far)
            downward.join()
            with self._lock:
                self._ends -= {near, far}

    def _pump(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while chunk := source.recv(65536):
                if source not in self._silent:
                    sink.sendall(chunk)
        if source not in self._silent:
            _hang_up(sink)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
