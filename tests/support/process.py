"""A real `moguls serve` in a process of its own."""

import json
import signal
import subprocess
import threading
import urllib.error
import urllib.request

from moguls.protocol.launcher import SERVE, environment_without_settings, spawn

TIMEOUT_S = 60
QUICK = ("--store", "memory", "--bot-delay", "0", "--rate", "0", "--per-address", "0")


class ServerProcess:
    """Use it in a `with`. `flags` come after QUICK, and so override it. `logs` has its lines, parsed."""

    def __init__(self, *flags, env=None, defaults=QUICK):
        self.flags = [*defaults, *map(str, flags)]
        self.env = environment_without_settings() | (env or {})
        self.port = 0
        self.logs = []
        self._changed = threading.Condition()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def http_url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def ws_url(self):
        return f"ws://127.0.0.1:{self.port}/ws"

    def start(self):
        """Start it, on the same port as before if it has run."""
        seen = len(self.logs)
        self.process = spawn([*SERVE, "--port", str(self.port), *self.flags], self.env, subprocess.PIPE)
        self._reading = True
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        try:
            self.port = self.wait_for("server.listening", after=seen)["port"]
        except BaseException:
            self.kill()
            raise

    def _read(self):
        try:
            with self.process.stdout as lines:
                for line in lines:
                    if line.endswith(b"\n"):
                        with self._changed:
                            self.logs.append(json.loads(line))
                            self._changed.notify_all()
        finally:
            with self._changed:
                self._reading = False
                self._changed.notify_all()

    def events(self, event, after=0, **fields):
        return [
            line for line in self.logs[after:] if line["event"] == event and fields.items() <= line.items()
        ]

    def wait_for(self, event, after=0, **fields):
        """The first log line of that event with those fields."""
        with self._changed:
            self._changed.wait_for(
                lambda: self.events(event, after, **fields) or not self._reading, TIMEOUT_S
            )
        found = self.events(event, after, **fields)
        assert found, f"no {event} {fields} in the log, which ends {self.logs[-5:]}"
        return found[0]

    def get(self, path, headers=None, data=None, method=None):
        """The status and the body. With `data` it is a POST, unless `method` says otherwise."""
        request = urllib.request.Request(self.http_url + path, data, headers or {}, method=method)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(request, timeout=TIMEOUT_S) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read()

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        status = self.process.wait(TIMEOUT_S)
        self._reader.join()
        return status

    def kill(self):
        self.stop(signal.SIGKILL)
