"""Just enough of each peer's protocol to sit down, make a move and notice an update."""

import json
from typing import Any, Protocol

import msgspec

from moguls.loadtest.net.address import Address
from moguls.loadtest.net.connection import RawConnection
from moguls.protocol import frames

SEATS = 4


class Dialect(Protocol):
    """One for each table. Making it reserves the seats, and `paths` has each seat's WebSocket path."""

    paths: list[str]

    def __init__(self, address: Address, number: int) -> None: ...

    def is_update(self, payload: bytes) -> bool: ...

    def take_other(self, connection: RawConnection, seat: int, payload: bytes) -> int | None:
        """Answer what is not an update. Returns the seat to play, once it is ready."""

    def act(self, connection: RawConnection, seat: int, seq: int) -> None: ...


def _post(address: Address, path: str, document: dict[str, Any]) -> Any:
    body = json.dumps(document).encode()
    answer = address.request(path, body, {"Content-Type": "application/json"}, timeout_s=30)
    if answer is None:
        raise ConnectionError(f"POST {path} failed")
    return json.loads(answer)


class Relay:
    def __init__(self, address: Address, number: int) -> None:
        self.paths = [f"/{number}"] * SEATS

    def is_update(self, payload: bytes) -> bool:
        return payload.startswith(b'{"type":"update"')

    def take_other(self, connection: RawConnection, seat: int, payload: bytes) -> int | None:
        return int(json.loads(payload)["seat"])

    def act(self, connection: RawConnection, seat: int, seq: int) -> None:
        connection.send(b'{"type":"act","id":%d,"action":{"type":"roll"}}' % seq, frames.TEXT)


class Colyseus:
    _JOIN_ROOM, _ROOM_DATA, _ROOM_STATE, _ROOM_STATE_PATCH = 10, 13, 14, 15

    def __init__(self, address: Address, number: int) -> None:
        first = _post(address, "/matchmake/create/table", {"seat": 0})
        room, process = first["roomId"], first["processId"]
        rest = [_post(address, f"/matchmake/joinById/{room}", {"seat": seat}) for seat in range(1, SEATS)]
        self.paths = [f"/{process}/{room}?sessionId={each['sessionId']}" for each in (first, *rest)]

    def is_update(self, payload: bytes) -> bool:
        return payload[0] == self._ROOM_STATE_PATCH

    def take_other(self, connection: RawConnection, seat: int, payload: bytes) -> int | None:
        if payload[0] == self._JOIN_ROOM:
            connection.send(bytes([self._JOIN_ROOM]))
        return seat if payload[0] == self._ROOM_STATE else None

    def act(self, connection: RawConnection, seat: int, seq: int) -> None:
        pack = msgspec.msgpack.encode
        connection.send(
            bytes([self._ROOM_DATA]) + pack("act") + pack({"id": seq, "action": {"type": "roll"}})
        )


class BoardgameIo:
    """Socket.IO over a plain WebSocket, in the game's namespace."""

    _OPEN, _PING, _PONG, _CONNECT, _EVENT = b"0", b"2", b"3", b"40/table,", b"42/table,"

    def __init__(self, address: Address, number: int) -> None:
        self._match = _post(address, "/games/table/create", {"numPlayers": SEATS})["matchID"]
        joins = [{"playerID": str(seat), "playerName": f"Load {seat + 1}"} for seat in range(SEATS)]
        self._keys = [
            _post(address, f"/games/table/{self._match}/join", join)["playerCredentials"] for join in joins
        ]
        self.paths = ["/socket.io/?EIO=4&transport=websocket"] * SEATS

    def is_update(self, payload: bytes) -> bool:
        return payload.startswith(self._EVENT + b'["patch"')

    def take_other(self, connection: RawConnection, seat: int, payload: bytes) -> int | None:
        if payload == self._PING:
            connection.send(self._PONG, frames.TEXT)
        elif payload.startswith(self._OPEN):
            connection.send(self._CONNECT, frames.TEXT)
        elif payload.startswith(self._CONNECT):
            self._emit(connection, "sync", self._match, str(seat), self._keys[seat], SEATS)
        return seat if payload.startswith(self._EVENT + b'["sync"') else None

    def act(self, connection: RawConnection, seat: int, seq: int) -> None:
        move = {"type": "act", "args": [], "playerID": str(seat), "credentials": self._keys[seat]}
        self._emit(connection, "update", {"type": "MAKE_MOVE", "payload": move}, seq, self._match, str(seat))

    def _emit(self, connection: RawConnection, *event: object) -> None:
        connection.send(self._EVENT + msgspec.json.encode(event), frames.TEXT)
