"""One guest's hold on the server: it dials, says hello, follows `moved`, and comes back after a loss."""

from abc import ABC, abstractmethod
from time import monotonic
from typing import Any
from urllib.parse import urljoin

from moguls.loadtest.plan import CannotRun
from moguls.loadtest.play.stage import Stage
from moguls.loadtest.wire import frames
from moguls.loadtest.wire.address import resolve
from moguls.loadtest.wire.link import Link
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


class Session(ABC):
    """`asked_at` is when the oldest question went out that nothing has followed yet."""

    def __init__(self, stage: Stage, codec: Codec, turn: int, slow: bool) -> None:
        self.stage = stage
        self.codec = codec
        self.slow = slow
        self.url = ""
        self.link: Link | None = None
        self.greeted = self.gone = self.was_moved = False
        self.asked_at: float | None = None
        self.failures = 0
        self.hindrance = ""
        self._turn = turn
        self._muted: Link | None = None

    @abstractmethod
    def opened(self) -> None: ...

    @abstractmethod
    def received(self, payload: bytes) -> None: ...

    @abstractmethod
    def detached(self) -> None:
        """The link is no more."""

    @abstractmethod
    def give_up(self, why: str) -> None: ...

    def dial(self, url: str | None = None) -> None:
        """Without `url`, try the next of the plan's: the node that we were at may be gone."""
        if self.gone:
            return
        urls = self.stage.plan.urls
        self._turn += 1
        self.url, self.was_moved = url or urls[self._turn % len(urls)], url is not None
        self.asked_at = monotonic()
        try:
            self.link = Link(self.stage.loop, resolve(self.url), self, self.codec.subprotocol, self.slow)
        except CannotRun as error:
            self.lost(CloseCode.LOST, str(error))

    def send(self, message: dict[str, Any]) -> None:
        if self.link is not None:
            self.link.send(self.codec.encode(message), frames.TEXT if self.codec.text else frames.BINARY)

    def ask(self, message: dict[str, Any]) -> None:
        """Send, and treat the link as dead if nothing comes back."""
        self.asked_at = self.asked_at or monotonic()
        self.send(message)

    def follow(self, url: str) -> None:
        self.stage.tally.counts["moved"] += 1
        self.hindrance = f"moved to {url}"
        self.redial(urljoin(self.url, url))

    def redial(self, url: str | None = None) -> None:
        if link := self._detach():
            link.close(CloseCode.GOING_AWAY)
        self.stage.loop.call_later(self.stage.backoff_s(self.failures), lambda: self.dial(url))
        self.failures += 1

    def lost(self, code: int, why: str) -> None:
        self.link = None
        if self.gone:
            return
        if code in _FAULT_CODES and self.greeted and not self.slow:
            self.give_up(f"the server ended a connection with {why}")
            return
        if self.greeted:
            self.stage.tally.counts["slow_readers_dropped" if self.slow else "connections_lost"] += 1
        else:
            self.stage.tally.retries[why] += 1
        self.hindrance = why
        self.redial()

    def check_link(self, now: float) -> None:
        """A busy node still talks to someone, so it is given longer than one that is wholly silent."""
        if self.asked_at is None or self.link is None or self.slow:
            return
        heard_at = max(self.asked_at, self.stage.heard_at.get(self.url, 0))
        longest_s = max(self.stage.plan.patience_s / 3, _NODE_SILENCE_S)
        if now - heard_at > _NODE_SILENCE_S * (1 + self.failures // 8) or now - self.asked_at > longest_s:
            self.link.reset()
            self.lost(CloseCode.LOST, "no answer")

    def reset(self, back_in_s: float | None) -> None:
        """Drop the link with a TCP reset, for good if `back_in_s` is None."""
        if link := self._detach():
            link.reset()
            self._return(back_in_s)

    def fall_silent(self, back_in_s: float | None) -> None:
        """Leave the link open but dead. Coming back takes a new one, which must replace it."""
        if link := self._detach():
            link.mute()
            if self._muted is not None:
                self._muted.reset()
            self._muted = link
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
        if link := self._detach():
            link.close()

    def _return(self, back_in_s: float | None) -> None:
        if back_in_s is None:
            self.gone = True
        else:
            self.stage.loop.call_later(back_in_s, self.dial)

    def _detach(self) -> Link | None:
        link, self.link = self.link, None
        self.greeted = False
        self.asked_at = None
        self.detached()
        return link
