"""Several equal nodes that share one store."""

from moguls.server.cluster.interface import Cluster, Solo
from moguls.server.store.interface import Store
from moguls.server.store.memory import MemoryStore
from moguls.server.store.sqlite import SqliteStore


def cluster_for(store: Store, url: str) -> Cluster:
    """The cluster that `store` makes this node a part of. Clients reach the node at `url`."""
    if isinstance(store, MemoryStore | SqliteStore):
        return Solo()
    # Imported late, because they need the `postgres` extra.
    from moguls.server.cluster.shared import SharedCluster
    from moguls.server.store.postgres import PostgresStore

    return SharedCluster(store, url) if isinstance(store, PostgresStore) else Solo()
