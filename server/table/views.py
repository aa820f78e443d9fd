"""How a table looks to its attendees and in the public list."""

from collections.abc import Container
from math import inf

from moguls.engine import commitment, seat_colour
from moguls.protocol.server_messages import Listing, SeatInfo, TableInfo
from moguls.server.table.presence import Presence
from moguls.server.table.saved.formats import Head


def listing(head: Head, presence: Presence | None = None) -> Listing:
    names = {member.player: member.name for member in head.members}
    spectators = presence.spectators if presence else 0
    host = names.get(head.host or "") or next(iter(names.values()), "")
    return Listing(head.table, head.status, host, len(names), spectators, head.settings, head.quick)


def info(head: Head, presence: Presence, starts_in_s: float) -> TableInfo:
    return TableInfo(
        table=head.table,
        status=head.status,
        settings=head.settings,
        seats=seats(head, presence.players),
        spectators=presence.spectators,
        commitment=commitment(head.secret),
        host=head.host,
        starts_in_ms=None if starts_in_s == inf else max(0, round(starts_in_s * 1000)),
        secret=head.secret.hex() if head.status == "finished" else None,
        rematch=head.rematch,
    )


def seats(head: Head, connected: Container[str]) -> list[SeatInfo]:
    return [
        SeatInfo(
            member.player,
            member.name,
            member.bot is not None or member.player in connected,
            member.bot,
            member.entropy,
            member.seat,
            None if member.seat is None else seat_colour(member.seat),
        )
        for member in head.in_seat_order()
    ]
