"""What every connection and table may use. A simulation swaps the parts that touch the outside."""

import base64
from collections.abc import Callable
from dataclasses import dataclass

from moguls.protocol.errors import ErrorCode
from moguls.server.cluster.interface import Cluster
from moguls.server.config import Config
from moguls.server.limits import Quota
from moguls.server.observe.metrics import Metrics
from moguls.server.playtime import PlayTime
from moguls.server.refusal import Refusal
from moguls.server.store.keeper import Keeper

_ID_BYTES = 10  # Too many to guess, so a private table's id is its key.


@dataclass(slots=True)
class Services:
    config: Config
    keeper: Keeper
    cluster: Cluster
    playtime: PlayTime
    metrics: Metrics
    spectators: Quota
    random_bytes: Callable[[int], bytes]
    draining: bool = False
    overloaded: bool = False

    def new_id(self) -> str:
        return base64.b32encode(self.random_bytes(_ID_BYTES)).decode().lower()

    def require_store(self) -> None:
        """Refuse at once what could only wait for the store to come back."""
        if self.keeper.paused:
            raise Refusal(ErrorCode.UNAVAILABLE)
