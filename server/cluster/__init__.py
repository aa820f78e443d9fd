"""Several equal nodes that share one store."""

from moguls.server.cluster.interface import Cluster, Solo
from moguls.server.store.interface import Store


def cluster_for(store: Store, url: str) -> Cluster:
    """The cluster that `store` makes this node a part of. Clients reach the node at `url`."""
    return Solo()
