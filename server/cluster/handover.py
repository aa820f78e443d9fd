"""Passing a stopping node's tables on, a batch at a time.

Each player who returns costs the new node some milliseconds. If all came at once, the last would wait for
the rest; this way a game plays on here until another node has time for it.
"""

import trio

from moguls.server.cluster.interface import LocalNode
from moguls.server.cluster.membership import Membership
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.postgres import PostgresStore

TABLES_PER_PEER = 25
_POLL_S = 0.1


async def pass_tables_on(
    node: LocalNode, store: AsyncStore, postgres: PostgresStore, membership: Membership
) -> None:
    """Returns when no table is left here, or no other node would take one. Raises StoreError."""

    def takers() -> int:
        return 0 if store.paused else sum(not peer.draining for peer in membership.peers.values())

    while tables := await node.stop_tables(TABLES_PER_PEER * takers()):
        await store.call(postgres.release, tables)
        # The other node's claim queues behind the reads for its returning players, and so sets the pace.
        while takers() and await store.call(postgres.census.has_free_tables):  # noqa: ASYNC110
            await trio.sleep(_POLL_S)
