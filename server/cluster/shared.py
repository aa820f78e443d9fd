"""One of several nodes on a PostgreSQL store."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec
import structlog
import trio

from moguls.protocol.server_messages import Listing
from moguls.server.cluster.interface import Node, Peer
from moguls.server.cluster.membership import BEAT_S, Membership
from moguls.server.cluster.rounds import Rounds
from moguls.server.store.interface import StoreError
from moguls.server.store.postgres import PostgresStore

LOCATE_S = 8.0  # Longer than a takeover.
LISTINGS_WAIT_S = 1.0

_decode_listing = msgspec.json.Decoder(Listing).decode
_log = structlog.get_logger()


class SharedCluster:
    """Implements `Cluster`. The nodes never talk to each other: all they know is in the database."""

    _node: Node

    def __init__(self, store: PostgresStore, url: str) -> None:
        self._store, self._url = store, url
        self._membership = Membership(store)
        self._adoption = Rounds(self._adopt, every_s=BEAT_S / 2)
        self._listing = Rounds(self._read_listings)
        self._listings: list[Listing] = []
        self._beating = trio.CancelScope()

    async def run(self, node: Node) -> None:
        self._node = node
        with self._beating:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._membership.run, node.keeper, self._report)
                nursery.start_soon(self._adoption.run)
                nursery.start_soon(self._listing.run)

    def _report(self) -> Peer:
        return self._node.report(self._url)

    async def _adopt(self) -> None:
        if tables := await self._node.adopt():
            _log.info("cluster.adopted", tables=tables)

    async def hand_over(self) -> None:
        self._beating.cancel()
        with suppress(StoreError):  # Then the lease runs out instead.
            await trio.to_thread.run_sync(self._store.leave)
            _log.info("cluster.handed_over")

    def in_doubt(self) -> bool:
        return self._membership.in_doubt()

    async def settle(self) -> None:
        while self._membership.in_doubt():
            await self._membership.next_beat()

    async def locate(self, table: str) -> str | None:
        with trio.move_on_after(LOCATE_S):
            return await self._follow(table)
        raise StoreError(f"Table {table} is between nodes.")

    async def _follow(self, table: str) -> str | None:
        membership, sought_under = self._membership, None
        while owned := await self._node.keeper.ask(self._store.census.ownership, table):
            if self._node.runs(table):
                break
            if owned.epoch in membership.peers:
                return membership.peers[owned.epoch].url
            if owned.epoch is None or owned.epoch == membership.epoch:
                if owned.epoch is not None and owned.epoch == sought_under:
                    break  # It is ours, and could not be restored.
                sought_under = owned.epoch
                await self._adoption.next()
            else:
                await membership.next_beat()
                while owned.epoch in membership.silent:
                    await membership.next_beat()
        return None

    async def refresh_listings(self) -> None:
        with trio.move_on_after(LISTINGS_WAIT_S):
            await self._listing.next()

    async def _read_listings(self) -> None:
        rows = await self._node.keeper.ask(self._store.census.listings, self._membership.epoch)
        listings = (
            _decode_listing(row) for epoch, row in reversed(rows) if epoch not in self._membership.silent
        )
        self._listings = [listing for listing in listings if listing.players]

    def listings(self) -> Sequence[Listing]:
        return self._listings

    def peers(self) -> Sequence[Peer]:
        return list(self._membership.peers.values())

    def quieter_node(self, own_tables: int) -> str | None:
        accepting = [peer for peer in self.peers() if peer.accepting]
        quietest = min(accepting, key=lambda peer: peer.tables, default=None)
        # The margin spares most players the second connection once the nodes are about level.
        if quietest is None or own_tables <= quietest.tables + 1 + own_tables // 20:
            return None
        quietest.tables += 1  # Until its next report.
        return quietest.url
