"""Pinging silent WebSockets, and giving up on dead ones. One task does it, so a ping wakes no other."""

from typing import Protocol

import trio

from moguls.protocol import frames
from moguls.protocol.errors import CloseCode

_LONGEST_TICK_S = 0.5
_PING_FRAME = frames.from_server(frames.PING, b"")


class Monitored(Protocol):
    silent_ticks: int  # It sets this to 0 whenever it hears from its peer.

    def send(self, frame: bytes) -> None: ...

    def close(self, code: int, cause: str) -> None: ...


class Heartbeat:
    """Pings after `interval_s` of silence, and gives up after `timeout_s` more. Each may come a tick early.

    It counts ticks and not seconds, so that a process that was frozen still reads the pong.
    """

    def __init__(self, interval_s: float = 15.0, timeout_s: float = 25.0) -> None:
        self.sockets: dict[Monitored, None] = {}  # Those that are being read. No other could hear a pong.
        self._tick_s = min(interval_s / 4, timeout_s / 4, _LONGEST_TICK_S)
        self._ping_at = interval_s // self._tick_s
        self._give_up_at = (interval_s + timeout_s) // self._tick_s

    async def run(self) -> None:
        due = trio.current_time()
        while True:
            await trio.sleep_until(due := max(due + self._tick_s, trio.current_time()))
            for socket in list(self.sockets):
                socket.silent_ticks = ticks = socket.silent_ticks + 1
                if ticks == self._ping_at:
                    socket.send(_PING_FRAME)
                elif ticks == self._give_up_at:
                    socket.close(CloseCode.GOING_AWAY, "no_heartbeat")
