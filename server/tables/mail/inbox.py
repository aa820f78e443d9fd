"""A table's inbox. It hands out letters and deadlines in the order of their times."""

from math import inf

import trio
from trio.lowlevel import Abort, Task

from moguls.protocol.errors import ErrorCode
from moguls.server.playtime import PlayTime
from moguls.server.refusal import Refusal
from moguls.server.tables.mail.letters import Letter

INBOX_LETTERS = 128
_LONGEST_ALARM_S = 30.0  # An alarm cannot be taken back, and would keep a closed inbox in memory.


class Inbox:
    """`closed` is the code that senders get once nobody reads it any more."""

    __slots__ = ("_alarm_at", "_letters", "_playtime", "_reader", "_senders", "closed", "posted_at")

    def __init__(self, playtime: PlayTime) -> None:
        self._playtime = playtime
        self._letters: list[tuple[float, Letter]] = []
        self._reader: Task | None = None
        self._senders = trio.lowlevel.ParkingLot()
        self._alarm_at = inf
        self.closed: ErrorCode | None = None
        self.posted_at = 0.0  # Of the letter last received.

    def __len__(self) -> int:
        return len(self._letters)

    def post(self, letter: Letter) -> None:
        """Add a letter even past the bound. Only for those that each sender has one of."""
        if self.closed is None:
            self._letters.append((self._playtime.now(), letter))
            self._wake()

    def offer(self, letter: Letter) -> bool:
        """Add a letter if there is room."""
        if self.closed is not None or len(self._letters) >= INBOX_LETTERS:
            return False
        self.post(letter)
        return True

    async def send(self, letter: Letter) -> None:
        """Add a letter once there is room."""
        while not self.offer(letter):
            if self.closed is not None:
                raise Refusal(self.closed)
            await self._senders.park()

    async def receive(self, until: float) -> Letter | None:
        """The next letter; or None if `until` came first, or the inbox is closed.

        A letter that was in time stays in time, however late the table reads it.
        """
        if self._letters or until <= self._playtime.now():
            await trio.lowlevel.checkpoint()
        while self.closed is None:
            if self._letters:
                # An outage sets the time back, which can leave a letter dated ahead of it.
                if until < self._letters[0][0] and until <= self._playtime.now():
                    break
                self.posted_at, letter = self._letters.pop(0)
                if self._senders:
                    self._senders.unpark()
                return letter
            now = self._playtime.now()
            if until <= now:
                break
            if until < self._alarm_at:
                self._set_alarm(min(until, now + _LONGEST_ALARM_S))
            self._reader = trio.lowlevel.current_task()
            await trio.lowlevel.wait_task_rescheduled(self._abort)
        return None

    def close(self, code: ErrorCode) -> None:
        self.closed = self.closed or code
        self._senders.unpark_all()
        self._wake()

    def take_unread(self) -> list[Letter]:
        letters, self._letters = self._letters, []
        return [letter for _, letter in letters]

    def _set_alarm(self, when: float) -> None:
        if when < self._alarm_at:
            self._alarm_at = when
            self._playtime.ring_at(when, self._ring)

    def _ring(self) -> None:
        # An alarm that an earlier one has overtaken finds the next still ahead, and does nothing.
        if self._alarm_at <= self._playtime.now():
            self._alarm_at = inf
            self._wake()

    def _wake(self) -> None:
        if self._reader is not None:
            trio.lowlevel.reschedule(self._reader)
            self._reader = None

    def _abort(self, _: object) -> Abort:
        self._reader = None
        return Abort.SUCCEEDED
