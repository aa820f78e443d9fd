"""A client that connects, follows `moved`, reconnects after a loss, and can fake a loss of its own."""

from abc import ABC, abstractmethod
from time import perf_counter
from typing import Any
from urllib.parse import urljoin

from moguls.loadtest.net.address import other_loopback, resolve
from moguls.loadtest.net.connection import RawConnection
from moguls.loadtest.plan import CannotRun, Fault
from moguls.loadtest.play.context import LoadContext
from moguls.protocol import frames
from moguls.protocol.codec import Codec
from moguls.protocol.errors import CloseCode

_NODE_SILENCE_S = 2
_FAULT_CODES = (
    CloseCode.PROTOCOL_ERROR,
    CloseCode.WRONG_FRAME_TYPE,
    CloseCode.BAD_TEXT,
    CloseCode.POLICY,
    CloseCode.TOO_BIG,
    CloseCode.SERVER_FAULT,
)


class ReconnectingClient(ABC):
    """`asked_at` is when the oldest unanswered request was sent. `gone` means that it will not return."""

    def __init__(self, context: LoadContext, codec: Codec, url_index: int, slow: bool) -> None:
        self.context = context
        self.codec = codec
        self.slow = slow
        self.url = ""
        self.connection: RawConnection | None = None
        self.greeted = self.gone = self.was_moved = False
        self.asked_at: float | None = None
        self.failures = 0
        self.last_error = ""
        self._url_index = url_index
        # An address of its own keeps it clear of the limits that the greedy client meets.
        self._source = other_loopback() if Fault.GREEDY in context.plan.faults else None
        self._muted: RawConnection | None = None

    @abstractmethod
    def opened(self) -> None: ...

    @abstractmethod
    def received(self, payload: bytes) -> None: ...

    @abstractmethod
    def detached(self) -> None:
        """The connection has ended, or has been given up."""

    @abstractmethod
    def give_up(self, why: str) -> None: ...

    def connect(self, url: str | None = None) -> None:
        """Without `url`, try the plan's next URL, since the last node may be gone."""
        if self.gone:
            return
        urls = self.context.plan.urls
        self._url_index += 1
        self.url, self.was_moved = url or urls[self._url_index % len(urls)], url is not None
        self.asked_at = perf_counter()
        try:
            address = resolve(self.url)
            source = self._source if address.is_ipv4_loopback else None
            self.connection = RawConnection(
                self.context.loop, address, self, self.codec.subprotocol, self.slow, source
            )
        except CannotRun as error:
            self.lost(CloseCode.LOST, str(error))

    def send(self, message: dict[str, Any]) -> None:
        if self.connection is not None:
            self.connection.send(
                self.codec.encode(message), frames.TEXT if self.codec.text else frames.BINARY
            )

    def ask(self, message: dict[str, Any]) -> None:
        """Send, and treat the connection as dead if nothing comes back."""
        self.asked_at = self.asked_at or perf_counter()
        self.send(message)

    def follow(self, url: str) -> None:
        self.context.tally.counts["moved"] += 1
        self.last_error = f"moved to {url}"
        self.reconnect(urljoin(self.url, url))

    def reconnect(self, url: str | None = None) -> None:
        if connection := self._detach():
            connection.close(CloseCode.GOING_AWAY)
        self.context.loop.call_later(self.context.backoff_s(self.failures), lambda: self.connect(url))
        self.failures += 1

    def lost(self, code: int, why: str) -> None:
        self.connection = None
        if self.gone:
            return
        if code in _FAULT_CODES and self.greeted and not self.slow:
            self.give_up(f"the server ended a connection with {why}")
            return
        if self.greeted:
            self.context.tally.counts["slow_readers_dropped" if self.slow else "connections_lost"] += 1
        else:
            self.context.tally.retries[why] += 1
        self.last_error = why
        self.reconnect()

    def check_connection(self, now: float) -> None:
        """Drop an unanswered connection. A node that still answers others is only busy, and gets longer."""
        if self.asked_at is None or self.connection is None or self.slow:
            return
        heard_at = max(self.asked_at, self.context.heard_at.get(self.url, 0))
        longest_s = max(self.context.plan.patience_s / 3, _NODE_SILENCE_S)
        if now - heard_at > _NODE_SILENCE_S * (1 + self.failures // 8) or now - self.asked_at > longest_s:
            self.connection.reset()
            self.lost(CloseCode.LOST, "no answer")

    def reset(self, back_in_s: float | None) -> None:
        """Drop the connection with a TCP reset, for good if `back_in_s` is None."""
        if connection := self._detach():
            connection.reset()
            self._return(back_in_s)

    def fall_silent(self, back_in_s: float | None) -> None:
        """Leave the connection open but dead. Coming back takes a new one, which must replace it."""
        if connection := self._detach():
            connection.mute()
            if self._muted is not None:
                self._muted.reset()
            self._muted = connection
            self._return(back_in_s)

    @property
    def is_silent(self) -> bool:
        return self._muted is not None

    def end_silence(self) -> None:
        if self._muted is not None:
            self._muted.reset()
            self._muted = None

    def close(self) -> None:
        self.gone = True
        self.end_silence()
        if connection := self._detach():
            connection.close()

    def _return(self, back_in_s: float | None) -> None:
        if back_in_s is None:
            self.gone = True
        else:
            self.context.loop.call_later(back_in_s, self.connect)

    def _detach(self) -> RawConnection | None:
        connection, self.connection = self.connection, None
        self.greeted = False
        self.asked_at = None
        self.detached()
        return connection
