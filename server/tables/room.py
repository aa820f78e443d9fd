"""What a table has in every phase: its head, the people present, and its way to the store."""

import time
from collections.abc import Callable, Sequence
from math import inf

import msgspec
import structlog

from moguls.engine import Board, commitment, seat_colour
from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Listing, SeatInfo, ServerMessage, TableInfo
from moguls.server.connection import Connection, broadcast
from moguls.server.refusal import Refusal
from moguls.server.services import Services
from moguls.server.store.interface import SaveTable, Write
from moguls.server.table.saved.formats import Head, Member, pack
from moguls.server.tables.mail.inbox import Inbox
from moguls.server.tables.mail.letters import Visit

_log = structlog.get_logger()


class Fenced(Exception):
    """Another node runs this table now."""


def listing_of(head: Head, spectators: int = 0) -> Listing:
    names = {member.player: member.name for member in head.members}
    host = names.get(head.host or "") or next(iter(names.values()), "")
    return Listing(head.table, head.status, host, len(names), spectators, head.settings, head.quick)


def seats_of(head: Head, is_absent: Callable[[Member], bool]) -> list[SeatInfo]:
    return [
        SeatInfo(
            member.player,
            member.name,
            member.bot is not None or not is_absent(member),
            member.bot,
            member.entropy,
            member.seat,
            None if member.seat is None else seat_colour(member.seat),
        )
        for member in head.in_seat_order()
    ]


class Room:
    def __init__(
        self, head: Head, board: Board, services: Services, inbox: Inbox, publish: Callable[[Listing], None]
    ) -> None:
        self.head = head
        self.board = board
        self.services = services
        self.seq = 0
        self.visits: dict[Connection, Visit] = {}
        self.seated: dict[str, Visit] = {}  # By player, the members who are present.
        self.grace_ends: dict[str, float] = {}  # By player, the members whose return is awaited.
        self.starts_at = inf  # When a quick match begins.
        self.announce_at = inf  # When to tell of spectators, whose comings and goings are batched.
        self.changed_at = self.last_left_at = services.playtime.now()
        self._inbox = inbox
        self._publish = publish

    def log(self, event: str, level: str = "info", /, **fields: object) -> None:
        getattr(_log, level)(event, table=self.head.table, seq=self.seq, **fields)

    def member(self, player: str) -> Member | None:
        return next((member for member in self.humans() if member.player == player), None)

    def humans(self) -> list[Member]:
        """The players whose seat is here."""
        return [member for member in self.head.members if member.bot is None and not member.released]

    def require_seated(self, visit: Visit) -> Member:
        if visit.watching or (member := self.member(visit.client.player)) is None:
            raise Refusal(ErrorCode.NOT_SEATED)
        return member

    def release(self, member: Member) -> None:
        """End a player's or a bot's part in this table. The host's role passes to the next to have come."""
        if self.head.status == "lobby":
            self.head.members.remove(member)
        else:
            member.released = True
        self.grace_ends.pop(member.player, None)
        if self.head.host == member.player:
            self.head.host = next((human.player for human in self.humans()), None)

    def seats(self) -> list[SeatInfo]:
        return seats_of(self.head, lambda member: member.player not in self.seated)

    def info(self) -> TableInfo:
        head = self.head
        wait_s = self.starts_at - self.services.playtime.now()
        return TableInfo(
            table=head.table,
            status=head.status,
            settings=head.settings,
            seats=self.seats(),
            spectators=self.spectators,
            commitment=commitment(head.secret),
            host=head.host,
            starts_in_ms=None if wait_s == inf else max(0, round(wait_s * 1000)),
            secret=head.secret.hex() if head.status == "finished" else None,
            rematch=head.rematch,
        )

    @property
    def spectators(self) -> int:
        return len(self.visits) - len(self.seated)

    def broadcast(self, message: ServerMessage) -> None:
        broadcast(message, self.visits)

    def announce(self) -> None:
        """Tell everyone how the table now stands."""
        self.announce_at = inf
        self.broadcast(self.info())
        self._publish(listing_of(self.head, self.spectators))

    def saving(self, *, live: bool = True) -> SaveTable:
        head = self.head
        self.changed_at = self.services.playtime.now()
        members = tuple(member.player for member in self.humans())
        listing = None if head.settings.private else msgspec.json.encode(listing_of(head, self.spectators))
        return SaveTable(head.table, head.status, live, pack(head), members, listing, time.time())

    async def save(self) -> None:
        await self.commit([self.saving()])

    async def commit(self, writes: Sequence[Write]) -> None:
        """Nobody may hear of a change before this returns."""
        await self.services.keeper.commit(writes)
        if self.in_doubt():
            await self.confirm()

    def in_doubt(self) -> bool:
        return self._inbox.closed is not None or self.services.cluster.in_doubt()

    async def confirm(self) -> None:
        """Return once the table is known to be this node's."""
        if self._inbox.closed is None:
            await self.services.cluster.settle()
        if self._inbox.closed is not None:
            raise Fenced
