"""Passing a stopping node's tables on, a batch at a time.

Each player who returns costs the heir some milliseconds. If all came at once, the last would wait for
the rest; this way a game plays on here until an heir has time for it.
"""

import trio

from moguls.server.cluster.interface import Node
from moguls.server.cluster.membership import Membership
from moguls.server.store.postgres import PostgresStore

TABLES_PER_HEIR = 25
_POLL_S = 0.1


async def pass_tables_on(node: Node, store: PostgresStore, membership: Membership) -> None:
    """Returns when no table is left here, or no other node would take one. Raises StoreError."""

    def heirs() -> int:
        return 0 if node.keeper.paused else sum(not peer.draining for peer in membership.peers.values())

    while tables := await node.stop_tables(TABLES_PER_HEIR * heirs()):
        await node.keeper.ask(store.release, tables)
        # An heir's claim queues behind the reads for its returning players, and so sets the pace.
        while heirs() and await node.keeper.ask(store.census.has_free_tables):  # noqa: ASYNC110
            await trio.sleep(_POLL_S)
