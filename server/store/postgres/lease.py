"""A node's right to run tables, which it must keep renewing. The database's clock decides when it ends."""

import secrets
import time
from collections.abc import Sequence
from typing import Any, LiteralString

from moguls.server.store.interface import StoreError
from moguls.server.store.postgres.database import Database

LEASE_S = 5.0

_UNTIL = "now() + make_interval(secs => %s)"


class Lease:
    """One row of `moguls.nodes`. Once `revoked` it is of no more use, and the node takes a new one."""

    def __init__(self, database: Database, seconds: float) -> None:
        self._database, self._seconds = database, seconds
        asked_at = time.monotonic()
        # A failover can lose this row and give its epoch to another lease, whose numbers must not fit ours.
        self._attempted = self._confirmed = secrets.randbits(48)
        [(epoch,)] = database.run(
            f"INSERT INTO moguls.nodes (expires, last_attempt) VALUES ({_UNTIL}, %s) RETURNING epoch",
            [seconds, self._confirmed],
        )
        self.epoch: int = epoch
        self.revoked = False
        self._renewed_at = self._steady_since = asked_at

    @property
    def certain(self) -> bool:
        """Whether the lease cannot have run out yet."""
        return not self.revoked and time.monotonic() < self._renewed_at + self._seconds

    def write(self, database: Database, call: LiteralString, values: Sequence[object]) -> Any:
        """The result of an SQL `call` that takes the epoch, the attempt's number, and then `values`.

        It is not made in a database that lacks an earlier write, as a promoted standby may: the tables would
        go on from moves that the journal does not have. Then, or if it returns NULL, the lease is given up.
        """
        self._attempted += 1
        [(result,)] = database.run(
            f"SELECT (SELECT {call} FROM moguls.nodes WHERE epoch = %s AND last_attempt >= %s::int8)",
            [self.epoch, self._attempted, *values, self.epoch, self._confirmed],
        )
        if result is None:
            self.give_up()
        else:
            self._confirmed = self._attempted
        return result

    def renew(self, report: bytes | None = None) -> None:
        """Extend the lease, even a late one that nobody has revoked, and leave a `report` for other nodes."""
        asked_at = time.monotonic()
        try:
            renewed = self._database.run(
                f"UPDATE moguls.nodes SET expires = {_UNTIL}, report = coalesce(%s, report)"
                " WHERE epoch = %s RETURNING 1",
                [self._seconds, report, self.epoch],
            )
        except StoreError:
            self._steady_since = float("inf")
            raise
        now = time.monotonic()
        if self._steady_since > now or now - self._renewed_at > self._seconds / 2:
            self._steady_since = now
        self._renewed_at = asked_at
        self.revoked |= not renewed

    def revoke_expired(self) -> list[int]:
        """Free the tables of the nodes that have stopped renewing, and return those nodes' epochs.

        After an outage every lease has expired, through no fault of its node. So a node judges the others
        only once it has itself been in touch for a whole lease, in which time they could have renewed too.
        """
        if not self.certain or self._renewed_at - self._steady_since < self._seconds:
            return []
        return list(self._database.run("SELECT moguls.revoke(NULL)")[0][0])

    def others(self) -> list[tuple[int, float, bytes]]:
        """For each other node: its epoch, the seconds since it last renewed, and its report."""
        return self._database.run(
            "SELECT epoch, %s - date_part('epoch', expires - now()), report FROM moguls.nodes"
            " WHERE epoch <> %s AND report IS NOT NULL",
            [self._seconds, self.epoch],
        )

    def give_up(self) -> None:
        self.revoked = True
        self._database.run("SELECT moguls.revoke(%s)", [self.epoch])
