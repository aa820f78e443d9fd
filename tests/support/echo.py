"""Our transport with nothing behind it: every message is sent back."""

from moguls.protocol.frames import BINARY, TEXT, from_server
from moguls.server.net.heartbeat import Heartbeat
from moguls.server.net.http import read_request
from moguls.server.net.websocket import WebSocket


async def echo(transport, peer, *, max_bytes):
    async def send_back(websocket):
        await websocket.receive(
            lambda payload, text: websocket.send(from_server(TEXT if text else BINARY, payload))
        )

    if request := await read_request(transport):
        websocket = WebSocket(transport, Heartbeat(), max_bytes)
        if await websocket.accept(request.raw, request.rest, None):
            await websocket.serve(send_back)
        await transport.finish()
