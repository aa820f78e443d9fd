import json

TOKEN = "correct-horse-battery"


async def call(world, path, body=None, token=TOKEN, **options):
    """The status and the answer. With a `body` it is a POST."""
    data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
    head = [f"{'GET' if body is None else 'POST'} /admin/api/{path} HTTP/1.1", "Host: x"]
    head += [f"Content-Length: {len(data)}", *([f"Authorization: Bearer {token}"] if token else [])]
    status, answer = await world.http("\r\n".join([*head, "", ""]).encode() + data, **options)
    return status, json.loads(answer) if answer.startswith(b"{") else answer.decode()


def call_process(server, path, body=None):
    data = None if body is None else json.dumps(body).encode()
    status, answer = server.get(f"/admin/api/{path}", {"Authorization": f"Bearer {TOKEN}"}, data)
    return status, json.loads(answer)
