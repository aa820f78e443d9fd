"""What a node asks about the others, and the answers when there are none."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from moguls.protocol.server_messages import Listing


class Peer(Struct):
    """What a node tells the others of itself. Releases mix in an upgrade, so a new field needs a default."""

    url: str
    tables: int
    connections: int
    accepting: bool  # Whether it would open a new table.
    draining: bool = False  # Then it adopts none either.
    broken: list[str] = []  # Tables that it owns but cannot run.


class LocalNode(Protocol):
    """This server, as the cluster's task sees it."""

    async def adopt(self) -> int:
        """Claim and run the live tables that no server runs. Returns how many. Raises StoreError."""

    def runs(self, table: str) -> bool: ...

    def report(self, url: str) -> Peer: ...

    async def stop_tables(self, most: int) -> list[str]:
        """Stop some tables and wait for their last writes. Returns their ids."""

    def give_up_tables(self) -> int:
        """Stop every table without a write, and send its clients away. Returns how many there were."""


class Cluster:
    """A cluster of one. `SharedCluster` overrides all of it."""

    shared = False

    async def run(self) -> None:
        """Keep this node a member, until cancelled."""

    async def pass_tables_on(self) -> None:
        """This node is stopping: move its tables to the others, as fast as they can take them."""

    async def hand_over(self) -> None:
        """This node's tables have stopped: let the others have them now."""

    def in_doubt(self) -> bool:
        """Whether this node's lease may have lapsed. Asked for every move, so it has to be cheap."""
        return False

    async def settle(self) -> None:
        """Wait until the doubt is gone. By then the store writer has reported the tables that were lost."""

    async def locate(self, table: str) -> str | None:
        """The URL of the other node that runs a live table, or None. Raises StoreError.

        Waits while the table changes hands, so after None it may be here.
        """

    async def refresh_listings(self) -> None:
        """Bring `listings` up to date, if that can be done in a moment."""

    def listings(self) -> Sequence[Listing]:
        """The public tables of the other nodes, as last seen."""
        return ()

    def peers(self) -> Sequence[Peer]:
        """The other nodes that are alive."""
        return ()

    def quieter_node(self, own_tables: int | None) -> str | None:
        """The URL of a node that should get the next new table instead of this one.

        `own_tables` is None if this node would refuse the table.
        """

    def node_with_quick_match(self) -> str | None:
        """The URL of another node where a quick match has a seat to spare, as last seen."""
