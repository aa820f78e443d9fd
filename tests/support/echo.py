"""Our transport with nothing behind it: every message is sent back."""

from moguls.server.net.frames import data_frame
from moguls.server.net.http import read_request
from moguls.server.net.websocket import Heartbeat, WebSocket


async def echo(transport, peer, *, max_bytes):
    async def send_back(websocket):
        await websocket.receive(lambda payload, text: websocket.send(data_frame(payload, text)))

    if request := await read_request(transport):
        await WebSocket(transport, Heartbeat(), max_bytes).serve(request.raw, request.rest, None, send_back)
        await transport.finish()
