"""A proxy that turns the real server into a faulty one, by changing the messages that pass."""

import contextlib
import json
import threading

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect
from websockets.sync.server import serve

from moguls.protocol.codec import JSON


def unchanged(message, name):
    return [message]


@contextlib.contextmanager
def meddling(url, down=unchanged, up=unchanged, tls=None):
    """Gives the proxy's URL. `down` and `up` turn a message, and its client's name, into messages."""

    def handle(client):
        names = []

        def pump(source, sink, meddle):
            with contextlib.suppress(ConnectionClosed):
                for frame in source:
                    message = json.loads(frame)
                    if message["type"] == "hello":
                        names.append(message["name"])
                    for each in meddle(message, names[0]):
                        sink.send(json.dumps(each))
            sink.close(1000 if source.close_code == 1000 else 1001)

        with connect(url, subprotocols=[JSON.subprotocol], proxy=None, max_queue=None) as server:
            downward = threading.Thread(target=pump, args=(server, client, down))
            downward.start()
            pump(client, server, up)
            downward.join()

    with serve(handle, "127.0.0.1", 0, ssl=tls, close_timeout=1) as proxy:
        thread = threading.Thread(target=proxy.serve_forever)
        thread.start()
        yield f"{'wss' if tls else 'ws'}://127.0.0.1:{proxy.socket.getsockname()[1]}/ws"
    thread.join()
