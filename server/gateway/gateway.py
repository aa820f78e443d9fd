"""All the WebSocket connections of this node."""

import itertools
from collections.abc import Iterator
from weakref import WeakValueDictionary

import structlog

from moguls.protocol.codec import Codec
from moguls.protocol.errors import CloseCode
from moguls.protocol.server_messages import ServerMessage
from moguls.server.connection import Connection, broadcast
from moguls.server.gateway.identity import Registrar
from moguls.server.gateway.pace import Pace, address_pace
from moguls.server.gateway.routing import Router
from moguls.server.gateway.session import Session
from moguls.server.gateway.table_list import TableList
from moguls.server.net.websocket import WebSocket
from moguls.server.services import Services
from moguls.server.tables.directory import Directory
from moguls.server.tables.mail.door import Door

_log = structlog.get_logger()


class Gateway:
    def __init__(self, services: Services, directory: Directory, registrar: Registrar) -> None:
        self.services = services
        self.registrar = registrar
        self.router = Router(services, directory)
        self.table_list = TableList(directory, services.cluster)
        # By player, a door knocked on that has not answered. It outlasts the connection, but not the table.
        self.arrivals: WeakValueDictionary[str, Door] = WeakValueDictionary()
        self._clients: dict[Connection, None] = {}
        self._sessions: dict[str, Session] = {}  # By player.
        self._address_pace = address_pace(services.config)
        self._conns = itertools.count(1)
        self._closing = False

    async def attend(self, websocket: WebSocket, codec: Codec, address: str) -> None:
        """Serve one connection until its websocket ends."""
        if self._closing:
            return websocket.close(CloseCode.RESTART, "restart")
        rate = self.services.config.rate
        client = Connection(websocket, codec, next(self._conns), address, self.services.metrics)
        session = Session(self, client, Pace(rate, self._address_pace, address) if rate else None)
        self._clients[client] = None
        try:
            await session.run()
        except Exception:
            _log.exception("connection.failed", **client.log_fields(), address=address)
            websocket.close(CloseCode.SERVER_FAULT, "server_fault")
        finally:
            del self._clients[client]
            self.table_list.unfollow(client)
            self.forget(session)
            session.ended.set()
            code, cause = websocket.ending or (CloseCode.LOST, "cancelled")
            if client.player:
                _log.info(
                    "connection.closed",
                    **client.log_fields(),
                    code=code,
                    cause=cause,
                    refusals=client.refusals,
                )
            else:
                _log.debug("connection.abandoned", conn=client.conn, address=address, code=code, cause=cause)
        return None

    async def take_over(self, player: str, session: Session) -> None:
        """Make `session` the player's only one."""
        while (earlier := self._sessions.get(player)) is not None:
            earlier.client.websocket.close(CloseCode.REPLACED, "replaced")
            await earlier.ended.wait()
        self._sessions[player], session.claimed = session, player

    def forget(self, session: Session) -> None:
        if self._sessions.get(session.claimed) is session:
            del self._sessions[session.claimed]

    def visitors(self) -> Iterator[tuple[Connection, Door]]:
        """Each connected player who has been to a table, with the latest."""
        return ((session.client, session.door) for session in self._sessions.values() if session.door)

    def tell_everyone(self, message: ServerMessage) -> None:
        broadcast(message, [client for client in self._clients if client.player])

    def close_all(self) -> None:
        """Ask every client to come back later."""
        self._closing = True
        for client in self._clients:
            client.websocket.close(CloseCode.RESTART, "restart")
