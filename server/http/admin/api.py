"""The routes under `/admin/api/` for nodes and tables."""

import re
from dataclasses import dataclass
from itertools import zip_longest
from typing import Annotated, get_args

from msgspec import Meta, Struct

from moguls.engine.unsafe_text import UNSAFE
from moguls.protocol.errors import ErrorCode
from moguls.protocol.values import Id, Status, require_plain_text
from moguls.server.http.admin.answers import (
    Draining,
    Found,
    FoundHere,
    FromNode,
    NodeStatus,
    PlayerRemoved,
    TableClosed,
    TableReport,
)
from moguls.server.http.admin.calls import Call, Document, Failure
from moguls.server.http.admin.nodes import Nodes
from moguls.server.http.admin.service import LISTED_TABLES, AdminService
from moguls.server.http.routes import TABLE_ID, Operation

NOTICE_CHARS = 500
_STATUSES = ["", *get_args(Status)]
_TABLE_IN_A_LINK = re.compile(rf"(?:[#&](?:table|watch)=|/(?:records|tables)/)({TABLE_ID})")


class Search(Struct):
    q: Annotated[
        str, Meta(description="A table's link or the start of its id, a player's id, or part of a name.")
    ] = ""
    status: Annotated[str, Meta(extra_json_schema={"enum": _STATUSES})] = ""

    def __post_init__(self) -> None:
        self.q, self.status = self.q.strip(), self.status.lower()
        if self.status not in _STATUSES or UNSAFE.search(self.q):
            raise Failure(400, "bad_request", "`status` is lobby, running or finished; `q` is plain text.")
        if link := _TABLE_IN_A_LINK.search(self.q):
            self.q = link[1]


class Removal(Struct, forbid_unknown_fields=True):
    player: Id


class Announcement(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(min_length=1, max_length=NOTICE_CHARS)]

    def __post_init__(self) -> None:
        require_plain_text("text", self.text)


class Drain(Struct, forbid_unknown_fields=True):
    """`node` is the URL that a node advertises. Without it, this is for the node that is asked."""

    draining: bool = True
    node: str | None = None


@dataclass
class Api:
    _service: AdminService
    _nodes: Nodes

    @Operation("GET", "status", "Each node's figures", NodeStatus, every_node=True)
    async def status(self, call: Call) -> Document:
        return await self._nodes.everywhere(call, self._service.status())

    @Operation("GET", "tables", "Find tables, newest first", (Found, FoundHere), query=Search)
    async def find_tables(self, call: Call, query: Search) -> Document:
        found = await self._nodes.everywhere(call, self._service.find(query.q, query.status))
        if call.here:
            return found
        # Each node's newest in turn, so that a busy node does not crowd the others out.
        rows = zip_longest(*(node.pop("tables", ()) for node in found["nodes"]))
        tables = [table for row in rows for table in row if table][:LISTED_TABLES]
        closed = await self._service.find_closed(query.q, query.status, LISTED_TABLES - len(tables))
        total = sum(node.get("total", 0) for node in found["nodes"]) + len(closed)
        return {"total": total, "tables": tables + closed, **found}

    @Operation("GET", "tables/{table}", "A table's seats, position and chat", TableReport)
    async def inspect_table(self, call: Call, table: str) -> Document:
        try:
            return await self._nodes.at_table(call, table, self._service.inspect)
        except Failure as failure:
            if failure.code == ErrorCode.NO_SUCH_TABLE and (
                report := await self._service.inspect_closed(table)
            ):
                return report
            raise

    @Operation("POST", "tables/{table}/remove", "Remove someone from a table", PlayerRemoved, body=Removal)
    async def remove_player(self, call: Call, table: str, body: Removal) -> Document:
        remove = self._service.remove
        return await self._nodes.at_table(
            call, table, lambda handle: remove(handle, body.player, call.address)
        )

    @Operation("POST", "tables/{table}/close", "End a table as it stands", TableClosed)
    async def close_table(self, call: Call, table: str) -> Document:
        return await self._nodes.at_table(
            call, table, lambda handle: self._service.close(handle, call.address)
        )

    @Operation("POST", "announce", "Show everyone a notice", FromNode, body=Announcement, every_node=True)
    async def announce(self, call: Call, body: Announcement) -> Document:
        return await self._nodes.everywhere(call, await self._service.announce(body.text, call.address))

    @Operation("DELETE", "announce", "Withdraw the notice", FromNode, every_node=True)
    async def withdraw_announcement(self, call: Call) -> Document:
        return await self._nodes.everywhere(call, await self._service.withdraw(call.address))

    @Operation("POST", "drain", "Stop a node from starting games, or let it again", Draining, body=Drain)
    async def drain(self, call: Call, body: Drain) -> Document:
        if body.node in (None, self._service.url):
            return self._service.drain(body.draining, call.address)
        if body.node not in self._nodes.others(call):
            raise Failure(404, "no_such_node", "No live node advertises that URL.")
        return await self._nodes.forward(call, body.node)
