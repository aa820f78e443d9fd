"""One server: its parts, its background tasks, and the order in which it starts and stops."""

import secrets
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import msgspec
import structlog
import trio

from moguls.protocol.errors import CloseCode
from moguls.protocol.server_messages import Paused, Resumed
from moguls.server.cluster.interface import Cluster, Peer
from moguls.server.config import Config
from moguls.server.gateway.gateway import Gateway
from moguls.server.gateway.identity import Guests, SiteUsers
from moguls.server.http.acceptor import Acceptor
from moguls.server.http.admin.routes import Admin
from moguls.server.http.pages import Pages
from moguls.server.limits import Quota
from moguls.server.observe.metrics import Levels, Metrics
from moguls.server.playtime import PlayTime
from moguls.server.services import Services
from moguls.server.store.interface import SaveBoard, Store, StoreError
from moguls.server.store.keeper import Keeper, Offload
from moguls.server.tables.directory import Directory

STOP_TIMEOUT_S = 10.0
GUEST_LIFE_DAYS = 90
_DAY_S = 86_400
_SWEEP_S = 600.0
_LAG_PROBE_S = 0.25
_PAUSED = Paused("The server cannot store moves just now. The game and its clocks will wait.")

_log = structlog.get_logger()


class Node:
    def __init__(self, services: Services, nursery: trio.Nursery, bound_to: str) -> None:
        sign_in = services.config.sign_in
        self.services = services
        self.keeper = services.keeper
        self.directory = Directory(services, nursery)
        self._guests = Guests(services)
        self.gateway = Gateway(services, self.directory, SiteUsers(sign_in) if sign_in else self._guests)
        self.stopping = False
        pages = Pages(services, bound_to, self.unready)
        self.acceptor = Acceptor(self.gateway, pages.answer)
        if services.config.admin_token:
            admin = Admin(self, pages.bearer)
            pages.admin = admin.answer
            nursery.start_soon(admin.run)
        self.keeper.on_pause = self._pause
        self.keeper.on_resume = self._resume
        self.keeper.on_fenced = self.directory.abandon
        services.metrics.follow(self.levels)

    async def adopt(self) -> int:
        return await self.directory.adopt()

    def runs(self, table: str) -> bool:
        return table in self.directory.doors

    def report(self, url: str) -> Peer:
        directory, connections = self.directory, self.acceptor.websockets.total
        return Peer(url, len(directory.doors), connections, directory.accepting, self.services.draining)

    async def stop_tables(self, most: int) -> list[str]:
        return await self.directory.stop_some(most)

    def give_up_tables(self) -> int:
        tables = set(self.directory.doors)
        self.keeper.fence(tables)
        # A table that waits for the store cannot send its own clients away.
        for client, _ in self.gateway.visitors():
            client.websocket.close(CloseCode.RESTART, "restart")
        return len(tables)

    def unready(self) -> str | None:
        """Why a load balancer should send nobody here, if there is a reason."""
        if self.services.draining:
            return "draining"
        return "the store is away" if self.keeper.paused else None

    def levels(self) -> Levels:
        doors = self.directory.doors.values()
        counts = Counter(door.listing.status for door in doors)
        return Levels(
            ready=self.unready() is None,
            draining=self.services.draining,
            overloaded=self.services.overloaded,
            paused=self.keeper.paused,
            connections=self.acceptor.websockets.total,
            max_connections=self.services.config.max_connections,
            tables={status: counts[status] for status in self.directory.public},
            max_tables=self.services.config.max_tables,
            deepest_inbox=max((len(door.inbox) for door in doors), default=0),
        )

    async def stop(self) -> None:
        """Send the clients away, let the tables finish their writes, and give the tables up."""
        self.stopping = self.services.draining = True
        await self.services.cluster.pass_tables_on()
        # The tables first, so that none takes the closing of its connections for their players' leaving.
        self.directory.ask_all_to_stop()
        self.gateway.close_all()
        with trio.move_on_after(STOP_TIMEOUT_S):
            await self.directory.wait_all_ended()
            await self.services.cluster.hand_over()

    def _pause(self, since_s: float) -> None:
        self.services.playtime.stop(ago_s=since_s)
        self.gateway.tell_everyone(_PAUSED)

    def _resume(self) -> None:
        self.services.playtime.go_on()
        self.gateway.tell_everyone(Resumed())

    async def sweep(self) -> None:
        """Forget old games and guests, now and then."""
        keeper, keep_s = self.keeper, self.services.config.keep_days * _DAY_S
        while True:
            with suppress(StoreError):  # The keeper reports a store that is away.
                now = time.time()
                self._guests.count = await keeper.ask(
                    keeper.store.sweep, now - keep_s, now - GUEST_LIFE_DAYS * _DAY_S
                )
            await trio.sleep(min(_SWEEP_S, max(1.0, keep_s)))

    async def watch_lag(self) -> None:
        services, max_lag_s, usual_lag_s = self.services, self.services.config.max_lag_s, 0.0
        while True:
            due = trio.current_time() + _LAG_PROBE_S
            await trio.sleep_until(due)
            lag_s = trio.current_time() - due
            services.metrics.lagged(lag_s)
            # Capped and averaged, so that one long pause is not taken for overload.
            usual_lag_s += (min(lag_s, 2 * max_lag_s) - usual_lag_s) / 4
            overloaded = usual_lag_s > (max_lag_s / 2 if services.overloaded else max_lag_s)
            if overloaded and not services.overloaded:
                _log.warning("server.overloaded", lag_s=round(usual_lag_s, 3))
            elif services.overloaded and not overloaded:
                _log.info("server.recovered")
            services.overloaded = overloaded


@asynccontextmanager
async def open_node(
    config: Config,
    store: Store,
    cluster: Cluster,
    *,
    bound_to: str = "127.0.0.1",
    offload: Offload | None = None,
    random_bytes: Callable[[int], bytes] = secrets.token_bytes,
) -> AsyncIterator[Node]:
    """A node with its stored tables restored. Leaving the block without `stop` is as good as a crash."""
    metrics, board = Metrics(), config.board
    spectators = Quota(max(1, config.max_connections // 2), -(-config.per_address // 2))
    keeper = Keeper(store, metrics, offload)
    services = Services(config, keeper, cluster, PlayTime(), metrics, spectators, random_bytes)
    await keeper.ask(store.commit, [SaveBoard(board.digest, msgspec.json.encode(board.document))])
    async with trio.open_nursery() as nursery:
        node = Node(services, nursery, bound_to)
        nursery.start_soon(keeper.run)
        nursery.start_soon(cluster.run, node)
        began_at = trio.current_time()
        services.playtime.stop()  # No grace period runs before its player can connect.
        tables = await node.adopt()
        if not keeper.paused:
            services.playtime.go_on()
        _log.info("server.restored", tables=tables, seconds=round(trio.current_time() - began_at, 3))
        for task in (services.playtime.run, node.gateway.table_list.run, node.sweep, node.watch_lag):
            nursery.start_soon(task)
        yield node
        nursery.cancel_scope.cancel()
