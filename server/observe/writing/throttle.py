"""Bounds the lines that a client can cause at will, so that one flood hides nobody else's story."""

from collections import Counter

import structlog

from moguls.server.limits import Bucket, Buckets
from moguls.server.observe.writing.formats import Line

# The events that can come in floods, each with the field that tells its sources apart.
NOISY = {
    "admin.refused": "address",
    "connection.abandoned": "address",
    "connection.failed": "address",
    "connection.refused": "address",
    "hello.expired": "player",
    "hello.moved": "player",
    "hello.refused": "address",
    "library.message": "logger",
    "message.refused": "conn",
    "table.slow": "table",
    "webhook.failed": "cause",
}
_ALWAYS = frozenset({"player.resigned", "message.received", "message.sent"})
SOURCE_AT_ONCE, SOURCE_PER_S = 10, 0.1
EVENT_AT_ONCE, EVENT_PER_S = 100, 2
PLAYER_AT_ONCE, PLAYER_PER_S = 200, 1
REPORT_S = 10.0

_log = structlog.get_logger()


class Throttle:
    def __init__(self) -> None:
        self._noisy = {
            event: (Buckets(SOURCE_PER_S, SOURCE_AT_ONCE), Bucket(EVENT_PER_S, EVENT_AT_ONCE))
            for event in NOISY
        }
        self._players = Buckets(PLAYER_PER_S, PLAYER_AT_ONCE)
        # Only ever counted up, so the writer's thread can read it without a lock.
        self._skipped: Counter[str] = Counter()
        self._reported: Counter[str] = Counter()
        self._report_at = 0.0

    def allows(self, event: str, fields: Line, now: float) -> bool:
        if event in NOISY:
            by_source, overall = self._noisy[event]
            allowed = by_source.take(str(fields.get(NOISY[event])), now) and overall.take(now)
        elif "conn" in fields and "player" in fields and event not in _ALWAYS:
            allowed = self._players.take(fields["player"], now)
        else:
            return True
        if not allowed:
            self._skipped[event] += 1
        return allowed

    def report(self, now: float) -> None:
        """Say how many lines were left out since the last report, if that was long enough ago."""
        if now >= self._report_at:
            self._report_at = now + REPORT_S
            skipped = Counter(dict.copy(self._skipped))
            for event, lines in (skipped - self._reported).items():
                _log.warning("log.skipped", of=event, lines=lines)
            self._reported = skipped
