"""The log of a real server process, at its most talkative and under abuse."""

import base64
import fcntl
import json
import re
import subprocess
import sys
from contextlib import closing

import pytest
import trio

from moguls.server.store.opening import open_store
from moguls.server.table.saved.history import History
from tests.server.observe.catalogue import documented
from tests.server.store.postgres import new_database, shared_postgres
from tests.support.games import begin, play_until
from tests.support.peer import Peer, Rejected, greeted
from tests.support.process import QUICK, TIMEOUT_S, ServerProcess
from tests.support.tokens import KEY, signed

pytestmark = pytest.mark.slow

ADMIN_TOKEN, METRICS_TOKEN = "admin-token-0123456789", "metrics-token-0123456789"


@pytest.mark.parametrize("setup", ["guests on sqlite", "jwt on postgres"])
async def test_at_debug_every_line_is_in_the_catalogue_and_none_has_a_secret(setup, tmp_path):
    guests = setup.startswith("guests")
    store = str(tmp_path / "games.db") if guests else new_database()
    flags = ["--store", store, "--admin-token", ADMIN_TOKEN, "--metrics-token", METRICS_TOKEN]
    with ServerProcess(*flags, "--log-level", "debug", *([] if guests else ["--jwt-key", KEY])) as server:
        hellos = [{"name": user} if guests else {"token": signed(user)} for user in ("ann", "bob")]
        peers = await begin([await greeted(server.port, "json", **hello) for hello in hellos])
        await play_until(peers, lambda state: state["round"] == 3)
        await peers[0].ask("chat", "chat", text="a private remark")
        stranger, expired = await Peer.dial(server.port), signed("cy", lasts_s=-600)
        await stranger.refusal("hello", token=expired)
        await stranger.refusal("hello", token=peers[0].token, name=7)
        await stranger.refusal(peers[0].token)
        back = await greeted(server.port, token=peers[0].token)
        for token in (ADMIN_TOKEN, METRICS_TOKEN):
            server.get("/admin/api/announce", {"Authorization": f"Bearer {token}"}, b'{"text": "Hi"}')
        for peer in (*peers, stranger, back):
            await peer.reset()
        assert server.stop() == 0

    with closing(open_store(store, read_only=True)) as opened:
        history = History(opened.read(peers[0].table["table"]))
    secret, log = history.head.secret, json.dumps(server.logs)
    secrets = [ADMIN_TOKEN, METRICS_TOKEN, KEY, expired, "a private remark", *(p.token for p in peers)]
    secrets += [secret.hex(), base64.b64encode(secret).decode()] + (
        [] if guests else [shared_postgres().password]
    )
    assert [each for each in secrets if each in log] == []
    unsent = json.dumps([line for line in server.logs if line["event"] != "message.sent"])
    assert not re.search(r'"[hb]\d+"', unsent)  # The id of a card. Those that were drawn are no secret.
    assert server.events("message.received", type="chat")
    assert server.events("message.sent", type="welcome")
    catalogue = documented()
    assert {"message.refused", "hello.refused", "admin.refused"} <= {line["event"] for line in server.logs}
    for line in server.logs:
        levels, fields = catalogue[line["event"]]
        assert line["level"] in levels
        assert line.keys() - {"timestamp", "level", "event", "node"} <= fields
        assert line["node"] == server.ws_url


async def test_floods_of_refusals_failed_connections_and_wrong_tokens_leave_a_short_log():
    flags = "--log-level", "debug", "--admin-token", ADMIN_TOKEN, "--origin", "https://example.com"
    with ServerProcess(*flags) as server:
        for _ in range(200):
            with pytest.raises(Rejected):
                await Peer.dial(server.port, headers=[("Origin", "https://elsewhere.example")])
            peer = await Peer.dial(server.port)
            await peer.refusal("hello", token="unknown")
            await peer.reset()
            assert server.get("/admin/api/status", {"Authorization": "Bearer wrong"})[0] == 401
        server.stop()

    for event in (
        "connection.refused",
        "hello.refused",
        "message.refused",
        "connection.abandoned",
        "admin.refused",
    ):
        skipped = sum(line["lines"] for line in server.events("log.skipped", of=event))
        assert skipped > 0
        assert len(server.events(event)) + skipped == 200


@pytest.mark.parametrize("fate", ["blocked", "closed"])
async def test_games_go_on_and_the_server_stops_whatever_becomes_of_its_output(fate):
    command = [sys.executable, "-m", "moguls.server", "serve", "--port", "0", *QUICK]
    server = ServerProcess()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:  # noqa: ASYNC220
        try:
            fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 4096)
            server.port = next(line for line in map(json.loads, process.stdout) if "port" in line)["port"]
            if fate == "closed":
                process.stdout.close()
            for _ in range(60):  # Several times what the pipe holds.
                await (await greeted(server.port, name="Passer-by")).reset()
            peers = await begin([await greeted(server.port, name=name) for name in "AB"])
            await play_until(peers, lambda state: state["round"] == 3)
            for peer in peers:
                await peer.reset()
            dropped = re.search(rb"(?m)^moguls_log_dropped_lines_total (.+)", server.get("/metrics")[1])
            assert (float(dropped[1]) > 0) == (fate == "closed")
            process.terminate()
            assert await trio.to_thread.run_sync(process.wait, TIMEOUT_S) == 0
            assert b"Traceback" not in process.stderr.read()
        finally:
            process.kill()


def test_a_crash_is_logged_as_a_line_with_its_traceback():
    source = """
from moguls.server import cli, node
node.LagMonitor.run = lambda *_: 1 / 0
cli.main(["serve", "--port", "0", "--store", "memory"])
"""
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, timeout=TIMEOUT_S)
    last = json.loads(done.stdout.splitlines()[-1])
    assert (done.returncode, done.stderr, last["event"]) == (1, b"", "server.crashed")
    assert "ZeroDivisionError" in last["exception"]
