"""The OpenAPI document is true of the server."""

import json
import os
import subprocess
import sys

import pytest
import schemathesis
import trio
from jsonschema import Draft202012Validator, ValidationError
from starlette.routing import Mount

from tests.server.admin.calls import TOKEN, call, call_process
from tests.server.observe.catalogue import ROOT
from tests.support.games import begin, gather, play_to_the_end
from tests.support.peer import Peer
from tests.support.process import ServerProcess

pytestmark = pytest.mark.config(admin_token=TOKEN)

PAGES = {"/", "/admin", "/admin/"}
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def operations_in(document):
    return {f"{method.upper()} {path}" for path, methods in document["paths"].items() for method in methods}


async def test_it_has_every_route_and_no_other(world):
    routes = [
        each for each in world.node.app.routes if not isinstance(each, Mount) and each.path not in PAGES
    ]
    served = {f"{method} {route.path}" for route in routes for method in route.methods - {"HEAD"}}
    assert operations_in((await call(world, "openapi.json"))[1]) == served
    assert served >= {"GET /healthz", "GET /records/{table}", "POST /admin/api/drain"}


async def test_it_is_valid_openapi(world):
    document = (await call(world, "openapi.json"))[1]
    schemathesis.openapi.from_dict(document).validate()
    for schema in document["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)
    assert "#/$defs/" not in json.dumps(document)  # Those are the wire schema's.
    names = [each["operationId"] for methods in document["paths"].values() for each in methods.values()]
    assert len(names) == len(set(names))


@pytest.mark.parametrize("wrong", [{"draining": "yes"}, {}, {"draining": True, "more": 1}])
async def test_a_wrong_answer_breaks_it(world, monkeypatch, wrong):
    drain = "moguls.server.http.admin.service.AdminService.drain"
    monkeypatch.setattr(drain, lambda *_: {"node": "this node", **wrong})
    with pytest.raises(ValidationError):
        await call(world, "drain", {})


async def seat_players(server):
    """At a running game, a finished one and a lobby."""
    peers = [await Peer.dial(server.port) for _ in range(5)]
    for number, peer in enumerate(peers):
        await peer.ask("hello", "welcome", name=f"P{number}")
    mover, *_ = await begin(peers[:3], turn_seconds=0)
    await mover.act("roll")
    await mover.send("chat", text="Good luck.")
    await begin(peers[3:4], bots=1, round_limit=5)
    await play_to_the_end(peers[3])
    await gather(peers[4:])
    return peers


# Apart, so that the games are still there to be read.
@pytest.mark.slow
@pytest.mark.parametrize("methods", ["--include-method=GET", "--exclude-method=GET"])
async def test_schemathesis_finds_no_5xx_and_no_answer_that_breaks_it(methods, tmp_path):
    flags = "--admin-token", TOKEN, "--store", tmp_path / "games.db", "--ping-interval", 600
    with ServerProcess(*flags) as server:
        everyone = await seat_players(server)
        peers = everyone[2:]
        ids = {"table": [peer.table["table"] for peer in peers], "player": [peer.player for peer in peers]}
        setup = {"url": server.http_url, "ids": ids, "successes": str(tmp_path / "successes")}
        settings = {
            "FUZZING_SETUP": json.dumps(setup),
            "SCHEMATHESIS_HOOKS": "tests.server.admin.fuzzing_hooks",
            "PYTHONPATH": str(ROOT),
            "no_proxy": "*",
        }
        command = [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "run",
            f"{server.http_url}/admin/api/openapi.json",
        ]
        command += [methods, f"--header=Authorization: Bearer {TOKEN}", f"--checks={CHECKS}", "--seed=1"]
        command += ["--phases=coverage,fuzzing", "--max-examples=80", "--generation-database=none"]
        command += ["--suppress-health-check=all", "--no-color"]
        run = await trio.run_process(
            command,
            cwd=tmp_path,
            env=os.environ | settings,
            capture_stdout=True,
            stderr=subprocess.STDOUT,
            check=False,
        )
        for peer in everyone:
            await peer.reset()
        assert run.returncode == 0, run.stdout.decode()
        assert not server.events("connection.failed")

        succeeded = set((tmp_path / "successes").read_text().splitlines())
        reads = {each for each in operations_in(call_process(server, "openapi.json")[1]) if each[:3] == "GET"}
        assert succeeded >= (reads if "include" in methods else {"POST /admin/api/tables/{table}/close"})
