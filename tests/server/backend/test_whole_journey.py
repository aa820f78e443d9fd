"""From signing in to the result, as a studio meets it."""

import secrets
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from moguls.engine.records import verify_record
from tests.server.admin.calls import TOKEN
from tests.server.backend.studio import STORES, ok, servers
from tests.server.store.scenes import peers_of
from tests.support.games import play_until
from tests.support.process import ServerProcess
from tests.support.provider import Provider
from tests.support.receiver import SECRET, Receiver
from tests.support.waiting import until

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[3] / "examples" / "backend.py"


@pytest.mark.parametrize("kind", STORES)
async def test_a_match_survives_a_key_rotation_an_expired_token_and_two_kills(kind, tmp_path):
    with (
        Provider() as provider,
        Receiver(status=503) as receiver,
        servers(kind, tmp_path, *provider.flags, *receiver.flags) as (first, second),
    ):
        async with peers_of(first) as hello:
            match = {"players": ["ann", "bob"], "settings": {"round_limit": 4}, "reference": "final"}
            table = ok(first, "POST", "tables", match)["table"]
            cursor = ok(second, "GET", "results")["next"]

            ann = await hello(token=(brief := provider.token("ann", name="Ann", lasts_s=1)))
            expired_at = time.time() + 12  # With the allowance for clocks that differ.
            await ann.ask("join", "table", table=table)
            provider.rotate()
            await until(lambda: time.time() > expired_at)
            bob = await hello(token=provider.token("bob", name="Bob"))
            await bob.ask("join", "snapshot", table=table)
            resume = (await ann.expect("snapshot"))["resume"]
            await play_until([ann, bob], lambda state: state["round"] == 2)

            first.kill()
            if second is first:
                first.start()
            else:
                second.wait_for("table.restored", table=table)
            assert (await hello(second, "error", token=brief)).seen[0]["code"] == "sign_in_required"
            before, peers = ann.state, [await hello(second, token=each) for each in (resume, bob.token)]
            for peer in peers:
                assert (await peer.expect("snapshot"))["state"] == before
            await play_until(peers, lambda state: state["phase"] == "over")

            second.wait_for("webhook.failed", table=table)
            second.kill()
            receiver.status = 204
            first.start()
            await until(lambda: receiver.taken)

            page = ok(first, "GET", f"results?after={cursor}")
            [result], [(message_id, body)] = page["results"], receiver.taken
            assert (body["data"], {each for each, _ in receiver.attempts}) == (result, {message_id})
            assert (result["table"], result["reference"], result["reason"]) == (table, "final", "round_limit")
            assert {(each["player"], each["name"]) for each in result["players"]} == {
                ("ann", "Ann"),
                ("bob", "Bob"),
            }
            assert ok(first, "GET", f"results?after={page['next']}")["results"] == []
            assert ok(first, "POST", "tables", match)["table"] == table
            verify_record(first.get(f"/records/{table}")[1])
            assert not first.events("player.resigned") + second.events("player.resigned")


async def test_the_example_backend_seats_its_users_and_hears_who_won():
    with socket.create_server(("127.0.0.1", 0)) as free:
        hook = f"http://127.0.0.1:{free.getsockname()[1]}/"
    env = {
        "ADMIN_TOKEN": TOKEN,
        "JWT_KEY": secrets.token_hex(32),
        "WEBHOOK_URL": hook,
        "WEBHOOK_SECRET": SECRET,
    }
    with ServerProcess(env={f"MOGULS_{name}": value for name, value in env.items()}) as server:
        command = [sys.executable, EXAMPLE, server.http_url, "match-1", "Ann", "Bob"]
        options = {"env": server.env | {"NO_PROXY": "*"}, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **options) as backend:  # noqa: ASYNC220
            try:
                async with peers_of(server) as hello:
                    peers = []
                    for _ in range(2):
                        table, token = backend.stdout.readline().strip().split("#table=")[1].split("&token=")
                        peers.append(await hello(token=token))
                        await peers[-1].ask("join", "table", table=table)
                    for peer in peers:
                        await peer.expect("snapshot")
                    await peers[0].act("resign")
                    assert backend.communicate(timeout=60)[0] == "1. Bob, worth 1500\n2. Ann, worth 0\n"
            finally:
                backend.kill()
    assert backend.returncode == 0
