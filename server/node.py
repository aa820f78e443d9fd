"""One server. This builds its parts, starts their tasks, and stops them in order."""

import secrets
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from math import inf

import msgspec
import trio

from moguls.engine import Board
from moguls.engine.bots import prepare
from moguls.engine.records.scenarios import shipped_scenarios
from moguls.protocol.errors import CloseCode
from moguls.protocol.server_messages import Paused, Resumed
from moguls.server.actors.actor import TableActor
from moguls.server.actors.handle import TableHandle
from moguls.server.actors.matchmaker import Matchmaker
from moguls.server.actors.registry import Registry
from moguls.server.actors.restorer import Restorer
from moguls.server.actors.timers import Alarm, Scheduler
from moguls.server.backend.closed_tables import ClosedTables
from moguls.server.backend.eviction import Eviction
from moguls.server.backend.feed import ResultsFeed
from moguls.server.backend.matches import Matches
from moguls.server.backend.privacy import Privacy
from moguls.server.backend.webhook import WebhookSender
from moguls.server.chance import Chance
from moguls.server.clock import PlayClock
from moguls.server.cluster import cluster_for
from moguls.server.cluster.interface import Peer
from moguls.server.config import Config
from moguls.server.gateway.announcement import Announcement
from moguls.server.gateway.authenticator import Authenticator
from moguls.server.gateway.connections import Connections
from moguls.server.gateway.finished_games import FinishedGames
from moguls.server.gateway.game_list import GameList
from moguls.server.gateway.gateway import Gateway
from moguls.server.gateway.identity import Guests, SiteUsers
from moguls.server.gateway.router import Router
from moguls.server.gateway.table_list import TableList
from moguls.server.http.acceptor import Acceptor
from moguls.server.http.admin.api import Api
from moguls.server.http.admin.backend_api import BackendApi
from moguls.server.http.admin.nodes import Nodes
from moguls.server.http.admin.service import AdminService
from moguls.server.http.app import build_app
from moguls.server.http.bearer import BearerCheck
from moguls.server.http.games import Games
from moguls.server.http.health import Health
from moguls.server.limits import Quota
from moguls.server.log import get_logger
from moguls.server.observe.figures import Figures
from moguls.server.observe.lag import LagMonitor
from moguls.server.observe.metrics import Levels, Metrics
from moguls.server.store.async_store import AsyncStore, Offload
from moguls.server.store.interface import SaveBoard, Store
from moguls.server.store.outages import OutageMonitor
from moguls.server.store.space import SpaceMonitor
from moguls.server.store.sweeper import Sweeper
from moguls.server.store.writer import StoreWriter
from moguls.server.table.saved.formats import Head
from moguls.server.table.saved.history import History
from moguls.server.table.table import Table
from moguls.server.table.timing import TableConfig

STOP_TIMEOUT_S = 10.0
_PAUSED = Paused("The server cannot store moves just now. The game and its clocks will wait.")

_log = get_logger()


class Node:
    def __init__(
        self, config: Config, store: Store, offload: Offload, chance: Chance, nursery: trio.Nursery, host: str
    ) -> None:
        self._config, self._nursery = config, nursery
        limits = config.grace_s, config.longest_grace_s, config.bot_delay_s, config.max_spectators
        self._table_config = TableConfig(
            *limits,
            chance.new_id,
            time.time,
            resume_tokens=bool(config.sign_in),
            webhook=bool(config.webhook),
        )
        self.metrics, self.lag, self.clock = Metrics(), LagMonitor(), PlayClock()
        self._scheduler = Scheduler(self.clock)
        outages = OutageMonitor(self.clock, self._announce_pause)
        writer = StoreWriter(lambda writes: offload(store.commit, writes), outages, self.metrics, self._fence)
        self.store = AsyncStore(store, offload, outages, writer)
        self._space = SpaceMonitor(config, self.store)
        self.cluster = cluster_for(self.store, self, config.advertise or "")

        self.registry = Registry(nursery, Quota(config.max_tables, config.per_address), self._new_actor)
        self._restorer = Restorer(self.registry, self.store, config.board)
        self._matchmaker = Matchmaker(
            self.registry,
            self.store,
            self._space,
            self.lag,
            self.clock,
            config.board,
            chance,
            config.dev,
            config.per_address,
        )

        self.connections = Connections()
        self._guests = Guests(config, self.store, self._space, self.connections.players, chance)
        self._sweeper = Sweeper(self.store, config.keep_days, bool(config.webhook), self._guests.limit.review)
        self._site_users = SiteUsers(config.sign_in) if config.sign_in else None
        authenticator = Authenticator(self._site_users or self._guests, self.store, bool(config.sign_in))
        tables = self.registry, self._restorer, self._matchmaker
        self._announcement = Announcement(self.store, self.connections)
        router = Router(
            self.store, authenticator, self.connections, *tables, self.cluster, self._announcement
        )
        self._table_list = TableList(self.registry, self.cluster)
        self._finished = FinishedGames(self.store, self._table_config.in_force)
        lists = self._table_list, GameList(self.store, config.per_address, self._finished)
        self.gateway = Gateway(config, self.connections, router, *lists, self.metrics)

        self._webhook = WebhookSender(config.webhook, self.store, self._finished) if config.webhook else None

        self._figures = Figures(self.metrics, self.levels)
        bearer = BearerCheck(self.metrics, by_address=bool(config.per_address))
        health = Health(config, host, self.store, self.registry, self._figures, bearer)
        games = Games(config, self.store, self.registry, self.cluster, authenticator)
        self.app = build_app(config, bearer, public=[health, games], admin=self._admin_routes(chance))
        self.acceptor = Acceptor(config, self.gateway, self.app, self.metrics)

    def _admin_routes(self, chance: Chance) -> list[object]:
        store, registry, finished = self.store, self.registry, self._finished
        url, nodes = self._config.advertise or "this node", Nodes(registry, self.cluster)
        closed = ClosedTables(store, finished, self._table_config.in_force)
        service = AdminService(url, registry, self._announcement, closed, store, self._figures)
        eviction = Eviction(self.connections, registry, store)
        privacy = Privacy(store, eviction, finished, chance.new_id)
        matches, feed = Matches(store, self._matchmaker), ResultsFeed(store, finished)
        return [Api(service, nodes), BackendApi(url, nodes, store, matches, feed, eviction, privacy)]

    async def start(self) -> None:
        board, start_soon = self._config.board, self._nursery.start_soon
        if self._config.dev:
            _log.warning("server.dev_mode", scenarios=list(shipped_scenarios()))
        start_soon(self._scheduler.run)
        saved = SaveBoard(board.digest, msgspec.json.encode(board.document))
        await self.store.call(self.store.sync.commit, [saved])
        await self._announcement.load()
        await self._space.check()
        start_soon(self.store.run)
        start_soon(self.cluster.run)
        if self._site_users:
            start_soon(self._site_users.run)
        began_at = trio.current_time()
        self.clock.stop()  # No grace period runs before its player can connect.
        tables = await self.adopt()
        self.clock.resume()
        _log.info("server.restored", tables=tables, seconds=round(trio.current_time() - began_at, 3))
        start_soon(self.acceptor.heartbeat.run)
        start_soon(self._table_list.run)
        start_soon(self._finished.run)
        start_soon(self._announcement.run)
        if self._webhook:
            start_soon(self._webhook.run)
        start_soon(self._sweeper.run)
        start_soon(self._space.run)
        start_soon(self.lag.run, self.metrics, self._config.max_lag_s)
        if self._config.admin_token:
            start_soon(self._figures.run)

    async def stop(self) -> None:
        """Send the clients away, let the tables finish their writes, and give the tables up."""
        self.acceptor.stop_keeping_alive()
        self.registry.stopping = True
        self.registry.drain(True)
        await self.cluster.pass_tables_on()
        self._restorer.stopped = True
        for table in self.registry.handles.values():
            table.close()  # First, so that none takes the closing of its connections for departures.
        self.connections.close_all()
        with trio.move_on_after(STOP_TIMEOUT_S):
            async with self._restorer.busy:  # A claim that is under way has to end too.
                await self.registry.wait_all_ended()
            await self.cluster.hand_over()

    def levels(self) -> Levels:
        tables = self.registry.handles.values()
        counts = Counter(table.listing.status for table in tables)
        return Levels(
            ready=not (self.registry.draining or self.store.paused),
            draining=self.registry.draining,
            overloaded=self.lag.overloaded,
            paused=self.store.paused,
            connections=self.acceptor.websockets.total,
            max_connections=self._config.max_connections,
            tables={status: counts[status] for status in self.registry.public},
            max_tables=self._config.max_tables,
            deepest_inbox=max((table.depth for table in tables), default=0),
            webhook=self._webhook.backlog() if self._webhook else None,
            guests=self._guests.limit.count,
            max_guests=self._config.max_guests,
            store_bytes=self._space.used_bytes,
            store_room_bytes=None if self._space.room_bytes == inf else int(self._space.room_bytes),
            store_full=self._space.full,
        )

    async def adopt(self) -> int:
        return await self._restorer.adopt()

    def runs(self, table: str) -> bool:
        return table in self.registry.handles

    def report(self, url: str) -> Peer:
        registry, connections = self.registry, self.acceptor.websockets.total
        accepting, broken = self._matchmaker.accepting, sorted(registry.broken)
        return Peer(url, len(registry.handles), connections, accepting, registry.draining, broken)

    async def stop_tables(self, most: int) -> list[str]:
        return await self.registry.stop_some(most)

    def give_up_tables(self) -> int:
        tables = set(self.registry.handles)
        self.store.writer.fence(tables)
        # An actor that waits for the store cannot close its own connections.
        for player, seat in self.connections.players.items():
            if seat.table or player in self.connections.last_joined:
                seat.connection.websocket.close(CloseCode.RESTART, "restart")
        return len(tables)

    def _new_actor(
        self, handle: TableHandle, head: Head, board: Board, history: History | None
    ) -> TableActor:
        table = Table(head, board, self._table_config, self.clock.now(), history)
        alarm, publish = Alarm(self._scheduler, handle.post), self.registry.publish
        return TableActor(table, handle, alarm, self.clock, self.store, self.cluster, self.metrics, publish)

    def _announce_pause(self, paused: bool) -> None:
        self.connections.tell_everyone(_PAUSED if paused else Resumed())

    def _fence(self, tables: set[str]) -> None:
        self._restorer.forget(tables)
        self.registry.abandon(tables)


@asynccontextmanager
async def open_node(
    config: Config,
    store: Store,
    *,
    bound_to: str = "127.0.0.1",
    offload: Offload | None = None,
    random_bytes: Callable[[int], bytes] = secrets.token_bytes,
) -> AsyncIterator[Node]:
    """A node with its stored tables restored. Leaving the block without `stop` is as good as a crash."""
    prepare(config.board)
    # Name lookups that hang can use up Trio's shared pool of threads. The store bounds its own.
    offload = offload or partial(trio.to_thread.run_sync, limiter=trio.CapacityLimiter(inf))
    async with trio.open_nursery() as nursery:
        node = Node(config, store, offload, Chance(random_bytes), nursery, bound_to)
        await node.start()
        yield node
        nursery.cancel_scope.cancel()
