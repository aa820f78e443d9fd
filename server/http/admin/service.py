"""What an operator can see and do on this one node. Each act is logged before it takes effect."""

import time
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import msgspec
import structlog
import trio

from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Notice
from moguls.server.http.admin.failure import Failure
from moguls.server.http.admin.figures import Figures
from moguls.server.refusal import Refusal
from moguls.server.tables.mail.door import Door
from moguls.server.tables.mail.letters import Close, Expel, Inspect, Query
from moguls.server.tables.table import Report

if TYPE_CHECKING:
    from moguls.server.node import Node

Document = dict[str, Any]

ASK_TIMEOUT_S = 5.0
LISTED_TABLES = 100

_log = structlog.get_logger()


class AdminService:
    """`url` is this node's name in every answer."""

    def __init__(self, node: "Node") -> None:
        self.url = node.services.config.advertise or "this node"
        self.figures = Figures(node.services.metrics, node.levels)
        self._node = node
        self._version = version("moguls")
        self._began_at = time.monotonic()

    def status(self) -> Document:
        return {
            "node": self.url,
            "version": self._version,
            "uptime_s": round(time.monotonic() - self._began_at),
            **msgspec.to_builtins(self._node.levels()),
            "resignations": self._node.services.metrics.resignations,
            "samples": list(self.figures.samples),
        }

    async def find(self, text: str, status: str) -> Document:
        """Newest first, by the start of an id, a player's id, or part of a host's or visitor's name."""
        wanted, by_player = text.casefold(), await self._tables_of_players(text) if text else set()
        listings = [
            door.listing
            for door in reversed(self._node.directory.doors.values())
            if status in ("", door.listing.status)
            and (door.id.startswith(wanted) or door.id in by_player or wanted in door.listing.host.casefold())
        ]
        tables = [msgspec.to_builtins(each) | {"node": self.url} for each in listings[:LISTED_TABLES]]
        return {"node": self.url, "total": len(listings), "tables": tables}

    async def _tables_of_players(self, text: str) -> set[str | None]:
        keeper, wanted = self._node.keeper, text.casefold()
        seat = None if keeper.paused else await keeper.ask(keeper.store.seat_of, text)
        visitors = self._node.gateway.visitors()
        return {seat, *(door.id for client, door in visitors if wanted in client.name.casefold())}

    async def inspect(self, door: Door) -> Document:
        report: Report = await self._ask(door, Inspect())
        snapshot = {"snapshot": report.snapshot} if report.snapshot else {}
        return {"node": self.url, "table": report.info, **snapshot}

    async def remove(self, door: Door, player: str, address: str) -> Document:
        _log.info("admin.remove", table=door.id, player=player, address=address)
        await self._ask(door, Expel(player))
        return {"node": self.url, "removed": player}

    async def close(self, door: Door, address: str) -> Document:
        _log.info("admin.close", table=door.id, address=address)
        await self._ask(door, Close())
        return {"node": self.url, "closed": door.id}

    def announce(self, text: str, address: str) -> Document:
        _log.info("admin.announce", text=text, address=address)
        self._node.gateway.tell_everyone(Notice(text))
        return {"node": self.url}

    def drain(self, draining: bool, address: str) -> Document:
        if self._node.stopping:
            raise Failure(409, "stopping", "The node is stopping, and that cannot be undone.")
        _log.info("admin.drain", draining=draining, address=address)
        self._node.services.draining = draining
        return {"node": self.url, "draining": draining}

    async def _ask(self, door: Door, query: Query) -> Any:
        try:
            with trio.move_on_after(ASK_TIMEOUT_S):
                return await door.ask(query)
        except Refusal as refusal:
            status = 503 if refusal.code == ErrorCode.UNAVAILABLE else 404
            raise Failure(status, refusal.code, refusal.message) from refusal
        raise Failure(504, "no_answer", "The table has not answered. It may still do what it was asked.")
