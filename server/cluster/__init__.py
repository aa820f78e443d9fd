"""Several equal nodes that share one store."""

from moguls.server.cluster.interface import Cluster, LocalNode
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.memory import MemoryStore
from moguls.server.store.sqlite import SqliteStore


def cluster_for(store: AsyncStore, node: LocalNode, url: str) -> Cluster:
    """The cluster that `store` makes this node a part of. Clients reach the node at `url`."""
    if isinstance(store.sync, MemoryStore | SqliteStore):
        return Cluster()
    from moguls.server.cluster.shared import SharedCluster  # Late, as it needs the `postgres` extra.

    return SharedCluster(store, node, url)
