"""Our transport with nothing behind it: every message is sent back."""

from moguls.server.net.frames import data_frame
from moguls.server.net.http import read_request
from moguls.server.net.link import Heartbeat, Link


async def echo(wire, peer, *, max_bytes):
    async def send_back(link):
        await link.receive(lambda payload, text: link.send(data_frame(payload, text)))

    if request := await read_request(wire):
        await Link(wire, Heartbeat(), max_bytes).serve(request.raw, request.rest, None, send_back)
        await wire.finish()
